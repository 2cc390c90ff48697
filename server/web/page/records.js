/** What the pages of past play share: the history, the ladder, profiles and tournaments. */
import { byId, make } from "./dom.js";

/**
 * @typedef {{rank?: number, name: string, rating: number, deviation: number, provisional: boolean, won: number,
 *     lost: number, drawn: number}} Standing
 */

/**
 * The answer, or a sentence that says why there is none.
 * @template Answer
 * @param {string} route @param {URLSearchParams | Record<string, string>} query @param {AbortSignal} [signal]
 * @returns {Promise<Answer | string>}
 */
export async function ask(route, query, signal) {
    try {
        const response = await fetch(`api/${route}?${new URLSearchParams(query)}`, { signal });
        return await (response.ok ? response.json() : response.text());
    } catch {
        return "The server does not answer. Try again in a moment.";
    }
}

/** One page of a list, by the address's `offset`. It points two links at the pages on either side.
 * @template Row
 * @param {string} route @param {string} backId @param {string} onId @param {Record<string, string>} [filters]
 * @returns {Promise<Row[] | string>}
 */
export async function askPage(route, backId, onId, filters = {}) {
    const length = 50;
    const offset = Math.max(Math.trunc(Number(new URLSearchParams(location.search).get("offset"))) || 0, 0);
    /** @param {number} start */
    const from = (start) => ({ ...filters, offset: String(Math.max(start, 0)) });
    /** @type {Row[] | string} */
    const answer = await ask(route, { ...from(offset), limit: String(length + 1) });
    if (typeof answer === "string") return answer;
    Object.assign(byId(backId), { hidden: !offset, href: `?${new URLSearchParams(from(offset - length))}` });
    Object.assign(byId(onId), {
        hidden: answer.length <= length,
        href: `?${new URLSearchParams(from(offset + length))}`,
    });
    return answer.slice(0, length);
}

/** @param {string} name An account's. */
export const profileLink = (name) =>
    make("a", { href: `profile.html?${new URLSearchParams({ name })}` }, make("bdi", {}, name));

/** Where a public room can be joined or watched. @param {string} room */
export const roomLink = (room) => `./#${new URLSearchParams({ room })}`;

/** @param {Standing} standing */
export const ratingText = ({ rating, provisional }) => `${rating}${provisional ? "?" : ""}`;

/** @param {(Node | string | number)[]} cells @param {number} nameAt Which cell is a name, and not a figure. */
export const tableRow = (cells, nameAt) =>
    make(
        "tr",
        {},
        ...cells.map((cell, at) =>
            make("td", { className: at === nameAt ? "name" : "" }, typeof cell === "number" ? String(cell) : cell),
        ),
    );

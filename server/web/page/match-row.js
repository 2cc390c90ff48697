/** A past match, as the history and a profile list it. */
import { dateOf } from "./dates.js";
import { clockText, make } from "./dom.js";
import { profileLink, roomLink } from "./records.js";
import { replayLink } from "./replay-link.js";
import { DRAW_STORY, ENDINGS } from "./result.js";

/**
 * @typedef {{men?: number | null, account?: string, assist?: boolean, stood_in?: boolean, tier?: number}} PastSeat
 * @typedef {{id: number, replay: string, started: number, kind: string, room: string, title: string, players: string[],
 *     winner_slot: number | null, ending: string, length: number, ticks_per_second: number, playable: boolean,
 *     running?: boolean, rated?: boolean, custom_armies?: boolean, results: PastSeat[]}} Match
 */

/** @type {Record<string, string>} */
const KINDS = { relayed: "In the original game", mixed: "With the original game" };

/** @param {string} filter @param {string} text */
export const searchLink = (filter, text) =>
    make(
        "a",
        { href: `history.html?${new URLSearchParams({ [filter]: text, names: "whole" })}` },
        make("bdi", {}, text),
    );

/** @param {Match} match */
function outcomeOf({ players, winner_slot: slot, ending, kind, running, results }) {
    if (running) return "Still being fought, after a restart of the server.";
    if (slot) return ENDINGS[ending](players[slot - 1], players[2 - slot]);
    // The men are given only for a result that counts.
    if (ending === "stalemate" && typeof results[0].men === "number") return `A draw. ${DRAW_STORY}`;
    return kind === "hosted" ? "The battle was left unfinished." : "No result was verified.";
}

/** What made it other than two people's own fight on even terms. @param {Match} match */
function circumstancesOf({ players, results, custom_armies: custom }) {
    const [first, second] = results.map(({ tier }) => tier ?? 0);
    return [
        custom ? "Custom armies" : "",
        first === second ? "" : `${players[first < second ? 0 : 1]} had the larger army size`,
        ...results.map(({ assist }, seat) => (assist ? `${players[seat]} had an assistant` : "")),
        ...results.map(({ stood_in: stoodIn }, seat) => (stoodIn ? `A bot stood in for ${players[seat]}` : "")),
    ];
}

/** @param {Match} match @param {string} [zone] For its date. */
export function matchRow(match, zone) {
    const { players, replay, ticks_per_second: rate } = match;
    const facts = [
        dateOf(match.started, zone),
        rate && !match.running ? clockText(match.length / rate) : "",
        KINDS[match.kind],
        match.rated ? "Rated" : "",
        ...circumstancesOf(match),
    ];
    const [first, second] = match.results.map(({ account }, seat) =>
        account ? profileLink(account) : searchLink("player", players[seat]),
    );
    const where = make("small", {}, searchLink("map", match.title), ` · ${facts.filter(Boolean).join(" · ")}`);
    const watch = match.playable
        ? make("a", { href: replayLink(replay), className: "watch" }, "Watch")
        : make("small", {}, "Cannot be played");
    const download = make("a", { href: `api/replays/${replay}.tyr`, download: `${replay}.tyr` }, "Download");
    const live = make("a", { href: roomLink(match.room), className: "watch" }, "Watch live");
    return make(
        "li",
        {},
        make("div", {}, make("b", {}, first, " v ", second), where),
        make("div", {}, outcomeOf(match)),
        make("nav", {}, ...(match.running ? [live] : [watch, download])),
    );
}

/** What became of each side's men. Those whom a calculation took, or who never took the field, did not fall. */
import { capitalised, make } from "./dom.js";
import { shieldIcon } from "./heraldry.js";
import { SIDES, SOLDIER_TYPES, TROOPS, menIn } from "./tables.js";
import { troopIcon } from "./troop-art.js";

/**
 * @import { Livery } from "./heraldry.js"
 * @import { Result, Side, SideResult } from "./protocol.js"
 */

const NOBODY = new Array(SOLDIER_TYPES).fill(0);

/** By type. @param {SideResult} side */
export const fieldedBy = ({ entered, left_out: leftOut = NOBODY }) => leftOut.map((men, type) => entered[type] - men);

/** As the fighting stopped. @param {SideResult} side */
export const standingOf = ({ survivors, calculated = NOBODY }) => calculated.map((men, type) => survivors[type] + men);

/** @param {Result} result */
const wasCalculated = (result) => SIDES.some((side) => result[side].calculated);

/** What the tables need said of them. @param {Result} result */
export function casualtyNotes(result) {
    const notes = SIDES.map((side) => {
        const men = menIn(result[side].left_out ?? []);
        return men ? `The field had no room for ${men} more of the ${side}'s men.` : "";
    });
    if (wasCalculated(result))
        notes.push(
            "Calculated losses did not fall: the armies' strengths were weighed, the weaker lost everyone, and the stronger a share.",
        );
    if (SIDES.some((side) => result[side].calculated?.some((men) => men < 0)))
        notes.push("The original rules weigh the armies as they came, so a negative loss is men given back.");
    return notes.filter(Boolean).join(" ");
}

/** @param {Result} result @param {Side} side @param {Livery} livery */
export function casualtyTable(result, side, livery) {
    const { name, survivors, rating, calculated = NOBODY } = result[side];
    const [fielded, standing] = [fieldedBy(result[side]), standingOf(result[side])];
    const columns = Object.entries({
        Came: fielded,
        Fell: fielded.map((men, type) => men - standing[type]),
        ...(wasCalculated(result) && { Calculated: calculated }),
        Left: survivors,
    });
    /** @param {(Node | string)[]} label @param {(counts: number[]) => number} pick */
    const row = (label, pick) =>
        make("tr", {}, make("th", {}, ...label), ...columns.map(([, counts]) => make("td", {}, String(pick(counts)))));
    const rows = TROOPS.slice(0, SOLDIER_TYPES).flatMap((troop, type) =>
        fielded[type] || survivors[type] ? [row([troopIcon(type, livery), troop.name], (counts) => counts[type])] : [],
    );
    const titles = ["Troops", ...columns.map(([title]) => title)].map((title) => make("th", {}, title));
    const facts = `${capitalised(side)}${result.winner === side ? ", the winner" : ""} · score ${rating}`;
    return make(
        "section",
        {},
        make(
            "header",
            { className: "banner" },
            shieldIcon(livery),
            make("div", {}, make("h3", {}, name), make("small", {}, facts)),
        ),
        make(
            "table",
            {},
            make("thead", {}, make("tr", {}, ...titles)),
            make("tbody", {}, ...rows),
            make("tfoot", {}, row(["All"], menIn)),
        ),
    );
}

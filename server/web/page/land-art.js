/** What stands on open country. Each painter draws one cell, in units, with the origin at its top left. */
import { DARK_WOOD, WOOD, line, noise, oval, patch, shape } from "./paint.js";

/**
 * @import { Context } from "./paint.js"
 * @import { Field } from "./field.js"
 * @typedef {(context: Context, x: number, y: number, field: Field) => void} CellPainter
 */

const SHADOW = "#10200c50";

/** @param {number} x @param {number} y @param {number} salt @param {number} reach */
const jitter = (x, y, salt, reach) => Math.round((noise(x, y, salt) - 0.5) * 2 * reach);

/** @type {CellPainter} */
function grass(context, x, y) {
    const luck = noise(x, y, 1);
    if (luck > 0.4) return;
    const [left, top] = [20 + jitter(x, y, 2, 14), 20 + jitter(x, y, 3, 14)];
    if (luck < 0.025)
        patch(context, oval(left, top, 1.6) + oval(left + 6, top + 3, 1.4) + oval(left + 1, top + 7, 1.4), "#f3efc8");
    else line(context, `M${left} ${top}l-3 -5m3 5v-7m0 7l3 -5`, luck < 0.25 ? "#3f682c58" : "#c3d98a58", 1.3);
}

/** @type {CellPainter} */
function ripples(context, x, y) {
    if (noise(x, y, 1) < 0.4)
        line(context, `M${12 + jitter(x, y, 2, 6)} ${20 + jitter(x, y, 3, 9)}q4 -4 8 0t8 0`, "#d5ecf570", 1.5);
}

/** @param {string[]} tones Dark to light. @returns {CellPainter} */
const tree = (tones) => (context, x, y) => {
    context.translate(20 + jitter(x, y, 1, 7), 20 + jitter(x, y, 2, 6));
    const size = 0.85 + noise(x, y, 3) * 0.35;
    context.scale(size, size);
    patch(context, oval(5, 12, 17, 9), SHADOW);
    line(context, "M0 13V0", "#4a3219", 5);
    const crown = oval(-8, -4, 11) + oval(8, -4, 11) + oval(0, -14, 12);
    line(context, crown, "#17280f", 2.5);
    patch(context, crown, tones[0]);
    patch(context, oval(-7, -7, 8) + oval(0, -15, 9), tones[1]);
    patch(context, oval(-4, -17, 4.5), tones[2]);
};

/** @type {CellPainter} */
function crag(context, x, y) {
    const [peak, top] = [20 + jitter(x, y, 1, 8), -10 + jitter(x, y, 2, 10)];
    shape(context, `M-6 40L${peak - 13} ${top + 17}L${peak} ${top}L${peak + 12} ${top + 15}L46 40Z`, "#a8a195");
    patch(
        context,
        `M${peak} ${top + 1}L${peak + 11} ${top + 15}L45 39H${peak + 3}L${peak - 3} ${top + 22}Z`,
        "#6e6960",
    );
}

/** @param {number} size @param {string} colour @returns {CellPainter} */
const stones = (size, colour) => (context, x, y) => {
    for (const [index, [left, top]] of [
        [12, 13],
        [29, 21],
        [15, 31],
    ].entries()) {
        const r = size * (0.65 + noise(x, y, index) * 0.5);
        const [cx, cy] = [left + jitter(x, y, index + 3, 4), top + jitter(x, y, index + 6, 3)];
        shape(
            context,
            `M${cx - r} ${cy + r / 2}l${r * 0.3} ${-r}l${r} ${-r * 0.4}l${r * 0.7} ${r * 0.8}l${-r * 0.2} ${r * 0.7}Z`,
            colour,
        );
        patch(
            context,
            `M${cx} ${cy + r / 2}l${r * 0.3} ${-r * 1.3}l${r * 0.6} ${r * 0.7}l${-r * 0.2} ${r * 0.6}Z`,
            "#00000030",
        );
    }
};

/** @type {CellPainter} */
function scrub(context, x, y) {
    for (const [index, [left, top]] of [
        [11, 17],
        [29, 22],
        [17, 36],
    ].entries()) {
        const [cx, cy] = [left + jitter(x, y, index, 4), top + jitter(x, y, index + 3, 3)];
        shape(context, `M${cx - 9} ${cy}l-2 -8l5 2l1 -8l5 5l5 -6l1 9l6 -2l-3 8Z`, index % 2 ? "#7d8236" : "#6a7430");
        patch(context, oval(cx - 2, cy - 6, 1.4) + oval(cx + 4, cy - 4, 1.4), "#f0d44e");
    }
}

/** @type {CellPainter} */
function hedge(context, x, y) {
    patch(context, oval(14 + jitter(x, y, 1, 3), 16, 5) + oval(26, 22 + jitter(x, y, 2, 4), 5), "#4d8a3c");
}

/** @type {CellPainter} */
export function planks(context) {
    patch(context, "M0 0H40V40H0Z", "#b98d53");
    line(context, "M1 1H39M1 11H39M1 21H39M1 31H39", "#7d5a2e", 1.4);
}

/** @type {CellPainter} */
function parapet(context, x, y, field) {
    const northSouth = [field.kindAt(x - 1, y), field.kindAt(x + 1, y)].includes("bridge");
    shape(context, northSouth ? "M4 0H36V40H4Z" : "M0 4H40V36H0Z", DARK_WOOD);
    shape(context, "M12 10H28V26H12Z", WOOD);
}

/** @type {CellPainter} */
function pebbles(context, x, y) {
    if (noise(x, y, 1) < 0.5)
        patch(context, oval(20 + jitter(x, y, 2, 14), 20 + jitter(x, y, 3, 14), 3, 2), "#00000022");
}

/** @type {Record<string, CellPainter>} */
export const LAND = {
    open: grass,
    water: ripples,
    moat: ripples,
    woods: tree(["#2c5a28", "#3f7734", "#5c9645"]),
    kindling: tree(["#5a4a1e", "#86641f", "#c98a26"]),
    crag,
    rocks: stones(11, "#b1ada3"),
    rubble: stones(6, "#c4bdae"),
    scrub,
    hedge,
    bridge: planks,
    lowered_drawbridge: planks,
    parapet,
    courtyard: pebbles,
    filled_moat: pebbles,
};

/**
 * Flat colour that flows from cell to cell under those painters, bottom layer first. Widths are in cells.
 * @type {{kinds: string[], colour: string, width: number}[]}
 */
export const WASHES = [
    { kinds: ["woods", "kindling"], colour: "#4c7536", width: 1.3 },
    { kinds: ["scrub"], colour: "#7f8c48", width: 1.2 },
    { kinds: ["crag", "rocks"], colour: "#7f8268", width: 1.2 },
    { kinds: ["courtyard", "rubble", "timber", "arch"], colour: "#b5a276", width: 1.42 },
    { kinds: ["water", "moat", "filled_moat", "bridge", "parapet"], colour: "#bfb27c", width: 1.45 },
    { kinds: ["water", "moat", "bridge", "parapet"], colour: "#5b9bbd", width: 1.15 },
    { kinds: ["water"], colour: "#4585b0", width: 0.8 },
    { kinds: ["moat"], colour: "#3c8490", width: 1 },
    { kinds: ["filled_moat"], colour: "#8a6c45", width: 1.1 },
    { kinds: ["burning"], colour: "#3d3026", width: 1.15 },
    { kinds: ["hedge"], colour: "#17280f", width: 0.86 },
    { kinds: ["hedge"], colour: "#2f6229", width: 0.74 },
];

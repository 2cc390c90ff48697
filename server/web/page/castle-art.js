/** Whatever has height. A cell's top is drawn lifted, over the face that it shows to the south. */
import { LIFT } from "./field.js";
import { planks } from "./land-art.js";
import { DARK_WOOD, INK, IRON, UNITS, WOOD, line, noise, oval, patch, shape } from "./paint.js";

/**
 * @import { Context } from "./paint.js"
 * @import { Field } from "./field.js"
 * @typedef {{tops: string[], face: string, merlon: string, stone: boolean}} Masonry Tops are by height, lighter upwards.
 */

/** @type {Masonry} */
export const STONE = {
    tops: ["#8d897f", "#99958b", "#aeaaa0", "#c2beb3", "#d8d4c8"],
    face: "#6d6a64",
    merlon: "#e4e0d5",
    stone: true,
};
/** @type {Masonry} */
export const TIMBER = {
    tops: ["#80602f", "#8c6938", "#9a7440", "#ad8650", "#c09a62"],
    face: "#5e4222",
    merlon: "#d2a868",
    stone: false,
};

const DOORS = new Set(["gate", "drawbridge", "fixed_drawbridge"]);
const SQUARE = "M0 0H40.5V40.5H0Z";
const LEVEL = LIFT * UNITS;

/** @param {Field} field @param {number} x @param {number} y */
export function isBuilt(field, x, y) {
    const kind = field.kindAt(x, y);
    return field.heightAt(x, y) > 0 || DOORS.has(kind) || kind === "ramp_side" || kind === "battlement";
}

/** @param {Context} context @param {number} height */
export function paintShadow(context, height) {
    const reach = 7 * Math.max(height, 1);
    patch(context, `M0 0H40l${reach} ${reach / 2}v40h-40L0 40Z`, "#141a1030");
}

/** @param {Context} context @param {number} depth In units. @param {Masonry} masonry */
function paintFace(context, depth, masonry) {
    patch(context, `M0 40H40.5v${depth}H0Z`, masonry.face);
    let joints = masonry.stone ? "" : `M8 40v${depth}M18 40v${depth}M28 40v${depth}M38 40v${depth}`;
    for (let row = 0; masonry.stone && row * LEVEL < depth - 1; row++)
        joints += `M0 ${40 + row * LEVEL}h40M${row % 2 ? 8 : 18} ${40 + row * LEVEL}v${LEVEL}m20 0v${-LEVEL}`;
    line(context, joints, "#00000048", 1.1);
    line(context, `M0 ${40 + depth}h40`, INK, 1.4);
}

/** @param {Context} context @param {Masonry} masonry */
function paintBattlement(context, masonry) {
    patch(context, SQUARE, "#00000038");
    if (masonry.stone) {
        shape(context, "M7 20H33V33H7Z", masonry.face);
        shape(context, "M7 -1H33V22H7Z", masonry.merlon);
        return;
    }
    for (const left of [1, 14, 27]) shape(context, `M${left} 36V6l6 -12l6 12V36Z`, masonry.merlon);
}

/** @param {Context} context @param {string} kind */
function paintDoor(context, kind) {
    shape(context, "M0 -6H40V40H0ZM10 -6V40M20 -6V40M30 -6V40", kind === "gate" ? "#7a4a22" : WOOD);
    line(context, kind === "gate" ? "M1 5H39M1 29H39" : "M1 2H39M1 32H39M2 3L38 31M38 3L2 31", "#2e3136", 4);
    patch(context, oval(10, 5, 1.5) + oval(30, 5, 1.5) + oval(10, 29, 1.5) + oval(30, 29, 1.5), IRON);
}

/** @param {Context} context @param {Field} field @param {number} x @param {number} y */
function paintRoof(context, field, x, y) {
    patch(context, SQUARE, field.kindAt(x + 1, y) === "timber" ? "#b4573a" : "#8c402b");
    line(
        context,
        "M0 10q5 5 10 0q5 5 10 0q5 5 10 0q5 5 10 0M0 28q5 5 10 0q5 5 10 0q5 5 10 0q5 5 10 0",
        "#00000040",
        1.4,
    );
}

/** @param {Context} context @param {number} x @param {number} y @param {Field} field @param {Masonry} masonry */
export function paintBuilt(context, x, y, field, masonry) {
    const kind = field.kindAt(x, y);
    const height = field.heightAt(x, y);
    const wooden = kind === "timber" || kind === "ramp" || kind === "ramp_side" || DOORS.has(kind);
    const drop = height - field.heightAt(x, y + 1);
    context.translate(0, -height * LEVEL);
    if (drop > 0) paintFace(context, drop * LEVEL, wooden ? TIMBER : masonry);

    patch(context, SQUARE, masonry.tops[height]);
    if (kind === "battlement") paintBattlement(context, masonry);
    else if (DOORS.has(kind)) paintDoor(context, kind);
    else if (kind === "timber") paintRoof(context, field, x, y);
    else if (kind === "ramp") planks(context, x, y, field);
    else if (kind === "ramp_side") shape(context, "M0 0H40V40H0ZM0 0L40 40M40 0L0 40", DARK_WOOD);
    else if (kind === "burning") patch(context, SQUARE, "#2a1c12b0");
    else if (height % 2) line(context, "M1 7H39M1 20H39M1 33H39", "#00000038", 2.4);
    else line(context, `M0 0H40M0 20H40M${8 + noise(x, y) * 24} 0v20M0 20v20`, "#00000022", 1.2);

    const edges = [
        field.heightAt(x, y - 1) < height ? "M0 0H40" : "",
        field.heightAt(x - 1, y) < height ? `M0 0V${40 + Math.max(drop, 0) * LEVEL}` : "",
        field.heightAt(x + 1, y) < height ? `M39.5 0V${40 + Math.max(drop, 0) * LEVEL}` : "",
        drop > 0 ? "M0 40H40" : "",
    ];
    line(context, edges.join(""), INK, 1.6);
}

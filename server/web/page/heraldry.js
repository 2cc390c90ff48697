/** The five shields. Each has its own colour and its own charge. */
import { newCanvas, oval, patch, shape, line, INK } from "./paint.js";

/**
 * @import { Side } from "./protocol.js"
 * @typedef {{name: string, colour: string, trim: string, charge: string}} Shield
 * @typedef {Shield & {side: Side}} Livery
 * @typedef {Record<Side, Livery>} Liveries
 */

/** Shield 1 comes first. @type {Shield[]} */
export const SHIELDS = [
    { name: "Red chevron", colour: "#c92f2a", trim: "#fff4dc", charge: "M4 24L20 10L36 24V32L20 19L4 32Z" },
    { name: "Gold roundel", colour: "#f4c430", trim: "#2a2018", charge: oval(20, 19, 8) },
    { name: "Black bend", colour: "#33343d", trim: "#fff4dc", charge: "M3 3H11L36 30L30 37L3 10Z" },
    { name: "Purple lozenge", colour: "#8d45b5", trim: "#fff4dc", charge: "M20 7L30 20L20 34L10 20Z" },
    { name: "Blue bars", colour: "#2f6fd6", trim: "#fff4dc", charge: "M3 10H37V16H3ZM3 23H37V29H3Z" },
];

const OUTLINE = "M3 3H37V20Q37 35 20 43Q3 35 3 20Z";

/** @param {number} shield From 1. @param {Side} side @returns {Livery} */
export function liveryOf(shield, side) {
    return { ...SHIELDS[(shield - 1) % SHIELDS.length], side };
}

/** @param {Shield} shield */
export function shieldIcon(shield) {
    const context = newCanvas(80, 92);
    context.scale(2, 2);
    shape(context, OUTLINE, shield.colour);
    context.save();
    context.clip(new Path2D(OUTLINE));
    patch(context, shield.charge, shield.trim);
    patch(context, "M20 0H40V46H20Z", "#00000020");
    context.restore();
    line(context, OUTLINE, "#e9d9ae", 3.5);
    line(context, OUTLINE, INK, 1.5);
    context.canvas.className = "shield";
    return context.canvas;
}

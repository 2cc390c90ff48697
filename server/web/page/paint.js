/** The strokes that all of the art is made of. Shapes are written as SVG path data. */
import { contextOf, make } from "./dom.js";

/** @typedef {CanvasRenderingContext2D} Context */

/** The art is drawn in units, of which a cell has this many. */
export const UNITS = 40;
export const INK = "#1d1712";
export const STEEL = "#dfe5ea";
export const IRON = "#77808a";
export const WOOD = "#a9793f";
export const DARK_WOOD = "#65431f";
const OUTLINE = 1.7;

/** A filled shape with an outline. @param {Context} context @param {string} data @param {string} colour */
export function shape(context, data, colour) {
    const path = new Path2D(data);
    context.fillStyle = colour;
    context.fill(path);
    line(context, path, INK, OUTLINE);
}

/** A filled shape without one. @param {Context} context @param {string} data @param {string} colour */
export function patch(context, data, colour) {
    context.fillStyle = colour;
    context.fill(new Path2D(data));
}

/** @param {Context} context @param {string | Path2D} data @param {string} colour @param {number} width */
export function line(context, data, colour, width) {
    context.strokeStyle = colour;
    context.lineWidth = width;
    context.lineCap = context.lineJoin = "round";
    context.stroke(typeof data === "string" ? new Path2D(data) : data);
}

/** A line with an outline. @param {Context} context @param {string} data @param {string} colour @param {number} width */
export function rod(context, data, colour, width) {
    line(context, data, INK, width + 1.6 * OUTLINE);
    line(context, data, colour, width);
}

/** Path data for an ellipse. @param {number} x @param {number} y @param {number} rx @param {number} [ry] */
export function oval(x, y, rx, ry = rx) {
    return `M${x - rx} ${y}a${rx} ${ry} 0 1 0 ${2 * rx} 0a${rx} ${ry} 0 1 0 ${-2 * rx} 0Z`;
}

/** From 0 to 1, and always the same for the same arguments. @param {number} x @param {number} y */
export function noise(x, y, salt = 0) {
    let bits = Math.imul(x + 1, 374761393) ^ Math.imul(y + 1, 668265263) ^ Math.imul(salt + 1, 1274126177);
    bits = Math.imul(bits ^ (bits >>> 13), 1103515245);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/** @param {number} width @param {number} height */
export function newCanvas(width, height = width) {
    return contextOf(make("canvas", { width: Math.ceil(width), height: Math.ceil(height) }));
}

/** Small pictures, each painted when it is first needed and at about the size it is shown. */
import { UNITS, newCanvas } from "./paint.js";

/** @import { Context } from "./paint.js" */

export class Sprites {
    /** @type {Map<string, HTMLCanvasElement>} */
    #painted = new Map();
    #pixelsPerCell = 0;

    /** Sizes go in steps, so that zooming seldom paints anew. @param {number} pixelsPerCell */
    setScale(pixelsPerCell) {
        const stepped = 2 ** (Math.ceil(Math.log2(pixelsPerCell) * 2) / 2);
        if (stepped !== this.#pixelsPerCell) this.#painted.clear();
        this.#pixelsPerCell = stepped;
    }

    /**
     * Draws a sprite round the origin of `context`, which counts in cells.
     * @param {Context} context
     * @param {string} key Names the picture.
     * @param {number} reach How far it extends from the origin, in cells.
     * @param {(context: Context) => void} paint Paints it round the origin, in units.
     */
    draw(context, key, reach, paint) {
        let sprite = this.#painted.get(key);
        if (!sprite) {
            const own = newCanvas(2 * reach * this.#pixelsPerCell);
            const scale = own.canvas.width / (2 * reach * UNITS);
            own.setTransform(scale, 0, 0, scale, own.canvas.width / 2, own.canvas.width / 2);
            paint(own);
            sprite = own.canvas;
            this.#painted.set(key, sprite);
        }
        context.drawImage(sprite, -reach, -reach, 2 * reach, 2 * reach);
    }
}

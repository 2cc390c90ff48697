/** Which part of the field is on the screen. Field points are in cells, screen points in CSS pixels. */
import { clamp } from "./dom.js";
import { FIELD_SIZE } from "./tables.js";

/** @import { Point } from "./protocol.js" */

const NEAREST_ZOOM = 56;
/** How far past the field's edge one can look, in pixels: enough to see under the minimap. */
const OVERHANG = 180;

export class Camera {
    /** The field point in the middle of the screen. */
    x = FIELD_SIZE / 2;
    y = FIELD_SIZE / 2;
    /** Pixels to a cell. */
    zoom = 24;
    width = 1;
    height = 1;

    /** @param {number} width @param {number} height */
    resize(width, height) {
        this.width = width;
        this.height = height;
        this.lookAt(this);
    }

    /** @param {Point} point */
    lookAt({ x, y }, zoom = this.zoom) {
        this.zoom = this.#allowed(zoom);
        /** @param {number} value @param {number} pixels */
        const within = (value, pixels) => {
            const half = Math.min((pixels / 2 - Math.min(OVERHANG, pixels / 3)) / this.zoom, FIELD_SIZE / 2);
            return clamp(value, half, FIELD_SIZE - half);
        };
        this.x = within(x, this.width);
        this.y = within(y, this.height);
    }

    /** @param {number} dx @param {number} dy In pixels. */
    pan(dx, dy) {
        this.lookAt({ x: this.x + dx / this.zoom, y: this.y + dy / this.zoom });
    }

    /** Keeps what is under `pivot` where it is. @param {number} factor @param {Point} pivot On the screen. */
    zoomBy(factor, pivot = { x: this.width / 2, y: this.height / 2 }) {
        const held = this.toField(pivot);
        this.zoom = this.#allowed(this.zoom * factor);
        const moved = this.toScreen(held);
        this.pan(moved.x - pivot.x, moved.y - pivot.y);
    }

    /** @param {Point} point @returns {Point} */
    toScreen({ x, y }) {
        return { x: (x - this.x) * this.zoom + this.width / 2, y: (y - this.y) * this.zoom + this.height / 2 };
    }

    /** @param {Point} point */
    shows(point) {
        const { x, y } = this.toScreen(point);
        return x >= 0 && y >= 0 && x < this.width && y < this.height;
    }

    /** @param {Point} point @returns {Point} */
    toField({ x, y }) {
        return { x: (x - this.width / 2) / this.zoom + this.x, y: (y - this.height / 2) / this.zoom + this.y };
    }

    /** @param {number} zoom */
    #allowed(zoom) {
        return clamp(zoom, Math.min(this.width, this.height) / FIELD_SIZE, NEAREST_ZOOM);
    }
}

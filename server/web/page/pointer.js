/** The mouse and fingers on the field and the minimap. */
import { FIELD_SIZE } from "./tables.js";

/**
 * @import { Camera } from "./camera.js"
 * @import { Command } from "./command.js"
 * @import { Point } from "./protocol.js"
 * @typedef {{start: Point, button: number, touch: boolean, mode: "click" | "pan" | "box"}} Gesture
 */

const DRAG_PIXELS = { mouse: 5, touch: 10 };
const REACH_PIXELS = { mouse: 8, touch: 18 };
const LEAST_REACH_CELLS = 0.7;
const LONG_PRESS_MS = 350;
const TAP_HOVER_MS = 3000;
const BOX_SEED_PIXELS = 24;
const ZOOM_PER_WHEEL_PIXEL = 0.0015;
const PIXELS_PER_WHEEL_LINE = 33;
const [LEFT, RIGHT] = [0, 2];

/** @param {MouseEvent} event @returns {Point} */
const pointOf = (event) => ({ x: event.offsetX, y: event.offsetY });

/** @param {Point} a @param {Point} b */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

export class FieldPointer {
    /** Where the mouse rests on the screen, or a finger has just tapped. @type {Point | null} */
    hover = null;
    /** @type {Map<number, Point>} */
    #pressed = new Map();
    /** @type {Gesture | null} */
    #gesture = null;
    #longPress = 0;
    #camera;
    #command;

    /** @param {HTMLCanvasElement} canvas @param {Camera} camera @param {Command} command */
    constructor(canvas, camera, command) {
        this.#camera = camera;
        this.#command = command;
        canvas.onpointerdown = (event) => {
            canvas.setPointerCapture(event.pointerId);
            this.#press(event);
        };
        canvas.onpointermove = (event) => this.#move(event);
        canvas.onpointerup = canvas.onpointercancel = (event) => this.#release(event);
        canvas.onpointerleave = ({ pointerType }) => pointerType === "mouse" && (this.hover = null);
        canvas.oncontextmenu = (event) => event.preventDefault();
        canvas.ondblclick = (event) => {
            const figure = this.figureAt(pointOf(event));
            if (figure && command.own.includes(figure)) command.selectType(figure.type, event.shiftKey);
        };
        canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    }

    /** @param {Point} point On the screen. */
    figureAt(point) {
        return this.#command.figureAt(this.#camera.toField(point), this.#reach(false));
    }

    /** @param {boolean} touch */
    #reach(touch) {
        return Math.max(LEAST_REACH_CELLS, REACH_PIXELS[touch ? "touch" : "mouse"] / this.#camera.zoom);
    }

    /** @param {WheelEvent} event */
    #wheel(event) {
        event.preventDefault();
        const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_WHEEL_LINE);
        this.#camera.zoomBy(Math.exp(-pixels * ZOOM_PER_WHEEL_PIXEL), pointOf(event));
    }

    /** @param {PointerEvent} event */
    #press(event) {
        const start = pointOf(event);
        const touch = event.pointerType === "touch";
        this.#pressed.set(event.pointerId, start);
        clearTimeout(this.#longPress);
        this.#command.box = null;
        /** @type {Gesture} */
        const gesture = { start, button: event.button, touch, mode: this.#pressed.size > 1 ? "pan" : "click" };
        this.#gesture = gesture;
        if (!touch || !this.#command.own.length) return;
        this.#longPress = setTimeout(() => {
            if (gesture.mode !== "click") return;
            gesture.mode = "box";
            // Something to see round the finger, which tells that a box has begun.
            gesture.start = { x: start.x - BOX_SEED_PIXELS, y: start.y - BOX_SEED_PIXELS };
            this.#command.box = [gesture.start, { x: start.x + BOX_SEED_PIXELS, y: start.y + BOX_SEED_PIXELS }];
        }, LONG_PRESS_MS);
    }

    /** @param {PointerEvent} event */
    #move(event) {
        const point = pointOf(event);
        const last = this.#pressed.get(event.pointerId);
        const gesture = this.#gesture;
        this.hover = event.pointerType === "mouse" && !last ? point : null;
        if (!last || !gesture) return;
        if (gesture.mode === "click") {
            if (distance(point, gesture.start) < DRAG_PIXELS[gesture.touch ? "touch" : "mouse"]) return;
            gesture.mode = !gesture.touch && gesture.button === LEFT && this.#command.own.length ? "box" : "pan";
        }
        this.#pressed.set(event.pointerId, point);
        if (gesture.mode === "box") {
            this.#command.box = [gesture.start, point];
            return;
        }
        const fingers = this.#pressed.size;
        this.#camera.pan((last.x - point.x) / fingers, (last.y - point.y) / fingers);
        const other = [...this.#pressed.values()].find((each) => each !== point);
        if (other) {
            const between = { x: (point.x + other.x) / 2, y: (point.y + other.y) / 2 };
            this.#camera.zoomBy(distance(point, other) / Math.max(distance(last, other), 1), between);
        }
    }

    /** @param {PointerEvent} event */
    #release(event) {
        const gesture = this.#gesture;
        const { box } = this.#command;
        clearTimeout(this.#longPress);
        this.#command.box = null;
        if (!this.#pressed.delete(event.pointerId) || !gesture || event.type === "pointercancel") return;
        const point = this.#camera.toField(pointOf(event));
        if (gesture.touch && gesture.mode === "click") {
            const tapped = (this.hover = pointOf(event));
            setTimeout(() => this.hover === tapped && (this.hover = null), TAP_HOVER_MS);
        }
        if (box)
            this.#command.selectBetween(this.#camera.toField(box[0]), this.#camera.toField(box[1]), event.shiftKey);
        else if (gesture.mode !== "click") return;
        else if (gesture.button === LEFT) this.#command.pick(point, this.#reach(gesture.touch), event.shiftKey);
        else if (gesture.button === RIGHT) this.#command.orderTo(point, this.#reach(false));
    }
}

/** A click or a drag looks there, and a right click orders there. @param {HTMLCanvasElement} canvas @param {Camera} camera @param {Command} command */
export function steerByMinimap(canvas, camera, command) {
    /** @param {PointerEvent} event */
    const place = (event) => ({
        x: (event.offsetX / canvas.clientWidth) * FIELD_SIZE,
        y: (event.offsetY / canvas.clientHeight) * FIELD_SIZE,
    });
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
        if (event.button === RIGHT) {
            command.orderTo(place(event), 0);
            return;
        }
        canvas.setPointerCapture(event.pointerId);
        camera.lookAt(place(event));
    };
    canvas.onpointermove = (event) => {
        if (canvas.hasPointerCapture(event.pointerId)) camera.lookAt(place(event));
    };
}

/** The keys of the battle screen. A button with a `data-key` is pressed by that key. */
import { byId } from "./dom.js";
import { centreOf } from "./field.js";

/**
 * @import { Camera } from "./camera.js"
 * @import { Command } from "./command.js"
 */

/** By the key's place, so that it works on any layout. @type {Record<string, number[]>} */
const PAN_KEYS = {
    ArrowLeft: [-1, 0],
    ArrowRight: [1, 0],
    ArrowUp: [0, -1],
    ArrowDown: [0, 1],
    KeyA: [-1, 0],
    KeyD: [1, 0],
    KeyW: [0, -1],
    KeyS: [0, 1],
};
/** What a control keeps for itself, for one who has reached it with Tab. */
const CONTROL_KEYS = /^(Enter|Arrow.*|Home|End|Page.*)$/;
const PAN_PIXELS_PER_MS = 0.8;
const DOUBLE_PRESS_MS = 400;

export class Keyboard {
    /** @type {Set<string>} */
    #held = new Set();
    #lastGroup = { number: -1, at: 0 };
    /** The focus is where Tab put it, and not just where a click or a dialog left it. */
    #tabbed = false;
    #screen = byId("battle");
    #camera;
    #command;

    /** @param {Camera} camera @param {Command} command */
    constructor(camera, command) {
        this.#camera = camera;
        this.#command = command;
        addEventListener("keydown", (event) => this.#listensTo(event) && this.#press(event) && event.preventDefault());
        addEventListener(
            "keydown",
            ({ key }) => (this.#tabbed ||= key === "Tab" && !document.querySelector("dialog[open]")),
        );
        addEventListener("pointerdown", () => (this.#tabbed = false));
        addEventListener("keyup", (event) => this.#held.delete(event.code));
        addEventListener("blur", () => this.#held.clear());
    }

    /** Pans for as long as keys are held. @param {number} milliseconds Since the last call. */
    advance(milliseconds) {
        const pixels = milliseconds * PAN_PIXELS_PER_MS;
        for (const code of this.#held) this.#camera.pan(PAN_KEYS[code][0] * pixels, PAN_KEYS[code][1] * pixels);
    }

    /** @param {KeyboardEvent} event */
    #listensTo({ target, key }) {
        if (this.#screen.hidden || this.#screen.inert || document.querySelector("dialog[open]")) return false;
        if (target instanceof HTMLInputElement && target.type !== "range") return false;
        return !(this.#tabbed && target !== document.body && CONTROL_KEYS.test(key));
    }

    /** Returns whether the key meant something. @param {KeyboardEvent} event */
    #press(event) {
        const digit = /^Digit(\d)$/.exec(event.code);
        if (digit && !event.altKey && event.key !== "+" && event.key !== "-") {
            if (!event.repeat) this.#group(Number(digit[1]), event);
        } else if (event.ctrlKey || event.metaKey || event.altKey) {
            return false;
        } else if (event.code in PAN_KEYS) {
            this.#held.add(event.code);
        } else if (event.key === "Escape") {
            this.#command.select([]);
        } else {
            const key = shortcutOf(event);
            // Firefox would press the focused button as the space bar rises, whatever is done as it falls.
            if (key === "space" && event.target instanceof HTMLElement) event.target.blur();
            const buttons = [...this.#screen.querySelectorAll("button")];
            const match = buttons.find((each) => each.dataset.key?.split(" ").includes(key) && each.offsetParent);
            if (!event.repeat) match?.click();
            return Boolean(match);
        }
        return true;
    }

    /** @param {number} number @param {KeyboardEvent} event */
    #group(number, event) {
        if (event.ctrlKey || event.shiftKey || event.metaKey) {
            this.#command.storeGroup(number);
            return;
        }
        this.#command.recallGroup(number);
        const again = this.#lastGroup.number === number && event.timeStamp - this.#lastGroup.at < DOUBLE_PRESS_MS;
        if (again && this.#command.chosen.length) this.#camera.lookAt(centreOf(this.#command.chosen));
        this.#lastGroup = { number, at: event.timeStamp };
    }
}

/** On a layout without Latin letters, a key stands for the letter in its place on a US one. @param {KeyboardEvent} event */
function shortcutOf({ key, code }) {
    if (key === " ") return "space";
    return (/^[ -~]+$/.test(key) ? key : code.replace("Key", "")).toLowerCase();
}

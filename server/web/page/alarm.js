/** Tells a player of losses among troops that are out of view, and leads there. */
import { byId, setText } from "./dom.js";
import { play } from "./sound.js";
import { TROOPS } from "./tables.js";

/**
 * @import { Camera } from "./camera.js"
 * @import { Point } from "./protocol.js"
 * @import { Session } from "./session.js"
 */

const SHOWN_MS = 4000;

export class Alarm {
    /** Where they are, while it shows. @type {Point | null} */
    place = null;
    #button = byId("alarm");
    #raisedAt = 0;
    #session;
    #camera;

    /** @param {Session} session @param {Camera} camera */
    constructor(session, camera) {
        const { field } = session;
        this.#session = session;
        this.#camera = camera;
        this.#button.onclick = () => this.place && camera.lookAt(this.place);
        session.connection.on("delta", ({ events }) => {
            for (const event of events) {
                const hurt = event.event === "men" && (field.figures.get(event.id) ?? field.remains.get(event.id));
                if (hurt && hurt.side === session.side && (document.hidden || !camera.shows(hurt))) this.#raise(hurt);
            }
        });
    }

    update() {
        const over = !this.#session.fighting || performance.now() - this.#raisedAt > SHOWN_MS;
        if (this.place && (over || this.#camera.shows(this.place))) this.place = null;
        this.#button.hidden = !this.place;
    }

    /** @param {Point & {type: number}} hurt */
    #raise({ x, y, type }) {
        if (!this.place) setText(this.#button, `${TROOPS[type].name} under attack! Go there`);
        this.place ??= { x, y };
        this.#raisedAt = performance.now();
        play("alarm");
    }
}

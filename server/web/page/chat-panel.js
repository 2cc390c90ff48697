/** Lines of chat and the field under them, for a room or for the lobby. */
import { byId, limitInput, make } from "./dom.js";
import { TEXT_LIMITS } from "./tables.js";

/** @import { Session } from "./session.js" */

const MOST_LINES = 200;

export class ChatPanel {
    onsent = () => {};

    /** @param {Session} session @param {string} id The stem of its elements' ids. @param {string} op */
    constructor(session, id, op) {
        this.log = byId(`${id}-log`);
        this.input = byId(`${id}-text`, HTMLInputElement);
        let lastSaid = "";
        limitInput(this.input, TEXT_LIMITS.chat);
        byId(`${id}-form`).onsubmit = (event) => {
            event.preventDefault();
            if (session.connection.trouble || session.connection.silent) return;
            lastSaid = this.input.value.trim();
            if (lastSaid) session.send({ op, text: lastSaid });
            this.input.value = "";
            this.onsent();
        };
        session.connection.on("error", ({ refused }) => {
            if (refused === op) this.input.value ||= lastSaid;
        });
    }

    /** @param {(Node | string)[]} speaker @param {string} text @param {string} [className] */
    add(speaker, text, className = "") {
        const line = make("li", { className }, ...speaker, make("bdi", {}, text));
        this.log.append(line);
        if (this.log.childElementCount > MOST_LINES) this.log.firstElementChild?.remove();
        this.log.scrollTop = this.log.scrollHeight;
        return line;
    }
}

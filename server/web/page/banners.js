/** What lies over every screen: trouble with the connection, the server's own lines, and the toast. */
import { byId, make, setText } from "./dom.js";

/** @import { Session } from "./session.js" */

const NOTICE_MS = 12000;
const MOST_NOTICES = 3;
const SILENT = "There is no word from the server. Is your network down?";

export class Banners {
    #banners = byId("banners");
    #session;

    /** @param {Session} session */
    constructor(session) {
        const notices = byId("notices");
        this.#session = session;
        byId("reload").onclick = () => location.reload();
        session.connection.on("chat", ({ notice, text }) => {
            if (!notice) return;
            const line = make("p", { className: "notice" }, text);
            notices.append(line);
            if (notices.childElementCount > MOST_NOTICES) notices.firstElementChild?.remove();
            setTimeout(() => line.remove(), NOTICE_MS);
        });
        const dialogs = new MutationObserver(() => this.#place());
        for (const dialog of document.querySelectorAll("dialog"))
            dialogs.observe(dialog, { attributeFilter: ["open"] });
    }

    update() {
        const { trouble, silent, givenUp } = this.#session.connection;
        byId("trouble").hidden = !trouble && !silent;
        setText(byId("trouble-sentence"), trouble || (silent ? SILENT : ""));
        byId("reload").hidden = !givenUp;
        this.#place();
    }

    /** Only what is inside a dialog can be seen over it. Otherwise they keep clear of the screen's buttons. */
    #place() {
        const home =
            [...document.querySelectorAll("dialog[open]")].at(-1) ??
            document.querySelector(":is(main, #result):not([hidden], [inert]) .banner-home") ??
            document.body;
        if (this.#banners.parentElement !== home) home.append(this.#banners);
    }
}

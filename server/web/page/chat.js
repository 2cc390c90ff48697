/** The room's chat. One panel serves the setup and the battle, and moves between them. It outlasts a reload. */
import { ChatPanel } from "./chat-panel.js";
import { byId, setText } from "./dom.js";
import { Stored } from "./storage.js";

/**
 * @import { PersonDialog } from "./person.js"
 * @import { RoomLine } from "./protocol.js"
 * @import { Session } from "./session.js"
 */

const MOST_KEPT = 200;

export class Chat {
    #panel = byId("chat");
    #kept = new Stored("sessionStorage", "chat", { room: "", lines: /** @type {RoomLine[]} */ ([]) });
    #unread = 0;
    /** On a phone, the setup's chat is far down the page. */
    #scrolledTo = false;
    #chat;
    #session;
    #persons;

    /** @param {Session} session @param {PersonDialog} persons */
    constructor(session, persons) {
        this.#session = session;
        this.#persons = persons;
        this.#chat = new ChatPanel(session, "chat", "chat");
        this.#chat.onsent = () => session.screen === "battle" && this.#setOpen(false);
        this.#chat.input.addEventListener("keydown", ({ key }) => key === "Escape" && this.#setOpen(false));
        byId("open-chat").onclick = () => this.#setOpen(!this.#panel.classList.contains("open"));
        byId("go-to-chat").onclick = () => byId("setup-chat").scrollIntoView({ block: "center" });
        const watcher = (/** @type {IntersectionObserverEntry[]} */ changes) => {
            this.#scrolledTo = (changes.at(-1)?.intersectionRatio ?? 0) >= 0.5;
            this.#showUnread();
        };
        new IntersectionObserver(watcher, { threshold: 0.5 }).observe(byId("setup-chat"));
        for (const line of this.#kept.value.lines) this.#show(line);
        session.connection.on("entered", ({ room }) => room !== this.#kept.value.room && this.#startAfresh(room));
        session.connection.on("chat", (line) => session.entered && this.#hear(line));
    }

    update() {
        const { screen, entered } = this.#session;
        const home = byId(screen === "battle" ? "battle-chat" : "setup-chat");
        byId("open-chat").hidden = !entered;
        if (screen === "lobby" && this.#kept.value.room) this.#startAfresh("");
        this.#showUnread();
        if (this.#panel.parentElement === home) return;
        home.append(this.#panel);
        for (const line of this.#chat.log.children) line.classList.remove("fresh");
        this.#setOpen(false);
    }

    /** @param {string} room */
    #startAfresh(room) {
        this.#kept.set({ room, lines: [] });
        this.#chat.log.replaceChildren();
        this.#unread = 0;
    }

    /** On a return to its seat, the page is sent the latest lines again. @param {RoomLine} line */
    #hear(line) {
        const { room, lines } = this.#kept.value;
        if (line.number && lines.some(({ number, text }) => number === line.number && text === line.text)) return;
        this.#kept.set({ room, lines: [...lines, line].slice(-MOST_KEPT) });
        const shown = this.#show(line);
        if (line.notice) return;
        if (line.player !== this.#session.player) this.#unread++;
        shown.classList.add("fresh");
        shown.onanimationend = () => shown.classList.remove("fresh");
    }

    /** @param {RoomLine} line */
    #show({ slot, player, name, text, notice }) {
        return notice
            ? this.#chat.add([], text, "notice")
            : this.#chat.add([this.#persons.nameOf({ player, name }), slot ? ": " : " (watching): "], text);
    }

    #showUnread() {
        if (this.#session.screen === "battle" ? this.#panel.classList.contains("open") : this.#scrolledTo)
            this.#unread = 0;
        for (const badge of document.querySelectorAll(".unread")) setText(badge, String(this.#unread || ""));
    }

    /** @param {boolean} open */
    #setOpen(open) {
        const { input, log } = this.#chat;
        this.#panel.classList.toggle("open", open);
        if (open) input.focus();
        else input.blur();
        log.scrollTop = log.scrollHeight;
        this.#showUnread();
    }
}

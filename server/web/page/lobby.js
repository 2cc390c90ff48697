/** The lobby: the player's name, the ways into a room, and the lists of rooms and replays. */
import { botSkill } from "./army-card.js";
import { factsOf } from "./campaigns.js";
import { button, byId, clockText, confirmThen, fill, fitText, limitInput, make, setText, toast } from "./dom.js";
import { liveryOf } from "./heraldry.js";
import { identity } from "./identity.js";
import { dropInvitation, invitation, takeArrival } from "./invite.js";
import { offeredSeats } from "./seats.js";
import { serverInfo } from "./server-info.js";
import { Stored } from "./storage.js";
import { PAGE_LENGTH, SOLDIER_TYPES, TEXT_LIMITS } from "./tables.js";
import { troopIcon } from "./troop-art.js";

/**
 * @import { ReplayInfo, Request, RoomInfo } from "./protocol.js"
 * @import { Session } from "./session.js"
 */

const REFRESH_MS = 2000;
/** After typing stops, the others are told the new name. */
const NAME_SETTLES_MS = 1000;
const GIVEN_NAMES = ["Aldith", "Bertram", "Cecily", "Drogo", "Edith", "Fulk", "Godiva", "Hamo", "Isolde", "Jocelyn"];
/** @type {Record<string, string>} */
const PHASES = { setup: "Setting up", battle: "Fighting", result: "Finished" };
/** @type {Record<string, string>} */
const KINDS = { relayed: "Original game", mixed: "With the original game" };

export class Lobby {
    #name = new Stored("localStorage", "name", "");
    /** @type {"rooms" | "replays"} */
    #tab = "rooms";
    #offset = 0;
    #showing = false;
    #joinDialog = byId("join", HTMLDialogElement);
    #createDialog = byId("create", HTMLDialogElement);
    #session;

    /** @param {Session} session */
    constructor(session) {
        this.#session = session;
        const arrival = takeArrival();
        if (arrival?.name) this.#name.set(arrival.name);
        this.#wireName();
        this.#wireEntries();
        this.#wireLists();
        this.#parade();
        session.connection.openAs(this.#name.value);
        if (arrival) session.enterAfresh(arrival.request, ...arrival.sequels);
        addEventListener("hashchange", () => this.#offerInvitation());
        addEventListener("storage", () => this.#offerSeats());
    }

    update() {
        const showing = this.#session.screen === "lobby" && this.#session.connection.online;
        const arrived = showing && !this.#showing;
        this.#showing = showing;
        byId("ways-in", HTMLFieldSetElement).disabled = Boolean(this.#session.connection.trouble);
        byId("rated-match").hidden = !identity().registered;
        if (this.#session.screen === "lobby") this.#offerSeats();
        if (!arrived) return;
        this.#refresh();
        if (!this.#joinDialog.open) this.#offerInvitation();
    }

    #wireName() {
        const inputs = [byId("name", HTMLInputElement), byId("join-name", HTMLInputElement)];
        const given = GIVEN_NAMES[Math.floor(Math.random() * GIVEN_NAMES.length)];
        this.#name.set(fitText(this.#name.value, TEXT_LIMITS.name) || given);
        const session = this.#session;
        let typing = 0;
        const tell = () =>
            session.screen === "lobby" && !session.entering && session.connection.openAs(this.#name.value);
        for (const input of inputs) {
            input.value = this.#name.value;
            limitInput(input, TEXT_LIMITS.name);
            input.addEventListener("input", ({ isTrusted }) => {
                clearTimeout(typing);
                if (isTrusted) typing = setTimeout(tell, NAME_SETTLES_MS);
                this.#name.set(input.value.trim() || given);
                for (const other of inputs) if (other !== input) other.value = input.value;
            });
        }
        inputs[0].addEventListener("change", tell);
    }

    #wireEntries() {
        const [newRoom, room, code] = ["create-room", "join-room", "join-code"].map((id) => byId(id, HTMLInputElement));
        limitInput(newRoom, TEXT_LIMITS.room);
        limitInput(room, TEXT_LIMITS.room);
        limitInput(code, TEXT_LIMITS.code);
        byId("play-bot").onclick = () =>
            this.#enter({ op: "create_room" }, { op: "seat_bot", bot: "commander", skill: botSkill.value });
        byId("quick-match").onclick = () => this.#enter({ op: "quick_match" });
        byId("rated-match").onclick = () => this.#enter({ op: "quick_match", rated: true });
        byId("open-create").onclick = () => this.#open(this.#createDialog);
        byId("open-join").onclick = () => this.#open(this.#joinDialog);
        this.#createDialog.onsubmit = (event) => {
            event.preventDefault();
            const isPrivate = byId("create-private", HTMLInputElement).checked;
            this.#enter({ op: "create_room", room: newRoom.value.trim() || undefined, private: isPrivate });
        };
        this.#joinDialog.onclose = dropInvitation;
        this.#joinDialog.oninput = () => this.#offerSeats();
        this.#joinDialog.onsubmit = (event) => {
            event.preventDefault();
            const spectate = event.submitter?.id === "join-watch";
            this.#enter({
                op: "join_room",
                room: room.value.trim() || room.value,
                code: code.value.trim() || undefined,
                spectate,
            });
        };
        this.#session.onrefused = (refusal) => {
            const place = document.querySelector("dialog[open] .refusal");
            const linked = invitation();
            // The link's code was right when it was made, so the room of that name is another.
            const outdated = refusal.code === "wrong_code" && linked?.room === room.value && linked.code === code.value;
            const message = outdated
                ? "The room of this invitation has closed, or the link was cut short."
                : refusal.message;
            if (place) setText(place, message);
            else toast(message);
        };
    }

    #wireLists() {
        const { connection } = this.#session;
        for (const tab of /** @type {const} */ (["rooms", "replays"]))
            byId(`tab-${tab}`).onclick = () => this.#turnTo(tab, 0);
        byId("list-back").onclick = () => this.#turnTo(this.#tab, Math.max(this.#offset - PAGE_LENGTH, 0));
        byId("list-on").onclick = () => this.#turnTo(this.#tab, this.#offset + PAGE_LENGTH);
        connection.on("greeting", ({ server, program }) => {
            setText(byId("server-name"), server === "Tiltyard" ? program : `${server} · ${program}`);
            void serverInfo().then(({ kit }) => (byId("kit-offer").hidden = !kit));
        });
        connection.on("rooms", ({ rooms, total }) => {
            if (this.#tab === "rooms")
                this.#list(rooms, total, (room) => this.#roomRow(room), "No rooms are open. Start one, or play a bot.");
        });
        connection.on("replays", ({ replays, total }) => {
            if (this.#tab === "replays")
                this.#list(replays, total, (replay) => this.#replayRow(replay), "No battle has been fought here yet.");
        });
        setInterval(() => !document.hidden && this.#refresh(), REFRESH_MS);
    }

    /** Two armies face each other under the title. */
    #parade() {
        const types = Array.from({ length: SOLDIER_TYPES }, (_, type) => type);
        byId("parade-left").append(...types.map((type) => troopIcon(type, liveryOf(1, "attacker"), 160)));
        byId("parade-right").append(...types.map((type) => troopIcon(type, liveryOf(2, "defender"), 160)));
    }

    /** @param {HTMLDialogElement} dialog */
    #open(dialog) {
        dialog.querySelector(".refusal")?.replaceChildren();
        this.#offerSeats();
        if (!dialog.open) dialog.showModal();
    }

    /** The seats of this browser's other tabs, open or closed. */
    #offerSeats() {
        const session = this.#session;
        const seats = offeredSeats();
        fill(
            byId("kept-seats"),
            seats.map(({ token, replay }) => [token, replay]),
            () =>
                seats.map(({ token, room = "", replay }) => {
                    const giveUp = () => {
                        session.giveUp(token);
                        this.#offerSeats();
                    };
                    const ask = () =>
                        confirmThen(
                            "Give up the seat? If its battle is still on, you will lose it.",
                            "Give it up",
                            giveUp,
                        );
                    return make(
                        "li",
                        {},
                        make(
                            "span",
                            { className: "grow" },
                            `You ${replay ? "were fighting" : "took a seat"} in `,
                            make("bdi", {}, room),
                            ".",
                        ),
                        button("Give up", replay ? ask : giveUp),
                        button("Return", () => session.resume(token), "primary"),
                    );
                }),
        );
        const [room, code] = ["join-room", "join-code"].map((id) => byId(id, HTMLInputElement).value.trim());
        const own = seats.find((seat) => seat.room === room && (seat.code ?? "") === code);
        byId("join-own").hidden = !own;
        byId("join-return").onclick = () => own && session.resume(own.token);
        byId("join-play").classList.toggle("primary", !own);
        setText(byId("join-play"), own ? "Take the other seat" : "Join");
    }

    #offerInvitation() {
        const linked = this.#showing && invitation();
        if (!linked) return;
        byId("join-room", HTMLInputElement).value = linked.room;
        byId("join-code", HTMLInputElement).value = linked.code;
        this.#open(this.#joinDialog);
    }

    /** @param {Request} request @param {Request[]} onArrival */
    #enter(request, ...onArrival) {
        document.querySelector("dialog[open] .refusal")?.replaceChildren();
        this.#session.connection.openAs(this.#name.value);
        this.#session.enter(request, ...onArrival);
    }

    /** @param {"rooms" | "replays"} tab @param {number} offset */
    #turnTo(tab, offset) {
        this.#tab = tab;
        this.#offset = offset;
        byId("tab-rooms").ariaPressed = String(tab === "rooms");
        byId("tab-replays").ariaPressed = String(tab === "replays");
        this.#refresh();
    }

    #refresh() {
        if (this.#showing) this.#session.send({ op: `list_${this.#tab}`, offset: this.#offset });
    }

    /**
     * @template Entry
     * @param {Entry[]} entries @param {number} total @param {(entry: Entry) => Node} row @param {string} ifEmpty
     */
    #list(entries, total, row, ifEmpty) {
        fill(byId("list"), [entries, ifEmpty, identity(), offeredSeats().map(({ token }) => token)], () =>
            entries.length ? entries.map(row) : [make("li", { className: "empty" }, ifEmpty)],
        );
        byId("list-back").hidden = this.#offset === 0;
        byId("list-on").hidden = this.#offset + PAGE_LENGTH >= total;
    }

    /** @param {RoomInfo} room */
    #roomRow(room) {
        if (room.campaign) return listRow(room.name, factsOf(room.campaign), []);
        const keptFor = room.kept_for ?? [];
        const awaited = identity().registered && keptFor.includes(identity().name);
        const watchers = room.spectators ? `${room.spectators} watching` : "";
        const facts = [
            room.players.join(" v "),
            room.title,
            KINDS[room.kind],
            room.rated ? "Rated" : "",
            room.open ? "A seat is free" : keptFor.length ? `Waiting for ${keptFor.join(" and ")}` : PHASES[room.phase],
            watchers,
        ];
        const actions = [];
        if (room.kind === "hosted" || room.watchable)
            actions.push(button("Watch", () => this.#enter({ op: "join_room", room: room.name, spectate: true })));
        const own = offeredSeats().find((seat) => seat.room === room.name);
        if (own) actions.push(button("Return", () => this.#session.resume(own.token), "primary"));
        else if (room.open || awaited)
            actions.push(button("Join", () => this.#enter({ op: "join_room", room: room.name }), "primary"));
        return listRow(room.name, facts, actions);
    }

    /** @param {ReplayInfo} replay */
    #replayRow(replay) {
        const when = new Date(replay.started * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
        const winner = replay.winner_slot && replay.players[replay.winner_slot - 1];
        const outcome = winner ? `${winner} won` : replay.drawn ? "A draw" : "";
        const facts = [
            replay.title,
            when,
            clockText(replay.length / (replay.ticks_per_second ?? this.#session.ticksPerSecond)),
            outcome,
        ];
        const watch = button("Watch", () => this.#enter({ op: "watch_replay", replay: replay.replay }));
        return listRow(replay.players.join(" v ") || replay.room, facts, [
            replay.playable ? watch : make("small", {}, "Cannot be played"),
        ]);
    }
}

/** @param {string} title @param {(string | undefined)[]} facts @param {Node[]} actions */
function listRow(title, facts, actions) {
    return make(
        "li",
        {},
        make("div", {}, make("b", {}, title), make("small", {}, facts.filter(Boolean).join(" · "))),
        ...actions,
    );
}

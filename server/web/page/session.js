/** Where this player is and what the server has said of it. The screens only show this and send requests. */
import { Connection } from "./connection.js";
import { toast } from "./dom.js";
import { Field } from "./field.js";
import { liveryOf } from "./heraldry.js";
import { StrengthHistory } from "./history.js";
import { travel } from "./invite.js";
import { forgetSeat, keptSeat, keptSeats, noteSeat } from "./seats.js";
import { Stored } from "./storage.js";
import { MOST_TICKS } from "./tables.js";

/**
 * @import { Entered, Redirect, Refusal, ReplayState, Request, Result, RoomState, Setup, Side, TakeField } from "./protocol.js"
 * @import { Liveries } from "./heraldry.js"
 * @typedef {{tick: number, speed: number, playing: boolean}} ReplayPlace
 */

const ENTRIES = new Set(["create_room", "join_room", "quick_match", "challenge", "resume", "watch_replay"]);
/** A request that crossed with a change on the server. The change itself tells the player enough. */
const OVERTAKEN = new Set(["wrong_phase", "not_in_room", "already_in_room"]);
/** Dismissals that take the seat away too. */
const EXPULSIONS = new Set(["banned", "kicked"]);
const RESUME_AGAIN_MS = 3000;

export class Session {
    connection = new Connection();
    /** The server's own pace. */
    ticksPerSecond = 1;
    /** The id of this connection's player. */
    player = 0;
    moderator = false;
    field = new Field();
    history = new StrengthHistory();
    /** @type {Entered | null} */
    entered = null;
    /** @type {RoomState | null} */
    room = null;
    /** When the room's hold runs out, as performance.now(). */
    holdEndsAt = 0;
    /** @type {Setup | null} */
    setup = null;
    /** The battle on show. It stays while its result is read, whatever the room does. @type {TakeField | null} */
    battle = null;
    /** @type {Result | null} */
    result = null;
    /** @type {ReplayState | null} */
    replay = null;
    /** As they were when the battle began. */
    liveries = this.#liveriesFor(1);
    /** This player's side in the battle on show, even if the seat has gone since. @type {Side | null} */
    foughtAs = null;
    /** Told when a way into a room is refused. @type {(refusal: Refusal) => void} */
    onrefused = ({ message }) => toast(message);

    /** The request that leads back to this tab's room. A replay is in the address instead. */
    #wayBack = new Stored("sessionStorage", "way-back", /** @type {Request} */ ({ op: "" }));
    /** What to ask for as soon as a room is entered. @type {Request[]} */
    #onArrival = [];
    #entering = false;
    /** Of the latest `resume`. */
    #resumeToken = "";

    constructor() {
        const { connection, field, history } = this;
        connection.fighting = () => this.fighting;
        connection.watchful = () => this.room?.phase === "battle";
        addEventListener("pagehide", () => noteSeat(this.entered?.token));
        connection.on("greeting", (greeting) => {
            this.ticksPerSecond = greeting.ticks_per_second;
            this.player = greeting.player;
            this.moderator = false;
            this.#comeBack();
        });
        connection.on("rights", ({ moderator }) => (this.moderator = moderator));
        connection.on("error", (refusal) => this.#refused(refusal));
        connection.on("entered", (entered) => this.#enter(entered));
        connection.on("left", () => this.#lose(this.entered?.token));
        connection.on("redirect", (redirect) => this.#follow(redirect));
        connection.on("room_state", (room) => {
            this.room = room;
            this.holdEndsAt = performance.now() + room.hold_ms;
            if (room.phase === "setup" && !this.result) this.battle = null;
        });
        connection.on("setup_state", (setup) => (this.setup = setup));
        connection.on("take_field", (battle) => {
            this.battle = battle;
            this.result = null;
            this.liveries = this.#liveriesFor(battle.defender_slot, battle.shields);
            if (!this.replay) this.foughtAs = this.side;
            noteSeat(this.entered?.token, { replay: battle.replay, side: this.side });
            this.#setPace();
        });
        connection.on("snapshot", (snapshot) => {
            field.load(snapshot);
            history.jump(field);
            if (this.replay) this.result = null;
        });
        connection.on("delta", (delta) => {
            field.apply(delta);
            history.follow(field);
        });
        connection.on("result", (result) => {
            this.result = result;
            if (!this.battle && this.slot) this.foughtAs = result.attacker.slot === this.slot ? "attacker" : "defender";
            noteSeat(this.entered?.token, { replay: "" });
        });
        connection.on("replay_state", (replay) => {
            this.replay = replay;
            this.#arrive();
            this.#setPace();
        });
    }

    /** @param {Request} request */
    send(request) {
        this.connection.send(request);
    }

    /** Asks for a room or a replay, and then for `onArrival`. @param {Request} request @param {Request[]} onArrival */
    enter(request, ...onArrival) {
        if (this.#entering && this.connection.online) return;
        if (this.connection.trouble) this.connection.reopen();
        this.#entering = true;
        this.#onArrival = onArrival;
        this.send(request);
    }

    /** The same, in place of wherever this tab was before. @param {Request} request @param {Request[]} onArrival */
    enterAfresh(request, ...onArrival) {
        this.#forget();
        this.enter(request, ...onArrival);
    }

    /** Goes back to a seat. If it has gone, shows how its battle ended. @param {string} token */
    resume(token) {
        this.#resumeToken = token;
        this.enter({ op: "resume", token }, { op: "get_chat" });
    }

    /** @param {string} replay @param {ReplayPlace | null} [place] */
    watchReplay(replay, place) {
        const op = "replay_control";
        const controls = place
            ? [
                  { op, action: place.playing ? "play" : "pause" },
                  { op, action: "speed", value: place.speed },
                  { op, action: "seek", value: place.tick },
              ]
            : [];
        this.enter({ op: "watch_replay", replay }, ...controls);
    }

    /** If the server cannot be told now, it is told as soon as this browser reaches it again. */
    leave() {
        const { connection } = this;
        noteSeat(this.#wayBack.value.token, { leaving: true });
        if (connection.online && !connection.silent) this.send({ op: "leave_room" });
        else this.#forget();
        if (connection.silent) connection.reopen();
        connection.onchange();
    }

    /** For a seat that this tab is not in. @param {string} token */
    giveUp(token) {
        if (this.connection.online) {
            this.send({ op: "give_up_seat", token });
            forgetSeat(token);
        } else {
            noteSeat(token, { leaving: true });
        }
    }

    /** Puts the result away, and the battle with it unless that is a replay. */
    closeResult() {
        this.result = null;
        if (!this.replay) this.battle = null;
        this.connection.onchange();
    }

    get screen() {
        if (this.battle) return "battle";
        if (this.entered && this.setup && this.room?.phase !== "battle") return "setup";
        return this.#wayBack.value.op ? "waiting" : "lobby";
    }

    /** Whether a way into a room has been asked for, and not yet answered. */
    get entering() {
        return this.#entering;
    }

    /** @returns {ReplayPlace | null} */
    get replayPlace() {
        const { replay, field } = this;
        return (
            replay && { tick: replay.seeking ? replay.tick : field.tick, speed: replay.speed, playing: replay.playing }
        );
    }

    /** 0 for a spectator. */
    get slot() {
        return this.entered?.slot ?? 0;
    }

    /** @returns {Side | null} */
    get side() {
        return this.slot ? (this.slotOf("defender") === this.slot ? "defender" : "attacker") : null;
    }

    /** Whether one seat is a stock game's. */
    get mixed() {
        return this.room?.kind === "mixed";
    }

    get ownsRoom() {
        return this.room?.owner === this.player;
    }

    /** Whether the setup is locked against this player. */
    get lockedOut() {
        return Boolean(this.room?.locked) && !this.ownsRoom;
    }

    get ownSeat() {
        return this.seat(this.slot);
    }

    get otherSeat() {
        return this.slot ? this.seat(3 - this.slot) : undefined;
    }

    /** Whether this player has an army in a battle that is going on. */
    get fighting() {
        return this.slot > 0 && this.room?.phase === "battle" && !this.result;
    }

    get paused() {
        return Boolean(this.room?.paused_by);
    }

    /** @param {number | undefined} slot */
    seat(slot) {
        return this.room?.seats.find((seat) => seat.slot === slot);
    }

    /** @param {Side} side */
    slotOf(side) {
        const defender = (this.battle ?? this.setup)?.defender_slot ?? 1;
        return side === "defender" ? defender : 3 - defender;
    }

    /** @param {Side} side */
    nameOf(side) {
        return (this.result ?? this.replay?.result)?.[side].name ?? this.seat(this.slotOf(side))?.name ?? "";
    }

    /** The colours of the setup as it stands. */
    get setupLiveries() {
        return this.#liveriesFor(this.setup?.defender_slot ?? 1);
    }

    /** An empty seat has no shield, and is shown with the one that it would be given. @param {number} defenderSlot @returns {Liveries} */
    #liveriesFor(defenderSlot, taken = this.setup?.shields ?? [0, 0]) {
        /** @param {number} slot */
        const shieldOf = (slot) => taken[slot - 1] || (taken[2 - slot] === slot ? 3 - slot : slot);
        return {
            attacker: liveryOf(shieldOf(3 - defenderSlot), "attacker"),
            defender: liveryOf(shieldOf(defenderSlot), "defender"),
        };
    }

    #setPace() {
        this.field.ticksPerSecond = ((this.battle?.ticks_per_second ?? 1) * (this.replay?.speed ?? 100)) / 100;
    }

    /** @param {Entered} entered */
    #enter(entered) {
        const { room, code, token } = entered;
        // Two who wait apart for a quick match are moved together.
        if (this.entered && this.entered.token !== token) forgetSeat(this.entered.token);
        this.entered = entered;
        noteSeat(token, { room, code });
        this.#wayBack.set(token ? { op: "resume", token } : { op: "join_room", room, code, spectate: true });
        this.#arrive();
    }

    #arrive() {
        this.#entering = false;
        for (const request of this.#onArrival.splice(0)) this.send(request);
    }

    /** @param {Redirect} redirect */
    #follow({ url, request, fields }) {
        this.#lose(this.entered?.token);
        this.#entering = travel(url ?? "", this.connection.name, [{ ...fields, op: request }, ...this.#onArrival]);
        if (!this.#entering) toast("That room is on another server, which has no page.");
    }

    #comeBack() {
        this.#entering = false;
        if (keptSeat(this.#wayBack.value.token)?.leaving) this.#forget();
        for (const { token, leaving } of keptSeats()) if (leaving) this.giveUp(token);
        const wayBack = this.#wayBack.value;
        if (this.replay) this.watchReplay(this.replay.replay, this.replayPlace);
        else if (wayBack.token) this.resume(String(wayBack.token));
        else if (wayBack.op) this.enter(wayBack);
    }

    /** This tab is in the lobby again. */
    #forget() {
        this.entered = this.room = this.setup = this.battle = this.result = this.replay = this.foughtAs = null;
        this.#wayBack.set({ op: "" });
        this.history.clear();
    }

    /** The same, and no tab can go back. @param {unknown} token */
    #lose(token) {
        forgetSeat(token);
        this.#forget();
    }

    #seatHasGone() {
        const seat = keptSeat(this.#resumeToken);
        this.#lose(this.#resumeToken);
        toast(
            `Your seat is no longer kept${seat?.replay ? ": the battle is over" : ", so you are back in the lobby"}.`,
        );
        if (!seat?.replay) return;
        this.foughtAs = seat.side ?? null;
        this.watchReplay(seat.replay, { tick: MOST_TICKS, speed: 100, playing: false });
    }

    /** @param {Refusal} refusal */
    #refused(refusal) {
        const { code, refused = "" } = refusal;
        if (EXPULSIONS.has(code)) this.#lose(this.#wayBack.value.token);
        if (code === "replaced") this.#forget();
        if (refusal.fatal) return;
        if (ENTRIES.has(refused)) this.#entering = false;
        if (OVERTAKEN.has(code) || refused === "give_up_seat") return;
        if (!ENTRIES.has(refused)) {
            toast(refusal.message);
        } else if (refused !== "resume") {
            this.#forget();
            this.onrefused(refusal);
        } else if (code === "too_fast") {
            // The token was not looked at, and may be good.
            toast(refusal.message);
            setTimeout(() => this.connection.online && this.#wayBack.value.token && this.#comeBack(), RESUME_AGAIN_MS);
        } else {
            this.#seatHasGone();
        }
    }
}

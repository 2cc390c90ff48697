/** The panels round the field: the two sides, what holds the battle, the troop buttons and the orders. */
import { byId, capitalised, clockText, confirmThen, fill, make, setText } from "./dom.js";
import { shieldIcon } from "./heraldry.js";
import { newsOf } from "./news.js";
import { play } from "./sound.js";
import { SIDES, TROOPS, isSoldier, menIn, strengthsOf } from "./tables.js";
import { troopIcon } from "./troop-art.js";

/**
 * @import { Command } from "./command.js"
 * @import { Side } from "./protocol.js"
 * @import { Session } from "./session.js"
 */

/** A press that comes this soon after the opponent's was meant to do the same, and would undo it. */
const PAUSE_SETTLES_MS = 1000;

/** @param {string} id @param {{shown?: boolean, enabled?: boolean, label?: string}} state */
function setButton(id, { shown = true, enabled = true, label }) {
    const element = byId(id, HTMLButtonElement);
    element.hidden = !shown;
    element.disabled = !enabled;
    if (label) setText(element, label);
}

export class Hud {
    /** Whether the battle is paused, or will be by this player's asking. */
    #expectsPause = false;
    #pauseSettledAt = 0;
    #session;
    #command;

    /** @param {Session} session @param {Command} command */
    constructor(session, command) {
        this.#session = session;
        this.#command = command;
        /** @param {string} op */
        const order = (op) => {
            if (!command.canOrder) return;
            session.send({ op });
            play("attack");
        };
        /** @type {Record<string, () => void>} */
        const actions = {
            "select-all": () => command.selectAll(),
            line: () => command.form("line"),
            column: () => command.form("column"),
            fire: () => command.toggleFire(),
            drawbridge: () =>
                confirmThen("Lower the drawbridge? It cannot be raised again.", "Lower it", () => order("drawbridge")),
            charge: () => order("charge"),
            pause: () => session.send({ op: "pause", paused: (this.#expectsPause = !session.paused) }),
            "auto-resolve": () => this.#autoResolve(),
            retreat: () => this.#retreat(),
            "leave-battle": () => this.#leave(),
            "open-help": () => byId("help", HTMLDialogElement).showModal(),
        };
        for (const [id, action] of Object.entries(actions)) {
            byId(id).onclick = () => {
                action();
                this.update();
            };
        }
        session.connection.on("room_state", () => {
            if (session.paused !== this.#expectsPause && session.otherSeat?.bot === "none")
                this.#pauseSettledAt = performance.now() + PAUSE_SETTLES_MS;
            this.#expectsPause = session.paused;
        });
    }

    update() {
        const { battle, field, fighting, room, connection } = this.#session;
        if (!battle) return;
        for (const side of SIDES) this.#showSide(side);
        setText(byId("battle-title"), battle.title);
        const watching = room?.spectators ? ` · ${room.spectators} watching` : "";
        const delay = fighting && room?.order_delay ? room.order_delay / battle.ticks_per_second : 0;
        const delayed = delay ? ` · orders take ${delay.toFixed(1)} s` : "";
        const live = room?.phase === "battle" && connection.online && !connection.silent;
        const roundTrip = live && connection.roundTripMs ? ` · ping ${connection.roundTripMs} ms` : "";
        setText(byId("battle-clock"), clockText(field.tick / battle.ticks_per_second) + roundTrip + delayed + watching);
        setText(byId("hold"), newsOf(this.#session).join("\n"));
        setText(byId("hint"), fighting ? this.#command.hint : "");
        byId("orders").hidden = !this.#session.slot;
        if (!this.#session.slot) return;
        this.#showTroops();
        this.#showOrders();
    }

    /** @param {Side} side */
    #showSide(side) {
        const session = this.#session;
        const men = session.field.menOf(side);
        const army = (session.result ?? session.replay?.result)?.[side].entered ?? session.setup?.[`${side}_army`];
        const [opening] = session.history.samples;
        const fielded = opening?.tick === 0 ? opening[side] : menIn(army ?? []);
        const livery = session.liveries[side];
        const bar = byId(`${side}-bar`);
        fill(byId(`${side}-shield`), livery, () => [shieldIcon(livery)]);
        setText(byId(`${side}-name`), session.nameOf(side) || capitalised(side));
        setText(byId(`${side}-men`), `${side === session.side ? "You" : capitalised(side)}: ${men} men`);
        bar.style.width = `${(100 * men) / Math.max(fielded, men, 1)}%`;
        bar.style.background = livery.colour;
    }

    #showTroops() {
        const { own, selected } = this.#command;
        const livery = this.#session.liveries[this.#session.side ?? "attacker"];
        const types = [...new Set(own.map(({ type }) => type))].sort((a, b) => a - b);
        const list = byId("troops");
        fill(list, [types, livery], () =>
            types.map((type) => {
                const { name, short } = TROOPS[type];
                const onclick = (/** @type {MouseEvent} */ event) => {
                    this.#command.selectType(type, event.shiftKey);
                    this.update();
                };
                const card = make("button", { type: "button", title: `${name}. ${strengthsOf(type)}`, onclick });
                card.append(
                    troopIcon(type, livery, 88),
                    make("small", {}, name),
                    make("b"),
                    make("small", { className: "short" }, short),
                );
                return card;
            }),
        );
        types.forEach((type, index) => {
            const card = list.children[index];
            const figures = own.filter((figure) => figure.type === type);
            const count = isSoldier(type) ? figures.reduce((sum, { men }) => sum + men, 0) : figures.length;
            setText(card.children[2], String(count));
            card.ariaPressed = String(figures.some(({ id }) => selected.has(id)));
        });
    }

    #showOrders() {
        const { canOrder, canFire, canRetreat, chosen, hasDrawbridge, hasFireArrows, aimingFire } = this.#command;
        const { ownSeat, otherSeat, paused, connection } = this.#session;
        const live = this.#session.fighting && connection.online;
        const pauses = otherSeat?.bot === "none" ? (ownSeat?.pauses_left ?? 0) : Infinity;
        setButton("line", { enabled: canOrder && chosen.length > 0 });
        setButton("column", { enabled: canOrder && chosen.length > 0 });
        setButton("fire", { shown: hasFireArrows, enabled: canFire });
        byId("fire").ariaPressed = String(aimingFire);
        setButton("drawbridge", { shown: hasDrawbridge, enabled: canOrder });
        setButton("charge", { enabled: canOrder && !ownSeat?.has_charged });
        setButton("pause", {
            enabled: live && (paused || pauses > 0) && performance.now() >= this.#pauseSettledAt,
            label: paused ? "Resume" : pauses === Infinity ? "Pause" : `Pause (${pauses})`,
        });
        setButton("auto-resolve", {
            shown: !this.#session.mixed || this.#session.side === "attacker",
            enabled: live,
            label: live && ownSeat?.wants_auto_resolve ? "Withdraw offer" : "Auto-resolve",
        });
        setButton("retreat", { shown: canRetreat, enabled: live });
    }

    #autoResolve() {
        const session = this.#session;
        if (session.ownSeat?.wants_auto_resolve) {
            session.send({ op: "auto_resolve", withdraw: true });
            return;
        }
        const needsConsent =
            !session.mixed && session.otherSeat?.bot === "none" && !session.otherSeat.wants_auto_resolve;
        const question = `${needsConsent ? "Offer to settle" : "Settle"} the battle by the strength of the troops that are left?`;
        confirmThen(question, needsConsent ? "Offer" : "Settle it", () => session.send({ op: "auto_resolve" }));
    }

    #retreat() {
        const outcome =
            this.#session.battle?.rules === "fair"
                ? "You will lose the battle."
                : "The armies' strength at the start will decide the battle.";
        confirmThen(`Retreat? ${outcome}`, "Retreat", () => this.#session.send({ op: "retreat" }));
    }

    #leave() {
        if (this.#session.fighting)
            confirmThen("Leave the room? You will lose the battle.", "Leave", () => this.#session.leave());
        else this.#session.leave();
    }
}

/** The setup screen, where the two players agree a battle. */
import { ArmyCard } from "./army-card.js";
import { ArmyEditor } from "./army-editor.js";
import { contestStatus, contestText } from "./contest.js";
import { byId, fill, make, setText } from "./dom.js";
import { Field } from "./field.js";
import { identity } from "./identity.js";
import { showInvitation } from "./invite.js";
import { drawOverview } from "./overview.js";
import { OwnArmy } from "./own-army.js";
import { SIDES, SWAP_SIDES_CLICK, TROOPS, isSoldier, menIn } from "./tables.js";

/**
 * @import { Ground } from "./ground.js"
 * @import { BattleInfo, Setup, Side } from "./protocol.js"
 * @import { Session } from "./session.js"
 */

/** By set number. */
export const SET_NAMES = ["Even battles", "Uneven battles", "Sieges", "More maps"];

/** One who changes the setup and is ready at once could otherwise catch a click that was on its way. */
const TIME_TO_NOTICE_MS = 1000;

export class SetupScreen {
    /** @type {BattleInfo[]} */
    #battles = [];
    #preview = new Field();
    /** What the preview was last asked for. */
    #previewOf = "";
    #previewRevision = 0;
    /** The preview is of that. */
    #previewHasCome = false;
    #revision = 0;
    /** A timer, while the latest change is too fresh to have been noticed. */
    #fresh = 0;
    #map = byId("map", HTMLSelectElement);
    #rules = byId("rules", HTMLSelectElement);
    #custom = byId("custom", HTMLInputElement);
    #assist = byId("assist", HTMLInputElement);
    #standIn = byId("stand-in", HTMLInputElement);
    #session;
    #army;
    #editor;
    #cards;

    /** @param {Session} session @param {Ground} ground */
    constructor(session, ground) {
        this.#session = session;
        this.#army = new OwnArmy(session);
        this.#editor = new ArmyEditor(session, this.#army);
        this.#cards = SIDES.map((side) => new ArmyCard(byId(`${side}-card`), session, side, () => this.#editor.open()));
        this.#wireControls();
        const { connection } = session;
        connection.on("entered", () => {
            this.#previewOf = "";
            this.#revision = 0;
            session.send({ op: "list_battles" });
        });
        connection.on("battles", ({ offset, total, battles }) => {
            this.#battles = [...this.#battles.slice(0, offset), ...battles];
            if (battles.length && this.#battles.length < total)
                session.send({ op: "list_battles", offset: this.#battles.length });
        });
        connection.on("setup_state", ({ revision }) => {
            if (this.#revision && revision !== this.#revision) {
                clearTimeout(this.#fresh);
                this.#fresh = setTimeout(() => {
                    this.#fresh = 0;
                    this.update();
                }, TIME_TO_NOTICE_MS);
            }
            this.#revision = revision;
        });
        connection.on("preview", (preview) => {
            this.#previewHasCome = (preview.revision ?? 0) >= this.#previewRevision;
            this.#preview.load(preview);
            drawOverview(byId("preview", HTMLCanvasElement), ground, this.#preview, session.setupLiveries);
        });
    }

    #wireControls() {
        const session = this.#session;
        this.#map.onchange = () => session.send({ op: "choose_battle", map: this.#map.value });
        this.#rules.onchange = () => session.send({ op: "choose_rules", rules: this.#rules.value });
        this.#custom.onchange = () => {
            const open = this.#custom.checked;
            if (open && !session.mixed) session.send({ op: "choose_rules", prices: "balanced" });
            if (!open) this.#army.choose([]);
            session.send({ op: "custom_armies", open });
        };
        this.#assist.onchange = this.#standIn.onchange = () =>
            session.send({ op: "seat_options", assist: this.#assist.checked, stand_in: this.#standIn.checked });
        byId("swap").onclick = () => session.send({ op: "setup_click", kind: SWAP_SIDES_CLICK });
        byId("ready").onclick = () =>
            session.send({
                op: "ready",
                withdraw: session.setup?.ready[session.slot - 1],
                revision: session.setup?.revision,
            });
        byId("take-seat").onclick = () => session.send({ op: "take_seat" });
        byId("open-invite").onclick = () => {
            if (session.slot) session.send({ op: "invite" });
            if (session.entered) void showInvitation(session.entered);
        };
        byId("leave-setup").onclick = () => session.leave();
    }

    update() {
        const { setup, entered, room, slot, ownSeat, otherSeat, connection, lockedOut } = this.#session;
        this.#army.update();
        this.#editor.update();
        if (this.#session.screen !== "setup" || !setup || !entered) return;
        const editable = slot > 0 && room?.phase === "setup" && connection.online;
        const ready = setup.ready[slot - 1];
        setText(byId("room-name"), entered.room);
        setText(
            byId("room-facts"),
            [
                contestText(this.#session) || (entered.code ? "Private room" : "Public room"),
                room?.locked && !room.contest && "setup locked",
                room?.spectators && `${room.spectators} watching`,
            ]
                .filter(Boolean)
                .join(" · "),
        );
        this.#showBattle(setup);
        for (const card of this.#cards) card.update(setup, editable);
        this.#rules.value = setup.rules;
        this.#custom.checked = setup.custom_armies;
        this.#assist.checked = ownSeat?.assist ?? false;
        this.#standIn.checked = ownSeat?.stand_in ?? false;
        byId("options", HTMLFieldSetElement).disabled = !editable;
        for (const control of [this.#map, this.#custom, this.#assist, byId("swap", HTMLButtonElement)])
            control.disabled = !editable || lockedOut;
        this.#rules.disabled = this.#map.disabled || this.#session.mixed;
        this.#standIn.disabled = lockedOut && !room?.owner;
        byId("options").hidden = !slot || Boolean(room?.contest);
        byId("ready").hidden = !slot || Boolean(room?.contest?.over);
        const sprung = this.#fresh > 0 && otherSeat?.bot === "none" && setup.ready[2 - slot];
        byId("ready", HTMLButtonElement).disabled = !editable || sprung;
        byId("take-seat").hidden = !this.#hasSeatToTake;
        const warnings = [this.#army.warning, ...SIDES.map((side) => this.#leftOut(setup, side))];
        setText(byId("setup-warning"), warnings.filter(Boolean).join("\n"));
        setText(byId("ready"), ready ? "Not ready" : otherSeat && setup.ready[2 - slot] ? "To battle" : "Ready");
        byId("open-invite").classList.toggle("primary", slot > 0 && !otherSeat && !room?.contest);
        setText(byId("setup-status"), (slot && contestStatus(this.#session)) || this.#status(setup));
    }

    /** @param {Setup} setup */
    #showBattle(setup) {
        const offered = this.#battles.filter((battle) => battle.mixed || !this.#session.mixed);
        fill(this.#map, offered, () =>
            SET_NAMES.flatMap((label, set) => {
                const options = offered
                    .filter((battle) => battle.set === set)
                    .map(({ title, map }) => new Option(title, map));
                return options.length ? [make("optgroup", { label }, ...options)] : [];
            }),
        );
        this.#map.value = setup.map;
        setText(byId("description"), setup.description);
        const shown = JSON.stringify([
            setup.map,
            setup.rules,
            setup.attacker_army,
            setup.defender_army,
            this.#session.setupLiveries,
        ]);
        if (shown === this.#previewOf) return;
        this.#session.send({ op: "get_preview" });
        this.#previewOf = shown;
        this.#previewRevision = setup.revision;
        this.#previewHasCome = false;
    }

    get #hasSeatToTake() {
        const { room, slot } = this.#session;
        if (slot || !room || room.kind === "relayed" || room.contest?.rated || room.contest?.over) return false;
        const { name, registered } = identity();
        return room.kept_for.some(
            (kept, index) => !this.#session.seat(index + 1) && (!kept || (registered && kept === name)),
        );
    }

    /** The original rules drop whoever comes after the field's last figure. @param {Setup} setup @param {Side} side */
    #leftOut(setup, side) {
        if (!this.#previewHasCome) return "";
        const army = setup[`${side}_army`];
        const figures = this.#preview.figuresOf(side);
        const men = menIn(army) - this.#preview.menOf(side);
        const machines = TROOPS.map(({ name }, type) => {
            const missing = isSoldier(type) ? 0 : army[type] - figures.filter((each) => each.type === type).length;
            return missing > 0 && `${missing} of ${army[type]} ${name.toLowerCase()}`;
        });
        const lost = [men > 0 && `${men} of ${menIn(army)} men`, ...machines].filter(Boolean).join(", ");
        const whom = side === this.#session.side ? "your army" : `the ${side}`;
        return lost && `Under these rules the field has no room for all of ${whom}: ${lost} will not fight.`;
    }

    /** @param {Setup} setup */
    #status({ ready }) {
        const { slot, otherSeat, room } = this.#session;
        if (!slot)
            return `You are watching. ${this.#hasSeatToTake ? "A seat is free." : "The battle starts when both sides are ready."}`;
        if (!otherSeat && room?.kept_for[2 - slot])
            return `Waiting for ${room.kept_for[2 - slot]}, whose seat is kept.`;
        if (!otherSeat) return "Waiting for an opponent. Invite a friend, or give the seat to a bot.";
        if (ready[slot - 1]) return `Waiting for ${otherSeat.name}.`;
        if (ready[otherSeat.slot - 1]) return `${otherSeat.name} is ready.`;
        return this.#session.mixed
            ? `${otherSeat.name} plays the original game: its maps and rules, and delayed orders. This is experimental.`
            : "Any change clears both ready marks.";
    }
}

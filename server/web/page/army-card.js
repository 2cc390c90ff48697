/** One side in the setup: who leads it, under which shield, and with what army. */
import { button, capitalised, fill, make, setText, toast } from "./dom.js";
import { SHIELDS, shieldIcon } from "./heraldry.js";
import { Stored } from "./storage.js";
import { SKILLS, TROOPS, menIn, strengthsOf } from "./tables.js";
import { troopIcon } from "./troop-art.js";

/**
 * @import { Seat, Setup, Side } from "./protocol.js"
 * @import { Session } from "./session.js"
 */

/** By tier. */
const TIER_NAMES = ["Largest", "Large", "Standard", "Small", "Smallest"];

/** Of the bot that this player last chose. A newcomer meets the weakest. */
export const botSkill = new Stored("localStorage", "bot", SKILLS[0]);

export class ArmyCard {
    #banner = make("header", { className: "banner" });
    #shields = make("div", { className: "shields" });
    #leader = make("select", { ariaLabel: "Opponent" });
    #tier = make("select", {}, ...TIER_NAMES.map((name, tier) => new Option(name, String(tier))));
    #troops = make("ul", { className: "army" });
    #total = make("b");
    #edit;
    #session;
    #side;

    /** @param {HTMLElement} card @param {Session} session @param {Side} side @param {() => void} onEdit */
    constructor(card, session, side, onEdit) {
        this.#session = session;
        this.#side = side;
        this.#edit = button("Edit army", onEdit);
        this.#leader.append(
            new Option("Open to a player", "none"),
            ...SKILLS.map((skill, index) => new Option(`Bot ${index + 1} of ${SKILLS.length}: ${skill}`, skill)),
            new Option("Bot: classic AI", "classic"),
        );
        this.#leader.onchange = () => {
            const { value } = this.#leader;
            if (SKILLS.includes(value)) botSkill.set(value);
            session.send({
                op: "seat_bot",
                ...(SKILLS.includes(value) ? { bot: "commander", skill: value } : { bot: value }),
            });
        };
        this.#tier.onchange = () => {
            const tiers = [...(session.setup?.tiers ?? [])];
            tiers[session.slotOf(side) - 1] = Number(this.#tier.value);
            session.send({ op: "tiers", tiers });
        };
        card.append(
            this.#banner,
            make("div", { className: "leader" }, this.#shields, this.#leader),
            make("label", { className: "row" }, "Army size", this.#tier),
            this.#troops,
            make("footer", { className: "row" }, this.#total, this.#edit),
        );
    }

    /** @param {Setup} setup @param {boolean} editable */
    update(setup, editable) {
        const session = this.#session;
        const slot = session.slotOf(this.#side);
        const seat = session.seat(slot);
        const own = slot === session.slot;
        const livery = session.setupLiveries[this.#side];
        const army = setup[`${this.#side}_army`];
        const ready = setup.ready[slot - 1];
        const keptFor = session.room?.kept_for[slot - 1];
        const status = !seat ? "" : !seat.connected ? "Away" : ready ? "✓ Ready" : "Not ready";

        fill(this.#banner, [livery, seat?.name, keptFor, status, own], () => [
            shieldIcon(livery),
            make(
                "div",
                {},
                make("h3", {}, seat?.name ?? (keptFor ? `Kept for ${keptFor}` : "Empty seat")),
                make("small", {}, capitalised(this.#side) + (own ? " (you)" : "")),
            ),
            make("span", { className: ready ? "mark ready" : "mark" }, status),
        ]);
        this.#shields.hidden = !own;
        fill(this.#shields, [setup.shields, slot, editable], () => this.#shieldButtons(setup.shields, slot, editable));
        this.#leader.hidden = own || !editable || session.lockedOut || seat?.bot === "none" || Boolean(keptFor);
        this.#leader.value = leaderOf(seat);
        this.#tier.value = String(setup.tiers[slot - 1]);
        this.#tier.disabled = !editable || session.lockedOut;
        fill(this.#troops, [army, livery], () =>
            TROOPS.flatMap(({ name }, type) =>
                army[type]
                    ? [
                          make(
                              "li",
                              { title: strengthsOf(type), onclick: () => toast(`${name}. ${strengthsOf(type)}`) },
                              troopIcon(type, livery),
                              make("span", {}, name),
                              make("b", {}, String(army[type])),
                          ),
                      ]
                    : [],
            ),
        );
        setText(this.#total, `${menIn(army)} men`);
        this.#edit.hidden = !own || !editable || !setup.custom_armies;
    }

    /** @param {number[]} shields By slot. @param {number} slot @param {boolean} editable */
    #shieldButtons(shields, slot, editable) {
        return SHIELDS.map((shield, index) =>
            make(
                "button",
                {
                    type: "button",
                    title: shield.name,
                    ariaLabel: shield.name,
                    ariaPressed: String(shields[slot - 1] === index + 1),
                    disabled: !editable || shields[2 - slot] === index + 1,
                    onclick: () => this.#session.send({ op: "shield_request", shield: index + 1 }),
                },
                shieldIcon(shield),
            ),
        );
    }
}

/** @param {Seat | undefined} seat */
function leaderOf(seat) {
    if (seat?.bot !== "commander") return seat?.bot ?? "none";
    return seat.skill;
}

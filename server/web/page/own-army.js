/**
 * The army that this player has bought. Many changes make the server put the standard one back, so this asks for it
 * again wherever it fits, and otherwise says why not.
 */
import { Stored } from "./storage.js";
import { MOST_MACHINES, MOST_OF_A_TYPE, TROOPS, isSoldier, menIn } from "./tables.js";

/** @import { Session } from "./session.js" */

/** Spending less of the budget than this is worth a word. */
const WELL_SPENT = 0.9;

export class OwnArmy {
    /** Empty if there is none. */
    #bought = new Stored("sessionStorage", "army", /** @type {number[]} */ ([]));
    /** The revision of the setup for which it was last asked. */
    #askedAt = 0;
    #session;

    /** @param {Session} session */
    constructor(session) {
        this.#session = session;
        session.connection.on("entered", () => (this.#askedAt = 0));
    }

    /** @param {number[]} counts Empty for the standard army. */
    choose(counts) {
        this.#bought.set([...counts]);
        this.#askedAt = 0;
        this.#session.connection.onchange();
    }

    update() {
        const { setup, room, screen, side, connection, entering } = this.#session;
        const counts = this.#bought.value;
        if (screen === "lobby" && counts.length) this.#bought.set([]);
        const open = side && setup?.custom_armies && room?.phase === "setup" && connection.online && !entering;
        if (!open || !this.#displaced || this.faultOf(counts) || this.#askedAt === setup.revision) return;
        this.#askedAt = setup.revision;
        this.#session.send({ op: "army", counts });
    }

    /** What its player should know of it, or "". */
    get warning() {
        const { setup, side, connection } = this.#session;
        const counts = this.#bought.value;
        if (!counts.length || !side) return "";
        const cost = this.costOf(counts);
        if (!this.#displaced)
            return cost < WELL_SPENT * this.budget
                ? `Your army spends only ${cost} of its budget of ${this.budget}.`
                : "";
        const why = setup?.custom_armies ? this.faultOf(counts) : "Custom armies are off.";
        if (why) return `You have the standard army in place of your own. ${why}`;
        return connection.online ? "" : "Your army will be sent when the connection is back.";
    }

    /** The one that was bought, even if it is displaced; or else the standard one. */
    get counts() {
        return this.#bought.value.length ? this.#bought.value : this.#inForce;
    }

    get budget() {
        const { setup, side } = this.#session;
        return setup && side ? setup[`${side}_budget`] : 0;
    }

    /** @param {number[]} counts */
    costOf(counts) {
        return counts.reduce((sum, count, type) => sum + count * (this.#session.setup?.prices[type] ?? 0), 0);
    }

    /** @param {number} type */
    mostOf(type) {
        const { setup, side } = this.#session;
        const forSale = setup?.siege && (TROOPS[type].key === "oil") === (side === "defender");
        return isSoldier(type) ? MOST_OF_A_TYPE : Math.max(this.#inForce[type] ?? 0, forSale ? MOST_MACHINES : 0);
    }

    /** Why the server would refuse an army, or "". @param {number[]} counts */
    faultOf(counts) {
        const surplus = TROOPS.find((_, type) => counts[type] > this.mostOf(type));
        const over = this.costOf(counts) - this.budget;
        if (surplus) return `${surplus.name} cannot be brought to this battle.`;
        if (over > 0) return `It is ${over} over your budget.`;
        return menIn(counts) ? "" : "An army needs at least one man.";
    }

    get #inForce() {
        const { setup, side } = this.#session;
        return setup && side ? setup[`${side}_army`] : [];
    }

    get #displaced() {
        return this.#bought.value.length > 0 && String(this.#bought.value) !== String(this.#inForce);
    }
}

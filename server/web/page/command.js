/** The player's selection, and the orders that it can be given. Nothing is sent that the server would refuse. */
import { toast } from "./dom.js";
import { centreOf } from "./field.js";
import { play } from "./sound.js";
import { Stored } from "./storage.js";
import { FORMATIONS, TROOPS, isBowman, isEngine, isSoldier, strengthsOf } from "./tables.js";

/**
 * @import { Figure } from "./field.js"
 * @import { Point, Request } from "./protocol.js"
 * @import { OrderMark } from "./renderer.js"
 * @import { Session } from "./session.js"
 */

/** From a figure's cell up to the middle of its miniature, in cells. */
const CHEST = 0.35;

/** @type {Record<string, string>} */
const MACHINE_HINTS = {
    catapults: "Pick a wall to bombard it. The keep is too strong.",
    towers: "Send it up against a wall to make a ramp.",
    rams: "Send it against a gate or a drawbridge.",
    oil: "Pick ground below the wall to pour. A pot pours once.",
};

export class Command {
    /** @type {Set<number>} */
    selected = new Set();
    /** @type {OrderMark | null} */
    order = null;
    /** @type {[Point, Point] | null} */
    box = null;
    /** The next order is for fire arrows. */
    aimingFire = false;
    /** The figures of each, by its digit. They outlast a reload, but not their battle. */
    #groups = new Stored("sessionStorage", "groups", {
        battle: "",
        members: /** @type {Record<number, number[]>} */ ({}),
    });
    #session;
    #field;

    /** @param {Session} session */
    constructor(session) {
        this.#session = session;
        this.#field = session.field;
    }

    reset() {
        this.select([]);
        this.order = null;
        const battle = this.#session.battle?.replay ?? "";
        if (!battle || battle !== this.#groups.value.battle) this.#groups.set({ battle, members: {} });
    }

    get own() {
        return this.#field.figuresOf(this.#session.side);
    }

    /** The selected figures that still live. */
    get chosen() {
        return this.own.filter(({ id }) => this.selected.has(id));
    }

    get canOrder() {
        const { fighting, paused, connection } = this.#session;
        return fighting && connection.online && !paused;
    }

    get hasFireArrows() {
        return this.#session.side === "defender" && this.#field.terrain.includes("woods");
    }

    get canFire() {
        return this.canOrder && this.hasFireArrows && this.chosen.some(({ type }) => isBowman(type));
    }

    get hasDrawbridge() {
        return this.#session.side === "defender" && this.#field.terrain.includes("drawbridge");
    }

    get canRetreat() {
        const { side, battle, otherSeat } = this.#session;
        return side === "attacker" || battle?.rules === "fair" || otherSeat?.bot === "classic";
    }

    /** What the player can do next. */
    get hint() {
        const { chosen } = this;
        if (!chosen.length) return "Select troops on the field, or with their buttons below.";
        if (this.aimingFire) return "Pick the woods to set alight.";
        const machine = chosen.find(({ type }) => !isSoldier(type));
        if (machine) return MACHINE_HINTS[TROOPS[machine.type].key];
        const canDig = this.#session.side === "attacker" && chosen.some(({ type }) => TROOPS[type].key !== "knights");
        const orders =
            canDig && this.#field.terrain.includes("moat")
                ? "Pick ground to march, an enemy to attack, or the moat to fill it."
                : "Pick ground to march, or an enemy to attack.";
        const [{ type }] = chosen;
        return chosen.every((figure) => figure.type === type) ? `${strengthsOf(type)}\n${orders}` : orders;
    }

    /** @param {Figure[]} figures */
    select(figures, add = false) {
        if (!add) this.selected.clear();
        for (const { id } of figures) this.selected.add(id);
        this.aimingFire = false;
    }

    /** Machines stay out of a mixed selection, where an order to march would also pour the oil. @param {Figure[]} figures */
    #selectSoldiersFirst(figures, add = false) {
        const soldiers = figures.filter(({ type }) => isSoldier(type));
        this.select(soldiers.length ? soldiers : figures, add);
    }

    selectAll() {
        this.#selectSoldiersFirst(this.own);
    }

    /** @param {number} type */
    selectType(type, add = false) {
        this.select(
            this.own.filter((figure) => figure.type === type),
            add,
        );
    }

    /** @param {Point} a @param {Point} b Opposite corners, on the field. @param {boolean} add */
    selectBetween(a, b, add) {
        const inside = this.own.filter((figure) => {
            const { x, y } = this.#chestOf(figure);
            return (x - a.x) * (x - b.x) <= 0 && (y - a.y) * (y - b.y) <= 0;
        });
        this.#selectSoldiersFirst(inside, add);
    }

    /** @param {number} number */
    storeGroup(number) {
        if (!this.chosen.length) return;
        const { battle, members } = this.#groups.value;
        this.#groups.set({ battle, members: { ...members, [number]: [...this.selected] } });
        toast(`Group ${number} is set. Press ${number} to select it.`);
    }

    /** @param {number} number */
    recallGroup(number) {
        const members = this.#groups.value.members[number];
        if (members) this.select(this.own.filter(({ id }) => members.includes(id)));
    }

    /** @param {Point} point On the field. @param {number} reach In cells. */
    figureAt(point, reach) {
        let nearest;
        for (const figure of this.#field.figures.values()) {
            const { x, y } = this.#chestOf(figure);
            const distance = Math.hypot(x - point.x, y - point.y) - (isEngine(figure.type) ? 0.8 : 0);
            if (distance < reach) [nearest, reach] = [figure, distance];
        }
        return nearest;
    }

    /** A plain click or a tap: it selects a friend, and anywhere else gives an order. @param {Point} point @param {number} reach @param {boolean} add */
    pick(point, reach, add) {
        const figure = this.figureAt(point, reach);
        if (figure?.side !== this.#session.side || this.aimingFire) {
            if (!add) this.orderTo(point, reach);
        } else if (add && this.selected.has(figure.id)) {
            this.selected.delete(figure.id);
        } else {
            this.select([figure], add);
        }
    }

    /** @param {Point} point @param {number} reach */
    orderTo(point, reach) {
        const cell = this.#field.cellAt(point);
        const figure = this.figureAt(point, reach);
        // Stones never hurt a figure, so a catapult is aimed at the wall under it.
        const atWalls = this.chosen.every(({ type }) => TROOPS[type].key === "catapults");
        if (this.aimingFire) this.#fireAt(cell);
        else if (figure && figure.side !== this.#session.side && !atWalls)
            this.#give({ x: figure.x, y: figure.y, target: figure.id }, "attack", figure);
        else this.#give(cell, atWalls && this.#field.heightAt(cell.x, cell.y) ? "attack" : "move", cell);
    }

    /** @param {keyof typeof FORMATIONS} formation */
    form(formation) {
        if (this.chosen.length) this.#give({ formation: FORMATIONS[formation] }, "move", centreOf(this.chosen));
    }

    toggleFire() {
        this.aimingFire = !this.aimingFire && this.canFire;
    }

    /** @param {Point} cell */
    #fireAt(cell) {
        if (this.#field.kindAt(cell.x, cell.y) !== "woods") {
            toast("Only woods can be set alight.");
            return;
        }
        this.select(this.chosen.filter(({ type }) => isBowman(type)));
        this.#give({ ...cell, area_shot: true }, "attack", cell);
    }

    /** @param {Omit<Request, "op">} fields @param {OrderMark["kind"]} kind @param {Point} cell */
    #give(fields, kind, cell) {
        const { chosen } = this;
        if (!chosen.length) return;
        if (!this.canOrder) {
            if (this.#session.paused) toast("The battle is paused. You can select, but not give orders.");
            return;
        }
        this.#session.send({ op: "order", figures: chosen.map(({ id }) => id), ...fields });
        play(kind === "move" ? "march" : "attack");
        const from = chosen.map((figure) => this.#field.project(this.#field.placeOf(figure)));
        this.order = { kind, at: this.#field.project(cell), from, givenAt: performance.now() };
    }

    /** @param {Figure} figure */
    #chestOf(figure) {
        const { x, y } = this.#field.project(this.#field.placeOf(figure));
        return { x, y: y - (isEngine(figure.type) ? 0 : CHEST) };
    }
}

/** The battle as the server has told it, and where things are between its updates. */
import { FIELD_SIZE, TERRAIN, TROOPS, isSoldier } from "./tables.js";

/**
 * @import { Delta, FieldEvent, FigureChange, LaunchEvent, Point, Side, Snapshot } from "./protocol.js"
 * @typedef {{id: number, side: Side, type: number, x: number, y: number, facing: number, activity: string,
 *     men: number, from: Point, steppedAt: number, hurtAt: number}} Figure
 *     `from` is where it was drawn when its last step began; times are ticks.
 * @typedef {LaunchEvent & {launchedAt: number}} Missile
 * @typedef {Point & {side: Side, type: number, id: number}} Remains
 */

/** How far up the screen one level of height is drawn, in cells. */
export const LIFT = 0.24;
/** How long the picture runs on without an update: a little more than the time between two, or between five. */
const COAST_SECONDS = 0.08;
const SPARSE_COAST_SECONDS = 0.3;
const LONG_AGO = -1e6;
const GATES = new Set(["gate", "drawbridge", "fixed_drawbridge"]);
const KIND_BY_SYMBOL = new Map(TERRAIN.map(([name, symbol]) => [symbol, name]));

export class Field {
    tick = 0;
    /** The tick that is drawn, with a fraction. */
    clock = 0;
    ticksPerSecond = 1;
    /** Kind names, in row order. @type {string[]} */
    terrain = new Array(FIELD_SIZE * FIELD_SIZE).fill("open");
    heights = new Uint8Array(FIELD_SIZE * FIELD_SIZE);
    /** Rises whenever the ground changes. */
    groundVersion = 0;
    /** The living. @type {Map<number, Figure>} */
    figures = new Map();
    /** @type {Map<number, Missile>} */
    missiles = new Map();
    /** @type {Map<number, Remains>} */
    remains = new Map();
    /** The men in a figure at full strength. */
    fullFigure = { attacker: 1, defender: 1 };
    /** Under the game's own rules the fallen can rise again. @type {Map<number, Figure>} */
    #fallen = new Map();
    #updatedAt = 0;
    /** The tick at which a way through a wall was last opened. */
    breachedAt = LONG_AGO;
    /** The same for a gate that was broken, or a drawbridge that came down. */
    gateOpenedAt = LONG_AGO;

    /** @param {Snapshot} snapshot */
    load(snapshot) {
        this.terrain = [...snapshot.terrain].map((symbol) => KIND_BY_SYMBOL.get(symbol) ?? "open");
        this.heights = this.heights.map((_, cell) => Number(snapshot.heights[cell] ?? 0));
        this.groundVersion++;
        this.figures.clear();
        this.missiles.clear();
        this.remains.clear();
        this.#fallen.clear();
        this.fullFigure = { attacker: 1, defender: 1 };
        this.clock = 0;
        this.breachedAt = this.gateOpenedAt = LONG_AGO;
        this.apply({ tick: snapshot.tick ?? 0, events: snapshot.events });
    }

    /** @param {Delta} delta */
    apply(delta) {
        this.tick = delta.tick;
        this.clock = Math.max(this.clock, delta.tick);
        this.#updatedAt = performance.now();
        for (const event of delta.events) this.#applyEvent(event);
    }

    /**
     * Moves the drawn time on.
     * @param {number} now As performance.now().
     * @param {boolean} sparse Whether a room's clock runs, so that the server may be leaving empty updates out.
     */
    advance(now, sparse) {
        const seconds = Math.min((now - this.#updatedAt) / 1000, sparse ? SPARSE_COAST_SECONDS : COAST_SECONDS);
        this.clock = Math.max(this.clock, this.tick + seconds * this.ticksPerSecond);
    }

    /** @param {FieldEvent} event */
    #applyEvent(event) {
        if (event.event === "figure") {
            const figure = {
                ...event,
                from: event,
                steppedAt: LONG_AGO,
                hurtAt: LONG_AGO,
            };
            this.figures.set(event.id, figure);
            this.fullFigure[event.side] = Math.max(this.fullFigure[event.side], event.men);
            this.#setActivity(figure, event.activity);
        } else if (event.event === "launch") {
            this.missiles.set(event.id, {
                ...event,
                launchedAt: this.tick - event.age,
            });
        } else if (event.event === "land") {
            this.missiles.delete(event.id);
        } else if (event.event === "cell") {
            if (GATES.has(this.kindAt(event.x, event.y))) this.gateOpenedAt = this.tick;
            this.terrain[event.y * FIELD_SIZE + event.x] = TERRAIN[event.terrain]?.[0] ?? "open";
            this.heights[event.y * FIELD_SIZE + event.x] = event.height;
            if (this.isBreach(event.x, event.y)) this.breachedAt = this.tick;
            this.groundVersion++;
        } else {
            this.#changeFigure(event);
        }
    }

    /** @param {FigureChange} event */
    #changeFigure(event) {
        const figure = this.figures.get(event.id) ?? this.#fallen.get(event.id);
        if (!figure) return;
        switch (event.event) {
            case "step":
                figure.from = this.placeOf(figure);
                Object.assign(figure, {
                    x: event.x,
                    y: event.y,
                    facing: event.facing,
                    steppedAt: this.clock,
                });
                break;
            case "face":
                figure.facing = event.facing;
                break;
            case "act":
                this.#setActivity(figure, event.activity);
                break;
            case "men":
                figure.men = event.men;
                figure.hurtAt = this.clock;
                break;
            case "gone":
                this.figures.delete(event.id);
                this.#fallen.delete(event.id);
                break;
        }
    }

    /** @param {Figure} figure @param {string} activity */
    #setActivity(figure, activity) {
        const { id, side, type } = figure;
        figure.activity = activity;
        if (activity === "fallen") {
            this.figures.delete(id);
            this.#fallen.set(id, figure);
            this.remains.set(id, { id, side, type, ...this.placeOf(figure) });
        } else {
            this.figures.set(id, figure);
            this.#fallen.delete(id);
            this.remains.delete(id);
        }
    }

    /** From 0 to 1. @param {Figure} figure */
    stepProgress(figure) {
        return Math.min((this.clock - figure.steppedAt) / TROOPS[figure.type].ticksPerCell, 1);
    }

    /** Its cell, with fractions while it steps. @param {Figure} figure @returns {Point} */
    placeOf(figure) {
        const rest = 1 - this.stepProgress(figure);
        return {
            x: figure.x + (figure.from.x - figure.x) * rest,
            y: figure.y + (figure.from.y - figure.y) * rest,
        };
    }

    /** Where the middle of a place is drawn, height included. @param {Point} place @returns {Point} */
    project({ x, y }) {
        const [left, top] = [Math.floor(x), Math.floor(y)];
        /** @param {number} row */
        const along = (row) => this.heightAt(left, row) * (left + 1 - x) + this.heightAt(left + 1, row) * (x - left);
        const height = along(top) * (top + 1 - y) + along(top + 1) * (y - top);
        return { x: x + 0.5, y: y + 0.5 - height * LIFT };
    }

    /** The cell that is drawn at a point, or the nearest one on the field. @param {Point} point @returns {Point} */
    cellAt(point) {
        const [x, y] = [point.x, point.y].map((value) => Math.min(Math.max(Math.floor(value), 0), FIELD_SIZE - 1));
        const coveredFromBelow = y + 1 - this.heightAt(x, y + 1) * LIFT <= point.y && y + 1 < FIELD_SIZE;
        return { x, y: coveredFromBelow ? y + 1 : y };
    }

    /** Whether the cell is rubble that leads into a courtyard. @param {number} x @param {number} y */
    isBreach(x, y) {
        return (
            this.kindAt(x, y) === "rubble" &&
            [-1, 1].some((step) => [this.kindAt(x + step, y), this.kindAt(x, y + step)].includes("courtyard"))
        );
    }

    /** Empty off the field. @param {number} x @param {number} y */
    kindAt(x, y) {
        return x < 0 || x >= FIELD_SIZE ? "" : (this.terrain[y * FIELD_SIZE + x] ?? "");
    }

    /** @param {number} x @param {number} y */
    heightAt(x, y) {
        return x < 0 || x >= FIELD_SIZE ? 0 : (this.heights[y * FIELD_SIZE + x] ?? 0);
    }

    /** @param {Side | null} side */
    figuresOf(side) {
        return [...this.figures.values()].filter((figure) => figure.side === side);
    }

    /** Soldiers only. @param {Side} side */
    menOf(side) {
        return this.figuresOf(side).reduce((sum, { type, men }) => sum + (isSoldier(type) ? men : 0), 0);
    }
}

/** @param {Point[]} points At least one. @returns {Point} */
export function centreOf(points) {
    return {
        x: points.reduce((sum, { x }) => sum + x, 0) / points.length,
        y: points.reduce((sum, { y }) => sum + y, 0) / points.length,
    };
}

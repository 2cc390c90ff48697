/** The men that each side had through a battle, for the chart. It survives a reload of the tab. */
import { Stored } from "./storage.js";

/**
 * @import { Field } from "./field.js"
 * @typedef {{tick: number, attacker: number, defender: number, afterGap: boolean}} Sample
 *     `afterGap`: this page did not see the ticks just before it.
 */

const SAMPLE_TICKS = 40;
const MOST_SAMPLES = 1000;

export class StrengthHistory {
    #stored = new Stored("sessionStorage", "history", /** @type {Sample[]} */ ([]));
    samples = this.#stored.value;

    constructor() {
        addEventListener("pagehide", () => this.#stored.set(this.samples));
    }

    clear() {
        this.samples = [];
    }

    /** After a snapshot, which may be from before or after what was seen last. @param {Field} field */
    jump(field) {
        this.samples = this.samples.filter(({ tick }) => tick < field.tick);
        this.#add(field, field.tick > 0);
    }

    /** After a delta. @param {Field} field */
    follow(field) {
        if (field.tick >= (this.samples.at(-1)?.tick ?? 0) + SAMPLE_TICKS) this.#add(field, false);
    }

    /** @param {Field} field @param {boolean} afterGap */
    #add(field, afterGap) {
        if (this.samples.length >= MOST_SAMPLES)
            this.samples = this.samples.filter((sample, index) => sample.afterGap || index % 2 === 0);
        const [attacker, defender] = [field.menOf("attacker"), field.menOf("defender")];
        this.samples.push({ tick: field.tick, attacker, defender, afterGap });
    }
}

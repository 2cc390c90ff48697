/** What the browser remembers. A browser that forbids storage, or holds something else there, just forgets. */

const PREFIX = "tiltyard.1.";

/** @template T */
export class Stored {
    /** @param {"localStorage" | "sessionStorage"} area @param {string} key @param {T} fallback */
    constructor(area, key, fallback) {
        this.area = area;
        this.key = PREFIX + key;
        /** @type {T} */
        this.value = fallback;
        try {
            const found = JSON.parse(window[area].getItem(this.key) ?? "null");
            if (found !== null && typeof found === typeof fallback) this.value = found;
        } catch {
            // The fallback stands.
        }
    }

    /** @param {T} value */
    set(value) {
        this.value = value;
        try {
            window[this.area].setItem(this.key, JSON.stringify(value));
        } catch {
            // It lasts until the page is closed.
        }
    }
}

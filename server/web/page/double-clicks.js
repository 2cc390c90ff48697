/** The second half of a double click must not press what the first half has put under the pointer. */

/** Some phones count no clicks, so taps are judged by these. */
const DOUBLE_TAP = { ms: 400, pixels: 24 };

export function ignoreStrayClicks() {
    let touch = false;
    let first = { button: /** @type {Element | null} */ (null), label: "", x: 0, y: 0, at: -Infinity };
    addEventListener("pointerdown", ({ pointerType }) => (touch = pointerType === "touch"), true);
    /** @param {MouseEvent} event */
    const judge = (event) => {
        const { target, detail, clientX: x, clientY: y, timeStamp: at } = event;
        if (!detail || !(target instanceof Element)) return;
        const button = target.closest("button");
        const label = button?.textContent ?? "";
        const soonAndNear = at - first.at < DOUBLE_TAP.ms && Math.hypot(x - first.x, y - first.y) < DOUBLE_TAP.pixels;
        const repeated = touch ? soonAndNear : detail > 1;
        if (!repeated) {
            first = { button, label, x, y, at };
        } else if (button && (button !== first.button || label !== first.label)) {
            event.preventDefault();
            event.stopPropagation();
        }
    };
    addEventListener("click", judge, true);
}

/** The chart of each side's men through a battle. */
import { clockText, contextOf } from "./dom.js";
import { INK } from "./paint.js";
import { SIDES } from "./tables.js";

/**
 * @import { Liveries } from "./heraldry.js"
 * @import { Sample } from "./history.js"
 */

const MARGIN = { left: 42, right: 70, top: 12, bottom: 24 };
const LABEL_HEIGHT = 14;

/**
 * A stretch that this page did not see is a thin dashed line.
 * @param {HTMLCanvasElement} canvas @param {Sample[]} samples From the first tick to the last.
 * @param {Liveries} liveries @param {number} ticksPerSecond
 */
export function drawChart(canvas, samples, liveries, ticksPerSecond) {
    const { clientWidth: width, clientHeight: height } = canvas;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const context = contextOf(canvas);
    const last = samples[samples.length - 1];
    const most = Math.max(1, ...samples.flatMap(({ attacker, defender }) => [attacker, defender]));
    /** @param {number} tick */
    const xOf = (tick) => MARGIN.left + (tick / Math.max(last.tick, 1)) * (width - MARGIN.left - MARGIN.right);
    /** @param {number} men */
    const yOf = (men) => MARGIN.top + (1 - men / most) * (height - MARGIN.top - MARGIN.bottom);

    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "12px system-ui, sans-serif";
    context.textBaseline = "middle";
    context.lineJoin = context.lineCap = "round";
    for (const share of [0, 0.5, 1]) {
        context.fillStyle = "#00000024";
        context.fillRect(MARGIN.left, yOf(most * share), width - MARGIN.left - MARGIN.right, 1);
        context.fillStyle = INK;
        context.textAlign = "right";
        context.fillText(String(Math.round(most * share)), MARGIN.left - 8, yOf(most * share));
        context.textAlign = "center";
        context.fillText(clockText((last.tick * share) / ticksPerSecond), xOf(last.tick * share), height - 9);
    }

    const leader = last.attacker >= last.defender ? "attacker" : "defender";
    const crowding = Math.max(LABEL_HEIGHT - Math.abs(yOf(last.attacker) - yOf(last.defender)), 0) / 2;
    for (const side of SIDES) {
        const [seen, unseen] = [new Path2D(), new Path2D()];
        samples.slice(1).forEach((sample, index) => {
            const path = sample.afterGap ? unseen : seen;
            path.moveTo(xOf(samples[index].tick), yOf(samples[index][side]));
            path.lineTo(xOf(sample.tick), yOf(sample[side]));
        });
        for (const [colour, lineWidth] of /** @type {const} */ ([
            [INK, 4.5],
            [liveries[side].colour, 3],
        ])) {
            Object.assign(context, { strokeStyle: colour, lineWidth });
            context.setLineDash([]);
            context.stroke(seen);
            context.setLineDash([2, 7]);
            context.stroke(unseen);
        }
        context.textAlign = "left";
        context.fillText(side, xOf(last.tick) + 8, yOf(last[side]) + (side === leader ? -crowding : crowding));
    }
}

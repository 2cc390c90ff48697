/** The controls of a replay. */
import { byId, clockText, setText } from "./dom.js";
import { showLink } from "./invite.js";
import { replayFragment } from "./replay-link.js";

/** @import { Session } from "./session.js" */

export class ReplayBar {
    #slider = byId("replay-seek", HTMLInputElement);
    #speed = byId("replay-speed", HTMLSelectElement);
    /** The slider is the viewer's from the first touch until the server answers the seek. */
    #dragging = false;
    #session;

    /** @param {Session} session */
    constructor(session) {
        this.#session = session;
        byId("replay-play").onclick = () => this.#control(session.replay?.playing ? "pause" : "play");
        byId("replay-share").onclick = () =>
            showLink("Share this replay", replayFragment(session.replay?.replay ?? ""));
        this.#speed.onchange = () => this.#control("speed", Number(this.#speed.value));
        this.#slider.oninput = () => (this.#dragging = true);
        this.#slider.onchange = () => this.#control("seek", this.#slider.valueAsNumber);
        session.connection.on("replay_state", ({ replay, seeking, speed }) => {
            byId("replay-download", HTMLAnchorElement).href = `api/replays/${encodeURIComponent(replay)}.tyr`;
            this.#dragging &&= seeking;
            this.#speed.value = String(speed);
        });
    }

    update() {
        const { replay, battle, field } = this.#session;
        byId("replay-bar").hidden = !replay;
        if (!replay || !battle) return;
        this.#slider.max = String(replay.length);
        if (!this.#dragging) this.#slider.value = String(field.tick);
        const [shown, length] = [this.#slider.valueAsNumber, replay.length].map((ticks) =>
            clockText(ticks / battle.ticks_per_second),
        );
        setText(byId("replay-time"), `${shown} / ${length}`);
        setText(byId("replay-play"), replay.playing ? "Pause" : "Play");
    }

    /** @param {string} action @param {number} [value] */
    #control(action, value) {
        this.#session.send({ op: "replay_control", action, value });
    }
}

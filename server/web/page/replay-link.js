/**
 * Links that open a replay. Its name is in the fragment, since that of a private one is a secret. It stays there
 * while it is watched, with the place in the entry of the tab's history, so a reload comes back and nothing else does.
 */
import { fitText } from "./dom.js";

/** @import { Session } from "./session.js" */

const LONGEST_NAME = 64;
const NOTE_PLACE_MS = 500;

/** @param {string} replay */
export const replayFragment = (replay) => `#${new URLSearchParams({ replay })}`;

/** @param {string} replay */
export const replayLink = (replay) => `./${replayFragment(replay)}`;

const linkedReplay = () => fitText(new URLSearchParams(location.hash.slice(1)).get("replay") ?? "", LONGEST_NAME);

/** @param {string} replay Empty for none. */
const showInAddress = (replay) =>
    history.replaceState(null, "", location.pathname + location.search + (replay && replayFragment(replay)));

export class ReplayLinks {
    #watched = "";
    #session;

    /** @param {Session} session */
    constructor(session) {
        this.#session = session;
        addEventListener("hashchange", () => this.update());
        setInterval(() => this.#notePlace(), NOTE_PLACE_MS);
    }

    /** A link takes the place of another replay, but waits until the player has left a room. */
    update() {
        const session = this.#session;
        const watched = session.replay?.replay ?? "";
        if (watched !== this.#watched && (watched || linkedReplay() === this.#watched)) showInAddress(watched);
        this.#watched = watched;
        const linked = linkedReplay();
        const free = (session.screen === "lobby" || watched) && session.connection.online && !session.entering;
        if (!linked || linked === watched || !free) return;
        const place = history.state;
        showInAddress("");
        if (watched) session.leave();
        session.watchReplay(linked, place);
    }

    #notePlace() {
        const place = this.#session.replayPlace;
        const moved = JSON.stringify(place) !== JSON.stringify(history.state);
        if (place && moved && linkedReplay() === this.#watched) history.replaceState(place, "");
    }
}

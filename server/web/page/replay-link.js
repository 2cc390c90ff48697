/** Links that open a replay. Its name is in the fragment, since that of a private one is a secret. */
import { fitText } from "./dom.js";

/** @import { Session } from "./session.js" */

const LONGEST_NAME = 64;

/** @param {string} replay */
export const replayLink = (replay) => `./#${new URLSearchParams({ replay })}`;

export class ReplayLinks {
    #session;

    /** @param {Session} session */
    constructor(session) {
        this.#session = session;
        addEventListener("hashchange", () => this.update());
    }

    /** A link takes the place of another replay, but waits until the player has left a room. */
    update() {
        const session = this.#session;
        const replay = fitText(new URLSearchParams(location.hash.slice(1)).get("replay") ?? "", LONGEST_NAME);
        const free = session.screen === "lobby" || (session.replay && session.screen === "battle");
        if (!replay || !free || !session.connection.online) return;
        history.replaceState(null, "", location.pathname + location.search);
        if (session.replay) session.leave();
        session.enter({ op: "watch_replay", replay });
    }
}

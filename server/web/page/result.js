/** The result, laid over the field. It stays until the player puts it away, though the room may move on. */
import { casualtyNotes, casualtyTable, fieldedBy, standingOf } from "./casualties.js";
import { drawChart } from "./chart.js";
import { contestText } from "./contest.js";
import { byId, clockText, fill, setText } from "./dom.js";
import { SIDES, menIn } from "./tables.js";

/**
 * @import { Result } from "./protocol.js"
 * @import { Session } from "./session.js"
 */

/** @type {Record<string, (winner: string, loser: string) => string>} */
export const ENDINGS = {
    unfinished: () => "The battle was left unfinished.",
    destroyed: (winner, loser) => `${winner} destroyed the army of ${loser}.`,
    retreat: (winner) => `${winner} holds the field after a retreat.`,
    auto_resolved: (winner) => `The battle was auto-resolved in favour of ${winner}.`,
    stalemate: (winner) => `The fighting died away, and ${winner} had the stronger army.`,
    forfeit: (_, loser) => `${loser} forfeited the battle.`,
    flag_taken: (winner) => `${winner} took the castle's flag.`,
    withdrawal: (_, loser) => `${loser} gave up the siege.`,
    no_engines: (_, loser) => `${loser} had no engines left, and no way in.`,
};

/** How a player came to forfeit. @type {Record<string, string>} */
const DEPARTURES = {
    left: "left the field",
    away: "lost the connection, and did not come back in time",
    removed: "was removed from the server",
};

export const DRAW_STORY = "The fighting died away, with the armies about equally strong.";

export class ResultPanel {
    /** Of the battle on show; empty if this page did not see it begin. */
    #foughtOn = "";
    #session;

    /** @param {Session} session */
    constructor(session) {
        this.#session = session;
        session.connection.on("take_field", () => (this.#foughtOn = this.#terms));
        session.connection.on("left", () => (this.#foughtOn = ""));
        byId("rematch").onclick = () => {
            if (this.#wasAgreed) session.send({ op: "ready", revision: session.setup?.revision });
            else if (session.room?.phase === "result") session.send({ op: "setup_enter" });
            session.closeResult();
        };
        byId("result-close").onclick = () => {
            if (session.slot && session.room?.phase === "result") session.send({ op: "setup_enter" });
            session.closeResult();
        };
        byId("result-replay").onclick = () => {
            const replay = session.result?.replay ?? "";
            session.leave();
            session.watchReplay(replay);
        };
        byId("result-leave").onclick = () => session.leave();
        addEventListener("resize", () => this.update());
    }

    update() {
        const { result, replay, side, foughtAs, otherSeat, liveries } = this.#session;
        byId("result").hidden = !result;
        if (!result) return;
        const won = result.winner !== "none";
        const [winner, loser] =
            result.winner === "defender" ? [result.defender, result.attacker] : [result.attacker, result.defender];
        const ticksPerSecond = this.#session.battle?.ticks_per_second ?? this.#session.ticksPerSecond;
        const drawn = !won && result.ending === "stalemate";
        const verdict = !won
            ? drawn
                ? "A draw"
                : "No winner"
            : !foughtAs
              ? `${winner.name} wins`
              : foughtAs === result.winner
                ? "Victory"
                : "Defeat";
        const departure = result.ending === "forfeit" && DEPARTURES[loser.departure ?? "left"];
        const told = departure ? `${loser.name} ${departure}.` : ENDINGS[result.ending]?.(winner.name, loser.name);
        const story = drawn ? DRAW_STORY : (told ?? "");
        setText(byId("verdict"), verdict);
        const proof = result.verified ? " The original game's checksums agree." : "";
        setText(byId("story"), `${story} It lasted ${clockText(result.tick / ticksPerSecond)}.${proof}`);
        fill(byId("casualties"), [result, liveries], () =>
            SIDES.map((each) => casualtyTable(result, each, liveries[each])),
        );
        setText(byId("casualty-notes"), casualtyNotes(result));
        drawChart(byId("chart", HTMLCanvasElement), this.#samples(result), liveries, ticksPerSecond);
        const contest = this.#session.room?.contest;
        const score = contest?.tournament ? `${contestText(this.#session)}. ` : "";
        setText(byId("result-news"), score + (contest?.over ? "" : this.#news()));
        byId("rematch").hidden = !otherSeat || Boolean(contest?.over);
        const same = this.#wasAgreed;
        setText(byId("rematch"), contest?.tournament ? "Next battle" : same ? "Rematch" : "See the new setup");
        byId("result-close").hidden = !same && !byId("rematch").hidden;
        byId("result-replay").hidden = Boolean(replay) || !result.replay;
        const stay = !side || contest?.over ? "Stay in the room" : contest ? "See the setup" : "Change the battle";
        setText(byId("result-close"), replay ? "Back to the replay" : stay);
    }

    /** All that a player agrees to by being ready. A rematch is only for the very same. */
    get #terms() {
        const { setup, room } = this.#session;
        const leaders = room?.seats.map((seat) => [seat.name, seat.bot, seat.skill, seat.assist, seat.stand_in]);
        return JSON.stringify([{ ...setup, revision: 0, ready: 0, shields: 0, blob: 0 }, leaders]);
    }

    /** A knockout's next battle is: its players can change nothing, and only their sides alternate. */
    get #wasAgreed() {
        return Boolean(this.#session.room?.contest?.tournament) || this.#terms === this.#foughtOn;
    }

    /** What the room has done since the battle ended. */
    #news() {
        const { slot, otherSeat, room, setup } = this.#session;
        if (!slot) return "";
        if (!otherSeat) return "Your opponent has left the room.";
        if (!otherSeat.connected) return `${otherSeat.name} has lost the connection.`;
        if (room?.phase !== "setup" || otherSeat.bot !== "none") return "";
        if (room.contest?.tournament) return setup?.ready[otherSeat.slot - 1] ? `${otherSeat.name} is ready.` : "";
        if (!this.#wasAgreed)
            return `The next battle is not the same.${setup?.ready[otherSeat.slot - 1] ? ` ${otherSeat.name} is ready.` : ""}`;
        return `${otherSeat.name} ${setup?.ready[otherSeat.slot - 1] ? "wants a rematch" : "is setting up another battle"}.`;
    }

    /** @param {Result} result */
    #samples({ tick, attacker, defender }) {
        const seen = this.#session.history.samples.filter((sample) => sample.tick > 0 && sample.tick <= tick);
        return [
            { tick: 0, attacker: menIn(fieldedBy(attacker)), defender: menIn(fieldedBy(defender)), afterGap: false },
            ...seen,
            {
                tick,
                attacker: menIn(standingOf(attacker)),
                defender: menIn(standingOf(defender)),
                afterGap: !seen.length,
            },
        ];
    }
}

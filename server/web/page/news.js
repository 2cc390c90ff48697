/** What the banner over the field says. */
import { clockText } from "./dom.js";

/** @import { Session } from "./session.js" */

const BREACH_SECONDS = 5;

/** A line for each thing that holds or threatens the battle, since none may hide another. @param {Session} session */
export function newsOf(session) {
    const { room, battle, field, otherSeat } = session;
    if (session.replay?.seeking) return ["Finding the moment…"];
    if (!battle || session.result) return [];
    const breach = field.tick - field.breachedAt < BREACH_SECONDS * battle.ticks_per_second && "The wall is breached";
    if (room?.phase !== "battle") return breach ? [breach] : [];
    const seconds = Math.max(Math.ceil((session.holdEndsAt - performance.now()) / 1000), 1);
    const pauseClock = room.hold === "pause" && room.hold_ms ? ` (${clockText(seconds)})` : "";
    const absences = room.seats
        .filter(({ connected }) => !connected)
        .map(({ slot, name, stand_in: standIn }) =>
            room.hold === "missing" && room.hold_slot === slot
                ? `${name} has lost the connection. Waiting ${clockText(seconds)}`
                : `${name} is away${standIn ? ", and a bot is in command" : ""}`,
        );
    const lull = Math.max(Math.ceil(((room.stalemate_tick ?? 0) - field.tick) / battle.ticks_per_second), 0);
    return [
        room.hold === "countdown" && `The battle begins in ${seconds}`,
        ...absences,
        room.paused_by && `Paused by ${session.seat(room.paused_by)?.name}${pauseClock}`,
        otherSeat?.wants_auto_resolve && `${otherSeat.name} offers to auto-resolve the battle`,
        room.stalemate_tick && `Stalemate in ${clockText(lull)}, unless the armies fight`,
        breach,
    ].filter(Boolean);
}

/** Which sounds a battle makes. */
import { play } from "./sound.js";
import { TROOPS } from "./tables.js";

/** @import { Session } from "./session.js" */

/** @param {Session} session */
export function playBattleSounds(session) {
    const { connection, field } = session;
    connection.on("delta", ({ events }) => {
        for (const event of events)
            if (event.event === "launch") play(event.shot === "stone" || event.shot === "oil" ? "thud" : "arrows");
        for (const { activity, type } of field.figures.values()) {
            if (activity === "fighting") play("melee");
            else if (activity === "working" && TROOPS[type].key === "rams") play("thud");
        }
        if (field.gateOpenedAt === field.tick || field.breachedAt === field.tick) play("gate");
    });
    connection.on("result", ({ winner }) =>
        play(winner === "none" || !session.foughtAs ? "ending" : winner === session.foughtAs ? "victory" : "defeat"),
    );
}

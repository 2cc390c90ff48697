/** The guided first battle: against the weakest bot, with one thing to learn at a time. */
import { byId, setText } from "./dom.js";
import { Stored } from "./storage.js";
import { MOST_HOPS, SKILLS } from "./tables.js";

/**
 * @import { Command } from "./command.js"
 * @import { Session } from "./session.js"
 * @typedef {object} Lesson
 * @property {string} text
 * @property {string} [control] The id of what it points to.
 * @property {boolean} [pauses] The battle waits while it is read.
 * @property {(session: Session, command: Command) => unknown} [learnt] Without this, a button goes on.
 */

const TOUCH = matchMedia("(pointer: coarse)").matches;
const CLICK = TOUCH ? "Tap" : "Click";
const NOT_GUIDED = -1;

/** @type {Lesson[]} */
const LESSONS = [
    {
        text: `These are your troops, and the enemy is across the field. To select some, ${
            TOUCH ? "tap a figure" : "click a figure or drag a box round several"
        }, or press a troop's button below.`,
        control: "troops",
        pauses: true,
        learnt: (_, command) => command.chosen.length,
    },
    {
        text: `${CLICK} the ground a little way ahead, and they march there. ${CLICK} an enemy instead, and they attack it.`,
        learnt: (_, command) => command.order,
    },
    {
        text:
            "What beats what: archers and crossbowmen kill knights from afar, but fall to anyone who reaches them. " +
            "Pikemen and swordsmen hold a line in front of them. Macemen and knights are fast and strike hard. " +
            `Peasants die cheaply. ${TOUCH ? "Tap" : "Point at"} any figure to see its strengths.`,
        pauses: true,
    },
    {
        text:
            "Now press Mop up. Every soldier goes after the enemy until none is left. It works once in a battle, " +
            "and sends your bowmen into the melee too, so against a better foe save it for the end.",
        control: "charge",
        learnt: ({ ownSeat }) => ownSeat?.has_charged,
    },
    { text: "The bars at the top show each side's men. Destroy the enemy to win. Help lists everything else." },
];

export class Guide {
    #lesson = new Stored("sessionStorage", "lesson", NOT_GUIDED);
    /** The lesson that this page has put on show. */
    #shown = NOT_GUIDED;
    #asked = false;
    #session;
    #command;

    /** @param {Session} session @param {Command} command */
    constructor(session, command) {
        const { connection } = session;
        this.#session = session;
        this.#command = command;
        byId("learn").onclick = () => {
            this.#asked = !session.entering;
            // It stays on this node, since another's page would not know of the lessons.
            session.enter(
                { op: "create_room", private: true, hops: MOST_HOPS },
                { op: "choose_battle", map: "long-meadow" },
                { op: "choose_rules", rules: "fair" },
                { op: "seat_bot", bot: "commander", skill: SKILLS[0] },
                { op: "ready" },
            );
        };
        byId("guide-next").onclick = () => this.#turnTo(this.#lesson.value + 1);
        byId("guide-end").onclick = () => this.#turnTo(NOT_GUIDED);
        connection.on("error", () => (this.#asked = false));
        connection.on("entered", () => {
            if (this.#asked) this.#lesson.set(0);
            this.#asked = false;
        });
        // Selecting troops is no message, so it brings no update.
        for (const gesture of ["pointerup", "click", "keyup"]) addEventListener(gesture, () => this.update());
    }

    update() {
        const session = this.#session;
        if (this.#lesson.value !== NOT_GUIDED && (session.result || session.screen === "lobby"))
            this.#lesson.set(NOT_GUIDED);
        const index = session.fighting && session.battle ? this.#lesson.value : NOT_GUIDED;
        if (index !== this.#shown) this.#show(index);
        else if (LESSONS[index]?.learnt?.(session, this.#command)) this.#turnTo(index + 1);
    }

    /** @param {number} index */
    #turnTo(index) {
        this.#lesson.set(index in LESSONS ? index : NOT_GUIDED);
        this.update();
    }

    /** @param {number} index */
    #show(index) {
        const lesson = /** @type {Lesson | undefined} */ (LESSONS[index]);
        if (this.#session.fighting && (lesson?.pauses || LESSONS[this.#shown]?.pauses))
            this.#session.send({ op: "pause", paused: Boolean(lesson?.pauses) });
        this.#shown = index;
        document.querySelector(".pointed-to")?.classList.remove("pointed-to");
        byId("guide").hidden = !lesson;
        if (!lesson) return;
        const last = index === LESSONS.length - 1;
        if (lesson.control) byId(lesson.control).classList.add("pointed-to");
        setText(byId("guide-text"), `${index + 1} of ${LESSONS.length}. ${lesson.text}`);
        byId("guide-next").hidden = Boolean(lesson.learnt) || last;
        setText(byId("guide-end"), last ? "Close" : "Skip");
    }
}

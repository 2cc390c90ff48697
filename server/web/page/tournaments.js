/** The list of tournaments; or, with an id in the address, one's bracket, which keeps itself up to date. */
import { dateOf } from "./dates.js";
import { byId, fill, make, setText } from "./dom.js";
import { ask, askPage, profileLink, roomLink } from "./records.js";

/**
 * @typedef {{round: number, state: string, room?: string, players: string[], wins: number[], games: number,
 *     winner_slot?: number}} Fixture
 * @typedef {{id: number, name: string, created: number, state: string, entrants: number, best_of: number,
 *     winner?: string}} Summary
 * @typedef {Summary & {rules: string, maps: string[], walkover_seconds: number, fixtures: Fixture[]}} Tournament
 */

const REFRESH_MS = 3000;
const LAST_ROUNDS = ["Final", "Semi-finals", "Quarter-finals"];

/** @param {Summary} tournament */
const outcomeOf = ({ state, winner }) =>
    winner ? `${winner} won.` : state === "running" ? "Under way." : "Cancelled.";

/** @param {Summary} tournament */
const factsOf = ({ entrants, best_of: bestOf, created }) => [
    entrants > 2 ? `Knockout of ${entrants}` : "Fixture",
    bestOf > 1 ? `best of ${bestOf}` : "one battle",
    dateOf(created),
];

/** @param {Summary} tournament */
function summaryRow(tournament) {
    const name = make("a", { href: `?id=${tournament.id}` }, make("bdi", {}, tournament.name));
    return make(
        "li",
        {},
        make("div", {}, make("b", {}, name), make("small", {}, factsOf(tournament).join(" · "))),
        make("div", {}, outcomeOf(tournament)),
    );
}

/** @param {Fixture} fixture @param {Tournament} tournament */
function fixtureCard({ state, room = "", players, wins, games, winner_slot: winner }, tournament) {
    const lines = players.map((name, seat) =>
        make(
            "p",
            { className: winner === seat + 1 ? "won" : "" },
            name ? profileLink(name) : make("i", {}, state === "bye" ? "Bye" : "To be decided"),
            make("span", {}, games || state === "open" ? String(wins[seat]) : ""),
        ),
    );
    const replays = `history.html?${new URLSearchParams({ room, names: "whole", tournament: String(tournament.id) })}`;
    const isOpen = state === "open" && tournament.state === "running";
    const footer = [
        state === "walkover" ? make("span", {}, "Walkover") : "",
        games ? make("a", { href: replays }, "Replays") : "",
        isOpen ? make("a", { href: roomLink(room), className: "enter" }, "Play or watch") : "",
    ];
    return make("li", { className: "fixture" }, ...lines, make("small", {}, ...footer));
}

/** @param {Tournament} tournament */
function rounds(tournament) {
    const { fixtures } = tournament;
    const count = fixtures[fixtures.length - 1].round;
    return Array.from({ length: count }, (_, before) => {
        const cards = fixtures.filter(({ round }) => round === before + 1).map((each) => fixtureCard(each, tournament));
        const title = count > 1 ? (LAST_ROUNDS[count - 1 - before] ?? `Round ${before + 1}`) : "";
        return make("section", {}, make("h3", {}, title), make("ul", {}, ...cards));
    });
}

/** @param {string} id */
async function followBracket(id) {
    /** @type {Tournament | string} */
    const answer = await ask("tournament", { id });
    setText(byId("notice"), typeof answer === "string" ? answer : "");
    if (typeof answer !== "string") {
        const { name, rules, maps, walkover_seconds: wait } = answer;
        const walkover = wait ? `a walkover after ${Math.ceil(wait / 60)} min of waiting, ready` : "";
        const facts = [
            ...factsOf(answer),
            `${rules} rules`,
            `${maps.length > 1 ? "maps in turn: " : ""}${maps.join(", ")}`,
            walkover,
        ];
        document.title = `${name} · Tiltyard`;
        setText(byId("title"), name);
        fill(byId("terms"), answer, () => [
            make("b", {}, outcomeOf(answer)),
            make("small", {}, facts.filter(Boolean).join(" · ")),
        ]);
        fill(byId("bracket"), answer, () => rounds(answer));
    }
    // One that has been on show is asked for again after a failure too, since the server may be restarting.
    if (typeof answer === "string" ? byId("bracket").hasChildNodes() : answer.state === "running")
        setTimeout(() => followBracket(id), REFRESH_MS);
}

async function showList() {
    /** @type {Summary[] | string} */
    const answer = await askPage("tournaments", "newer", "older");
    const all = typeof answer === "string" ? [] : answer;
    byId("list").replaceChildren(...all.map(summaryRow));
    setText(byId("notice"), typeof answer === "string" ? answer : all.length ? "" : "None has been held here yet.");
}

const id = new URLSearchParams(location.search).get("id");
byId("all").hidden = !id;
await (id ? followBracket(id) : showList());

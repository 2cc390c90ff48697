/** An account's page: its record, the chart of its rating, and its replays. */
import { dateOf } from "./dates.js";
import { byId, capitalised, make, setText } from "./dom.js";
import { matchRow } from "./match-row.js";
import { drawRatings } from "./rating-chart.js";
import { ask, profileLink, ratingText, tableRow } from "./records.js";
import { replayLink } from "./replay-link.js";

/**
 * @import { Match } from "./match-row.js"
 * @import { Standing } from "./records.js"
 * @typedef {{started: number, opponent?: string, score: string, rating: number, change: number,
 *     replay?: string}} RatedGame
 */

const FIRST_SHOWN = 10;

/** @param {Standing} standing */
function showRecord(standing) {
    const { name, rank, deviation, provisional, won, lost, drawn } = standing;
    document.title = `${name} · Tiltyard`;
    byId("title").replaceChildren(make("bdi", {}, name));
    const facts = {
        [provisional ? "Provisional rating" : "Rating"]: ratingText(standing),
        Deviation: deviation,
        Rank: rank ?? "–",
        Won: won,
        Lost: lost,
        Drawn: drawn,
    };
    byId("record").replaceChildren(
        ...Object.entries(facts).map(([label, value]) =>
            make("div", {}, make("dt", {}, label), make("dd", {}, String(value))),
        ),
    );
}

/** @param {RatedGame} game */
function gameRow({ started, opponent, score, rating, change, replay }) {
    const who = make(
        "div",
        {},
        opponent ? profileLink(opponent) : "A deleted account",
        make("small", {}, dateOf(started)),
    );
    const after = make(
        "div",
        {},
        String(rating),
        make("small", {}, `${change < 0 ? "−" : change ? "+" : "±"}${Math.abs(change)}`),
    );
    return tableRow(
        [who, capitalised(score), after, replay ? make("a", { href: replayLink(replay) }, "Watch") : ""],
        0,
    );
}

/** @param {RatedGame[]} games Newest first; one at least. */
function showGames(games) {
    const [newest, oldest] = [games[0], games[games.length - 1]];
    const ratings = [oldest.rating - oldest.change, ...games.map(({ rating }) => rating).reverse()];
    const days = [oldest, newest].map(({ started }) =>
        new Date(started * 1000).toLocaleDateString([], { dateStyle: "medium" }),
    );
    const chart = byId("rating-chart", HTMLCanvasElement);
    chart.ariaLabel = `The rating went from ${ratings[0]} to ${newest.rating} in the latest rated matches.`;
    chart.hidden = byId("rated").hidden = false;
    drawRatings(chart, ratings, days);
    addEventListener("resize", () => drawRatings(chart, ratings, days));

    /** @param {number} count */
    const list = (count) => {
        byId("games").replaceChildren(...games.slice(0, count).map(gameRow));
        byId("all-games").hidden = count >= games.length;
    };
    byId("all-games").onclick = () => list(games.length);
    list(FIRST_SHOWN);
}

/** @param {string} account */
async function showReplays(account) {
    /** @type {Match[] | string} */
    const matches = await ask("matches", { account, limit: String(FIRST_SHOWN) });
    if (typeof matches === "string") return setText(byId("notice"), matches);
    byId("matches").replaceChildren(...matches.map((match) => matchRow(match)));
    byId("all-matches", HTMLAnchorElement).href = `history.html?${new URLSearchParams({ account, names: "whole" })}`;
    byId("replays").hidden = !matches.length;
}

/** @type {{standing: Standing, games: RatedGame[]} | string} */
const profile = await ask("profile", { name: new URLSearchParams(location.search).get("name") ?? "" });
if (typeof profile === "string") {
    setText(byId("notice"), profile);
} else {
    showRecord(profile.standing);
    if (profile.games.length) showGames(profile.games);
    else setText(byId("notice"), "No rated match yet.");
    await showReplays(profile.standing.name);
}

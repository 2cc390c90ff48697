/** The history page. Its address holds the search, so a search can be shared, reloaded and gone back to. */
import { progressOf } from "./campaigns.js";
import { OWN_ZONE, dateOf, dayBegins, isZone } from "./dates.js";
import { byId, limitInput, make, setText } from "./dom.js";
import { matchRow, searchLink } from "./match-row.js";
import { ask } from "./records.js";
import { TEXT_LIMITS } from "./tables.js";

/**
 * @import { PastCampaign } from "./campaigns.js"
 * @import { Match } from "./match-row.js"
 */

const PAGE_LENGTH = 25;
const CAMPAIGNS_SHOWN = 5;
/** A search by any other filter is for battles alone. */
const CAMPAIGN_FILTERS = ["player", "won_by", "room", "since", "until", "names", "limit"];
/** These come only with a link, and have no field. */
const LINK_FILTERS = ["before", "tournament"];

const form = byId("filters");
const wholeNames = byId("whole-names", HTMLInputElement);
const fields = [...form.querySelectorAll("input"), ...form.querySelectorAll("select")].filter(({ name }) => name);
let asking = new AbortController();
/** Of the days that are searched and the times that are shown. It goes with a search, so that all who open one see the same. */
let zone = OWN_ZONE;

/** @param {URLSearchParams} search */
const hasDays = (search) => search.has("from") || search.has("to");

/** It asks for one match more than a page, to learn whether another page follows. @param {URLSearchParams} search */
function queryFor(search) {
    const query = new URLSearchParams({ limit: String(PAGE_LENGTH + 1), names: wholeNames.checked ? "whole" : "part" });
    for (const { name, value } of fields.filter((field) => field.value)) {
        if (name === "from") query.set("since", String(dayBegins(value, 0, zone)));
        else if (name === "to") query.set("until", String(dayBegins(value, 1, zone)));
        else query.set(name, value);
    }
    for (const [name, value] of search) if (LINK_FILTERS.includes(name) && value) query.set(name, value);
    return query;
}

/** What the form holds, as an address. */
function searchOfForm() {
    const search = new URLSearchParams(
        fields.flatMap(({ name, value }) => (value.trim() ? [[name, value.trim()]] : [])),
    );
    if (wholeNames.checked) search.set("names", "whole");
    if (hasDays(search)) search.set("zone", zone);
    return search;
}

/** Puts an address into the form. @param {URLSearchParams} search */
function fillForm(search) {
    for (const field of fields) field.value = search.get(field.name) ?? "";
    wholeNames.checked = search.get("names") === "whole";
    const given = search.get("zone") ?? "";
    zone = !hasDays(search) ? OWN_ZONE : isZone(given) ? given : "UTC";
    setText(byId("zone"), `Time zone: ${zone.replaceAll("_", " ")}`);
}

/** @param {PastCampaign} campaign */
function campaignRow(campaign) {
    const { lords } = campaign;
    const names = lords.flatMap(({ player, fate }, index) => [
        index ? ", " : "",
        searchLink("player", player),
        fate ? ` (${fate})` : "",
    ]);
    const facts = [dateOf(campaign.started, zone), ...progressOf(campaign)].filter(Boolean).join(" · ");
    const winner = lords.find(({ slot }) => slot === campaign.winner_slot);
    return make(
        "li",
        {},
        make("div", {}, make("b", {}, ...names), make("small", {}, facts)),
        make("div", {}, winner ? `${winner.player} won.` : campaign.over ? "No winner is known." : "Not ended."),
    );
}

/**
 * @param {URLSearchParams} search
 * @param {string[]} newer The searches of the pages that led here, since the server pages only towards the past.
 */
function go(search, newer = []) {
    history.pushState(newer, "", `?${search}`);
    scrollTo(0, 0);
    show();
}

/** @param {string} id @param {unknown} offered @param {() => void} onclick */
const offer = (id, offered, onclick) => Object.assign(byId(id), { hidden: !offered, onclick });

/** @param {URLSearchParams} search @param {Match | undefined} last The last on this page, if another follows. */
function offerPages(search, last) {
    /** @type {string[]} */
    const newer = history.state ?? [];
    const [first, next] = [new URLSearchParams(search), new URLSearchParams(search)];
    first.delete("before");
    next.set("before", String(last?.id));
    offer("newest", search.has("before"), () => go(first));
    offer("newer", newer.length, () => go(new URLSearchParams(newer.at(-1)), newer.slice(0, -1)));
    offer("older", last, () => go(next, [...newer, String(search)]));
}

/** @param {URLSearchParams} query @param {AbortSignal} signal */
async function showCampaigns(query, signal) {
    query.set("limit", String(CAMPAIGNS_SHOWN));
    const fits = [...query.keys()].every((name) => CAMPAIGN_FILTERS.includes(name));
    /** @type {PastCampaign[] | string} */
    const answer = fits ? await ask("campaigns", query, signal) : [];
    if (signal.aborted) return;
    const campaigns = typeof answer === "string" ? [] : answer;
    byId("campaigns").replaceChildren(...campaigns.map(campaignRow));
    byId("campaign-list").hidden = !campaigns.length;
}

async function show() {
    asking.abort();
    const { signal } = (asking = new AbortController());
    const search = new URLSearchParams(location.search);
    fillForm(search);
    void showCampaigns(queryFor(search), signal);
    /** @type {Match[] | string} */
    const answer = await ask("matches", queryFor(search), signal);
    if (signal.aborted) return;

    const matches = typeof answer === "string" ? [] : answer;
    const ifNone = String(search) ? "No battle fits this search." : "No battle has been fought here yet.";
    byId("matches").replaceChildren(...matches.slice(0, PAGE_LENGTH).map((match) => matchRow(match, zone)));
    setText(byId("notice"), typeof answer === "string" ? answer : matches.length ? "" : ifNone);
    offerPages(search, matches.length > PAGE_LENGTH ? matches[PAGE_LENGTH - 1] : undefined);
}

for (const input of form.querySelectorAll("input")) if (input.type === "text") limitInput(input, TEXT_LIMITS.room);
form.addEventListener("submit", (event) => {
    event.preventDefault();
    go(searchOfForm());
});
byId("clear").onclick = () => go(new URLSearchParams());
addEventListener("popstate", show);
show();

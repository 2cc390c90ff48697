/** The ladder's page. */
import { byId, make } from "./dom.js";
import { ask, askPage, profileLink, ratingText, tableRow } from "./records.js";

/** @import { Standing } from "./records.js" */

/** @param {Standing} standing */
function row(standing) {
    const { rank, name, deviation, provisional, won, lost, drawn } = standing;
    const title = `${provisional ? "Provisional. " : ""}Deviation ${deviation}`;
    return tableRow([rank ?? "", profileLink(name), make("b", { title }, ratingText(standing)), won, lost, drawn], 1);
}

/** Why the page has no rows. @param {string} like */
async function ifNone(like) {
    if (Number(search.get("offset"))) return ["The ladder is not so long."];
    if (!like) return ["Nobody has played a rated match here yet."];
    /** @type {{standing: Standing} | string} */
    const profile = await ask("profile", { name: like });
    return typeof profile === "string"
        ? ["Nobody on the ladder has such a name."]
        : [profileLink(profile.standing.name), " has played no rated match yet."];
}

const search = new URLSearchParams(location.search);
const like = (byId("like", HTMLInputElement).value = search.get("like")?.trim() ?? "");
/** @type {Standing[] | string} */
const answer = await askPage("ladder", "higher", "lower", like ? { like } : {});
const standings = typeof answer === "string" ? [] : answer;
byId("rows").replaceChildren(...standings.map(row));
byId("standings").hidden = !standings.length;
byId("legend").hidden = !standings.some(({ provisional }) => provisional);
if (!standings.length) byId("notice").append(...(typeof answer === "string" ? [answer] : await ifNone(like)));

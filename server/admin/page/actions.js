/** What the operator can do. Each action asks first, in one dialog, which also shows a refusal. */
import { get, post, sentenceOf } from "./api.js";
import { byId, limitInput, make, toast } from "./dom.js";

/** @import { Ban, Complaint, Fixture, Player, Room, Ruling, Tournament } from "./api.js" */

const REASON_BYTES = 120;
const ANNOUNCEMENT_BYTES = 240;
const TOURNAMENT_NAME_BYTES = 40;
const WALKOVERS = { Never: 0, "5 minutes": 300, "15 minutes": 900, "1 hour": 3600, "1 day": 86400 };
const TERMS = {
    "10 minutes": 600,
    "1 hour": 3600,
    "1 day": 86400,
    "1 week": 604800,
    "30 days": 2592000,
    "For ever": 0,
};

/**
 * @param {string} title @param {string} verb
 * @param {Record<string, HTMLElement>} fields by label
 * @param {() => Promise<string>} act gives the sentence that tells of its success
 */
function ask(title, verb, fields, act) {
    const dialog = byId("ask", HTMLDialogElement);
    const confirm = byId("ask-confirm", HTMLButtonElement);
    byId("ask-title").textContent = title;
    byId("ask-refusal").textContent = "";
    byId("ask-fields").replaceChildren(
        ...Object.entries(fields).map(([label, field]) => make("label", {}, label, field)),
    );
    byId("ask-cancel").onclick = () => dialog.close();
    confirm.textContent = verb;
    byId("ask-form").onsubmit = async (event) => {
        event.preventDefault();
        confirm.disabled = true;
        try {
            toast(await act());
            dialog.close();
        } catch (error) {
            byId("ask-refusal").textContent = sentenceOf(error);
        }
        confirm.disabled = false;
    };
    dialog.showModal();
}

/** @param {number} bytes */
function textField(bytes) {
    const input = make("input");
    limitInput(input, bytes);
    return input;
}

/** @param {Player} player */
const titleOf = (player) => `${player.name || "A stock game"} (${player.address})`;

/** @param {Player} player */
export function kick(player) {
    const reason = textField(REASON_BYTES);
    ask(`Kick ${titleOf(player)}?`, "Kick", { Reason: reason }, async () => {
        return `Kicked ${titleOf(await post("kick", { player: player.id, reason: reason.value }))}.`;
    });
}

/** @param {Player} [player] without one, it asks for an address */
export function ban(player) {
    const address = make("input", { required: true, placeholder: "192.0.2.7 or 192.0.2.0/24", spellcheck: false });
    const term = choice(TERMS);
    const reason = textField(REASON_BYTES);
    const fields = { ...(!player && { "Address or range": address }), "How long": term, Reason: reason };
    ask(player ? `Ban ${titleOf(player)}?` : "Ban an address", "Ban", fields, async () => {
        const target = player ? { player: player.id } : { address: address.value };
        const done = await post("ban", { ...target, seconds: Number(term.value) || null, reason: reason.value });
        return `Banned ${done.address}. Players kicked: ${done.kicked}.`;
    });
}

/** @param {Ban} held */
export function unban({ address }) {
    ask(`Lift the ban of ${address}?`, "Lift", {}, async () => {
        const done = await post("unban", { address });
        return `Lifted the ban of ${address}.${done.still_banned ? " Another ban still covers it." : ""}`;
    });
}

/** @param {Room} room */
export function close({ name }) {
    const reason = textField(REASON_BYTES);
    ask(`Close ${name}? Its battle ends with no winner.`, "Close", { Reason: reason }, async () => {
        await post("close", { room: name, reason: reason.value });
        return `Closed ${name}.`;
    });
}

/** @param {Player} player @param {Player[]} others */
export function pair(player, others) {
    const opponent = make(
        "select",
        {},
        ...others.map((other) => new Option(`${other.id}: ${titleOf(other)}`, String(other.id))),
    );
    ask(`Pair ${titleOf(player)}`, "Pair", { Opponent: opponent }, async () => {
        await post("pair", { first: player.id, second: Number(opponent.value) });
        return "Paired.";
    });
}

/** @param {Record<string, string | number>} values by label @param {string} [chosen] a label */
const choice = (values, chosen) =>
    make(
        "select",
        {},
        ...Object.entries(values).map(([label, value]) => new Option(label, String(value), false, label === chosen)),
    );

/** @param {{stored: boolean}} done */
const unlessStored = ({ stored }) => (stored ? "" : " The database has not taken this yet.");

/** @param {"fixture" | "knockout"} kind */
export function beginTournament(kind) {
    const lone = kind === "fixture";
    const players = make("textarea", { required: true, rows: lone ? 2 : 6, spellcheck: false });
    const name = textField(TOURNAMENT_NAME_BYTES);
    const maps = make("input", { placeholder: "The ladder's", spellcheck: false });
    const bestOf = choice({ 1: 1, 3: 3, 5: 5, 7: 7, 9: 9 });
    const rules = choice({ "The server's": "", Fair: "fair", "GOG release": "gog", "Retail release": "retail" });
    const armies = choice({ "The map's": "", Custom: "custom" });
    const walkover = choice(WALKOVERS, lone ? "Never" : "15 minutes");
    const fields = {
        [lone ? "Two accounts, one a line" : "Accounts, one a line, best first"]: players,
        Name: name,
        "Best of": bestOf,
        "Maps, such as long-meadow, two-bridges": maps,
        Rules: rules,
        Armies: armies,
        "A walkover for one who waits, ready": walkover,
    };
    ask(`New ${kind}`, "Begin", fields, async () => {
        const done = await post(kind, {
            players: players.value
                .split("\n")
                .map((line) => line.trim())
                .filter(Boolean),
            name: name.value.trim(),
            best_of: Number(bestOf.value),
            maps: maps.value.split(/[,\s]+/).filter(Boolean),
            rules: rules.value || undefined,
            custom_armies: Boolean(armies.value),
            walkover_seconds: Number(walkover.value),
        });
        return `${done.name} has begun.${unlessStored(done)}`;
    });
}

/** @param {Tournament} tournament */
export async function awardWalkover({ name }) {
    /** @type {{fixtures: Fixture[]}} */
    const { fixtures } = await get(`bracket?${new URLSearchParams({ name })}`);
    const open = fixtures.filter(({ state }) => state === "open");
    const awards = open.flatMap(({ room, players }) => players.map((winner) => ({ room, winner })));
    const award = choice(Object.fromEntries(awards.map(({ room, winner }, index) => [`${winner}, in ${room}`, index])));
    ask("Give a fixture away? Its battle ends with no winner.", "Give", { To: award }, async () => {
        const chosen = awards[Number(award.value)];
        return `${chosen.winner} has a walkover.${unlessStored(await post("walkover", chosen))}`;
    });
}

/** @param {Tournament} tournament */
export function cancelTournament({ name }) {
    ask(`End ${name} with no winner? This cannot be undone.`, "End it", {}, async () => {
        return `${name} is cancelled.${unlessStored(await post("cancel", { name }))}`;
    });
}

/** @param {"mute" | "ban"} route @param {Player} [player] without one, it asks for a name */
export function rule(route, player) {
    const name = make("input", { required: true, spellcheck: false });
    const term = choice(TERMS);
    const reason = textField(REASON_BYTES);
    const [verb, done, whom] = route === "mute" ? ["Mute", "Muted", "player"] : ["Ban", "Banned", "account"];
    const fields = { ...(!player && { Name: name }), "How long": term, Reason: reason };
    ask(player ? `${verb} ${titleOf(player)}?` : `${verb} by name`, verb, fields, async () => {
        const target = { [whom]: player?.id ?? name.value };
        const made = await post(route, { ...target, seconds: Number(term.value) || null, reason: reason.value });
        return `${done} ${made.name}.`;
    });
}

export function appoint() {
    const account = make("input", { required: true, spellcheck: false });
    ask("Appoint a moderator", "Appoint", { Account: account }, async () => {
        return `${(await post("appoint", { account: account.value })).name} is a moderator.`;
    });
}

/** @param {Ruling} ruling */
export function lift({ kind, name, registered }) {
    const route = { mute: "unmute", ban: "unban", moderator: "dismiss" }[kind];
    ask(`End the ${kind === "moderator" ? "appointment" : kind} of ${name}?`, "End it", {}, async () => {
        await post(route, registered ? { account: name } : { player: name });
        return "Ended.";
    });
}

/** @param {Complaint} complaint */
export async function readComplaint({ id }) {
    /** @type {Required<Complaint>} */
    const { reporter, name, reason, lines } = await get(`complaint?id=${id}`);
    const said = lines.map((line) =>
        make("li", {}, make("b", {}, make("bdi", {}, line.name), ": "), make("bdi", {}, line.text)),
    );
    const fields = { [`Reason: ${reason || "none given"}`]: make("ul", {}, ...said) };
    ask(`${reporter} reports ${name}`, "Close and delete it", fields, async () => {
        await post("close_complaint", { id });
        return "Closed.";
    });
}

/** @param {string} account */
export function resetAccount(account) {
    ask(`Give ${account} a new key? The old one stops working.`, "Reset", {}, async () => {
        const { key } = await post("reset_account", { account });
        const fields = {
            "It is shown only now. Its owner pastes it into Sign in.": make("input", { readOnly: true, value: key }),
        };
        // Once this question has closed.
        setTimeout(() => ask(`The new key of ${account}`, "Done", fields, async () => `${account} has a new key.`));
        return `${account} has a new key.`;
    });
}

/** @param {string} account */
export function deleteAccount(account) {
    ask(`Delete ${account}, and free the name? This cannot be undone.`, "Delete", {}, async () => {
        await post("delete_account", { account });
        return `Deleted ${account}.`;
    });
}

export function announce() {
    const text = textField(ANNOUNCEMENT_BYTES);
    ask("Announce to everyone", "Send", { Text: text }, async () => {
        await post("announce", { text: text.value });
        return "Announced.";
    });
}

export function drain() {
    ask("Begin no new matches, and stop when the running ones end? This cannot be undone.", "Drain", {}, async () => {
        return `Draining. Matches still running: ${(await post("drain")).running_matches}.`;
    });
}

export function reload() {
    ask("Read the settings again?", "Reload", {}, async () => {
        const { applied, need_restart: waiting } = await post("reload");
        const later = waiting.length ? ` Only with a restart: ${waiting.join(", ")}.` : "";
        return `Reloaded. Changed: ${applied.join(", ") || "nothing"}.${later}`;
    });
}

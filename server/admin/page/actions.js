/** What the operator can do. Each action asks first, in one dialog, which also shows a refusal. */
import { post, sentenceOf } from "./api.js";
import { byId, limitInput, make, toast } from "./dom.js";

/** @import { Ban, Player, Room } from "./api.js" */

const REASON_BYTES = 120;
const ANNOUNCEMENT_BYTES = 240;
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
        await post("kick", { player: player.id, reason: reason.value });
        return `Kicked ${titleOf(player)}.`;
    });
}

/** @param {Player} [player] without one, it asks for an address */
export function ban(player) {
    const address = make("input", { required: true, placeholder: "192.0.2.7 or 192.0.2.0/24", spellcheck: false });
    const term = make(
        "select",
        {},
        ...Object.entries(TERMS).map(([label, seconds]) => new Option(label, String(seconds))),
    );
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

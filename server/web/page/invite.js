/** Links into a room. The room and its code are in the fragment, which a browser sends to no server. */
import { byId, copyText, fitText, toast } from "./dom.js";
import { secrets } from "./identity.js";
import { sharedAddress } from "./server-info.js";
import { TEXT_LIMITS } from "./tables.js";

/** @import { Entered, Request } from "./protocol.js" */

const ENTRIES = ["create_room", "join_room", "quick_match", "resume"];
const SEQUELS = ["seat_bot"];

/** The invitation in the address bar. It stays there, and so outlasts a reload, until it is dropped. */
export function invitation() {
    const fields = new URLSearchParams(location.hash.slice(1));
    const room = fitText(fields.get("room") ?? "", TEXT_LIMITS.room);
    return room ? { room, code: fitText(fields.get("code") ?? "", TEXT_LIMITS.code) } : null;
}

export function dropInvitation() {
    if (invitation()) history.replaceState(null, "", location.pathname + location.search);
}

/** @param {Entered} entered */
export function showInvitation({ room, code }) {
    const spoken = code ? `Or tell them the room's name, ${room}, and its code, ${code}.` : "";
    return showLink("Invite a friend", `#${new URLSearchParams(code ? { room, code } : { room })}`, spoken);
}

/** A link to this page, ready to be copied. @param {string} title @param {string} fragment */
export async function showLink(title, fragment, note = "") {
    const link = byId("invite-link", HTMLInputElement);
    link.value = (await sharedAddress()) + fragment;
    byId("invite-title").textContent = title;
    byId("invite-code").textContent = note;
    byId("invite-copy").onclick = async () => {
        if (!(await copyText(link))) return;
        byId("invite", HTMLDialogElement).close();
        toast("The link is copied.");
    };
    byId("invite", HTMLDialogElement).showModal();
    link.select();
}

/**
 * Follows a redirect. A page may connect only to its own server, so this opens the other node's page, with a link
 * that holds the player's name, secrets and requests. False if `url` is no page's address.
 * @param {string} url @param {string} name @param {Request[]} requests
 */
export function travel(url, name, requests) {
    if (!/^https?:\/\//.test(url)) return false;
    const target = Object.assign(document.createElement("a"), { href: url });
    const samePage = target.href === location.href.split("#")[0];
    target.hash = String(new URLSearchParams({ name, ...secrets(), go: JSON.stringify(requests) }));
    location.assign(target.href);
    if (samePage) location.reload();
    return true;
}

/**
 * What another node's page has handed over, which is then removed from the address bar. Anyone can write such a
 * link, so it can only lead into a room. @returns {{name: string, request: Request, sequels: Request[]} | null}
 */
export function takeArrival() {
    const fields = new URLSearchParams(location.hash.slice(1));
    if (!fields.has("go")) return null;
    history.replaceState(null, "", location.pathname + location.search);
    try {
        const [request, sequel] = JSON.parse(fields.get("go") ?? "");
        const name = fitText(fields.get("name") ?? "", TEXT_LIMITS.name);
        return ENTRIES.includes(request.op)
            ? { name, request, sequels: SEQUELS.includes(sequel?.op) ? [sequel] : [] }
            : null;
    } catch {
        return null;
    }
}

/** Calls back a player who has turned to something else: with a sound, the tab's title and, if allowed, a notification. */
import { byId } from "./dom.js";
import { play } from "./sound.js";

/** @import { Session } from "./session.js" */

const TITLE = document.title;

/** Browsers allow notifications only to secure pages. */
const permission = () => (isSecureContext && "Notification" in window ? Notification.permission : "denied");

/** @param {string} news */
function announce(news) {
    play("arrival");
    document.title = `${news} · ${TITLE}`;
    if (document.hasFocus() || permission() !== "granted") return;
    try {
        new Notification(TITLE, { body: news, tag: "attention" }).onclick = () => focus();
    } catch {
        // A phone's browser shows one only for a service worker.
    }
}

/** @param {Session} session */
export function callForAttention(session) {
    const { connection } = session;
    const offer = byId("notify");
    let waiting = false;
    const showOffer = () => (offer.hidden = !waiting || permission() !== "default");
    offer.onclick = () => void Notification.requestPermission().then(showOffer);
    connection.on("room_state", () => {
        const { slot, otherSeat } = session;
        if (waiting && otherSeat?.bot === "none") announce(`${otherSeat.name} has arrived`);
        waiting = slot > 0 && !otherSeat;
        showOffer();
    });
    connection.on("left", () => (waiting = false));
    connection.on("challenged", ({ name }) => announce(`${name} challenges you`));
    connection.on("take_field", () => session.fighting && !document.hasFocus() && announce("Your battle is on"));
    for (const sign of ["focus", "pointerdown", "keydown"]) addEventListener(sign, () => (document.title = TITLE));
}

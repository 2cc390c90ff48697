/** The seats that this browser's tabs have taken, so that any tab can lead back to one whose own has closed. */
import { Stored } from "./storage.js";

/**
 * @typedef {object} KeptSeat
 * @property {string} token
 * @property {string} [room]
 * @property {string} [code]
 * @property {string} [replay] Of a battle whose result its player has not seen.
 * @property {import("./protocol.js").Side | null} [side] In that battle.
 * @property {boolean} [leaving] Its player has left, and the server may not have heard.
 * @property {number} seenAt As Date.now().
 */

const MOST_SEATS = 8;
const REMEMBERED_MS = 24 * 3600 * 1000;
/** Outside a battle, a seat is seldom kept for longer, and there is no result to show in its place. */
const OFFERED_MS = 30 * 60 * 1000;

const device = new Stored("localStorage", "device", 0);
if (!device.value) device.set(crypto.getRandomValues(new Uint32Array(1))[0] || 1);

/** The same in all of this browser's tabs, so that a quick match does not pair two of them. */
export const DEVICE = device.value;

// It is read anew each time, since another tab may have changed it.
const stored = () => new Stored("localStorage", "seats", /** @type {KeptSeat[]} */ ([]));

/** Newest first. */
export const keptSeats = () =>
    Object.values(stored().value).filter(({ seenAt }) => Date.now() - seenAt < REMEMBERED_MS);

/** Those that are worth going back to. */
export const offeredSeats = () =>
    keptSeats().filter(({ leaving, replay, seenAt }) => !leaving && (replay || Date.now() - seenAt < OFFERED_MS));

/** @param {unknown} token */
export const keptSeat = (token) => keptSeats().find((seat) => seat.token === token);

/** @param {unknown} token */
const allBut = (token) => keptSeats().filter((seat) => seat.token !== token);

/** @param {unknown} token Of no seat, unless it is text. @param {Partial<KeptSeat>} [facts] */
export function noteSeat(token, facts) {
    if (typeof token !== "string") return;
    stored().set([{ ...keptSeat(token), ...facts, token, seenAt: Date.now() }, ...allBut(token)].slice(0, MOST_SEATS));
}

/** @param {unknown} token */
export const forgetSeat = (token) => stored().set(allBut(token));

/** The WebSocket: says hello, keeps within the server's rate allowance, and comes back when it is lost. */
import { DEVICE } from "./seats.js";
import { MESSAGE_BURST, MESSAGE_COSTS, PROTOCOL_VERSION } from "./tables.js";

/** @import { Messages, Refusal, Request } from "./protocol.js" */

const FIRST_RETRY_MS = 400;
const LONGEST_RETRY_MS = 5000;
/** Silence is counted in checks and not in time, so that a page which was itself held up blames nobody. */
const CHECK_MS = 250;
/** After how many checks without a word the page pings, warns, and connects again. */
const PATIENCE = { battle: { ping: 3, warn: 6, retry: 24 }, elsewhere: { ping: 16, warn: 28, retry: 48 } };
/** The server holds a battle once its player has been silent for so long. It asks first after half of that. */
const SILENCE_MS = 4000;
const CHECKS_BETWEEN_PINGS = 7;
/** Of the server's allowance. The rest absorbs messages that the network bunches together. */
const ALLOWANCE_SHARE = 0.7;
/** Of these, only the latest that waits to be sent matters. */
const SUPERSEDED = new Set(["get_preview", "list_rooms", "list_people", "list_replays", "choose_battle", "tiers"]);
/** Dismissals that trying again by itself would not mend. */
const FINAL_CODES = new Set(["version", "banned", "kicked"]);
const LOST = "The connection to the server is lost. Trying again…";
/** For so long, an outage in a battle may be a restart, after which the server has the battle still. */
const RESTART_MS = 120000;
const RESTART_RETRY_MS = 1000;
const RESTARTING = "The server is restarting. Your battle will go on from where it was.";
const PERHAPS_RESTARTING = "The connection to the server is lost. If it is restarting, your battle will go on.";

export class Connection {
    /** Greeted, and not lost since. */
    online = false;
    /** A sentence for the player while something is wrong. */
    trouble = "";
    /** It will not try again by itself. */
    givenUp = false;
    /** Still online, but the server should have said something by now. */
    silent = false;
    /** Of the latest ping. 0 before the first. */
    roundTripMs = 0;
    onchange = () => {};
    /** Whether a live battle is on show. */
    watchful = () => false;
    /** Whether a battle waits for this player. */
    fighting = () => false;
    /** That the hello asks for. */
    name = "";
    /** For the hello. */
    secrets = () => ({ key: "", password: "" });

    /** @type {WebSocket | null} */
    #socket = null;
    /** @type {Map<string, ((message: any) => void)[]>} */
    #handlers = new Map();
    /** @type {Request[]} */
    #queue = [];
    #messageMs = 0;
    #repaidAt = 0;
    #flushTimer = 0;
    #retryTimer = 0;
    #retryMs = FIRST_RETRY_MS;
    #silentChecks = 0;
    #checksSincePing = CHECKS_BETWEEN_PINGS;
    /** 0 unless a ping is unanswered. */
    #pingedAt = 0;
    #lostAt = 0;

    constructor() {
        this.on("greeting", (greeting) => {
            this.online = true;
            this.trouble = "";
            this.#retryMs = FIRST_RETRY_MS;
            this.#messageMs = 1000 / (greeting.messages_per_second * ALLOWANCE_SHARE);
            this.#repaidAt = 0;
            this.#flush();
        });
        this.on("error", (refusal) => refusal.fatal && this.#dismissed(refusal));
        this.on("pong", () => {
            this.roundTripMs = Math.ceil(performance.now() - this.#pingedAt);
            this.#pingedAt = 0;
        });
        setInterval(() => this.#checkSilence(), CHECK_MS);
        addEventListener("online", () => !this.#socket && !this.givenUp && this.#connect());
    }

    /**
     * @template {keyof Messages} Op
     * @param {Op} op @param {(message: Messages[Op]) => void} handler
     */
    on(op, handler) {
        this.#handlers.set(op, [...(this.#handlers.get(op) ?? []), handler]);
    }

    /** Connects, or connects again if the name is new: a connection gives its name only once. @param {string} name */
    openAs(name) {
        if (name === this.name) return;
        this.name = name;
        this.#connect();
    }

    /** Connects again at once. What is sent meanwhile waits for that. */
    reopen() {
        this.trouble = "";
        this.givenUp = false;
        this.#connect();
    }

    /** Sends now or soon. While the connection is lost, nothing is kept for later. @param {Request} request */
    send(request) {
        if (this.trouble) return;
        if (SUPERSEDED.has(request.op)) this.#queue = this.#queue.filter(({ op }) => op !== request.op);
        this.#queue.push(request);
        this.#flush();
    }

    #flush() {
        clearTimeout(this.#flushTimer);
        while (this.online && this.#queue.length && this.#socket?.readyState === WebSocket.OPEN) {
            const now = performance.now();
            const cost = MESSAGE_COSTS[this.#queue[0].op] ?? 1;
            const repaidAt = Math.max(this.#repaidAt, now) + cost * this.#messageMs;
            const wait = repaidAt - now - MESSAGE_BURST * ALLOWANCE_SHARE * this.#messageMs;
            if (wait > 0) {
                this.#flushTimer = setTimeout(() => this.#flush(), wait + 1);
                return;
            }
            this.#repaidAt = repaidAt;
            this.#socket.send(JSON.stringify(this.#queue.shift()));
        }
    }

    #connect() {
        this.#hangUp();
        const url = new URL("ws", location.href);
        url.protocol = url.protocol.replace("http", "ws");
        const socket = new WebSocket(url);
        this.#socket = socket;
        this.#silentChecks = 0;
        socket.onopen = () =>
            socket.send(
                JSON.stringify({
                    op: "hello",
                    version: PROTOCOL_VERSION,
                    name: this.name,
                    ...this.secrets(),
                    redirects: 1,
                    sparse: true,
                    silence_ms: SILENCE_MS,
                    device: DEVICE,
                }),
            );
        socket.onclose = () => this.#lost();
        socket.onmessage = ({ data }) => {
            const message = JSON.parse(data);
            const routine = !this.silent && (message.op === "delta" || message.op === "pong");
            this.#silentChecks = 0;
            this.silent = false;
            for (const handler of this.#handlers.get(message.op) ?? []) handler(message);
            if (!routine) this.onchange();
        };
    }

    #hangUp() {
        clearTimeout(this.#retryTimer);
        this.online = this.silent = false;
        this.#pingedAt = 0;
        if (!this.#socket) return;
        const socket = this.#socket;
        this.#socket = socket.onclose = socket.onmessage = null;
        // Closing one that is still opening would be logged as a failure.
        if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
        else socket.close();
    }

    /** @param {string} sentence Empty if the server gave none. */
    #lost(sentence = "") {
        if (this.online) this.#lostAt = performance.now();
        const hopeful = this.fighting() && performance.now() - this.#lostAt < RESTART_MS;
        this.#hangUp();
        this.#queue = [];
        this.trouble = sentence || (!hopeful ? LOST : this.trouble || PERHAPS_RESTARTING);
        const wait = hopeful ? Math.min(this.#retryMs, RESTART_RETRY_MS) : this.#retryMs;
        if (!this.givenUp) this.#retryTimer = setTimeout(() => this.#connect(), wait);
        this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
        this.onchange();
    }

    /** @param {Refusal} refusal */
    #dismissed(refusal) {
        this.givenUp = FINAL_CODES.has(refusal.code);
        this.#retryMs = LONGEST_RETRY_MS;
        this.#lost(refusal.code === "shutting_down" && this.fighting() ? RESTARTING : refusal.message);
    }

    #checkSilence() {
        if (!this.#socket) return;
        const watchful = this.online && this.watchful();
        const patience = watchful ? PATIENCE.battle : PATIENCE.elsewhere;
        this.#silentChecks++;
        this.#checksSincePing++;
        if (this.#silentChecks >= patience.retry) return this.#lost();
        if (!this.online || this.#socket.readyState !== WebSocket.OPEN) return;
        const due = this.#silentChecks >= patience.ping || (watchful && this.#checksSincePing >= CHECKS_BETWEEN_PINGS);
        if (due && !this.#pingedAt) {
            this.#pingedAt = performance.now();
            this.#checksSincePing = 0;
            this.#socket.send(JSON.stringify({ op: "ping" }));
        } else if (!this.silent && this.#silentChecks >= patience.warn) {
            this.silent = true;
            this.onchange();
        }
    }
}

/** The operator's page: signs in, and keeps its lists up to date. */
import * as actions from "./actions.js";
import { WrongToken, followEvents, forgetToken, get, getFile, hasToken, sentenceOf, useToken } from "./api.js";
import { button, byId, fill, make, setText } from "./dom.js";

/** @import { AuditEntry, Ban, Complaint, Player, Report, Room, Ruling, ServerEvent, Status, Tournament } from "./api.js" */

const REFRESH_MS = 2000;
const MOST_ROWS = 200;
const AUDIT_PAGE = 50;
const NONE_MATCHES = "None matches the filter.";
/** The columns that people write, which may hold one long word. */
const FREE_TEXTS = ["Name", "Room", "Players", "Reason", "By", "Of", "Target", "Detail", "State", "Address"];

const filter = byId("filter", HTMLInputElement);
/** The id below which the audit trail is shown; 0 for the newest. */
let auditBefore = 0;
let refreshes = 0;
/** The server has said that it stops because its drain is over, and no other has answered since. */
let drained = false;
/** @type {AbortController | null} */
let stream = null;

/** @param {number} time */
const moment = (time) => new Date(time).toLocaleString([], { dateStyle: "short", timeStyle: "medium" });

/** @param {...(HTMLElement | false)} items */
const buttons = (...items) => make("div", { className: "actions" }, ...items.filter((item) => item !== false));

/** For comparing, whatever the case, the spaces and the way that accents were typed. @param {string} text */
const plain = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();

/**
 * @template Row
 * @typedef {Record<string, (row: Row) => string | number | HTMLElement>} Columns By title. That of the buttons has none.
 */

/** @template Row @param {string} id @param {Row[]} rows @param {string} ifEmpty @param {Columns<Row>} columns */
function showTable(id, rows, ifEmpty, columns) {
    /** @param {string} title @param {string | number | HTMLElement} value */
    const cell = (title, value) => {
        const content = value instanceof HTMLElement ? value : value === "" ? "" : make("bdi", {}, String(value));
        const made = make("td", { className: FREE_TEXTS.includes(title) ? "free" : "" }, content);
        made.dataset.title = title;
        return made;
    };
    /** @param {Row} row */
    const line = (row) => make("tr", {}, ...Object.entries(columns).map(([title, show]) => cell(title, show(row))));
    fill(byId(id), [rows, ifEmpty], () => {
        const heading = make("tr", {}, ...Object.keys(columns).map((title) => make("th", {}, title)));
        const more = rows.length > MOST_ROWS ? `${rows.length - MOST_ROWS} more are not shown. Use the filter.` : "";
        return rows.length ? [make("table", {}, heading, ...rows.slice(0, MOST_ROWS).map(line)), more] : [ifEmpty];
    });
}

/**
 * The filter goes by what the table shows.
 * @template Row @param {string} id @param {Row[]} rows @param {string} ifEmpty @param {Columns<Row>} columns
 */
function showFiltered(id, rows, ifEmpty, columns) {
    const wanted = plain(filter.value);
    const texts = Object.entries(columns).flatMap(([title, show]) => (title ? [show] : []));
    const kept = wanted ? rows.filter((row) => texts.some((show) => plain(String(show(row))).includes(wanted))) : rows;
    showTable(id, kept, rows.length ? NONE_MATCHES : ifEmpty, columns);
}

/** @param {Status} status */
function showStatus({ name, version, started, draining, players, rooms, running_matches: matches, cluster }) {
    setText(byId("server-name"), name);
    byId("draining").hidden = !draining;
    setText(
        byId("summary"),
        `Players ${players} · rooms ${rooms} · matches running ${matches} · version ${version}, up since ${moment(started)}`,
    );
    byId("drain", HTMLButtonElement).disabled = draining;
    byId("cluster").hidden = !cluster;
    if (!cluster) return;
    setText(byId("cluster-title"), `Cluster ${cluster.name}${cluster.connected ? "" : " (NATS is out of reach)"}`);
    showTable("nodes", cluster.nodes, "No nodes are known.", {
        Node: (node) => node.node,
        Address: (node) => node.address,
        Rooms: (node) => node.rooms,
        Clients: (node) => node.clients,
        State: (node) => (node.draining ? "draining" : "serving"),
    });
}

/** @type {Player[]} */
let waiting = [];

/** @param {Player[]} players */
function showPlayers(players) {
    waiting = players.filter(({ role }) => role === "waiting");
    showFiltered("players", players, "Nobody is connected.", {
        Id: (player) => player.id,
        Name: (player) => player.name,
        Address: (player) => player.address,
        Transport: (player) => player.transport,
        Role: (player) => player.role,
        Room: (player) => player.room,
        "": (player) =>
            buttons(
                player.role === "waiting" &&
                    button("Pair", () =>
                        actions.pair(
                            player,
                            waiting.filter(({ id }) => id !== player.id),
                        ),
                    ),
                button("Mute", () => actions.rule("mute", player)),
                button("Kick", () => actions.kick(player)),
                button("Ban", () => actions.ban(player)),
            ),
    });
}

/** @param {Room[]} rooms */
function showRooms(rooms) {
    showFiltered("rooms", rooms, "There are no rooms.", {
        Room: (room) => room.name,
        Kind: (room) => (room.private ? `${room.kind}, private` : room.kind),
        Phase: (room) => (room.campaign ? `campaign, ${room.campaign.stage}` : room.phase),
        Players: (room) => (room.campaign?.lords ?? room.players).filter(Boolean).join(", "),
        Watching: (room) => room.spectators,
        "": (room) => buttons(button("Close", () => actions.close(room))),
    });
}

/** @param {Ban[]} bans */
function showBans(bans) {
    showFiltered("bans", bans, "There are no bans.", {
        Address: (ban) => ban.address,
        Ends: (ban) => (ban.until ? moment(ban.until) : "never"),
        Reason: (ban) => ban.reason,
        "": (ban) => buttons(button("Lift", () => actions.unban(ban))),
    });
}

/** @param {{name: string, created: number}[]} accounts */
function showAccounts(accounts) {
    showTable("accounts", accounts, plain(filter.value) ? NONE_MATCHES : "There are no accounts.", {
        Name: (account) => account.name,
        Created: (account) => moment(account.created),
        "": ({ name }) =>
            buttons(
                button("Reset key", () => actions.resetAccount(name)),
                button("Delete", () => actions.deleteAccount(name)),
            ),
    });
}

/** @param {string} trouble */
function showTrouble(trouble) {
    setText(byId("trouble"), trouble);
    byId("trouble").hidden = !trouble;
}

/** @param {Ruling[]} rulings */
function showRulings(rulings) {
    showFiltered("rulings", rulings, "There are no mutes, banned accounts or moderators.", {
        Name: (ruling) => (ruling.registered ? ruling.name : `${ruling.name} (a guest)`),
        Kind: (ruling) => ruling.kind,
        Ends: (ruling) => (ruling.until ? moment(ruling.until) : "never"),
        Reason: (ruling) => ruling.reason,
        "": (ruling) => buttons(button("Undo", () => actions.lift(ruling))),
    });
}

/** @param {Complaint[]} complaints */
function showComplaints(complaints) {
    /** @param {Complaint} complaint */
    const read = (complaint) => actions.readComplaint(complaint).catch((error) => showTrouble(sentenceOf(error)));
    showFiltered("complaints", complaints, "No complaint is open.", {
        Time: (complaint) => moment(complaint.time),
        By: (complaint) => complaint.reporter,
        Of: (complaint) => complaint.name,
        Reason: (complaint) => complaint.reason,
        "": (complaint) => buttons(button("Read", () => read(complaint))),
    });
}

/** @param {Tournament[]} tournaments */
function showTournaments(tournaments) {
    /** @param {Tournament} tournament */
    const walkover = (tournament) => actions.awardWalkover(tournament).catch((error) => showTrouble(sentenceOf(error)));
    showFiltered("tournaments", tournaments, "There are no fixtures or knockouts.", {
        Name: (tournament) => tournament.name,
        Players: (tournament) => tournament.entrants,
        "Best of": (tournament) => tournament.best_of,
        State: (tournament) => (tournament.winner ? `won by ${tournament.winner}` : tournament.state),
        "": (tournament) =>
            tournament.state === "running"
                ? buttons(
                      button("Walkover", () => walkover(tournament)),
                      button("End", () => actions.cancelTournament(tournament)),
                  )
                : "",
    });
}

/** A link cannot carry the token, so the file is fetched first. @param {Report} report */
async function download({ name }) {
    try {
        const href = URL.createObjectURL(await getFile(`report?name=${encodeURIComponent(name)}`));
        make("a", { href, download: `${name}.json` }).click();
        setTimeout(() => URL.revokeObjectURL(href), REFRESH_MS);
    } catch (error) {
        showTrouble(sentenceOf(error));
    }
}

/** @param {Report[]} reports */
function showReports(reports) {
    showFiltered("reports", reports, "There are no reports.", {
        Time: (report) => moment(report.time),
        Cause: (report) => report.cause.replace("_", " "),
        Size: (report) => `${Math.ceil(report.size / 1000)} kB`,
        "": (report) => buttons(button("Download", () => download(report))),
    });
}

/** @param {AuditEntry[]} entries */
function showAudit(entries) {
    showTable("audit", entries, "There are no entries.", {
        Time: (entry) => moment(entry.time),
        By: (entry) => entry.actor,
        Action: (entry) => (entry.done ? entry.action : `${entry.action} (refused)`),
        Target: (entry) => entry.target,
        Detail: (entry) => entry.detail,
    });
    byId("audit-newest").hidden = !auditBefore;
    byId("audit-older").hidden = entries.length < AUDIT_PAGE;
    byId("audit-older").onclick = () => turnAuditTo(entries[entries.length - 1].id);
}

/** @param {number} before */
function turnAuditTo(before) {
    auditBefore = before;
    refresh();
}

/** @param {boolean} isDrained */
function showDrained(isDrained) {
    drained = isDrained;
    byId("desk").classList.toggle("drained", drained);
    if (drained) showTrouble("");
}

/** @param {ServerEvent} event */
function showEvent({ time, level, event, ...fields }) {
    if (event === "stopping" && fields.cause === "drained") showDrained(true);
    const details = Object.entries(fields).map(([key, value]) => ` ${key}=${JSON.stringify(value)}`);
    const list = byId("events");
    list.prepend(make("li", { className: level }, `${new Date(time).toLocaleTimeString()} ${event}`, ...details));
    if (list.childElementCount > MOST_ROWS) list.lastElementChild?.remove();
}

/** If the stream ends, the next refresh follows again. */
function follow() {
    if (stream) return;
    stream = new AbortController();
    followEvents(showEvent, stream.signal)
        .catch(
            (error) =>
                drained || showEvent({ time: new Date().toISOString(), level: "warn", event: sentenceOf(error) }),
        )
        .finally(() => (stream = null));
}

/** @param {string} refusal */
function signOut(refusal) {
    forgetToken();
    refreshes++;
    stream?.abort();
    byId("desk").hidden = byId("trouble").hidden = true;
    byId("sign-in").hidden = false;
    setText(byId("sign-in-refusal"), refusal);
}

async function refresh() {
    if (!hasToken()) return;
    const turn = ++refreshes;
    let trouble = "";
    try {
        // By itself first, so that a wrong token counts as one guess.
        const status = await get("status");
        const [players, rooms, bans] = await Promise.all(["players", "rooms", "bans"].map(get));
        if (turn !== refreshes) return;
        byId("sign-in").hidden = true;
        byId("desk").hidden = false;
        if (!status.draining) showDrained(false);
        follow();
        showStatus(status);
        showPlayers(players);
        showRooms(rooms);
        showBans(bans);
        showRulings(await get("rulings"));
        showComplaints(await get("complaints"));
        showTournaments(await get("tournaments"));
        // Last, since they alone wait for the disk.
        showAudit(await get(`audit?limit=${AUDIT_PAGE}${auditBefore ? `&before=${auditBefore}` : ""}`));
        showReports(await get("reports"));
        const accounts = await get(`accounts?${new URLSearchParams({ like: filter.value.slice(0, 32) })}`);
        if (turn === refreshes) showAccounts(accounts);
    } catch (error) {
        if (error instanceof WrongToken) return signOut(error.message);
        trouble = sentenceOf(error);
    }
    showTrouble(drained ? "" : trouble);
}

async function keepRefreshing() {
    if (!document.hidden) await refresh();
    setTimeout(keepRefreshing, REFRESH_MS);
}

byId("sign-in").onsubmit = (event) => {
    event.preventDefault();
    const field = byId("token", HTMLInputElement);
    try {
        useToken(field.value.trim());
        refresh();
    } catch (error) {
        signOut(sentenceOf(error));
    }
    field.value = "";
};
byId("sign-out").onclick = () => signOut("");
byId("announce").onclick = actions.announce;
byId("reload").onclick = actions.reload;
byId("drain").onclick = actions.drain;
byId("ban").onclick = () => actions.ban();
byId("mute").onclick = () => actions.rule("mute");
byId("ban-account").onclick = () => actions.rule("ban");
byId("appoint").onclick = actions.appoint;
byId("new-fixture").onclick = () => actions.beginTournament("fixture");
byId("new-knockout").onclick = () => actions.beginTournament("knockout");
byId("audit-newest").onclick = () => turnAuditTo(0);
byId("ask").addEventListener("close", refresh);
filter.oninput = refresh;
if (!hasToken()) signOut("");
keepRefreshing();

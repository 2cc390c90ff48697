// What the tests of the history, the ladder and the operator's page share: players with no page, and the admin API.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "./harness.js";

export const NARROW = { viewport: { width: 360, height: 740 } };
/** At this rate a battle in which nobody moves is drawn within seconds. */
export const FASTEST = { "match.ticks_per_second": 4000 };

const tokenOf = (server) => readFileSync(join(server.folder, "admin.token"), "utf8").trim();

export async function operate(server, route, fields) {
    const response = await fetch(`http://127.0.0.1:${server.ports.admin}/api/${route}`, {
        method: "POST",
        headers: { authorization: `Bearer ${tokenOf(server)}` },
        body: JSON.stringify(fields),
    });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
}

export async function signInAsOperator(server, visit, device) {
    const operator = await visit({ url: `http://127.0.0.1:${server.ports.admin}/`, device });
    await operator.page.fill("#token", tokenOf(server));
    await operator.press("Sign in");
    await operator.sees("#summary", "Players");
    return operator;
}

/** A player who speaks the protocol from inside `page`, which must stay open on the server's web port. */
export async function connect(page, name) {
    const link = await page.evaluateHandle(async () => {
        const socket = new WebSocket(`ws://${globalThis.location.host}/ws`);
        const heard = [];
        socket.onmessage = ({ data }) => data.includes('"op":"delta"') || heard.push(JSON.parse(data));
        await new Promise((opened) => (socket.onopen = opened));
        return { socket, heard };
    });
    const send = (message) => link.evaluate(({ socket }, sent) => socket.send(JSON.stringify(sent)), message);
    /** Takes the next message with that op, and drops those before it. */
    const hear = (op) =>
        until(`"${op}"`, () =>
            link.evaluate(
                ({ heard }, wanted) => heard.splice(0, heard.findIndex((each) => each.op === wanted) + 1).pop(),
                op,
            ),
        );
    const ask = (message, op) => send(message).then(() => hear(op));
    await ask({ op: "hello", version: 1, name }, "greeting");
    return { name, send, hear, ask };
}

export async function register(page, name) {
    const client = await connect(page, name);
    await client.ask({ op: "register", name }, "registered");
    return client;
}

/** Both enter by `request`, and begin a battle. */
export async function meet(pair, request) {
    for (const client of pair) await client.ask(request, "entered");
    for (const client of pair) await client.send({ op: "ready" });
    for (const client of pair) await client.hear("take_field");
}

/** `loser` retreats; with none, they stand still until it is drawn. Then both go back to the lobby. */
export async function finish(pair, loser) {
    await loser?.send({ op: "retreat" });
    for (const client of pair) await client.hear("result");
    for (const client of pair) await client.ask({ op: "leave_room" }, "left");
}

export const RATED = { op: "quick_match", rated: true };

export const untilListed = (server, count) =>
    until(
        `${count} matches`,
        async () => (await (await fetch(`${server.url}api/matches?limit=200`)).json()).length === count,
    );

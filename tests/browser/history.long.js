// The history page, over the replays that a release wrote.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expectRefusal, scenario } from "./fixture.js";
import { ROOT, until } from "./harness.js";
import { FASTEST, NARROW, RATED, connect, finish, meet, operate, register, untilListed } from "./records.js";

const released = (name) => join(ROOT, "tests/e2e/released", `v1-${name}.tyr`);

/** Copies in four different battles and thirty more of one, and has the server look at its folder. */
async function stock(server) {
    const copies = Array.from({ length: 30 }, (_, index) => ["field", `copy-${index}`]);
    for (const [from, to] of [...["field", "siege", "mixed", "relayed"].map((name) => [name, name]), ...copies]) {
        copyFileSync(released(from), join(server.folder, "copying"));
        renameSync(join(server.folder, "copying"), join(server.folder, "replays", `${to}.tyr`));
    }
    server.signal("SIGHUP");
    await untilListed(server, 34);
}

const shown = (page) => page.$$eval("#matches a[download]", (links) => links.map((link) => link.download));
const shows = (page, count) =>
    until(`${count} matches`, async () => {
        const names = await shown(page);
        return names.length === count && names;
    });

scenario("the history pages, filters and keeps its search in the address", {}, async ({ server, visit }) => {
    const player = await visit();
    const { page } = player;
    await page.getByRole("link", { name: "History" }).click();
    await player.sees("#notice", "No battle has been fought here yet.");
    await stock(server);
    await page.reload();
    const first = await shows(page, 25);
    assert.deepEqual(first.slice(0, 3), ["relayed.tyr", "mixed.tyr", "siege.tyr"]);
    await player.sees("#matches li:nth-child(1)", /Host v Guest.*No result was verified\.Cannot be played/);
    await player.sees("#matches li:nth-child(2)", "Bot destroyed the army of Red.");
    await player.press("Older");
    assert.equal(new Set([...first, ...(await shows(page, 9))]).size, 34);
    assert.ok(await page.isHidden("#older"));
    await player.press("Newer");
    assert.deepEqual(await shows(page, 25), first);

    await page.fill("[name=player]", "red");
    await player.press("Search");
    assert.deepEqual(await shows(page, 1), ["mixed.tyr"]);
    await page.selectOption("[name=winner]", "attacker");
    await player.press("Search");
    await player.sees("#notice", "No battle fits this search.");
    await page.goBack();
    await shows(page, 1);
    await player.press("Clear");
    await page.getByRole("link", { name: "Greystone Keep" }).click();
    assert.deepEqual(await shows(page, 1), ["siege.tyr"]);
    assert.equal(await page.inputValue("[name=map]"), "Greystone Keep");

    await page.goto(`${server.url}history.html?kind=mixed&from=2026-12-25&to=2026-12-25`);
    assert.deepEqual(await shows(page, 1), ["mixed.tyr"]);
    await page.goto(`${server.url}history.html?to=2026-12-01`);
    await player.sees("#notice", "No battle fits this search.");
});

scenario("the history finds any part of a name, and its links find whole ones", {}, async ({ server, visit }) => {
    await stock(server);
    const player = await visit({ url: `${server.url}history.html` });
    const { page } = player;
    await page.fill("[name=map]", "keep");
    await player.press("Search");
    assert.deepEqual(await shows(page, 1), ["siege.tyr"]);
    await page.check("#whole-names");
    await player.press("Search");
    await player.sees("#notice", "No battle fits this search.");
    await player.press("Clear");
    await page.fill("[name=player]", "e");
    await player.press("Search");
    assert.deepEqual(await shows(page, 2), ["relayed.tyr", "mixed.tyr"]);
    await page.getByRole("link", { name: "Red" }).click();
    await shows(page, 1);
    assert.ok(await page.isChecked("#whole-names"));
});

scenario("a search by days shows the same in every time zone", {}, async ({ server, visit }) => {
    await stock(server);
    const from = (timezoneId, url) => visit({ url, device: { ...NARROW, timezoneId, locale: "en-GB" } });
    // The mixed battle began on the 25th at 07:11 in UTC, which was still the 24th in Hawaii.
    const sender = await from("Pacific/Honolulu", `${server.url}history.html?kind=mixed`);
    for (const name of ["from", "to"]) await sender.page.fill(`[name=${name}]`, "2026-12-24");
    await sender.press("Search");
    const reader = await from("Asia/Tokyo", sender.page.url());
    await reader.sees("#matches li", "24 Dec 2026, 21:11 GMT-10");
    await reader.sees("#zone", "Pacific/Honolulu");
    await reader.press("Search");
    assert.equal(reader.page.url(), sender.page.url());
    await reader.press("Clear");
    await reader.sees("#matches li", "25 Dec 2026, 16:11 GMT+9");
    for (const zone of ["", "&zone=Nowhere"]) {
        await sender.page.goto(`${server.url}history.html?kind=mixed&from=2026-12-25&to=2026-12-25${zone}`);
        await sender.sees("#matches li", /25 Dec 2026, 0?7:11 UTC/);
    }

    const begins = (...day) =>
        reader.page.evaluate(
            async (args) => new Date((await import("./dates.js")).dayBegins(...args) * 1000).toISOString(),
            day,
        );
    assert.equal(await begins("2026-03-29", 1, "Europe/Berlin"), "2026-03-29T22:00:00.000Z");
    assert.equal(await begins("2018-11-04", 0, "America/Sao_Paulo"), "2018-11-04T03:00:00.000Z");
    assert.equal(await begins("2026-12-31", 1, "Pacific/Kiritimati"), "2026-12-31T10:00:00.000Z");
});

scenario("a battle that goes on after a restart is listed as still being fought", {}, async ({ server, visit }) => {
    const reader = await visit({ url: `${server.url}history.html` });
    const { page } = reader;
    const pair = [await connect(page, "Ann"), await connect(page, "Bob")];
    await meet(pair, { op: "quick_match" });
    await server.restart();
    await until("both to be sent away", () => reader.refusals.length === 2);
    expectRefusal(reader, "shutting_down");
    await untilListed(server, 1);
    await page.reload();
    const row = page.locator("#matches li");
    await row.getByText("Still being fought").waitFor();
    const room = new URLSearchParams((await row.getByText("Watch live").getAttribute("href")).slice(3)).get("room");

    // Another battle in a room of that name is not this one.
    await operate(server, "close", { room });
    const others = [await connect(page, "Ann"), await connect(page, "Bob")];
    await others[0].ask({ op: "create_room", room }, "entered");
    await others[1].ask({ op: "join_room", room }, "entered");
    for (const client of others) await client.send({ op: "ready" });
    await others[0].hear("take_field");
    await (await visit({ url: `${server.url}history.html` })).sees("#matches li", "The battle was left unfinished.");
});

scenario(
    "a draw is shown as one in the history, on the ladder and in a profile",
    FASTEST,
    async ({ server, visit }) => {
        const player = await visit({ url: `${server.url}history.html` });
        const { page } = player;
        const pair = [await register(page, "Ann"), await register(page, "Bob")];
        await meet(pair, RATED);
        await finish(pair);
        await untilListed(server, 1);
        await page.reload();
        await player.sees("#matches li", "A draw.");
        await page.getByRole("link", { name: "Bob" }).click();
        await player.sees("#matches li", "A draw.");
        await player.sees("#record", "Won0Lost0Drawn1");
        await player.sees("#games", "Drawn1500±0");
        await page.getByRole("link", { name: "Ladder" }).click();
        await player.sees("#rows", "1Bob1500?001");

        // A stalemate with a stock game that the referee could not follow has no winner either, but is no draw.
        const [match] = await (await fetch(`${server.url}api/matches`)).json();
        const unverified = { ...match, kind: "mixed", results: match.results.map((seat) => ({ ...seat, men: null })) };
        await page.route("**/api/matches?*", (route) => route.fulfill({ json: [unverified] }));
        await page.goto(`${server.url}history.html`);
        await player.sees("#matches li", "No result was verified.");
    },
);

scenario("a fixture's replays are its own, though a later one has the same name", {}, async ({ server, visit }) => {
    const { page } = await visit({ url: `${server.url}kit.html` });
    const pair = [await register(page, "Ann"), await register(page, "Bob")];
    for (const loser of pair) {
        await operate(server, "fixture", { players: ["Ann", "Bob"], name: "Cup" });
        await meet(pair, { op: "join_room", room: "Cup" });
        await finish(pair, loser);
    }
    await untilListed(server, 2);
    await page.goto(`${server.url}tournaments.html?id=1`);
    await page.getByRole("link", { name: "Replays" }).click();
    await shows(page, 1);
    assert.match(await page.textContent("#matches"), /Bob holds the field/);
});

scenario("the history opens replays and gives their files", {}, async ({ server, visit }) => {
    await stock(server);
    const player = await visit({ url: `${server.url}history.html` });
    const { page } = player;
    const siege = page.locator("#matches li", { hasText: "Greystone Keep" });
    const [download] = await Promise.all([page.waitForEvent("download"), siege.getByText("Download").click()]);
    assert.equal(download.suggestedFilename(), "siege.tyr");
    assert.deepEqual(readFileSync(await download.path()), readFileSync(released("siege")));

    await siege.getByText("Watch").click();
    await player.sees("#battle-title", "Greystone Keep");
    await player.sees("#replay-bar");
    // The tab would take up the first replay again, but the link wins.
    await page.goBack();
    await page.locator("#matches li", { hasText: "Tinder Wood" }).first().getByText("Watch").click();
    await player.sees("#battle-title", "Tinder Wood");
    await player.press("Lobby");
    await player.sees("#play-bot");
});

scenario("campaigns are shown in the history and in the list of rooms", {}, async ({ server, visit }) => {
    const progress = { season: "spring", year: 1268, turns: 1, battles: 2, desyncs: 0 };
    const lords = [
        { slot: 1, player: "<b>Ann", fate: null },
        { slot: 3, player: "Cat", fate: "defeated" },
    ];
    const player = await visit();
    const { page } = player;
    const past = [{ ...progress, started: 1798182717, over: true, winner_slot: 1, lords }];
    await page.route("**/api/campaigns?*", (route) => route.fulfill({ json: past }));
    await page.goto(`${server.url}history.html`);
    await player.sees("#campaigns li", /<b>Ann, Cat \(defeated\).*Spring 1268 · 1 turn · 2 battles<b>Ann won\./);

    const campaign = {
        ...progress,
        stage: "map",
        lords: ["Ann", "Bob", "Cat", "Dan", ""],
        states: ["moving", "done", "defeated", "left", "none"],
    };
    await page.routeWebSocket("**/ws", (socket) => {
        socket.connectToServer().onMessage((text) => {
            const message = JSON.parse(String(text));
            const rooms = [{ name: "relay-1", kind: "relayed", players: ["Ann", "Bob"], campaign }];
            socket.send(message.op === "rooms" ? JSON.stringify({ ...message, total: 1, rooms }) : text);
        });
    });
    await page.goto(server.url);
    await player.sees("#list li", /Ann, Bob, Cat · Campaign · Spring 1268 .* Waiting for Ann · Defeated: Cat/);
});

// The operator's page, with awkward players and through a drain.
import assert from "node:assert/strict";
import { expectRefusal, scenario } from "./fixture.js";
import { DESKTOP, startServer } from "./harness.js";
import { NARROW, connect, meet, operate, register, signInAsOperator } from "./records.js";

/** A page that makes no connection of its own, for the players to speak from. */
const lounge = (server, visit) => visit({ url: `${server.url}kit.html` });

scenario("long names leave every button of the operator's lists in view", {}, async ({ server, visit }) => {
    const { page } = await lounge(server, visit);
    const [name, other] = ["W".repeat(32), "M".repeat(32)];
    const pair = [await register(page, name), await register(page, other)];
    await operate(server, "fixture", { players: [name, other], name: "W".repeat(40) });
    await meet(pair, { op: "join_room", room: "W".repeat(40) });
    await operate(server, "mute", { player: name, reason: "W".repeat(120) });
    await operate(server, "ban", { address: "2001:db8:aaaa:bbbb:cccc:dddd:eeee:ffff", reason: "W".repeat(120) });

    const operator = await signInAsOperator(server, visit);
    await operator.sees("#accounts", name);
    for (const { viewport } of [DESKTOP, { viewport: { width: 640, height: 720 } }, NARROW]) {
        await operator.page.setViewportSize(viewport);
        const tooWide = await operator.page.$$eval("html, section > :last-child", (all) =>
            all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.id || each.tagName),
        );
        assert.deepEqual(tooWide, [], `at ${viewport.width}`);
    }
});

scenario("the operator's filter goes by what the lists show", {}, async ({ server, visit }) => {
    const { page } = await lounge(server, visit);
    await (await connect(page, "Zoë")).ask({ op: "create_room", room: "Cellar", private: true }, "entered");
    await (await connect(page, "Bob")).ask({ op: "create_room", room: "Hall" }, "entered");
    const operator = await signInAsOperator(server, visit);
    const leaves = async (text, rooms) => {
        await operator.page.fill("#filter", text);
        await operator.sees("#rooms", rooms);
    };
    await leaves("false", "None matches the filter.");
    await leaves("private", /WatchingCellar[^H]*$/);
    await leaves("Close", "None matches the filter.");
    await leaves(" ZOE\u0308 ", /WatchingCellar[^H]*$/);
    await leaves("", /Cellar.*Hall/);
});

scenario(
    "a drain that has finished says so, and the page goes on with the next server",
    {},
    async ({ server, visit }) => {
        const players = await lounge(server, visit);
        const { page } = players;
        const [ann, bob] = [await connect(page, "Ann"), await connect(page, "Bob")];
        await meet([ann, bob], { op: "quick_match" });
        const operator = await signInAsOperator(server, visit);
        await operator.sees("#events", "events_followed");
        await operator.press("Drain");
        await operator.page.click("#ask-confirm");
        await operator.sees("#draining");
        await bob.send({ op: "retreat" });
        await operator.sees("#drained", "The drain is over");
        for (let refreshes = 0; refreshes < 2; refreshes++)
            await operator.page.waitForEvent("requestfailed", (request) => request.url().endsWith("/status"));
        for (const misleading of ["#trouble", "#events .warn", "#players", "#announce", "#draining"])
            assert.ok(await operator.page.isHidden(misleading), misleading);

        const next = await startServer({ "admin.port": server.ports.admin, "server.data_dir": server.folder });
        await operator.sees("#players", "Nobody is connected.").finally(() => next.stop());
        // A stop that ends no drain is trouble.
        await operator.sees("#trouble", "The server does not answer.");
        assert.ok(await operator.page.isHidden("#drained"));
        expectRefusal(players, "shutting_down");
        operator.complaints = operator.complaints.filter((line) => !line.startsWith("Failed to load resource"));
    },
);

scenario("a visitor who only types a name is shown by it to the operator", {}, async ({ server, visit }) => {
    const operator = await signInAsOperator(server, visit);
    const { page } = await visit();
    await operator.sees("#players", "lobby");
    await page.fill("#name", "Wilhelmina");
    await operator.sees("#players", /^(?!.*lobby.*lobby).*Wilhelmina/);
    assert.equal(await page.evaluate("document.activeElement.id"), "name");
});

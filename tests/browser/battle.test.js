// Giving orders with a mouse, keys and fingers.
import assert from "node:assert/strict";
import { cellOf, orderAt, playBot, scenario, sentBy, troopButton } from "./fixture.js";
import { PHONE, until } from "./harness.js";

const [PEASANTS, ARCHERS, KNIGHTS, OIL] = [0, 5, 6, 10];
const RUBBLE = 24;
/** Slow enough that figures are still where they were seen when the click comes. */
const CRAWL = { "match.ticks_per_second": 5 };

const idsOf = (figures) => figures.map(({ id }) => id);

scenario(
    "a player fights a bot to the result, and has a rematch",
    { "match.ticks_per_second": 1000 },
    async ({ visit }) => {
        const player = await visit();
        await player.press("Play a bot");
        await player.press("To battle");
        await player.sees("#field");
        await player.page.keyboard.press("m");
        await player.sees("#verdict", /Victory|Defeat/);
        const { result, samples } = await player.read(({ session }) => ({
            result: session.result,
            samples: session.history.samples,
        }));
        assert.equal(result.ending, "destroyed");
        assert.equal(await player.page.textContent("#verdict"), result.winner === "defender" ? "Victory" : "Defeat");
        const [came, left] = [result.attacker.entered[KNIGHTS], result.attacker.survivors[KNIGHTS]];
        const row = player.page.locator("#casualties section").first().locator("tr", { hasText: "Knights" });
        assert.deepEqual(await row.locator("td").allTextContents(), [came, came - left, left].map(String));
        await player.sees("#casualties", `score ${result.defender.rating}`);
        assert.ok(samples.at(-1).attacker < samples[0].attacker);
        await player.press("Rematch");
        await player.waitFor(({ session }) => session.fighting && !session.ownSeat.has_charged);
    },
);

scenario("the mouse and keys select, order and steer", CRAWL, async ({ visit }) => {
    const player = await visit();
    const { mouse, keyboard } = player.page;
    await playBot(player, { battle: "Tinder Wood" });
    const own = await player.figures("defender");
    const archers = own.filter(({ type }) => type === ARCHERS);

    await mouse.click(...(await player.spot({ ...archers[0], y: archers[0].y - 0.35 })));
    assert.deepEqual(await player.selection(), [archers[0].id]);
    await mouse.dblclick(...(await player.spot({ ...archers[0], y: archers[0].y - 0.35 })));
    assert.deepEqual(await player.selection(), idsOf(archers));
    await keyboard.press("Shift+Digit3");

    const [xs, ys] = [own.map(({ x }) => x), own.map(({ y }) => y)];
    await mouse.move(...(await player.spot({ x: Math.min(...xs) - 1, y: Math.min(...ys) - 1 })));
    await mouse.down();
    await mouse.move(...(await player.spot({ x: Math.max(...xs) + 1, y: Math.max(...ys) + 1 })), { steps: 2 });
    await mouse.up();
    assert.deepEqual(await player.selection(), idsOf(own));
    await keyboard.press("3");
    assert.deepEqual(await player.selection(), idsOf(archers));

    assert.deepEqual(await orderAt(player, { x: 12, y: 9 }), { op: "order", figures: idsOf(archers), x: 12, y: 9 });
    assert.equal(await player.read(({ battle }) => battle.command.order.kind), "move");
    assert.equal((await sentBy(player, "order", () => keyboard.press("c"))).formation, 2);
    assert.equal((await sentBy(player, "order", () => player.press("Line"))).formation, 1);
    await keyboard.press("f");
    assert.equal((await orderAt(player, await cellOf(player, "woods"))).area_shot, true);
    const enemies = await player.figures("attacker");
    const attack = await orderAt(
        player,
        enemies.find(({ type }) => type === PEASANTS),
    );
    assert.ok(idsOf(enemies).includes(attack.target));

    await keyboard.press("Space");
    await player.sees("#hold", "Paused");
    await mouse.click(500, 300, { button: "right" });
    await player.sees("#toast", "paused");
    await player.press("Resume");

    const before = await player.camera();
    await mouse.move(500, 300);
    await mouse.wheel(0, -200);
    await player.waitFor(({ battle }, zoom) => battle.camera.zoom > zoom, before.zoom);
    await keyboard.down("ArrowUp");
    await player.waitFor(({ battle }, y) => battle.camera.y < y - 3, before.y);
    await keyboard.up("ArrowUp");
    await keyboard.type("\nhelm\n");
    await player.sees("#battle-chat li", "helm");
    await keyboard.press("h");
    await player.sees("#help", "How to play");
    await keyboard.press("Escape");
    await sentBy(player, "charge", () => keyboard.press("m"));
    await player.press("Retreat");
    await player.page.click("#confirm-yes");
    await player.sees("#verdict", "Defeat");
});

scenario("a garrison pours oil and lowers the drawbridge", { "match.ticks_per_second": 40 }, async ({ visit }) => {
    const player = await visit();
    await playBot(player, { battle: "Swanmere Castle" });
    const pots = (await player.figures("defender")).filter(({ type }) => type === OIL);
    await player.press("All");
    assert.ok(!(await player.selection()).includes(pots[0].id));
    await troopButton(player, "Boiling oil").click();
    await orderAt(player, { x: 40, y: 50 });
    await player.waitFor(({ session }) => session.field.terrain.includes("burning"));
    await player.press("Drawbridge");
    await player.press("Lower it");
    await player.waitFor(({ session }) => session.field.terrain.includes("lowered_drawbridge"));
    await player.page.locator("#drawbridge").waitFor({ state: "hidden" });
});

scenario(
    "a besieger bombards a wall and sends diggers to the moat",
    { "match.ticks_per_second": 300 },
    async ({ visit }) => {
        const player = await visit();
        await playBot(player, { battle: "Swanmere Castle", swap: true });
        await troopButton(player, "Catapults").click();
        const wall = await cellOf(player, "battlement");
        const { x, y } = await orderAt(player, wall);
        assert.deepEqual({ x, y }, wall);
        await troopButton(player, "Peasants").click();
        await orderAt(player, await cellOf(player, "moat"));
        await player.waitFor(({ session }) =>
            [...session.field.missiles.values()].some(({ shot }) => shot === "stone"),
        );
        await player.waitFor(({ session }) => session.field.terrain.includes("filled_moat"));
    },
);

scenario("rubble that leads into the courtyard is announced as a breach", CRAWL, async ({ visit }) => {
    const player = await visit();
    await playBot(player, { battle: "Swanmere Castle", swap: true });
    /** As the server would tell of it. Gives what the banner then says. */
    const bringDown = (y) =>
        player.read(
            ({ session: { field }, battle }, event) => {
                field.apply({ tick: field.tick, events: [event] });
                battle.update();
                return document.getElementById("hold").textContent;
            },
            { event: "cell", x: 47, y, terrain: RUBBLE, height: 0 },
        );
    assert.equal(await bringDown(41), "");
    assert.equal(await bringDown(40), "");
    assert.equal(await bringDown(39), "The wall is breached");
});

scenario("fingers select, order, pan and pinch on a phone", CRAWL, async ({ visit }) => {
    const player = await visit({ device: { ...PHONE, deviceScaleFactor: 1 } });
    const { page } = player;
    const device = await page.context().newCDPSession(page);
    const touch = (type, ...points) =>
        device.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
    const fitsAcross = async () =>
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);

    await fitsAcross();
    await page.tap("#play-bot");
    await player.sees("#setup-status", "is ready");
    await fitsAcross();
    await page.tap("#ready");
    await player.battleUnderWay();
    await fitsAcross();

    const [archer] = (await player.figures("defender")).filter(({ type }) => type === ARCHERS);
    const chest = await player.spot({ ...archer, y: archer.y - 0.35 });
    await page.touchscreen.tap(...chest);
    assert.deepEqual(await player.selection(), [archer.id]);

    await touch("touchStart", [chest[0] - 40, chest[1] - 10]);
    await player.waitFor(({ battle }) => battle.command.box);
    await touch("touchMove", [chest[0] + 60, chest[1] + 60]);
    await touch("touchEnd");
    await until("several to be selected", async () => (await player.selection()).length > 1);
    const goal = { x: 38, y: archer.y + 14 };
    const order = await sentBy(player, "order", async () => page.touchscreen.tap(...(await player.spot(goal))));
    assert.deepEqual(order, { op: "order", figures: await player.selection(), ...goal });

    const before = await player.camera();
    await Promise.all([
        touch("touchStart", [150, 400]),
        touch("touchMove", [150, 350]),
        touch("touchMove", [150, 300]),
    ]);
    await touch("touchEnd");
    await player.waitFor(({ battle }, y) => battle.camera.y > y + 3, before.y);
    await touch("touchStart", [150, 300], [200, 300]);
    await touch("touchMove", [110, 300], [240, 300]);
    await touch("touchEnd");
    await player.waitFor(({ battle }, zoom) => battle.camera.zoom > 1.5 * zoom, before.zoom);
    assert.equal(player.sent.filter(({ op }) => op === "order").length, 1);
    await page.tap("#open-help");
    await player.sees("#help .with-touch", "pinch");
});

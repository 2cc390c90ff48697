// What the page tells a player unasked: the guide, strengths, alarms and sounds.
import assert from "node:assert/strict";
import {
    beginBattle,
    cellOf,
    openRoom,
    orderAt,
    playBot,
    retreat,
    scenario,
    seatPair,
    troopButton,
} from "./fixture.js";
import { PHONE, until } from "./harness.js";

const KNIGHTS = 6;

const soundsOf = (player) => player.page.evaluate(`import("./sound.js").then(({ playedAt }) => [...playedAt.keys()])`);
const hears = (player, sound) =>
    until(`the sound of ${sound}`, async () => (await soundsOf(player)).includes(sound), 90000);

scenario(
    "a newcomer is guided through a first battle, and hears it",
    { "match.ticks_per_second": 400 },
    async ({ visit }) => {
        const player = await visit();
        await player.press("Learn to play");
        await player.sees("#guide-text", "1 of 5");
        await player.sees("#hold", "Paused");
        await troopButton(player, "Archers").click();
        await player.sees("#guide-text", "2 of 5");
        await player.waitFor(({ session }) => !session.paused);
        const [{ x, y }] = await player.figures("defender");
        await player.lookAt({ x, y: y + 10 });
        await player.page.mouse.click(...(await player.spot({ x, y: y + 10 })));
        await player.sees("#guide-text", "What beats what");
        await player.page.reload();
        await player.press("Next");
        await player.sees("#guide-text", "Mop up");
        await player.press("Mop up");
        await player.sees("#guide-text", "5 of 5");
        await player.sees("#attacker-name", "peasant");
        for (const sound of ["attack", "melee"]) await hears(player, sound);
        await player.sees("#verdict");
        await hears(player, (await player.page.textContent("#verdict")).toLowerCase());
        await player.press("Rematch");
        await player.battleUnderWay();
        assert.ok(await player.page.isHidden("#guide"));
    },
);

scenario("Play a bot seats the weakest, or the one chosen last", {}, async ({ visit }) => {
    const player = await visit();
    await player.press("Play a bot");
    await player.sees("#attacker-card h3", "Commander (peasant)");
    await player.page.getByRole("combobox", { name: "Opponent" }).selectOption("knight");
    await player.press("Leave");
    await player.sees("#play-bot");
    await player.page.reload();
    await player.press("Play a bot");
    await player.sees("#attacker-card h3", "Commander (knight)");
});

scenario("a siege is heard, down to its gate", { "match.ticks_per_second": 500 }, async ({ visit }) => {
    const [garrison, besieger] = await seatPair(visit);
    await garrison.chooseBattle("Alder Stockade");
    await beginBattle([garrison, besieger]);
    const gate = await cellOf(besieger, "gate");
    await troopButton(besieger, "Rams").click();
    await orderAt(besieger, gate);
    await troopButton(besieger, "Archers").click();
    await orderAt(besieger, { x: gate.x - 3, y: gate.y + 8 });
    for (const sound of ["arrows", "thud", "gate"]) await hears(besieger, sound);
});

scenario("the mute is remembered", {}, async ({ visit }) => {
    const player = await visit();
    const march = async () => {
        await player.press("All");
        await player.press("Line");
    };
    await playBot(player);
    await march();
    await hears(player, "march");
    await player.press("Sound");
    await player.page.reload();
    await player.battleUnderWay();
    await march();
    assert.deepEqual(await soundsOf(player), []);
    assert.equal(await player.page.getAttribute("#battle .sound", "aria-pressed"), "false");
    await player.press("Sound");
    await retreat(player);
    await hears(player, "defeat");
});

scenario("an opponent's arrival is told by a sound, the title and a notification", {}, async ({ visit }) => {
    // Headless Chromium always has the focus, and cannot be asked for permission.
    const prepare = (page) =>
        page.addInitScript(() => {
            document.hasFocus = () => false;
            window.Notification = class {
                static permission = "default";
                static requestPermission = async () => (this.permission = "granted");
                constructor(_, { body }) {
                    window.notified = body;
                }
            };
        });
    const ann = await visit({ prepare });
    await openRoom(ann, "Lists", false);
    await ann.press("Notify me");
    await ann.hides("#notify");
    await (await visit({ name: "Bob" })).press("Join");
    await hears(ann, "arrival");
    assert.equal(await ann.page.title(), "Bob has arrived · Tiltyard");
    assert.equal(await ann.page.evaluate("window.notified"), "Bob has arrived");
    await ann.press("Ready");
    assert.equal(await ann.page.title(), "Tiltyard");
});

for (const [how, device] of [
    ["pointing", undefined],
    ["a touch", { ...PHONE, deviceScaleFactor: 1 }],
]) {
    scenario(
        `${how} shows a troop's strengths, and the round trip is on show`,
        { "match.ticks_per_second": 5 },
        async ({ visit }) => {
            const player = await visit({ device });
            await playBot(player);
            const knight = (await player.figures("attacker")).find(({ type }) => type === KNIGHTS);
            await player.lookAt(knight);
            const spot = await player.spot({ ...knight, y: knight.y - 0.35 });
            await (device ? player.page.touchscreen.tap(...spot) : player.page.mouse.move(...spot));
            await player.sees("#tip", /Knights.*they beat .*, and lose to archers/s);
            await player.sees("#battle-clock", /ping \d+ ms/);
            assert.ok(await player.inPlainView("#battle-clock"));
        },
    );
}

scenario(
    "an attack out of view raises an alarm, which leads there",
    { "match.ticks_per_second": 400 },
    async ({ visit }) => {
        const player = await visit();
        await playBot(player);
        await player.lookAt({ x: 78, y: 78 });
        await player.sees("#alarm", "under attack");
        await player.page.keyboard.press("x");
        assert.ok(await player.read(({ battle }) => battle.command.own.some((figure) => battle.camera.shows(figure))));
        await hears(player, "alarm");
    },
);

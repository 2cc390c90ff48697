// The main flows, which `run.sh firefox` plays in Firefox. Its driver cannot double-click.
import assert from "node:assert/strict";
import { playBot, scenario, sentBy } from "./fixture.js";
import { until } from "./harness.js";

/** Slow enough that the armies do not meet while orders are tried. */
const STROLL = { "match.ticks_per_second": 20 };
const GALLOP = { "match.ticks_per_second": 2000 };

const idsOf = (figures) => figures.map(({ id }) => id);
const mean = (numbers) => numbers.reduce((sum, each) => sum + each) / numbers.length;

/** Sends the defender's selection to `goal` with the mouse, and waits until `witness` sees it on its way. */
async function march(player, goal, witness = player) {
    const chosen = await player.selection();
    const distance = async () => {
        const figures = (await witness.figures("defender")).filter(({ id }) => chosen.includes(id));
        return mean(figures.map(({ x, y }) => Math.hypot(x - goal.x, y - goal.y)));
    };
    const before = await distance();
    await player.lookAt(goal);
    const spot = await player.spot(goal);
    const { figures, x, y } = await sentBy(player, "order", () =>
        player.page.mouse.click(...spot, { button: "right" }),
    );
    assert.deepEqual({ figures, x, y }, { figures: chosen, ...goal });
    await until("the march", async () => (await distance()) < before - 1);
}

async function retreat(player) {
    await player.press("Retreat");
    await player.page.click("#confirm-yes");
    await player.sees("#verdict", "Defeat");
}

scenario("the mouse and keys command against a bot, before and after a reload", STROLL, async ({ visit }) => {
    const player = await visit();
    const { mouse, keyboard } = player.page;
    await playBot(player, { battle: "Tinder Wood" });
    const own = await player.figures("defender");
    const [xs, ys] = [own.map(({ x }) => x), own.map(({ y }) => y)];
    await mouse.move(...(await player.spot({ x: Math.min(...xs) - 1, y: Math.min(...ys) - 2 })));
    await mouse.down();
    await mouse.move(...(await player.spot({ x: Math.max(...xs) + 1, y: Math.max(...ys) + 1 })), { steps: 2 });
    await mouse.up();
    assert.deepEqual(await player.selection(), idsOf(own));
    await keyboard.press("Shift+Digit3");
    await player.page.locator("#troops button", { hasText: "Archers" }).click();
    assert.ok((await player.selection()).length < own.length);
    await keyboard.press("3");
    assert.deepEqual(await player.selection(), idsOf(own));
    await march(player, { x: 20, y: 9 });

    const before = await player.camera();
    await mouse.wheel(0, -200);
    await player.waitFor(({ battle }, zoom) => battle.camera.zoom > zoom, before.zoom);
    await keyboard.press("Space");
    await player.sees("#hold", "Paused");
    await player.press("Resume");

    await player.page.reload();
    await player.battleUnderWay();
    await player.press("All");
    await march(player, { x: 60, y: 9 });
    await retreat(player);
});

scenario("a battle is fought to the end, found in the history, and watched again", GALLOP, async ({ visit }) => {
    const player = await visit({ name: "Zoë" });
    const { page } = player;
    await player.press("Play a bot");
    await player.sees("#setup-status", "is ready");
    await player.press("To battle");
    await player.sees("#field");
    await page.keyboard.press("m");
    await player.sees("#verdict", /Victory|Defeat/);
    const fought = await player.read(({ session }) => session.result);
    assert.equal(fought.ending, "destroyed");
    assert.equal(await page.textContent("#verdict"), fought.winner === "defender" ? "Victory" : "Defeat");
    await player.press("Lobby");

    await until("the match", async () => (await (await fetch(new URL("api/matches", page.url()))).json()).length);
    await page.getByRole("link", { name: "History" }).click();
    await page.locator("#matches li", { hasText: "Zoë" }).getByText("Watch").click();
    await player.sees("#replay-bar");
    await player.sees("#verdict", `${fought[fought.winner].name} wins`);
    assert.equal(await player.read(({ session }) => session.result.hash), fought.hash);
});

scenario("a friend is invited, chats, fights and has a rematch", STROLL, async ({ visit }) => {
    const host = await visit({ name: "Host" });
    await host.press("New room");
    await host.page.setChecked("#create-private", true);
    await host.page.press("#create-room", "Enter");
    await host.press("Invite");
    await host.sees("#invite");
    const guest = await visit({ url: await host.page.inputValue("#invite-link") });
    await host.page.keyboard.press("Escape");
    await guest.page.fill("#join-name", "Guest");
    await guest.press("Join");
    await host.sees("#attacker-card", "Guest");
    await guest.page.fill("#chat-text", "Hail ⚔");
    await guest.press("Send");
    await host.sees("#chat-log li", "Guest: Hail ⚔");

    await host.press("Ready");
    await guest.press("To battle");
    await host.battleUnderWay();
    await guest.battleUnderWay();
    await host.press("All");
    await march(host, { x: 30, y: 25 }, guest);
    await retreat(host);
    await guest.sees("#verdict", "Victory");

    await guest.press("Rematch");
    await host.sees("#result-news", "Guest wants a rematch");
    await host.press("Rematch");
    for (const player of [host, guest])
        await player.waitFor(({ session }) => session.fighting && session.field.tick > 0);
});

// Pictures of the page, from real battles.
//   node screenshots.js FOLDER            every screen, on a desktop and on a phone
//   node screenshots.js --battle FILE     one siege
import { join } from "node:path";
import { DESKTOP, PHONE, Player, launchBrowser, startServer } from "./harness.js";

const SLOW_BATTLE_MS = 120000;

/** Against a bot, with another leading the player's troops. */
async function beginBattle(player, title, side) {
    await player.chooseBattle(title);
    if ((await player.read(({ session }) => session.side)) !== side)
        await player.changeSetup(() => player.press("Swap sides"));
    if (!(await player.page.isChecked("#assist"))) await player.changeSetup(() => player.page.click("#assist"));
    await player.press("To battle");
    await player.sees("#field");
}

/** Waits for arrows and blows together, and looks at them. */
async function findTheFight(player) {
    const fight = await player.waitFor(
        ({ session: { field } }) => {
            const busy = [...field.figures.values()].filter(({ activity }) => /fighting|working/.test(activity));
            const near = (a) => busy.filter((b) => Math.hypot(a.x - b.x, a.y - b.y) < 8).length;
            return field.missiles.size >= 5 && field.remains.size >= 3 && busy.find((figure) => near(figure) >= 4);
        },
        null,
        SLOW_BATTLE_MS,
    );
    await player.lookAt(fight);
}

async function everyScreen(browser, server, device, shoot) {
    const player = await Player.visit(browser, server.url, device);
    const { page } = player;
    const dialog = async (opener, name) => {
        await player.press(opener);
        await shoot(page, name);
        await page.keyboard.press("Escape");
    };
    await player.sees("#list li");
    await shoot(page, "lobby");
    await dialog("Join by code", "join");
    await player.press("Play a bot");
    await player.sees("#setup-status", "is ready");
    await player.chooseBattle("Crown of the March");
    await player.changeSetup(() => page.click("#custom"));
    await page.fill("#chat-text", "Have at you!");
    await player.press("Send");
    await player.sees("#chat-log li");
    await shoot(page, "setup-end");
    await page.locator("#room-name").scrollIntoViewIfNeeded();
    await shoot(page, "setup");
    await dialog("Edit army", "editor");
    await dialog("Invite", "invite");
    for (const [title, side, name] of [
        ["Two Bridges", "defender", "field"],
        ["Heron Motte", "defender", "garrison"],
        ["Crown of the March", "attacker", "siege"],
    ]) {
        await beginBattle(player, title, side);
        await player.press("All");
        await shoot(page, `${name}-opening`);
        await page.keyboard.press("Escape");
        await findTheFight(player);
        await shoot(page, name);
        if (name === "siege") await dialog("Help", "help");
        await player.press("Auto-resolve");
        await player.press("Settle it");
        await player.sees("#verdict");
        await shoot(page, `${name}-result`);
        await player.press(name === "siege" ? "Watch replay" : "Change the battle");
    }
    await player.sees("#replay-bar");
    await page.click("#replay-seek");
    await player.waitFor(({ session }) => !session.replay.seeking);
    await shoot(page, "replay");
    await player.press("Leave");
    await player.press("Replays");
    await player.sees("#list li", "won");
    await shoot(page, "replays");
    await player.close();
    for (const complaint of player.complaints) console.error(complaint);
}

async function oneBattle(browser, server, path) {
    const player = await Player.visit(browser, server.url);
    await player.press("Play a bot");
    await player.sees("#setup-status", "is ready");
    await beginBattle(player, "Greystone Keep", "attacker");
    await findTheFight(player);
    await player.page.locator("#troops button", { hasText: "Swordsmen" }).click();
    await player.page.screenshot({ path });
}

const [target, file] = process.argv.slice(2);
if (!target || (target === "--battle" && !file)) {
    console.error("Usage: node screenshots.js FOLDER | --battle FILE");
    process.exit(2);
}
const browser = await launchBrowser();
const server = await startServer({ "match.ticks_per_second": file ? 120 : 400, "match.countdown_ticks": 1200 });
try {
    if (file) await oneBattle(browser, server, file);
    for (const [prefix, device] of file ? [] : Object.entries({ desktop: DESKTOP, phone: PHONE })) {
        const shoot = (page, name) => page.screenshot({ path: join(target, `${prefix}-${name}.png`) });
        await everyScreen(browser, server, device, shoot);
    }
} finally {
    await browser.close();
    await server.stop();
}

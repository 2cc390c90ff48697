// Rooms with stock games in them, which stock_game.c plays.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { isDeepStrictEqual } from "node:util";
import { scenario } from "./fixture.js";
import { PROGRAM, until } from "./harness.js";
import { operate } from "./records.js";

const STOCK_GAME = join(dirname(PROGRAM), "stock_game");
/** Away from where the armies deploy, and out of each other's bowshot. */
const GOALS = { attacker: { x: 40, y: 58 }, defender: { x: 40, y: 14 } };
const NEAR_CELLS = 6;

const folder = mkdtempSync(join(tmpdir(), "tiltyard-game-"));
process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
execFileSync(STOCK_GAME, [folder]);

/** A scenario whose `startGame` brings a game. Its `tell` passes it a command, and gives what its player then sees. */
function stockScenario(title, settings, body) {
    const all = { "server.game_dir": folder, "match.ticks_per_second": 250, ...settings };
    scenario(title, all, async ({ server, visit }) => {
        const children = [];
        const startGame = (name) => {
            const child = spawn(STOCK_GAME, [server.ports.sigs, name], { stdio: ["pipe", "pipe", "inherit"] });
            const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
            children.push(child);
            const tell = async (command) => {
                child.stdin.write(`${command}\n`);
                return JSON.parse((await answers.next()).value);
            };
            return { name, tell };
        };
        try {
            await body({ server, visit, startGame });
        } finally {
            for (const child of children) child.kill();
        }
    });
}

const gameSees = (game, look) =>
    until(`${game.name} to see ${look}`, async () => {
        const seen = await game.tell("look");
        return look(seen) && seen;
    });

/** Waits until the page and the game have every figure of `side` on the same cell, near its goal. */
function arrival(player, game, side) {
    const cellsOf = (figures) => figures.filter((each) => each.side === side).map(({ id, x, y }) => ({ id, x, y }));
    const isNear = ({ x, y }) => Math.hypot(x - GOALS[side].x, y - GOALS[side].y) < NEAR_CELLS;
    return until(`the ${side} to arrive`, async () => {
        const inGame = cellsOf((await game.tell("look")).figures);
        const onPage = cellsOf(await player.figures(side)).sort((a, b) => a.id - b.id);
        return inGame.length && inGame.every(isNear) && isDeepStrictEqual(onPage, inGame);
    });
}

/** The attacking game retreats. The page must then show the very battle that the game has fought. */
async function retreat(game, player) {
    await gameSees(game, ({ checks_passed }) => checks_passed > 0);
    await game.tell("retreat");
    const { winner, hash, slips } = await gameSees(game, ({ winner }) => winner);
    const result = await player.waitFor(({ session }) => session.result);
    assert.deepEqual([result.ending, result.winner, result.hash, slips], ["retreat", winner, hash, 0]);
    await player.sees("#story", "checksums agree");
    return winner;
}

stockScenario("a spectator follows two stock games, and is told who won", {}, async ({ visit, startGame }) => {
    const spectator = await visit();
    const games = ["Ann", "Bob"].map((name) => startGame(name));
    const bySide = {};
    for (const game of games) bySide[(await gameSees(game, ({ checks_passed }) => checks_passed > 0)).side] = game;
    await spectator.sees("#list li", /(Ann v Bob|Bob v Ann).*Original game/);
    await spectator.press("Watch");
    await spectator.battleUnderWay();
    assert.ok(await spectator.page.isHidden("#orders"));

    for (const [side, { x, y }] of Object.entries(GOALS)) {
        await spectator.sees(`#${side}-name`, bySide[side].name);
        assert.ok((await spectator.figures(side)).some((figure) => figure.x < x - 2 * NEAR_CELLS));
        await bySide[side].tell(`march ${x} ${y}`);
    }
    await arrival(spectator, bySide.defender, "attacker");
    await arrival(spectator, bySide.attacker, "defender");
    const winner = await retreat(bySide.attacker, spectator);
    await spectator.sees("#verdict", `${bySide[winner].name} wins`);
});

stockScenario("the page fights a stock game", { "match.mixed": "on" }, async ({ visit, startGame }) => {
    const player = await visit({ name: "Zoe" });
    const game = startGame("Ann");
    await player.sees("#list li", /Ann.*A seat is free/);
    await player.press("Join");
    await player.waitFor(({ session }) => session.mixed && session.setup);
    if (await player.read(({ session }) => session.side === "attacker"))
        await player.changeSetup(() => player.press("Swap sides"));
    await player.sees("#attacker-card", /Ann.*Ready/);
    await game.tell("say Have at you");
    await player.sees("#chat-log li", "Ann: Have at you");
    await player.press("To battle");
    await player.battleUnderWay();

    await player.press("All");
    await player.lookAt(GOALS.defender);
    await player.page.mouse.click(...(await player.spot(GOALS.defender)), { button: "right" });
    await game.tell(`march ${GOALS.attacker.x} ${GOALS.attacker.y}`);
    await arrival(player, game, "defender");
    await arrival(player, game, "attacker");
    await player.page.keyboard.type("\nYield\n");
    await gameSees(game, ({ chat }) => chat.includes("Yield"));
    const winner = await retreat(game, player);
    await player.sees("#verdict", winner === "defender" ? "Victory" : "Defeat");
});

stockScenario(
    "a kicked game is not said to have left",
    { "match.mixed": "on" },
    async ({ server, visit, startGame }) => {
        const player = await visit();
        startGame("Ann");
        await player.press("Join");
        await player.press("To battle");
        await player.battleUnderWay();
        await operate(server, "kick", { player: "Ann" });
        await player.sees("#story", "Ann was removed from the server.");
    },
);

// What every test shares. A test fails if a console complained, or if the server refused what it did not expect to.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Player, launchBrowser, startServer, until } from "./harness.js";

const browser = await launchBrowser();
after(() => browser.close());

/** Small, since headless Chromium draws every pixel on the processor. */
const WINDOW = { viewport: { width: 1060, height: 560 } };

/** `body` gets a server with `settings`, and `visit`, which brings a player to it: `beside` another, as a second tab. */
export function scenario(name, settings, body) {
    test(name, async () => {
        const server = await startServer({ "match.countdown_ticks": 0, ...settings });
        const players = [];
        const visit = async ({ url = server.url, device = WINDOW, name, prepare, beside } = {}) => {
            const player = await Player.visit(beside?.page.context() ?? browser, url, device, prepare);
            players.push(player);
            if (name) await player.page.fill("#name", name);
            return player;
        };
        try {
            await body({ server, visit });
            assert.deepEqual(
                players.flatMap(({ complaints, refusals }) => [...complaints, ...refusals]),
                [],
            );
        } catch (error) {
            for (const { complaints, refusals } of players) console.error(...complaints, ...refusals);
            throw error;
        } finally {
            await Promise.all(players.map((player) => player.close()));
            await server.stop();
        }
    });
}

/** Takes a refusal off a player's list. */
export function expectRefusal(player, code) {
    assert.deepEqual([...new Set(player.refusals.splice(0).map((refusal) => refusal.code))], [code]);
}

export async function playBot(player, { battle, swap } = {}) {
    await player.press("Play a bot");
    await player.sees("#setup-status", "is ready");
    if (battle) await player.chooseBattle(battle);
    if (swap) await player.changeSetup(() => player.press("Swap sides"));
    await player.press("To battle");
    await player.battleUnderWay();
}

export async function openRoom(player, name, isPrivate) {
    await player.press("New room");
    await player.page.fill("#create-room", name);
    await player.page.setChecked("#create-private", isPrivate);
    await player.page.keyboard.press("Enter");
    await player.sees("#setup-status", "Waiting for an opponent");
}

export async function inviteLink(player) {
    await player.press("Invite");
    await player.sees("#invite");
    const link = await player.page.inputValue("#invite-link");
    await player.page.keyboard.press("Escape");
    return link;
}

/** Ann and Bob, in a public room. Ann defends. `ann` and `bob` are for `visit`. */
export async function seatPair(visit, { ann: ofAnn, bob: ofBob } = {}) {
    const ann = await visit({ name: "Ann", ...ofAnn });
    await openRoom(ann, "Lists", false);
    const bob = await visit({ name: "Bob", ...ofBob });
    await bob.press("Join");
    await ann.sees("#attacker-card", "Bob");
    return [ann, bob];
}

export async function beginBattle([first, second]) {
    await first.press("Ready");
    await second.press("To battle");
    for (const player of [first, second]) await player.battleUnderWay();
    return [first, second];
}

export async function retreat(player) {
    await player.press("Retreat");
    await player.page.click("#confirm-yes");
    await player.sees("#verdict");
}

/** The next message with that op that `action` makes the page send. */
export async function sentBy(player, op, action) {
    const before = player.sent.length;
    await action();
    return until(`"${op}" to be sent`, () => player.sent.slice(before).find((message) => message.op === op));
}

export const troopButton = (player, name) => player.page.locator("#troops button", { hasText: name });

export const cellOf = (player, kind) =>
    player.read(({ session }, wanted) => {
        const cell = session.field.terrain.lastIndexOf(wanted);
        return { x: cell % 80, y: Math.floor(cell / 80) };
    }, kind);

export async function orderAt(player, cell) {
    await player.lookAt(cell);
    return sentBy(player, "order", async () =>
        player.page.mouse.click(...(await player.spot(cell)), { button: "right" }),
    );
}

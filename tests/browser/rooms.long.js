// Finding an opponent, agreeing a battle, and watching.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expectRefusal, inviteLink, openRoom, playBot, scenario } from "./fixture.js";
import { PROGRAM } from "./harness.js";

scenario("two pages join by invite link, and a result outlasts the other player", {}, async ({ visit }) => {
    const host = await visit({ name: "Host" });
    await openRoom(host, "Ours & no #1 else's", true);
    const guest = await visit({ url: await inviteLink(host) });
    await guest.sees("#join");
    const code = await guest.page.inputValue("#join-code");
    await guest.page.fill("#join-name", "Guest");
    await guest.page.fill("#join-code", "WRONG");
    await guest.press("Join");
    await guest.sees("#join .refusal", "That is not this room's join code.");
    expectRefusal(guest, "wrong_code");
    await guest.page.fill("#join-code", code);
    await guest.press("Join");
    await host.sees("#attacker-card", "Guest");

    await host.press("Ready");
    await guest.sees("#defender-card", "✓ Ready");
    await guest.press("To battle");
    await host.press("Auto-resolve");
    await host.press("Offer");
    await guest.sees("#hold", "Host offers");
    await guest.press("Auto-resolve");
    await guest.press("Settle it");
    await guest.press("Rematch");
    await host.sees("#result-news", "Guest wants a rematch");
    await guest.press("Leave");
    await host.sees("#result-news", "has left");
    await host.sees("#casualties", "Guest");
    await host.press("Change the battle");
    await host.sees("#setup-status", "Waiting for an opponent");
});

scenario("the setup is edited, within the budget and the rate allowance", {}, async ({ visit }) => {
    const player = await visit();
    const { page } = player;
    const setup = () => player.read(({ session }) => session.setup);
    await player.press("Quick match");
    await player.changeSetup(() => page.getByRole("combobox", { name: "Opponent" }).selectOption("lord"));
    await player.sees("#attacker-card", "Commander (lord)");
    await player.changeSetup(() => player.press("Blue bars"));
    await player.changeSetup(() => page.selectOption("#rules", "gog"));
    await player.changeSetup(() => page.locator("#attacker-card").getByLabel("Army size").selectOption("Smallest"));
    const { shields, rules, tiers } = await setup();
    assert.deepEqual({ shields, rules, tiers }, { shields: [5, 2], rules: "gog", tiers: [2, 4] });

    await player.changeSetup(() => page.click("#custom"));
    await player.press("Edit army");
    const { prices } = await setup();
    assert.notEqual(prices[0], 2, "a peasant is not at his original price");
    await player.sees("#editor-rows", `${prices[0]} each`);
    const knights = page.getByRole("spinbutton", { name: "Knights" });
    await knights.fill("9999");
    await player.sees("#editor-fault", "over your budget");
    assert.ok(await page.isDisabled("#editor-apply"));
    await knights.fill("-3");
    await player.press("More Knights");
    await player.changeSetup(() => player.press("Use this army"));
    assert.equal((await setup()).defender_army[6], 8);

    // Twenty dear messages are more than the allowance. Chat has a lower rate of its own, so only the last are chat.
    await player.read(({ session }) => Array.from({ length: 16 }, () => session.send({ op: "list_battles" })));
    await page.focus("#chat-text");
    await page.keyboard.type("1\n2\n3\n4\n");
    await page.locator("#chat-log li").nth(3).waitFor();
});

scenario("a page plays an ENet client", { "match.ticks_per_second": 2000 }, async ({ server, visit }) => {
    const player = await visit();
    await openRoom(player, "Lists", false);
    const address = `127.0.0.1:${server.ports.enet}`;
    const bot = promisify(execFile)(PROGRAM, ["bot", "--server", address, "--room", "Lists", "--json"], {
        timeout: 60000,
    });
    await player.press("To battle");
    await player.sees("#verdict");
    const { winner, hash } = await player.read(({ session }) => session.result);
    const told = JSON.parse((await bot).stdout);
    assert.deepEqual([told.winner, told.hash], [winner, hash]);
});

scenario("a spectator joins late, and sees the same field", { "match.ticks_per_second": 200 }, async ({ visit }) => {
    const player = await visit();
    await playBot(player);
    await player.waitFor(({ session }) => session.field.tick > 200);
    await player.page.keyboard.press("p");
    await player.sees("#hold", "Paused");
    const spectator = await visit();
    await spectator.press("Watch");
    await spectator.sees("#hold", "Paused");
    await player.sees("#battle-clock", "1 watching");
    const field = ({ session }) =>
        [...session.field.figures.values()].map(({ id, x, y, men, facing, activity }) => [
            id,
            x,
            y,
            men,
            facing,
            activity,
        ]);
    assert.deepEqual(await spectator.read(field), await player.read(field));
    assert.ok(await spectator.page.isHidden("#orders"));
    await spectator.page.keyboard.press("m");
    await player.press("Leave");
    await player.page.click("#confirm-yes");
    await spectator.sees("#verdict", "Commander (peasant) wins");
});

scenario("a replay pauses, seeks, changes speed and ends", { "match.ticks_per_second": 1000 }, async ({ visit }) => {
    const player = await visit();
    const { page } = player;
    await player.press("Play a bot");
    await player.press("To battle");
    await player.press("Lobby");
    await player.press("Replays");
    await player.press("Watch");
    await player.sees("#replay-bar");
    await page.keyboard.press("Space");
    await player.sees("#replay-play", "Play");
    const { width } = await page.locator("#replay-seek").boundingBox();
    const seek = async (share) => {
        await page.click("#replay-seek", { position: { x: width * share, y: 18 } });
        await player.waitFor(
            ({ session: { field, replay } }, to) => Math.abs(field.tick / replay.length - to) < 0.03,
            share,
        );
        return player.read(({ session: { field } }) => field.menOf("attacker") + field.menOf("defender"));
    };
    const late = await seek(0.9);
    assert.ok((await seek(0.1)) > late);
    assert.equal(await seek(0.9), late);
    await page.selectOption("#replay-speed", "400");
    await player.waitFor(({ session }) => session.replay.speed === 400);
    await player.press("Play");
    await player.sees("#verdict", "wins");
    await player.press("Back to the replay");
    await player.press("Leave");
    await player.sees("#play-bot");
});

scenario(
    "markup in names, titles and chat is shown as typed",
    { "match.countdown_ticks": 100000 },
    async ({ visit }) => {
        const [name, title, words] = [
            "<img src=x><b>&amp;\"'",
            "<script>a()</script> &lt;",
            "<i onclick=a()>hail</i> ⚔",
        ];
        const player = await visit({ name });
        await openRoom(player, title, false);
        const other = await visit();
        await other.sees("#list b", title);
        await other.sees("#list small", name);
        await other.press("Join");
        await other.sees("#room-name", title);
        await other.sees("#defender-card h3", name);
        await player.page.fill("#chat-text", words);
        await player.press("Send");
        await other.sees("#chat-log li", `${name}: ${words}`);
        await player.press("Ready");
        await other.press("To battle");
        await other.sees("#hold", "The battle begins in");
        await other.sees("#defender-name", name);
        await player.press("Leave");
        await player.page.click("#confirm-yes");
        await other.sees("#story", name);
        assert.equal(await other.page.locator("body :is(img, script, i)").count(), 0);
        await player.page.fill("#name", "é".repeat(40));
        assert.equal(await player.page.inputValue("#name"), "é".repeat(16));
    },
);

scenario(
    "the page works under a path prefix, and invites to the public address",
    { "web.public_url": "http://tiltyard.test/games/" },
    async ({ server, visit }) => {
        const url = `${server.url}games/`;
        const asked = [];
        const prepare = (page) =>
            ["request", "websocket"].forEach((event) => page.on(event, (each) => asked.push(each.url())));
        const player = await visit({ url, prepare });
        await openRoom(player, "Far", false);
        assert.equal(await inviteLink(player), "http://tiltyard.test/games/#room=Far");
        assert.deepEqual(
            asked.filter((each) => !each.replace(/^ws/, "http").startsWith(url)),
            [],
        );
    },
);

scenario("a room of another kind offers only what it allows", {}, async ({ visit }) => {
    const room = { kind: "relayed", phase: "battle", players: ["A", "B"], spectators: 0, title: "", open: false };
    const rooms = [
        { ...room, name: "Closed" },
        { ...room, name: "Refereed", watchable: true },
        { ...room, name: "Waiting", kind: "mixed", open: true },
    ];
    const prepare = (page) =>
        page.routeWebSocket(/ws$/, (socket) =>
            socket.connectToServer().onMessage((text) => {
                const message = JSON.parse(text);
                socket.send(message.op === "rooms" ? JSON.stringify({ ...message, rooms }) : text);
            }),
        );
    const player = await visit({ prepare });
    await player.sees("#list", "Original game");
    const buttons = await player.page.$$eval("#list li", (rows) =>
        rows.map((row) => [...row.querySelectorAll("button")].map((each) => each.textContent)),
    );
    assert.deepEqual(buttons, [[], ["Watch"], ["Join"]]);
});

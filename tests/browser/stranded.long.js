// A closed tab, a reload, a cut or a stale link leaves a way on.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { openCable } from "./cable.js";
import { beginBattle, expectRefusal, inviteLink, openRoom, playBot, retreat, scenario, seatPair } from "./fixture.js";
import { until } from "./harness.js";

const roomOf = (player) => player.waitFor(({ session }) => session.entered?.room);
const meets = (player, name) => player.waitFor(({ session }, wanted) => session.otherSeat?.name === wanted, name);

async function say(player, text) {
    await player.page.keyboard.type(`\n${text}\n`);
    await player.sees("#chat-log li", text);
}

async function quickMatch(player) {
    await player.press("Quick match");
    await player.sees("#setup-status");
    return player;
}

scenario("a browser whose tab was closed in a battle is led back to its seat", {}, async ({ visit }) => {
    const host = await visit({ name: "Host" });
    await openRoom(host, "Ours", true);
    const link = await inviteLink(host);
    const guest = await visit({ url: link });
    await guest.press("Join");
    await beginBattle([host, guest]);
    await guest.page.close();
    await host.sees("#hold", "has lost the connection");
    const again = await visit({ url: link, beside: guest });
    await again.press("Return to it");
    await again.waitFor(({ session }) => session.fighting && session.side === "attacker");

    await again.page.close();
    const unlinked = await visit({ beside: guest });
    await unlinked.sees("#kept-seats", "You were fighting in Ours.");
    await unlinked.press("Return");
    await unlinked.waitFor(({ session }) => session.fighting && session.room.hold === "none");
});

scenario("a second tab takes no friend's seat unasked, and is not matched with the first", {}, async ({ visit }) => {
    const host = await visit({ name: "Host" });
    await openRoom(host, "Ours", true);
    const tab = await visit({ url: await inviteLink(host), beside: host });
    await tab.sees("#join-own", "already has a seat");
    assert.equal(await tab.page.textContent("#join .primary"), "Return to it");
    await tab.press("Cancel");
    await host.press("Leave");
    for (const player of [host, tab]) await quickMatch(player);
    assert.notEqual(await roomOf(host), await roomOf(tab));
    await meets(await quickMatch(await visit()), "Host");
});

scenario("two who are left waiting for a quick match meet", {}, async ({ server, visit }) => {
    const cable = await openCable(server.ports.web);
    const ann = await quickMatch(await visit({ name: "Ann", url: cable.url }));
    const cat = await quickMatch(await visit({ name: "Cat" }));
    const bob = await quickMatch(await visit({ name: "Bob" }));
    await meets(ann, "Cat");
    await cat.press("Leave");
    await meets(ann, "Bob");
    await meets(bob, "Ann");

    await bob.press("Leave");
    await ann.sees("#setup-status", "Waiting for an opponent");
    const mend = cable.cut();
    await ann.sees("#trouble", "lost");
    await quickMatch(cat);
    mend();
    await meets(ann, "Cat");
    await beginBattle([ann, cat]);
});

scenario(
    "an invitation outlasts a reload, and its host's absence",
    { "match.resume_seconds": 1 },
    async ({ server, visit }) => {
        const cable = await openCable(server.ports.web);
        const host = await visit({ name: "Host", url: cable.url });
        await openRoom(host, "Ours", true);
        const { hash } = new URL(await inviteLink(host));
        await host.page.fill("#chat-text", "Sending it");
        await host.press("Send");
        await host.sees("#chat-log li");
        const mend = cable.cut();
        const guest = await visit({ url: server.url + hash });
        await guest.sees("#join");
        await guest.page.reload();
        await sleep(2000); // Twice as long as any other seat is kept.
        await guest.page.fill("#join-name", "Guest");
        await guest.press("Join");
        await guest.sees("#defender-card", /Host.*Away/);
        mend();
        await meets(host, "Guest");
    },
);

scenario("an old invitation does not lead into a stranger's room of the same name", {}, async ({ server, visit }) => {
    const host = await visit();
    await openRoom(host, "Ours", true);
    const url = await inviteLink(host);
    await host.page.close();
    await server.restart();
    const [stranger, guest] = [await visit(), await visit({ url })];
    for (const [isPrivate, code] of [
        [false, "no_such_room"],
        [true, "wrong_code"],
    ]) {
        await openRoom(stranger, "Ours", isPrivate);
        await guest.page.click("#join-play");
        await until("a refusal", () => guest.refusals.length);
        await guest.sees("#join .refusal", "has closed");
        expectRefusal(guest, code);
        await stranger.press("Leave");
    }
});

scenario(
    "a silent cut is warned of, and holds the battle before the usual time-out",
    { "web.timeout_seconds": 600 },
    async ({ server, visit }) => {
        const cable = await openCable(server.ports.web);
        const [ann, bob] = await beginBattle(
            await seatPair(visit, { ann: { url: cable.url, prepare: (page) => page.clock.install() } }),
        );
        await ann.page.clock.pauseAt(await ann.page.evaluate(() => Date.now() + 500));
        const mend = cable.cut({ silent: true });
        await bob.sees("#hold", "Ann has lost the connection. Waiting");
        await ann.page.clock.runFor(2000);
        await ann.sees("#trouble", "There is no word from the server");
        await ann.page.clock.resume();
        mend();
        await ann.hides("#trouble");
        await bob.waitFor(({ session }) => session.room.hold === "none");
    },
);

scenario("a reload keeps the pause, the groups and the chat", {}, async ({ visit }) => {
    const player = await visit({ name: "Ann" });
    const { keyboard } = player.page;
    await playBot(player);
    await player.page.locator("#troops button", { hasText: "Knights" }).click();
    const knights = await player.selection();
    await keyboard.press("Shift+Digit4");
    await say(player, "Hold");
    await keyboard.press("p");
    await player.sees("#hold", "Paused");
    const tick = await player.read(({ session }) => session.field.tick);
    await player.page.reload();
    await player.sees("#hold", "Paused by Ann");
    await keyboard.press("4");
    assert.deepEqual(await player.selection(), knights);
    await say(player, "Still");
    assert.deepEqual(await player.page.locator("#chat-log li").allTextContents(), ["Ann: Hold", "Ann: Still"]);
    assert.equal(await player.read(({ session }) => session.field.tick), tick);
});

scenario("chat reaches one who was away, and Leave reaches the server that was", {}, async ({ server, visit }) => {
    const cable = await openCable(server.ports.web);
    const [ann, bob] = await beginBattle(await seatPair(visit, { ann: { url: cable.url } }));
    let mend = cable.cut();
    await bob.sees("#hold", "Ann has lost the connection");
    await say(bob, "Where are you?");
    mend();
    await ann.sees("#chat-log li", "Bob: Where are you?");

    mend = cable.cut();
    await ann.sees("#trouble", "lost");
    await ann.press("Leave");
    await ann.page.click("#confirm-yes");
    await ann.sees("#play-bot");
    mend();
    await bob.sees("#story", "Ann left the field.");
});

scenario("one who was away too long is shown the result", { "match.resume_seconds": 1 }, async ({ server, visit }) => {
    const cable = await openCable(server.ports.web);
    const [ann, bob] = await beginBattle(await seatPair(visit, { ann: { url: cable.url } }));
    const mend = cable.cut();
    await bob.sees("#verdict", "Victory");
    await until("the replay", async () => (await (await fetch(`${server.url}api/matches`)).json()).length);
    mend();
    await ann.sees("#verdict", "Defeat");
    await ann.sees("#story", "Ann lost the connection, and did not come back in time.");
    expectRefusal(ann, "wrong_token");
});

scenario(
    "a replay keeps its place through a reload, and is left for good by Back",
    { "match.ticks_per_second": 500 },
    async ({ server, visit }) => {
        const player = await visit();
        const { page } = player;
        await playBot(player);
        await player.waitFor(({ session }) => session.field.tick > 1000);
        await retreat(player);
        await player.press("Lobby");
        await until("the match", async () => (await (await fetch(`${server.url}api/matches`)).json()).length);
        await page.getByRole("link", { name: "History" }).click();
        await page.getByRole("link", { name: "Watch" }).click();
        await player.press("Pause");
        await page.selectOption("#replay-speed", "200");
        await page.click("#replay-seek");
        const place = await player.waitFor(
            ({ session: { replay, replayPlace } }) =>
                !replay.seeking &&
                replayPlace.tick > 400 &&
                JSON.stringify(history.state) === JSON.stringify(replayPlace) &&
                replayPlace,
        );
        await page.reload();
        await player.waitFor(
            ({ session: { field, replay } }, { tick }) =>
                field.tick === tick && replay.speed === 200 && !replay.playing,
            place,
        );

        await page.goBack();
        await page.getByRole("link", { name: "Back to the lobby" }).click();
        await player.sees("#list", "No rooms are open");
        assert.equal(await player.read(({ session }) => session.screen), "lobby");
    },
);

scenario("after too many wrong codes the dialog says what happened, and the right one works", {}, async ({ visit }) => {
    const host = await visit();
    await openRoom(host, "Ours", true);
    const guest = await visit({ name: "Guest", url: await inviteLink(host) });
    await guest.sees("#join");
    const code = await guest.page.inputValue("#join-code");
    const join = async (typed) => {
        await guest.page.fill("#join-code", typed);
        await guest.page.click("#join-play");
    };
    const wasDismissed = () => guest.refusals.some(({ fatal }) => fatal);
    while (!wasDismissed()) {
        await join("WRONG");
        await guest.sees("#join .refusal", "not this room's join code");
    }
    await guest.sees("#join #trouble", "Too many of your messages were refused");
    assert.ok(await guest.inPlainView("#trouble"));
    await join(code);
    await guest.sees("#setup-status");
    assert.equal(await roomOf(guest), "Ours");
    guest.refusals.length = 0;
});

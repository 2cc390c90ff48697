// Keys and buttons do what was meant, and the screens hide nothing that matters.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { openCable } from "./cable.js";
import { beginBattle, expectRefusal, playBot, retreat, scenario, seatPair, sentBy } from "./fixture.js";
import { PHONE } from "./harness.js";
import { operate } from "./records.js";

const SMALL_PHONE = { ...PHONE, deviceScaleFactor: 1 };

scenario(
    "Space pauses after a dialog, and a pause hides neither an offer nor itself",
    {},
    async ({ server, visit }) => {
        const cable = await openCable(server.ports.web);
        const [ann, bob] = await beginBattle(await seatPair(visit, { bob: { url: cable.url } }));
        await ann.press("Auto-resolve");
        await ann.press("Offer");
        await ann.sees("#auto-resolve", "Withdraw offer");
        await ann.page.keyboard.press("Space");
        await bob.sees("#hold", /Paused by Ann.*Ann offers to auto-resolve/s);
        cable.cut();
        await ann.sees("#hold", /Bob has lost the connection.*Paused by Ann/s);
    },
);

scenario("two pauses at once make one, and cost one", {}, async ({ visit }) => {
    const pair = await beginBattle(await seatPair(visit));
    const [ann, bob] = pair;
    // Bob's key comes down just as Ann's pause reaches his page.
    await bob.read(({ session }) => {
        let pressed = false;
        session.connection.on("room_state", () => {
            if (!pressed) setTimeout(() => dispatchEvent(new KeyboardEvent("keydown", { key: " ", code: "Space" })));
            pressed = true;
        });
    });
    await ann.page.keyboard.press("Space");
    await bob.sees("#hold", "Paused by Ann");
    // Or it came down before, and his message crossed hers.
    await bob.read(({ session }) => session.send({ op: "pause", paused: true }));
    await bob.page.keyboard.type("\nMe too\n");
    await ann.sees("#chat-log li", "Me too");
    const state = await ann.read(({ session }) => [
        session.paused,
        ...session.room.seats.map((seat) => seat.pauses_left),
    ]);
    assert.deepEqual(state, [true, 2, 3]);
    await bob.press("Resume");
    await ann.waitFor(({ session }) => !session.paused);
});

scenario("letter shortcuts work on a Russian layout", {}, async ({ visit }) => {
    const player = await visit();
    const device = await player.page.context().newCDPSession(player.page);
    const press = (key, code) => device.send("Input.dispatchKeyEvent", { type: "keyDown", key, code });
    await playBot(player);
    await press("у", "KeyE");
    assert.equal((await player.selection()).length, (await player.figures("defender")).length);
    await sentBy(player, "charge", () => press("ь", "KeyM"));
});

scenario("the second half of a double click on To battle presses nothing", {}, async ({ visit }) => {
    const player = await visit();
    const { mouse } = player.page;
    const click = async (clickCount) => {
        await mouse.down({ clickCount });
        await mouse.up({ clickCount });
    };
    await player.press("Play a bot");
    await player.sees("#ready", "To battle");
    await player.page.hover("#ready");
    await click(1);
    await player.battleUnderWay();
    await player.page.hover("#retreat");
    await click(2);
    assert.ok(await player.page.isHidden("#confirm"));
    await click(1);
    await player.sees("#confirm", "Retreat?");
});

scenario("a phone shows unread chat, whole labels, and Leave beside the banner", {}, async ({ server, visit }) => {
    const cable = await openCable(server.ports.web);
    const [ann, bob] = await seatPair(visit, { ann: { url: cable.url, device: SMALL_PHONE } });
    const leaveStaysClear = async (button) => {
        const mend = cable.cut();
        await ann.sees("#trouble", "lost");
        assert.ok((await ann.inPlainView("#trouble")) && (await ann.inPlainView(button)));
        mend();
        await ann.hides("#trouble");
    };
    await leaveStaysClear("#leave-setup");
    await bob.page.fill("#chat-text", "Which map?");
    await bob.press("Send");
    await ann.sees("#go-to-chat .unread", "1");
    assert.ok(await ann.inPlainView("#go-to-chat"));
    await ann.page.tap("#go-to-chat");
    await ann.hides("#go-to-chat .unread");
    assert.ok(await ann.inPlainView("#chat-log li"));

    await bob.chooseBattle("Crown of the March");
    await bob.changeSetup(() => bob.press("Swap sides"));
    await beginBattle([bob, ann]);
    const labels = await ann.page.$$eval("#troops small:visible", (all) =>
        all.map((label) => [label.textContent, label.scrollWidth <= label.clientWidth]),
    );
    assert.ok(labels.length > 7);
    assert.deepEqual(
        labels.filter(([, whole]) => !whole),
        [],
    );
    await leaveStaysClear("#leave-battle");
});

scenario("a spectator takes a seat that comes free", {}, async ({ visit }) => {
    const [ann, bob] = await seatPair(visit);
    const cat = await visit({ name: "Cat" });
    await cat.press("Watch");
    await cat.sees("#setup-status", "You are watching");
    assert.ok(await cat.page.isHidden("#take-seat"));
    await bob.press("Leave");
    await cat.press("Take the seat");
    await ann.sees("#attacker-card", "Cat");
    await beginBattle([ann, cat]);
    await cat.page.reload();
    await cat.waitFor(({ session }) => session.fighting);
});

scenario(
    "a replay has its players' colours, a link, a file, and keys that outlast the slider",
    {},
    async ({ visit }) => {
        const player = await visit();
        const { page } = player;
        const colours = (viewer) => viewer.page.$$eval(".gauge div", (bars) => bars.map((bar) => bar.style.background));
        await player.press("Play a bot");
        await player.sees("#setup-status", "is ready");
        await player.changeSetup(() => player.press("Blue bars"));
        await player.press("To battle");
        await player.waitFor(({ session }) => session.field.tick > 400);
        const chosen = await colours(player);
        await retreat(player);
        await player.press("Watch replay");
        await player.press("Pause");
        await page.click("#replay-seek", { position: { x: 20, y: 18 } });
        assert.equal((await sentBy(player, "replay_control", () => page.keyboard.press("Space"))).action, "play");
        await player.press("Pause");

        const [download] = await Promise.all([page.waitForEvent("download"), page.click("#replay-download")]);
        assert.match(download.suggestedFilename(), /\.tyr$/);
        assert.ok(readFileSync(await download.path()).length > 100);
        await player.press("Share");
        await player.sees("#invite-title", "Share this replay");
        const friend = await visit({ url: await page.inputValue("#invite-link") });
        await friend.sees("#replay-bar");
        assert.deepEqual(await colours(friend), chosen);
    },
);

scenario("a kicked player is not said to have left", {}, async ({ server, visit }) => {
    const [ann, bob] = await beginBattle(await seatPair(visit));
    await operate(server, "kick", { player: "Bob" });
    await ann.sees("#story", "Bob was removed from the server.");
    await bob.sees("#reload");
    expectRefusal(bob, "kicked");
});

// A rated match, and the pages that show it.
import assert from "node:assert/strict";
import { SMALL, arriveWithAccount, inBattle, retreat } from "./contests.js";
import { scenario } from "./fixture.js";
import { NARROW, RATED, finish, meet, operate, register, untilListed } from "./records.js";

scenario("a rated match is on the ladder, and in a profile with its replay", {}, async ({ server, visit }) => {
    const ann = await arriveWithAccount(visit, "<i>Ann</i>");
    const bob = await arriveWithAccount(visit, "Bob");
    await ann.press("Rated match");
    await ann.sees("#setup-status", "Looking for an opponent");
    await bob.press("Rated match");
    await ann.sees("#notices", "A rated match");
    assert.ok(await bob.page.isDisabled("#assist"));
    for (const player of [ann, bob]) await player.page.click("#ready");
    await inBattle(bob);
    await retreat(bob, ann);
    await ann.sees("#notices", "Your rating is now 1662 (+162).");

    const { page } = await visit({ url: `${server.url}ladder.html`, device: SMALL });
    await page.locator("#standings").waitFor();
    assert.deepEqual(await page.locator("#rows tr").allTextContents(), ["1<i>Ann</i>1662?100", "2Bob1338?010"]);
    await page.getByRole("link", { name: "Bob" }).click();
    await page.locator("#matches li", { hasText: "Rated" }).waitFor();
    assert.match(await page.textContent("#games"), /^<i>Ann<\/i>.*Lost1338−162Watch$/);
    assert.match(await page.getAttribute("#rating-chart", "aria-label"), /from 1500 to 1338/);
    assert.ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"));
    await page.locator("#games").getByRole("link", { name: "Watch" }).click();
    await page.locator("#replay-bar").waitFor();
});

scenario("the ladder finds any part of a name, and an account that is not on it", {}, async ({ server, visit }) => {
    const player = await visit({ url: `${server.url}ladder.html` });
    const { page } = player;
    const pair = [await register(page, "Ann"), await register(page, "Old Bob")];
    await register(page, "Newcomer");
    await meet(pair, RATED);
    await finish(pair, pair[1]);
    await untilListed(server, 1);
    const find = async (text) => {
        await page.fill("#like", text);
        await player.press("Find");
    };
    await find("bob");
    await player.sees("#rows", /^2Old Bob1338\?010$/);
    await find("newcomer");
    await player.sees("#notice", "Newcomer has played no rated match yet.");
    await find("Nobody");
    await player.sees("#notice", "Nobody on the ladder has such a name.");
    assert.match(player.complaints.pop(), /404/);
});

scenario("long names widen none of the pages of past play", {}, async ({ server, visit }) => {
    const player = await visit({ url: `${server.url}ladder.html`, device: NARROW });
    const { page } = player;
    const names = ["W", "M"].map((letter) => letter.repeat(32));
    const pair = [await register(page, names[0]), await register(page, names[1])];
    await operate(server, "fixture", { players: names, name: "W".repeat(40) });
    for (const request of [RATED, { op: "join_room", room: "W".repeat(40) }]) {
        await meet(pair, request);
        await finish(pair, pair[1]);
    }
    await untilListed(server, 2);
    for (const [address, last] of [
        ["history.html", "#matches"],
        ["ladder.html", "#rows"],
        [`profile.html?name=${names[0]}`, "#matches"],
        ["tournaments.html", "#list"],
        ["tournaments.html?id=1", "#terms"],
    ]) {
        await page.goto(server.url + address);
        await player.sees(last, names[0]);
        assert.ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address);
    }
});

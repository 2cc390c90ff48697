// Nobody agrees to what they have not seen, and a result says what happened.
import assert from "node:assert/strict";
import { openCable } from "./cable.js";
import { beginBattle, playBot, retreat, scenario, seatPair } from "./fixture.js";
import { FASTEST } from "./records.js";

const SOLDIERS = ["Peasants", "Crossbowmen", "Macemen", "Swordsmen", "Pikemen", "Archers", "Knights"];
const SMALL_ARMY = [0, 0, 0, 0, 0, 50, 0];

const resize = (player, side, size) =>
    player.changeSetup(() => player.page.locator(`#${side}-card`).getByLabel("Army size").selectOption(size));

async function draft(player, counts) {
    await player.press("Edit army");
    for (const [type, name] of SOLDIERS.entries())
        await player.page.getByRole("spinbutton", { name, exact: true }).fill(String(counts[type]));
}

const hasArmy = (player, counts) =>
    player.waitFor(
        ({ session: { setup, side } }, wanted) => wanted.every((men, type) => setup[`${side}_army`][type] === men),
        counts,
    );

async function buy(player, counts) {
    await draft(player, counts);
    await player.press("Use this army");
    await hasArmy(player, counts);
}

/** The last row of a side's table, by its columns' titles. */
async function totalsOf(player, side) {
    const table = player.page.locator("#casualties table").nth(side === "attacker" ? 0 : 1);
    const [, ...titles] = await table.locator("thead th").allTextContents();
    const totals = await table.locator("tfoot td").allTextContents();
    return Object.fromEntries(titles.map((title, column) => [title, Number(totals[column])]));
}

scenario("a changed battle is shown before a rematch can be agreed", {}, async ({ visit }) => {
    const [ann, bob] = await beginBattle(await seatPair(visit));
    await retreat(bob);
    await ann.sees("#rematch", "Rematch");
    await bob.press("Change the battle");
    await bob.chooseBattle("Two Bridges");
    await resize(bob, "defender", "Smallest");
    await bob.press("Ready");
    await ann.sees("#result-news", "The next battle is not the same. Bob is ready.");
    await ann.press("See the new setup");
    await ann.sees("#setup-status", "Bob is ready.");
    assert.equal(await ann.page.inputValue("#map"), "two-bridges");
    assert.equal(ann.sent.filter(({ op }) => op === "ready").length, 1);

    await ann.press("To battle");
    await retreat(bob);
    const revision = await ann.read(({ session }) => session.setup.revision);
    await ann.press("Rematch");
    await bob.sees("#result-news", "Ann wants a rematch.");
    assert.deepEqual(
        ann.sent.findLast(({ op }) => op === "ready"),
        { op: "ready", revision },
    );
});

scenario("men for whom the original rules have no room are warned of, and not counted", {}, async ({ visit }) => {
    const [ann, bob] = await seatPair(visit);
    await ann.changeSetup(() => ann.page.selectOption("#rules", "gog"));
    await ann.changeSetup(() => ann.page.click("#custom"));
    // This army is too dear at the page's prices, but another client may choose the game's.
    await ann.changeSetup(() => ann.read(({ session }) => session.send({ op: "choose_rules", prices: "original" })));
    for (const player of [ann, bob]) await buy(player, [260, 50, 50, 50, 50, 100, 40]);
    await ann.sees("#setup-warning", "no room for all of your army: 84 of 600 men will not fight");
    await bob.sees("#setup-warning", "no room for all of the defender: 84 of 600 men will not fight");
    await beginBattle([ann, bob]);
    await retreat(bob);
    const { Came, Fell } = await totalsOf(bob, "defender");
    assert.deepEqual({ Came, Fell }, { Came: 516, Fell: 0 });
    await bob.sees("#casualty-notes", "no room for 84 more of the defender's men");
    await bob.sees("#casualty-notes", "Calculated losses did not fall");
});

scenario("a map's own siege army that loses men to the original rules is warned of too", {}, async ({ visit }) => {
    const player = await visit();
    await player.press("Play a bot");
    await player.chooseBattle("Greystone Keep");
    for (const side of ["attacker", "defender"]) await resize(player, side, "Large");
    await player.changeSetup(() => player.page.selectOption("#rules", "gog"));
    await player.sees("#setup-warning", "21 of 481 men will not fight");
    await player.changeSetup(() => player.page.selectOption("#rules", "fair"));
    await player.hides("#setup-warning");
});

scenario("a stalemate is counted down, and its losses are shown as calculated", FASTEST, async ({ visit }) => {
    const [ann, bob] = await seatPair(visit);
    await resize(ann, "attacker", "Smallest");
    await ann.press("Ready");
    await Promise.all([ann.sees("#hold", /Stalemate in 0:0\d, unless the armies fight/), bob.press("To battle")]);
    await ann.sees("#verdict", "Victory");
    const [weaker, stronger] = [await totalsOf(ann, "attacker"), await totalsOf(ann, "defender")];
    assert.deepEqual([weaker.Fell, stronger.Fell, weaker.Calculated], [0, 0, weaker.Came]);
    assert.ok(stronger.Calculated > 0 && stronger.Calculated + stronger.Left === stronger.Came);
    await ann.sees("#casualty-notes", "Calculated losses did not fall");

    await ann.press("Change the battle");
    await resize(ann, "attacker", "Standard");
    await ann.press("Ready");
    await bob.press("See the new setup");
    await bob.press("To battle");
    for (const player of [ann, bob]) await player.sees("#verdict", "A draw");
    assert.deepEqual(Object.keys(await totalsOf(ann, "attacker")), ["Came", "Fell", "Left"]);
});

scenario(
    "nobody fell in a battle that was auto-resolved at once",
    { "match.ticks_per_second": 5 },
    async ({ visit }) => {
        const player = await visit();
        await playBot(player);
        await player.press("Auto-resolve");
        await player.press("Settle it");
        await player.sees("#casualty-notes", "Calculated losses did not fall");
        for (const side of ["attacker", "defender"]) assert.equal((await totalsOf(player, side)).Fell, 0);
    },
);

scenario("a custom army is kept where it fits, and otherwise its owner is told", {}, async ({ server, visit }) => {
    const cable = await openCable(server.ports.web);
    const [ann, bob] = await seatPair(visit, { ann: { url: cable.url } });
    await ann.changeSetup(() => ann.page.click("#custom"));
    await buy(ann, SMALL_ARMY);
    await resize(bob, "attacker", "Large");
    await bob.sees("#defender-card footer", /^50 men/);

    const budget = await ann.read(({ session: { setup } }) => Math.floor(setup.defender_budget / setup.prices[0]));
    const peasants = [budget, 0, 0, 0, 0, 0, 0];
    await draft(ann, peasants);
    const mend = cable.cut();
    await ann.sees("#trouble", "lost");
    await ann.press("Use this army");
    await ann.sees("#setup-warning", "will be sent when the connection is back");
    mend();
    await hasArmy(ann, peasants);

    await resize(bob, "defender", "Smallest");
    await ann.sees("#setup-warning", /standard army in place of your own. It is \d+ over your budget/);
    await resize(bob, "defender", "Standard");
    await hasArmy(ann, peasants);
});

scenario("a custom army that a quick match puts aside is told of, and comes back", {}, async ({ visit }) => {
    const [ann, bob] = [await visit(), await visit()];
    await ann.press("Quick match");
    await ann.changeSetup(() => ann.page.click("#custom"));
    await buy(ann, SMALL_ARMY);
    await bob.press("Quick match");
    await ann.sees("#setup-warning", "standard army in place of your own. Custom armies are off.");
    await ann.page.click("#custom");
    await hasArmy(ann, SMALL_ARMY);
});

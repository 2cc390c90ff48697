// Coming back, and being turned away.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openCable } from "./cable.js";
import { expectRefusal, playBot, scenario, sentBy } from "./fixture.js";
import { startServer } from "./harness.js";

const seatOf = (player) => player.waitFor(({ session }) => session.fighting && session.entered.token);

async function stillCommands(player) {
    const tick = await player.read(({ session }) => session.field.tick);
    await player.press("All");
    await sentBy(player, "order", () => player.press("Column"));
    await player.waitFor(({ session }, before) => session.field.tick > before + 10, tick);
}

scenario("a reload resumes the battle", {}, async ({ visit }) => {
    const player = await visit();
    await playBot(player);
    const seat = await seatOf(player);
    await player.page.reload();
    assert.equal(await seatOf(player), seat);
    await stillCommands(player);
    assert.equal(await player.read(({ session }) => session.history.samples[0].tick), 0);
});

scenario("a lost connection is told, and mends by itself", {}, async ({ server, visit }) => {
    const cable = await openCable(server.ports.web);
    const player = await visit({ url: cable.url });
    await playBot(player);
    const seat = await seatOf(player);
    const mend = cable.cut();
    await player.sees("#trouble", "The connection to the server is lost.");
    mend();
    await player.page.locator("#trouble").waitFor({ state: "hidden" });
    await stillCommands(player);
    assert.equal(await seatOf(player), seat);
});

const folder = mkdtempSync(join(tmpdir(), "tiltyard-restart-"));
process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
const KEPT = { "server.data_dir": folder };

scenario("a restart is waited out, and a kick is final", KEPT, async ({ server, visit }) => {
    const player = await visit({ name: "Ann" });
    await playBot(player);
    const seat = await seatOf(player);
    await server.stop();
    await player.sees("#trouble", "The server is restarting.");
    expectRefusal(player, "shutting_down");
    const again = await startServer({ ...KEPT, "web.port": server.ports.web });
    try {
        await player.page.locator("#trouble").waitFor({ state: "hidden" });
        const admin = (path, body) =>
            fetch(`http://127.0.0.1:${again.ports.admin}/api/${path}`, {
                method: "POST",
                headers: { authorization: `Bearer ${readFileSync(join(folder, "admin.token"), "utf8").trim()}` },
                body: JSON.stringify(body),
            });
        await stillCommands(player);
        assert.equal(await seatOf(player), seat);
        assert.ok((await admin("kick", { player: "Ann", reason: "Rude" })).ok);
        await player.sees("#trouble", "Rude");
        await player.sees("#reload");
        expectRefusal(player, "kicked");
        player.complaints = player.complaints.filter((line) => !line.startsWith("WebSocket connection to"));
    } finally {
        await again.stop();
    }
});

scenario("a seat that is no longer kept leads to the lobby", { "match.resume_seconds": 0 }, async ({ visit }) => {
    const player = await visit();
    await player.press("Quick match");
    await player.sees("#setup-status");
    await player.page.reload();
    await player.sees("#toast", "Your seat is no longer kept");
    await player.sees("#play-bot");
    expectRefusal(player, "wrong_token");
});

scenario("a full server says so", { "limits.clients": 1 }, async ({ visit }) => {
    await (await visit()).sees("#list li");
    const late = await visit();
    await late.sees("#trouble", "The server is full.");
    assert.ok(await late.page.isDisabled("#play-bot"));
    expectRefusal(late, "server_full");
});

scenario("a version mismatch says so", {}, async ({ visit }) => {
    const prepare = (page) =>
        page.route("**/tables.js", async (route) => {
            const source = await (await route.fetch()).text();
            await route.fulfill({
                contentType: "text/javascript",
                body: source.replace(/VERSION = \d+/, "VERSION = 99"),
            });
        });
    const player = await visit({ prepare });
    await player.sees("#trouble", "your client version 99");
    await player.sees("#reload");
    expectRefusal(player, "version");
});

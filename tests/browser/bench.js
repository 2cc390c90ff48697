// Times the page's whole frame, with 80 figures and 100 missiles in view. Exits with 1 over the budget.
import { DESKTOP, Player, launchBrowser, startServer } from "./harness.js";

const BUDGET_MS = 8;
const FRAMES = 600;

/** Runs in the page. Every third frame also applies an update, as at 20 updates and 60 frames a second. */
async function measure({ session: { field }, battle }, frames) {
    const context = document.getElementById("field").getContext("2d");
    const drawFrame = battle.drawFrame.bind(battle);
    battle.drawFrame = () => {};
    battle.camera.lookAt({ x: 40, y: 40 }, 24);
    const place = (index) => ({ x: 21 + (index % 20) * 2, y: 33 + (Math.floor(index / 20) % 5) * 3 });
    const many = (length, event) =>
        Array.from({ length }, (_, index) => ({ id: index + 1, ...place(index), ...event(index) }));
    const shots = ["arrow", "bolt", "fire_arrow", "stone"];
    const figure = (index) => ({
        event: "figure",
        side: index % 2 ? "attacker" : "defender",
        type: index % 11,
        facing: index % 8,
        activity: "fighting",
        men: 1 + (index % 16),
    });
    field.apply({ tick: field.tick, events: many(80, figure) });
    battle.command.selectAll();

    const times = { script: [], painted: [] };
    for (let frame = 0; frame < frames; frame++) {
        await new Promise(requestAnimationFrame);
        const steps = many(frame % 18 ? 0 : 80, (index) => ({
            event: "step",
            y: place(index).y + (frame % 36 ? 1 : 0),
            facing: (frame + index) % 8,
        }));
        const launches = many(frame % 36 ? 0 : 100, (index) => ({
            event: "launch",
            shot: shots[index % 4],
            to_x: 40,
            to_y: 40,
            age: 0,
        }));
        const start = performance.now();
        if (frame % 3 === 0) field.apply({ tick: field.tick + 4, events: [...steps, ...launches] });
        drawFrame(start);
        times.script.push(performance.now() - start);
        // Copying from the canvas makes the browser carry out what it has only recorded so far.
        (await createImageBitmap(context.canvas, 0, 0, 1, 1)).close();
        times.painted.push(performance.now() - start);
    }
    return { times, figures: field.figures.size, missiles: field.missiles.size };
}

function summary(times) {
    const sorted = [...times].sort((a, b) => a - b);
    const at = (share) => sorted[Math.floor((sorted.length - 1) * share)];
    return { mean: times.reduce((a, b) => a + b) / times.length, median: at(0.5), p95: at(0.95), p99: at(0.99) };
}

const browser = await launchBrowser();
// A countdown that outlasts the run keeps the server from moving anything.
const server = await startServer({ "match.countdown_ticks": 100000, "match.map": "greystone-keep" });
try {
    const player = await Player.visit(browser, server.url, DESKTOP);
    await player.press("Play a bot");
    await player.press("To battle");
    await player.waitFor(({ battle }) => battle.camera.width > 1);
    const { times, figures, missiles } = await player.read(measure, FRAMES);
    console.log(`Chromium ${browser.version()}: ${figures} figures, ${missiles} missiles, ${FRAMES} frames`);
    for (const [name, samples] of Object.entries(times)) {
        const parts = Object.entries(summary(samples)).map(([label, ms]) => `${label} ${ms.toFixed(1)} ms`);
        console.log(`${name}: ${parts.join(", ")}`);
    }
    process.exitCode = summary(times.script).mean < BUDGET_MS ? 0 : 1;
} finally {
    await browser.close();
    await server.stop();
}

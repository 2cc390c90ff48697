// A real server on loopback, and players in headless Chromium, or in Firefox if TILTYARD_BROWSER=firefox.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import playwright from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const PROGRAM = join(process.env.TILTYARD_BUILD_DIR ?? join(ROOT, "build"), "tiltyard");
export const DESKTOP = { viewport: { width: 1280, height: 720 } };
export const PHONE = { viewport: { width: 360, height: 740 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true };

const IN_FIREFOX = process.env.TILTYARD_BROWSER === "firefox";
const PATIENCE_MS = 30000;
const ON_FREE_LOOPBACK_PORTS = {
    "server.address": "127.0.0.1",
    "enet.port": 0,
    "sigs.port": 0,
    "directplay.mode": "off",
    "web.requests_per_second": 10000,
    "log.level": "error",
};
/** Playwright's own preferences turn off updates, health reports and safe browsing. */
const FIREFOX_CALLS_NOBODY = {
    "network.captive-portal-service.enabled": false,
    "toolkit.telemetry.enabled": false,
    "telemetry.fog.test.localhost_port": -1,
    "dom.push.connection.enabled": false,
    "services.settings.server": "data:,#remote-settings-dummy/v1", // It counts only with MOZ_REMOTE_SETTINGS_DEVTOOLS.
    "network.dns.disabled": true, // For whatever a later version adds.
};

/** Returns the first truthy answer of `ask`. */
export async function until(what, ask, patience = PATIENCE_MS) {
    for (const deadline = Date.now() + patience; Date.now() < deadline; await sleep(40)) {
        const answer = await ask();
        if (answer) return answer;
    }
    throw new Error(`Gave up waiting for ${what}.`);
}

/** A port of 127.0.0.1 that no other test gets until this process ends: see tests/support/ports.h. */
async function reservePort() {
    for (let tried = 0; tried < 4000; tried++) {
        const port = 20000 + ((process.pid + tried) % 4000);
        const claim = createServer().listen(port, "127.0.0.254").unref();
        if (await once(claim, "listening").catch(() => false)) return port;
    }
    throw new Error("No port is left to reserve.");
}

async function serve(settings, readyFile) {
    const options = Object.entries(settings).flatMap(([name, value]) => ["--set", `${name}=${value}`]);
    rmSync(readyFile, { force: true });
    const child = spawn(PROGRAM, ["serve", "--ready-file", readyFile, ...options], {
        stdio: ["ignore", "ignore", "inherit"],
    });
    const exited = once(child, "exit");
    const kill = () => child.kill();
    process.once("exit", kill);
    const ports = JSON.parse(await until("the server", () => existsSync(readyFile) && readFileSync(readyFile, "utf8")));
    const end = async (signal) => {
        process.off("exit", kill);
        child.kill(signal);
        await exited;
    };
    return { child, ports, end };
}

export async function startServer(settings = {}) {
    const folder = mkdtempSync(join(tmpdir(), "tiltyard-browser-"));
    const readyFile = join(folder, "ready.json");
    const pagePorts = { "web.port": await reservePort(), "admin.port": await reservePort() };
    const all = { ...ON_FREE_LOOPBACK_PORTS, ...pagePorts, "server.data_dir": folder, ...settings };
    let running = await serve(all, readyFile);
    const { ports } = running;
    const restart = async (signal) => {
        await running.end(signal);
        running = await serve(all, readyFile);
    };
    return {
        ports,
        folder,
        url: `http://127.0.0.1:${ports.web}/`,
        signal: (name) => running.child.kill(name),
        /** Kills it with no warning, and starts it again where the pages will look for it. */
        crash: () => restart("SIGKILL"),
        restart: () => restart("SIGTERM"),
        async stop() {
            await running.end("SIGTERM");
            rmSync(folder, { recursive: true, force: true });
        },
    };
}

const onPath = (program) =>
    process.env.PATH.split(delimiter)
        .map((folder) => join(folder, program))
        .find(existsSync);

export function launchBrowser() {
    // Playwright's `firefox` needs a patched build. WebDriver BiDi drives Debian's.
    if (IN_FIREFOX)
        return playwright._bidiFirefox.launch({
            executablePath: onPath("firefox-esr"),
            firefoxUserPrefs: FIREFOX_CALLS_NOBODY,
            env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
        });
    return playwright.chromium.launch({
        executablePath: process.env.TILTYARD_CHROMIUM || onPath("chromium"),
        args: ["--disable-gpu", "--disable-quic"],
    });
}

/** Calls `note` with what the page sends, and at least the errors that it receives. BiDi has no event for frames. */
async function watchSockets(page, note) {
    page.on("websocket", (socket) => {
        socket.on("framesent", ({ payload }) => note(true, payload));
        socket.on("framereceived", ({ payload }) => note(false, payload));
    });
    if (!IN_FIREFOX) return;
    await page.exposeFunction("noteFrame", note);
    await page.addInitScript(() => {
        window.WebSocket = class extends WebSocket {
            constructor(url) {
                super(url);
                this.addEventListener(
                    "message",
                    ({ data }) => data.includes('"error"') && window.noteFrame(false, data),
                );
            }
            send(text) {
                void window.noteFrame(true, text);
                super.send(text);
            }
        };
    });
}

/** One visitor, with storage of their own. It acts through the mouse and keys, and only reads the page's state. */
export class Player {
    /** Errors and warnings in the console. */
    complaints = [];
    sent = [];
    /** Every `error` message from the server. */
    refusals = [];

    /** Given a context for `browser`, it is a tab in that. */
    static async visit(browser, url, device = DESKTOP, prepare = async () => {}) {
        const player = new Player();
        const page = await ((await browser.newContext?.(device)) ?? browser).newPage();
        player.page = page;
        page.setDefaultTimeout(PATIENCE_MS);
        page.on("console", (line) => ["error", "warning"].includes(line.type()) && player.complaints.push(line.text()));
        page.on("pageerror", (error) => player.complaints.push(error.stack));
        await watchSockets(page, (isSent, text) => {
            const message = JSON.parse(text);
            if (isSent) player.sent.push(message);
            else if (message.op === "error") player.refusals.push(message);
        });
        await prepare(page);
        await page.goto(url);
        return player;
    }

    close() {
        return this.page.context().close();
    }

    /** Runs `look` in the page, with the exports of its main module. */
    read(look, argument) {
        return this.page.evaluate(`import("./main.js").then((app) => (${look})(app, ${JSON.stringify(argument)}))`);
    }

    waitFor(look, argument, patience) {
        return until(String(look), () => this.read(look, argument), patience);
    }

    sees(selector, text) {
        return this.page.locator(selector, { hasText: text }).first().waitFor();
    }

    hides(selector) {
        return this.page.locator(selector).waitFor({ state: "hidden" });
    }

    /** Whether all of it is in the window, with nothing on top. */
    inPlainView(selector) {
        return this.page.locator(selector).evaluate((element) => {
            const { left, right, top, bottom } = element.getBoundingClientRect();
            const [x, y] = [(left + right) / 2, (top + bottom) / 2];
            const points = [
                [left + 1, y],
                [right - 1, y],
                [x, top + 1],
                [x, bottom - 1],
            ];
            // Banners let clicks through, and would be missed.
            const sheet = new CSSStyleSheet();
            sheet.replaceSync("* { pointer-events: auto !important }");
            document.adoptedStyleSheets = [sheet];
            const seen = points.every((point) => element.contains(document.elementFromPoint(...point)));
            document.adoptedStyleSheets = [];
            return seen;
        });
    }

    /** A click waits for the button that it found first, so it must not find a namesake on a screen that is going. */
    press(name) {
        const usable = this.page.locator(":not(:disabled, [inert] *)");
        return this.page.getByRole("button", { name, exact: true }).and(usable).click();
    }

    async chooseBattle(title) {
        await this.page.selectOption("#map", { label: title });
        await this.waitFor(({ session }, wanted) => session.setup.title === wanted, title);
    }

    /** Does something that changes the setup, and waits until it has. */
    async changeSetup(action) {
        const before = await this.waitFor(({ session }) => session.setup?.revision);
        await action();
        await this.waitFor(({ session }, revision) => session.setup.revision > revision, before);
    }

    async battleUnderWay() {
        await this.waitFor(
            ({ session, battle }) => session.battle && session.field.tick > 0 && battle.camera.width > 1,
        );
    }

    figures(side) {
        return this.read(({ session }, wanted) => session.field.figuresOf(wanted), side);
    }

    selection() {
        return this.read(({ battle }) => battle.command.chosen.map(({ id }) => id));
    }

    camera() {
        return this.read(({ battle: { camera } }) => ({ x: camera.x, y: camera.y, zoom: camera.zoom }));
    }

    /** Where a cell is drawn, as arguments for the mouse. */
    async spot({ x, y }) {
        const point = await this.read(({ session, battle }, at) => battle.camera.toScreen(session.field.project(at)), {
            x,
            y,
        });
        const box = await this.page.locator("#field").boundingBox();
        return [box.x + point.x, box.y + point.y];
    }

    /** Brings a cell to the middle of the screen, with the minimap. */
    async lookAt({ x, y }) {
        const box = await this.page.locator("#minimap").boundingBox();
        await this.page.mouse.click(box.x + (box.width * x) / 80, box.y + (box.height * y) / 80);
    }
}

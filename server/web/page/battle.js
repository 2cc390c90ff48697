/** The battle screen: the field, the camera, and the loop that draws them. */
import { Alarm } from "./alarm.js";
import { Camera } from "./camera.js";
import { Command } from "./command.js";
import { byId, clamp, setText } from "./dom.js";
import { centreOf } from "./field.js";
import { Hud } from "./hud.js";
import { Keyboard } from "./keyboard.js";
import { drawOverview } from "./overview.js";
import { FieldPointer, steerByMinimap } from "./pointer.js";
import { Renderer } from "./renderer.js";
import { ReplayBar } from "./replay.js";
import { TROOPS, isSoldier, strengthsOf } from "./tables.js";

/**
 * @import { Ground } from "./ground.js"
 * @import { Session } from "./session.js"
 */

/** The panels, the minimap and a field behind a result need not follow every frame. */
const PANELS_MS = 100;
const LONGEST_FRAME_MS = 100;
const ZOOM_STEP = 1.35;
/** From the pointer, in pixels. */
const TIP_GAP = 26;
const OPENING_ZOOM = { least: 13, most: 26 };
/** Room round the figures that the opening view takes in, in cells. */
const OPENING_MARGIN = 8;
/** How far the opening view leans from a player's army towards the enemy, as a share of the screen. */
const OPENING_LEAN = 0.2;

export class BattleScreen {
    camera = new Camera();
    command;
    #canvas = byId("field", HTMLCanvasElement);
    #minimap = byId("minimap", HTMLCanvasElement);
    #session;
    #ground;
    #renderer;
    #pointer;
    #keyboard;
    #hud;
    #replayBar;
    #alarm;
    #showing = false;
    #needsOpeningView = true;
    #frameRequest = 0;
    #frameAt = 0;
    #panelsAt = 0;

    /** @param {Session} session @param {Ground} ground */
    constructor(session, ground) {
        this.#session = session;
        this.#ground = ground;
        this.command = new Command(session);
        this.#renderer = new Renderer(this.#canvas, this.camera, ground);
        this.#pointer = new FieldPointer(this.#canvas, this.camera, this.command);
        this.#keyboard = new Keyboard(this.camera, this.command);
        this.#hud = new Hud(session, this.command);
        this.#replayBar = new ReplayBar(session);
        this.#alarm = new Alarm(session, this.camera);
        steerByMinimap(this.#minimap, this.camera, this.command);
        byId("zoom-in").onclick = () => this.camera.zoomBy(ZOOM_STEP);
        byId("zoom-out").onclick = () => this.camera.zoomBy(1 / ZOOM_STEP);
        byId("find").onclick = () => this.#findTroops();
        session.connection.on("snapshot", ({ tick }) => {
            // A seek, or a return after a lost connection, keeps the view and the selection.
            if (this.#showing && (tick || session.replay)) return;
            this.#needsOpeningView = true;
            this.command.reset();
            this.#start();
        });
    }

    /** Follows a change in the session. */
    update() {
        if (this.#session.screen !== "battle") {
            cancelAnimationFrame(this.#frameRequest);
            this.#showing = false;
        } else {
            this.#updatePanels();
        }
    }

    #start() {
        if (this.#showing) return;
        this.#showing = true;
        const loop = () => {
            this.#frameRequest = requestAnimationFrame(loop);
            this.drawFrame(performance.now());
        };
        this.#frameRequest = requestAnimationFrame(loop);
    }

    /** Everything that one frame takes. @param {number} now As performance.now(). */
    drawFrame(now) {
        const { field, liveries, result, room } = this.#session;
        const panelsDue = now - this.#panelsAt >= PANELS_MS;
        if (result && !panelsDue) return;
        this.camera.resize(this.#canvas.clientWidth, this.#canvas.clientHeight);
        if (this.#needsOpeningView) this.#showOpeningView();
        this.#keyboard.advance(Math.min(now - this.#frameAt, LONGEST_FRAME_MS));
        this.#frameAt = now;
        field.advance(now, !result && room?.hold === "none");
        this.#renderer.draw(field, liveries, this.command, now);
        if (!panelsDue) return;
        this.#panelsAt = now;
        drawOverview(this.#minimap, this.#ground, field, liveries, this.camera, this.#alarm.place);
        this.#updatePanels();
    }

    #updatePanels() {
        this.#hud.update();
        this.#replayBar.update();
        this.#alarm.update();
        this.#describeHover();
    }

    /** A player sees their own army with the enemy's way open; anyone else sees as much of both as is readable. */
    #showOpeningView() {
        const { camera } = this;
        const all = [...this.#session.field.figures.values()];
        const { own } = this.command;
        const shown = own.length ? own : all;
        this.#needsOpeningView = false;
        if (!shown.length) return;
        const [xs, ys] = [shown.map(({ x }) => x), shown.map(({ y }) => y)];
        const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
        const fitting = Math.min(
            camera.width / (right - left + OPENING_MARGIN),
            camera.height / (bottom - top + OPENING_MARGIN),
        );
        const zoom = clamp(fitting, own.length ? OPENING_ZOOM.least : 0, OPENING_ZOOM.most);
        const middle = { x: (left + right + 1) / 2, y: (top + bottom + 1) / 2 };
        const spare = Math.max(camera.height / zoom - (bottom - top + OPENING_MARGIN), 0) / 2;
        const lean = own.length ? Math.min(spare, (OPENING_LEAN * camera.height) / zoom) : 0;
        camera.lookAt(
            {
                x: middle.x,
                y: middle.y + Math.sign(centreOf(all).y - middle.y) * lean,
            },
            zoom,
        );
    }

    #findTroops() {
        const { chosen, own } = this.command;
        const figures = [chosen, own, [...this.#session.field.figures.values()]].find(({ length }) => length);
        if (figures) this.camera.lookAt(centreOf(figures));
    }

    #describeHover() {
        const { hover } = this.#pointer;
        const figure = hover && this.#pointer.figureAt(hover);
        const tip = byId("tip");
        const friend = figure?.side === this.#session.side;
        const aiming = this.command.aimingFire || (figure && !friend && this.command.chosen.length);
        this.#canvas.style.cursor = aiming ? "crosshair" : friend ? "pointer" : "";
        tip.hidden = !figure;
        if (!hover || !figure) return;
        const count = isSoldier(figure.type)
            ? `${figure.men} ${figure.men === 1 ? "man" : "men"}`
            : `crew of ${figure.men}`;
        const whose = friend ? "yours" : figure.side;
        setText(tip, `${TROOPS[figure.type].name}, ${count} (${whose})\n${strengthsOf(figure.type)}`);
        const half = tip.offsetWidth / 2;
        tip.style.left = `${clamp(hover.x, half, this.camera.width - half)}px`;
        const fitsBelow = hover.y + TIP_GAP + tip.offsetHeight < this.camera.height;
        tip.style.top = `${fitsBelow ? hover.y + TIP_GAP : hover.y - TIP_GAP - tip.offsetHeight}px`;
    }
}

/** The whole field on a small square canvas: the minimap, and the preview in the setup. */
import { contextOf } from "./dom.js";
import { BREACH_COLOUR } from "./effect-art.js";
import { INK } from "./paint.js";
import { FIELD_SIZE, isEngine } from "./tables.js";

/**
 * @import { Camera } from "./camera.js"
 * @import { Field } from "./field.js"
 * @import { Ground } from "./ground.js"
 * @import { Liveries } from "./heraldry.js"
 */

/**
 * @param {HTMLCanvasElement} canvas @param {Ground} ground @param {Field} field @param {Liveries} liveries
 * @param {Camera} [camera] Its view is outlined.
 * @param {import("./protocol.js").Point | null} [alarm] It is ringed.
 */
export function drawOverview(canvas, ground, field, liveries, camera, alarm) {
    const context = contextOf(canvas);
    const scale = canvas.width / FIELD_SIZE;
    ground.show(field);
    context.setTransform(scale, 0, 0, scale, 0, 0);
    context.drawImage(ground.picture(scale), 0, 0, FIELD_SIZE, FIELD_SIZE);
    context.fillStyle = "#ff8a1e";
    for (const { x, y } of ground.fires) context.fillRect(x, y, 1, 1);
    context.fillStyle = BREACH_COLOUR;
    for (const { x, y } of ground.breaches) context.fillRect(x - 1, y - 1, 3, 3);
    context.strokeStyle = INK;
    context.lineWidth = 0.25;
    for (const { x, y, side, type } of field.figures.values()) {
        const radius = isEngine(type) ? 1.3 : camera ? 0.85 : 0.6;
        context.beginPath();
        if (side === "attacker") context.arc(x + 0.5, y + 0.5, radius, 0, 2 * Math.PI);
        else context.rect(x + 0.5 - radius, y + 0.5 - radius, 2 * radius, 2 * radius);
        context.fillStyle = liveries[side].colour;
        context.fill();
        context.stroke();
    }
    if (!camera) return;
    const corner = camera.toField({ x: 0, y: 0 });
    context.strokeStyle = "#ffffff";
    context.lineWidth = 0.6;
    context.strokeRect(corner.x, corner.y, camera.width / camera.zoom, camera.height / camera.zoom);
    if (!alarm) return;
    context.strokeStyle = "#ff3b1e";
    context.lineWidth = 1.2;
    context.beginPath();
    context.arc(alarm.x, alarm.y, 6, 0, 2 * Math.PI);
    context.stroke();
}

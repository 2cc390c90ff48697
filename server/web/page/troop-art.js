/**
 * The eleven troop types. Soldiers are miniatures that face right, with their feet at the origin; engines are
 * seen from above and face up. The attacker has round bases and plain coats, the defender square bases and a cross.
 */
import { DARK_WOOD, INK, IRON, STEEL, UNITS, WOOD, line, newCanvas, oval, patch, rod, shape } from "./paint.js";
import { TROOPS, isEngine } from "./tables.js";

/**
 * @import { Context } from "./paint.js"
 * @import { Livery } from "./heraldry.js"
 * @typedef {"stand" | "stride" | "pass" | "strike"} Pose
 * @typedef {(context: Context, livery: Livery, pose: Pose) => void} Painter
 * @typedef {{hat: string, hatColour: string, swing: number, weapon: (context: Context) => void}} Kit
 *     The weapon is drawn round the hand, and turns by `swing` radians to strike.
 */

const SKIN = "#efc49a";

/** @type {Record<Pose, string>} */
const LEGS = {
    stand: "M-4 -11V0M4 -11V0",
    stride: "M-2 -11L-8 -1M2 -11L8 0",
    pass: "M-2 -11L0 -2M2 -11L1 0",
    strike: "M-3 -11L-8 0M3 -11L7 0",
};

/** @type {Record<string, Kit>} */
const KITS = {
    peasants: {
        hat: "M-12 -34L0 -44L12 -34Z",
        hatColour: "#e6cf85",
        swing: 1.1,
        weapon(context) {
            rod(context, "M0 16V-16M-5 -27V-17H5V-27M0 -17V-28", "#d9b878", 1.8);
        },
    },
    crossbowmen: {
        hat: "M-11 -33L-7 -36Q0 -47 7 -36L11 -33Z",
        hatColour: IRON,
        swing: -0.2,
        weapon(context) {
            line(context, "M7 -10L-3 0L7 10", "#fff", 1);
            rod(context, "M-15 1L15 0", DARK_WOOD, 3.4);
            rod(context, "M7 -10Q17 0 7 10", STEEL, 2.4);
        },
    },
    macemen: {
        hat: "M-7 -33Q-8 -42 0 -42Q8 -42 7 -35Z",
        hatColour: DARK_WOOD,
        swing: 1.3,
        weapon(context) {
            rod(context, "M0 4L3 -12", WOOD, 2.6);
            shape(context, "M4 -27l3 5l6 -2l-2 5l4 4l-6 1l0 6l-5 -4l-5 4l0 -6l-6 -1l4 -4l-2 -5l6 2Z", STEEL);
            patch(context, oval(4, -17, 3.5), IRON);
        },
    },
    swordsmen: {
        hat: "M-7 -27V-41H7V-27ZM-1 -35H7",
        hatColour: STEEL,
        swing: 1.4,
        weapon(context) {
            shape(context, "M-1 -3L1 -24L4 -29L6 -23L4 -3Z", "#ffffff");
            rod(context, "M-4 -3L7 -2M1 -2V4", "#e0b040", 1.8);
        },
    },
    pikemen: {
        hat: "M-7 -33L0 -48L7 -33Z",
        hatColour: STEEL,
        swing: 1.35,
        weapon(context) {
            rod(context, "M0 18L2 -34", DARK_WOOD, 1.8);
            shape(context, "M2 -46L5.5 -35L2 -31L-1.5 -35Z", STEEL);
        },
    },
    archers: {
        hat: "M2 -28L-8 -26L-8 -36L-13 -44L0 -42Q7 -41 7 -36L0 -36Z",
        hatColour: "#2f6b34",
        swing: -0.5,
        weapon(context) {
            line(context, "M0 -21V17", "#fff", 1.1);
            rod(context, "M0 -21Q17 -2 0 17", "#f0d9a0", 2.4);
        },
    },
};

/** @param {Context} context @param {Livery} livery @param {string} cloth @param {string} cross */
function wear(context, livery, cloth, cross) {
    shape(context, cloth, livery.colour);
    if (livery.side === "defender") line(context, cross, livery.trim, 2.6);
}

/** @param {Context} context @param {Livery} livery @param {Pose} pose @param {string} key */
function footSoldier(context, livery, pose, key) {
    const kit = KITS[key];
    rod(context, LEGS[pose], "#5b4a3a", 3.4);
    wear(context, livery, "M-8 -27Q0 -31 8 -27L10 -9H-10Z", "M0 -25V-12M-6 -20H6");
    shape(context, oval(0, -33, 6.3), SKIN);
    patch(context, oval(3, -32.5, 1), INK);
    shape(context, kit.hat, kit.hatColour);
    if (key === "swordsmen") {
        shape(context, "M-17 -26H-3V-17Q-3 -9 -10 -5Q-17 -9 -17 -17Z", STEEL);
        patch(context, oval(-10, -18, 3), livery.colour);
    }
    context.translate(11, -19);
    if (pose === "strike") context.rotate(kit.swing);
    kit.weapon(context);
    shape(context, oval(0, 0, 2.4), SKIN);
}

/** @type {Painter} */
function knight(context, livery, pose) {
    const hide = "#f1ece0";
    const stretched = pose === "stride" || pose === "strike";
    rod(
        context,
        stretched ? "M-12 -10L-19 -1M-8 -10L-12 0M8 -10L13 0M12 -11L20 -4" : "M-13 -10V0M-8 -10V0M7 -10V0M12 -10V0",
        hide,
        2.4,
    );
    rod(context, "M-16 -21Q-22 -19 -21 -10", DARK_WOOD, 2.4);
    shape(context, "M6 -23L12 -36L14 -40L16 -35L25 -27L22 -23L16 -26L15 -16Z", hide);
    wear(context, livery, "M-17 -20Q-16 -25 -8 -24H9L16 -19V-8H-17Z", "M-1 -21V-11M-12 -16H11");
    shape(context, "M-8 -23L-7 -37H3L4 -23Z", STEEL);
    shape(context, "M-3 -47Q-9 -56 -14 -46Q-8 -49 -5 -44Z", livery.colour);
    shape(context, "M-7 -36V-47H4V-36ZM-1 -42H4", STEEL);
    context.translate(3, -29);
    context.rotate(pose === "strike" ? 1.5 : 0.5);
    rod(context, "M0 8V-28", "#f0d9a0", 1.6);
    shape(context, "M0 -27L-11 -22L0 -18Z", livery.colour);
}

/** @type {Painter} */
function oil(context, livery) {
    rod(context, "M-15 0L-12 -30H12L15 0", WOOD, 2.6);
    shape(context, "M-8 0Q-9 -7 -4 -9L0 -4L4 -10Q10 -6 8 0Z", "#ff9a26");
    shape(context, "M-12 -22Q-17 -5 0 -5Q17 -5 12 -22Z", "#33343a");
    shape(context, oval(0, -22, 12, 4.5), "#e8a317");
    wear(context, livery, "M-8 -42H8V-30H-8Z", "M0 -40V-32M-5 -36H5");
}

/** @param {Context} context @param {number} halfWidth */
function wheels(context, halfWidth) {
    for (const x of [-halfWidth - 9, halfWidth]) shape(context, `M${x} -40h9v24h-9ZM${x} 16h9v24h-9Z`, "#3c2a17");
}

/** @type {Painter} */
function catapult(context, livery, pose) {
    wheels(context, 30);
    rod(context, "M-25 -44V44M25 -44V44M-25 -36H25M-25 40H25", WOOD, 8);
    rod(context, "M-25 -4H25", "#d9c797", 10);
    const cup = pose === "strike" ? -36 : 32;
    rod(context, `M0 -4V${cup}`, DARK_WOOD, 7);
    shape(context, oval(0, cup, 13), DARK_WOOD);
    if (pose !== "strike") shape(context, oval(0, cup, 8), "#b9bcc0");
    wear(context, livery, "M-22 -32H22V-14H-22Z", "M0 -29V-17M-17 -23H17");
}

/** @type {Painter} */
function tower(context, livery) {
    wheels(context, 42);
    shape(context, "M-44 -44H44V46H-44Z", DARK_WOOD);
    shape(context, "M-33 -33H33V35H-33ZM-33 -16H33M-33 1H33M-33 18H33", "#c79a5b");
    for (const y of [-44, -8, 30]) shape(context, `M-46 ${y}h15v17h-15ZM31 ${y}h15v17h-15Z`, WOOD);
    shape(context, "M-22 -57H22V-30H-22ZM-11 -57V-30M0 -57V-30M11 -57V-30", "#dcb877");
    wear(context, livery, "M-18 -14H18V22H-18Z", "M0 -10V18M-14 4H14");
}

/** @type {Painter} */
function ram(context, livery, pose) {
    const tip = pose === "strike" ? -64 : -52;
    wheels(context, 25);
    rod(context, `M0 ${tip + 104}V${tip + 8}`, DARK_WOOD, 12);
    shape(context, `M-10 ${tip + 14}V${tip + 2}L0 ${tip - 6}L10 ${tip + 2}V${tip + 14}Z`, STEEL);
    shape(context, "M-28 -34H0V42H-28ZM-28 -20H0M-28 28H0", "#c79a5b");
    shape(context, "M0 -34H28V42H0ZM0 -20H28M0 28H28", "#8f6533");
    wear(context, livery, "M-28 -8H28V16H-28Z", "M0 -5V13M-22 4H22");
}

/** @type {Record<string, Painter>} */
const PAINTERS = { knights: knight, catapults: catapult, towers: tower, rams: ram, oil };

/** @param {Context} context @param {number} type @param {Livery} livery @param {Pose} pose */
export function paintTroop(context, type, livery, pose) {
    const { key } = TROOPS[type];
    context.save();
    if (key in KITS) footSoldier(context, livery, pose, key);
    else PAINTERS[key](context, livery, pose);
    context.restore();
}

/** @param {Context} context @param {Livery} livery */
export function paintBase(context, livery) {
    context.scale(1, 0.8);
    shape(context, livery.side === "attacker" ? oval(0, 0, 16) : "M-16 -15H16V15H-16Z", livery.colour);
    patch(context, livery.side === "attacker" ? oval(0, 0, 11) : "M-11 -10H11V10H-11Z", "#00000048");
}

/** The tip on the edge of a base. @param {Context} context @param {number} facing */
export function paintFacing(context, facing) {
    context.scale(1, 0.8);
    context.rotate((facing * Math.PI) / 4);
    shape(context, "M-7 -13L0 -25L7 -13Z", "#fffbe8");
}

/** What is left where a figure fell. @param {Context} context @param {number} type @param {Livery} livery */
export function paintRemains(context, type, livery) {
    context.globalAlpha = 0.6;
    if (isEngine(type)) {
        rod(context, "M-30 -20L26 -8M-20 24L14 -28M-4 28L32 12", DARK_WOOD, 7);
        return;
    }
    patch(context, oval(0, 2, 15, 9), "#3a2a1880");
    rod(context, "M-14 8L14 -7", IRON, 1.4);
    shape(context, "M-9 -6L3 -8L6 0Q5 6 0 8Q-7 5 -9 -6Z", livery.colour);
}

/** A picture of a type for lists and buttons. @param {number} type @param {Livery} livery */
export function troopIcon(type, livery, size = 64) {
    const context = newCanvas(size);
    const scale = size / (UNITS * (isEngine(type) ? 3.2 : 1.7));
    context.translate(size / 2, size * (isEngine(type) ? 0.53 : 0.95));
    context.scale(scale, scale);
    paintTroop(context, type, livery, "stand");
    context.canvas.className = "troop";
    return context.canvas;
}

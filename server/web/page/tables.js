/** Figures and names that the page shares with the server. A test compares them with the C tables. */

export const PROTOCOL_VERSION = 1;
export const FIELD_SIZE = 80;
export const SOLDIER_TYPES = 7;
export const MOST_MACHINES = 9;
export const MOST_OF_A_TYPE = 32767;
export const FLIGHT_TICKS_PER_CELL = 8;
export const MOST_TICKS = 16777215;
export const MOST_HOPS = 3;
export const PAGE_LENGTH = 50;
export const MESSAGE_BURST = 150;
export const SWAP_SIDES_CLICK = 4;
export const FORMATIONS = { line: 1, column: 2 };

export const MOST_IGNORED = 32;
export const REPORTS_PAGE_LENGTH = 4;

/** In bytes of UTF-8. */
export const TEXT_LIMITS = { name: 32, room: 64, chat: 240, code: 32, password: 128, reason: 120 };

/** @type {import("./protocol.js").Side[]} */
export const SIDES = ["attacker", "defender"];

export const SKILLS = ["peasant", "squire", "knight", "lord"];

/** By type number. `range` is in cells. */
export const TROOPS = [
    { key: "peasants", name: "Peasants", short: "Peasants", ticksPerCell: 24, range: 0, note: "Cheap and weak" },
    { key: "crossbowmen", name: "Crossbowmen", short: "Crossbow", ticksPerCell: 24, range: 8, note: "Pierce armour" },
    { key: "macemen", name: "Macemen", short: "Maces", ticksPerCell: 16, range: 0, note: "Fast, hit hard" },
    { key: "swordsmen", name: "Swordsmen", short: "Swords", ticksPerCell: 32, range: 0, note: "Armoured, hit hard" },
    { key: "pikemen", name: "Pikemen", short: "Pikes", ticksPerCell: 40, range: 0, note: "Slow, hold a line" },
    { key: "archers", name: "Archers", short: "Archers", ticksPerCell: 24, range: 15, note: "Shoot far" },
    { key: "knights", name: "Knights", short: "Knights", ticksPerCell: 8, range: 0, note: "Fastest and strongest" },
    { key: "catapults", name: "Catapults", short: "Catapults", ticksPerCell: 48, range: 20, note: "Break walls" },
    { key: "towers", name: "Siege towers", short: "Towers", ticksPerCell: 48, range: 0, note: "Scale walls" },
    { key: "rams", name: "Rams", short: "Rams", ticksPerCell: 48, range: 0, note: "Break gates" },
    { key: "oil", name: "Boiling oil", short: "Oil", ticksPerCell: 48, range: 0, note: "Pours once" },
];

/** By soldier type: whom it beats and whom it loses to, at an equal price. docs/bots.md has the battles. */
const MATCH_UPS = [
    ["archers and crossbowmen", "all others"],
    ["swordsmen, pikemen and knights", "peasants and archers"],
    ["peasants and knights", "archers"],
    ["peasants and archers", "crossbowmen and pikemen"],
    ["peasants and swordsmen", "crossbowmen"],
    ["crossbowmen, macemen and knights", "peasants and swordsmen"],
    ["peasants", "archers, crossbowmen and macemen"],
];

/** In a sentence or two. @param {number} type */
export const strengthsOf = (type) =>
    `${TROOPS[type].note}.${isSoldier(type) ? ` For their price they beat ${MATCH_UPS[type].join(", and lose to ")}.` : ""}`;

/** By kind number: the name, and the symbol in a snapshot. */
export const TERRAIN = [
    ["open", "."],
    ["crag", "^"],
    ["water", "~"],
    ["rocks", "o"],
    ["woods", "t"],
    ["bridge", "b"],
    ["parapet", "|"],
    ["hedge", "h"],
    ["scrub", "s"],
    ["kindling", "'"],
    ["burning", "*"],
    ["moat", "m"],
    ["battlement", "x"],
    ["gate", "g"],
    ["drawbridge", "d"],
    ["fixed_drawbridge", "e"],
    ["timber", "="],
    ["flag", "f"],
    ["arch", "a"],
    ["courtyard", ","],
    ["wall", "+"],
    ["keep", "k"],
    ["lowered_drawbridge", "_"],
    ["filled_moat", ":"],
    ["rubble", "%"],
    ["ramp", "r"],
    ["ramp_side", "!"],
];

/**
 * What a message takes from the rate allowance, where that is more than 1.
 * @type {Record<string, number>}
 */
export const MESSAGE_COSTS = {
    register: 10,
    replace_key: 10,
    list_rooms: 10,
    list_battles: 10,
    create_room: 10,
    join_room: 10,
    quick_match: 10,
    resume: 10,
    give_up_seat: 10,
    take_seat: 10,
    get_chat: 10,
    chat: 10,
    get_preview: 10,
    ready: 10,
    setup_enter: 2,
    setup_click: 2,
    choose_battle: 2,
    choose_rules: 2,
    tiers: 2,
    custom_armies: 2,
    army: 2,
    shield_request: 2,
    seat_bot: 2,
    seat_options: 2,
    pause: 2,
    auto_resolve: 2,
    list_replays: 10,
    watch_replay: 10,
    replay_control: 2,
    lock_room: 2,
    list_people: 10,
    watch_lobby: 10,
    lobby_chat: 10,
    challenge: 10,
    decline: 10,
    remove_player: 10,
    keep_seat: 10,
    free_seat: 10,
    report: 10,
    moderate: 10,
    list_reports: 10,
    close_report: 10,
};

/** @param {number} type */
export const isSoldier = (type) => type < SOLDIER_TYPES;

/** @param {number} type Whether it covers 3 x 3 cells. */
export const isEngine = (type) => !isSoldier(type) && TROOPS[type].key !== "oil";

/** @param {number} type */
export const isBowman = (type) => isSoldier(type) && TROOPS[type].range > 0;

/** @param {number[]} army Counts by type. */
export const menIn = (army) => army.slice(0, SOLDIER_TYPES).reduce((sum, count) => sum + count, 0);

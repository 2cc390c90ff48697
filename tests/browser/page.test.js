// The page's copies of the server's tables, and its model of the field.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { scenario } from "./fixture.js";
import { ROOT } from "./harness.js";

const source = (...path) => readFileSync(join(ROOT, ...path), "utf8");
const rows = (file, pattern) => [...source(file).matchAll(pattern)].map((match) => match.slice(1));
const constant = (file, name) => Number(source(file).match(`\\b${name} = (0x\\w+|\\d+)`)[1]);
const names = (file, list) =>
    source(file)
        .match(`${list}\\[\\] = \\{([^}]*)`)[1]
        .match(/(?<=")\w+(?=")/g);

scenario("the page's tables equal the C tables", {}, async ({ visit }) => {
    const { page } = await visit();
    const tables = await page.evaluate(async () => ({
        ...JSON.parse(JSON.stringify(await import("./tables.js"))),
        endings: Object.keys((await import("./result.js")).ENDINGS),
        sets: (await import("./setup.js")).SET_NAMES.length,
        shields: (await import("./heraldry.js")).SHIELDS.length,
        rules: [...document.querySelectorAll("#rules option")].map(({ value }) => value).sort(),
    }));
    const messages = "protocol/messages.h";
    const expected = {
        PROTOCOL_VERSION: constant(messages, "PROTO_VERSION"),
        FIELD_SIZE: constant("sim/geometry.h", "SIM_FIELD_SIZE"),
        SOLDIER_TYPES: constant("sim/troops.h", "SIM_SOLDIER_TYPES"),
        MOST_MACHINES: constant("sim/troops.h", "SIM_MAX_MACHINES"),
        MOST_OF_A_TYPE: constant("sim/troops.h", "SIM_MAX_TROOP_COUNT"),
        FLIGHT_TICKS_PER_CELL: constant("sim/troops.h", "FLIGHT_TICKS_PER_CELL"),
        MOST_TICKS: constant(messages, "PROTO_MOST_TICKS"),
        MOST_HOPS: constant(messages, "PROTO_MOST_HOPS"),
        PAGE_LENGTH: constant(messages, "PROTO_PAGE_MAX"),
        MESSAGE_BURST: constant("server/lobby/client.h", "LOBBY_MESSAGE_BURST"),
        MOST_IGNORED: constant("server/room/member.h", "ROOM_IGNORED_MAX"),
        REPORTS_PAGE_LENGTH: constant(messages, "PROTO_REPORTS_MAX"),
        TEXT_LIMITS: {
            name: constant(messages, "PROTO_PLAYER_NAME_MAX"),
            room: constant(messages, "PROTO_ROOM_NAME_MAX"),
            chat: constant(messages, "PROTO_CHAT_MAX"),
            code: constant(messages, "PROTO_CODE_MAX"),
            reason: constant(messages, "PROTO_REASON_MAX"),
            password: constant("bridge/sigs/wire.h", "SIGS_PASSWORD_MAX"),
        },
        SIDES: names("sim/troops.c", "sim_side_names"),
        SKILLS: names("sim/names.c", "sim_skill_names"),
        TERRAIN: rows("sim/map.c", /= \{"(\w+)", '\\?(.)'/g),
        endings: names("sim/names.c", "sim_ending_names"),
        sets: names("sim/content/mapfile.c", "sim_set_names").length,
        shields: constant(messages, "PROTO_SHIELDS"),
        rules: names("sim/names.c", "sim_rule_set_names").sort(),
    };
    for (const [name, value] of Object.entries(expected)) assert.deepEqual(tables[name], value, name);

    const ranges = Object.fromEntries(rows("sim/troops.c", /\[(\w+)\] = \{\.range = (\d+)/g));
    const keys = names("sim/troops.c", "sim_troop_names");
    assert.deepEqual(
        tables.TROOPS.map(({ key, ticksPerCell, range }) => [key, ticksPerCell, range]),
        rows("sim/troops.c", /= \{(\d), \{.*\},[ \d,]+(\w+), +\d+/g).map(([pace, weapon], type) => [
            keys[type],
            constant("sim/troops.c", "STAGES_PER_STEP") * (Number(pace) + 1),
            Number(ranges[weapon] ?? 0),
        ]),
    );

    const routes = "server/lobby/routes.c";
    const script = readdirSync(join(ROOT, "server/web/page"))
        .map((file) => source("server/web/page", file))
        .join("");
    const costs = rows(routes, /\[PROTO_(\w+)\] = \{[^,]+, (\w+),/g)
        .map(([op, cost]) => [op.toLowerCase(), constant(routes, cost)])
        .filter(([op, cost]) => cost > 1 && (op in tables.MESSAGE_COSTS || script.includes(`op: "${op}"`)));
    assert.deepEqual(tables.MESSAGE_COSTS, Object.fromEntries(costs));
});

scenario("a step is drawn smoothly, and repainted ground equals fresh ground", {}, async ({ visit }) => {
    const { page } = await visit();
    const { places, stale, change } = await page.evaluate(async () => {
        const [{ Field }, { Ground }, { TERRAIN }] = await Promise.all(
            ["./field.js", "./ground.js", "./tables.js"].map((name) => import(name)),
        );
        const field = new Field();
        const peasant = {
            event: "figure",
            id: 1,
            side: "attacker",
            type: 0,
            x: 5,
            y: 5,
            facing: 0,
            activity: "standing",
            men: 4,
        };
        field.load({ terrain: ".".repeat(6400), heights: "", events: [peasant] });
        field.apply({ tick: 10, events: [{ event: "step", id: 1, x: 6, y: 5, facing: 2 }] });
        const places = [10, 16, 22, 34, 90].map((tick) => {
            field.apply({ tick, events: [] });
            return field.placeOf(field.figures.get(1)).x;
        });

        const pixels = (ground) => {
            ground.show(field);
            return ground.picture(32).getContext("2d").getImageData(0, 0, 2560, 640).data;
        };
        const repainted = new Ground();
        repainted.show(field);
        const events = TERRAIN.map(([name], kind) => ({
            event: "cell",
            x: 3 + kind * 2,
            y: 7 + (kind % 3),
            terrain: kind,
            height: /wall|keep|battlement|flag/.test(name) ? 4 : 0,
        }));
        const blank = pixels(new Ground());
        field.apply({ tick: 91, events });
        const [patched, fresh] = [pixels(repainted), pixels(new Ground())];
        const differing = (other) =>
            fresh.reduce((count, value, index) => count + (Math.abs(value - other[index]) > 64), 0);
        return { places, stale: differing(patched), change: differing(blank) };
    });
    assert.deepEqual(places, [5, 5.25, 5.5, 6, 6]);
    assert.ok(stale < change / 200, `${stale} values differ, of ${change} that changed`);
});

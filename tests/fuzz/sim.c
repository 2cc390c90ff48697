/* The simulation, from any setup that it accepts and under any orders that it accepts, the commander's among
 * them. A client that follows the stream sees what the server sees, and the replay verifies. */
#include <string.h>

#include "protocol/native.h"
#include "protocol/orders.h"
#include "protocol/stream.h"
#include "sim/commander/commander.h"
#include "sim/siege/castle.h"
#include "tests/fuzz/battles.h"
#include "tests/support/battles.h"

enum { MOST_TICKS = 1500, MOST_PATCHES = 7, MOST_ORDERS_A_TICK = 32, MOST_STEPS = 64, TICKS_A_FRAME = 50 };
enum { OPEN_FIELD, CASTLE, BUILT_IN, GROUNDS };
enum { WAIT, ORDER_FIGURES, ORDER_ARMY, ASK_COMMANDER, STEPS };

typedef struct {
    sim_battle battle;
    sim_view sent, seen; /* By the server, and by a client. */
    sim_army men[SIM_SIDE_COUNT];
    sim_commander *commanders[SIM_SIDE_COUNT];
    sim_order orders[MOST_ORDERS_A_TICK];
    size_t order_count;
    proto_buffer replay;
} fight;

static sim_point pick_cell(fuzz_input *input)
{
    int x = (int)fuzz_number(input, 0, SIM_FIELD_SIZE - 1);
    return sim_at(x, (int)fuzz_number(input, 0, SIM_FIELD_SIZE - 1));
}

static sim_point pick_cell_near(fuzz_input *input, sim_point cell)
{
    uint8_t byte = fuzz_byte(input);
    return sim_at(sim_min(sim_max(cell.x + byte % 16 - 8, 0), SIM_FIELD_SIZE - 1),
                  sim_min(sim_max(cell.y + byte / 16 - 8, 0), SIM_FIELD_SIZE - 1));
}

/* Most changes to a castle spoil it, and an input that is refused is wasted. */
static void keep_if_playable(sim_map *map, sim_map *last_playable)
{
    if (sim_map_check(map, &(sim_point){0}))
        *map = *last_playable;
    *last_playable = *map;
}

static void pick_ground(fuzz_input *input, sim_setup *setup)
{
    int ground = fuzz_byte(input) % GROUNDS;
    const sim_catalog *catalog = fuzz_catalog();
    *setup = ground == CASTLE ? test_siege(ARMY(0), ARMY(0)) : test_setup(ARMY(0), ARMY(0));
    if (ground == BUILT_IN)
        setup->map = catalog->battles[fuzz_number(input, 0, (int64_t)catalog->count - 1)]->map;
    if (ground == CASTLE)
        setup->map.castle.level = (uint8_t)fuzz_number(input, 0, SIM_MAX_CASTLE_LEVEL);

    /* A battle is short here, so the armies most often begin within reach of each other. */
    bool siege = setup->map.castle.present;
    sim_point defender = ground == OPEN_FIELD ? pick_cell(input) : setup->map.sides[SIM_DEFENDER].anchors[0];
    sim_point front = siege ? setup->map.castle.before_gate : defender;
    sim_map playable = setup->map;
    if (fuzz_byte(input) % 8)
        sim_map_set_markers(&setup->map, pick_cell_near(input, sim_at(front.x, front.y + (siege ? 12 : 8))),
                            defender);
    if (siege)
        setup->map.sides[SIM_DEFENDER] = playable.sides[SIM_DEFENDER];
    keep_if_playable(&setup->map, &playable);
    for (int64_t left = fuzz_number(input, 0, MOST_PATCHES); left > 0; left--) {
        sim_point from = pick_cell_near(input, front);
        uint8_t size = fuzz_byte(input);
        sim_terrain kind = (sim_terrain)fuzz_number(input, SIM_OPEN, siege ? SIM_ARCH : SIM_SCRUB);
        test_build(setup, sim_terrain_kinds[kind].in_maps ? kind : SIM_WOODS,
                   siege ? (int)fuzz_number(input, 0, SIM_MAX_HEIGHT) : 0, from,
                   sim_at(from.x + size % 8, from.y + size / 8 % 4));
    }
    sim_castle_fix_heights(&setup->map);
    keep_if_playable(&setup->map, &playable);
}

/* A replay may hold any value in a rule's range. */
static void pick_rules(fuzz_input *input, sim_rules *rules)
{
    uint8_t byte = fuzz_byte(input);
    *rules = sim_rules_of(byte % (SIM_RULES_FAIR + 1));
    for (int left = byte / 64; left > 0; left--) {
        const sim_rule_value *rule = &sim_rule_values[fuzz_byte(input) % sim_rule_value_count];
        int32_t *values = (int32_t *)((char *)rules + rule->offset);
        size_t index = fuzz_byte(input) % rule->count;
        int32_t small = sim_min(rule->min + fuzz_byte(input), rule->max);
        values[index] = fuzz_byte(input) % 4 ? small : rule->max;
    }
}

static void pick_setup(fuzz_input *input, sim_setup *setup)
{
    static const uint16_t soldiers[] = {0, 0, 0, 0, 0, 0, 1, 1, 3, 4, 4, 8, 8, 12, 16, 24};
    static const uint16_t factors[] = {1, 1, 1, 1, 1, 2, 20, SIM_MAX_TROOP_COUNT / 24};
    pick_ground(input, setup);
    pick_rules(input, &setup->rules);
    uint8_t byte = fuzz_byte(input);
    setup->attacker_slot = 1 + byte % 2;
    setup->seed = byte;
    for (int side = 0; side < SIM_SIDE_COUNT; side++) {
        setup->computer[side] = fuzz_byte(input) % 4 == 1;
        int factor = FUZZ_PICK(input, factors);
        for (int type = 0; type < SIM_TROOP_TYPES; type++)
            setup->armies[side].count[type] =
                (uint16_t)(sim_is_soldier(type) ? factor * FUZZ_PICK(input, soldiers)
                                                : FUZZ_PICK(input, soldiers) / 3);
    }
}

static void send_frame(fight *f, const proto_msg *frame)
{
    static proto_scratch scratch;
    proto_buffer bytes = {0};
    proto_msg msg;
    proto_fault fault;
    FUZZ_CHECK(proto_encode(frame, PROTO_MSGPACK, &bytes) && bytes.size <= PROTO_SERVER_MESSAGE_MAX);
    FUZZ_CHECK_WITH(proto_decode(bytes.bytes, bytes.size, PROTO_MSGPACK, &scratch, &msg, &fault),
                    fault.sentence);
    FUZZ_CHECK(proto_apply_frame(&f->seen, &msg) && sim_view_equal(&f->seen, &f->sent));
    proto_buffer_free(&bytes);
}

static void update_client(fight *f, bool snapshot)
{
    static proto_stream_storage storage;
    static sim_view before;
    before = f->sent;
    sim_view_capture(&f->sent, &f->battle);
    fuzz_check_view(&f->sent);
    proto_msg frame =
        snapshot ? proto_make_snapshot(&f->sent, &storage) : proto_make_delta(&before, &f->sent, &storage);
    send_frame(f, &frame);
    /* The game calculates a retreat from the armies as they entered. */
    for (sim_side side = SIM_ATTACKER; side <= SIM_DEFENDER && !sim_battle_over(&f->battle); side++) {
        sim_army men = sim_battle_army(&f->battle, side);
        for (int type = 0; type < SIM_SOLDIER_TYPES; type++)
            FUZZ_CHECK(men.count[type] <= f->men[side].count[type]);
        f->men[side] = men;
    }
}

static void wait_ticks(fight *f, int ticks)
{
    for (; ticks > 0 && f->battle.tick < MOST_TICKS && !sim_battle_over(&f->battle); ticks--) {
        for (size_t i = 0; i < f->order_count; i++) {
            f->orders[i].tick = f->battle.tick + 1;
            proto_replay_add_order(&f->replay, &f->orders[i]);
        }
        sim_battle_step(&f->battle, f->orders, f->order_count);
        f->order_count = 0;
        if (f->battle.tick % TICKS_A_FRAME == 0)
            update_client(f, false);
    }
}

static bool give(fight *f, const sim_order *order)
{
    const char *why;
    if (sim_order_check(&f->battle, order, &why) != SIM_ORDER_OK) {
        fuzz_check_sentence(why);
        return false;
    }
    if (f->order_count < MOST_ORDERS_A_TICK)
        f->orders[f->order_count++] = *order;
    return true;
}

static void order_figures(fight *f, fuzz_input *input, sim_side side)
{
    const sim_battle_side *own = &f->battle.sides[side];
    const sim_battle_side *enemy = &f->battle.sides[sim_other_side(side)];
    int first = own->first_figure + fuzz_byte(input) % sim_max(own->figure_count, 1);
    int last = sim_min(first + fuzz_byte(input) % 16, own->first_figure + own->figure_count - 1);
    int target =
        sim_min(enemy->first_figure + fuzz_byte(input) % sim_max(enemy->figure_count, 1), SIM_MAX_FIGURES);
    uint8_t how = fuzz_byte(input);
    sim_point to = how / 8 % 4 ? pick_cell_near(input, f->battle.figures[target].at) : pick_cell(input);
    sim_order order = test_order(side, how % (SIM_ORDER_REGROUP + 1), first, last, to);
    order.target = order.kind == SIM_ORDER_ATTACK ? (uint8_t)target : 0;
    if (how > UINT8_MAX - 8)
        fuzz_spoil(input, order.figures.bits, sizeof order.figures.bits);
    give(f, &order);
}

static void ask_commander(fight *f, sim_side side, sim_skill skill)
{
    sim_order orders[SIM_COMMANDER_MOST_ORDERS];
    if (!f->battle.sides[side].human)
        return;
    if (!f->commanders[side])
        f->commanders[side] = sim_commander_create(side, skill, 1);
    update_client(f, false);
    size_t count = sim_commander_think(f->commanders[side], &f->seen, orders);
    for (size_t i = 0; i < count; i++)
        FUZZ_CHECK(give(f, &orders[i]));
}

static void take_step(fight *f, fuzz_input *input)
{
    static const uint8_t army_orders[] = {SIM_ORDER_RETREAT, SIM_ORDER_AUTO_RESOLVE, SIM_ORDER_FORFEIT};
    uint8_t byte = fuzz_byte(input);
    sim_side side = byte / STEPS % SIM_SIDE_COUNT;
    int detail = byte / STEPS / SIM_SIDE_COUNT;
    if (byte % STEPS == WAIT) {
        wait_ticks(f, 1 + detail * detail / 4);
    } else if (byte % STEPS == ORDER_FIGURES) {
        order_figures(f, input, side);
    } else if (byte % STEPS == ORDER_ARMY) {
        sim_order_kind kind = detail == 0  ? FUZZ_PICK(input, army_orders)
                              : detail % 2 ? SIM_ORDER_DRAWBRIDGE
                                           : SIM_ORDER_CHARGE;
        give(f, &(sim_order){.side = side, .kind = kind});
    } else {
        ask_commander(f, side, detail % (SIM_SKILL_LORD + 1));
        wait_ticks(f, SIM_COMMANDER_PERIOD);
    }
}

static void run(fuzz_input *input)
{
    static fight f;
    static sim_setup setup;
    pick_setup(input, &setup);
    const char *why = sim_setup_check(&setup);
    if (why) {
        fuzz_check_sentence(why);
        return;
    }
    memset(&f, 0, sizeof f);
    memcpy(f.men, setup.armies, sizeof f.men);
    sim_battle_start(&f.battle, &setup);
    sim_mapfile named = {
        .name = "a", .title = "A", .set = setup.map.castle.present ? SIM_SET_SIEGE : SIM_SET_EQUAL};
    proto_replay_begin(&f.replay, &(proto_replay_info){0}, &named, &setup);
    update_client(&f, true);
    for (int steps = 0; steps < MOST_STEPS && input->size && !sim_battle_over(&f.battle); steps++)
        take_step(&f, input);
    update_client(&f, false);
    sim_battle_stock_sums(&f.battle);

    proto_result result = proto_result_of(&f.battle, (const char *[]){"", ""});
    proto_replay_end(&f.replay, &result);
    fuzz_check_replay(&f.replay);
    proto_buffer_free(&f.replay);
    for (int side = 0; side < SIM_SIDE_COUNT; side++)
        sim_commander_destroy(f.commanders[side]);
}

/* Noise seldom gives a siege that lasts long enough for the machines to do their work. */
static void sow_siege(fuzz_sower *sow, uint8_t level, bool computers)
{
    enum { NEAR = 1, JUST_OUTSIDE = 0x88, SOME = 11, FEW = 9, LONGEST_WAIT = 0xf8 };
    uint8_t steps[MOST_STEPS];
    for (int i = 0; i < MOST_STEPS; i++)
        steps[i] = computers || i % 8 == 7 ? LONGEST_WAIT : (uint8_t)(ASK_COMMANDER + STEPS * (6 + i % 2));
    sow(FUZZ_BYTES(CASTLE, level, NEAR, JUST_OUTSIDE, 0, level % 3, 0, computers, 0, SOME, 0, 0, FEW, 0, FEW,
                   0, FEW, FEW, FEW, 0, computers, 0, 0, FEW, 0, FEW, 0, FEW, 0, 0, 0, 0, FEW),
        (fuzz_input){steps, sizeof steps});
}

static void sow_all(fuzz_sower *sow)
{
    for (uint8_t level = 0; level < 4; level++)
        sow_siege(sow, level, level % 2);
    for (uint8_t seed = 0; seed < 18; seed++)
        sow(FUZZ_BYTES(seed % GROUNDS), fuzz_noise(seed, 140));
}

const fuzz_target fuzz_sim = {"sim", run, sow_all, .longest = 400, .brief_runs = 10};

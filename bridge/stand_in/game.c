#include "bridge/stand_in/game.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEAD = 50, MOST_AHEAD = 40, STAMP_PERIOD = 10, SUM_PERIOD = 130, CHECK_PHASE = 45, FIRST_CHECK = 305 };

/* Returns `condition`. `fault` says what it means if that is false. */
static bool check(stand_in *game, bool condition, const char *fault)
{
    if (condition)
        return true;
    if (!game->fail) {
        fprintf(stderr, "The stand-in game \"%s\" fails: %s.\n", game->name, fault);
        abort();
    }
    game->fail(game->context, fault);
    return false;
}

static void put(uint8_t *at, int width, uint32_t value)
{
    for (int i = 0; i < width; i++)
        at[i] = (uint8_t)(value >> 8 * i);
}

static uint32_t get(const uint8_t *at, int width)
{
    uint32_t value = 0;
    while (width--)
        value = value << 8 | at[width];
    return value;
}

static uint8_t sum_of(const uint8_t *bytes, size_t size)
{
    uint8_t sum = 0;
    while (size--)
        sum += bytes[size];
    return sum;
}

static uint32_t mix(uint32_t hash, const uint8_t *bytes, size_t size)
{
    while (size--)
        hash = (hash ^ bytes[size]) * 16777619U;
    return hash;
}

static int other_slot(const stand_in *game)
{
    return 3 - game->slot;
}

static bool is_opponent(stand_in *game, int slot)
{
    return check(game, slot == other_slot(game), "a frame names a slot that is not its sender's");
}

/* The game pads a name with spaces, and leaves whatever was in memory after it. */
static void put_name(uint8_t *at, const char *name, bool room_for_leftovers)
{
    snprintf((char *)at, 20, "%-16s", name);
    if (room_for_leftovers)
        memcpy(at + 20, "C:\\SECRET", sizeof "C:\\SECRET");
}

static void get_name(char name[17], const uint8_t *at)
{
    snprintf(name, 17, "%.16s", (const char *)at);
    for (size_t length = strlen(name); length > 0 && name[length - 1] == ' ';)
        name[--length] = '\0';
}

void stand_in_send(stand_in *game, uint8_t id, const void *payload, size_t size)
{
    uint8_t frame[4 + 255] = {id, (uint8_t)size, sum_of(payload, size)};
    memcpy(frame + 4, payload, size);
    int copies = id && strchr("\x0a\x0e\x1d\x23\x27\x31\x42\x43\x44\x54\x59", id) ? 1 : 3;
    for (int copy = 0; copy < copies; copy++) {
        frame[3] = (uint8_t)(game->sequence | copy << 6);
        game->send(game->context, id == 0x02 || id == 0x4d || id == 0x11, frame, 4 + size);
    }
    game->sequence = game->sequence % 39 + 1;
}

static void send_word(stand_in *game, uint8_t id, uint32_t value)
{
    uint8_t payload[4];
    put(payload, 4, value);
    stand_in_send(game, id, payload, sizeof payload);
}

static void refill_armies(stand_in *game)
{
    if (game->field)
        stand_in_field_refill(game->field, game->setup);
}

static sim_side own_side(const stand_in *game)
{
    return game->setup[14] == game->slot ? SIM_DEFENDER : SIM_ATTACKER;
}

static void send_army(stand_in *game)
{
    sim_army own = game->field ? game->field->armies[own_side(game)] : (sim_army){{50}};
    uint8_t army[34] = {(uint8_t)game->slot, [4] = (uint8_t)(own_side(game) + 1)};
    uint32_t men = 0;
    for (int type = 0; type < SIM_TROOP_TYPES; type++) {
        put(army + 12 + 2 * type, 2, own.count[type]);
        men += sim_is_soldier(type) ? own.count[type] : 0;
    }
    put(army + 8, 4, men);
    stand_in_send(game, 0x52, army, sizeof army);
}

void stand_in_edit_army(stand_in *game, sim_army army)
{
    game->field->armies[own_side(game)] = army;
    send_army(game);
}

void stand_in_start(stand_in *game, int shield)
{
    static const uint8_t defaults[STAND_IN_SETUP_SIZE] = {[8] = 2, [9] = 2, [14] = 1, [34] = 10, [38] = 28};
    memcpy(game->setup, defaults, sizeof defaults);
    memcpy(game->setup + 50, "user.skr\0SECRET", 16);
    if (game->field && game->field->user_file) {
        snprintf((char *)game->setup + 50, 65, "%s", game->field->user_file);
        put(game->setup + 115, 4, game->field->user_sum);
    }
    refill_armies(game);
    if (game->creator) {
        game->slot = game->shield_owners[shield] = 1;
        game->shield = shield;
        game->ids[1] = game->id;
        memcpy(game->names[1], game->name, sizeof game->name);
        game->page = STAND_IN_WAITING;
        game->sequence = 17; /* It has been counting while alone. */
        return;
    }
    uint8_t hello[44] = {[36] = 1, [40] = 20};
    put(hello, 4, game->id);
    put_name(hello + 4, game->name, true);
    stand_in_send(game, 0x01, hello, sizeof hello);
}

static void send_roster(stand_in *game)
{
    uint8_t roster[151] = {2, 0, 0, 0, 1, 2, 3, 4, 5, 1, 1};
    for (int slot = 1; slot <= 2; slot++) {
        put(roster + 15 + 4 * slot, 4, game->ids[slot]);
        put_name(roster + 19 + 20 * slot, game->names[slot], false);
    }
    for (int shield = 1; shield <= 5; shield++)
        if ((roster[139 + shield] = (uint8_t)game->shield_owners[shield]))
            roster[13 + game->shield_owners[shield]] = (uint8_t)shield;
    stand_in_send(game, 0x03, roster, sizeof roster);
}

static void take_hello(stand_in *game, const uint8_t *hello)
{
    if (!check(game, game->creator, "a guest was sent a hello, and would add a seat") ||
        !check(game, game->ids[2] == 0, "a second hello takes a second seat"))
        return;
    game->ids[2] = get(hello, 4);
    get_name(game->names[2], hello + 4);
    uint8_t welcome[57] = {[36] = 1, [40] = 2, [56] = 1};
    put(welcome, 4, game->id);
    put_name(welcome + 4, game->name, true);
    stand_in_send(game, 0x02, welcome, sizeof welcome);
    send_roster(game);
}

static void take_welcome(stand_in *game, const uint8_t *welcome)
{
    uint32_t slot = get(welcome + 40, 4);
    if (!check(game, (slot == 1 || slot == 2) && get(welcome + 36, 4) == 3 - slot,
               "a welcome has wrong slots"))
        return;
    game->slot = (int)slot;
    game->ids[game->slot] = game->id;
    game->ids[other_slot(game)] = get(welcome, 4);
    game->page = STAND_IN_SHIELDS;
    game->welcomes++;
}

static void take_roster(stand_in *game, const uint8_t *roster)
{
    for (int slot = 1; slot <= 2; slot++) {
        game->ids[slot] = get(roster + 15 + 4 * slot, 4);
        get_name(game->names[slot], roster + 19 + 20 * slot);
    }
    check(game, game->ids[game->slot] == game->id, "the roster overwrites the game's own id");
    unsigned shields = 0;
    for (int i = 1; i <= 5; i++) {
        shields |= 1U << roster[3 + i];
        game->shield_owners[i] = roster[139 + i];
    }
    check(game, shields == 0x3e, "each seat needs a shield of its own");
}

void stand_in_pick_shield(stand_in *game, int shield)
{
    if (!check(game, game->page == STAND_IN_SHIELDS, "no shield can be picked on this page"))
        return;
    uint8_t request[40] = {(uint8_t)game->slot, [4] = (uint8_t)shield};
    put_name(request + 8, game->name, true);
    stand_in_send(game, 0x05, request, sizeof request);
}

static void take_shield_request(stand_in *game, const uint8_t *request)
{
    if (!check(game, game->creator, "a guest was asked for a shield"))
        return;
    uint8_t grant[7] = {[6] = request[4]};
    if (game->shield_owners[request[4]]) {
        stand_in_send(game, 0x11, "", 0);
        return;
    }
    game->shield_owners[request[4]] = 2;
    get_name(game->names[2], request + 8);
    for (int shield = 1; shield <= 5; shield++)
        grant[shield] = (uint8_t)game->shield_owners[shield];
    stand_in_send(game, 0x4d, grant, sizeof grant);
    send_roster(game);
}

void stand_in_choose_skirmish(stand_in *game)
{
    game->page = STAND_IN_SETUP;
    send_word(game, 0x54, 1);
}

void stand_in_return_to_setup(stand_in *game)
{
    game->page = STAND_IN_SETUP;
    game->pressed_go = false;
    refill_armies(game);
    stand_in_send(game, 0x55, "", 0);
}

static void take_setup_enter(stand_in *game)
{
    game->opponent_present = true;
    if (game->page != STAND_IN_SETUP || game->pressed_go)
        return;
    stand_in_send(game, 0x56, game->setup, sizeof game->setup);
    send_army(game);
}

static void take_setup(stand_in *game, const uint8_t *setup)
{
    memcpy(game->setup, setup, sizeof game->setup);
    game->opponent_present = true;
    refill_armies(game);
    if (game->field && game->field->user_file && get(setup + 115, 4) != game->field->user_sum)
        send_word(game, 0x5e, 1);
}

/* Scrolling is not modelled. */
static void apply_click(stand_in *game, const uint8_t *click)
{
    if (click[8] == 1)
        game->setup[30] = game->setup[46] = click[4];
    else if (click[8] == 4)
        game->setup[14] = 3 - game->setup[14];
    if (click[8] == 3) {
        game->setup[0] = click[4];
        game->setup[30] = game->setup[46] = 0;
    }
    refill_armies(game);
}

void stand_in_click(stand_in *game, int kind, int argument)
{
    uint8_t click[12] = {(uint8_t)game->slot, [8] = (uint8_t)kind};
    put(click + 4, 4, (uint32_t)argument);
    apply_click(game, click);
    stand_in_send(game, 0x53, click, sizeof click);
}

void stand_in_say(stand_in *game, const char *text)
{
    uint8_t chat[69] = {(uint8_t)game->slot};
    snprintf((char *)chat + 4, 65, "%s%cSECRET", text, 0);
    stand_in_send(game, 0x06, chat, sizeof chat);
}

static void take_chat(stand_in *game, const uint8_t *chat)
{
    static const char typable[] =
        " -,.?!0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
        "\x80\x81\x82\x83\x84\x85\x86\x87\x88\x89\x8a\x8b\x8c\x8d\x8e\x8f\x90\x91\x92"
        "\x93\x94\x95\x96\x97\x98\x99\x9a\xa0\xa1\xa2\xa3\xa4\xa5\xa6\xa7\xe1";
    const char *text = (const char *)chat + 4;
    if (!is_opponent(game, chat[0]) ||
        !check(game, strlen(text) <= 44 && strspn(text, typable) == strlen(text),
               "a line of chat cannot be shown"))
        return;
    size_t length = strlen(game->chat);
    if (game->page == STAND_IN_SETUP || game->page == STAND_IN_BATTLE)
        snprintf(game->chat + length, sizeof game->chat - length, "%s\n", text);
}

static void zero_ticks(stand_in *game)
{
    game->tick = game->pending_count = 0;
    for (int slot = 1; slot <= 2; slot++)
        game->stamps[slot] = game->sum_ticks[slot] = 0;
}

static void end_battle(stand_in *game, sim_side winner)
{
    game->page = STAND_IN_RATING;
    game->winner = winner;
}

static void enter_battle(stand_in *game)
{
    game->page = STAND_IN_BATTLE;
    game->paused = true;
    game->opponent_present = false;
    zero_ticks(game);
    game->serials[1] = game->serials[2] = 0;
    if (game->field)
        check(game, stand_in_field_deploy(game->field, game->setup), "it does not have that battle");
    game->state = mix(1, game->setup, 50);
}

void stand_in_press_go(stand_in *game)
{
    if (!check(game, game->page == STAND_IN_SETUP && game->opponent_present, "Go does not work yet"))
        return;
    const uint8_t go[10] = {game->setup[8], game->setup[9], [6] = game->setup[14]};
    game->pressed_go = true;
    stand_in_send(game, 0x57, go, sizeof go);
    if (game->creator)
        enter_battle(game);
}

void stand_in_pause(stand_in *game, bool paused)
{
    game->paused = paused;
    send_word(game, 0x15, paused ? UINT32_MAX : 0);
}

static uint32_t next_due(const stand_in *game)
{
    return (uint32_t)(LEAD + (game->stamps[1] > game->stamps[2] ? game->stamps[1] : game->stamps[2]));
}

static bool has_room_for_order(stand_in *game)
{
    return check(game, game->pending_count < STAND_IN_MAX_PENDING, "the queue of orders is full");
}

static void queue_for_field(stand_in *game, uint8_t id, const uint8_t *payload, int slot)
{
    sim_order order;
    const char *why = stand_in_field_order(game->field, id, payload, slot, &order);
    if (!check(game, !why, why) || !has_room_for_order(game))
        return;
    game->pending[game->pending_count].due = (int)order.tick;
    game->pending[game->pending_count++].order = order;
    game->late_orders += game->page == STAND_IN_BATTLE && (int)order.tick <= game->tick;
    game->paused &= id != 0x3e;
}

static void queue_order(stand_in *game, const uint8_t *order)
{
    int serial = (int)get(order + 22, 2);
    if (serial == game->serials[order[3]])
        return;
    game->serials[order[3]] = serial;
    if (game->field) {
        queue_for_field(game, 0x43, order, order[3]);
        return;
    }
    if (!has_room_for_order(game))
        return;
    game->pending[game->pending_count].due = (int)get(order, 3);
    game->pending[game->pending_count++].effect = mix(1, order, 24);
    game->late_orders += (int)get(order, 3) <= game->tick;
}

static void send_click(stand_in *game, uint8_t order[25])
{
    order[3] = (uint8_t)game->slot;
    put(order, 3, next_due(game));
    put(order + 22, 2, (uint32_t)game->serials[game->slot] + 1);
    queue_order(game, order);
    for (int click = 0; click < 3; click++) {
        order[24] = click > 0;
        stand_in_send(game, 0x43, order, 25);
    }
}

void stand_in_order(stand_in *game, int x, int y)
{
    send_click(game, (uint8_t[25]){[4] = 1, [14] = (uint8_t)x, [16] = (uint8_t)y});
}

void stand_in_give(stand_in *game, const sim_order *order)
{
    uint8_t payload[25] = {0};
    uint8_t id = order->kind == SIM_ORDER_RETREAT ? 0x3e : order->kind == SIM_ORDER_CHARGE ? 0x40 : 0x42;
    if (id == 0x42) {
        payload[3] = (uint8_t)game->slot;
        memcpy(payload + 4, order->figures.bits, sizeof order->figures.bits);
    } else {
        payload[id == 0x3e ? 4 : 0] = (uint8_t)game->slot;
        payload[8] = 1;
    }
    if (order->kind < SIM_ORDER_REGROUP) {
        payload[14] = (uint8_t)order->to.x;
        payload[16] = (uint8_t)order->to.y;
        payload[18] = order->kind == SIM_ORDER_ATTACK ? order->target : 0;
        payload[20] = order->kind == SIM_ORDER_FIRE;
        payload[21] = order->kind >= SIM_ORDER_LINE ? (uint8_t)(order->kind - SIM_ORDER_LINE + 1) : 0;
        send_click(game, payload);
        return;
    }
    put(payload + (id == 0x40 ? 4 : 0), 3, next_due(game));
    queue_for_field(game, id, payload, game->slot);
    stand_in_send(game, id, payload, id == 0x3e ? 12 : id == 0x40 ? 8 : 14);
}

void stand_in_autocalc(stand_in *game)
{
    stand_in_field_survivors(game->field, game->survivors);
    for (int i = 0; i < 4; i++)
        stand_in_send(game, i < 2 ? 0x33 : 0x3f, game->survivors, i < 2 ? sizeof game->survivors : 0);
    end_battle(game, stand_in_field_calculate(game->field, game->survivors));
}

void stand_in_abandon(stand_in *game)
{
    send_word(game, 0x19, next_due(game));
    end_battle(game, SIM_NO_SIDE);
}

void stand_in_reset_ticks(stand_in *game)
{
    game->field->resets++;
    game->field->missing = 0;
    zero_ticks(game);
    stand_in_send(game, 0x5b, "", 0);
}

static void take_stamp(stand_in *game, const uint8_t *stamp, bool with_sums)
{
    game->stamps[stamp[3]] = (int)get(stamp, 3);
    if (with_sums) {
        game->sum_ticks[stamp[3]] = game->stamps[stamp[3]];
        game->sum_totals[stamp[3]] = stamp[6];
    }
}

static void send_stamp(stand_in *game)
{
    uint8_t stamp[16] = {[3] = (uint8_t)game->slot, [11] = (uint8_t)game->state, [13] = 1};
    bool with_sums = game->tick % SUM_PERIOD == 0;
    put(stamp, 3, (uint32_t)game->tick);
    stamp[12] = (uint8_t)((game->state >> 8) + (game->tick == game->spoil_at));
    if (game->field && with_sums) {
        game->field->snapshot = game->field->battle;
        stamp[11] = sim_battle_stock_sums(&game->field->battle).figures;
        stamp[12] = sim_battle_stock_sums(&game->field->battle).missiles;
    }
    stamp[6] = sum_of(stamp + 7, 8);
    stamp[15] = (uint8_t)(game->tick % 128 + 1);
    take_stamp(game, stamp, with_sums);
    stand_in_send(game, with_sums ? 0x0c : 0x0a, stamp, with_sums ? sizeof stamp : 4);
}

static void roll_back(stand_in *game)
{
    stand_in_field *field = game->field;
    field->rollbacks++;
    field->battle = field->good;
    if (++field->failures == 4) {
        field->restarts++;
        stand_in_field_deploy(field, game->setup);
        game->paused = true;
    }
    zero_ticks(game);
    send_word(game, 0x10, (uint32_t)game->slot);
}

/* False if it has rolled back. */
static bool check_sums(stand_in *game)
{
    stand_in_field *field = game->field;
    if (game->sum_ticks[1] != game->sum_ticks[2]) {
        game->sums_missing++;
        if (field && ++field->missing == 3)
            stand_in_reset_ticks(game);
    } else if (game->sum_totals[1] != game->sum_totals[2]) {
        game->sums_failed++;
        if (field)
            roll_back(game);
        return !field;
    } else {
        game->sums_agreed++;
        if (field) {
            field->good = field->snapshot;
            field->failures -= field->failures > 0;
            field->missing -= field->missing > 0;
        }
    }
    return true;
}

/* Slot 2's orders to figures run after all others. */
static void step_field(stand_in *game)
{
    sim_battle *battle = &game->field->battle;
    sim_order due[STAND_IN_MAX_PENDING];
    size_t count = 0;
    for (int last = 0; last < 2; last++) {
        for (int i = 0; i < game->pending_count; i++) {
            const sim_order *order = &game->pending[i].order;
            bool runs_last = battle->sides[order->side].owner == 2 && sim_order_has_figures(order->kind);
            if (game->pending[i].due <= game->tick && runs_last == last)
                due[count++] = *order;
        }
    }
    int kept = 0;
    for (int i = 0; i < game->pending_count; i++)
        if (game->pending[i].due > game->tick)
            game->pending[kept++] = game->pending[i];
    game->pending_count = kept;
    game->orders_run += (int)count;
    sim_battle_step(battle, due, count);
    if (sim_battle_over(battle))
        end_battle(game, battle->winner);
}

static void run_tick(stand_in *game)
{
    if (++game->tick % 1000 == 0)
        send_word(game, 0x0b, next_due(game));
    if (game->tick % STAMP_PERIOD == 0)
        send_stamp(game);
    else if (game->tick % SUM_PERIOD == CHECK_PHASE && game->tick >= FIRST_CHECK && !check_sums(game))
        return;
    if (game->field) {
        step_field(game);
        return;
    }
    for (int i = game->pending_count - 1; i >= 0; i--) {
        if (game->pending[i].due <= game->tick) {
            game->state += game->pending[i].effect * (uint32_t)game->tick;
            game->orders_run++;
            game->pending[i] = game->pending[--game->pending_count];
        }
    }
    game->state = game->state * 1664525U + 1013904223U;
    if (game->tick == game->last_tick)
        game->page = STAND_IN_RATING;
}

int stand_in_draw(stand_in *game)
{
    if (game->page != STAND_IN_BATTLE)
        return 0;
    int ahead = game->stamps[game->slot] - game->stamps[other_slot(game)];
    int allowed = ahead >= MOST_AHEAD ? 0 : ahead <= 0 && game->tick >= 100 ? 2 : 1;
    int ticks = 0;
    for (; ticks < allowed && game->page == STAND_IN_BATTLE && !game->paused; ticks++)
        run_tick(game);
    return ticks;
}

static bool is_filtered(stand_in *game, uint32_t sender, const uint8_t *frame)
{
    int slot = sender == game->ids[1] ? 1 : sender == game->ids[2] ? 2 : 0;
    check(game, slot || game->page == STAND_IN_JOINING || frame[0] == 0x01,
          "a frame came from an id that has no seat");
    uint8_t *countdowns = game->countdowns[slot];
    if (slot && countdowns[frame[3] & 0x3f] > 0) {
        check(game, frame[3] >> 6, "a new frame is lost to the duplicate filter");
        return true;
    }
    for (int i = 0; i < 64; i++)
        countdowns[i] -= countdowns[i] > 0;
    countdowns[frame[3] & 0x3f] = 10;
    return false;
}

static void take_for_field(stand_in *game, uint8_t id, const uint8_t *payload)
{
    bool fighting = game->page == STAND_IN_BATTLE;
    if (id == 0x3e || id == 0x40 || id == 0x42) {
        if (is_opponent(game, payload[id == 0x3e ? 4 : id == 0x40 ? 0 : 3]))
            queue_for_field(game, id, payload, other_slot(game));
    } else if (id == 0x52) {
        for (int type = 0; type < SIM_TROOP_TYPES; type++)
            game->field->armies[payload[4] - 1].count[type] = (uint16_t)get(payload + 12 + 2 * type, 2);
    } else if (id == 0x33) {
        memcpy(game->survivors, payload, sizeof game->survivors);
    } else if (id == 0x3f && fighting) {
        end_battle(game, stand_in_field_calculate(game->field, game->survivors));
    } else if (id == 0x19 && fighting) {
        game->field->abandoned = true;
        end_battle(game, SIM_NO_SIDE);
    } else if (id == 0x5b) {
        zero_ticks(game);
    }
}

void stand_in_receive(stand_in *game, uint32_t sender, const uint8_t *frame, size_t size)
{
    const uint8_t *payload = frame + 4;
    bool whole =
        size >= 4 && frame[1] == size - 4 && frame[2] == sum_of(payload, size - 4) && (frame[3] & 0x3f) < 40;
    if (!check(game, whole, "a frame has a wrong size, checksum or number") ||
        is_filtered(game, sender, frame))
        return;
    game->received[frame[0]]++;
    switch (frame[0]) {
    case 0x01:
        if (check(game, get(payload, 4) == sender, "a hello has another's id"))
            take_hello(game, payload);
        break;
    case 0x02:
        if (check(game, get(payload, 4) == sender, "a welcome has another's id"))
            take_welcome(game, payload);
        break;
    case 0x03:
        take_roster(game, payload);
        break;
    case 0x05:
        take_shield_request(game, payload);
        break;
    case 0x06:
        take_chat(game, payload);
        break;
    case 0x0a:
    case 0x0c:
        if (is_opponent(game, payload[3]))
            take_stamp(game, payload, frame[0] == 0x0c);
        break;
    case 0x11:
        game->refusals++;
        break;
    case 0x15:
        game->paused = payload[0];
        break;
    case 0x43:
        if (is_opponent(game, payload[3]))
            queue_order(game, payload);
        break;
    case 0x4d:
        game->shield = payload[6];
        game->page = STAND_IN_WAITING;
        break;
    case 0x53:
        apply_click(game, payload);
        break;
    case 0x54:
        if (game->page == STAND_IN_WAITING && payload[0] == 1 && !game->retail)
            stand_in_return_to_setup(game);
        break;
    case 0x55:
        take_setup_enter(game);
        break;
    case 0x56:
        take_setup(game, payload);
        break;
    case 0x57:
        if (!game->creator && game->opponent_present)
            enter_battle(game);
        break;
    default:
        if (game->field)
            take_for_field(game, frame[0], payload);
    }
}

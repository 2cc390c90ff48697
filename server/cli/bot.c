/* `tiltyard bot`: the commander as an ENet client. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "protocol/client/client.h"
#include "protocol/orders.h"
#include "server/cli/cli.h"
#include "sim/commander/commander.h"
#include "sim/commander/purchase.h"
#include "sim/content/text.h"
#include "sim/names.h"
#include "sim/utf8.h"

enum {
    CONNECT_MS = 5000,
    RESUME_FOR_MS = 120000, /* Long enough for a server to restart. */
    RESUME_GAP_MS = 500,
    POLL_MS = 100,
    SETUP_GAP_MS = 400, /* A player who clicks through the setup must not make the bot flood the room. */
    ORDER_BURST = 2 * SIM_COMMANDER_MOST_ORDERS,
};

typedef struct {
    char host[256];
    uint16_t port;
    proto_entry entry;
    char name[PROTO_PLAYER_NAME_MAX + 1];
    char key[PROTO_SECRET_MAX + 1], password[PROTO_SECRET_MAX + 1];
    cli_choice skill;
    bool json;

    proto_client *client;
    proto_entered seat;
    sim_commander *commander;
    sim_side side;
    proto_setup_state setup;
    uint32_t army_seed; /* It never changes, so the bot wants the same army for as long as its means are the
                           same. */
    bool army_sent; /* For this setup. If that army is refused, the bot fights with the one that it has. */
    bool in_setup, needs_ready, paused, finished;
    bool away; /* It has lost its connection, and has not yet resumed its seat. */
    /* Milliseconds of proto_client_clock(). */
    uint32_t setup_answered_at, away_since;
    uint32_t orders_paid_at; /* When the rate limit will have earned back the orders sent so far. */
    proto_result result;
} bot;

/* Orders are paced by the wall clock at half the server's limit, so that no tick rate can trip it. */
static void give_orders(bot *b)
{
    int32_t cost =
        (int32_t)(2 * 1000 / sim_max(1, (int)proto_client_greeting(b->client)->messages_per_second));
    uint32_t now = proto_client_clock();
    int32_t owed = sim_max(0, (int32_t)(b->orders_paid_at - now));
    if (!b->commander || b->paused || b->away || owed > ORDER_BURST * cost)
        return;
    sim_order orders[SIM_COMMANDER_MOST_ORDERS];
    size_t count = sim_commander_think(b->commander, proto_client_view(b->client), orders);
    for (size_t i = 0; i < count; i++) {
        proto_msg msg = proto_order_message(&orders[i]);
        proto_client_send(b->client, &msg);
    }
    b->orders_paid_at = now + (uint32_t)owed + (uint32_t)count * (uint32_t)cost;
}

/* False if it has the army that it wants. */
static bool buy_army(bot *b)
{
    const proto_setup_state *setup = &b->setup;
    bool defends = setup->defender_slot == b->seat.slot;
    sim_price_list prices = SIM_PRICES_BALANCED;
    sim_army present;
    for (int type = 0; type < SIM_TROOP_TYPES; type++) {
        present.count[type] = (uint16_t)(defends ? setup->defender_army : setup->attacker_army)[type];
        if (setup->prices[type] != sim_price(SIM_PRICES_BALANCED, type))
            prices = SIM_PRICES_ORIGINAL;
    }
    int budget = (int)(defends ? setup->defender_budget : setup->attacker_budget);
    sim_army wanted = sim_spend_budget(prices, budget, &present, b->army_seed);
    if (memcmp(&wanted, &present, sizeof wanted) == 0)
        return false;
    proto_msg msg = {.id = PROTO_ARMY};
    for (int type = 0; type < SIM_TROOP_TYPES; type++)
        msg.army.counts[type] = wanted.count[type];
    proto_client_send(b->client, &msg);
    return true;
}

/* Sends one message. Ready names the revision, or a change that crossed it could take the bought army away.
 */
static void answer_setup(bot *b)
{
    if (b->setup.custom_armies && !b->army_sent && buy_army(b)) {
        b->army_sent = true;
    } else {
        proto_client_send(b->client, &(proto_msg){.id = PROTO_READY, .ready.revision = b->setup.revision});
        b->needs_ready = false;
    }
    b->setup_answered_at = proto_client_clock();
}

static void disconnect(bot *b)
{
    if (b->client) /* After a redirect, the seat must be resumed on that node. */
        snprintf(b->host, sizeof b->host, "%s", proto_client_address(b->client, &b->port));
    proto_client_close(b->client);
    b->client = NULL;
}

static server_status take_error(bot *b, const proto_error *error)
{
    int code = sim_name_index(proto_code_names, error->code);
    bool restarting = code == PROTO_ERR_SHUTTING_DOWN && b->seat.slot && !b->in_setup;
    bool temporary = code == PROTO_ERR_TOO_FAST || code == PROTO_ERR_SERVER_FULL;
    if (restarting || (b->away && temporary)) {
        disconnect(b);
        return SERVER_DONE;
    }
    /* Once seated, a refusal is only of what crossed a pause, a change of setup or the battle's end, unless a
     * redirect has taken the seat away. */
    proto_id refused = proto_id_of(error->refused);
    bool unseated = refused == PROTO_JOIN_ROOM || refused == PROTO_QUICK_MATCH;
    if (b->seat.slot && !b->away && !error->fatal && !unseated)
        return SERVER_DONE;
    return server_complain(SERVER_FAILED, "%s (%s)", error->message, error->code);
}

static server_status take_message(bot *b, const proto_msg *msg)
{
    switch (msg->id) {
    case PROTO_ENTERED:
        b->seat = msg->entered;
        b->away = false;
        if (!b->json)
            fprintf(stderr, "Seated in \"%s\".\n", b->seat.room);
        break;
    case PROTO_ROOM_STATE:
        b->in_setup = msg->room_state.phase != PROTO_PHASE_BATTLE;
        b->paused = msg->room_state.hold == PROTO_HOLD_PAUSE;
        break;
    case PROTO_SETUP_STATE:
        b->setup = msg->setup_state;
        b->army_sent = false;
        b->needs_ready = b->seat.slot && !msg->setup_state.ready[b->seat.slot - 1];
        break;
    case PROTO_TAKE_FIELD:
        b->side = msg->take_field.defender_slot == b->seat.slot ? SIM_DEFENDER : SIM_ATTACKER;
        sim_commander_destroy(b->commander);
        b->commander = sim_commander_create(b->side, b->skill.index, proto_client_clock());
        return b->commander ? SERVER_DONE : server_complain(SERVER_FAILED, "out of memory");
    case PROTO_RESULT:
        b->result = msg->result;
        b->finished = true;
        break;
    case PROTO_ERROR:
        return take_error(b, &msg->error);
    default:
        break;
    }
    return SERVER_DONE;
}

/* One attempt to connect and ask for a seat. While `away`, most failures only leave `client` NULL. */
static server_status enter(bot *b)
{
    proto_fault fault;
    b->client = proto_client_sign_in(b->host, b->port, &(proto_client_login){b->name, b->key, b->password},
                                     CONNECT_MS, &fault);
    if (b->client && fault.code && !b->away)
        fprintf(stderr, "%s (%s)\n", fault.sentence, proto_code_names[fault.code]);
    if (!b->client && b->away && fault.code != PROTO_ERR_BANNED && fault.code != PROTO_ERR_VERSION)
        return SERVER_DONE;
    if (!b->client)
        return server_complain(SERVER_FAILED, "%s (%s)", fault.sentence, proto_code_names[fault.code]);
    proto_msg msg = {.id = b->away            ? PROTO_RESUME
                           : b->entry.room[0] ? PROTO_JOIN_ROOM
                                              : PROTO_QUICK_MATCH,
                     .entry = b->entry};
    memcpy(msg.entry.token, b->seat.token, sizeof msg.entry.token);
    b->orders_paid_at = proto_client_clock();
    b->setup_answered_at = proto_client_clock() - SETUP_GAP_MS;
    proto_client_send(b->client, &msg);
    return SERVER_DONE;
}

/* One attempt. If it leaves `client` NULL and returns SERVER_DONE, the caller is to try again. */
static server_status resume(bot *b)
{
    if (!b->seat.slot)
        return server_complain(SERVER_FAILED, "the connection was lost");
    if (!b->away) {
        b->away = true;
        b->away_since = proto_client_clock();
        if (!b->json)
            fprintf(stderr, "The server is gone, and may be restarting. Trying to resume.\n");
    }
    if (proto_client_clock() - b->away_since >= RESUME_FOR_MS)
        return server_complain(SERVER_FAILED, "the seat could not be resumed within %d seconds",
                               RESUME_FOR_MS / 1000);
    usleep(RESUME_GAP_MS * 1000);
    return enter(b);
}

/* Everything that has arrived is read before the bot acts, so that it never acts on an old view. */
static server_status play(bot *b)
{
    volatile sig_atomic_t *interrupted = cli_catch_interrupts();
    server_status status = enter(b);
    for (bool just_received = false; status == SERVER_DONE && !b->finished;) {
        const proto_msg *msg;
        proto_client_status got = b->client
                                      ? proto_client_receive(b->client, just_received ? 0 : POLL_MS, &msg)
                                      : PROTO_CLIENT_CLOSED;
        if (*interrupted)
            return server_complain(SERVER_FAILED, "interrupted");
        if (got == PROTO_CLIENT_MESSAGE) {
            status = take_message(b, msg);
        } else if (got == PROTO_CLIENT_CLOSED) {
            disconnect(b);
            status = resume(b);
        } else if (!b->in_setup && just_received) {
            give_orders(b);
        } else if (b->in_setup && b->needs_ready && !b->away &&
                   proto_client_clock() - b->setup_answered_at >= SETUP_GAP_MS) {
            answer_setup(b);
        }
        just_received = got == PROTO_CLIENT_MESSAGE;
    }
    return status;
}

static server_status report(const bot *b)
{
    const proto_result *result = &b->result;
    bool decided = result->winner != SIM_NO_SIDE;
    bool won = decided && (result->winner == SIM_ATTACKER ? result->attacker.slot : result->defender.slot) ==
                              b->seat.slot;
    if (b->json)
        return cli_print_json(json_pack("{s:s?, s:I, s:s, s:b}", "winner",
                                        decided ? sim_side_names[result->winner] : NULL, "tick",
                                        (json_int_t)result->tick, "hash", result->hash, "won", won));
    printf("%s as the %s after %d ticks (%s). Hash %s, replay %s.\n",
           proto_result_is_draw(result) ? "Drew"
           : !decided                   ? "No result"
           : won                        ? "Won"
                                        : "Lost",
           sim_side_names[b->side], (int)result->tick, sim_ending_names[result->ending], result->hash,
           result->replay);
    return SERVER_DONE;
}

static server_status read_server(const cli_given *given, void *target)
{
    bot *b = target;
    char *port_text = given->value;
    const char *host = strsep(&port_text, ":");
    int64_t port = PROTO_DEFAULT_PORT;
    if (!*host || strlen(host) >= sizeof b->host ||
        (port_text && !sim_text_integer(port_text, 1, UINT16_MAX, &port)))
        return cli_bad_usage(
            "bot",
            "--server must be HOST or HOST:PORT, with a name or an IPv4 address and a port from 1 to 65535");
    snprintf(b->host, sizeof b->host, "%s", host);
    b->port = (uint16_t)port;
    return SERVER_DONE;
}

typedef struct {
    char *text;
    size_t longest; /* Bytes, without the NUL. */
} text_field;

static server_status read_printable(const cli_given *given, void *target)
{
    const text_field *field = target;
    size_t length = strlen(given->value);
    if (length == 0 || length > field->longest || !sim_utf8_printable(given->value, length))
        return cli_bad_usage("bot", "--%s must be printable UTF-8 of 1 to %zu bytes", given->name,
                             field->longest);
    memcpy(field->text, given->value, length + 1);
    return SERVER_DONE;
}

static server_status run(int argc, char **argv)
{
    bot b = {.entry = {.create = true},
             .name = "Bot",
             .skill = {sim_skill_names, SIM_SKILL_LORD},
             .army_seed = proto_client_clock(),
             .in_setup = true};
    const cli_option options[] = {
        {"server", required_argument, read_server, &b},
        {"room", required_argument, read_printable, &(text_field){b.entry.room, PROTO_ROOM_NAME_MAX}},
        {"code", required_argument, read_printable, &(text_field){b.entry.code, PROTO_CODE_MAX}},
        {"name", required_argument, read_printable, &(text_field){b.name, PROTO_PLAYER_NAME_MAX}},
        {"key", required_argument, read_printable, &(text_field){b.key, PROTO_SECRET_MAX}},
        {"password", required_argument, read_printable, &(text_field){b.password, PROTO_SECRET_MAX}},
        {"skill", required_argument, cli_read_choice, &b.skill},
        {"json", no_argument, cli_read_flag, &b.json},
        {0},
    };
    const char *key = getenv("TILTYARD_KEY");
    snprintf(b.key, sizeof b.key, "%s", key ? key : "");
    if (!cli_read_arguments(argc, argv, options, 0, ""))
        return SERVER_BAD_INPUT;
    if (!b.port)
        return cli_bad_usage("bot", "--server is missing");
    if (b.entry.code[0] && !b.entry.room[0])
        return cli_bad_usage("bot", "--code needs --room");

    server_status status = play(&b);
    if (b.client && b.seat.slot)
        proto_client_send(b.client, &(proto_msg){.id = PROTO_LEAVE_ROOM});
    proto_client_close(b.client);
    sim_commander_destroy(b.commander);
    return status == SERVER_DONE ? report(&b) : status;
}

const cli_command cli_bot = {
    "bot",
    "--server HOST[:PORT] [OPTION]...\n\n"
    "  --room NAME      the room to join, or to make; without it, a quick match\n"
    "  --code CODE      the join code of a private room\n"
    "  --name NAME      the bot's name, as a guest\n"
    "  --key KEY        sign in to an account; or set TILTYARD_KEY, which other users cannot see\n"
    "  --password TEXT  the server's password\n"
    "  --skill LEVEL    peasant, squire, knight or lord (the default)\n"
    "  --json           print the result as JSON",
    "Join a server and play one battle.",
    run,
};

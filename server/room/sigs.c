#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/room/sigs_private.h"

enum {
    /* Beyond the limits on sessions: for connections that resume one, and for telling the rest why not. */
    SPARE_CALLERS = 32,
    /* Each match writes to the log. A game needs most of a second for one. */
    SEEK_COST_MS = 200,
    SEEK_BURST = 100,
};

struct room_sigs_caller {
    room_sigs *rooms;
    void *socket;
    char address[SERVER_ADDRESS_MAX];
    room_sigs_session *session;
    sigs_reader reader;
    sigs_record answer; /* A welcome or a refusal that is yet to be pulled, unless its type is 0. */
    bool finished;
    uint64_t hello_deadline;
    LIST_ENTRY(room_sigs_caller) link;
};

static void log_session(const room_sigs_session *session, const char *event, const char *detail)
{
    SERVER_LOG(session->rooms->log, SERVER_INFO, event, LOG_TEXT("address", session->address),
               LOG_TEXT("room", session->wish.room), LOG_TEXT("detail", detail));
}

/* Parts a caller from its session, which stays. */
static void finish(room_sigs_caller *caller)
{
    if (caller->session) {
        sigs_link_detach(&caller->session->link, caller->rooms->now);
        caller->session->caller = NULL;
        if (caller->session->player)
            stock_player_set_away(caller->session->player, true);
    }
    caller->session = NULL;
    caller->finished = true;
}

static void refuse(room_sigs_caller *caller, sigs_refusal refusal, const char *text)
{
    caller->answer = (sigs_record){.type = SIGS_REFUSAL, .refusal = refusal};
    snprintf(caller->answer.text, sizeof caller->answer.text, "%s", text);
    if (!caller->session)
        SERVER_LOG(caller->rooms->log, refusal == SIGS_BROKEN ? SERVER_DEBUG : SERVER_INFO, "sigs_refused",
                   LOG_TEXT("address", caller->address), LOG_TEXT("detail", text));
    finish(caller);
}

static void end_session(room_sigs_session *session, const char *reason)
{
    if (session->caller)
        finish(session->caller);
    room_sigs_leave(session, reason);
    log_session(session, "sigs_ended", reason);
    TAILQ_REMOVE(&session->rooms->sessions, session, all);
    sigs_link_free(&session->link);
    free(session);
}

static void expel(room_sigs_session *session, sigs_refusal refusal, const char *text)
{
    if (session->caller)
        refuse(session->caller, refusal, text);
    end_session(session, text);
}

void room_sigs_post(room_sigs_session *session, const sigs_record *record)
{
    session->overflowed = session->overflowed || !sigs_link_post(&session->link, record);
    if (session->caller)
        session->rooms->wake(session->caller->socket);
}

static void welcome(room_sigs_caller *caller, room_sigs_session *session)
{
    caller->session = session;
    session->caller = caller;
    memcpy(session->address, caller->address, sizeof session->address);
    caller->answer = (sigs_record){.type = SIGS_WELCOME, .received = session->link.received};
    memcpy(caller->answer.token, session->token, sizeof session->token);
}

/* A session that has lost its connection and plays no match holds no room: its player may have crashed, and
 * be back with other settings. */
static bool holds_room(const room_sigs_session *session)
{
    return session->caller || (session->player && !stock_player_is_unpaired(session->player));
}

/* A named room has the code and the kind of game of whoever holds it. */
static bool may_enter(room_sigs_caller *caller, const sigs_wish *wish)
{
    const room_sigs_session *other = *wish->room ? TAILQ_FIRST(&caller->rooms->sessions) : NULL;
    for (; other && !caller->finished; other = TAILQ_NEXT(other, all)) {
        if (!sigs_same_name(other->wish.room, wish->room) || !holds_room(other))
            continue;
        if (sodium_memcmp(other->wish.code, wish->code, sizeof wish->code) != 0) {
            refuse(caller, SIGS_WRONG_CODE,
                   "The join code is wrong. Everyone in a room needs the same code as the first to enter it, "
                   "or none "
                   "if that player gave none.");
        } else if (other->wish.game && wish->game && other->wish.game != wish->game) {
            char text[SIGS_TEXT_MAX];
            snprintf(text, sizeof text,
                     "That room plays another kind of game. Set \"game = %s\" in tiltyard.ini.",
                     sigs_game_name(other->wish.game));
            refuse(caller, SIGS_WRONG_GAME, text);
        }
    }
    return !caller->finished;
}

static void resume(room_sigs_caller *caller, const sigs_record *hello)
{
    room_sigs_session *session = TAILQ_FIRST(&caller->rooms->sessions);
    while (session && sodium_memcmp(session->token, hello->token, sizeof session->token) != 0)
        session = TAILQ_NEXT(session, all);
    if (session && !holds_room(session) && !may_enter(caller, &session->wish)) {
        end_session(session, "others have taken its room");
        return;
    }
    if (!session || !sigs_link_attach(&session->link, hello->received, caller->rooms->now)) {
        refuse(
            caller, SIGS_WRONG_TOKEN,
            "The server no longer knows this session. It has been restarted, or the connection was lost for "
            "too long.");
        return;
    }
    /* The client may have noticed the loss before we did. */
    if (session->caller) {
        session->caller->session = NULL;
        finish(session->caller);
    }
    welcome(caller, session);
    log_session(session, "sigs_resumed", "the connection is made anew");
    if (session->player)
        stock_player_set_away(session->player, false);
    else if (session->seeking)
        room_sigs_find_opponent(session);
}

static bool has_space(room_sigs_caller *caller)
{
    const room_sigs *rooms = caller->rooms;
    int everyone = 0;
    int from_there = 0;
    for (const room_sigs_session *other = TAILQ_FIRST(&rooms->sessions); other;
         other = TAILQ_NEXT(other, all)) {
        everyone++;
        from_there += strcmp(other->address, caller->address) == 0;
    }
    if (everyone >= rooms->config->limits.clients)
        refuse(caller, SIGS_SERVER_FULL, "The server is full. Try again later.");
    else if (from_there >= rooms->config->limits.clients_per_address)
        refuse(caller, SIGS_SERVER_FULL, "Too many games are connected from your address. Try again later.");
    return !caller->finished;
}

static void begin_session(room_sigs_caller *caller, const sigs_wish *wish)
{
    room_sigs_session *session = calloc(1, sizeof *session);
    if (!session) {
        refuse(caller, SIGS_SERVER_FULL, "The server is out of memory.");
        return;
    }
    session->rooms = caller->rooms;
    session->wish = *wish;
    randombytes_buf(session->token, sizeof session->token);
    sigs_link_attach(&session->link, 0, caller->rooms->now);
    TAILQ_INSERT_TAIL(&caller->rooms->sessions, session, all);
    welcome(caller, session);
    log_session(session, "sigs_connected", wish->game ? sigs_game_name(wish->game) : "a bridge");
}

static void take_hello(room_sigs_caller *caller, const sigs_record *hello)
{
    if (hello->version != SIGS_VERSION) {
        char text[SIGS_TEXT_MAX];
        snprintf(
            text, sizeof text,
            "This kit speaks version %u of the link, and the server speaks version %d. Download the kit from "
            "this server's web page.",
            hello->version, SIGS_VERSION);
        refuse(caller, SIGS_WRONG_VERSION, text);
    } else if (!sodium_is_zero(hello->token, sizeof hello->token)) {
        resume(caller, hello);
    } else if (*hello->wish.code && !*hello->wish.room) {
        refuse(caller, SIGS_WRONG_CODE, "A join code needs a room.");
    } else if (may_enter(caller, &hello->wish) && has_space(caller)) {
        begin_session(caller, &hello->wish);
    }
}

static bool may_seek(room_sigs_session *session)
{
    uint64_t now = session->rooms->now;
    session->seeks_repaid_at =
        (session->seeks_repaid_at > now ? session->seeks_repaid_at : now) + SEEK_COST_MS;
    return session->seeks_repaid_at <= now + SEEK_BURST * SEEK_COST_MS;
}

/* False if the record has no place here. */
static bool take(room_sigs_caller *caller, const sigs_record *record)
{
    room_sigs_session *session = caller->session;
    if (!session && record->type == SIGS_HELLO) {
        take_hello(caller, record);
        return true;
    }
    if (!session || record->type == SIGS_MATCH || !sigs_link_take(&session->link, record, caller->rooms->now))
        return false;
    if (record->type == SIGS_FRAME && session->player)
        stock_player_receive(session->player, record->addressed, record->frame, record->size,
                             caller->rooms->now);
    else if (record->type == SIGS_SEEK && !may_seek(session))
        expel(session, SIGS_BROKEN, "The game asks for new matches too fast.");
    else if (record->type == SIGS_SEEK)
        room_sigs_seek(session, record);
    else if (record->type == SIGS_LEAVE)
        room_sigs_leave(session, "it left the match");
    else if (record->type == SIGS_GOODBYE)
        end_session(session, "it said goodbye");
    return true;
}

void room_sigs_receive(room_sigs_caller *caller, const uint8_t *bytes, size_t size, uint64_t now)
{
    static const char nonsense[] = "The server was sent something that is not part of the link.";
    caller->rooms->now = now;
    while (size > 0 && !caller->finished) {
        sigs_record record;
        sigs_reading reading = sigs_read(&caller->reader, &bytes, &size, &record);
        if (reading == SIGS_READ_MORE || (reading == SIGS_READ_RECORD && take(caller, &record)))
            continue;
        if (caller->session)
            expel(caller->session, SIGS_BROKEN, nonsense);
        else
            refuse(caller, SIGS_BROKEN, nonsense);
    }
}

size_t room_sigs_pull(room_sigs_caller *caller, uint8_t *out, size_t capacity, uint64_t now)
{
    if (!caller->answer.type)
        return caller->session ? sigs_link_pull(&caller->session->link, out, capacity, now) : 0;
    size_t size = sigs_write(&caller->answer, out);
    caller->answer.type = 0;
    return size;
}

bool room_sigs_is_finished(const room_sigs_caller *caller)
{
    return caller->finished;
}

room_sigs_caller *room_sigs_accept(room_sigs *rooms, void *socket, const char *address, uint64_t now)
{
    int everyone = 0;
    int from_there = 0;
    for (const room_sigs_caller *other = LIST_FIRST(&rooms->callers); other; other = LIST_NEXT(other, link)) {
        everyone++;
        from_there += strcmp(other->address, address) == 0;
    }
    bool fits = everyone < 2 * rooms->config->limits.clients + SPARE_CALLERS &&
                from_there < rooms->config->limits.clients_per_address + SPARE_CALLERS;
    room_sigs_caller *caller = fits ? malloc(sizeof *caller) : NULL;
    if (!caller)
        return NULL;
    *caller =
        (room_sigs_caller){.rooms = rooms, .socket = socket, .hello_deadline = now + ROOM_SIGS_HELLO_MS};
    snprintf(caller->address, sizeof caller->address, "%s", address);
    LIST_INSERT_HEAD(&rooms->callers, caller, link);
    return caller;
}

void room_sigs_hang_up(room_sigs_caller *caller, uint64_t now)
{
    caller->rooms->now = now;
    if (caller->session)
        log_session(caller->session, "sigs_lost", "its connection closed");
    finish(caller);
    LIST_REMOVE(caller, link);
    free(caller);
}

static void tick_session(room_sigs_session *session, uint64_t now)
{
    if (session->overflowed) {
        expel(session, SIGS_BROKEN, "The opponent has sent far more than this connection has taken.");
    } else if (!session->caller && now >= session->link.detached_at + ROOM_SIGS_KEEP_MS) {
        end_session(session, "its connection was lost, and it did not come back");
    } else if (session->caller && sigs_link_is_silent(&session->link, now)) {
        log_session(session, "sigs_lost", "its connection fell silent");
        finish(session->caller);
    } else if (session->caller && session->seeking) {
        room_sigs_find_guest(session);
    }
}

void room_sigs_tick(room_sigs *rooms, uint64_t now)
{
    rooms->now = now;
    for (room_sigs_caller *caller = LIST_FIRST(&rooms->callers); caller; caller = LIST_NEXT(caller, link))
        if (!caller->session && now >= caller->hello_deadline)
            finish(caller);
    for (room_sigs_session *session = TAILQ_FIRST(&rooms->sessions), *next; session; session = next) {
        next = TAILQ_NEXT(session, all);
        tick_session(session, now);
    }
}

room_sigs *room_sigs_create(const server_config *config, server_log *log, stock_relay *relay,
                            void (*wake)(void *socket))
{
    room_sigs *rooms = malloc(sizeof *rooms);
    if (!rooms)
        return NULL;
    *rooms = (room_sigs){.config = config, .log = log, .relay = relay, .wake = wake};
    TAILQ_INIT(&rooms->sessions);
    TAILQ_INIT(&rooms->seekers);
    stock_relay_set_usher(relay, &(stock_usher){rooms, room_sigs_usher});
    return rooms;
}

void room_sigs_shut_down(room_sigs *rooms)
{
    for (room_sigs_session *session = TAILQ_FIRST(&rooms->sessions), *next; session; session = next) {
        next = TAILQ_NEXT(session, all);
        expel(session, SIGS_SERVER_STOPPING, "The server is stopping.");
    }
    for (room_sigs_caller *caller = LIST_FIRST(&rooms->callers); caller; caller = LIST_NEXT(caller, link)) {
        finish(caller);
        rooms->wake(caller->socket);
    }
}

void room_sigs_destroy(room_sigs *rooms)
{
    free(rooms);
}

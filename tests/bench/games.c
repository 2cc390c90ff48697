#include "tests/bench/games.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    FIRST_ADDRESS = 0x7f010001, /* 127.1.0.1 */
    ADDRESSES = 60000,
    READY_PER_TURN = 64,
    READ_SIZE = 16384,
    SEARCH_PERIOD_MS = 1000,
    PATIENCE_SECONDS = 30, /* For a call that blocks. */
    CREATOR_ID = 1,
    GUEST_ID = 2,
    CREATORS_SHIELD = 5,
};

struct bench_games {
    int poll;
    uint32_t opened;
    uint64_t now, timers_due; /* Milliseconds. */
    size_t count;
    LIST_HEAD(, bench_game) all;
    bench_game *next_to_tick;
};

static void fail(void *context, const char *fault)
{
    bench_game *game = context;
    if (!game->fault)
        game->fault = fault;
}

static struct sockaddr_in address_of(uint32_t ip, uint16_t port)
{
    return (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(ip)}};
}

/* It blocks, which on loopback a write or a dial does only if the other side is stuck. An accepted socket
 * inherits the options. */
static int bound_socket(int type, uint32_t ip, uint16_t port)
{
    static const struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    struct sockaddr_in own = address_of(ip, port);
    int fd = socket(AF_INET, type | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (type == SOCK_STREAM)
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (bind(fd, (const struct sockaddr *)&own, sizeof own) == 0)
        return fd;
    close(fd);
    return -1;
}

/* On the first port that is free, from `lowest` to `highest`. */
static int listen_within(uint32_t ip, int lowest, int highest, uint16_t *port)
{
    struct sockaddr_in own = {0};
    int fd = -1;
    for (int tried = lowest; fd < 0 && tried <= highest; tried++)
        fd = bound_socket(SOCK_STREAM, ip, (uint16_t)tried);
    if (fd >= 0 && (listen(fd, SOMAXCONN) != 0 ||
                    getsockname(fd, (struct sockaddr *)&own, &(socklen_t){sizeof own}) != 0)) {
        close(fd);
        return -1;
    }
    *port = ntohs(own.sin_port);
    return fd;
}

int bench_listen(uint32_t ip, uint16_t *port)
{
    return listen_within(ip, 0, 0, port);
}

static int dial(bench_game *game, int type, uint16_t port)
{
    struct sockaddr_in to = address_of(INADDR_LOOPBACK, port);
    int fd = bound_socket(type, game->ip, 0);
    if (fd >= 0 && connect(fd, (const struct sockaddr *)&to, sizeof to) == 0)
        return fd;
    fail(game, strerror(errno));
    if (fd >= 0)
        close(fd);
    return -1;
}

static void watch(bench_game *game, bench_socket *socket, int fd, void (*readable)(bench_game *game))
{
    *socket = (bench_socket){game, fd, readable};
    if (fd < 0 || epoll_ctl(game->pool->poll, EPOLL_CTL_ADD, fd,
                            &(struct epoll_event){.events = EPOLLIN, .data.ptr = socket}) != 0)
        fail(game, strerror(errno));
}

static void unwatch(bench_socket *socket)
{
    if (socket->fd < 0)
        return;
    if (socket->game->out == socket->fd)
        socket->game->out = -1;
    epoll_ctl(socket->game->pool->poll, EPOLL_CTL_DEL, socket->fd, NULL);
    close(socket->fd);
    socket->fd = -1;
}

/* A connection that has broken is noticed by reading it. */
static void write_out(bench_game *game, const uint8_t *bytes, size_t size)
{
    ssize_t written = size && game->out >= 0 ? send(game->out, bytes, size, MSG_NOSIGNAL) : (ssize_t)size;
    if (written < 0 ? errno == EAGAIN : (size_t)written < size)
        fail(game, "the other side has stopped reading");
}

static void take_frame(void *context, bool addressed, const uint8_t *frame, size_t size)
{
    (void)addressed;
    bench_game *game = context;
    if (game->events->received)
        game->events->received(game->owner, frame, size);
    /* Only two games that are wired to each other are sent copies. */
    if (size < PROTO_STOCK_HEADER_SIZE || !bench_is_copy(frame))
        fake_game_receive(&game->fake, game->opponent_id, frame, size);
}

static void take_seat(bench_game *game, bool creator, uint32_t id, uint32_t opponent_id)
{
    game->fake.creator = creator;
    game->fake.id = id;
    game->opponent_id = opponent_id;
    fake_game_start(&game->fake, CREATORS_SHIELD);
}

/* SIGS. */

static void flush_link(bench_game *game)
{
    uint8_t bytes[4 * SIGS_RECORD_MAX];
    for (size_t size; (size = sigs_client_pull(&game->client, bytes, sizeof bytes, game->pool->now));)
        write_out(game, bytes, size);
}

static void on_link_frame(void *game, int from, bool addressed, const uint8_t *frame, size_t size)
{
    (void)from;
    take_frame(game, addressed, frame, size);
}

/* A skirmish has one other player, and ends when that one leaves. */
static void ignore_player(void *game, int player)
{
    (void)game;
    (void)player;
}

static void on_matched(void *game, int own_number)
{
    bool creator = own_number == 0;
    take_seat(game, creator, creator ? CREATOR_ID : GUEST_ID, creator ? GUEST_ID : CREATOR_ID);
}

static void on_opponent_left(void *game)
{
    ((bench_game *)game)->over = true;
}

static void on_link_log(void *context, const char *text)
{
    (void)context;
    (void)text;
}

void bench_game_cut(bench_game *game)
{
    unwatch(&game->in);
    sigs_client_lost(&game->client, "cut", game->pool->now);
}

static void read_link(bench_game *game)
{
    uint8_t bytes[READ_SIZE];
    ssize_t size = recv(game->in.fd, bytes, sizeof bytes, MSG_DONTWAIT);
    bool resuming = game->client.state == SIGS_RESUMING;
    if (size > 0)
        sigs_client_receive(&game->client, bytes, (size_t)size, game->pool->now);
    else if (size == 0 || errno != EAGAIN)
        bench_game_cut(game);
    game->resumes += resuming && game->client.state == SIGS_ONLINE;
    flush_link(game);
}

static void tick_link(bench_game *game)
{
    sigs_need need = sigs_client_tick(&game->client, game->pool->now);
    if (need != SIGS_KEEP_SOCKET)
        unwatch(&game->in);
    if (need == SIGS_NEW_SOCKET)
        watch(game, &game->in, game->out = dial(game, SOCK_STREAM, game->server_port), read_link);
    if (game->client.state == SIGS_ENDED)
        fail(game, game->client.failure);
    if (game->client.harmful_frames)
        fail(game, "a frame came that could harm the game");
    flush_link(game);
}

static void begin_link(bench_game *game, const char *room)
{
    sigs_wish wish = {.game = SIGS_SKIRMISH};
    snprintf(wish.room, sizeof wish.room, "%s", room);
    sigs_client_init(&game->client, &wish,
                     &(sigs_listener){game, on_matched, ignore_player, on_link_frame, ignore_player,
                                      on_opponent_left, on_link_log},
                     game->pool->now);
    sigs_client_seek(&game->client, SIGS_EITHER);
}

static void answer_as_server(bench_game *game, const sigs_record *record)
{
    uint8_t bytes[SIGS_RECORD_MAX];
    sigs_client_receive(&game->client, bytes, sigs_write(record, bytes), game->pool->now);
}

/* Takes the link through its handshake with no server: what it sends is dropped, and the answers are made up.
 * Both ends do the same, so their counts of records agree. */
static void wire_link(bench_game *game, int fd, sigs_role role)
{
    begin_link(game, "");
    sigs_client_tick(&game->client, game->pool->now);
    flush_link(game);
    answer_as_server(game, &(sigs_record){.type = SIGS_WELCOME});
    flush_link(game);
    watch(game, &game->in, game->out = fd, read_link);
    answer_as_server(game, &(sigs_record){.type = SIGS_MATCH, .round = game->client.round, .role = role});
    game->client.present[role == SIGS_CREATOR] = true;
}

/* DirectPlay. */

static void take_message(bench_game *game, const dplay_message *message)
{
    dplay_session *session = &game->session;
    dplay_output out = {0};
    if (message->command == DPLAY_ENUM_SESSIONS_REPLY && game->next_search) {
        game->next_search = 0;
        *session = dplay_session_guest(session->me, INADDR_LOOPBACK, message);
        game->out = dial(game, SOCK_STREAM, message->tcp_port);
        dplay_session_join(session, game->pool->now, &out);
    } else {
        dplay_session_receive(session, message, game->pool->now, &out);
    }
    write_out(game, out.stream.bytes, out.stream.size);
    if (out.event == DPLAY_EVENT_JOINED)
        take_seat(game, false, session->me.player_id, session->other.player_id);
    else if (out.event == DPLAY_EVENT_FRAME)
        take_frame(game, false, message->frame, message->frame_size);
    else if (out.event == DPLAY_EVENT_LEFT)
        game->over = true;
    else if (out.event != DPLAY_EVENT_NONE)
        fail(game, out.reason);
}

static void read_session(bench_game *game)
{
    uint8_t bytes[READ_SIZE];
    ssize_t got = recv(game->in.fd, bytes, sizeof bytes, MSG_DONTWAIT);
    if (got == 0 || (got < 0 && errno != EAGAIN)) {
        if (!game->over)
            fail(game, "its connection closed with no goodbye");
        unwatch(&game->in);
    }
    const uint8_t *rest = bytes;
    for (size_t left = got > 0 ? (size_t)got : 0; left > 0 && !game->fault;) {
        dplay_message message;
        dplay_stream_state state = dplay_stream_take(&game->stream, &rest, &left);
        if (state == DPLAY_STREAM_MESSAGE && !dplay_parse(game->stream.message, game->stream.size, &message))
            take_message(game, &message);
        else if (state != DPLAY_STREAM_HUNGRY)
            fail(game, "it was sent something other than DirectPlay");
    }
}

static void take_dial_back(bench_game *game)
{
    watch(game, &game->in, accept4(game->listener.fd, NULL, NULL, SOCK_CLOEXEC), read_session);
    unwatch(&game->listener);
}

static void search(bench_game *game)
{
    dplay_buffer datagram = {.size = 0};
    dplay_write_search(&datagram, &game->session.me);
    game->next_search = game->pool->now + SEARCH_PERIOD_MS;
    int fd = dial(game, SOCK_DGRAM, game->server_port);
    if (fd < 0)
        return;
    send(fd, datagram.bytes, datagram.size, 0);
    close(fd);
}

static void wire_sessions(bench_game *pair[2], uint16_t port, int listener)
{
    static const dplay_machine machines[2] = {{.player_id = CREATOR_ID}, {.player_id = GUEST_ID}};
    for (int i = 0; i < 2; i++) {
        pair[i]->session = (dplay_session){.step = DPLAY_JOINED,
                                           .me = machines[i],
                                           .other = machines[!i],
                                           .players = {machines[i].player_id}};
        pair[i]->out = dial(pair[i], SOCK_STREAM, port);
        if (pair[i]->out >= 0)
            watch(pair[!i], &pair[!i]->in, accept4(listener, NULL, NULL, SOCK_CLOEXEC), read_session);
        take_seat(pair[i], i == 0, machines[i].player_id, machines[!i].player_id);
    }
}

/* Both transports. */

static void send_frame(void *context, bool addressed, const uint8_t *frame, size_t size)
{
    bench_game *game = context;
    if (game->events->sending)
        game->events->sending(game->owner, frame, size);
    if (game->transport == BENCH_SIGS) {
        sigs_client_send(&game->client, addressed ? game->fake.creator : SIGS_EVERYONE, frame, size);
        flush_link(game);
        return;
    }
    dplay_buffer message = {.size = 0};
    dplay_write_game_message(&message, &game->session.me, addressed ? game->opponent_id : DPLAY_EVERYONE,
                             frame, size);
    write_out(game, message.bytes, message.size);
}

static bench_game *add_game(bench_games *games, bench_transport transport, const char *room,
                            const bench_game_events *events, void *owner)
{
    bench_game *game = calloc(1, sizeof *game);
    if (!game)
        return NULL;
    game->pool = games;
    game->transport = transport;
    game->events = events;
    game->owner = owner;
    game->ip = FIRST_ADDRESS + games->opened++ % ADDRESSES;
    game->out = game->in.fd = game->listener.fd = -1;
    game->fake.context = game;
    game->fake.send = send_frame;
    game->fake.fail = fail;
    snprintf(game->fake.name, sizeof game->fake.name, "Sir%s%s", *room ? "-" : "", room);
    LIST_INSERT_HEAD(&games->all, game, link);
    games->count++;
    games->now = bench_now_ms();
    return game;
}

bench_game *bench_game_open(bench_games *games, bench_transport transport, const bench_server *server,
                            const char *room, const bench_game_events *events, void *owner)
{
    bench_game *game = add_game(games, transport, room, events, owner);
    if (game && transport == BENCH_SIGS) {
        game->server_port = bench_server_port(server, "sigs");
        begin_link(game, room);
        tick_link(game);
    } else if (game) {
        game->server_port = bench_server_port(server, "directplay_search");
        int listener =
            listen_within(game->ip, DPLAY_LOWEST_PORT, DPLAY_HIGHEST_PORT, &game->session.me.tcp_port);
        watch(game, &game->listener, listener, take_dial_back);
        search(game);
    }
    return game;
}

bool bench_games_open_wired(bench_games *games, bench_transport transport, uint16_t port, int listener,
                            const bench_game_events *events, void *const owners[2], bench_game *pair[2])
{
    for (int i = 0; i < 2; i++)
        if (!(pair[i] = add_game(games, transport, "wired", events, owners[i])))
            return false;
    if (transport == BENCH_SIGS) {
        wire_link(pair[0], dial(pair[0], SOCK_STREAM, port), SIGS_CREATOR);
        wire_link(pair[1], pair[0]->fault ? -1 : accept4(listener, NULL, NULL, SOCK_CLOEXEC), SIGS_GUEST);
    } else {
        wire_sessions(pair, port, listener);
    }
    return true;
}

/* A creator's Go starts the battle, so it waits for its guest's. A guest's Go can be taken back. */
static bool wants_to_go(bench_game *game)
{
    fake_game *own = &game->fake;
    if (own->creator) {
        bool asked = own->received[PROTO_READY] > game->goes_answered;
        game->goes_answered += asked;
        return asked;
    }
    bool taken_back = strstr(own->chat, "Press Go again") != NULL;
    *own->chat = '\0';
    return taken_back || !own->pressed_go;
}

void bench_game_click_on(bench_game *game)
{
    fake_game *own = &game->fake;
    if (own->page == FAKE_GAME_SHIELDS && game->welcomes_answered < own->welcomes) {
        game->welcomes_answered = own->welcomes;
        fake_game_pick_shield(own, own->slot);
    }
    if (own->page == FAKE_GAME_WAITING && own->creator && own->received[PROTO_SHIELD_REQUEST])
        fake_game_choose_skirmish(own);
    if (own->page == FAKE_GAME_SETUP && own->opponent_present && wants_to_go(game))
        fake_game_press_go(own);
    if (own->page == FAKE_GAME_BATTLE && own->paused && own->slot == 1)
        fake_game_pause(own, false);
}

void bench_game_close(bench_game *game, bool goodbye)
{
    if (!game)
        return;
    if (goodbye && game->transport == BENCH_SIGS) {
        sigs_client_goodbye(&game->client, game->pool->now);
        flush_link(game);
    } else if (goodbye) {
        dplay_output out = {0};
        dplay_session_leave(&game->session, &out);
        write_out(game, out.stream.bytes, out.stream.size);
    }
    unwatch(&game->in);
    unwatch(&game->listener);
    if (game->out >= 0)
        close(game->out);
    sigs_client_free(&game->client);
    if (game->pool->next_to_tick == game)
        game->pool->next_to_tick = LIST_NEXT(game, link);
    LIST_REMOVE(game, link);
    game->pool->count--;
    free(game);
}

/* A share of the games each millisecond, so that no turn is long. */
static void tick_some(bench_games *games)
{
    uint64_t elapsed = games->now - games->timers_due;
    games->timers_due = games->now;
    size_t share =
        elapsed < SIGS_CLIENT_TICK_MS ? elapsed * (games->count / SIGS_CLIENT_TICK_MS + 1) : SIZE_MAX;
    for (size_t i = 0; i < share && i < games->count; i++) {
        bench_game *game = games->next_to_tick ? games->next_to_tick : LIST_FIRST(&games->all);
        games->next_to_tick = LIST_NEXT(game, link);
        if (game->transport == BENCH_SIGS && !game->fault)
            tick_link(game);
        else if (game->next_search && games->now >= game->next_search)
            search(game);
    }
}

bool bench_games_turn(bench_games *games)
{
    struct epoll_event ready[READY_PER_TURN];
    games->now = bench_now_ms();
    int count = epoll_wait(games->poll, ready, READY_PER_TURN, 0);
    for (int i = 0; i < count; i++) {
        const bench_socket *socket = ready[i].data.ptr;
        bench_game *game = socket->game;
        socket->readable(game);
        if (game->events->heard)
            game->events->heard(game->owner);
    }
    tick_some(games);
    return count > 0;
}

bench_games *bench_games_create(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    bench_games *games = calloc(1, sizeof *games);
    if (games)
        games->poll = epoll_create1(EPOLL_CLOEXEC);
    return games;
}

void bench_games_destroy(bench_games *games)
{
    if (!games)
        return;
    for (bench_game *game = LIST_FIRST(&games->all), *next; game; game = next) {
        next = LIST_NEXT(game, link);
        bench_game_close(game, true);
    }
    close(games->poll);
    free(games);
}

#include "server/players/sessions.h"

#include <stdio.h>
#include <string.h>

static bool has_old_key(const server_session *session, const void *context)
{
    const server_account *account = context;
    return session->account == account->id && (!session->awaits_key || !*account->name);
}

static void kick_unwelcome(void *context, const server_event *event)
{
    server_sessions *sessions = context;
    proto_fault why;
    if (event->kind == SERVER_BAN_CHANGED && !server_door_ban_is_over(sessions->door, event->ban, &why))
        server_sessions_kick(sessions, server_session_in_range, &event->ban->range, &why);
    if (event->key_revoked && server_sessions_next_signed_in(sessions, event->account->id, NULL)) {
        proto_fail(&why, PROTO_ERR_WRONG_KEY, "You have been signed out: your account %s.",
                   *event->account->name ? "has a new key" : "was deleted");
        server_sessions_kick(sessions, has_old_key, event->account, &why);
    }
}

void server_sessions_init(server_sessions *sessions, server_events *events, const server_door *door)
{
    sessions->door = door;
    /* A server gives out less than an id in each microsecond, so the next one begins beyond them all.
     * JavaScript holds these exactly until the year 2255. */
    sessions->last_id = (uint64_t)server_clock_unix_ms(door->clock) * 1000;
    server_index_init(&sessions->by_id);
    server_index_init(&sessions->by_account);
    for (int kind = 0; kind < SERVER_SESSION_KINDS; kind++) {
        TAILQ_INIT(&sessions->kinds[kind].list);
        server_index_init(&sessions->kinds[kind].by_address);
    }
    server_subscribe(events, &sessions->subscriber, kick_unwelcome, sessions);
}

static void index_address(server_sessions *sessions, server_session *session)
{
    server_index_add_address(&sessions->kinds[session->ops->kind].by_address, &session->by_address, session,
                             session->address);
}

void server_sessions_add(server_sessions *sessions, server_session *session)
{
    session->id = ++sessions->last_id;
    TAILQ_INSERT_TAIL(&sessions->kinds[session->ops->kind].list, session, link);
    sessions->kinds[session->ops->kind].count++;
    server_index_add(&sessions->by_id, &session->by_id, session, &session->id, sizeof session->id);
    index_address(sessions, session);
}

void server_sessions_remove(server_sessions *sessions, server_session *session)
{
    TAILQ_REMOVE(&sessions->kinds[session->ops->kind].list, session, link);
    sessions->kinds[session->ops->kind].count--;
    server_index_remove(&session->by_id);
    server_index_remove(&session->by_account);
    server_index_remove(&session->by_address);
}

void server_sessions_set_address(server_sessions *sessions, server_session *session, const char *address)
{
    snprintf(session->address, sizeof session->address, "%s", address);
    index_address(sessions, session);
}

void server_sessions_set_account(server_sessions *sessions, server_session *session,
                                 server_account_id account)
{
    session->account = account;
    server_index_add(&sessions->by_account, &session->by_account, session, &account, sizeof account);
}

server_session *server_sessions_next_signed_in(const server_sessions *sessions, server_account_id account,
                                               const server_session *previous)
{
    return previous ? server_index_find_next(&previous->by_account)
                    : server_index_find(&sessions->by_account, &account, sizeof account);
}

server_session *server_sessions_find(const server_sessions *sessions, uint64_t id)
{
    return server_index_find(&sessions->by_id, &id, sizeof id);
}

size_t server_sessions_count(const server_sessions *sessions, server_session_kind kind, const char *address)
{
    return address ? server_index_count_address(&sessions->kinds[kind].by_address, address)
                   : sessions->kinds[kind].count;
}

server_session *server_sessions_next_of(const server_sessions *sessions, server_session_kind kind,
                                        const server_session *previous)
{
    return previous ? TAILQ_NEXT(previous, link) : TAILQ_FIRST(&sessions->kinds[kind].list);
}

server_session *server_sessions_next(const server_sessions *sessions, const server_session *previous)
{
    server_session *next = previous ? TAILQ_NEXT(previous, link) : NULL;
    for (int kind = previous ? (int)previous->ops->kind + 1 : 0; !next && kind < SERVER_SESSION_KINDS; kind++)
        next = TAILQ_FIRST(&sessions->kinds[kind].list);
    return next;
}

uint64_t server_session_name_digest(server_session *session)
{
    const char *name = session->ops->activity(session).own_name;
    if (!session->name_digest || strcmp(name, session->digested_name) != 0) {
        snprintf(session->digested_name, sizeof session->digested_name, "%s", name);
        session->name_digest = server_name_digest(name);
    }
    return session->name_digest;
}

server_subject server_session_subject(server_session *session)
{
    return (server_subject){session->account,
                            server_guest_digest(server_session_name_digest(session), session->address)};
}

bool server_session_in_range(const server_session *session, const void *range)
{
    struct in6_addr ip;
    return server_parse_ip(session->address, &ip) && server_range_holds(range, &ip);
}

void server_session_kick(server_session *session, const proto_fault *why)
{
    session->sent_away = true;
    session->ops->kick(session, why);
}

/* One kick can end other sessions, and changes what they are doing, so the ids are gathered first. */
void server_sessions_kick(server_sessions *sessions, server_session_filter *chosen, const void *context,
                          const proto_fault *why)
{
    proto_buffer ids = {0};
    for (const server_session *each = NULL; (each = server_sessions_next(sessions, each));)
        if (chosen(each, context))
            proto_buffer_append(&ids, &each->id, sizeof each->id);
    for (size_t i = 0; i < ids.size / sizeof(uint64_t); i++) {
        server_session *session = server_sessions_find(sessions, ((const uint64_t *)ids.bytes)[i]);
        if (session)
            server_session_kick(session, why);
    }
    proto_buffer_free(&ids);
}

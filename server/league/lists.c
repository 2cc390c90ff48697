#include "server/league/lists.h"

#include <stdlib.h>

#include "server/league/tournaments.h"
#include "server/store/ladder_query.h"

/* Microseconds of the history's reader, with the largest ladder that has been measured. */
enum { PRICE_OF_READ = 5000 };

/* The client may have gone by the time that its answer is read. */
typedef struct {
    server_league *league;
    uint64_t session;
    proto_id request;
    proto_int offset;
} asker;

static void answer(void *context, proto_buffer *out, const proto_fault *failure)
{
    static const proto_fault unreadable = {PROTO_ERR_UNAVAILABLE,
                                           "The ladder cannot be read just now. Try again later."};
    asker *who = context;
    lobby_client *client =
        who->league->serving ? (lobby_client *)server_sessions_find(who->league->host->sessions, who->session)
                             : NULL;
    if (client && failure)
        lobby_refuse(client, who->request, &unreadable);
    else if (client && who->request == PROTO_LIST_LADDER)
        room_send(&client->member, &(proto_msg){PROTO_LADDER, .page = store_ladder_page(out, who->offset)});
    else if (client)
        room_send(&client->member, &(proto_msg){PROTO_PROFILE, .profile = store_profile(out)});
    free(who);
}

static bool ask_history(server_league *league, lobby_client *client, const proto_msg *msg, store_read read,
                        proto_fault *fault)
{
    if (!league->history)
        return proto_fail(fault, PROTO_ERR_UNAVAILABLE, "This server keeps no ladder.");
    asker *who = malloc(sizeof *who);
    if (!who)
        return server_out_of_memory(fault);
    *who = (asker){league, client->member.session.id, msg->id,
                   msg->id == PROTO_LIST_LADDER ? msg->page.offset : 0};
    read.finish = answer;
    read.context = who;
    read.asker = &client->owner;
    server_share_charge_work(league->host->share, &client->owner, PRICE_OF_READ);
    if (store_history_read(league->history, &read))
        return true;
    free(who);
    return proto_fail(fault, PROTO_ERR_TOO_FAST, "Too many searches are waiting. Try again in a moment.");
}

static bool send_ladder(server_league *league, lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    store_ladder_request request = {msg->page.offset, .limit = PROTO_PAGE_MAX};
    return ask_history(league, client, msg,
                       (store_read){store_read_ladder, &request, .request_size = sizeof request}, fault);
}

static bool send_profile(server_league *league, lobby_client *client, const proto_msg *msg,
                         proto_fault *fault)
{
    const char *name = msg->profile.standing.name;
    const server_account *account = server_accounts_named(league->host->accounts, name);
    if (!account)
        return proto_fail(fault, PROTO_ERR_NO_SUCH_PLAYER, "There is no account called \"%s\".", name);
    return ask_history(league, client, msg,
                       (store_read){store_read_profile, account, .request_size = sizeof *account}, fault);
}

static bool send_tournaments(server_league *league, lobby_client *client, const proto_msg *msg)
{
    proto_tournament page[PROTO_PAGE_MAX];
    size_t count = 0;
    for (const proto_tournament *each;
         count < PROTO_PAGE_MAX && (each = league_tournament_at(league, (size_t)msg->page.offset + count));)
        page[count++] = *each;
    room_send(
        &client->member,
        &(proto_msg){PROTO_TOURNAMENTS, .page = {msg->page.offset, (proto_int)league_tournament_count(league),
                                                 .tournaments = {page, count}}});
    return true;
}

static bool send_tournament(server_league *league, lobby_client *client, const proto_msg *msg,
                            proto_fault *fault)
{
    const proto_tournament *tournament = league_find_tournament(league, msg->tournament.id);
    if (!tournament)
        return proto_fail(fault, PROTO_ERR_BAD_FIELD, "No tournament has that \"id\".");
    room_send(&client->member, &(proto_msg){PROTO_TOURNAMENT, .tournament = *tournament});
    return true;
}

bool league_on_list(server_league *league, lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    switch (msg->id) {
    case PROTO_LIST_LADDER:
        return send_ladder(league, client, msg, fault);
    case PROTO_GET_PROFILE:
        return send_profile(league, client, msg, fault);
    case PROTO_LIST_TOURNAMENTS:
        return send_tournaments(league, client, msg);
    default:
        return send_tournament(league, client, msg, fault);
    }
}

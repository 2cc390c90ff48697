#include "server/lobby/moderation.h"

#include <stdio.h>
#include <string.h>

#include "server/lobby/people.h"

#define TIME_FOR_A_REPORT (300 * SERVER_SECOND)
enum { REPORTS_AT_ONCE = 6, LONGEST_TERM_DAYS = 30, DAY_SECONDS = 24 * 60 * 60 };

static server_moderation *moderation_of(const lobby_client *client)
{
    return client->lobby->host->moderation;
}

static void tell_of_ruling(void *context, const server_event *event)
{
    const server_moderation *moderation = ((server_lobby *)context)->host->moderation;
    const server_ruling *ruling = event->ruling;
    if (event->kind != SERVER_RULING_CHANGED)
        return;
    for (server_session *each = NULL; (each = server_next_ruled(moderation, ruling, each));) {
        if (each->ops->kind != SERVER_NATIVE_CLIENT)
            continue;
        lobby_client *client = (lobby_client *)each;
        lobby_tell(client, "%s", server_ruling_explained(&moderation->rulings, ruling).sentence);
        if (ruling->kind == PROTO_RULING_MODERATOR && client->follows_rights)
            lobby_send_rights(client);
    }
}

void lobby_follow_rulings(server_lobby *lobby)
{
    server_limiter_init(&lobby->reporters);
    server_subscribe(lobby->host->events, &lobby->ruling_subscriber, tell_of_ruling, lobby);
}

bool lobby_on_report(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    server_lobby *lobby = client->lobby;
    const server_room *room = client->member.room;
    const server_chat_log *log = lobby_chat_heard_by(client);
    server_target target;
    if (!server_may_play(lobby->host->entrance, &client->member.session, fault) ||
        !lobby_find_target(client, &msg->about, &target, fault))
        return false;
    if (target.session == &client->member.session)
        return proto_fail(fault, PROTO_ERR_NOT_ALLOWED, "You cannot report yourself.");
    if (!server_allowance_spend(server_limiter_of(&lobby->reporters, &client->owner), lobby_now(lobby),
                                TIME_FOR_A_REPORT, REPORTS_AT_ONCE * TIME_FOR_A_REPORT))
        return proto_fail(fault, PROTO_ERR_TOO_FAST,
                          "Too many reports have come from your address. Wait a few minutes.");
    server_complaint complaint = {.subject = target.subject,
                                  .player = target.session ? target.session->id : 0,
                                  .private_room = room && !room->listed,
                                  .line_count = log ? log->count : 0};
    memcpy(complaint.reporter, client->member.own_name, sizeof complaint.reporter);
    memcpy(complaint.accused, target.name, sizeof complaint.accused);
    memcpy(complaint.reason, msg->about.reason, sizeof complaint.reason);
    if (room)
        memcpy(complaint.room, room->name, sizeof complaint.room);
    if (log)
        memcpy(complaint.lines, log->lines, sizeof complaint.lines);
    if (!server_complaints_file(&moderation_of(client)->complaints, &complaint,
                                server_clock_unix_ms(lobby->host->clock)))
        return proto_fail(fault, PROTO_ERR_INTERNAL, "The server is out of memory.");
    SERVER_LOG(lobby->host->log, SERVER_INFO, "player_reported", LOG_TEXT("name", target.name),
               LOG_TEXT("by", complaint.reporter), LOG_TEXT("room", complaint.room));
    lobby_tell(client, "Your report of %s has gone to the moderators, with the recent chat.", target.name);
    return true;
}

static bool is_moderator(const lobby_client *client, proto_fault *fault)
{
    return server_is_moderator(moderation_of(client), client->member.session.account) ||
           proto_fail(fault, PROTO_ERR_NOT_ALLOWED, "Only a moderator can do that.");
}

static void record(const lobby_client *client, const char *action, const char *target, const char *detail)
{
    const room_host *host = client->lobby->host;
    server_deed deed = {client->member.own_name, action, target, detail};
    SERVER_LOG(host->log, SERVER_INFO, "moderator_action", LOG_TEXT("actor", deed.moderator),
               LOG_TEXT("action", action), LOG_TEXT("target", target), LOG_TEXT("detail", detail));
    server_publish(host->events, &(server_event){SERVER_MODERATOR_ACTED, .deed = &deed});
}

static const server_complaint *find_report(const lobby_client *client, int64_t id, proto_fault *fault)
{
    const server_complaint *complaint = server_complaints_find(&moderation_of(client)->complaints, id);
    if (!complaint)
        proto_fail(fault, PROTO_ERR_NOT_ALLOWED, "That report has been closed.");
    return complaint;
}

static bool find_accused(lobby_client *client, const proto_about *about, server_target *target,
                         proto_fault *fault)
{
    if (!about->report)
        return lobby_find_target(client, about, target, fault);
    const server_complaint *complaint = find_report(client, about->report, fault);
    if (!complaint)
        return false;
    if (!lobby_find_target(client, &(proto_about){.player = (proto_int)complaint->player}, target, fault) ||
        !target->session)
        *target = (server_target){.subject = complaint->subject};
    memcpy(target->name, complaint->accused, sizeof target->name);
    return true;
}

static bool kick(const server_target *target, const char *reason, proto_fault *fault)
{
    if (!target->session)
        return proto_fail(fault, PROTO_ERR_NO_SUCH_PLAYER, "%s is not connected.", target->name);
    proto_fault why;
    proto_fail(&why, PROTO_ERR_KICKED, "A moderator has removed you from the server.%s%s",
               *reason ? " Reason: " : "", reason);
    server_session_kick(target->session, &why);
    return true;
}

static bool carry_out(server_moderation *moderation, const proto_about *asked, const server_target *target,
                      proto_fault *fault)
{
    proto_ruling_kind kind =
        asked->action == PROTO_MUTE || asked->action == PROTO_UNMUTE ? PROTO_RULING_MUTE : PROTO_RULING_BAN;
    const server_ruling *held = server_rulings_in_force(&moderation->rulings, kind, target->subject);
    int64_t longest = (int64_t)LONGEST_TERM_DAYS * DAY_SECONDS;
    if (asked->action == PROTO_KICK)
        return kick(target, asked->reason, fault);
    if (held && held->until > server_clock_unix_ms(moderation->rulings.clock) + longest * 1000)
        return proto_fail(fault, PROTO_ERR_NOT_ALLOWED,
                          "The operator has dealt with %s, and only the operator can change that.",
                          target->name);
    if (asked->action == PROTO_UNMUTE || asked->action == PROTO_UNBAN)
        return server_lift_ruling(moderation, kind, target, fault);
    if (!asked->seconds || asked->seconds > longest)
        return proto_fail(fault, PROTO_ERR_BAD_FIELD, "Give \"seconds\": at most %d days.",
                          LONGEST_TERM_DAYS);
    return server_rule(moderation, kind, target, asked->seconds, asked->reason, fault) != NULL;
}

bool lobby_on_moderate(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    static const char *const outcomes[] = {"muted", "no longer muted", "banned", "no longer banned",
                                           "kicked"};
    const proto_about *asked = &msg->about;
    server_target target;
    if (!is_moderator(client, fault) || !find_accused(client, asked, &target, fault))
        return false;
    if (server_is_moderator(moderation_of(client), target.subject.account))
        return proto_fail(fault, PROTO_ERR_NOT_ALLOWED, "%s is a moderator.", target.name);
    if (!carry_out(moderation_of(client), asked, &target, fault))
        return false;
    char detail[PROTO_SENTENCE_MAX];
    if (asked->action == PROTO_MUTE || asked->action == PROTO_BAN)
        snprintf(detail, sizeof detail, "for %lld s%s%s", (long long)asked->seconds,
                 *asked->reason ? ": " : "", asked->reason);
    else
        snprintf(detail, sizeof detail, "%s", asked->reason);
    record(client, proto_measure_names[asked->action], target.name, detail);
    lobby_tell(client, "%s is %s.", target.name, outcomes[asked->action]);
    return true;
}

bool lobby_on_list_reports(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    const server_complaints *complaints = &moderation_of(client)->complaints;
    proto_complaint shown[PROTO_REPORTS_MAX];
    size_t count = 0;
    if (!is_moderator(client, fault))
        return false;
    for (size_t at = (size_t)msg->page.offset; at < complaints->count && count < PROTO_REPORTS_MAX; at++)
        shown[count++] = server_complaint_shown(complaints->open[at]);
    room_send(&client->member,
              &(proto_msg){.id = PROTO_REPORTS,
                           .reports = {msg->page.offset, (proto_int)complaints->count, {shown, count}}});
    return true;
}

bool lobby_on_close_report(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    const server_complaint *complaint =
        is_moderator(client, fault) ? find_report(client, msg->about.report, fault) : NULL;
    if (!complaint)
        return false;
    if (complaint->subject.account == client->member.session.account)
        return proto_fail(fault, PROTO_ERR_NOT_ALLOWED, "Someone else must close a report of you.");
    record(client, "close_complaint", complaint->accused, "");
    return server_complaints_close(&moderation_of(client)->complaints, complaint->id);
}

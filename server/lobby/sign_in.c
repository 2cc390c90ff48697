#include "server/lobby/sign_in.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "protocol/key.h"
#include "server/room/naming.h"

/* In microseconds. */
enum { PRICE_OF_A_KEY = 100 };

static void take_name(lobby_client *client, const char *wanted)
{
    server_lobby *lobby = client->lobby;
    room_name_member(lobby->host, &client->member, wanted);
    server_name_key shape = server_name_shape_of(client->member.own_name);
    server_index_add(&lobby->clients_by_shape, &client->by_shape, client, shape.text, shape.size);
}

static void on_event(void *context, const server_event *event)
{
    server_lobby *lobby = context;
    if (event->kind != SERVER_ACCOUNT_CHANGED || !*event->account->name ||
        !server_sessions_count(lobby->host->sessions, SERVER_NATIVE_CLIENT, NULL))
        return;
    server_name_key shape = server_name_shape_of(event->account->name);
    for (lobby_client *each = server_index_find(&lobby->clients_by_shape, shape.text, shape.size), *next;
         each; each = next) {
        next = server_index_find_next(&each->by_shape);
        if (!each->member.session.awaits_key)
            take_name(each, each->member.own_name);
    }
    for (server_session *each = NULL;
         (each = server_sessions_next_signed_in(lobby->host->sessions, event->account->id, each));)
        if (each->ops->kind == SERVER_NATIVE_CLIENT)
            take_name((lobby_client *)each, "");
}

void lobby_follow_accounts(server_lobby *lobby)
{
    server_index_init(&lobby->clients_by_shape);
    server_subscribe(lobby->host->events, &lobby->account_subscriber, on_event, lobby);
}

bool lobby_on_get_nonce(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    (void)msg;
    if (client->has_nonce)
        return proto_fail(fault, PROTO_ERR_NOT_ALLOWED, "You have been sent a nonce already.");
    client->has_nonce = true;
    randombytes_buf(client->nonce.nonce, sizeof client->nonce.nonce);
    room_send(&client->member, &(proto_msg){.id = PROTO_NONCE, .nonce = client->nonce});
    return true;
}

/* One whose key or password is wrong is told so, and goes on without. False if it has been dismissed. */
static bool sign_in(lobby_client *client, const proto_hello *hello)
{
    const room_host *host = client->lobby->host;
    server_session *session = &client->member.session;
    server_credentials shown = {hello->key, hello->password, client->has_nonce ? &hello->proof : NULL,
                                client->nonce.nonce};
    proto_fault fault;
    if (*hello->key || client->has_nonce)
        client->member.outbox->work += PRICE_OF_A_KEY;
    bool accepted = server_sign_in(host->entrance, session, &shown, &fault);
    if (!accepted && fault.code == PROTO_ERR_BANNED) {
        lobby_dismiss(client, fault.code, fault.sentence);
        return false;
    }
    if (!accepted)
        lobby_warn(client, &fault);
    if (!server_check_password(host->entrance, session, &shown, &fault))
        lobby_warn(client, &fault);
    take_name(client, hello->name);
    return true;
}

/* Nobody has its key, so it would only hold the name for ever. */
static void delete_orphan(server_accounts *accounts, server_account_id id)
{
    const server_account *account = server_accounts_find(accounts, id);
    if (account)
        server_accounts_delete(accounts, account, (server_account_asker){0}, &(proto_fault){0});
}

bool lobby_on_hello(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    server_lobby *lobby = client->lobby;
    proto_msg greeting = {.id = PROTO_GREETING, .greeting = lobby_status(lobby)};
    if (msg->hello.version != PROTO_VERSION)
        return proto_fail(fault, PROTO_ERR_VERSION,
                          "This server speaks version %d of the protocol and your client version %u. Update "
                          "the older of the two.",
                          PROTO_VERSION, (unsigned)msg->hello.version);
    if (!server_door_admits(lobby->host->door, client->member.session.address, fault))
        return false;
    if (greeting.greeting.full)
        return proto_fail(fault, PROTO_ERR_SERVER_FULL, "The server is full. Try again later.");
    if (server_sessions_count(lobby->host->sessions, SERVER_NATIVE_CLIENT, client->member.session.address) >=
        (size_t)lobby->host->config->limits.clients_per_address)
        return proto_fail(fault, PROTO_ERR_SERVER_FULL,
                          "The server takes no more connections from your address.");

    client->greeted = true;
    client->follows_redirects = msg->hello.redirects != 0;
    client->member.takes_sparse_deltas = msg->hello.sparse;
    client->silence = (server_time)msg->hello.silence_ms * SERVER_MILLISECOND;
    client->device = (uint32_t)msg->hello.device;
    TAILQ_REMOVE(&lobby->arriving, client, among_arriving);
    server_sessions_add(lobby->host->sessions, &client->member.session);
    if (!sign_in(client, &msg->hello))
        return true;
    memcpy(greeting.greeting.motd, lobby->host->config->server.motd, sizeof greeting.greeting.motd);
    greeting.greeting.player = (proto_int)client->member.session.id;
    memcpy(greeting.greeting.name, client->member.name, sizeof client->member.name);
    greeting.greeting.registered = client->member.session.account != 0;
    greeting.greeting.needs_account = server_lacks_account(lobby->host->entrance, &client->member.session);
    greeting.greeting.needs_password = server_lacks_password(lobby->host->entrance, &client->member.session);
    room_send(&client->member, &greeting);
    return true;
}

static void hand_out_key(const server_account_change *change, const proto_fault *failure)
{
    server_lobby *lobby = change->asker.context;
    lobby_client *client = (lobby_client *)server_sessions_find(lobby->host->sessions, change->asker.number);
    if (!failure)
        SERVER_LOG(lobby->host->log, SERVER_INFO, change->is_new ? "account_registered" : "key_replaced",
                   LOG_TEXT("name", change->account.name),
                   LOG_TEXT("address", client ? client->member.session.address : ""));
    if (!client && !failure && change->is_new)
        delete_orphan(lobby->host->accounts, change->account.id);
    if (!client)
        return;
    client->member.session.awaits_key = false;
    if (failure) {
        take_name(client, client->member.own_name);
        lobby_refuse(client, change->is_new ? PROTO_REGISTER : PROTO_REPLACE_KEY, failure);
        return;
    }
    const server_account *account = server_accounts_find(lobby->host->accounts, change->account.id);
    proto_fault why;
    /* The operator, or another node, has changed it meanwhile. */
    if (!account || memcmp(account->verifier, change->account.verifier, sizeof account->verifier) != 0) {
        proto_fail(&why, PROTO_ERR_WRONG_KEY, "Your account was changed from somewhere else.");
        client->member.session.ops->kick(&client->member.session, &why);
        return;
    }
    proto_msg answer = {.id = PROTO_REGISTERED};
    snprintf(answer.account.name, sizeof answer.account.name, "%s", account->name);
    snprintf(answer.account.key, sizeof answer.account.key, "%s", change->key);
    room_send(&client->member, &answer);
    server_sessions_set_account(lobby->host->sessions, &client->member.session, account->id);
    take_name(client, "");
}

/* `account` is NULL for a new one. */
static bool ask_for_key(lobby_client *client, const server_account *account, const char *name,
                        proto_fault *fault)
{
    const room_host *host = client->lobby->host;
    server_session *session = &client->member.session;
    server_account_asker asker = {hand_out_key, client->lobby, session->id};
    if (session->awaits_key)
        return proto_fail(fault, PROTO_ERR_TOO_FAST, "Your key is on its way. Wait a moment.");
    if (!server_may_have_key(host->entrance, session, fault))
        return false;
    struct in6_addr owner = client->owner;
    session->awaits_key = true;
    if (!(account ? server_accounts_replace_key(host->accounts, account, asker, fault)
                  : server_accounts_register(host->accounts, name, asker, fault))) {
        session->awaits_key = false;
        return false;
    }
    server_charge_for_key(host->entrance, &owner);
    return true;
}

bool lobby_on_register(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    if (client->member.session.account)
        return proto_fail(fault, PROTO_ERR_NOT_ALLOWED, "You are signed in already, as %s.",
                          client->member.own_name);
    return ask_for_key(client, NULL, *msg->account.name ? msg->account.name : client->member.own_name, fault);
}

bool lobby_on_replace_key(lobby_client *client, const proto_msg *msg, proto_fault *fault)
{
    (void)msg;
    const server_account *account =
        server_accounts_find(client->lobby->host->accounts, client->member.session.account);
    return account ? ask_for_key(client, account, NULL, fault)
                   : proto_fail(fault, PROTO_ERR_ACCOUNT_NEEDED, "A guest has no key to replace.");
}

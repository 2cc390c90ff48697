#include "server/players/entrance.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "protocol/key.h"
#include "sim/content/text.h"

#define MINUTE (60 * SERVER_SECOND)
#define KEY_BURST (5 * MINUTE) /* An address may have so long's worth of keys at once. */

void server_entrance_init(server_entrance *entrance, const server_config *config, server_door *door,
                          server_sessions *sessions, const server_accounts *accounts,
                          const server_moderation *moderation)
{
    entrance->config = config;
    entrance->door = door;
    entrance->sessions = sessions;
    entrance->accounts = accounts;
    entrance->moderation = moderation;
    server_limiter_init(&entrance->keys_made);
}

static const server_account *account_shown(const server_accounts *accounts, const server_credentials *shown)
{
    uint8_t verifier[PROTO_VERIFIER_SIZE];
    if (*shown->key)
        return proto_key_verifier(shown->key, verifier) ? server_accounts_with_verifier(accounts, verifier)
                                                        : NULL;
    const server_account *account = server_accounts_with_verifier(accounts, shown->proof->verifier);
    return account && proto_proof_is_signed(shown->proof, shown->nonce) ? account : NULL;
}

bool server_sign_in(server_entrance *entrance, server_session *session, const server_credentials *shown,
                    proto_fault *fault)
{
    if (!*shown->key && (!shown->proof || sodium_is_zero(shown->proof->verifier, PROTO_VERIFIER_SIZE)))
        return true;
    if (!server_door_may_guess(entrance->door, SERVER_ACCOUNT_KEY, session->address, fault))
        return false;
    const server_account *account = account_shown(entrance->accounts, shown);
    if (account && !server_admits_account(entrance->moderation, account->id, fault))
        return false;
    if (account) {
        server_sessions_set_account(entrance->sessions, session, account->id);
        return true;
    }
    if (entrance->accounts->incomplete)
        return proto_fail(fault, PROTO_ERR_UNAVAILABLE,
                          "The server cannot read its accounts just now, so you are a guest. Keep your key.");
    server_door_guessed_wrong(entrance->door, SERVER_ACCOUNT_KEY, session->address);
    return proto_fail(fault, PROTO_ERR_WRONG_KEY,
                      "That key is wrong, so you are a guest. It may have been replaced.");
}

static bool is_password(const char *password, const server_credentials *shown)
{
    static const uint8_t no_nonce[PROTO_NONCE_SIZE];
    proto_proof typed;
    if (!*shown->password)
        return proto_proof_has_password(shown->proof, shown->nonce, password);
    char plain[PROTO_SECRET_MAX + 1]; /* As the setting was read. */
    snprintf(plain, sizeof plain, "%s", shown->password);
    /* Digests take the same time to compare, whatever was typed. */
    return proto_prove(no_nonce, "", sim_text_plain_spaces(plain), &typed) &&
           proto_proof_has_password(&typed, no_nonce, password);
}

bool server_check_password(server_entrance *entrance, server_session *session,
                           const server_credentials *shown, proto_fault *fault)
{
    const char *password = entrance->config->server.password;
    if (!*password ||
        (!*shown->password && (!shown->proof || sodium_is_zero(shown->proof->password, PROTO_DIGEST_SIZE))))
        return true;
    if (!server_door_may_guess(entrance->door, SERVER_PASSWORD, session->address, fault))
        return false;
    session->gave_password = is_password(password, shown);
    if (!session->gave_password)
        server_door_guessed_wrong(entrance->door, SERVER_PASSWORD, session->address);
    return session->gave_password ||
           proto_fail(fault, PROTO_ERR_WRONG_PASSWORD, "That is not this server's password.");
}

bool server_lacks_password(const server_entrance *entrance, const server_session *session)
{
    return *entrance->config->server.password && !session->gave_password;
}

bool server_lacks_account(const server_entrance *entrance, const server_session *session)
{
    return entrance->config->accounts.required && !session->account;
}

static bool has_password(const server_entrance *entrance, const server_session *session, proto_fault *fault)
{
    return !server_lacks_password(entrance, session) ||
           proto_fail(fault, PROTO_ERR_WRONG_PASSWORD, "You need this server's password to play here.");
}

bool server_may_play(const server_entrance *entrance, const server_session *session, proto_fault *fault)
{
    return has_password(entrance, session, fault) &&
           (!server_lacks_account(entrance, session) ||
            proto_fail(fault, PROTO_ERR_ACCOUNT_NEEDED, "You need an account to play here."));
}

static server_time price_of_key(const server_entrance *entrance)
{
    return MINUTE / (server_time)entrance->config->accounts.per_minute;
}

bool server_may_have_key(server_entrance *entrance, const server_session *session, proto_fault *fault)
{
    struct in6_addr ip = server_address_owner(session->address).ip;
    server_allowance trial = *server_limiter_of(&entrance->keys_made, &ip);
    if (!session->account && !has_password(entrance, session, fault))
        return false;
    if (!session->account && entrance->accounts->count >= (size_t)entrance->config->accounts.most)
        return proto_fail(fault, PROTO_ERR_SERVER_FULL, "This server takes no more accounts.");
    return server_allowance_spend(&trial, server_clock_now(entrance->door->clock), price_of_key(entrance),
                                  KEY_BURST) ||
           proto_fail(fault, PROTO_ERR_TOO_FAST,
                      "Too many keys have been made for your address. Try again in a minute.");
}

void server_charge_for_key(server_entrance *entrance, const struct in6_addr *ip)
{
    server_allowance_spend(server_limiter_of(&entrance->keys_made, ip),
                           server_clock_now(entrance->door->clock), price_of_key(entrance), KEY_BURST);
}

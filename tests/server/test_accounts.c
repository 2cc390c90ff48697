/* Registering, signing in, and what the operator can require. */
#include <criterion/criterion.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "protocol/key.h"
#include "tests/server/rig.h"
#include "tests/support/support.h"

#define WRONG_KEY "0000000000000000000000000000000000000000000000000000000000000000"

static server_accounts *accounts(void)
{
    return rig_lobby()->host->accounts;
}

static const proto_greeting *greeting(const player *p)
{
    return &p->last[PROTO_GREETING].greeting;
}

static const char *key_of(const player *p)
{
    return p->last[PROTO_REGISTERED].account.key;
}

static const char *hello(player *p, const char *key)
{
    return rig_send(p, "{'op':'hello','version':1,'name':'Ann','key':'%s'}", key);
}

Test(accounts, a_key_signs_in_and_its_seat_knows_the_account)
{
    rig_start(NULL);
    player *owner = rig_register(" Ann ");
    cr_expect_str_eq(owner->last[PROTO_REGISTERED].account.name, "Ann");
    REFUSED("not_allowed", owner, "{'op':'register','name':'Anne'}");
    player *again = rig_sign_in(owner);
    cr_expect(greeting(again)->registered && strcmp(greeting(again)->name, "Ann") == 0);
    SAY(again, "{'op':'create_room','room':'r'}");
    const server_room *room = again->client->member.room;
    rig_drop(again);
    cr_expect_eq(room->seats[0].account, server_accounts_named(accounts(), "ANN")->id);

    player *other = rig_connect("Bob");
    for (const char *const *name = ARGS("ann", "\u0410nn", "A nn", "Server", "player"); *name; name++)
        REFUSED("name_taken", other, "{'op':'register','name':'%s'}", *name);
    REFUSED("bad_field", other, "{'op':'register','name':'\u200b'}");
}

Test(accounts, a_wrong_key_is_told_plays_as_a_guest_and_is_slowed_for_its_address)
{
    rig_start(NULL);
    player *owner = rig_register("Ann");
    player *guest = rig_connect_raw();
    cr_expect_str_eq(hello(guest, "not even a key"), "wrong_key");
    cr_expect(!greeting(guest)->registered && strcmp(greeting(guest)->name, "Ann (guest)") == 0);
    SAY(guest, "{'op':'quick_match'}");

    int guesses = 1;
    while (strcmp(hello(rig_connect_raw(), WRONG_KEY), "wrong_key") == 0)
        cr_assert_lt(++guesses, 100);
    cr_expect_eq(guesses, 20);
    cr_expect_str_eq(hello(rig_connect_raw(), key_of(owner)), "too_fast");
    cr_expect_str_eq(hello(rig_connect_from("192.0.2.1"), key_of(owner)), "ok");
    rig_wait(SERVER_SECOND);
    cr_expect_str_eq(hello(rig_connect_raw(), key_of(owner)), "ok");
}

Test(accounts, registering_is_slowed_for_an_address_and_bounded_for_all)
{
    rig_start(ARGS("accounts.most=32"));
    for (int i = 0; i < 30; i++)
        rig_register(test_format("Ann %d", i));
    player *late = rig_connect("Late");
    REFUSED("too_fast", late, "{'op':'register'}");
    player *elsewhere = rig_connect_from("192.0.2.1");
    SAY(elsewhere, "{'op':'hello','version':1,'name':'Bob'}");
    SAY(elsewhere, "{'op':'register'}");
    rig_wait(10 * SERVER_SECOND);
    SAY(late, "{'op':'register'}");
    rig_wait(10 * SERVER_SECOND);
    player *last = rig_connect("Last");
    REFUSED("server_full", last, "{'op':'register'}");
}

Test(accounts, a_new_key_signs_out_all_but_the_one_who_asked)
{
    rig_start(NULL);
    player *owner = rig_register("Ann");
    player *thief = rig_sign_in(owner);
    const char *old = test_format("%s", key_of(owner));
    SAY(owner, "{'op':'replace_key'}");
    cr_expect(!owner->closed && thief->closed);
    cr_expect_str_eq(thief->last[PROTO_ERROR].error.code, "wrong_key");
    cr_expect_str_eq(hello(rig_connect_raw(), old), "wrong_key");
    cr_expect(greeting(rig_sign_in(owner))->registered);
    player *guest = rig_connect("Bob");
    REFUSED("account_needed", guest, "{'op':'replace_key'}");
}

static server_account_change *kept;

static void keep(void *context, server_account_change *change)
{
    (void)context;
    kept = change;
}

Test(accounts, no_key_is_handed_out_before_it_is_stored)
{
    rig_start(NULL);
    accounts()->keeper.keep = keep;
    player *first = rig_register("Ann");
    player *second = rig_connect("Bob");
    REFUSED("name_taken", second, "{'op':'register','name':'ANN'}");
    cr_expect(!first->count[PROTO_REGISTERED] && !server_accounts_named(accounts(), "Ann"));
    server_accounts_settle(kept, &(proto_fault){PROTO_ERR_UNAVAILABLE, "The disk is full."});
    cr_expect(!first->count[PROTO_REGISTERED] &&
              strcmp(first->last[PROTO_ERROR].error.refused, "register") == 0);
    SAY(second, "{'op':'register','name':'ANN'}");
    server_accounts_settle(kept, NULL);
    cr_expect(greeting(rig_sign_in(second))->registered);
}

Test(accounts, a_name_is_not_kept_for_one_who_left_before_the_key_came)
{
    rig_start(NULL);
    accounts()->keeper.keep = keep;
    rig_drop(rig_register("Ann"));
    accounts()->keeper.keep = NULL;
    server_accounts_settle(kept, NULL);
    cr_expect_eq(rig_register("Ann")->count[PROTO_REGISTERED], 1);
}

static const char *prove(player *p, const proto_proof *proof)
{
    proto_buffer text = {0};
    proto_encode(&(proto_msg){.id = PROTO_HELLO, .hello = {.version = 1, .proof = *proof}}, PROTO_JSON,
                 &text);
    return rig_send(p, "%.*s", (int)text.size, (const char *)test_keep(text.bytes));
}

Test(accounts, a_proof_is_good_for_one_connection_and_what_is_stored_makes_none)
{
    rig_start(ARGS("server.password=sesame"));
    player *owner = rig_connect_raw();
    SAY(owner, "{'op':'hello','version':1,'password':'sesame'}");
    SAY(owner, "{'op':'register','name':'Ann'}");
    player *honest = rig_connect_raw();
    player *listener = rig_connect_raw();
    SAY(honest, "{'op':'get_nonce'}");
    SAY(listener, "{'op':'get_nonce'}");
    proto_proof proof;
    cr_assert(proto_prove(honest->last[PROTO_NONCE].nonce.nonce, key_of(owner), "sesame", &proof));
    cr_expect_str_eq(prove(honest, &proof), "ok");
    cr_expect(greeting(honest)->registered && !greeting(honest)->needs_password);
    prove(listener, &proof);
    cr_expect(!greeting(listener)->registered && greeting(listener)->needs_password);

    char stored[PROTO_KEY_LENGTH + 1];
    sodium_bin2hex(stored, sizeof stored, server_accounts_named(accounts(), "Ann")->verifier,
                   PROTO_VERIFIER_SIZE);
    cr_expect_str_eq(hello(rig_connect_raw(), stored), "wrong_key");
}

Test(accounts, a_password_that_was_pasted_with_a_no_break_space_is_taken_typed_or_pasted)
{
    rig_start(ARGS("server.password=open\u00a0sesame"));
    for (const char *const *password = ARGS("open sesame", "open\u00a0sesame"); *password; password++) {
        player *member = rig_connect_raw();
        SAY(member, "{'op':'hello','version':1,'password':'%s'}", *password);
        cr_expect_not(greeting(member)->needs_password);
    }
}

Test(accounts, the_operator_can_require_one_and_a_password_to_play_but_not_to_watch)
{
    rig_start(ARGS("server.password=sesame", "accounts.required=on"));
    player *stranger = rig_connect_raw();
    REFUSED("wrong_password", stranger, "{'op':'hello','version':1,'password':'barley'}");
    cr_expect(greeting(stranger)->needs_password && greeting(stranger)->needs_account);
    REFUSED("wrong_password", stranger, "{'op':'register','name':'Bob'}");
    player *member = rig_connect_raw();
    SAY(member, "{'op':'hello','version':1,'password':'sesame'}");
    REFUSED("account_needed", member, "{'op':'create_room','room':'r'}");
    SAY(member, "{'op':'register','name':'Ann'}");
    SAY(member, "{'op':'create_room','room':'r'}");
    REFUSED("wrong_password", stranger, "{'op':'join_room','room':'r'}");
    REFUSED("wrong_password", stranger, "{'op':'quick_match'}");
    SAY(stranger, "{'op':'join_room','room':'r','spectate':true}");
}

/* As when two servers that each had an Ann are made one cluster. Each gives the other all that it holds. */
Test(accounts, registries_agree_whatever_the_order_and_the_oldest_keeps_a_name)
{
    enum { COUNT = 6 };
    static const server_account copies[COUNT] = {
        {1, 10, 10, "Ann", {1}}, {2, 20, 20, "ANN", {2}}, {3, 30, 30, "\u0410nn", {3}},
        {2, 20, 40, "ANN", {4}}, {4, 50, 90, "Bob", {5}}, {4, 50, 60, "", {0}},
    };
    cr_assert_geq(sodium_init(), 0);
    server_accounts *both = test_keep(calloc(2, sizeof *both));
    uint64_t random = 1;
    for (int round = 0; round < 20; round++) {
        memset(both, 0, 2 * sizeof *both);
        for (int side = 0; side < 2; side++)
            server_accounts_init(&both[side], &(server_clock){0},
                                 test_keep(calloc(1, sizeof(server_events))));
        for (int i = 0, start = (int)test_random_in(&random, 0, COUNT - 1); i < COUNT; i++)
            server_accounts_put(&both[test_random_in(&random, 0, 1)], &copies[(start + i) % COUNT]);
        for (int pass = 0; pass < 4; pass++)
            for (const server_account *each = NULL; (each = server_accounts_next(&both[pass % 2], each));)
                server_accounts_put(&both[!(pass % 2)], each);
        for (server_account_id id = 1; id <= 4; id++)
            cr_expect_eq(server_account_compare(server_accounts_record(&both[0], id),
                                                server_accounts_record(&both[1], id)),
                         0);
        cr_expect(both[0].count == 3 && server_accounts_named(&both[0], "ann")->id == 1);
        cr_expect_eq(server_accounts_find(&both[0], 2)->verifier[0], 4);
        cr_expect(strncmp(server_accounts_find(&both[0], 2)->name, "ANN (", 5) == 0);
        for (int side = 0; side < 2; side++)
            server_accounts_close(&both[side]);
    }
}

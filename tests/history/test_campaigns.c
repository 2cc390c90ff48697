/* Campaigns in the database, and /api/campaigns. */
#include "tests/history/rig.h"

enum { DAY = 24 * 60 * 60 };

static server_campaign campaign_of(int64_t started, const char *room)
{
    server_campaign campaign = {.id = started * SERVER_CAMPAIGN_IDS_A_SECOND + 7,
                                .changed = started + 60,
                                .info = {PROTO_STAGE_MAP, 4, 1268, .lords = {"Ann", "", "C\"at"},
                                         .states = {PROTO_LORD_MOVING, PROTO_LORD_NONE, PROTO_LORD_DONE}}};
    strcpy(campaign.room, room);
    return campaign;
}

static void publish(rig_server *server, const server_campaign *campaign)
{
    server_publish(&server->core.events, &(server_event){SERVER_CAMPAIGN_CHANGED, .campaign = campaign});
}

Test(campaigns, the_first_database_gains_them_and_each_keeps_one_row_through_a_restart)
{
    rig_copy(RELEASED "v1-history.db", rig_database());
    rig_server *server = rig_open();
    server_campaign campaign = campaign_of(1800000000, "relay-1");
    server_campaign private = campaign_of(1800000001, "relay-2");
    private.private = true;
    publish(server, &campaign);
    publish(server, &private);
    AWAIT(SQL_IS("SELECT count(*), (SELECT count(*) FROM audit) FROM lords", "4|2;"));
    campaign.over = true;
    campaign.winner_slot = 1;
    campaign.info.turns = 9;
    campaign.info.states[2] = PROTO_LORD_DEFEATED;
    publish(server, &campaign);
    cr_assert_eq(rig_close(), SERVER_DONE);

    test_server real = rig_serve(NULL);
    const char *expected = "[{\"id\":1887436800000007,\"started\":1800000000,\"changed\":1800000060,\"over\":"
                           "true,\"room\":\"relay-1\","
                           "\"loaded\":false,\"season\":\"winter\",\"year\":1268,\"turns\":9,\"battles\":0,"
                           "\"desyncs\":0,\"winner_slot\":1,"
                           "\"lords\":[{\"slot\":1,\"player\":\"Ann\",\"fate\":null},{\"slot\":3,\"player\":"
                           "\"C\\\"at\",\"fate\":\"defeated\"}]}]";
    for (const char *const *query = ARGS("", "player=ann", "won_by=Ann", "room=relay-1&since=1800000000",
                                         "names=part&player=AT&won_by=n&room=lay&limit=1");
         *query; query++)
        cr_expect_str_eq(rig_get(&real, test_format("/api/campaigns?%s", *query)).body, expected);
    for (const char *const *query = ARGS("player=Bob", "won_by=C%22at", "until=1800000000", "offset=1",
                                         "player=An", "names=part&won_by=at");
         *query; query++)
        cr_expect_str_eq(rig_get(&real, test_format("/api/campaigns?%s", *query)).body, "[]");
    rig_response refused = rig_get(&real, "/api/campaigns?rules=gog");
    cr_expect(refused.status == 400 && strstr(refused.body, "player, won_by, room, since"), "%s",
              refused.body);
    test_server_stop(&real);
}

Test(campaigns, those_older_than_the_days_to_keep_are_deleted)
{
    rig_server *server = rig_open();
    for (int age = 1; age <= 3; age += 2) {
        server_campaign campaign = campaign_of(server_unix_ms() / 1000 - age * DAY, age == 1 ? "new" : "old");
        publish(server, &campaign);
    }
    cr_assert_eq(rig_close(), SERVER_DONE);
    cr_assert(SQL_IS("SELECT room FROM campaigns ORDER BY id", "old;new;"));
    test_server real = rig_serve(ARGS("history.keep_days=2"));
    AWAIT(SQL_IS("SELECT room, (SELECT count(*) FROM lords) FROM campaigns", "new|2;"));
    test_server_stop(&real);
}

/* A fake stock game that a browser test plays.
 *
 *   stock_game FOLDER      writes there the made-up game files that the server needs
 *   stock_game PORT NAME   joins over SIGS on loopback, clicks its way into a battle, and fights it
 *
 * It obeys lines of "march X Y", "retreat", "say TEXT" and "look", and answers each with a line of JSON that
 * says what its player sees. It leaves when its input ends. */
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/os/files.h"
#include "sim/names.h"
#include "sim/view.h"
#include "tests/bench/games.h"
#include "tests/support/game_files.h"

enum { FRAME_MS = 4 };

static server_status write_files(const sim_game_file *files, const char *folder)
{
    for (int i = 0; i < SIM_GAME_FILE_KINDS; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, files[i].path);
        if (os_write_file(path, files[i].bytes, files[i].size) != 0)
            return server_complain(SERVER_FAILED, "cannot write %s", path);
    }
    return SERVER_DONE;
}

static void march(fake_game *game, const sim_view *view, const char *goal)
{
    char *rest;
    int x = (int)strtol(goal, &rest, 10);
    sim_order order = {.kind = SIM_ORDER_MOVE, .to = sim_at(x, (int)strtol(rest, NULL, 10))};
    for (int id = 1; id <= SIM_MAX_FIGURES; id++)
        if (sim_view_is_living(&view->figures[id]) &&
            game->field->battle.sides[view->figures[id].side].owner == game->slot)
            sim_select(&order.figures, id);
    fake_game_give(game, &order);
}

static json_t *describe(const fake_game *game, const sim_view *view)
{
    json_t *figures = json_array();
    for (int id = 1; id <= SIM_MAX_FIGURES; id++) {
        const sim_view_figure *figure = &view->figures[id];
        if (sim_view_is_living(figure))
            json_array_append_new(figures,
                                  json_pack("{s:i, s:s, s:i, s:i}", "id", id, "side",
                                            sim_side_names[figure->side], "x", figure->x, "y", figure->y));
    }
    const sim_battle *battle = &game->field->battle;
    bool decided = game->page == FAKE_GAME_RATING && game->winner != SIM_NO_SIDE;
    return json_pack(
        "{s:s, s:o, s:s, s:i, s:i, s:s?, s:o}", "side",
        sim_side_names[battle->sides[SIM_ATTACKER].owner == game->slot ? SIM_ATTACKER : SIM_DEFENDER],
        "figures", figures, "chat", game->chat, "checks_passed", game->sums_agreed, "slips",
        game->sums_failed + game->late_orders, "winner", decided ? sim_side_names[game->winner] : NULL,
        "hash", json_sprintf("%016" PRIx64, sim_battle_hash(battle)));
}

static void obey(fake_game *game, const char *line)
{
    static sim_view view;
    sim_view_capture(&view, &game->field->battle);
    if (strncmp(line, "march ", strlen("march ")) == 0)
        march(game, &view, line + strlen("march "));
    else if (strncmp(line, "say ", strlen("say ")) == 0)
        fake_game_say(game, line + strlen("say "));
    else if (strcmp(line, "retreat") == 0)
        fake_game_give(game, &(sim_order){.kind = SIM_ORDER_RETREAT});
    cli_print_json(describe(game, &view));
    fflush(stdout);
}

static server_status play(bench_games *games, bench_game *game)
{
    setvbuf(stdin, NULL, _IONBF, 0); /* So that poll() knows of every line. */
    while (!game->fault) {
        bench_games_turn(games);
        bench_game_click_on(game);
        fake_game_draw(&game->fake);
        if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, FRAME_MS) < 1)
            continue;
        char line[80];
        if (!fgets(line, sizeof line, stdin))
            return SERVER_DONE;
        line[strcspn(line, "\n")] = '\0';
        obey(&game->fake, line);
    }
    return server_complain(SERVER_FAILED, "%s", game->fault);
}

static void refuse_file(void *context, const char *path, const sim_mapfile_error *error)
{
    (void)context;
    server_complain(SERVER_FAILED, "%s: %s", path, error->cause);
}

static server_status join(const sim_game_file *files, const char *port, const char *name)
{
    static const bench_game_events no_events;
    static sim_catalog catalog;
    static fake_game_field field;
    bench_server server = {.ports = json_pack("{s:i}", "sigs", (int)strtol(port, NULL, 10))};
    bench_games *games = bench_games_create();
    bench_game *game = games ? bench_game_open(games, BENCH_SIGS, &server, "", &no_events, NULL) : NULL;
    server_status status;
    if (game && sim_catalog_open(&catalog)) {
        sim_game_add_stock_battles(&catalog, files, &(sim_game_listener){refuse_file, NULL});
        fake_game_field_init(&field, &catalog);
        game->fake.field = &field;
        snprintf(game->fake.name, sizeof game->fake.name, "%s", name);
        status = play(games, game);
        sim_catalog_close(&catalog);
    } else {
        status = server_complain(SERVER_FAILED, "out of memory");
    }
    bench_games_destroy(games);
    json_decref(server.ports);
    return status;
}

int main(int argc, char **argv)
{
    sim_game_file files[SIM_GAME_FILE_KINDS + 1];
    test_game_files(test_game_make(), files);
    if (argc == 2)
        return write_files(files, argv[1]);
    if (argc == 3)
        return join(files, argv[1], argv[2]);
    return server_complain(SERVER_BAD_INPUT, "usage: stock_game FOLDER, or stock_game PORT NAME");
}

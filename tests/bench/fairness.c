#include "tests/bench/fairness.h"

#include <assert.h>
#include <stdio.h>

#include "sim/commander/arena.h"
#include "sim/commander/dice.h"
#include "sim/commander/purchase.h"

enum { BATTLES_PER_PAIRING_DIVISOR = 5 };

typedef struct {
    const bench_request *request;
    const sim_mapfile *equal_maps[SIM_CATALOG_MAX];
    int equal_map_count;
    sim_dice dice;
    const char *table; /* The one that rows are being added to. */
    json_t *rows;
    bool failed;
} trial;

static void begin_table(trial *t, const char *name, const char *title)
{
    t->table = name;
    if (!t->request->json)
        printf("\n%s\n%-18s %7s %7s  %s\n", title, "", "battles", "won", "target");
}

static void add_row(trial *t, const char *subject, int wins, int battles, int least_percent, int most_percent)
{
    bool met = 100 * wins >= least_percent * battles && 100 * wins <= most_percent * battles;
    if (!t->request->json) {
        printf("%-18s %7d %6.1f%%  %d to %d%% %s\n", subject, battles, 100.0 * wins / battles, least_percent,
               most_percent, met ? "met" : "MISSED");
        fflush(stdout);
    }
    json_t *row = json_pack("{s:s, s:s, s:i, s:i, s:i, s:i, s:b}", "table", t->table, "subject", subject,
                            "battles", battles, "wins", wins, "least_percent", least_percent, "most_percent",
                            most_percent, "met", met);
    t->failed |= json_array_append_new(t->rows, row) != 0;
}

static uint32_t next_seed(trial *t)
{
    return (uint32_t)sim_roll(&t->dice, 1, INT32_MAX);
}

/* Plays one battle, in which `bot` has `side`. */
static void fight(trial *t, sim_setup *setup, sim_side side, sim_bot bot, sim_bot rival, sim_tally *tally)
{
    setup->seed = next_seed(t);
    t->failed |= !sim_arena_fight(setup, side, bot, rival, tally);
}

static int wins_of(const sim_tally *tally)
{
    return tally->wins[SIM_ATTACKER] + tally->wins[SIM_DEFENDER];
}

/* Battles go round the equal maps, twice on each: attacking, and then defending. */
static sim_setup nth_setup(const trial *t, int battle, sim_side *side)
{
    assert(t->equal_map_count > 0);
    *side = battle % 2 ? SIM_DEFENDER : SIM_ATTACKER;
    return sim_setup_of(t->equal_maps[battle / 2 % t->equal_map_count], SIM_RULES_FAIR);
}

static sim_army all_of_one_type(const sim_army *standard, int type)
{
    sim_army army = {0};
    army.count[type] =
        (uint16_t)(sim_army_cost(SIM_PRICES_BALANCED, standard) / sim_price(SIM_PRICES_BALANCED, type));
    return army;
}

static void judge_maps(trial *t, int battles)
{
    begin_table(t, "attacker", "The attacker, lord against lord");
    for (size_t i = 0; i < t->request->catalog->count; i++) {
        const sim_mapfile *map = t->request->catalog->battles[i];
        sim_setup setup = sim_setup_of(map, SIM_RULES_FAIR);
        sim_tally tally = {0};
        for (int battle = 0; battle < battles; battle++)
            fight(t, &setup, SIM_ATTACKER, SIM_BOT_LORD, SIM_BOT_LORD, &tally);
        int least = sim_mapfile_is_equal(map) ? 40 : 25;
        add_row(t, map->name, wins_of(&tally), battles, least, 100 - least);
    }
}

/* Only a win by destruction counts. */
static void judge_mop_up(trial *t, sim_bot rival, int battles, int least_percent)
{
    int wins = 0;
    for (int battle = 0; battle < battles; battle++) {
        sim_side side;
        sim_setup setup = nth_setup(t, battle, &side);
        sim_tally tally = {0};
        fight(t, &setup, side, SIM_BOT_MOP_UP, rival, &tally);
        wins += wins_of(&tally) && !tally.stalemates;
    }
    add_row(t, sim_bot_names[rival], wins, battles, least_percent, 100);
}

static void judge_hordes(trial *t, bool lord_buys, int battles)
{
    for (int type = 0; type < SIM_SOLDIER_TYPES; type++) {
        sim_tally tally = {0};
        for (int battle = 0; battle < battles; battle++) {
            sim_side side;
            sim_setup setup = nth_setup(t, battle, &side);
            sim_army *lords = &setup.armies[sim_other_side(side)];
            setup.armies[side] = all_of_one_type(&setup.armies[side], type);
            if (lord_buys)
                *lords = sim_buy_army(SIM_PRICES_BALANCED, lords, next_seed(t));
            fight(t, &setup, side, SIM_BOT_MOP_UP, SIM_BOT_LORD, &tally);
        }
        add_row(t, sim_troop_names[type], wins_of(&tally), battles, 0, 50);
    }
}

static void print_pairings(int wins[][SIM_SOLDIER_TYPES], int battles)
{
    printf("\nWins of each type, in %d battles against each other type\n%-12s", battles, "");
    for (int rival = 0; rival < SIM_SOLDIER_TYPES; rival++)
        printf("%12s", sim_troop_names[rival]);
    for (int type = 0; type < SIM_SOLDIER_TYPES; type++) {
        printf("\n%-12s", sim_troop_names[type]);
        for (int rival = 0; rival < SIM_SOLDIER_TYPES; rival++)
            if (rival == type)
                printf("%12s", "-");
            else
                printf("%12d", wins[type][rival]);
    }
    printf("\n");
}

static void judge_round_robin(trial *t, int battles)
{
    int wins[SIM_SOLDIER_TYPES][SIM_SOLDIER_TYPES] = {0};
    for (int type = 0; type < SIM_SOLDIER_TYPES; type++) {
        for (int rival = 0; rival < type; rival++) {
            sim_tally tally = {0};
            for (int battle = 0; battle < battles; battle++) {
                sim_side side;
                sim_setup setup = nth_setup(t, battle, &side);
                for (sim_side each = SIM_ATTACKER; each <= SIM_DEFENDER; each++)
                    setup.armies[each] = all_of_one_type(&setup.armies[each], each == side ? type : rival);
                fight(t, &setup, side, SIM_BOT_LORD, SIM_BOT_LORD, &tally);
            }
            wins[type][rival] = wins_of(&tally);
            wins[rival][type] = tally.losses;
        }
    }
    for (int type = 0; type < SIM_SOLDIER_TYPES; type++) {
        int total = 0;
        for (int rival = 0; rival < SIM_SOLDIER_TYPES; rival++)
            total += wins[type][rival];
        add_row(t, sim_troop_names[type], total, (SIM_SOLDIER_TYPES - 1) * battles, 0, 65);
    }
    if (!t->request->json)
        print_pairings(wins, battles);
}

json_t *bench_fairness(const bench_request *request, int battles)
{
    trial t = {.request = request, .dice = {request->seed}, .rows = json_array()};
    for (size_t i = 0; i < request->catalog->count; i++)
        if (sim_mapfile_is_equal(request->catalog->battles[i]))
            t.equal_maps[t.equal_map_count++] = request->catalog->battles[i];

    judge_maps(&t, battles);
    begin_table(&t, "mop_up", "One Mop up on the equal maps, destroying the army of");
    judge_mop_up(&t, SIM_BOT_IDLE, 2 * t.equal_map_count, 100);
    judge_mop_up(&t, SIM_BOT_PEASANT, battles, 51);
    begin_table(&t, "horde_against_bought",
                "One type at balanced prices, with one Mop up, against a lord who buys an army");
    judge_hordes(&t, true, battles / 2);
    begin_table(&t, "horde_against_standard", "The same, against a lord with the map's army");
    judge_hordes(&t, false, battles / 2);
    begin_table(&t, "round_robin", "One type at balanced prices against each other type, lord against lord");
    judge_round_robin(&t, sim_max(battles / BATTLES_PER_PAIRING_DIVISOR, 1));
    if (!t.failed)
        return t.rows;
    json_decref(t.rows);
    return NULL;
}

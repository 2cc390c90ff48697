/* What a second reading of the game says of rollbacks, with every figure that it gives. No recording confirms
 * any of it. Figures are numbered as in test_siege.c. */
#include <criterion/criterion.h>

#include "sim/internal.h"
#include "sim/resync.h"
#include "sim/search.h"
#include "tests/sim/staging.h"

static sim_snapshot snapshot;

Test(corrections, a_rollback_restores_the_records_and_leaves_the_ground)
{
    sim_battle *battle = start(dry_siege(WITH(SIM_SIEGE_TOWER, 1), ONE(SIM_PEASANT)));
    march(battle, 2, sim_at(33, 46), sim_at(33, 38));
    sim_light_woods(battle, sim_at(2, 30));
    sim_battle_take_snapshot(battle, &snapshot);
    TICKS_UNTIL(battle, !battle->figures[2].owner);
    sim_search(battle, &battle->figures[1], &(sim_grid){0});
    battle->random.a++;
    battle->random.b++;
    sim_battle_roll_back(battle, &snapshot);

    cr_expect(battle->random.a == snapshot.random.a && battle->random.b == snapshot.random.b);
    cr_expect_arr_eq(battle->groups, snapshot.groups, sizeof snapshot.groups);
    cr_expect_arr_eq(battle->figures, snapshot.figures, sizeof snapshot.figures);
    cr_expect(sim_occupant(battle, sim_cell_index(sim_at(33, 46))) == 2 &&
              sim_cell_get(battle, sim_at(34, 47), SIM_CELL_FOOTPRINT));
    cr_expect(sim_terrain_at(battle, sim_at(33, 41)) == SIM_RAMP && battle->siege.breach == 3 &&
              battle->last_search.made);
    cr_expect_eq(battle->missiles[1].expiry, 640 - 1, "one missile pass has run");
}

Test(corrections, woods_whose_record_was_rolled_back_burn_on_and_spread)
{
    sim_battle *battle = woods_at_40_30();
    test_repaint(battle, SIM_WOODS, sim_at(41, 30), sim_at(41, 30));
    sim_battle_take_snapshot(battle, &snapshot);
    sim_light_woods(battle, sim_at(40, 30));
    battle->fire_spreading = true;
    sim_battle_roll_back(battle, &snapshot);
    run_for(battle, 1000);
    cr_expect(sim_terrain_at(battle, sim_at(40, 30)) == SIM_BURNING &&
              sim_terrain_at(battle, sim_at(41, 30)) == SIM_OPEN);
}

Test(corrections, after_a_rollback_crags_stop_no_missile)
{
    sim_setup setup = test_duel(SIM_ARCHER, sim_at(40, 50), SIM_PEASANT, sim_at(40, 40));
    test_paint(&setup, SIM_CRAG, sim_at(30, 45), sim_at(50, 45));
    sim_battle *battle = test_start(&setup);
    sim_battle_take_snapshot(battle, &snapshot);
    sim_battle_roll_back(battle, &snapshot);
    run_for(battle, 600);
    cr_expect(battle->winner == SIM_ATTACKER && !sim_is_walkable(battle, sim_at(40, 45)));
}

Test(corrections, waits_start_again_after_a_rollback_and_keep_their_rhythm_after_a_reset)
{
    for (int rollback = 0; rollback <= 1; rollback++) {
        sim_battle *battle = start(test_duel(SIM_ARCHER, sim_at(40, 50), SIM_PEASANT, sim_at(5, 5)));
        sim_figure *archer = &battle->figures[1];
        test_run_to(battle, 17);
        sim_begin_wait(battle, archer, SIM_STATE_IDLE, 1);
        sim_battle_take_snapshot(battle, &snapshot);
        if (rollback)
            sim_battle_roll_back(battle, &snapshot);
        else
            sim_battle_reset_ticks(battle);
        cr_expect_eq(TICKS_UNTIL(battle, archer->state == SIM_STATE_IDLE), rollback ? 4 : 3);
        archer->state = SIM_STATE_SHOOT;
        sim_launch(battle, archer, sim_at(40, 40), 0);
        cr_expect_eq(battle->missiles[1].drop, 4, "by the old tick it would be 20");
    }
}

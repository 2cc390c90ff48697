/* Dividing the army into squads, and naming its leader. */
#include "sim/commander/mind.h"

enum {
    SQUAD_SPREAD = 10, /* Figures farther apart than this do not make a squad. */
    SALLY_SQUAD = 3,
};

static int squad_limit(const sim_commander *commander, int type)
{
    if (!sim_is_soldier(type))
        return 1;
    /* A garrison's group leaves the castle only if its whole formation fits where it is sent. */
    if (commander->sallying)
        return SALLY_SQUAD;
    if (commander->hurried)
        return SIM_MAX_FIGURES;
    return sim_type_shoots(type) ? commander->doctrine.shooters : commander->doctrine.fighters;
}

/* In a hurry there are few orders to go round, so all fighters make one squad. */
static bool belongs_with(const sim_commander *commander, const sim_view_figure *a, const sim_view_figure *b)
{
    if (commander->hurried)
        return a->type == b->type || (sim_type_fights(a->type) && sim_type_fights(b->type));
    return a->type == b->type && sim_distance(sim_cell_of(a), sim_cell_of(b)) <= SQUAD_SPREAD;
}

static void raise_squad(sim_commander *commander, int first, bool waiting[SIM_MAX_FIGURES + 1])
{
    const sim_view_figure *founder = sim_seen(commander, first);
    int alike = 0;
    for (int slot = first; slot <= SIM_MAX_FIGURES; slot++)
        alike += waiting[slot] && belongs_with(commander, founder, sim_seen(commander, slot));
    int limit = squad_limit(commander, founder->type);
    int squads = sim_max((alike + limit - 1) / limit, 1);
    int size = (alike + squads - 1) / squads;

    sim_squad *squad = &commander->squads[commander->squad_count++];
    *squad = (sim_squad){.type = founder->type,
                         .due = commander->now,
                         .moved_at = commander->now,
                         .post = sim_cell_of(founder)};
    for (int slot = first; slot <= SIM_MAX_FIGURES && squad->count < size; slot++) {
        if (waiting[slot] && belongs_with(commander, founder, sim_seen(commander, slot))) {
            waiting[slot] = false;
            squad->members[squad->count++] = (uint8_t)slot;
            /* A squad with any foot in it can dig. */
            squad->type = squad->type == SIM_KNIGHT ? sim_seen(commander, slot)->type : squad->type;
            squad->strength += sim_seen(commander, slot)->men;
        }
    }
}

/* The soldier who should last longest, against blows and arrows together. */
static uint8_t choose_leader(sim_commander *commander)
{
    uint8_t leader = 0;
    int most = 0;
    SIM_EACH_SQUAD (commander, squad) {
        for (int i = 0; i < squad->count; i++) {
            const sim_view_figure *figure = sim_seen(commander, squad->members[i]);
            int staying_power =
                figure->men * (sim_troops[figure->type].recovery + sim_troops[figure->type].armour);
            if (sim_is_soldier(figure->type) && staying_power > most) {
                most = staying_power;
                leader = squad->members[i];
            }
        }
    }
    return leader;
}

void sim_muster(sim_commander *commander)
{
    bool waiting[SIM_MAX_FIGURES + 1] = {0};
    for (int slot = 1; slot <= SIM_MAX_FIGURES; slot++) {
        const sim_view_figure *figure = sim_seen(commander, slot);
        waiting[slot] = sim_view_is_living(figure) && figure->side == commander->side &&
                        !sim_selected(&commander->released, slot);
    }
    commander->squad_count = 0;
    for (int slot = 1; slot <= SIM_MAX_FIGURES; slot++)
        if (waiting[slot])
            raise_squad(commander, slot, waiting);
    commander->line = (sim_line){0};
    commander->mustered = true;
    if (!commander->leader)
        commander->leader = choose_leader(commander);
}

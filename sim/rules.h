/* Rule sets. They differ only in these values, which replays store by name. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Raised when a rule is corrected in a way that no value can express, so that old hashes no longer hold. */
enum { SIM_REVISION = 1 };

enum { SIM_CASUALTY_ROWS = 10 };

/* A value added later goes at the end, and 0 must mean "as before": an older replay gives it that. */
typedef struct {
    int32_t reform_period;   /* Ticks between the re-forms that nobody ordered. */
    int32_t estimate_period; /* Ticks between the group AI's strength estimates. */
    int32_t bold_threshold;  /* The advantage, in percent, above which the group AI attacks. */
    int32_t ai_budget;       /* Times that a wary AI's foot may be shot at before it commits. */
    /* Auto-calculation: below this strength ratio, the winner keeps that percentage. */
    int32_t casualty_ratio[SIM_CASUALTY_ROWS];
    int32_t casualty_keep[SIM_CASUALTY_ROWS];

    /* Each of these, when not 0, mends a fault of the original. */
    int32_t retreat_loses;
    int32_t corpses_stay_dead;
    int32_t order_ends_charge;
    int32_t melee_holds;        /* Only an order pulls a figure out of a melee. */
    int32_t corpses_only_block; /* An enemy corpse does not draw a walker's step. */
    int32_t size_class_grows;   /* Until both armies fit in the figure slots. */
    int32_t stalemate_ticks;    /* This long without a loss, the battle is auto-calculated. */
    int32_t engines_optional;   /* An attacker without engines plays on, however large the castle. */
    int32_t fires_burn_out;     /* Oil or timber that finds no free record does not burn for ever. */
    int32_t diggers_stay;       /* A comrade does not push a digger off its work. */

    /* The group AI in a siege. */
    int32_t sortie_threshold;   /* The advantage above which a garrison sallies; 0 stands for 260. */
    int32_t fixed_bow_period;   /* Every nth missile group of a garrison stays where it deploys. */
    int32_t late_foot_bands;    /* The attacker's foot musters for longer, and digs later. */
    int32_t slow_garrison_foot; /* The garrison's foot thinks no faster than other groups. */

    /* Mends a fault: a figure looks for the steps, and does not pace below its goal or stick at a gate's
     * corner. */
    int32_t walkers_find_steps;
    /* Mends a fault: a gate that was broken while it burned does not get its surface back. */
    int32_t gates_stay_broken;
} sim_rules;

typedef enum { SIM_RULES_GOG, SIM_RULES_RETAIL, SIM_RULES_FAIR } sim_rule_set;
extern const char *const sim_rule_set_names[];

sim_rules sim_rules_of(sim_rule_set set);

/* Describes each member of sim_rules. */
typedef struct {
    const char *name;
    size_t offset, count;
    int32_t min, max;
} sim_rule_value;
extern const sim_rule_value sim_rule_values[];
extern const size_t sim_rule_value_count;

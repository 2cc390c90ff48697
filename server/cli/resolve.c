#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "server/cli/cli.h"
#include "sim/content/text.h"
#include "sim/names.h"
#include "sim/resolve.h"

static const char command[] = "resolve";

typedef struct {
    sim_force forces[SIM_SIDE_COUNT];
    bool given[SIM_SIDE_COUNT];
    int rules;
    int64_t castle;
    bool json;
} request;

static server_status read_army(request *r, sim_side side)
{
    int types = 0;
    r->given[side] = true;
    r->forces[side].army = (sim_army){0};
    for (char *rest = optarg, *item; (item = strsep(&rest, ",")); types++) {
        int64_t count;
        if (!sim_text_integer(item, 0, SIM_MAX_TROOP_COUNT, &count))
            return cli_bad_usage(command, "--%s: \"%s\" is not a count from 0 to %d", sim_side_names[side],
                                 item, SIM_MAX_TROOP_COUNT);
        if (types < SIM_TROOP_TYPES)
            r->forces[side].army.count[types] = (uint16_t)count;
    }
    if (types != SIM_SOLDIER_TYPES && types != SIM_TROOP_TYPES)
        return cli_bad_usage(command, "--%s needs 7 or 11 counts, not %d", sim_side_names[side], types);
    return SERVER_DONE;
}

static server_status read_bonus(request *r, sim_side side)
{
    char *count_text = optarg;
    const char *type_text = strsep(&count_text, ":");
    int64_t type = sim_name_index(sim_troop_names, type_text);
    int64_t count;
    if (((type < 0 || !sim_is_soldier((int)type)) &&
         !sim_text_integer(type_text, 0, SIM_SOLDIER_TYPES - 1, &type)) ||
        !count_text || !sim_text_integer(count_text, 0, SIM_MAX_TROOP_COUNT, &count))
        return cli_bad_usage(command, "--%s-bonus must be TYPE:COUNT, such as archers:50 or 5:50",
                             sim_side_names[side]);
    r->forces[side].bonus_type = (uint8_t)type;
    r->forces[side].bonus_count = (uint16_t)count;
    return SERVER_DONE;
}

static server_status read_option(request *r, int option)
{
    switch (option) {
    case 'a':
    case 'd':
        return read_army(r, option == 'a' ? SIM_ATTACKER : SIM_DEFENDER);
    case 'A':
    case 'D':
        return read_bonus(r, option == 'A' ? SIM_ATTACKER : SIM_DEFENDER);
    case 'r':
        return cli_choice(command, "--rules", sim_rule_set_names, &r->rules);
    case 'c':
        return sim_text_integer(optarg, 0, SIM_MAX_CASTLE_LEVEL, &r->castle)
                   ? SERVER_DONE
                   : cli_bad_usage(command,
                                   "--castle must be a tier from 0 to 4 (5 to %d count as 4), not \"%s\"",
                                   SIM_MAX_CASTLE_LEVEL, optarg);
    case 'j':
        r->json = true;
        return SERVER_DONE;
    default:
        return SERVER_BAD_INPUT;
    }
}

static void print_text(const sim_resolution *out)
{
    printf("Strength: attacker %" PRId64 ", defender %" PRId64 " (ratio %" PRId64 ")\n",
           out->strength[SIM_ATTACKER], out->strength[SIM_DEFENDER], out->ratio);
    printf("The %s wins and keeps %d%%:\n", sim_side_names[out->winner], out->kept_percent);
    for (int type = 0; type < SIM_SOLDIER_TYPES; type++)
        printf("  %6d %s\n", out->survivors.army.count[type], sim_troop_names[type]);
    if (out->survivors.bonus_count)
        printf("  %6d %s of the recruit bonus\n", out->survivors.bonus_count,
               sim_troop_names[out->survivors.bonus_type]);
}

static server_status run(int argc, char **argv)
{
    static const struct option options[] = {
        {"attacker", required_argument, NULL, 'a'},
        {"defender", required_argument, NULL, 'd'},
        {"attacker-bonus", required_argument, NULL, 'A'},
        {"defender-bonus", required_argument, NULL, 'D'},
        {"rules", required_argument, NULL, 'r'},
        {"castle", required_argument, NULL, 'c'},
        {"json", no_argument, NULL, 'j'},
        {0},
    };
    request r = {.rules = SIM_RULES_GOG, .castle = SIM_NO_CASTLE};
    for (int option; (option = cli_next_option(argc, argv, options)) != CLI_END;)
        if (read_option(&r, option) != SERVER_DONE)
            return SERVER_BAD_INPUT;
    if (cli_expect_arguments(argc, argv, 0, "") != SERVER_DONE)
        return SERVER_BAD_INPUT;
    if (!r.given[SIM_ATTACKER] || !r.given[SIM_DEFENDER])
        return cli_bad_usage(command, "both --attacker and --defender are needed");

    sim_rules rules = sim_rules_of(r.rules);
    sim_resolution out = sim_resolve(&rules, r.forces, (int)r.castle);
    if (!r.json) {
        print_text(&out);
        return SERVER_DONE;
    }
    json_t *json = json_pack(
        "{s:I, s:I, s:I, s:s, s:o}", "attacker_strength", (json_int_t)out.strength[SIM_ATTACKER],
        "defender_strength", (json_int_t)out.strength[SIM_DEFENDER], "ratio", (json_int_t)out.ratio, "winner",
        sim_side_names[out.winner], "survivors", cli_counts_json(&out.survivors.army, SIM_SOLDIER_TYPES));
    if (r.forces[SIM_ATTACKER].bonus_count || r.forces[SIM_DEFENDER].bonus_count)
        json_object_set_new(json, "bonus_survivors", json_integer(out.survivors.bonus_count));
    return cli_print_json(json);
}

const cli_command cli_resolve = {
    command,
    "--attacker N,N,... --defender N,N,... [OPTION]...\n\n"
    "An army is 7 counts: peasants, crossbowmen, macemen, swordsmen, pikemen, archers, knights.\n"
    "Four more, for machines, may follow; they add no strength.\n\n"
    "  --rules R                    gog (the default), retail or fair\n"
    "  --castle TIER                the defender holds a castle of tier 0 to 4\n"
    "  --attacker-bonus TYPE:COUNT  a campaign army's recruit-bonus stack, such as archers:50\n"
    "  --defender-bonus TYPE:COUNT\n"
    "  --json                       print JSON",
    "Auto-calculate a battle as the game does.",
    run,
};

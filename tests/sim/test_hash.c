/* The hash covers every member of the state. To tell members from padding, this file compiles its own copy
 * of the hash with the state packed: then every byte belongs to a member. */
#define XXH_STATIC_LINKING_ONLY
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define sim_battle_hash packed_hash
#define sim_recall_search recall_nothing
#pragma pack(push, 1)
#include "sim/hash.c" // NOLINT(bugprone-suspicious-include)
#pragma pack(pop)

/* The real one expects the state unpacked. */
void recall_nothing(const sim_battle *battle, sim_grid *grid)
{
    (void)battle;
    memset(grid, 0, sizeof *grid);
}

#define WITHIN(member, margin)                            \
    (offset >= offsetof(sim_battle, member) + (margin) && \
     offset < offsetof(sim_battle, member) + sizeof(((sim_battle *)0)->member) - (margin))

/* The middles of the tables repeat their ends. From `presence` on, nothing is kept as it is hashed:
 * test_cells.c is for that. */
static bool worth_flipping(size_t offset)
{
    return offset < offsetof(sim_battle, presence) && !WITHIN(shortcuts, 0) &&
           (offset % 97 == 0 ||
            !(WITHIN(figures, 2 * sizeof(sim_figure)) || WITHIN(groups, 2 * sizeof(sim_group)) ||
              WITHIN(missiles, 2 * sizeof(sim_missile))));
}

Test(hash, changing_any_member_changes_it)
{
    static sim_battle battle;
    uint8_t *bytes = (uint8_t *)&battle;
    for (size_t offset = 0; offset < offsetof(sim_battle, presence); offset += 37)
        bytes[offset] = 1;
    uint64_t hash = packed_hash(&battle);
    for (size_t offset = 0; offset < sizeof battle; offset++) {
        bytes[offset] ^= 1;
        if (worth_flipping(offset) && packed_hash(&battle) == hash)
            cr_expect_fail("byte %zu of the packed state is not hashed", offset);
        bytes[offset] ^= 1;
    }
}

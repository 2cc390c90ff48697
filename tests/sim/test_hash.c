/* The hash covers every member of the state. To tell members from padding, this file compiles its own copy
 * of the hash with the state packed: then every byte belongs to a member. */
#define XXH_STATIC_LINKING_ONLY
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define sim_battle_hash packed_hash
#pragma pack(push, 1)
#include "sim/hash.c" // NOLINT(bugprone-suspicious-include)
#pragma pack(pop)

/* All the bytes of the state but the middles of its large tables, which repeat their ends. */
static bool worth_flipping(size_t offset)
{
#define IN_MIDDLE(table, margin)                         \
    (offset >= offsetof(sim_battle, table) + (margin) && \
     offset < offsetof(sim_battle, table) + sizeof(((sim_battle *)0)->table) - (margin))
    return offset % 97 == 0 ||
           !(IN_MIDDLE(figures, 2 * sizeof(sim_figure)) || IN_MIDDLE(groups, 2 * sizeof(sim_group)) ||
             IN_MIDDLE(missiles, 2 * sizeof(sim_missile)) || IN_MIDDLE(map.terrain, 8) ||
             IN_MIDDLE(occupant, 8) || IN_MIDDLE(first_missile, 8) || IN_MIDDLE(cost, 8) ||
             IN_MIDDLE(map.heights, 8) || IN_MIDDLE(siege.cells, 8));
}

Test(hash, changing_any_member_changes_it)
{
    static sim_battle battle;
    uint8_t *bytes = (uint8_t *)&battle;
    for (size_t offset = 0; offset < sizeof battle; offset += 37)
        bytes[offset] = 1;
    uint64_t hash = packed_hash(&battle);
    for (size_t offset = 0; offset < sizeof battle; offset++) {
        bytes[offset] ^= 1;
        if (worth_flipping(offset) && packed_hash(&battle) == hash)
            cr_expect_fail("byte %zu of the packed state is not hashed", offset);
        bytes[offset] ^= 1;
    }
}

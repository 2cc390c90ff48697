#include <criterion/criterion.h>
#include <sodium.h>

#include "server/base/limiter.h"

enum { ALLOWANCES = SERVER_LIMITER_SETS * SERVER_LIMITER_WAYS, CROWD = 16 * ALLOWANCES, BURST = 10 };

/* Its key stays zero, so that every run is the same. */
static server_limiter limiter;

static server_allowance *allowance_of(uint32_t number)
{
    struct in6_addr ip = {.s6_addr = {0x20, 0x01, 0x0d, 0xb8, 0, number >> 16, number >> 8, number}};
    return server_limiter_of(&limiter, &ip);
}

static bool takes(uint32_t number, server_time now, unsigned units)
{
    return server_allowance_take(allowance_of(number), now, units, 1, BURST);
}

Test(limiter, no_address_pays_for_a_flooder_and_no_crowd_frees_it)
{
    enum { FLOODERS = 256 };
    cr_assert(sodium_init() >= 0);
    int refused = 0, freed = 0;
    for (uint32_t i = 0; i < FLOODERS; i++)
        refused += !takes(i, 0, BURST);
    for (uint32_t i = FLOODERS; i < CROWD; i++)
        refused += allowance_of(i)->repaid_at != 0;
    for (uint32_t i = 0; i < FLOODERS; i++)
        freed += takes(i, 0, 1);
    cr_expect(refused == 0 && freed == 0, "%d refused, %d freed", refused, freed);
}

Test(limiter, endless_addresses_get_no_more_than_the_table_has)
{
    cr_assert(sodium_init() >= 0);
    int served = 0;
    for (uint32_t i = 0; i < CROWD; i++)
        served += takes(i, 0, BURST);
    cr_expect_eq(served, ALLOWANCES);
    cr_expect(takes(CROWD, BURST * SERVER_SECOND, BURST));
}

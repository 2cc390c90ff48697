/* Prints the number, digest and length of battles FIRST to FIRST + COUNT - 1 of the corpus. */
#include <inttypes.h>
#include <stdio.h>

#include "tests/sim/corpus.h"

int main(int argc, char **argv)
{
    sim_catalog catalog;
    if (argc != 4) {
        fprintf(stderr, "usage: %s FIRST COUNT MOST_TICKS\n", argv[0]);
        return 2;
    }
    if (!sim_catalog_open(&catalog))
        return 1;
    uint32_t first = (uint32_t)strtoul(argv[1], NULL, 10);
    uint32_t count = (uint32_t)strtoul(argv[2], NULL, 10);
    uint32_t most_ticks = (uint32_t)strtoul(argv[3], NULL, 10);
    for (uint32_t number = first; number < first + count; number++) {
        test_corpus_result result = test_corpus_fight(&catalog, number, most_ticks, NULL);
        printf("%" PRIu32 " %016" PRIx64 " %" PRIu32 "\n", number, result.digest, result.ticks);
    }
    sim_catalog_close(&catalog);
    return 0;
}

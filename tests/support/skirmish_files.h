/* Made-up game files on which to fight the recorded skirmish, and some small ones. */
#pragma once

#include "tests/support/game_files.h"

/* The first field battle has the armies of the recorded skirmish, and the anchors that were fitted to it. If
 * `absolute`, two more are placed so that the first checksum comes out as recorded. */
test_game *test_files_make(bool absolute);

/* Writes them to the test's own folder, and gives its path. */
const char *test_files_write(const test_game *game);

void test_files_add_to(const test_game *game, sim_catalog *catalog);

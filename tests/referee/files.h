/* Made-up game files for these tests. */
#pragma once

#include "tests/support/game_files.h"

/* The first field battle has the armies of the recorded skirmish, and the anchors that were fitted to it. If
 * `absolute`, two more are placed so that the first checksum comes out as recorded. */
test_game *files_make(bool absolute);

/* Writes them to the test's own folder, and gives its path. */
const char *files_write(const test_game *game);

void files_add_to(const test_game *game, sim_catalog *catalog);

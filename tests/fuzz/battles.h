/* What must hold for every map and every battle, wherever they came from. */
#pragma once

#include "protocol/replay.h"
#include "sim/content/catalog.h"
#include "sim/view.h"
#include "tests/fuzz/fuzz.h"

/* The built-in battles. */
const sim_catalog *fuzz_catalog(void);

/* A map that passed its check is written as text that reads back the same, and a battle can begin on it. */
void fuzz_check_map(const sim_mapfile *map);

/* Every figure has a cell of its own on the field. */
void fuzz_check_view(const sim_view *view);

/* A replay that we wrote reads, and is fought again to the same hashes. */
void fuzz_check_replay(const proto_buffer *file);

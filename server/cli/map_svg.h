/* A picture of a battle's map. */
#pragma once

#include <stdio.h>

#include "sim/content/mapfile.h"

/* Writes a whole SVG document: the ground as a player first sees it, both sides' anchors, and a key. */
void cli_write_map_svg(FILE *out, const sim_mapfile *battle);

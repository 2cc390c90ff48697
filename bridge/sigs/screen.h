/* The game checks nothing that it receives, so a player's machine does not take the server's word for it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* False for a frame that is malformed, or that holds a value with which the game would leave its arrays. */
bool sigs_is_harmless(const uint8_t *frame, size_t size);

/* DirectPlay messages that an input spells out. */
#pragma once

#include "bridge/directplay/message.h"
#include "tests/fuzz/fuzz.h"

/* A message of any kind from `me`, as our own writers make it. `other` is the id of the player that it is
 * for, and `key` is the session's. */
dplay_buffer fuzz_directplay_message(fuzz_input *input, const dplay_machine *me, uint32_t other,
                                     uint32_t key);

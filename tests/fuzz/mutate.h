/* Changing MessagePack so that it stays well-formed, which a change of random bytes seldom does. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Changes bytes in place, and returns their new number. */
typedef size_t fuzz_mutator(uint8_t *bytes, size_t size, size_t capacity);

/* Changes, drops or repeats one value in a run of one or more objects; `mutate` does the texts. Returns the
 * new size, or 0 with nothing changed if the bytes are no such run or the result does not fit. */
size_t fuzz_mutate_packed(uint8_t *bytes, size_t size, size_t capacity, uint64_t seed, fuzz_mutator *mutate);

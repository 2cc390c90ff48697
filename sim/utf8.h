/* UTF-8, the form of all text inside Tiltyard. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SIM_UTF8_MOST_BYTES = 4 };

/* Reads one character from `size` bytes. Returns its length, or 0 if the bytes are not well-formed. */
size_t sim_utf8_decode(const char *text, size_t size, uint32_t *character);

/* Writes one character, and returns its length. */
size_t sim_utf8_encode(uint32_t character, char out[SIM_UTF8_MOST_BYTES]);

bool sim_utf8_valid(const char *text, size_t size);

/* Well-formed, and free of control characters, line separators and overrides of the writing direction. */
bool sim_utf8_printable(const char *text, size_t size);

/* Copies as many whole characters as fit before a NUL. Any that is not printable becomes '?'. */
void sim_utf8_copy(char *out, size_t capacity, const char *text);

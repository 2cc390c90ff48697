/* The stock game's text, taken to be code page 437. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PROTO_UTF8_PER_STOCK_BYTE = 3 };

/* Writes `count` bytes as UTF-8 and a NUL. `out` has room for PROTO_UTF8_PER_STOCK_BYTE * count + 1. */
void proto_text_from_stock(const uint8_t *bytes, size_t count, char *out);

/* Writes at most `most` bytes and no NUL; returns how many. A character that the code page lacks becomes '?'.
 */
size_t proto_text_to_stock(const char *text, uint8_t *out, size_t most);

/* Whether a player can type this byte. The game may have no glyph for any other. */
bool proto_stock_can_show(uint8_t byte);

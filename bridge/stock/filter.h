/* The game sends most frames three times under one sequence number. This lets the first through. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol/stock.h"

/* One for each sender. Start it zeroed. */
typedef struct {
    uint32_t passed; /* It may wrap round. */
    struct {
        uint32_t passed_as; /* A value of `passed`. */
        uint32_t fingerprint;
    } numbers[PROTO_STOCK_LAST_SEQUENCE + 1];
} stock_filter;

/* For a frame that proto_stock_is_well_formed(). As in the game, a number is free again after ten other
 * frames. Unlike in the game, another frame under a number that is not yet free passes: its sender has acted
 * on it.
 */
bool stock_filter_passes(stock_filter *filter, const uint8_t *frame, size_t size);

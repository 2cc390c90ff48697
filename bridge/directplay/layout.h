/* What reading and writing messages both know of the wire. Private to this folder. */
#pragma once

#include "bridge/directplay/message.h"

#define DPLAY_TOKEN 0xfabU
#define DPLAY_SIGNATURE 0x79616c70U /* "play" */

enum {
    DPLAY_SIZE_BITS = 20,     /* Of the first word; the token takes the rest. */
    DPLAY_ENVELOPE_SIZE = 20, /* Offsets stored in a message count from the envelope's end. */
    DPLAY_SOCKET_ADDRESS_SIZE = 16,
    DPLAY_ADDRESS_BLOCK_SIZE = 2 * DPLAY_SOCKET_ADDRESS_SIZE,
    DPLAY_DESCRIPTION_SIZE = 80,
    DPLAY_PACKED_PLAYER_SIZE = 48, /* Before its names and addresses. */
    DPLAY_ROW_SIZE = 16,           /* What a row of the player table says of itself. */
};

enum { DPLAY_IS_SYSTEM = 1, DPLAY_IS_HOST = 2, DPLAY_IN_GROUP = 4, DPLAY_IS_LOCAL = 8 };

/* The optional parts of a row: a flag, or the shift of a two-bit field that gives the width of a count. */
enum {
    DPLAY_ROW_SHORT_NAME = 1,
    DPLAY_ROW_LONG_NAME = 2,
    DPLAY_ROW_PARENT = 0x100,
    DPLAY_ROW_ADDRESS_SHIFT = 2,
    DPLAY_ROW_DATA_SHIFT = 4,
    DPLAY_ROW_MEMBERS_SHIFT = 6,
    DPLAY_ROW_SHORTCUTS_SHIFT = 9,
};

/* Lords of the Realm II. */
extern const uint8_t dplay_application[DPLAY_GUID_SIZE];

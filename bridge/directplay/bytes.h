/* Integers at places whose bounds the caller has checked. */
#pragma once

#include <stdint.h>

static inline uint16_t dplay_le16(const uint8_t *at)
{
    return (uint16_t)(at[0] | at[1] << 8);
}

static inline uint32_t dplay_le32(const uint8_t *at)
{
    return dplay_le16(at) | (uint32_t)dplay_le16(at + 2) << 16;
}

static inline uint16_t dplay_be16(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t dplay_be32(const uint8_t *at)
{
    return (uint32_t)dplay_be16(at) << 16 | dplay_be16(at + 2);
}

static inline void dplay_set_le32(uint8_t *at, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)(value >> 8 * i);
}

#include "sim/utf8.h"

#include <string.h>

static const uint32_t least_of_length[SIM_UTF8_MOST_BYTES + 1] = {0, 0, 0x80, 0x800, 0x10000};

size_t sim_utf8_decode(const char *text, size_t size, uint32_t *character)
{
    if (size == 0)
        return 0;
    const uint8_t *bytes = (const uint8_t *)text;
    size_t length = bytes[0] < 0x80 ? 1 : bytes[0] < 0xc0 ? 0 : bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    if (length == 0 || length > size || bytes[0] >= 0xf8)
        return 0;
    uint32_t value = length == 1 ? bytes[0] : bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = value >= 0xd800 && value <= 0xdfff;
    if (value < least_of_length[length] || value > 0x10ffff || surrogate)
        return 0;
    *character = value;
    return length;
}

size_t sim_utf8_encode(uint32_t character, char out[SIM_UTF8_MOST_BYTES])
{
    size_t length = 1;
    while (length < SIM_UTF8_MOST_BYTES && character >= least_of_length[length + 1])
        length++;
    for (size_t i = length - 1; i > 0; i--, character >>= 6)
        out[i] = (char)(0x80 | (character & 0x3f));
    out[0] = (char)(length == 1 ? character : (0xff00U >> length | character) & 0xff);
    return length;
}

static bool is_printable(uint32_t c)
{
    bool control = c < 0x20 || (c >= 0x7f && c <= 0x9f);
    bool breaks_or_reorders = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return !control && !breaks_or_reorders;
}

static bool all_characters(const char *text, size_t size, bool printable)
{
    while (size > 0) {
        uint32_t character;
        size_t length = sim_utf8_decode(text, size, &character);
        if (length == 0 || (printable && !is_printable(character)))
            return false;
        text += length;
        size -= length;
    }
    return true;
}

bool sim_utf8_valid(const char *text, size_t size)
{
    return all_characters(text, size, false);
}

bool sim_utf8_printable(const char *text, size_t size)
{
    return all_characters(text, size, true);
}

void sim_utf8_copy(char *out, size_t capacity, const char *text)
{
    size_t used = 0;
    for (size_t left = strlen(text); left > 0;) {
        uint32_t character;
        size_t length = sim_utf8_decode(text, left, &character);
        bool keep = length > 0 && is_printable(character);
        size_t written = keep ? length : 1;
        if (used + written >= capacity)
            break;
        memmove(out + used, keep ? text : "?", written);
        used += written;
        text += length ? length : 1;
        left -= length ? length : 1;
    }
    out[used] = '\0';
}

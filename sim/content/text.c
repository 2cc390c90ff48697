#include "sim/content/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/utf8.h"

static const char byte_order_mark[] = "\xef\xbb\xbf";
static const char no_break_space[] = "\xc2\xa0";

typedef enum { UTF_8, UTF_16_LE, UTF_16_BE, WINDOWS_1252 } text_encoding;

static text_encoding guess_encoding(const unsigned char *bytes, size_t size)
{
    /* Without a mark, UTF-16 gives itself away by the zero half of its first, ASCII, character. */
    if (size >= 2 && ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1])))
        return UTF_16_LE;
    if (size >= 2 && ((bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1])))
        return UTF_16_BE;
    return sim_utf8_valid((const char *)bytes, size) ? UTF_8 : WINDOWS_1252;
}

/* Each reads one character, and returns its length; or 0 if the bytes hold none. */

static size_t decode_utf16(const unsigned char *bytes, size_t size, bool big_endian, uint32_t *character)
{
    enum { HIGH_HALF = 0xd800, LOW_HALF = 0xdc00, HALF_MASK = 0xfc00, HALF_BITS = 10, PAIRS_BEGIN = 0x10000 };
    uint32_t units[2] = {0};
    for (size_t i = 0; i < 2 && 2 * i + 1 < size; i++)
        units[i] = (uint32_t)bytes[2 * i + !big_endian] << 8 | bytes[2 * i + big_endian];
    *character = units[0];
    if ((units[0] & HALF_MASK) != HIGH_HALF)
        return size < 2 || (units[0] & HALF_MASK) == LOW_HALF ? 0 : 2;
    *character = PAIRS_BEGIN + ((units[0] - HIGH_HALF) << HALF_BITS) + (units[1] - LOW_HALF);
    return (units[1] & HALF_MASK) == LOW_HALF ? 4 : 0;
}

static size_t decode_windows_1252(unsigned char byte, uint32_t *character)
{
    /* The rest are Unicode's own numbers. */
    enum { FIRST_ODD = 0x80, ODD_COUNT = 32 };
    static const uint16_t odd[ODD_COUNT] = {0x20ac, 0,      0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021,
                                            0x02c6, 0x2030, 0x0160, 0x2039, 0x0152, 0,      0x017d, 0,
                                            0,      0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014,
                                            0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0,      0x017e, 0x0178};
    *character = byte >= FIRST_ODD && byte < FIRST_ODD + ODD_COUNT ? odd[byte - FIRST_ODD] : byte;
    return *character != 0;
}

/* NULL if the bytes are not of that encoding, or hold a NUL. */
static char *to_utf8(const void *bytes, size_t size, text_encoding encoding)
{
    char *text = calloc(3 * size + SIM_UTF8_MOST_BYTES, 1); /* One byte of Windows-1252 can need three. */
    for (size_t done = 0, written = 0; text && done < size;) {
        const unsigned char *in = (const unsigned char *)bytes + done;
        uint32_t character = 0;
        size_t length = encoding == UTF_8 ? sim_utf8_decode((const char *)in, size - done, &character)
                        : encoding == WINDOWS_1252
                            ? decode_windows_1252(*in, &character)
                            : decode_utf16(in, size - done, encoding == UTF_16_BE, &character);
        if (!length || !character) {
            free(text);
            return NULL;
        }
        done += length;
        written += sim_utf8_encode(character, text + written);
    }
    return text;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

char *sim_text_normalise(const void *bytes, size_t size)
{
    enum { DOS_END_OF_FILE = 0x1a };
    char *text = to_utf8(bytes, size, guess_encoding(bytes, size));
    if (!text)
        return NULL;
    const char *in = text;
    while (starts_with(in, byte_order_mark))
        in += strlen(byte_order_mark);
    char *out = text;
    for (; *in && !(*in == DOS_END_OF_FILE && !in[1]); in++)
        if (*in != '\r' || (in[1] != '\n' && !starts_with(in, "\r\r\n")))
            *out++ = *in == '\r' ? '\n' : *in;
    *out = '\0';
    return text;
}

char *sim_text_trim(char *text)
{
    while (isspace((unsigned char)*text) || starts_with(text, no_break_space))
        text += isspace((unsigned char)*text) ? 1 : 2;
    for (size_t length = strlen(text); length > 0; text[length] = '\0') {
        if (isspace((unsigned char)text[length - 1]))
            length -= 1;
        else if (length >= 2 && starts_with(text + length - 2, no_break_space))
            length -= 2;
        else
            break;
    }
    return text;
}

char *sim_text_plain_spaces(char *text)
{
    char *out = text;
    for (const char *in = text; *in; in++, out++) {
        bool no_break = starts_with(in, no_break_space);
        *out = (char)(no_break ? ' ' : *in);
        in += no_break;
    }
    *out = '\0';
    return text;
}

/* `c` is not the first character of its line. */
static bool begins_comment(const char *c)
{
    return (*c == ';' || (*c == '#' && !isdigit((unsigned char)c[1]))) && isspace((unsigned char)c[-1]);
}

/* The quote that closes a value which is wholly in quotes, or NULL. */
static const char *closing_quote(const char *value)
{
    for (const char *c = value; (*value == '"' || *value == '\'') && (c = strchr(c + 1, *value));) {
        const char *next = c + 1 + strspn(c + 1, " \t");
        if (!*next || begins_comment(next))
            return c;
    }
    return NULL;
}

/* How much of `text` comes before its comment. */
static size_t uncommented_length(const char *text, const char *value)
{
    const char *closing = closing_quote(value);
    if (closing)
        return (size_t)(closing + 1 - text);
    bool quoted = false;
    const char *c = text;
    for (; *c && (quoted || c == text || !begins_comment(c)); c++)
        quoted ^= *c == '"';
    return (size_t)(c - text);
}

void sim_text_cut_comment(char *line)
{
    const char *equals = line + strcspn(line, "=;#");
    line[uncommented_length(line, *equals == '=' ? equals + 1 + strspn(equals + 1, " \t") : "")] = '\0';
}

char *sim_text_unquote(char *value)
{
    size_t length = strlen(value);
    if (length < 2 || (value[0] != '"' && value[0] != '\'') || value[length - 1] != value[0])
        return value;
    value[length - 1] = '\0';
    return value + 1;
}

static bool reads_back_as(const char *written, const char *text)
{
    char *line = malloc(sizeof "= " + strlen(written));
    if (!line)
        return false;
    sprintf(line, "= %s", written);
    sim_text_cut_comment(line);
    bool same = strcmp(sim_text_unquote(sim_text_trim(line + 1)), text) == 0;
    free(line);
    return same;
}

void sim_text_quote(const char *text, char *out, size_t capacity)
{
    static const char *const quotes[] = {"", "\"", "'"};
    for (size_t i = 0; i < sizeof quotes / sizeof *quotes; i++) {
        snprintf(out, capacity, "%s%s%s", quotes[i], text, quotes[i]);
        if (reads_back_as(out, text))
            return;
    }
}

void sim_text_from_game(const void *bytes, size_t size, char *out, size_t capacity)
{
    static const char undefined_in_code_page[] = "\x81\x8d\x8f\x90\x9d";
    char clean[256] = {0};
    memcpy(clean, bytes, size < sizeof clean ? size : sizeof clean - 1);
    bool is_utf8 = sim_utf8_valid(clean, strlen(clean));
    for (char *c = clean; *c; c++) {
        if ((unsigned char)*c < ' ')
            *c = ' ';
        else if (!is_utf8 && strchr(undefined_in_code_page, *c))
            *c = '?';
    }
    char *text = to_utf8(clean, strlen(clean), is_utf8 ? UTF_8 : WINDOWS_1252);
    sim_utf8_copy(out, capacity, text ? sim_text_trim(text) : "");
    sim_text_trim(out); /* The cut may have left a space at the end. */
    free(text);
}

bool sim_text_integer(const char *text, int64_t low, int64_t high, int64_t *value)
{
    char *end;
    errno = 0;
    long long number = strtoll(text, &end, 10);
    if (end == text || errno != 0 || end[strspn(end, " \t")] != '\0' || number < low || number > high)
        return false;
    *value = number;
    return true;
}

/* Debian has no inih for Windows, and Windows' own reader passes over mistakes in silence. */
#include "bridge/sigs/settings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/utf8.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define HOST_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-_"
#define IPV6_CHARACTERS HEX_DIGITS ":."

typedef enum { SERVER, ROOM, CODE, GAME, DIAL, KEY, PASSWORD, VERSION, KEY_COUNT } key_index;
static const char *const key_names[KEY_COUNT] = {"server", "room", "code",     "game",
                                                 "dial",   "key",  "password", "version"};

__attribute__((format(printf, 2, 3))) static bool complain(sigs_complaint *complaint, const char *format, ...)
{
    char text[sizeof complaint->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    sim_utf8_copy(complaint->text, sizeof complaint->text, text);
    return false;
}

/* 0 unless the text is a number from 1 to 65535. */
static uint16_t small_number(const char *text)
{
    unsigned long number = text[strspn(text, DIGITS)] ? 0 : strtoul(text, NULL, 10);
    return number <= UINT16_MAX ? (uint16_t)number : 0;
}

bool sigs_parse_endpoint(const char *text, sigs_endpoint *endpoint)
{
    bool bracketed = *text == '[';
    const char *host = text + bracketed;
    bool ipv6 = bracketed || strchr(text, ':') != strrchr(text, ':');
    size_t length = strspn(host, ipv6 ? IPV6_CHARACTERS : HOST_CHARACTERS);
    if (length == 0 || length > SIGS_HOST_MAX || (bracketed && host[length] != ']'))
        return false;
    const char *rest = host + length + bracketed;
    *endpoint = (sigs_endpoint){.port = *rest == ':' ? small_number(rest + 1) : 0};
    memcpy(endpoint->host, host, length);
    return !*rest || endpoint->port;
}

static bool set_endpoint(sigs_endpoint *endpoint, key_index key, const char *value, sigs_complaint *complaint)
{
    *endpoint = (sigs_endpoint){0};
    return !*value || sigs_parse_endpoint(value, endpoint) ||
           complain(complaint, "%s must be a name or an address, with or without a :port, not \"%.60s\".",
                    key_names[key], value);
}

static bool set_text(char *out, int most, key_index key, const char *value, sigs_complaint *complaint)
{
    size_t length = strlen(value);
    if (length > (size_t)most || !sim_utf8_printable(value, length))
        return complain(complaint, "%s must be printable text of at most %d bytes.", key_names[key], most);
    /* Two friends would never meet if one had pasted a room's name with no-break spaces in it. */
    memset(out, 0, (size_t)most + 1);
    while (*value) {
        bool no_break = strncmp(value, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0;
        *out++ = no_break ? ' ' : *value;
        value += no_break ? strlen(NO_BREAK_SPACE) : 1;
    }
    return true;
}

/* The whole link that holds it will do too. A complaint goes to the log, so none quotes it. */
static bool set_key(char out[SIGS_KEY_LENGTH + 1], const char *value, sigs_complaint *complaint)
{
    const char *in_link = strstr(value, "#key=");
    const char *key = in_link ? in_link + strlen("#key=") : value;
    if (*key && (strspn(key, HEX_DIGITS) != SIGS_KEY_LENGTH || key[SIGS_KEY_LENGTH]))
        return complain(complaint, "key must be the %d letters and digits that the server's page gives.",
                        SIGS_KEY_LENGTH);
    snprintf(out, SIGS_KEY_LENGTH + 1, "%s", key);
    return true;
}

static bool may_hold_key(const char *text)
{
    while (*text && strspn(text, HEX_DIGITS) < SIGS_KEY_LENGTH / 4)
        text++;
    return *text != '\0';
}

static key_index find_key(const char *name)
{
    key_index key = 0;
    while (key < KEY_COUNT && !sigs_same_name(name, key_names[key]))
        key++;
    return key;
}

bool sigs_settings_set(sigs_settings *settings, const char *key, const char *value, sigs_complaint *complaint)
{
    switch (find_key(key)) {
    case SERVER:
        return set_endpoint(&settings->server, SERVER, value, complaint);
    case DIAL:
        return set_endpoint(&settings->dial, DIAL, value, complaint);
    case ROOM:
        return set_text(settings->wish.room, SIGS_ROOM_MAX, ROOM, value, complaint);
    case CODE:
        return set_text(settings->wish.code, SIGS_CODE_MAX, CODE, value, complaint);
    case KEY:
        return set_key(settings->secrets.key, value, complaint);
    case PASSWORD:
        return set_text(settings->secrets.password, SIGS_PASSWORD_MAX, PASSWORD, value, complaint);
    case GAME:
        settings->wish.game = sigs_same_name(value, sigs_game_name(SIGS_FULL)) ? SIGS_FULL : SIGS_SKIRMISH;
        return !*value || sigs_same_name(value, sigs_game_name(settings->wish.game)) ||
               complain(complaint, "game must be Skirmish or Full, not \"%.60s\".", value);
    case VERSION:
        return small_number(value) == SIGS_SETTINGS_VERSION ||
               complain(complaint, "this kit reads version %d, not \"%.20s\". Download the whole kit again.",
                        SIGS_SETTINGS_VERSION, value);
    default:
        return complain(
            complaint,
            "there is no setting \"%.60s\". There are server, room, code, game, dial, key and password.",
            key);
    }
}

/* The length of the blank at `text`, or 0. Editors and web pages leave the last three. */
static size_t blank_at(const char *text)
{
    static const char *const blanks[] = {" ", "\t", NO_BREAK_SPACE, "\xef\xbb\xbf", "\x1a"};
    for (size_t i = 0; i < sizeof blanks / sizeof *blanks; i++)
        if (strncmp(text, blanks[i], strlen(blanks[i])) == 0)
            return strlen(blanks[i]);
    return 0;
}

static char *trimmed(char *text)
{
    while (blank_at(text))
        text += blank_at(text);
    char *end = text;
    for (char *at = text; *at;) {
        size_t blank = blank_at(at);
        at += blank ? blank : 1;
        end = blank ? end : at;
    }
    *end = '\0';
    return text;
}

/* A comment begins at a ; or # that follows a blank, unless the value is in quotes. */
static char *value_of(char *text)
{
    char *start = text;
    while (blank_at(start))
        start += blank_at(start);
    char *closing = *start == '"' || *start == '\'' ? strchr(start + 1, *start) : NULL;
    for (char *at = closing ? closing : text; *at; at++) {
        char *next = at + blank_at(at);
        if (next > at && (*next == ';' || *next == '#'))
            *next = '\0';
    }
    char *value = trimmed(text);
    if (!closing || closing[1])
        return value;
    *closing = '\0';
    return value + 1;
}

static bool parse_line(sigs_settings *settings, char *line, bool given[KEY_COUNT], sigs_complaint *complaint)
{
    if (!*line || *line == ';' || *line == '#' || (*line == '[' && strchr(line, ']') && !strchr(line, '=')))
        return true;
    char *equals = strchr(line, '=');
    if (!equals && may_hold_key(line))
        return complain(complaint, "a key needs \"key = \" before it.");
    if (!equals)
        return complain(complaint, "expected a line such as \"server = example.org\", not \"%.60s\".", line);
    *equals = '\0';
    const char *name = trimmed(line);
    const char *value = value_of(equals + 1);
    key_index key = find_key(name);
    if (key < KEY_COUNT && !*value)
        return true;
    if (key < KEY_COUNT && given[key])
        return complain(complaint, "%s is given twice.", key_names[key]);
    if (key < KEY_COUNT)
        given[key] = true;
    return sigs_settings_set(settings, name, value, complaint);
}

bool sigs_settings_parse(sigs_settings *settings, char *text, sigs_complaint *complaint)
{
    bool given[KEY_COUNT] = {false};
    for (int number = 1; *text; number++) {
        char *line = text;
        char *end = line + strcspn(line, "\r\n");
        text = end + (end[0] == '\r' && end[1] == '\n') + (*end != '\0');
        *end = '\0';
        if (!parse_line(settings, trimmed(line), given, complaint))
            return complain(complaint, "line %d: %s", number, complaint->text);
    }
    return true;
}

bool sigs_settings_finish(sigs_settings *settings, sigs_complaint *complaint)
{
    if (!*settings->server.host)
        return complain(complaint, "no server is named. Add a line such as \"server = example.org\".");
    if (*settings->wish.code && !*settings->wish.room)
        return complain(complaint, "a code needs a room.");
    if (!settings->server.port)
        settings->server.port = SIGS_DEFAULT_PORT;
    if (settings->wish.game == SIGS_ANY_GAME)
        settings->wish.game = SIGS_SKIRMISH;
    return true;
}

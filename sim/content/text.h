/* Reading text that a person saved, with whatever editor. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Turns a file's bytes into UTF-8 with LF line ends and no byte order mark. It reads UTF-8, UTF-16 and,
 * failing those, Windows-1252. Returns a string to free(), or NULL if the bytes are not text. */
char *sim_text_normalise(const void *bytes, size_t size);

/* Cuts spaces, tabs and no-break spaces from both ends, in place. Returns the new start. */
char *sim_text_trim(char *text);

/* Turns each no-break space into an ordinary one, in place. Returns `text`. */
char *sim_text_plain_spaces(char *text);

/* Cuts the comment off a line of settings: from a ';' or '#' that follows a space, but not inside quotes, nor
 * in "Hall #2". */
void sim_text_cut_comment(char *line);

/* Takes off a pair of quotes of either kind round a trimmed value, in place. Returns the new start. */
char *sim_text_unquote(char *value);

/* Writes `text` as the value of a setting, in quotes if the two above would otherwise change it. */
void sim_text_quote(const char *text, char *out, size_t capacity);

/* Turns at most `size` bytes of the game's text, up to any NUL, into trimmed, printable UTF-8 that fits
 * `out`. */
void sim_text_from_game(const void *bytes, size_t size, char *out, size_t capacity);

/* Reads a whole decimal number from `low` to `high`, with optional spaces round it. */
bool sim_text_integer(const char *text, int64_t low, int64_t high, int64_t *value);

/* A file that is compiled into the program. */
typedef struct {
    const char *name;
    const char *bytes; /* Followed by a NUL. */
    size_t size;
} sim_embedded_file;

/* Looking up a word that a person typed in a list of names. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Equal but for ASCII letter case and for spaces round `typed`. */
bool sim_name_matches(const char *name, const char *typed);

/* The index of `typed` in `names`, which ends with NULL; -1 if it is not there. */
int sim_name_index(const char *const *names, const char *typed);

/* Writes "a, b or c" for an error message, and returns `out`. */
const char *sim_name_choices(const char *const *names, char *out, size_t capacity);

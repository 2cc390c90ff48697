#include "sim/names.h"

#include <ctype.h>
#include <stdio.h>

bool sim_name_matches(const char *name, const char *typed)
{
    while (isspace((unsigned char)*typed))
        typed++;
    for (; *name; name++, typed++)
        if (tolower((unsigned char)*name) != tolower((unsigned char)*typed))
            return false;
    while (isspace((unsigned char)*typed))
        typed++;
    return *typed == '\0';
}

int sim_name_index(const char *const *names, const char *typed)
{
    for (int i = 0; names[i]; i++)
        if (sim_name_matches(names[i], typed))
            return i;
    return -1;
}

const char *sim_name_choices(const char *const *names, char *out, size_t capacity)
{
    size_t used = 0;
    out[0] = '\0';
    for (int i = 0; names[i] && used < capacity; i++) {
        const char *joint = i == 0 ? "" : names[i + 1] ? ", " : " or ";
        used += (size_t)snprintf(out + used, capacity - used, "%s%s", joint, names[i]);
    }
    return out;
}

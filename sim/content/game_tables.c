#include "sim/content/game_tables.h"

#include <ctype.h>
#include <string.h>

#include "sim/content/text.h"

enum {
    NUMBERS_PER_TIER = SIM_SIDE_COUNT * SIM_TROOP_TYPES,
    NUMBERS_PER_ROW = 1 + SIM_TIERS * NUMBERS_PER_TIER, /* The first has no effect. */
    NUMBERS = SIM_GAME_ROWS * NUMBERS_PER_ROW,
    HUGE_COUNT = 99999999, /* Longer numbers read as this. */
    STRINGS_PER_ROW = 3,
};

static bool has_single_bytes(const uint8_t *bytes, size_t size, sim_mapfile_error *error)
{
    bool wide = size >= 2 && (!bytes[0] != !bytes[1] || bytes[0] + bytes[1] == 0xff + 0xfe);
    return !wide ||
           sim_mapfile_fail(error, "it is saved as UTF-16, which the game cannot read; save it as ANSI");
}

static void store(sim_game_troops *out, size_t index, uint32_t value)
{
    int place = (int)(index % NUMBERS_PER_ROW) - 1 - SIM_MIDDLE_TIER * NUMBERS_PER_TIER;
    if (index < NUMBERS && place >= 0 && place < NUMBERS_PER_TIER)
        out->counts[index / NUMBERS_PER_ROW][place / SIM_TROOP_TYPES][place % SIM_TROOP_TYPES] = value;
}

/* Where an edit may have gone wrong. A line of 0 is none. */
typedef struct {
    int digit_in_label;
    int odd_length; /* The first line whose numbers do not end where they do in the first battle. */
    int last_line;  /* Of the last number. */
    bool starts_line[NUMBERS_PER_ROW]; /* In the first battle. */
} clues;

static void compare_layout(clues *seen, size_t index, int line)
{
    bool starts_line = line != seen->last_line;
    if (index < NUMBERS_PER_ROW)
        seen->starts_line[index] = starts_line;
    else if (starts_line != seen->starts_line[index % NUMBERS_PER_ROW] && !seen->odd_length)
        seen->odd_length = seen->last_line;
    seen->last_line = line;
}

static bool report_shift(size_t count, const clues *seen, sim_mapfile_error *error)
{
    const char *summary = "it holds %zu numbers, not %d, so the counts are shifted; %s";
    const char *advice = "look for a count that is missing or extra, or a digit in a label";
    int line = 0;
    if (count > NUMBERS && seen->digit_in_label) {
        advice = "the game reads the digit in this line's label as a count";
        line = seen->digit_in_label;
    } else if (seen->odd_length) {
        advice = "this line and its like in the first battle hold different numbers of counts";
        line = seen->odd_length;
    }
    sim_mapfile_fail(error, summary, count, NUMBERS, advice);
    error->line = line;
    return false;
}

bool sim_game_read_troops(const void *bytes, size_t size, sim_game_troops *out, sim_mapfile_error *error)
{
    const uint8_t *text = bytes;
    if (!has_single_bytes(text, size, error))
        return false;
    bool started = false;
    size_t count = 0;
    clues seen = {0};
    for (size_t i = 0, line = 1; i < size; i++) {
        started |= text[i] == '*';
        line += text[i] == '\n';
        if (!started || !isdigit(text[i]))
            continue;
        bool in_label = isalpha(text[i - 1]);
        uint32_t value = 0;
        for (; i < size && isdigit(text[i]); i++)
            value = (uint32_t)sim_min((int)value * 10 + text[i] - '0', HUGE_COUNT);
        if (!seen.digit_in_label && (in_label || (i < size && isalpha(text[i]))))
            seen.digit_in_label = (int)line;
        compare_layout(&seen, count, (int)line);
        store(out, count++, value);
        i--;
    }
    if (!started)
        return sim_mapfile_fail(error, "it has no \"*\" to mark where the numbers begin");
    return count == NUMBERS || report_shift(count, &seen, error);
}

bool sim_game_armies(const uint32_t *attacker, const uint32_t *defender, uint32_t most,
                     sim_army out[SIM_SIDE_COUNT], sim_mapfile_error *error)
{
    for (int side = 0; side < SIM_SIDE_COUNT; side++) {
        const uint32_t *counts = side == SIM_ATTACKER ? attacker : defender;
        for (int type = 0; type < SIM_TROOP_TYPES; type++) {
            if (counts[type] > most)
                return sim_mapfile_fail(error, "the %s has %u %s, and the most is %u", sim_side_names[side],
                                        counts[type], sim_troop_names[type], most);
            out[side].count[type] = (uint16_t)counts[type];
        }
        if (sim_army_men(&out[side]) == 0)
            return sim_mapfile_fail(error, "the %s's army has no men", sim_side_names[side]);
    }
    return true;
}

bool sim_game_read_texts(const void *bytes, size_t size, sim_game_text out[SIM_GAME_ROWS],
                         sim_mapfile_error *error)
{
    enum { FULL_NAME = 1, DESCRIPTION = 2 };
    const uint8_t *text = bytes;
    if (!has_single_bytes(text, size, error))
        return false;
    size_t count = 0;
    for (size_t start = 0, end; start < size; start = end + 1) {
        for (end = start; end < size && text[end] >= ' ';)
            end++;
        if (end == start)
            continue;
        size_t row = count / STRINGS_PER_ROW;
        if (row < SIM_GAME_ROWS && count % STRINGS_PER_ROW == FULL_NAME)
            sim_text_from_game(text + start, end - start, out[row].title, sizeof out[row].title);
        if (row < SIM_GAME_ROWS && count % STRINGS_PER_ROW == DESCRIPTION)
            sim_text_from_game(text + start, end - start, out[row].description, sizeof out[row].description);
        count++;
    }
    return (count >= SIM_GAME_ROWS * STRINGS_PER_ROW && count % STRINGS_PER_ROW == 0) ||
           sim_mapfile_fail(error,
                            "it holds %zu texts, not three for each of at least %d battles; look for a "
                            "missing line, a tab, or a line of spaces",
                            count, SIM_GAME_ROWS);
}

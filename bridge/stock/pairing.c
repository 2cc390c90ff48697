/* Guests are paired in order of arrival among those whose names have the same suffix, or none.
 *
 * A welcome must name the guest's slot, so it is paired as soon as it says hello. But the page on which a
 * player types a name comes after the welcome: until both have shields, a pair may be parted again. */
#include <ctype.h>
#include <string.h>

#include "bridge/stock/relay_private.h"

/* "7" for "Red-7"; "" for "Red". */
static const char *suffix_of(const char *name)
{
    const char *hyphen = strrchr(name, '-');
    return hyphen && hyphen != name ? hyphen + 1 : "";
}

static bool same_suffix(const stock_player *a, const stock_player *b)
{
    const unsigned char *x = (const unsigned char *)suffix_of(a->name);
    const unsigned char *y = (const unsigned char *)suffix_of(b->name);
    for (; *x && tolower(*x) == tolower(*y); x++)
        y++;
    return *x == *y;
}

static stock_player *longest_waiting(const stock_player *for_whom)
{
    for (stock_player *other = for_whom->relay->players; other; other = other->next)
        if (other != for_whom && other->table && !other->table->started && !stock_opponent(other) &&
            same_suffix(other, for_whom))
            return other;
    return NULL;
}

static void log_waiting(const stock_player *player)
{
    const char *suffix = suffix_of(player->name);
    stock_log_player(player, false, "relay_waiting", "waits for an opponent%s%s",
                     *suffix ? " whose name ends in -" : "", suffix);
}

bool stock_find_opponent(stock_player *player)
{
    stock_player *former = stock_opponent(player);
    if (former && same_suffix(former, player))
        return true;
    stock_player *opponent = longest_waiting(player);
    if (former || opponent)
        stock_table_unseat(player);

    if (opponent) {
        player->must_reseat = player->slot == opponent->slot;
        player->slot = stock_other_slot(opponent->slot);
        stock_table_seat(opponent->table, player);
    } else if (!player->table) {
        player->slot = player->slot ? player->slot : 1;
        stock_table_open(player, false);
    }
    if (player->table && !opponent) {
        stock_table_show_names(player->table);
        log_waiting(player);
    }
    if (former && stock_find_opponent(former))
        stock_settle(former);
    return player->table != NULL;
}

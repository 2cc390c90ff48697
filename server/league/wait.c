#include "server/league/wait.h"

#include <string.h>

int league_wait_follow(league_wait *wait, const server_room *room)
{
    if (wait->slot)
        wait->waiters[wait->slot - 1].waited += room_now(room) - wait->changed;
    bool revised = wait->revision != room->setup.revision;
    bool any_bought = false;
    int unreadied = 0;
    wait->slot = 0;
    wait->changed = room_now(room);
    wait->revision = room->setup.revision;
    for (int slot = 1; slot <= PROTO_SEATS; slot++) {
        league_waiter *waiter = &wait->waiters[slot - 1];
        const room_seat *seat = &room->seats[slot - 1];
        const sim_army *army = &room->setup.armies[room_side_of(room, slot)];
        bool bought = memcmp(&waiter->army, army, sizeof *army) != 0;
        bool is_no_longer_ready = waiter->ready && !seat->ready;
        if (bought || !seat->member || (is_no_longer_ready && !revised))
            *waiter = (league_waiter){.army = *army};
        else if (is_no_longer_ready)
            unreadied = slot;
        any_bought |= bought;
        waiter->ready = seat->ready;
        waiter->waits |= seat->ready;
        if (waiter->waits && !room->seats[room_other_slot(slot) - 1].ready)
            wait->slot = slot;
    }
    return any_bought ? 0 : unreadied;
}

server_time league_wait_began(const league_wait *wait)
{
    return wait->changed - wait->waiters[wait->slot - 1].waited;
}

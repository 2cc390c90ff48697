/* The rooms' time, and limits on rates. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Microseconds on a steady clock. */
typedef uint64_t room_time;
#define ROOM_MILLISECOND ((room_time)1000)
#define ROOM_SECOND ((room_time)1000000)
#define ROOM_NEVER UINT64_MAX

/* Allows a steady rate and a burst. It holds the time at which all that was spent will have been earned back.
 */
typedef struct {
    room_time repaid_at;
} room_allowance;

/* Takes `cost`, unless that would leave more than `burst` to be earned back. */
static inline bool room_allowance_spend(room_allowance *allowance, room_time now, room_time cost,
                                        room_time burst)
{
    room_time repaid_at = (allowance->repaid_at > now ? allowance->repaid_at : now) + cost;
    if (repaid_at > now + burst)
        return false;
    allowance->repaid_at = repaid_at;
    return true;
}

#include "bridge/stock/filter.h"

enum { BLOCKED_FOR = 10 };

/* FNV-1a of all but the byte in which copies differ. It is never 0, which an unused number holds. */
static uint32_t fingerprint_of(const uint8_t *frame, size_t size)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (i == PROTO_STOCK_SEQUENCE_AT ? 0 : frame[i])) * 16777619U;
    return hash | 1;
}

bool stock_filter_passes(stock_filter *filter, const uint8_t *frame, size_t size)
{
    int number = frame[PROTO_STOCK_SEQUENCE_AT] & PROTO_STOCK_SEQUENCE_MASK;
    uint32_t fingerprint = fingerprint_of(frame, size);
    if (filter->passed - filter->numbers[number].passed_as < BLOCKED_FOR &&
        filter->numbers[number].fingerprint == fingerprint)
        return false;
    filter->numbers[number].passed_as = ++filter->passed;
    filter->numbers[number].fingerprint = fingerprint;
    return true;
}

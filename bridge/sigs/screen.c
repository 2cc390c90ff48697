#include "bridge/sigs/screen.h"

#include "protocol/stock.h"

/* The size of such a message is known for one build only, and the relay lets other sizes pass. */
static bool is_opaque_campaign_frame(const uint8_t *frame, size_t size)
{
    if (size < PROTO_STOCK_HEADER_SIZE || frame[0] > PROTO_LAST_STOCK_ID ||
        frame[1] != size - PROTO_STOCK_HEADER_SIZE)
        return false;
    const proto_message_type *type = proto_type_of(frame[0]);
    return type && type->scope == PROTO_CAMPAIGN &&
           (type->record->field_count == 0 || type->record->fields[0].kind == PROTO_BYTES);
}

bool sigs_is_harmless(const uint8_t *frame, size_t size)
{
    proto_msg msg;
    proto_fault fault;
    proto_stock_verdict verdict = proto_stock_unpack(frame, size, &msg, &fault);
    return verdict <= PROTO_STOCK_DOUBTFUL ||
           (verdict == PROTO_STOCK_BROKEN && is_opaque_campaign_frame(frame, size));
}

/* Seeded random messages, made from the table itself. */
#pragma once

#include "protocol/messages.h"

/* A valid message. If `stock`, only the fields of the stock form are set, within its limits. Its spans are
 * valid until the next call. */
proto_msg sample_message(proto_id id, bool stock, uint64_t *random);

/* Compares field by field, without going through a codec. */
bool same_fields(const proto_record *record, const void *a, const void *b);

/* The native forms of a message: the MessagePack array [id, {field: value}], and the JSON object
 * {"op": name, field: value}. */
#pragma once

#include "protocol/buffer.h"
#include "protocol/messages.h"

typedef enum { PROTO_MSGPACK, PROTO_JSON, PROTO_FORMS } proto_form;

/* Appends the message to `out`. False if memory ran out. */
bool proto_encode(const proto_msg *msg, proto_form form, proto_buffer *out);

/* Reads and checks one whole message. Its spans point into `scratch`, which this call empties first.
 * On failure `msg->id` is the id that was being read, or 0. */
bool proto_decode(const void *bytes, size_t size, proto_form form, proto_scratch *scratch, proto_msg *msg,
                  proto_fault *fault);

/* JSON and MessagePack hold the same values, so each is made from the other. */
#include "protocol/json.h"

#include "protocol/codec.h"

static json_t *to_json(const msgpack_object *object)
{
    json_t *json = NULL;
    bool failed = false;
    switch (object->type) {
    case MSGPACK_OBJECT_BOOLEAN:
        return json_boolean(object->via.boolean);
    case MSGPACK_OBJECT_STR:
        return json_stringn(object->via.str.size ? object->via.str.ptr : "", object->via.str.size);
    case MSGPACK_OBJECT_ARRAY:
        json = json_array();
        for (uint32_t i = 0; i < object->via.array.size; i++)
            failed |= json_array_append_new(json, to_json(&object->via.array.ptr[i])) != 0;
        break;
    case MSGPACK_OBJECT_MAP:
        json = json_object();
        for (uint32_t i = 0; i < object->via.map.size; i++) {
            const msgpack_object_kv *pair = &object->via.map.ptr[i];
            failed |= json_object_setn_new(json, pair->key.via.str.ptr, pair->key.via.str.size,
                                           to_json(&pair->val)) != 0;
        }
        break;
    default: /* The packer writes no other kind when it spells things out. */
        return json_integer(object->via.i64);
    }
    if (!failed)
        return json;
    json_decref(json);
    return NULL;
}

static json_t *record_json(const proto_record *record, const void *value, unsigned style)
{
    proto_buffer packed = {0};
    msgpack_packer packer = proto_packer(&packed);
    proto_pack_record(&packer, record, value, style | PROTO_SPELL_OUT);

    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    size_t offset = 0;
    bool ok = !packed.failed && msgpack_unpack_next(&unpacked, (const char *)packed.bytes, packed.size,
                                                    &offset) == MSGPACK_UNPACK_SUCCESS;
    json_t *json = ok ? to_json(&unpacked.data) : NULL;
    msgpack_unpacked_destroy(&unpacked);
    proto_buffer_free(&packed);
    return json;
}

json_t *proto_record_json(const proto_record *record, const void *value)
{
    return record_json(record, value, 0);
}

json_t *proto_stock_fields_json(const proto_msg *msg)
{
    return record_json(proto_type_of(msg->id)->record, proto_body(msg), PROTO_STOCK_FIELDS);
}

void proto_pack_json(msgpack_packer *packer, json_t *value)
{
    const char *key;
    json_t *member;
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        msgpack_pack_map(packer, json_object_size(value));
        json_object_foreach (value, key, member) {
            proto_pack_text(packer, key);
            proto_pack_json(packer, member);
        }
        break;
    case JSON_ARRAY:
        msgpack_pack_array(packer, json_array_size(value));
        for (size_t i = 0; i < json_array_size(value); i++)
            proto_pack_json(packer, json_array_get(value, i));
        break;
    case JSON_STRING:
        proto_pack_text(packer, json_string_value(value));
        break;
    case JSON_INTEGER:
        msgpack_pack_int64(packer, json_integer_value(value));
        break;
    case JSON_REAL:
        msgpack_pack_double(packer, json_real_value(value));
        break;
    case JSON_TRUE:
        msgpack_pack_true(packer);
        break;
    case JSON_FALSE:
        msgpack_pack_false(packer);
        break;
    case JSON_NULL:
        msgpack_pack_nil(packer);
        break;
    }
}

#include "bridge/stock/frame.h"

static proto_int *number_at(const proto_field *field, const proto_msg *msg, size_t index)
{
    return proto_element(field, proto_body(msg), index);
}

bool stock_check_sender(const proto_msg *msg, int slot, stock_ids ids, proto_fault *fault)
{
    const proto_message_type *type = proto_type_of(msg->id);
    for (size_t f = 0; f < type->record->field_count; f++) {
        const proto_field *field = &type->record->fields[f];
        if ((field->flags & PROTO_OWN_SLOT) && *number_at(field, msg, 0) != slot)
            return proto_fail(fault, PROTO_ERR_NOT_YOURS, "%s names slot %d, but its sender has slot %d.",
                              type->name, (int)*number_at(field, msg, 0), slot);
        for (size_t i = 0; (field->flags & PROTO_PLAYER_ID) && i < proto_elements(field); i++) {
            proto_int id = *number_at(field, msg, i);
            bool lists_seats = field->count > 0;
            if (id != ids.own && !(lists_seats && (id == 0 || id == ids.opponent)))
                return proto_fail(fault, PROTO_ERR_NOT_YOURS,
                                  "%s holds a player id that is not its sender's.", type->name);
        }
    }
    return true;
}

bool stock_has_ids(proto_id id)
{
    const proto_record *record = proto_type_of(id)->record;
    for (size_t f = 0; f < record->field_count; f++)
        if (record->fields[f].flags & PROTO_PLAYER_ID)
            return true;
    return false;
}

void stock_translate_ids(proto_msg *msg, stock_ids sender, stock_ids receiver)
{
    const proto_record *record = proto_type_of(msg->id)->record;
    for (size_t f = 0; f < record->field_count; f++) {
        const proto_field *field = &record->fields[f];
        for (size_t i = 0; (field->flags & PROTO_PLAYER_ID) && i < proto_elements(field); i++) {
            proto_int *id = number_at(field, msg, i);
            if (*id != 0)
                *id = *id == sender.own ? receiver.opponent : receiver.own;
        }
    }
}

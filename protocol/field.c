#include "protocol/field.h"

#include <string.h>

void proto_record_clear(const proto_record *record, void *value)
{
    memset(value, 0, record->size);
    for (const proto_field *field = record->fields; field < record->fields + record->field_count; field++) {
        if (field->kind == PROTO_BOOL && field->fallback)
            *(bool *)proto_element(field, value, 0) = true;
        else if (field->fallback)
            *(proto_int *)proto_element(field, value, 0) = field->fallback;
    }
}

const char *proto_enum_name(const proto_field *field, proto_int value)
{
    for (proto_int i = 0; field->names[i]; i++)
        if (i == value)
            return field->names[i];
    return NULL;
}

#include "exec/pass/column_identity.h"

static bool append_key(byte_buffer *identity, const field_key *key, bool is_item)
{
    if (is_item || key->role == ROLE_TEXT)
        return true;
    size_t head[] = {key->role, key->name.size, key->space.size};
    return buffer_append(identity, head, sizeof head) &&
           buffer_append(identity, key->name.data, key->name.size) &&
           (key->space.size == 0 || buffer_append(identity, key->space.data, key->space.size));
}

bool identify_column(const column *field, byte_buffer *identity)
{
    identity->size = 0;
    for (; field->parent != NULL; field = field->parent)
        if (!append_key(identity, &field->key, column_is_item(field)))
            return false;
    return true;
}

bool identify_schema_column(const schema_column *field, byte_buffer *identity)
{
    identity->size = 0;
    for (; field->parent != NULL; field = field->parent)
        if (!append_key(identity, &field->key, field->parent->form == FORM_LIST))
            return false;
    return true;
}

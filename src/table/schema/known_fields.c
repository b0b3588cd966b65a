#include "table/schema/known_fields.h"

#include "table/column/fields.h"

/* Gives the field its name, and each longer name that a clash or an option could give it. */
static bool name_field(const schema_column *keyed, arena *memory, known_field *field)
{
    field->name = field_qualified_name(&keyed->key, keyed->qualifiers, memory);
    field->is_attribute = keyed->key.role == ROLE_ATTRIBUTE;
    field->is_pivoted = field_is_pivoted(&keyed->key);
    field->bare_name = keyed->key.name;
    field->has_clashed = keyed->qualifiers != 0;
    bool ok = field->name.data != NULL;
    unsigned possible = field_possible_qualifiers(&keyed->key);
    rowmill_text *longer = field->longer_names;
    /* This visits every non-empty subset of the possible qualifiers, the largest first. */
    for (unsigned subset = possible; ok && subset > 0; subset = (subset - 1) & possible) {
        *longer = field_qualified_name(&keyed->key, subset | keyed->qualifiers, memory);
        ok = longer++->data != NULL;
    }
    return ok;
}

static bool list_fields(const schema_column *parent, int32_t parent_index, arena *memory,
                        known_fields *fields)
{
    for (size_t i = 0; i < parent->child_count; i++) {
        const schema_column *listed = parent->children[i];
        const schema_column *keyed = schema_column_keyed(listed);
        /* Mixed content has no child elements, even if some were seen before its text was. */
        if (parent->mixed && keyed->key.role == ROLE_ELEMENT)
            continue;
        const schema_column *inner = keyed->target != NULL ? keyed->target : keyed;
        while (inner->form == FORM_LIST)
            inner = inner->children[0];
        const schema_column *text = inner->text_member != NULL ? inner->text_member : inner;
        known_field field = {.parent = parent_index,
                             .is_list = listed->form == FORM_LIST,
                             .is_map = listed->is_map,
                             .seen = text->seen};
        if (!name_field(keyed, memory, &field) || !ARRAY_PUSH(fields, field) ||
            !list_fields(inner, (int32_t)fields->count - 1, memory, fields))
            return false;
    }
    return true;
}

bool schema_list_fields(const table_schema *schema, arena *memory, known_fields *fields)
{
    return list_fields(schema->row, -1, memory, fields);
}

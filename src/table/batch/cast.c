#include "table/batch/cast.h"

typedef struct {
    batch *rows;
    const table_schema *schema;
    slab_allocator *allocator;
} batch_caster;

static conversion cast_values(batch_column *values, const schema_column *field,
                              slab_allocator *allocator)
{
    value_type from = values->entries.type;
    value_type to = field->type;
    if (values->is_dictionary || !field->is_inferred)
        return values->is_dictionary || type_equals(from, to) ? CONVERTED : CONVERSION_LOSSY;
    bool has_same_evidence = memcmp(&values->seen, &field->seen, sizeof field->seen) == 0;
    if (from.id != TYPE_STRING && !has_same_evidence &&
        (to.id == TYPE_STRING || !evidence_keeps_values(&values->seen, &field->seen)))
        return CONVERSION_LOSSY;
    if (type_equals(from, to))
        return CONVERTED;
    conversion result = buffers_convert(&values->entries, allocator, values->length, values->length,
                                        to, &field->written_as);
    if (result == CONVERTED) {
        values->seen = field->seen;
        values->null_count = buffers_count_nulls(&values->entries, values->length);
        batch_column_pack_bools(values);
    }
    return result;
}

static conversion cast_column(const batch_caster *caster, batch_column *values,
                              const schema_column *field)
{
    /* A column without values is exported as nulls of any type. The exception is a null that the
     * input spelled out for a repeated element, which must become an item of its list. */
    if (values->kinds == 0 || (values->kinds == KIND_NULL && !field->repeats))
        return CONVERTED;
    if (values->form != field->form || values->mixed != field->mixed)
        return CONVERSION_LOSSY;
    caster->rows->by_index[field->index] = values;
    if (field->form == FORM_PLAIN)
        return cast_values(values, field, caster->allocator);
    if (field->form == FORM_LIST)
        return cast_column(caster, &values->members[0], field->children[0]);
    for (size_t i = 0; i < values->member_count; i++) {
        batch_column *member = &values->members[i];
        const schema_column *child = schema_find_field(caster->schema, field, member->name);
        bool is_kept = child != NULL && child->resolved.kept;
        conversion result = is_kept ? cast_column(caster, member, child) : CONVERTED;
        if (result != CONVERTED)
            return result;
    }
    return CONVERTED;
}

conversion batch_cast(batch *rows, const table_schema *schema, slab_allocator *allocator)
{
    size_t size = schema->columns.count * sizeof(const batch_column *);
    rows->by_index = arena_allocate(&rows->memory, size);
    if (rows->by_index == NULL)
        return CONVERSION_OUT_OF_MEMORY;
    memset(rows->by_index, 0, size);
    return cast_column(&(batch_caster){rows, schema, allocator}, &rows->rows, schema->row);
}

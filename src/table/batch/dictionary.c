#include "table/batch/dictionary.h"

#include "table/column/builder_state.h"
#include "table/column/sparse.h"

static bool suits_dictionary(const table_plan *plan, const column *field, bool *suits)
{
    name_table distinct = {0};
    int64_t length = column_outer_scope(field)->length;
    bool ok = true;
    *suits = plan_suits_dictionary(plan, length, 1);
    for (int64_t i = 0; i < field->scope->length && ok && *suits; i++) {
        if (!buffers_is_valid(&field->entries, i))
            continue;
        ok = name_table_set(&distinct, 0, buffers_text(&field->entries, i), 0);
        *suits = plan_suits_dictionary(plan, length, (int64_t)distinct.count);
    }
    name_table_free(&distinct);
    return ok;
}

bool builder_choose_dictionaries(rowmill_builder *builder)
{
    const struct builder_state *state = builder->state;
    for (size_t slot = 1; slot < state->slots.count; slot++) {
        column *field = state->slots.items[slot];
        bool will_stay_text = field->form == FORM_PLAIN && field->entries.type.id == TYPE_STRING &&
                              column_has_values(field) && state->settings.plan->schema == NULL &&
                              (!field->is_inferred || evidence_is_final_string(&field->seen));
        if (will_stay_text && !field->resolved.dictionary &&
            !suits_dictionary(state->settings.plan, field, &field->resolved.dictionary))
            return false;
    }
    return true;
}

static bool encode(batch_column *text, slab_allocator *allocator, name_table *known,
                   column_buffers *indices)
{
    int64_t capacity = 0;
    int32_t *index = (int32_t *)(void *)indices->values.data;
    for (int64_t i = 0; i < text->length; i++) {
        index[i] = 0;
        if (!buffers_is_valid(&text->entries, i))
            continue;
        rowmill_text value = buffers_text(&text->entries, i);
        uint32_t found = name_table_find(known, 0, value);
        if (found == NAME_NOT_FOUND) {
            int64_t count = text->dictionary_length;
            if (count == capacity) {
                capacity = 2 * capacity + 64;
                if (!buffers_reserve(&text->dictionary, allocator, count, capacity))
                    return false;
            }
            found = (uint32_t)count;
            if (!buffers_store_text(&text->dictionary, allocator, count, value, 0) ||
                !name_table_set(known, 0, value, found))
                return false;
            text->dictionary_length++;
        }
        index[i] = (int32_t)found;
    }
    return true;
}

bool batch_column_encode_dictionary(batch_column *text, slab_allocator *allocator)
{
    name_table known = {0};
    column_buffers indices = buffers_of((value_type){.id = TYPE_INT32});
    text->dictionary = buffers_of(text->entries.type);
    bool ok = buffers_reserve(&indices, allocator, 0, text->length) &&
              encode(text, allocator, &known, &indices);
    name_table_free(&known);
    if (!ok) {
        buffers_free(&indices);
        return false;
    }
    indices.validity = text->entries.validity;
    text->entries.validity = (block){0};
    buffers_free(&text->entries);
    text->entries = indices;
    text->is_dictionary = true;
    return true;
}

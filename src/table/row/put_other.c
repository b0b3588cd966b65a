#include "table/row/put_other.h"

#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/storage.h"
#include "table/column/store_fast.h"

void builder_count_change(rowmill_builder *builder, column *field, clean_change change)
{
    struct builder_state *state = builder->state;
    if (change == NOT_CLEANED)
        return;
    if (state->cleaning_row != builder_row_number(builder))
        state->cleaned_in_row.count = 0;
    state->cleaning_row = builder_row_number(builder);
    if (ARRAY_PUSH(&state->cleaned_in_row, &field->cleaned[change]))
        field->cleaned[change]++;
    else
        builder_fail_out_of_memory(builder);
}

void builder_forget_changes(rowmill_builder *builder)
{
    struct builder_state *state = builder->state;
    if (state->cleaning_row == builder_row_number(builder))
        for (size_t i = 0; i < state->cleaned_in_row.count; i++)
            --*state->cleaned_in_row.items[i];
    state->cleaned_in_row.count = 0;
}

HOT_INLINE bool is_null_value(const column *field, rowmill_text text)
{
    return field->resolved.nulls != NULL && null_set_has(field->resolved.nulls, text);
}

HOT_INLINE bool store_open_entry(rowmill_builder *builder, column *field, rowmill_text text,
                                 text_kind kind)
{
    bool is_null = is_null_value(field, text);
    if (!is_null) {
        if (field->checks_nulls && column_store_fast(field, (put_route)field->direct_route, text))
            return true;
        clean_change change = NOT_CLEANED;
        /* The point of a JSON number starts its decimals, whatever the column's spelling. */
        if (!field->other.is_on || text.size == 0 ||
            (kind == TEXT_NUMBER && field->other.thousands == '.') ||
            !parse_other(&field->other, text, field->entries.values.data, field->scope->length,
                         &change, &is_null) ||
            (field->entries.has_offsets && !column_store_text(field, text)))
            return false;
        if (change != NOT_CLEANED && kind != TEXT_NUMBER)
            builder_count_change(builder, field, change);
    }
    if (is_null)
        column_store_null(builder, field);
    return true;
}

bool builder_put_other(rowmill_builder *builder, column *field, rowmill_text text, text_kind kind)
{
    column *scope = field->scope;
    bool is_item = column_is_item(field);
    if ((is_item ? scope->length >= scope->capacity : column_is_written(field)) ||
        kind == TEXT_SOURCE || !column_knows_kind(field, kind) ||
        !store_open_entry(builder, field, text, kind))
        return false;
    if (is_item)
        list_count_item(scope);
    else
        *field->written_word |= field->written_bit;
    return true;
}

/* A column that has had only words such as NA stores them as text, in case it stays text. */
static bool store_word(column *field, int64_t index, rowmill_text text)
{
    int32_t *offset = buffers_offsets(&field->entries) + index;
    if ((size_t)offset[0] + text.size + COPY_SLACK > field->entries.chars.capacity)
        return false;
    copy_with_slack(field->entries.chars.data + offset[0], text);
    offset[1] = offset[0] + (int32_t)text.size;
    return true;
}

size_t column_store_others(column *field, const char *const *texts, const int64_t *sizes,
                           size_t count, uint64_t rows, uint64_t *nulls)
{
    bool is_text = field->entries.has_offsets;
    /* The offsets of text must be written for its nulls too. */
    for (rows |= is_text ? *nulls : 0; rows != 0; rows &= rows - 1) {
        unsigned row = lowest_bit(rows);
        int64_t index = field->scope->length + row;
        rowmill_text text = {texts[row], (size_t)sizes[row]};
        clean_change change = NOT_CLEANED;
        bool is_null = text.size == 0 || is_null_value(field, text);
        if (is_null && !is_text)
            memset(field->entries.values.data + index * field->entries.width, 0,
                   field->entries.width);
        if ((!is_null &&
             !(field->other.is_on && parse_other(&field->other, text, field->entries.values.data,
                                                 index, &change, &is_null))) ||
            (is_text &&
             !store_word(field, index, (rowmill_text){text.data, is_null ? 0 : text.size})))
            return row;
        *nulls |= (uint64_t)is_null << row;
        if (change != NOT_CLEANED)
            field->cleaned_in_run[change] |= (uint64_t)1 << row;
    }
    return count;
}

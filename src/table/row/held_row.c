#include "table/row/held_row.h"

#include <assert.h>

#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/put_route.h"
#include "table/column/storage.h"
#include "table/row/put.h"
#include "table/row/row_filter.h"

void builder_hold_row(rowmill_builder *builder)
{
    assert(!builder->row_filter.filters);
    builder->state->held.is_on = builder->state->has_held_row = builder->needs_slow_path = true;
}

void builder_release_row(rowmill_builder *builder, bool keeps)
{
    struct builder_state *state = builder->state;
    state->held = (held_row){0};
    if (keeps && !state->settings.discards_rows) {
        builder_complete(builder, builder->row);
        if (!builder_has_failed(builder)) {
            builder->row->length++;
            builder->extra_records--;
            return;
        }
    }
    if (state->refused != NULL)
        builder_stop_refusing(builder);
    if (!state->is_broken)
        column_rewind(builder->row);
}

static void note_place(held_row *held)
{
    const column *field = held->field;
    if (field == NULL)
        return;
    held->item_count = column_is_item(field) ? field->parent->length : 0;
    held->was_written = column_is_written(field);
}

void builder_expect_record(rowmill_builder *builder, column *field)
{
    if (field != NULL && field->form == FORM_ALIAS)
        field = field->target;
    builder->state->held.field = field;
    note_place(&builder->state->held);
}

void builder_apply_pending(rowmill_builder *builder)
{
    if (builder->row_filter.is_on)
        row_filter_end_row(builder);
}

column *builder_open_for_records(rowmill_builder *builder, column *field, bool is_list)
{
    column *opened = is_list                               ? builder_open_list(builder, field)
                     : builder_open_struct(builder, field) ? field
                                                           : NULL;
    builder_apply_pending(builder);
    /* A fault would cost only the first of the records, so this cannot be left to `on_error`. */
    if (builder->state->refused != NULL || (opened == NULL && !column_wants_source(field)))
        builder_fail(builder, field, ROWMILL_SCHEMA_ERROR,
                     "it does not have the shape that is declared for it (declare the columns "
                     "inside it instead)");
    return opened != NULL && !builder_has_failed(builder) ? opened : builder->state->discard;
}

void held_row_keep_record(rowmill_builder *builder)
{
    held_row *held = &builder->state->held;
    if (UNLIKELY(builder->state->settings.discards_rows) && held->field != NULL &&
        column_is_item(held->field))
        held_row_undo_record(builder);
    /* What the builder notes about "the open row" must not outlast the record. */
    builder->state->rows_removed++;
    builder->extra_records++;
    note_place(held);
}

void held_row_undo_record(rowmill_builder *builder)
{
    const held_row *held = &builder->state->held;
    column *field = held->field;
    builder->row_filter.events.count = 0;
    if (field == NULL || field->form == FORM_SKIPPED || builder->state->is_broken)
        return;
    if (column_is_item(field)) {
        list_truncate(field->parent, held->item_count);
    } else if (!held->was_written) {
        column_rewind(field);
        *field->written_word &= ~field->written_bit;
    } else if (field->key.role != ROLE_ELEMENT) {
        /* An element would have become an item, had the record put anything. */
        column_rewind(field);
        column_store_null(builder, field);
    }
}

#include "table/column/settle.h"

#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/put_route.h"
#include "value/file_spelling.h"

spelling column_file_spelling(const rowmill_builder *builder, const column *field)
{
    const builder_file *file = &builder->state->file;
    spelling written = field->resolved.written;
    written.separator = file->separator;
    written.scope = (uint8_t)(field->is_settled ? FILE_KNOWN : file->scope);
    written.ruled_out |= field->ruled_out_by_file;
    return written;
}

void column_narrow_spelling(const rowmill_builder *builder, column *field)
{
    field->written_as = column_file_spelling(builder, field);
    if (field->is_inferred)
        evidence_narrow_spelling(&field->seen, &field->written_as);
}

void builder_enter_file(rowmill_builder *builder, const builder_file *file)
{
    struct builder_state *state = builder->state;
    bool is_alike = file->separator == state->file.separator && file->scope == state->file.scope;
    state->file = *file;
    builder->row_filter.has_file_spellings = file->scope != WHOLE_COLUMN;
    for (size_t slot = 1; slot < state->slots.count; slot++) {
        column *field = state->slots.items[slot];
        if (is_alike && !field->is_settled)
            continue;
        field->is_settled = false;
        field->ruled_out_by_file = 0;
        column_narrow_spelling(builder, field);
        column_choose_route(builder, field);
    }
}

void column_note_loan(rowmill_builder *builder, column *field, spelling_loan loan)
{
    if (loan.ruled_out == 0 ||
        (field->loan.ruled_out != 0 && field->loan.borrower <= loan.borrower))
        return;
    field->loan = loan;
    builder->state->changes.any = true;
}

void column_settle_spelling(rowmill_builder *builder, column *field, const row_event *event)
{
    const builder_file *file = &builder->state->file;
    if (field->is_settled || event->type != EVENT_TEXT)
        return;
    spelling written = column_file_spelling(builder, field);
    if (!file_spelling_is_needed(event->text, (text_kind)event->kind, &written))
        return;

    /* If the event's field is an alias, the file knows it by its own name, not by the column's. */
    spelling_answer answer = {0};
    rowmill_error error;
    rowmill_status status = file->ask(file->context, event->field, &answer, &error);
    if (status != ROWMILL_OK) {
        builder_fail(builder, NULL, status, "%s", error.message);
        return;
    }
    field->is_settled = true;
    field->ruled_out_by_file = (uint8_t)(answer.ruled_out | answer.loan.ruled_out);
    column_note_loan(builder, field, answer.loan);
    column_narrow_spelling(builder, field);
    column_choose_route(builder, field);
}

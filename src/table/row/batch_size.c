#include "table/row/batch_size.h"

#include "table/column/builder_state.h"
#include "table/column/sparse.h"

/* The rest of a batch's budget is for rows that are larger than predicted. */
#define PLANNED_SHARE 0.8

/* A shorter piece of input predicts the next batch badly, unless it has filled its own. */
#define MIN_NOTED_BYTES (64 * KIB)

/* A batch has some cost for each column, so it takes this many rows if they fit in these bytes. */
enum { MIN_ROWS = 16, MAX_BYTES_FOR_MIN_ROWS = 8 << 20 };

static void note_column(column *field, int64_t written, float input_bytes)
{
    field->entry_density = (float)field->length / input_bytes;
    field->written_density = (float)written / input_bytes;
    field->char_density =
        field->entries.chars.data == NULL
            ? 0
            : (float)buffers_extent(&field->entries, field->scope->length) / input_bytes;
    for (size_t i = 0; i < field->members.count; i++) {
        column *member = field->members.items[i];
        note_column(member, column_count_written(member, written), input_bytes);
    }
}

void builder_note_sizes(rowmill_builder *builder, int64_t input_bytes)
{
    const struct builder_state *state = builder->state;
    column *row = builder->row;
    bool is_telling = input_bytes >= MIN_NOTED_BYTES || row->entry_density == 0 ||
                      !state->settings.reads_input || state->is_full ||
                      input_bytes >= builder_affordable_input(builder) / 2;
    if (input_bytes > 0 && is_telling)
        note_column(row, row->length, (float)input_bytes);
}

/* Returns the bytes that the members will take for each byte of input. Their scope has `entries`
 * for each. In Parquet even a column without values repeats where the structs and lists around it
 * are null or end, which happens `breaks` times for each byte. */
static double measure_members(const rowmill_builder *builder, const column *parent, double entries,
                              double breaks)
{
    double bytes = 0;
    for (size_t i = 0; i < parent->members.count; i++) {
        const column *field = parent->members.items[i];
        double written = field->written_density;
        bool is_sparse = column_will_be_sparse(builder, field, entries);
        double own = is_sparse ? written : entries;
        bytes += own * (field->entries.width + (is_sparse ? 4 : 0.125)) + field->char_density;
        double nulls = column_is_item(field) ? 0 : MAX(parent->written_density - written, 0);
        if (field->form == FORM_LIST)
            bytes += measure_members(builder, field, field->entry_density, breaks + written);
        else if (field->form == FORM_STRUCT)
            bytes += measure_members(builder, field, own, breaks + MIN(nulls, written));
        else if (is_sparse)
            bytes += breaks / 2;
    }
    return bytes;
}

int64_t builder_affordable_input(const rowmill_builder *builder)
{
    const column *row = builder->row;
    double budget = PLANNED_SHARE * (double)builder->state->settings.batch_bytes;
    if (budget == 0 || row->entry_density == 0)
        return INT64_MAX;
    double density = measure_members(builder, row, row->entry_density, 0);
    if (density == 0)
        return INT64_MAX;
    if (!builder->state->settings.plan->tables)
        budget = MAX(budget, MIN(MIN_ROWS * density / row->entry_density, MAX_BYTES_FOR_MIN_ROWS));
    return 1 + (int64_t)MIN(budget / density, 0x1p62);
}

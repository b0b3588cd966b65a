/* Moving the rows so far to a wider schema. Each new column is first given a source among the old
 * ones. Then every group is rebuilt from those sources: the open group from its fragments, and a
 * written one from fragments that are read back. */
#include <assert.h>
#include <stdlib.h>

#include "base/error.h"
#include "write/parquet/encoding/bits.h"
#include "write/parquet/encoding/decode.h"
#include "write/parquet/read_back.h"
#include "write/parquet/widen.h"
#include "write/parquet/writer.h"

typedef enum {
    SOURCE_KEPT,
    SOURCE_WIDENED,
    SOURCE_NULL_ROWS,   /* The column is, or is inside, a new top-level field. */
    SOURCE_NULL_MEMBERS /* It is null wherever an old struct or list has a place for it. */
} source_kind;

typedef struct {
    source_kind kind;
    /* For null members, this is any old column inside that struct or list. */
    const parquet_field *old_column;
    /* For null members, this is the outermost new field around the column. */
    const parquet_field *new_field;
} column_source;

typedef struct {
    parquet_writer *writer;
    parquet_encoder *encoder;
    parquet_schema *schema;
    column_source *sources; /* One for each new column. */
    level_runs runs;
    rowmill_error *error;
} schema_change;

static bool has_values(const parquet_writer *writer, size_t index)
{
    for (size_t i = 0; i < writer->written_groups.count; i++)
        if (writer->written_groups.items[i]->columns[index].chunk.value_count > 0)
            return true;
    if (writer->open_group == NULL)
        return false;
    const fragment_list *fragments = &writer->open_group->columns[index].fragments;
    for (size_t i = 0; i < fragments->count; i++)
        if (fragments->items[i]->statistics.value_count > 0)
            return true;
    return false;
}

static void plan_nulls(const schema_change *change, const parquet_field *field,
                       column_source source)
{
    if (field->kind == FIELD_COLUMN)
        change->sources[field->first_column] = source;
    for (size_t i = 0; i < field->child_count; i++)
        plan_nulls(change, &field->children[i], source);
}

static void plan_new_field(const schema_change *change, const parquet_field *old_parent,
                           const parquet_field *field)
{
    column_source source = {.kind = SOURCE_NULL_ROWS};
    if (old_parent->parent != NULL)
        source =
            (column_source){SOURCE_NULL_MEMBERS,
                            change->writer->schema->columns.items[old_parent->first_column], field};
    plan_nulls(change, field, source);
}

/* The search starts after the last match, because fields mostly keep their order. */
static const parquet_field *find_child(const parquet_field *parent, rowmill_text name, size_t *next)
{
    for (size_t tried = 0; tried < parent->child_count; tried++) {
        size_t index = (*next + tried) % parent->child_count;
        if ((parent->kind == FIELD_LIST && !parent->is_map) ||
            text_equals(parent->children[index].name, name)) {
            *next = index + 1;
            return &parent->children[index];
        }
    }
    return NULL;
}

static rowmill_status plan_column(const schema_change *change, const parquet_field *old,
                                  const parquet_field *field)
{
    bool is_column = field->kind == FIELD_COLUMN;
    if (is_column && columns_are_stored_alike(old, field))
        change->sources[field->first_column] = (column_source){SOURCE_KEPT, old, NULL};
    else if (!has_values(change->writer, old->first_column))
        plan_new_field(change, old->parent, field);
    else if (is_column && column_can_widen(old, field))
        change->sources[field->first_column] = (column_source){SOURCE_WIDENED, old, NULL};
    else
        return field_error(field, ROWMILL_WIDENED, "its values must be read again", change->error);
    return ROWMILL_OK;
}

static rowmill_status plan_field(const schema_change *change, const parquet_field *old,
                                 const parquet_field *field)
{
    if (old->kind == FIELD_COLUMN)
        return plan_column(change, old, field);
    if (old->kind != field->kind || old->is_map != field->is_map)
        return field_error(field, ROWMILL_WIDENED, "its shape has changed", change->error);
    for (size_t i = 0, next = 0; i < old->child_count; i++)
        if (find_child(field, old->children[i].name, &next) == NULL)
            return field_error(&old->children[i], ROWMILL_WIDENED, "it is gone", change->error);
    for (size_t i = 0, next = 0; i < field->child_count; i++) {
        const parquet_field *child = &field->children[i];
        const parquet_field *old_child = find_child(old, child->name, &next);
        if (old_child == NULL) {
            plan_new_field(change, old, child);
            continue;
        }
        rowmill_status status = plan_field(change, old_child, child);
        if (status != ROWMILL_OK)
            return status;
    }
    return ROWMILL_OK;
}

static rowmill_status check_output(const schema_change *change)
{
    const parquet_writer *writer = change->writer;
    if (writer->output.read != NULL || writer->written_groups.count == 0)
        return ROWMILL_OK;
    for (size_t i = 0; i < change->schema->columns.count; i++)
        if (change->sources[i].kind == SOURCE_WIDENED ||
            change->sources[i].kind == SOURCE_NULL_MEMBERS)
            return field_error(change->schema->columns.items[i], ROWMILL_WIDENED,
                               "it has changed, and the output cannot be read back", change->error);
    return ROWMILL_OK;
}

/* Adds a fragment that has the change's runs, and no values. */
static rowmill_status add_nulls(schema_change *change, const parquet_field *column,
                                size_t row_count, size_t null_count, fragment_list *out)
{
    if (!fragment_encode_levels(change->encoder, column, &change->runs))
        return error_out_of_memory(change->error);
    return fragment_add(change->encoder, &change->schema->options, column, row_count, null_count,
                        (value_list){.type = column->physical}, out, change->error);
}

static rowmill_status add_null_rows(schema_change *change, const parquet_field *column,
                                    int64_t row_count, fragment_list *out)
{
    rowmill_status status = ROWMILL_OK;
    for (int64_t done = 0; done < row_count && status == ROWMILL_OK; done += INT32_MAX) {
        uint32_t count = (uint32_t)MIN(row_count - done, INT32_MAX);
        change->runs.count = 0;
        if (!ARRAY_PUSH(&change->runs, (level_run){.count = count}))
            return error_out_of_memory(change->error);
        status = add_nulls(change, column, count, count, out);
    }
    return status;
}

/* Readers may take the nulls and lengths of structs and lists from any column inside them, so the
 * new column repeats the old one's levels, as far as they are about the fields that both share. */
static rowmill_status add_null_members(schema_change *change, const parquet_field *column,
                                       const column_fragment *old_fragment, fragment_list *out)
{
    const column_source *source = &change->sources[column->first_column];
    const parquet_field *old = source->old_column;
    size_t count = old_fragment->statistics.value_count + old_fragment->statistics.null_count;
    if (!ARRAY_MAKE_ROOM(&change->encoder->ids, 2 * count) ||
        !ARRAY_MAKE_ROOM(&change->runs, count))
        return error_out_of_memory(change->error);
    uint32_t *repetitions = change->encoder->ids.items;
    uint32_t *definitions = repetitions + count;
    if (!decode_hybrid(old_fragment->levels[REPETITION_LEVELS], bit_width(old->repetition), count,
                       repetitions) ||
        !decode_hybrid(old_fragment->levels[DEFINITION_LEVELS], bit_width(old->definition), count,
                       definitions))
        return read_back_error(old, change->error);
    uint32_t null_level = source->new_field->definition - 1U;
    for (size_t i = 0; i < count; i++)
        if (repetitions[i] <= source->new_field->parent->repetition)
            change->runs.items[change->runs.count++] = (level_run){
                0, 1, (uint16_t)repetitions[i], (uint16_t)MIN(definitions[i], null_level)};
    return add_nulls(change, column, old_fragment->row_count, change->runs.count, out);
}

/* Makes the fragments of a new column that is not kept as it was. */
static rowmill_status make_fragments(schema_change *change, const parquet_group *old_group,
                                     size_t index, fragment_list *out)
{
    const column_source *source = &change->sources[index];
    const parquet_field *column = change->schema->columns.items[index];
    const parquet_options *options = &change->schema->options;
    if (source->kind == SOURCE_NULL_ROWS)
        return add_null_rows(change, column, old_group->row_count, out);

    bool is_widened = source->kind == SOURCE_WIDENED;
    const group_column *old = &old_group->columns[source->old_column->first_column];
    const fragment_list *fragments = &old->fragments;
    fragment_list read_back = {0};
    rowmill_status status = ROWMILL_OK;
    if (old_group != change->writer->open_group) {
        fragments = &read_back;
        status = chunk_read_back(
            change->encoder, options, &change->writer->output, source->old_column, &old->chunk,
            is_widened ? READ_LEVELS_AND_VALUES : READ_LEVELS, &read_back, change->error);
    }
    for (size_t i = 0; i < fragments->count && status == ROWMILL_OK; i++)
        status = is_widened ? fragment_widen(change->encoder, options, source->old_column, column,
                                             fragments->items[i], out, change->error)
                            : add_null_members(change, column, fragments->items[i], out);
    fragment_list_free(&read_back);
    return status;
}

static rowmill_status fill_group(schema_change *change, parquet_group *old, parquet_group *group)
{
    size_t count = change->schema->columns.count;
    bool is_written = old != change->writer->open_group;
    group->row_count = old->row_count;
    group->size = old->size;
    for (size_t i = 0; i < count; i++) {
        if (change->sources[i].kind == SOURCE_KEPT)
            continue;
        rowmill_status status = make_fragments(change, old, i, &group->columns[i].fragments);
        if (status != ROWMILL_OK)
            return status;
        if (is_written && !group_encode_column(change->encoder, group, i))
            return error_out_of_memory(change->error);
    }
    /* Kept columns move last, because the others may have needed their levels. */
    for (size_t i = 0; i < count; i++) {
        if (change->sources[i].kind != SOURCE_KEPT)
            continue;
        assert(change->sources[i].old_column != NULL);
        group_column *kept = &old->columns[change->sources[i].old_column->first_column];
        group->columns[i] = *kept;
        *kept = (group_column){0};
    }
    return is_written ? writer_write_chunks(change->writer, group, change->error) : ROWMILL_OK;
}

/* The chunks that are left in an old group have been replaced. */
static rowmill_status erase_chunks(const schema_change *change, const parquet_group *old)
{
    const parquet_output *output = &change->writer->output;
    rowmill_status status = ROWMILL_OK;
    for (size_t i = 0; i < old->schema->columns.count && output->erase != NULL; i++) {
        const column_chunk *chunk = &old->columns[i].chunk;
        if (chunk->size > 0)
            status = output->erase(output->context, chunk->offset, chunk->size, change->error);
        if (chunk->filter_size > 0 && status == ROWMILL_OK)
            status = output->erase(output->context, chunk->filter_offset, chunk->filter_size,
                                   change->error);
        if (status != ROWMILL_OK)
            break;
    }
    return status;
}

static rowmill_status replace_group(schema_change *change, parquet_group **place)
{
    parquet_group *group = group_new(change->schema);
    if (group == NULL)
        return error_out_of_memory(change->error);
    rowmill_status status = fill_group(change, *place, group);
    if (status == ROWMILL_OK)
        status = erase_chunks(change, *place);
    parquet_group_free(*place);
    *place = group;
    return status;
}

static rowmill_status apply(schema_change *change)
{
    parquet_writer *writer = change->writer;
    rowmill_status status = plan_field(change, &writer->schema->root, &change->schema->root);
    if (status != ROWMILL_OK)
        return status;
    status = check_output(change);
    for (size_t i = 0; i < writer->written_groups.count && status == ROWMILL_OK; i++)
        status = replace_group(change, &writer->written_groups.items[i]);
    if (status != ROWMILL_OK || writer->open_group == NULL)
        return status;
    return replace_group(change, &writer->open_group);
}

rowmill_status parquet_writer_change_schema(parquet_writer *writer, parquet_encoder *encoder,
                                            parquet_schema *schema, rowmill_error *error)
{
    rowmill_status status = parquet_writer_flush(writer, encoder, error);
    if (status != ROWMILL_OK)
        return status;
    schema_change change = {.writer = writer,
                            .encoder = encoder,
                            .schema = schema,
                            .sources = calloc(schema->columns.count + 1, sizeof(column_source)),
                            .error = error};
    if (change.sources == NULL)
        return error_out_of_memory(error);
    status = apply(&change);
    free(change.sources);
    free(change.runs.items);
    parquet_schema *old = writer->schema;
    writer->schema = parquet_schema_retain(schema);
    parquet_schema_release(old);
    return status;
}

/* Each new column is first given a source among the old ones. Then a group is rebuilt from those
 * sources: the open group from its fragments, and a written one from fragments that are read back.
 */
#include "write/parquet/schema_change.h"

#include <assert.h>
#include <stdlib.h>

#include "base/error.h"
#include "write/parquet/encoding/bits.h"
#include "write/parquet/encoding/decode.h"
#include "write/parquet/read_back.h"
#include "write/parquet/widen.h"

/* Older schemas stay in memory while groups have them, up to this many columns in all. */
enum { MAX_OLD_COLUMNS = 1 << 15 };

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
    const parquet_schema *old_schema;
    parquet_schema *schema;
    const parquet_group *written; /* The one group that it is for, or NULL if it is for all rows. */
    column_source *sources;       /* One for each new column. */
    level_runs runs;
    /* New members of one struct often have the same levels. These are those of the latest. */
    const parquet_field *null_column;
    fragment_list null_fragments;
    rowmill_error *error;
} schema_change;

static bool has_values(const schema_change *change, size_t index)
{
    const parquet_writer *writer = change->writer;
    if (change->written != NULL)
        return change->written->columns[index].chunk.value_count > 0;
    if (writer->history[index].has_values)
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
                            change->old_schema->columns.items[old_parent->first_column], field};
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
    else if (!has_values(change, old->first_column))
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
    for (size_t i = 0; i < field->child_count; i++)
        plan_new_field(change, old, &field->children[i]);
    for (size_t i = 0, next = 0; i < old->child_count; i++) {
        const parquet_field *old_child = &old->children[i];
        const parquet_field *child = find_child(field, old_child->name, &next);
        if (child == NULL)
            return field_error(old_child, ROWMILL_WIDENED, "it is gone", change->error);
        rowmill_status status = plan_field(change, old_child, child);
        if (status != ROWMILL_OK)
            return status;
    }
    return ROWMILL_OK;
}

static rowmill_status check_output(const schema_change *change)
{
    const parquet_writer *writer = change->writer;
    if (writer->output.read != NULL || writer->written.groups.count == 0)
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

static bool have_same_nulls(const schema_change *change, const parquet_field *a,
                            const parquet_field *b)
{
    return a->definition == b->definition && a->repetition == b->repetition &&
           change->sources[a->first_column].new_field->parent ==
               change->sources[b->first_column].new_field->parent;
}

static rowmill_status copy_null_members(schema_change *change, const parquet_group *old_group,
                                        size_t index, fragment_list *out)
{
    const parquet_field *column = change->schema->columns.items[index];
    fragment_list *nulls = &change->null_fragments;
    rowmill_status status = ROWMILL_OK;
    if (change->null_column == NULL || !have_same_nulls(change, change->null_column, column)) {
        fragment_list_free(nulls);
        change->null_column = column;
        status = make_fragments(change, old_group, index, nulls);
    }
    for (size_t i = 0; i < nulls->count && status == ROWMILL_OK; i++) {
        if (!fragment_join_levels(change->encoder, &nulls->items[i], 1))
            return error_out_of_memory(change->error);
        status = fragment_add(change->encoder, &change->schema->options, column,
                              nulls->items[i]->row_count, nulls->items[i]->statistics.null_count,
                              (value_list){.type = column->physical}, out, change->error);
    }
    return status;
}

static rowmill_status fill_group(schema_change *change, parquet_group *old, parquet_group *group)
{
    size_t count = change->schema->columns.count;
    bool is_written = old != change->writer->open_group;
    group->row_count = old->row_count;
    group->size = old->size;
    group->memory = old->memory;
    for (size_t i = 0; i < count; i++) {
        if (change->sources[i].kind == SOURCE_KEPT)
            continue;
        fragment_list *fragments = &group->columns[i].fragments;
        rowmill_status status = change->sources[i].kind == SOURCE_NULL_MEMBERS
                                    ? copy_null_members(change, old, i, fragments)
                                    : make_fragments(change, old, i, fragments);
        if (status != ROWMILL_OK)
            return status;
        for (size_t j = 0; !is_written && j < fragments->count; j++)
            group->memory += (int64_t)fragments->items[j]->memory.capacity;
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
    parquet_writer *writer = change->writer;
    return is_written ? group_write_chunks(group, &writer->output, &writer->offset, change->error)
                      : ROWMILL_OK;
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

static rowmill_status plan(schema_change *change)
{
    change->sources = calloc(change->schema->columns.count + 1, sizeof(column_source));
    if (change->sources == NULL)
        return error_out_of_memory(change->error);
    return plan_field(change, &change->old_schema->root, &change->schema->root);
}

static void change_free(schema_change *change)
{
    free(change->sources);
    free(change->runs.items);
    fragment_list_free(&change->null_fragments);
}

static rowmill_status update_group(parquet_writer *writer, parquet_encoder *encoder, size_t index,
                                   rowmill_error *error)
{
    parquet_group *group = NULL;
    rowmill_status status =
        packed_groups_get(&writer->written, index, &writer->output, &group, error);
    schema_change change = {.writer = writer,
                            .encoder = encoder,
                            .old_schema = writer->written.groups.items[index].schema,
                            .schema = writer->schema,
                            .written = group,
                            .error = error};
    if (status == ROWMILL_OK)
        status = plan(&change);
    if (status == ROWMILL_OK)
        status = replace_group(&change, &group);
    if (status == ROWMILL_OK)
        status = packed_groups_put(&writer->written, index, group, &writer->output, error);
    change_free(&change);
    parquet_group_free(group);
    return status;
}

rowmill_status writer_update_groups(parquet_writer *writer, parquet_encoder *encoder,
                                    rowmill_error *error)
{
    rowmill_status status = ROWMILL_OK;
    for (size_t i = 0; i < writer->written.groups.count && status == ROWMILL_OK; i++)
        if (writer->written.groups.items[i].schema != writer->schema)
            status = update_group(writer, encoder, i, error);
    writer->old_column_count = 0;
    return status;
}

/* Gives the writer the new schema. Sets `widens` if some column's values must be converted. */
static rowmill_status move_writer(const schema_change *change, bool *widens)
{
    parquet_writer *writer = change->writer;
    column_history *history = calloc(change->schema->columns.count + 1, sizeof *history);
    if (history == NULL)
        return error_out_of_memory(change->error);
    for (size_t i = 0; i < change->schema->columns.count; i++) {
        const column_source *source = &change->sources[i];
        if (source->kind == SOURCE_KEPT || source->kind == SOURCE_WIDENED)
            history[i] = writer->history[source->old_column->first_column];
        *widens |= source->kind == SOURCE_WIDENED;
    }
    free(writer->history);
    writer->history = history;
    size_t written_count = writer->written.groups.count;
    if (written_count > 0 &&
        writer->written.groups.items[written_count - 1].schema == writer->schema)
        writer->old_column_count += writer->schema->columns.count;
    parquet_schema *old = writer->schema;
    writer->schema = parquet_schema_retain(change->schema);
    parquet_schema_release(old);
    return ROWMILL_OK;
}

rowmill_status writer_change_schema(parquet_writer *writer, parquet_encoder *encoder,
                                    parquet_schema *schema, rowmill_error *error)
{
    schema_change change = {.writer = writer,
                            .encoder = encoder,
                            .old_schema = writer->schema,
                            .schema = schema,
                            .error = error};
    bool widens = false;
    rowmill_status status = plan(&change);
    if (status == ROWMILL_OK)
        status = check_output(&change);
    if (status == ROWMILL_OK && writer->open_group != NULL)
        status = replace_group(&change, &writer->open_group);
    if (status == ROWMILL_OK)
        status = move_writer(&change, &widens);
    change_free(&change);
    /* A value may not survive its conversion, and the caller must learn that now. */
    if (status == ROWMILL_OK && (widens || writer->old_column_count > MAX_OLD_COLUMNS))
        return writer_update_groups(writer, encoder, error);
    return status;
}

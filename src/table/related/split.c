/* A batch is split in two rounds. The first gives every table all its rows, parents first, because
 * a child takes its carried values from the parent's columns. The second holds the open rows
 * back. */
#include "table/related/split.h"

#include <assert.h>
#include <stdlib.h>

#include "base/error.h"
#include "plan/options.h"
#include "table/batch/arrow_export.h"
#include "table/related/copy_rows.h"

/* One table's part of the batch that is being split. */
typedef struct {
    table_splitter *splitter;
    const related_table *table;
    table_progress *progress;
    const table_progress *parent; /* NULL for the first table, as is `list`. */
    const struct ArrowArray *list;
    int64_t length;
} table_part;

static struct ArrowArray *array_at(struct ArrowArray *nested, const array_place *place)
{
    return place == NULL ? nested : array_at(nested, place->parent)->children[place->child];
}

/* Returns the first of the rows that belong to a row of the parent. */
static int64_t first_child(const table_part *part, int64_t parent_row)
{
    return array_offset_at(part->list, part->table->list->large, parent_row);
}

/* Returns the `_index` of the batch's first row, if that belongs to the parent's first row. */
static int64_t first_index(const table_part *part)
{
    return part->parent->is_continued ? part->progress->sibling_count - part->progress->is_continued
                                      : 0;
}

static int64_t first_key(const table_progress *progress)
{
    return progress->rows_before + progress->first_id;
}

static rowmill_status make_keys(const table_part *part, size_t index, rowmill_error *error)
{
    const table_column *source = &part->table->columns[index];
    assert(source->origin == FROM_ID || part->parent != NULL);
    key_task task = {.keys = array_new_integers(part->length, part->splitter->allocator,
                                                part->progress->rows.children[index]),
                     .length = part->length,
                     .first = source->origin == FROM_ID          ? first_key(part->progress)
                              : source->origin == FROM_PARENT_ID ? first_key(part->parent)
                                                                 : first_index(part),
                     .origin = source->origin,
                     .has_large_offsets = part->list != NULL && part->table->list->large,
                     .list = part->list};
    if (task.keys == NULL)
        return error_out_of_memory(error);
    deferred_keys *deferred = part->splitter->deferred;
    /* The splitter itself reads the keys that it carries down or holds back. */
    if (deferred == NULL || source->is_carried || part->progress->is_open)
        key_task_run(&task);
    else if (ARRAY_PUSH(&deferred->tasks, task))
        deferred->key_count += task.length;
    else
        return error_out_of_memory(error);
    return ROWMILL_OK;
}

static rowmill_status carry_down(const table_part *part, size_t index, rowmill_error *error)
{
    assert(part->parent != NULL);
    const struct ArrowArray *values =
        part->parent->rows.children[part->table->columns[index].parent_column];
    array_copy *copy = array_copy_new(part->table->arrow.children[index]);
    for (int64_t parent = 0, row = 0; row < part->length; parent++)
        for (int64_t end = first_child(part, parent + 1); row < end; row++)
            array_copy_add(copy, values, parent);
    return array_copy_finish(copy, part->progress->rows.children[index], error);
}

/* Returns the open row's value in a column, or NULL if it has none. */
static const struct ArrowArray *held_value(const table_progress *progress, size_t index)
{
    const struct ArrowArray *row = &progress->open_row;
    return row->release != NULL && row->children[index]->release != NULL ? row->children[index]
                                                                         : NULL;
}

static bool has_handed_on_children(const table_part *part)
{
    const table_layout *layout = part->splitter->layout;
    for (size_t i = part->table->index + 1; i < layout->tables.count; i++)
        if (layout->tables.items[i]->parent == part->table &&
            part->splitter->tables[i].sibling_count > 0)
            return true;
    return false;
}

/* Gives a column's first row what earlier batches had of it, and its last row a carried value that
 * is known to come in a later batch. */
static rowmill_status complete_column(const table_part *part, size_t index, rowmill_error *error)
{
    const table_progress *progress = part->progress;
    const related_table *table = part->table;
    struct ArrowArray *own = progress->rows.children[index];
    const struct ArrowArray *held = held_value(progress, index);
    const struct ArrowArray *late = NULL;
    int64_t last = part->length - 1;
    if (table->columns[index].is_carried) {
        if (progress->is_continued && held == NULL && array_is_valid(own, 0) &&
            has_handed_on_children(part)) {
            part->splitter->has_missed_values = true;
            rowmill_status status =
                late_values_add(part->splitter->late, table, index, progress->first_id, own, error);
            if (status != ROWMILL_OK)
                return status;
        }
        if (progress->is_open && !array_is_valid(own, last))
            late = late_values_find(part->splitter->late, table, index, progress->first_id + last);
    }
    /* The items of a repeated element that stays nested may be spread over several batches. */
    bool is_list = table->row.members[index].form == OUTPUT_LIST;
    if (held != NULL && !is_list && array_is_valid(own, 0))
        held = NULL;
    if (held == NULL && late == NULL)
        return ROWMILL_OK;

    array_copy *copy = array_copy_new(table->arrow.children[index]);
    if (held != NULL)
        array_copy_add(copy, held, 0);
    if (held != NULL && is_list)
        array_copy_extend(copy, own, 0);
    for (int64_t row = held != NULL; row <= last; row++) {
        bool is_late = row == last && late != NULL;
        array_copy_add(copy, is_late ? late : own, is_late ? 0 : row);
    }
    struct ArrowArray completed;
    rowmill_status status = array_copy_finish(copy, &completed, error);
    array_move(own, &completed);
    return status;
}

static rowmill_status make_column(const table_part *part, struct ArrowArray *nested, size_t index,
                                  rowmill_error *error)
{
    const table_column *source = &part->table->columns[index];
    if (source->origin == FROM_PARENT)
        return carry_down(part, index, error);
    if (source->origin != FROM_BATCH)
        return make_keys(part, index, error);
    array_move(part->progress->rows.children[index], array_at(nested, source->place));
    return complete_column(part, index, error);
}

static int64_t count_siblings(const table_part *part)
{
    if (part->parent == NULL || !part->parent->is_open)
        return 0;
    int64_t last = part->list->length - 1;
    return part->length - first_child(part, last) + (last == 0 ? first_index(part) : 0);
}

static rowmill_status make_rows(table_splitter *splitter, const related_table *table,
                                struct ArrowArray *nested, rowmill_error *error)
{
    table_progress *progress = &splitter->tables[table->index];
    table_part part = {splitter, table, progress, .length = nested->length};
    if (table->parent != NULL) {
        part.parent = &splitter->tables[table->parent->index];
        part.list = array_at(nested, table->list_place);
        part.length = first_child(&part, part.list->length);
    }
    progress->is_continued = progress->open_row.release != NULL;
    assert(part.length > 0 || !(progress->is_continued || progress->is_open));
    progress->first_id = progress->row_count + 1 - progress->is_continued;
    progress->row_count += part.length - progress->is_continued;

    array_drop(&progress->rows);
    if (part.length > 0 && !array_new_struct(part.length, table->row.member_count, &progress->rows))
        return error_out_of_memory(error);
    for (size_t i = 0; part.length > 0 && i < table->row.member_count; i++) {
        rowmill_status status = make_column(&part, nested, i, error);
        if (status != ROWMILL_OK)
            return status;
    }
    progress->sibling_count = count_siblings(&part);
    return ROWMILL_OK;
}

static rowmill_status hold_open_row(const related_table *table, table_progress *progress,
                                    rowmill_error *error)
{
    array_drop(&progress->open_row);
    if (!progress->is_open)
        return ROWMILL_OK;
    if (!array_new_struct(1, table->row.member_count, &progress->open_row))
        return error_out_of_memory(error);
    int64_t last = --progress->rows.length;
    for (size_t i = 0; i < table->row.member_count; i++) {
        struct ArrowArray *values = progress->rows.children[i];
        values->length = last;
        if (!array_is_valid(values, last)) {
            values->null_count--;
            continue;
        }
        array_copy *copy = array_copy_new(table->arrow.children[i]);
        array_copy_add(copy, values, last);
        rowmill_status status = array_copy_finish(copy, progress->open_row.children[i], error);
        if (status != ROWMILL_OK)
            return status;
    }
    if (last == 0)
        array_drop(&progress->rows);
    return ROWMILL_OK;
}

static bool ends_in_open_row(const batch *nested, const related_table *table)
{
    uint32_t index = table->item->column_index;
    return index != NO_COLUMN && nested->by_index[index] != NULL &&
           nested->by_index[index]->is_open;
}

rowmill_status table_splitter_add(table_splitter *splitter, batch *nested, rowmill_error *error)
{
    const table_layout *layout = splitter->layout;
    for (size_t i = 0; i < layout->tables.count; i++)
        splitter->tables[i].is_open = ends_in_open_row(nested, layout->tables.items[i]);
    struct ArrowArray array;
    if (!batch_export(nested, &layout->nested.row, &array))
        return error_out_of_memory(error);
    rowmill_status status = ROWMILL_OK;
    for (size_t i = 0; i < layout->tables.count && status == ROWMILL_OK; i++)
        status = make_rows(splitter, layout->tables.items[i], &array, error);
    if (splitter->deferred == NULL || !ARRAY_PUSH(&splitter->deferred->nested, array)) {
        array.release(&array);
        status = splitter->deferred == NULL ? status : error_out_of_memory(error);
    }
    for (size_t i = 0; i < layout->tables.count && status == ROWMILL_OK; i++)
        status = hold_open_row(layout->tables.items[i], &splitter->tables[i], error);
    return status;
}

rowmill_status table_splitter_finish(table_splitter *splitter, rowmill_error *error)
{
    for (size_t i = 0; i < splitter->layout->tables.count; i++) {
        table_progress *progress = &splitter->tables[i];
        const struct ArrowSchema *type = &splitter->layout->tables.items[i]->arrow;
        bool is_open = progress->open_row.release != NULL;
        array_drop(&progress->rows);
        if (!array_new_struct(is_open, (size_t)type->n_children, &progress->rows))
            return error_out_of_memory(error);
        for (size_t at = 0; at < (size_t)type->n_children; at++) {
            array_copy *copy = array_copy_new(type->children[at]);
            if (is_open)
                array_copy_add(copy, held_value(progress, at), 0);
            rowmill_status status = array_copy_finish(copy, progress->rows.children[at], error);
            if (status != ROWMILL_OK)
                return status;
        }
        array_drop(&progress->open_row);
    }
    return ROWMILL_OK;
}

int64_t table_splitter_count_rows(const table_splitter *splitter)
{
    int64_t count = 0;
    for (size_t i = 0; i < splitter->layout->tables.count; i++)
        if (!splitter->layout->tables.items[i]->is_hidden &&
            splitter->tables[i].rows.release != NULL)
            count += splitter->tables[i].rows.length;
    return count;
}

static rowmill_status fail_as_changed(const related_table *table, rowmill_error *error)
{
    return rowmill_error_set(error, ROWMILL_WIDENED, "a late value has changed the table \"%.*s\"",
                             TEXT_ARGS(table->name));
}

/* Earlier rows stay right if their numbers or times only become wider. */
static bool has_changed_kind(const table_schema *schema, const output_field *old,
                             const output_field *field)
{
    if (old->column_index == NO_COLUMN ||
        (schema->columns.items[old->column_index]->kinds & ~KIND_NULL) == 0)
        return false;
    return old->form != field->form ||
           (old->type.id == TYPE_STRING) != (field->type.id == TYPE_STRING);
}

/* Columns keep their order, so the search goes on from the last match. A column that has changed
 * its place does no more harm than a second pass. */
static rowmill_status move_progress(const table_schema *schema, const related_table *old,
                                    table_progress *from, const related_table *table,
                                    table_progress *to, rowmill_error *error)
{
    *to = (table_progress){from->row_count, from->sibling_count,
                           .column_version =
                               from->column_version + !output_field_equals(&old->row, &table->row)};
    if (from->open_row.release != NULL &&
        !array_new_struct(1, table->row.member_count, &to->open_row))
        return error_out_of_memory(error);
    for (size_t i = 0, at = 0; i < old->row.member_count; i++, at++) {
        const output_field *field = &old->row.members[i];
        while (at < table->row.member_count &&
               !text_equals(table->row.members[at].name, field->name))
            at++;
        if (at >= table->row.member_count || !text_equals(table->row.members[at].path, field->path))
            return fail_as_changed(old, error);
        if (has_changed_kind(schema, field, &table->row.members[at]))
            return fail_as_changed(old, error);
        if (held_value(from, i) == NULL)
            continue;
        if (!output_field_equals(&table->row.members[at], field))
            return fail_as_changed(old, error);
        array_move(to->open_row.children[at], from->open_row.children[i]);
    }
    return ROWMILL_OK;
}

static bool is_same_table(const related_table *a, const related_table *b)
{
    for (; a != NULL && b != NULL; a = a->parent, b = b->parent)
        if (!text_equals(a->name, b->name) || !text_equals(a->item->path, b->item->path))
            return false;
    return a == b;
}

/* A list is in no layout while the plan drops all the fields that its items have had. */
static bool has_missed_rows(const table_layout *old, const related_table *table)
{
    if (!old->schema->plan->names_columns || table_layout_find(old, table->name) != NULL)
        return false;
    for (size_t i = 1; i < old->schema->columns.count; i++) {
        const schema_column *field = old->schema->columns.items[i];
        if (field->form == FORM_LIST && text_equals(field->resolved.path, table->list->path))
            return true;
    }
    return false;
}

static rowmill_status move_tables(table_splitter *from, table_splitter *to, rowmill_error *error)
{
    for (size_t i = 0; i < from->layout->tables.count; i++) {
        const related_table *old = from->layout->tables.items[i];
        const related_table *table = table_layout_find(to->layout, old->name);
        if (from->tables[i].row_count == 0)
            continue;
        rowmill_status status = is_same_table(old, table)
                                    ? move_progress(from->layout->schema, old, &from->tables[i],
                                                    table, &to->tables[table->index], error)
                                    : fail_as_changed(old, error);
        if (status != ROWMILL_OK)
            return status;
    }
    for (size_t i = 0; i < to->layout->tables.count; i++)
        if (has_missed_rows(from->layout, to->layout->tables.items[i]))
            return fail_as_changed(to->layout->tables.items[i], error);
    return ROWMILL_OK;
}

static rowmill_status fill_progress(table_splitter *old, table_splitter *splitter,
                                    rowmill_error *error)
{
    const table_layout *layout = splitter->layout;
    splitter->tables = calloc(layout->tables.count, sizeof *splitter->tables);
    if (splitter->tables == NULL)
        return error_out_of_memory(error);
    rowmill_status status = old->layout != NULL ? move_tables(old, splitter, error) : ROWMILL_OK;
    for (size_t i = 0; i < layout->tables.count && status == ROWMILL_OK; i++)
        status = options_get_entry_count(splitter->options, "rows_before",
                                         layout->tables.items[i]->name.data,
                                         &splitter->tables[i].rows_before, error);
    return status;
}

rowmill_status table_splitter_set_layout(table_splitter *splitter, table_layout *layout,
                                         rowmill_error *error)
{
    table_splitter old = *splitter;
    splitter->layout = layout;
    rowmill_status status = fill_progress(&old, splitter, error);
    table_splitter_free(&old);
    return status;
}

void table_splitter_free(table_splitter *splitter)
{
    for (size_t i = 0; splitter->tables != NULL && i < splitter->layout->tables.count; i++) {
        array_drop(&splitter->tables[i].open_row);
        array_drop(&splitter->tables[i].rows);
    }
    free(splitter->tables);
    table_layout_free(splitter->layout);
    splitter->tables = NULL;
    splitter->layout = NULL;
}

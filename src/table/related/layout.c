/* A layout is made in three steps, because each needs all of the one before: finding the tables,
 * naming them, and listing their columns, of which the carried ones are named after their table. */
#include "table/related/layout.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "plan/table_names.h"
#include "table/batch/arrow_export.h"
#include "table/column/fields.h"
#include "table/related/table_count.h"

/* One of the names between a table's item and a field inside it. */
typedef struct name_part {
    const struct name_part *outer;
    rowmill_text name;
} name_part;

/* A field on the way through the nested schema. */
typedef struct {
    const output_field *field;
    const array_place *place;
    const name_part *part;
} found_field;

typedef struct {
    output_field field;
    table_column source;
    uint64_t place; /* For sorting. */
} drafted_column;

/* A failed allocation is noted here and the work goes on, so that only the end has to check. */
typedef struct {
    table_layout *layout;
    const table_plan *plan;
    ARRAY_OF(drafted_column) columns; /* Those of one table. */
    bool out_of_memory;
} layout_draft;

static void *keep(layout_draft *draft, const void *value, size_t size)
{
    void *kept = arena_allocate(&draft->layout->memory, size);
    draft->out_of_memory |= kept == NULL;
    return kept != NULL ? memcpy(kept, value, size) : NULL;
}

static rowmill_text join(layout_draft *draft, rowmill_text first, const char *joint,
                         rowmill_text second)
{
    char *joined =
        arena_allocate(&draft->layout->memory, first.size + strlen(joint) + second.size + 1);
    draft->out_of_memory |= joined == NULL;
    if (joined == NULL)
        return TEXT("");
    char *end = stpcpy(mempcpy(joined, first.data, first.size), joint);
    end = mempcpy(end, second.data, second.size);
    *end = '\0';
    return text_between(joined, end);
}

/* Joins the last `count` parts. */
static rowmill_text join_parts(layout_draft *draft, const name_part *part, size_t count)
{
    if (part == NULL)
        return TEXT(VALUE_COLUMN);
    if (part->outer == NULL || count == 1)
        return part->name;
    return join(draft, join_parts(draft, part->outer, count - 1), NAME_JOINT, part->name);
}

/* Adds a name to `taken`. If it is there already, it gets a number. */
static rowmill_text take_name(layout_draft *draft, name_table *taken, rowmill_text wanted,
                              size_t index)
{
    rowmill_text name = wanted;
    for (int copy = 2; name_table_find(taken, 0, name) != NAME_NOT_FOUND && !draft->out_of_memory;
         copy++) {
        char digits[16];
        (void)snprintf(digits, sizeof digits, "%d", copy);
        name = join(draft, wanted, "_", text_of(digits));
    }
    draft->out_of_memory |= !name_table_set(taken, 0, name, (uint32_t)index);
    return name;
}

static const array_place *place_of_child(layout_draft *draft, const array_place *parent,
                                         size_t child)
{
    return keep(draft, &(array_place){parent, child}, sizeof(array_place));
}

/* A name that `rename` gives is the whole name of its column. */
static found_field member_of(layout_draft *draft, const found_field *parent, size_t index)
{
    const output_field *field = &parent->field->members[index];
    bool is_renamed =
        field->column_index != NO_COLUMN &&
        plan_renames(
            draft->plan,
            draft->layout->schema->columns.items[field->column_index]->resolved.source_path);
    name_part part = {is_renamed ? NULL : parent->part, field->name};
    return (found_field){field, place_of_child(draft, parent->place, index),
                         keep(draft, &part, sizeof part)};
}

/* Whether it is a list inside a value of `context`, in a row that only wraps those of the tables.
 * A table of its items would have no parent, so it stays a column, which those tables get. */
static bool is_wrapped_context(const layout_draft *draft, const output_field *list)
{
    if (draft->plan->root_table.size > 0 || list->form != OUTPUT_LIST ||
        list->column_index == NO_COLUMN)
        return false;
    const schema_column *field = draft->layout->schema->columns.items[list->column_index];
    while (field != NULL && !field_is_carried(&field->key))
        field = field->parent;
    return field != NULL;
}

static bool is_taken_apart(const layout_draft *draft, const found_field *found, output_form form)
{
    return found->field->form == form && !is_wrapped_context(draft, found->field) &&
           (found->part == NULL || !plan_keeps_nested(draft->plan, found->field->path));
}

static bool is_split_table(const schema_column *field)
{
    return text_equals(field->key.space, SPLIT_SPACE);
}

/* Whether it is the array from which `split_by` has taken every item. */
static bool is_emptied(const layout_draft *draft, const output_field *list)
{
    if (!draft->plan->splits_rows || list->column_index == NO_COLUMN)
        return false;
    const schema_column *field = draft->layout->schema->columns.items[list->column_index];
    for (size_t i = 0; field->children[0]->kinds == 0 && i < field->parent->child_count; i++)
        if (is_split_table(field->parent->children[i]))
            return true;
    return false;
}

static void find_tables(layout_draft *draft, const related_table *parent, const found_field *found);

/* `list` is NULL for the first table. */
static void add_table(layout_draft *draft, const related_table *parent, const found_field *list)
{
    table_layout *layout = draft->layout;
    related_table drafted = {.index = layout->tables.count, .parent = parent};
    if (list == NULL) {
        drafted.item = &layout->nested.row;
        drafted.name = draft->plan->root_table;
        drafted.is_hidden = drafted.name.size == 0;
    } else {
        drafted.list = list->field;
        drafted.item = list->field->members;
        drafted.list_place = list->place;
        drafted.item_place = place_of_child(draft, list->place, 0);
        if (list->field->is_map)
            drafted.item_place = place_of_child(draft, drafted.item_place, 1);
        drafted.last_part = list->part;
    }
    related_table *table = keep(draft, &drafted, sizeof drafted);
    draft->out_of_memory |= table != NULL && !ARRAY_PUSH(&layout->tables, table);
    find_tables(draft, table, &(found_field){drafted.item, drafted.item_place, NULL});
}

static void find_tables(layout_draft *draft, const related_table *parent, const found_field *found)
{
    if (draft->out_of_memory)
        return;
    if (is_taken_apart(draft, found, OUTPUT_LIST)) {
        if (!is_emptied(draft, found->field))
            add_table(draft, parent, found);
    } else if (is_taken_apart(draft, found, OUTPUT_STRUCT)) {
        for (size_t i = 0; i < found->field->member_count; i++) {
            if (found->field->members[i].form == OUTPUT_PLAIN)
                continue;
            found_field member = member_of(draft, found, i);
            find_tables(draft, parent, &member);
        }
    }
}

static bool is_under_document(const related_table *table)
{
    return table->parent != NULL && table->parent->parent == NULL &&
           text_equals(table->parent->name, TEXT(DOCUMENT_TABLE));
}

/* Gives each table under the document the last `count` parts of its name, if the fewer that it has
 * are those of another table too. Returns whether any name has changed. */
static bool lengthen_ties(layout_draft *draft, size_t count)
{
    enum { ONCE, TIED };
    table_layout *layout = draft->layout;
    name_table uses = {0};
    for (size_t i = 0; i < layout->tables.count; i++) {
        rowmill_text name = layout->tables.items[i]->name;
        if (name.data != NULL)
            draft->out_of_memory |= !name_table_set(
                &uses, 0, name, name_table_find(&uses, 0, name) == NAME_NOT_FOUND ? ONCE : TIED);
    }
    bool has_changed = false;
    for (size_t i = 1; i < layout->tables.count; i++) {
        related_table *table = layout->tables.items[i];
        if (!is_under_document(table) ||
            (count > 1 && name_table_find(&uses, 0, table->name) != TIED))
            continue;
        rowmill_text saved = plan_saved_table_name(draft->plan, table->list->path);
        rowmill_text longer =
            saved.data != NULL ? saved : join_parts(draft, table->last_part, count);
        has_changed |= count == 1 || longer.size > table->name.size;
        table->name = longer;
    }
    name_table_free(&uses);
    return has_changed && !draft->out_of_memory;
}

static void name_tables(layout_draft *draft)
{
    table_layout *layout = draft->layout;
    for (size_t count = 1; lengthen_ties(draft, count);)
        count++;
    for (size_t i = 0; i < layout->tables.count; i++) {
        related_table *table = layout->tables.items[i];
        if (table->name.data == NULL) {
            table->name = join_parts(draft, table->last_part, SIZE_MAX);
            if (!table->parent->is_hidden)
                table->name = join(draft, table->parent->name, NAME_JOINT, table->name);
        }
        if (table->name.size == 0 && !table->is_hidden)
            table->name = TEXT("_");
        table->name = take_name(draft, &layout->by_name, table->name, i);
    }
}

static void add_column(layout_draft *draft, output_field field, rowmill_text name,
                       table_column source)
{
    field.name = name;
    draft->out_of_memory |= !ARRAY_PUSH(&draft->columns, (drafted_column){field, source, 0});
}

static void add_key(layout_draft *draft, rowmill_text name, type_id type, table_column source)
{
    add_column(
        draft,
        (output_field){.path = name, .type = {.id = (uint8_t)type}, .column_index = NO_COLUMN},
        name, source);
}

static void add_own_columns(layout_draft *draft, const found_field *found)
{
    if (is_taken_apart(draft, found, OUTPUT_STRUCT)) {
        for (size_t i = 0; i < found->field->member_count; i++) {
            found_field member = member_of(draft, found, i);
            add_own_columns(draft, &member);
        }
    } else if (!is_taken_apart(draft, found, OUTPUT_LIST) &&
               !(found->part == NULL && found->field->form == OUTPUT_EMPTY_STRUCT)) {
        add_column(draft, *found->field, join_parts(draft, found->part, SIZE_MAX),
                   (table_column){FROM_BATCH, .place = found->place});
    }
}

/* Moves the columns that `names` has to the front of those from `first` on, and returns the index
 * after them. */
static size_t move_to_front(layout_draft *draft, text_list names, size_t first)
{
    drafted_column *columns = draft->columns.items;
    for (size_t i = 0; i < names.count; i++) {
        for (size_t at = first; at < draft->columns.count; at++) {
            rowmill_text path = columns[at].field.path;
            size_t size = names.items[i].size;
            if (!text_starts_with(path, names.items[i]) ||
                (path.size > size && path.data[size] != '.'))
                continue;
            drafted_column moved = columns[at];
            memmove(&columns[first + 1], &columns[first], (at - first) * sizeof moved);
            columns[first++] = moved;
        }
    }
    return first;
}

static bool carry_names(rowmill_text name, const related_table *table, const output_field *field)
{
    if (field->form != OUTPUT_PLAIN)
        return false;
    if (flat_names_are_equal(name, field->name))
        return true;
    return name.size > table->name.size && text_starts_with(name, table->name) &&
           name.data[table->name.size] == '.' &&
           flat_names_are_equal(
               text_between(name.data + table->name.size + 1, name.data + name.size), field->name);
}

static void add_carried_columns(layout_draft *draft, const related_table *parent)
{
    for (size_t i = 0; i < parent->row.member_count; i++) {
        const output_field *field = &parent->row.members[i];
        bool has_prefix = parent->columns[i].origin != FROM_PARENT && !parent->is_hidden;
        if (parent->columns[i].is_carried)
            add_column(
                draft, *field,
                has_prefix ? join(draft, parent->name, NAME_JOINT, field->name) : field->name,
                (table_column){FROM_PARENT, .parent_column = i, .is_carried = !parent->is_hidden});
    }
}

static int compare_places(const void *first, const void *second)
{
    const drafted_column *a = first;
    const drafted_column *b = second;
    return (a->place > b->place) - (a->place < b->place);
}

/* Puts the columns from `first` on in the order of `schema`, and the new ones after them. Otherwise
 * a new member of a struct would come between earlier columns. */
static void follow_saved_order(layout_draft *draft, size_t first)
{
    drafted_column *columns = draft->columns.items;
    for (size_t i = first; i < draft->columns.count; i++)
        columns[i].place =
            (uint64_t)plan_saved_column_place(draft->plan, columns[i].field.path) << 32 | i;
    if (draft->columns.count > first)
        qsort(columns + first, draft->columns.count - first, sizeof *columns, compare_places);
}

static void draft_columns(layout_draft *draft, const related_table *table)
{
    draft->columns.count = 0;
    if (!table->is_hidden)
        add_key(draft, TEXT("_id"), TYPE_INT64, (table_column){.origin = FROM_ID});
    if (table_shown_parent(table) != NULL) {
        add_key(draft, TEXT("_parent_id"), TYPE_INT64, (table_column){.origin = FROM_PARENT_ID});
        add_key(draft, TEXT("_index"), TYPE_INT64, (table_column){.origin = FROM_INDEX});
    }
    if (table->list != NULL && table->list->is_map)
        add_key(draft, TEXT("_key"), TYPE_STRING,
                (table_column){FROM_BATCH,
                               .place = place_of_child(draft, table->item_place->parent, 0),
                               .is_key = true});
    size_t first_own = draft->columns.count;
    add_own_columns(draft, &(found_field){table->item, table->item_place, NULL});
    follow_saved_order(draft, first_own);
    move_to_front(draft, draft->plan->columns, move_to_front(draft, draft->plan->order, first_own));
    if (table->parent != NULL)
        add_carried_columns(draft, table->parent);
}

static void list_columns(layout_draft *draft, related_table *table)
{
    draft_columns(draft, table);
    size_t count = draft->columns.count;
    output_field *fields = arena_allocate(&draft->layout->memory, count * sizeof *fields);
    table->columns = arena_allocate(&draft->layout->memory, count * sizeof *table->columns);
    draft->out_of_memory |= fields == NULL || table->columns == NULL;
    name_table taken = {0};
    for (size_t i = 0; i < count && !draft->out_of_memory; i++) {
        table_column *source = &table->columns[i];
        *source = draft->columns.items[i].source;
        fields[i] = draft->columns.items[i].field;
        fields[i].name = take_name(draft, &taken, fields[i].name, i);
        source->is_carried |= table->is_hidden;
        for (size_t at = 0; at < draft->plan->carry.count; at++)
            source->is_carried |= source->origin != FROM_PARENT &&
                                  carry_names(draft->plan->carry.items[at], table, &fields[i]);
    }
    name_table_free(&taken);
    table->row = (output_field){.name = TEXT(""),
                                .form = OUTPUT_STRUCT,
                                .column_index = NO_COLUMN,
                                .members = fields,
                                .member_count = count};
    draft->out_of_memory = draft->out_of_memory || !output_field_export(&table->row, &table->arrow);
}

static rowmill_status fill_layout(layout_draft *draft, rowmill_error *error)
{
    table_layout *layout = draft->layout;
    rowmill_status status = schema_check_table_count(layout->schema, true, error);
    if (status != ROWMILL_OK)
        return status;
    if (!output_schema_make_unarranged(layout->schema, &layout->nested))
        return error_out_of_memory(error);
    add_table(draft, NULL, NULL);
    if (!draft->out_of_memory)
        name_tables(draft);
    for (size_t i = 0; i < layout->tables.count && !draft->out_of_memory; i++)
        list_columns(draft, layout->tables.items[i]);
    return draft->out_of_memory ? error_out_of_memory(error) : ROWMILL_OK;
}

rowmill_status table_layout_new(const table_schema *schema, table_layout **layout,
                                rowmill_error *error)
{
    layout_draft draft = {.layout = calloc(1, sizeof **layout), .plan = schema->plan};
    if (draft.layout == NULL)
        return error_out_of_memory(error);
    draft.layout->schema = schema_retain(schema);
    rowmill_status status = fill_layout(&draft, error);
    free(draft.columns.items);
    if (status == ROWMILL_OK)
        *layout = draft.layout;
    else
        table_layout_free(draft.layout);
    return status;
}

void table_layout_free(table_layout *layout)
{
    if (layout == NULL)
        return;
    for (size_t i = 0; i < layout->tables.count; i++) {
        struct ArrowSchema *arrow = &layout->tables.items[i]->arrow;
        if (arrow->release != NULL)
            arrow->release(arrow);
    }
    free(layout->tables.items);
    name_table_free(&layout->by_name);
    arena_free(&layout->memory);
    output_schema_free(&layout->nested);
    schema_release(layout->schema);
    free(layout);
}

const related_table *table_layout_find(const table_layout *layout, rowmill_text name)
{
    uint32_t index = name_table_find(&layout->by_name, 0, name);
    return index != NAME_NOT_FOUND ? layout->tables.items[index] : NULL;
}

static bool is_carried_anywhere(const table_layout *layout, rowmill_text name)
{
    for (size_t i = 0; i < layout->tables.count; i++) {
        const related_table *table = layout->tables.items[i];
        for (size_t at = 0; at < table->row.member_count; at++)
            if (carry_names(name, table, &table->row.members[at]))
                return true;
    }
    return false;
}

static bool means_some_field(const table_schema *schema, rowmill_text name)
{
    for (size_t i = 1; i < schema->columns.count; i++)
        if (plan_name_means_path(schema->plan, name, schema->columns.items[i]->resolved.path))
            return true;
    return false;
}

static rowmill_status refuse_name(const char *option, rowmill_text name, rowmill_error *error)
{
    rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                      "%s names it, but no table has it (rowmill inspect --tables lists them)",
                      option);
    error_name_column(error, name);
    return ROWMILL_PLAN_ERROR;
}

static bool has_split_table(const table_schema *schema)
{
    for (size_t i = 1; i < schema->columns.count; i++)
        if (is_split_table(schema->columns.items[i]))
            return true;
    return false;
}

/* If the rows only wrap those of the tables, a table that has become a column is in none. */
static const output_field *find_lost_table(const table_layout *layout)
{
    const output_field *row = &layout->nested.row;
    for (size_t i = 0; layout->tables.items[0]->is_hidden && i < row->member_count; i++) {
        const output_field *field = &row->members[i];
        if (field->column_index == NO_COLUMN)
            continue;
        const field_key *key = &layout->schema->columns.items[field->column_index]->key;
        if (key->role == ROLE_ELEMENT && !field_is_carried(key) &&
            (field->form != OUTPUT_LIST || plan_keeps_nested(layout->schema->plan, field->path)))
            return field;
    }
    return NULL;
}

rowmill_status table_layout_check_names(const table_layout *layout, rowmill_error *error)
{
    const bool has_rows = layout->schema->row->child_count > 0;
    const table_plan *plan = layout->schema->plan;
    const output_field *lost = find_lost_table(layout);
    if (lost != NULL)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "\"%.*s\" is a table without a parent, so keep_nested and types "
                                 "cannot make it a column (name a column of it as table.column)",
                                 TEXT_ARGS(lost->name));
    if (plan->splits_rows && has_rows && !has_split_table(layout->schema))
        return rowmill_error_set(
            error, ROWMILL_PLAN_ERROR,
            "split_by: no row has a value in that column (give a nested one its path, "
            "as in resource.resourceType; rowmill inspect shows the rows and "
            "their columns, and rows chooses others)");
    for (size_t i = 0; has_rows && i < plan->carry.count; i++)
        if (!is_carried_anywhere(layout, plan->carry.items[i]))
            return refuse_name("carry", plan->carry.items[i], error);
    for (size_t i = 0; has_rows && i < plan->keep_nested.count; i++)
        if (!means_some_field(layout->schema, plan->keep_nested.items[i]))
            return refuse_name("keep_nested", plan->keep_nested.items[i], error);
    return ROWMILL_OK;
}

bool table_export_schema(const related_table *table, struct ArrowSchema *arrow)
{
    const related_table *parent = table_shown_parent(table);
    if (!output_field_export(&table->row, arrow))
        return false;
    if (parent == NULL || exported_schema_set_metadata(arrow, TEXT(PARENT_KEY), parent->name))
        return true;
    arrow->release(arrow);
    return false;
}

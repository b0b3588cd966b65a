#include "exec/write/scan_view.h"

#include <stdlib.h>

#include "table/batch/arrow_export.h"
#include "write/field_flags.h"

scan_view *scan_view_new(const table_schema *schema, unsigned version)
{
    scan_view *view = malloc(sizeof *view);
    if (view == NULL)
        return NULL;
    *view = (scan_view){.references = 1, .schema = schema_retain(schema), .version = version};
    if (output_schema_make(schema, &view->output))
        return view;
    scan_view_release(view);
    return NULL;
}

scan_view *scan_view_retain(scan_view *view)
{
    if (view != NULL)
        view->references++;
    return view;
}

void scan_view_release(scan_view *view)
{
    if (view == NULL || --view->references > 0)
        return;
    write_layout_release(view->layout);
    output_schema_free(&view->output);
    schema_release(view->schema);
    free(view);
}

/* Returns NULL for a field that only an option names. */
static const schema_column *column_of(const scan_view *view, const output_field *field)
{
    return field->column_index != NO_COLUMN ? view->schema->columns.items[field->column_index]
                                            : NULL;
}

void schema_add_write_flags(const table_schema *schema, const output_field *field,
                            struct ArrowSchema *arrow)
{
    const schema_column *source =
        field->column_index != NO_COLUMN ? schema->columns.items[field->column_index] : NULL;
    if (source == NULL || !source->is_inferred)
        arrow->flags |= FLAG_IS_DECLARED;
    if (field->has_empty_rows)
        arrow->flags |= FLAG_HAS_EMPTY_ROWS;
    for (size_t i = 0; i < field->member_count; i++)
        schema_add_write_flags(schema, &field->members[i],
                               field->is_map ? arrow->children[0]->children[1]
                                             : arrow->children[i]);
}

bool scan_view_export(const scan_view *view, struct ArrowSchema *arrow)
{
    if (!output_field_export(&view->output.row, arrow))
        return false;
    schema_add_write_flags(view->schema, &view->output.row, arrow);
    return true;
}

bool scan_view_lend_rows(const scan_view *view, const batch *rows, struct ArrowArray *array)
{
    batch *borrowed = batch_borrow(rows);
    return borrowed != NULL && batch_export(borrowed, &view->output.row, array);
}

/* Equal names in the output do not prove this, because a late column can take over the name of a
 * flattened one. */
static bool are_same_column(const schema_column *a, const schema_column *b)
{
    for (; a != NULL && b != NULL; a = a->parent, b = b->parent)
        if (!text_equals(a->resolved.name, b->resolved.name))
            return false;
    return a == b;
}

/* The search starts after the last match, because fields mostly keep their order. */
static const output_field *find_member(const output_field *parent, rowmill_text name, size_t *next)
{
    for (size_t tried = 0; tried < parent->member_count; tried++) {
        size_t index = (*next + tried) % parent->member_count;
        if (text_equals(parent->members[index].name, name)) {
            *next = index + 1;
            return &parent->members[index];
        }
    }
    return NULL;
}

static const output_field *find_outdated_member(const scan_view *before, const output_field *old,
                                                const scan_view *after, const output_field *field)
{
    for (size_t i = 0, next = 0; i < old->member_count; i++) {
        const output_field *old_member = &old->members[i];
        const output_field *member = find_member(field, old_member->name, &next);
        if (member == NULL)
            return old_member;
        const schema_column *source = column_of(before, old_member);
        if (source == NULL || (source->kinds & ~KIND_NULL) == 0)
            continue;
        if (old_member->form != member->form ||
            !are_same_column(source, column_of(after, member)) ||
            (old_member->type.id == TYPE_STRING) != (member->type.id == TYPE_STRING))
            return old_member;
        const output_field *outdated = find_outdated_member(before, old_member, after, member);
        if (outdated != NULL)
            return outdated;
    }
    return NULL;
}

const output_field *scan_view_find_outdated(const scan_view *before, const scan_view *after)
{
    return find_outdated_member(before, &before->output.row, after, &after->output.row);
}

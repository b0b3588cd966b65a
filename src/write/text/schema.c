#include "write/text/schema.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/name_table.h"
#include "plan/resolve.h"
#include "write/field_flags.h"
#include "write/text/json_string.h"

typedef struct {
    text_schema *schema;
    byte_buffer path; /* The dotted name of the field that is being described. */
    byte_buffer key;
    name_table used_names;
    rowmill_error *error;
} schema_draft;

static bool keep_key(schema_draft *draft, rowmill_text name, text_field *field)
{
    char *end = page_start(&draft->key);
    if (end == NULL || (end = json_put_string(&draft->key, end, name)) == NULL)
        return false;
    *end++ = ':';
    field->key = arena_copy(&draft->schema->memory, text_between(draft->key.data, end));
    return field->key.data != NULL;
}

/* A dotted path may equal the name of another column. The later of the two then gets a number, as
 * it does under `flatten`. */
static bool add_column(schema_draft *draft, text_field_kind kind)
{
    text_schema *schema = draft->schema;
    if (kind == TEXT_FIELD_VALUE && !schema->has_typed_column) {
        schema->has_typed_column = true;
        schema->blank_row_column = schema->column_names.count;
    }
    byte_buffer *path = &draft->path;
    size_t size = path->size;
    for (int copy = 2; name_table_find(&draft->used_names, 0, buffer_text(path)) != NAME_NOT_FOUND;
         copy++) {
        path->size = size;
        if (!buffer_print(path, "_%d", copy))
            return false;
    }
    rowmill_text name = arena_copy(&schema->memory, buffer_text(path));
    return name.data != NULL && name_table_set(&draft->used_names, 0, name, 0) &&
           ARRAY_PUSH(&schema->column_names, name);
}

static bool read_format(const struct ArrowSchema *arrow, text_field *field)
{
    field->is_dictionary = arrow->dictionary != NULL;
    const char *format = field->is_dictionary ? arrow->dictionary->format : arrow->format;
    field->is_large = arrow_format_is_large(format) || strcmp(format, "+L") == 0;
    field->is_map = strcmp(format, "+m") == 0;
    if (strcmp(format, "+s") == 0 && arrow->n_children > 0)
        field->kind = TEXT_FIELD_STRUCT;
    else if (field->is_map || strcmp(format, "+l") == 0 || strcmp(format, "+L") == 0)
        field->kind = TEXT_FIELD_LIST;
    else if (format[0] != 'v' && type_from_arrow_format(format, &field->type))
        field->kind = type_has_offsets(field->type) ? TEXT_FIELD_STRING : TEXT_FIELD_VALUE;
    else
        return false;
    return !field->is_dictionary ||
           (field->kind == TEXT_FIELD_STRING && field->type.id == TYPE_STRING &&
            strcmp(arrow->format, "i") == 0);
}

static rowmill_status describe_children(schema_draft *draft, const struct ArrowSchema *arrow,
                                        text_field *parent, bool is_in_list)
{
    parent->child_count = (size_t)arrow->n_children;
    parent->children = arena_allocate(&draft->schema->memory, parent->child_count * sizeof *parent);
    if (parent->children == NULL)
        return error_out_of_memory(draft->error);
    size_t path_size = draft->path.size;
    const char *dot = parent == &draft->schema->root ? "" : ".";
    for (size_t i = 0; i < parent->child_count; i++) {
        const struct ArrowSchema *child = arrow->children[i];
        const char *name = child->name != NULL ? child->name : "";
        text_field *field = &parent->children[i];
        *field = (text_field){0};
        draft->path.size = path_size;
        if (parent->kind == TEXT_FIELD_STRUCT && (!buffer_print(&draft->path, "%s%s", dot, name) ||
                                                  !keep_key(draft, text_of(name), field)))
            return error_out_of_memory(draft->error);
        if (!read_format(child, field)) {
            rowmill_error_set(draft->error, ROWMILL_MISUSE, "its Arrow type cannot be written");
            error_name_column(draft->error, buffer_text(&draft->path));
            return ROWMILL_MISUSE;
        }
        if (!is_in_list && field->kind != TEXT_FIELD_STRUCT && !add_column(draft, field->kind))
            return error_out_of_memory(draft->error);
        rowmill_status status =
            describe_children(draft, child, field, is_in_list || field->kind == TEXT_FIELD_LIST);
        if (status != ROWMILL_OK)
            return status;
    }
    parent->marks_empty_rows =
        (arrow->flags & FLAG_HAS_EMPTY_ROWS) != 0 && !is_in_list && parent != &draft->schema->root;
    draft->path.size = path_size;
    if (parent->marks_empty_rows &&
        (!buffer_print(&draft->path, "." EMPTY_MARK_NAME) || !add_column(draft, TEXT_FIELD_STRING)))
        return error_out_of_memory(draft->error);
    return ROWMILL_OK;
}

rowmill_status text_schema_init(text_schema *schema, const struct ArrowSchema *arrow,
                                const text_options *options, rowmill_error *error)
{
    *schema = (text_schema){.options = *options, .root.kind = TEXT_FIELD_STRUCT};
    /* Text with any common delimiter is quoted, so that a reader that detects the delimiter is not
     * misled. */
    for (const char *special = "\"\n\r,\t;|"; *special != '\0'; special++)
        schema->needs_quotes[(uint8_t)*special] = true;
    char delimiter = options->delimiter[0];
    schema->needs_quotes[(uint8_t)delimiter] = true;
    schema->is_delimiter_printed = delimiter != '\0' && strchr("+-.:", delimiter) != NULL;

    schema_draft draft = {.schema = schema, .error = error};
    rowmill_status status = describe_children(&draft, arrow, &schema->root, false);
    buffer_free(&draft.path);
    buffer_free(&draft.key);
    name_table_free(&draft.used_names);
    return status;
}

void text_schema_free(text_schema *schema)
{
    free(schema->column_names.items);
    arena_free(&schema->memory);
}

bool text_headers_are_equal(const text_schema *a, const text_schema *b)
{
    if (a->column_names.count != b->column_names.count)
        return false;
    for (size_t i = 0; i < a->column_names.count; i++)
        if (!text_equals(a->column_names.items[i], b->column_names.items[i]))
            return false;
    return true;
}

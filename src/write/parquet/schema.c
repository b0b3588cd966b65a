#include "write/parquet/schema.h"

#include <stdlib.h>

#include "base/error.h"

/* pyarrow refuses a schema of more than 100 levels, the root included. A list takes two. */
enum { MAX_DEFINITION = 99 };

enum { MAX_INT32_DIGITS = 9, MAX_INT64_DIGITS = 18 };

int64_t parquet_row_group_bytes(int64_t memory)
{
    return MIN(MAX(memory / 8, 4 * MIB), 32 * MIB);
}

int64_t parquet_wide_group_memory(int64_t memory)
{
    return MAX(memory / 4, 10 * MIB);
}

bool field_append_name(const parquet_field *field, byte_buffer *out)
{
    const parquet_field *parent = field->parent;
    if (parent == NULL)
        return true;
    if (!field_append_name(parent, out))
        return false;
    return parent->kind == FIELD_LIST || ((parent->parent == NULL || buffer_append(out, ".", 1)) &&
                                          buffer_append(out, field->name.data, field->name.size));
}

rowmill_status field_error(const parquet_field *field, rowmill_status status, const char *message,
                           rowmill_error *error)
{
    rowmill_error_set(error, status, "%s", message);
    byte_buffer name = {0};
    if (field_append_name(field, &name))
        error_name_column(error, buffer_text(&name));
    buffer_free(&name);
    return status;
}

static bool has_dotted_name(const parquet_field *field, rowmill_text name)
{
    const parquet_field *parent = field->parent;
    if (parent == NULL)
        return false;
    if (parent->kind == FIELD_LIST)
        return has_dotted_name(parent, name);
    if (parent->parent == NULL)
        return text_equals(name, field->name);
    if (name.size <= field->name.size)
        return false;
    rowmill_text outer = text_take_text(&name, name.size - field->name.size - 1);
    return text_take_text(&name, 1).data[0] == '.' && text_equals(name, field->name) &&
           has_dotted_name(parent, outer);
}

static bool holds_field(const parquet_field *field, rowmill_text name)
{
    for (size_t i = 0; i < field->child_count; i++)
        if (holds_field(&field->children[i], name))
            return true;
    return has_dotted_name(field, name);
}

bool parquet_schema_has_field(const parquet_schema *schema, const char *dotted_name)
{
    return holds_field(&schema->root, text_of(dotted_name));
}

static physical_type physical_type_of(value_type type)
{
    switch (type.id) {
    case TYPE_STRING:
    case TYPE_BINARY:
        return PHYSICAL_BYTE_ARRAY;
    case TYPE_BOOL:
        return PHYSICAL_BOOLEAN;
    case TYPE_FLOAT32:
        return PHYSICAL_FLOAT;
    case TYPE_FLOAT64:
        return PHYSICAL_DOUBLE;
    case TYPE_DECIMAL:
        if (type.precision > MAX_INT64_DIGITS)
            return PHYSICAL_FIXED_BYTES;
        return type.precision > MAX_INT32_DIGITS ? PHYSICAL_INT64 : PHYSICAL_INT32;
    default:
        return type_width(type) == sizeof(int64_t) ? PHYSICAL_INT64 : PHYSICAL_INT32;
    }
}

static rowmill_status describe_column(parquet_schema *schema, const struct ArrowSchema *arrow,
                                      parquet_field *column, rowmill_error *error)
{
    column->is_dictionary = arrow->dictionary != NULL;
    const char *format = column->is_dictionary ? arrow->dictionary->format : arrow->format;
    if (format[0] == 'v' || !type_from_arrow_format(format, &column->type) ||
        (column->is_dictionary &&
         (strcmp(arrow->format, "i") != 0 || column->type.id != TYPE_STRING)))
        return field_error(column, ROWMILL_MISUSE, "its Arrow type cannot be written", error);
    column->is_large = arrow_format_is_large(format);
    /* Arrow's reader cannot make a dictionary array from delta-encoded text. */
    column->allows_new_encodings = schema->options.version > 1 && !column->is_dictionary;
    column->physical = physical_type_of(column->type);
    if (column->type.id == TYPE_FLOAT32 || column->type.id == TYPE_FLOAT64)
        column->order = ORDER_FLOAT;
    else if (column->type.id == TYPE_UINT64)
        column->order = ORDER_UNSIGNED;
    column->has_bloom_filter &= column->type.id != TYPE_BOOL;
    const char *zone = column->type.utc ? strchr(format, ':') + 1 : "";
    column->time_zone = arena_copy(&schema->memory, text_of(zone));
    if (column->time_zone.data == NULL || !ARRAY_PUSH(&schema->columns, column))
        return error_out_of_memory(error);
    return ROWMILL_OK;
}

static rowmill_status describe_field(parquet_schema *schema, const struct ArrowSchema *arrow,
                                     const parquet_field *parent, parquet_field *field,
                                     rowmill_error *error);

static rowmill_status describe_children(parquet_schema *schema, const struct ArrowSchema *arrow,
                                        parquet_field *field, rowmill_error *error)
{
    field->child_count = (size_t)arrow->n_children;
    field->children = arena_allocate(&schema->memory, field->child_count * sizeof *field);
    if (field->children == NULL)
        return error_out_of_memory(error);
    for (size_t i = 0; i < field->child_count; i++) {
        rowmill_status status =
            describe_field(schema, arrow->children[i], field, &field->children[i], error);
        if (status != ROWMILL_OK)
            return status;
    }
    return ROWMILL_OK;
}

static rowmill_status describe_field(parquet_schema *schema, const struct ArrowSchema *arrow,
                                     const parquet_field *parent, parquet_field *field,
                                     rowmill_error *error)
{
    *field = (parquet_field){
        .name = arena_copy(&schema->memory, text_of(arrow->name != NULL ? arrow->name : "")),
        .parent = parent,
        .first_column = schema->columns.count,
        .definition = (uint16_t)(parent->definition + (parent->kind == FIELD_LIST ? 2 : 1)),
        .repetition = parent->repetition,
        .has_bloom_filter = parent->has_bloom_filter};
    field->definition -= field_is_key(field);
    if (field->name.data == NULL)
        return error_out_of_memory(error);
    if (field->definition > MAX_DEFINITION)
        return field_error(field, ROWMILL_LIMIT_ERROR,
                           "it is nested more deeply than readers of Parquet allow (set flatten, "
                           "give the deep column the type raw, or write JSON Lines)",
                           error);
    schema->max_definition = MAX(schema->max_definition, field->definition);
    for (size_t i = 0; i < schema->options.bloom_filter_count; i++)
        field->has_bloom_filter |=
            has_dotted_name(field, text_of(schema->options.bloom_filters[i]));

    if (strcmp(arrow->format, "+s") == 0 && arrow->n_children > 0) {
        field->kind = FIELD_STRUCT;
    } else if (strcmp(arrow->format, "+l") == 0 || strcmp(arrow->format, "+L") == 0) {
        field->kind = FIELD_LIST;
        field->is_large = arrow->format[1] == 'L';
        field->repetition++;
    } else if (strcmp(arrow->format, "+m") == 0) {
        field->kind = FIELD_LIST;
        field->is_map = true;
        field->repetition++;
        arrow = arrow->children[0];
    } else {
        return describe_column(schema, arrow, field, error);
    }
    return describe_children(schema, arrow, field, error);
}

rowmill_status parquet_schema_new(const struct ArrowSchema *arrow, const parquet_options *options,
                                  parquet_schema **schema, rowmill_error *error)
{
    *schema = NULL;
    if (options->version != 1 && options->version != 2)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "parquet_version: it is 1 or 2, not %d",
                                 options->version);
    if (strcmp(arrow->format, "+s") != 0 || options->row_group_rows < 0 ||
        options->row_group_bytes <= 0)
        return rowmill_error_set(error, ROWMILL_MISUSE,
                                 "Parquet needs a struct of columns and a size for row groups");
    parquet_schema *made = calloc(1, sizeof *made);
    if (made == NULL)
        return error_out_of_memory(error);
    made->references = 1;
    made->options = *options;
    made->root = (parquet_field){.kind = FIELD_STRUCT, .name = TEXT("schema")};
    rowmill_status status = describe_children(made, arrow, &made->root, error);
    if (status != ROWMILL_OK) {
        parquet_schema_release(made);
        return status;
    }
    made->options.bloom_filters = NULL;
    made->options.bloom_filter_count = 0;
    *schema = made;
    return ROWMILL_OK;
}

parquet_schema *parquet_schema_retain(parquet_schema *schema)
{
    schema->references++;
    return schema;
}

void parquet_schema_release(parquet_schema *schema)
{
    if (schema == NULL || atomic_fetch_sub(&schema->references, 1) > 1)
        return;
    free(schema->columns.items);
    arena_free(&schema->memory);
    free(schema);
}

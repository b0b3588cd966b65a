/* Options hold types as text, so an Arrow type comes in by being printed in the grammar that
 * declared.c parses. */
#include "plan/arrow_types.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/quoted.h"
#include "base/stack.h"
#include "plan/options.h"

static rowmill_status print_type(const struct ArrowSchema *field, int depth, byte_buffer *out,
                                 rowmill_error *error);

static const char *name_of(const struct ArrowSchema *field)
{
    return field->name != NULL ? field->name : "";
}

static rowmill_status status_of(bool printed, rowmill_error *error)
{
    return printed ? ROWMILL_OK : error_out_of_memory(error);
}

static rowmill_status print_nested(const char *word, struct ArrowSchema *const *children,
                                   int64_t count, int depth, byte_buffer *out, rowmill_error *error)
{
    bool has_names = strcmp(word, "struct") == 0;
    rowmill_status status = status_of(buffer_print(out, "%s<", word), error);
    for (int64_t i = 0; status == ROWMILL_OK && i < count; i++) {
        if ((i > 0 && !buffer_print(out, ",")) ||
            (has_names &&
             !(quoted_write(text_of(name_of(children[i])), out) && buffer_print(out, ":"))))
            return error_out_of_memory(error);
        status = print_type(children[i], depth + 1, out, error);
    }
    return status == ROWMILL_OK ? status_of(buffer_print(out, ">"), error) : status;
}

static rowmill_status print_plain(const char *format, byte_buffer *out, rowmill_error *error)
{
    declared_type plain = {.large = arrow_format_is_large(format)};
    if (strcmp(format, "n") != 0 && !type_from_arrow_format(format, &plain.type))
        return rowmill_error_set(
            error, ROWMILL_PLAN_ERROR,
            "the Arrow type with the format \"%.200s\" cannot be read into "
            "(use a string, binary, bool, integer, float32, float64, decimal128, "
            "date32, time, timestamp, list, map or struct, and cast afterwards)",
            format);
    if (plain.type.utc)
        plain.time_zone = strchr(format, ':') + 1;
    return status_of(declared_print_outline(&plain, out), error);
}

static rowmill_status print_type(const struct ArrowSchema *field, int depth, byte_buffer *out,
                                 rowmill_error *error)
{
    const char *format = field->format;
    if (depth > MAX_TYPE_DEPTH)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "a type may nest at most %d deep",
                                 MAX_TYPE_DEPTH);
    if (!stack_holds_depth(depth))
        return fail_as_too_deep_for_stack(error);
    if (field->dictionary != NULL)
        return print_nested("dictionary", &field->dictionary, 1, depth, out, error);
    if (strcmp(format, "+s") == 0)
        return print_nested("struct", field->children, field->n_children, depth, out, error);
    if ((strcmp(format, "+l") == 0 || strcmp(format, "+L") == 0) && field->n_children == 1)
        return print_nested(format[1] == 'l' ? "list" : "large_list", field->children, 1, depth,
                            out, error);
    if (strcmp(format, "+m") == 0 && field->n_children == 1 && field->children[0]->n_children == 2)
        return print_nested("map", field->children[0]->children, 2, depth, out, error);
    return print_plain(format, out, error);
}

rowmill_status arrow_import_type(const struct ArrowSchema *field, arena *memory,
                                 declared_type *type, rowmill_error *error)
{
    byte_buffer text = {0};
    rowmill_status status = print_type(field, 0, &text, error);
    if (status == ROWMILL_OK)
        status = declared_parse(buffer_text(&text), memory, type, error);
    buffer_free(&text);
    if (status != ROWMILL_OK)
        return status;
    type->name = arena_copy(memory, text_of(name_of(field)));
    return status_of(type->name.data != NULL, error);
}

static rowmill_status check_is_struct(const struct ArrowSchema *schema, const char *option,
                                      rowmill_error *error)
{
    if (schema->format != NULL && strcmp(schema->format, "+s") == 0)
        return ROWMILL_OK;
    return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                             "%s must be a struct, with a field for each column", option);
}

rowmill_status arrow_import_schema(const struct ArrowSchema *schema, arena *memory,
                                   declared_type *row, rowmill_error *error)
{
    rowmill_status status = check_is_struct(schema, "schema", error);
    if (status != ROWMILL_OK)
        return status;
    size_t count = (size_t)schema->n_children;
    declared_type *columns = arena_allocate(memory, count * sizeof *columns);
    if (columns == NULL)
        return error_out_of_memory(error);
    for (size_t i = 0; i < count; i++) {
        status = arrow_import_type(schema->children[i], memory, &columns[i], error);
        if (status == ROWMILL_PLAN_ERROR)
            error_name_column(error, text_of(name_of(schema->children[i])));
        if (status != ROWMILL_OK)
            return status;
    }
    *row = (declared_type){
        .name = TEXT(""), .form = DECLARED_STRUCT, .members = columns, .member_count = count};
    return ROWMILL_OK;
}

/* What an exported field owns. Each child owns its own, since a consumer may move it out. */
typedef struct {
    char *name;
    byte_buffer format;
    struct ArrowSchema **pointers;
    size_t count;
    struct ArrowSchema children[]; /* Or the one dictionary. */
} field_storage;

static void release_field(struct ArrowSchema *field)
{
    field_storage *storage = field->private_data;
    for (size_t i = 0; i < storage->count; i++)
        if (storage->children[i].release != NULL)
            storage->children[i].release(&storage->children[i]);
    free(storage->name);
    buffer_free(&storage->format);
    free((void *)storage->pointers);
    free(storage);
    field->release = NULL;
}

static bool print_format(const declared_type *type, byte_buffer *out)
{
    if (type->form == DECLARED_STRUCT)
        return buffer_print(out, "+s");
    if (type->form == DECLARED_LIST)
        return buffer_print(out, type->is_map ? "+m" : type->large ? "+L" : "+l");
    if (type->dictionary || type->large)
        return buffer_print(out, "%s",
                            type->dictionary ? "i" : type_large_arrow_format(type->type));
    char format[TYPE_TEXT_CAPACITY];
    type_arrow_format(type->type, format);
    if (type->time_zone != NULL)
        return buffer_print(out, "%.*s:%s", (int)strcspn(format, ":"), format, type->time_zone);
    return buffer_print(out, "%s", format);
}

static bool export_field(const declared_type *type, rowmill_text name, struct ArrowSchema *field);

/* Arrow's map has one child, a struct of the key and the value. Only the value may be null. */
static bool export_entries(const declared_type *map, struct ArrowSchema *entries)
{
    declared_type members[] = {{.name = TEXT("key")}, *map->members};
    members[1].name = TEXT("value");
    if (!export_field(
            &(declared_type){.form = DECLARED_STRUCT, .members = members, .member_count = 2},
            TEXT("entries"), entries))
        return false;
    entries->flags = entries->children[0]->flags = 0;
    return true;
}

static bool fill_field(const declared_type *type, rowmill_text name, struct ArrowSchema *field)
{
    field_storage *storage = field->private_data;
    field->name = storage->name = text_copy(name);
    field->children = storage->pointers =
        (struct ArrowSchema **)calloc(storage->count + 1, sizeof(struct ArrowSchema *));
    if (field->name == NULL || field->children == NULL || !print_format(type, &storage->format))
        return false;
    field->format = storage->format.data;
    if (type->dictionary) {
        field->dictionary = storage->children;
        return export_field(&(declared_type){.form = DECLARED_PLAIN}, TEXT(""), field->dictionary);
    }
    field->n_children = (int64_t)type->member_count;
    for (size_t i = 0; i < type->member_count; i++) {
        const declared_type *child = &type->members[i];
        field->children[i] = &storage->children[i];
        if (type->is_map)
            return export_entries(type, field->children[i]);
        if (!export_field(child, type->form == DECLARED_LIST ? TEXT("item") : child->name,
                          field->children[i]))
            return false;
    }
    return true;
}

static bool export_field(const declared_type *type, rowmill_text name, struct ArrowSchema *field)
{
    size_t count = type->dictionary ? 1 : type->member_count;
    field_storage *storage = calloc(1, sizeof *storage + count * sizeof *storage->children);
    if (storage == NULL)
        return false;
    storage->count = count;
    *field = (struct ArrowSchema){
        .flags = ARROW_FLAG_NULLABLE, .release = release_field, .private_data = storage};
    if (fill_field(type, name, field))
        return true;
    release_field(field);
    return false;
}

bool arrow_export_type(const declared_type *type, struct ArrowSchema *field)
{
    return export_field(type, type->name, field);
}

/* Adds the field's name and type to the mapping "fields", which must not have that name yet. */
static rowmill_status collect_field(rowmill_options *collected, const struct ArrowSchema *field,
                                    rowmill_error *error)
{
    size_t earlier = options_count(collected, "fields");
    byte_buffer type = {0};
    rowmill_status status = print_type(field, 0, &type, error);
    if (status == ROWMILL_OK)
        status = status_of(rowmill_options_put(collected, "fields", name_of(field), type.data) ==
                               ROWMILL_OK,
                           error);
    buffer_free(&type);
    if (status == ROWMILL_OK && options_count(collected, "fields") == earlier)
        status = rowmill_error_set(error, ROWMILL_PLAN_ERROR, "it is given twice (remove one)");
    if (status == ROWMILL_PLAN_ERROR)
        error_name_column(error, text_of(name_of(field)));
    return status;
}

static bool copy_fields(rowmill_options *options, const char *name, bool replaces,
                        const rowmill_options *collected)
{
    if (replaces && rowmill_options_set(options, name, NULL) != ROWMILL_OK)
        return false;
    const char *key;
    const char *type;
    for (size_t i = 0; rowmill_options_get_at(collected, "fields", i, &key, &type); i++)
        if (rowmill_options_put(options, name, key, type) != ROWMILL_OK)
            return false;
    return true;
}

/* The fields are collected apart first, so that a wrong schema leaves the option as it was. */
static rowmill_status put_fields(rowmill_options *options, const char *name, bool replaces,
                                 const struct ArrowSchema *schema, rowmill_error *error)
{
    rowmill_status status = check_is_struct(schema, name, error);
    if (status != ROWMILL_OK)
        return status;
    rowmill_options *collected = rowmill_options_new();
    if (collected == NULL)
        return error_out_of_memory(error);
    for (int64_t i = 0; status == ROWMILL_OK && i < schema->n_children; i++)
        status = collect_field(collected, schema->children[i], error);
    if (status == ROWMILL_OK)
        status = status_of(copy_fields(options, name, replaces, collected), error);
    rowmill_options_free(collected);
    return status;
}

rowmill_status rowmill_options_set_schema(rowmill_options *options,
                                          const struct ArrowSchema *schema, rowmill_error *error)
{
    return put_fields(options, "schema", true, schema, error);
}

rowmill_status rowmill_options_put_types(rowmill_options *options, const struct ArrowSchema *schema,
                                         rowmill_error *error)
{
    return put_fields(options, "types", false, schema, error);
}

/* Arrow schemas become options: each field's name, with its type as declared.c reads it. */
#include "base/error.h"
#include "base/quoted.h"
#include "plan/declared.h"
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
        if (has_names &&
            !((i == 0 || buffer_print(out, ",")) &&
              quoted_write(text_of(name_of(children[i])), out) && buffer_print(out, ":")))
            return error_out_of_memory(error);
        status = print_type(children[i], depth + 1, out, error);
    }
    return status == ROWMILL_OK ? status_of(buffer_print(out, ">"), error) : status;
}

static rowmill_status print_plain(const char *format, byte_buffer *out, rowmill_error *error)
{
    value_type type = {0};
    char name[TYPE_TEXT_CAPACITY];
    if (strcmp(format, "U") == 0)
        return status_of(buffer_print(out, "large_string"), error);
    if (strcmp(format, "n") != 0 && !type_from_arrow_format(format, &type))
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "the Arrow type with the format \"%.200s\" cannot be read into "
                                 "(use a string, bool, integer, float32, float64, decimal128, "
                                 "date32, time, timestamp, list or struct, and cast afterwards)",
                                 format);
    type_name(type, name);
    if (!type.utc)
        return status_of(buffer_print(out, "%s", name), error);
    int unzoned = (int)strcspn(name, ",");
    return status_of(buffer_print(out, "%.*s,%s]", unzoned, name, strchr(format, ':') + 1), error);
}

static rowmill_status print_type(const struct ArrowSchema *field, int depth, byte_buffer *out,
                                 rowmill_error *error)
{
    const char *format = field->format;
    if (depth > MAX_TYPE_DEPTH)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "a type may nest at most %d deep",
                                 MAX_TYPE_DEPTH);
    if (field->dictionary != NULL)
        return print_nested("dictionary", &field->dictionary, 1, depth, out, error);
    if (strcmp(format, "+s") == 0)
        return print_nested("struct", field->children, field->n_children, depth, out, error);
    if ((strcmp(format, "+l") == 0 || strcmp(format, "+L") == 0) && field->n_children == 1)
        return print_nested(format[1] == 'l' ? "list" : "large_list", field->children, 1, depth,
                            out, error);
    return print_plain(format, out, error);
}

static rowmill_status put_field(rowmill_options *fields, const struct ArrowSchema *field,
                                rowmill_error *error)
{
    size_t earlier = options_count(fields, "fields");
    byte_buffer type = {0};
    rowmill_status status = print_type(field, 0, &type, error);
    if (status == ROWMILL_OK)
        status = status_of(
            rowmill_options_put(fields, "fields", name_of(field), type.data) == ROWMILL_OK, error);
    buffer_free(&type);
    if (status == ROWMILL_OK && options_count(fields, "fields") == earlier)
        status = rowmill_error_set(error, ROWMILL_PLAN_ERROR, "it is given twice (remove one)");
    if (status == ROWMILL_PLAN_ERROR)
        error_name_column(error, text_of(name_of(field)));
    return status;
}

/* The whole schema is checked before the option is touched. */
static rowmill_status put_fields(rowmill_options *options, const char *name, bool replaces,
                                 const struct ArrowSchema *schema, rowmill_error *error)
{
    if (schema->format == NULL || strcmp(schema->format, "+s") != 0)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "%s must be a struct, with a field for each column", name);
    rowmill_options *fields = rowmill_options_new();
    rowmill_status status = status_of(fields != NULL, error);
    for (int64_t i = 0; status == ROWMILL_OK && i < schema->n_children; i++)
        status = put_field(fields, schema->children[i], error);
    if (status == ROWMILL_OK && replaces)
        status = status_of(rowmill_options_set(options, name, NULL) == ROWMILL_OK, error);
    const char *key;
    const char *type;
    for (size_t i = 0;
         status == ROWMILL_OK && rowmill_options_get_at(fields, "fields", i, &key, &type); i++)
        status = status_of(rowmill_options_put(options, name, key, type) == ROWMILL_OK, error);
    rowmill_options_free(fields);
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

#include "plan/saved/schema_json.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/stack.h"
#include "plan/arrow_types.h"
#include "plan/saved/json_tree.h"
#include "plan/table_names.h"

enum { FIRST_VERSION = 1, VERSION = 2 };

/* Writing */

/* Controls, and characters that are invisible or reorder text, which an editor or a terminal would
 * not show as they are. */
static bool is_unprintable(uint32_t code_point)
{
    static const uint32_t RANGES[][2] = {
        {0, 0x1F},          {0x7F, 0xA0},       {0xAD, 0xAD},      {0x600, 0x605},
        {0x61C, 0x61C},     {0x180E, 0x180E},   {0x2000, 0x200F},  {0x2028, 0x202F},
        {0x205F, 0x206F},   {0x3000, 0x3000},   {0xFEFF, 0xFEFF},  {0xFFF9, 0xFFFB},
        {0x1BCA0, 0x1BCA3}, {0x1D173, 0x1D17A}, {0xE0000, 0xE007F}};
    for (size_t i = 0; i < COUNT_OF(RANGES); i++)
        if (code_point >= RANGES[i][0] && code_point <= RANGES[i][1])
            return true;
    return false;
}

/* `text` is valid UTF-8, and not empty. */
static rowmill_text take_character(rowmill_text *text, uint32_t *code_point)
{
    unsigned lead = (unsigned char)*text->data;
    size_t size = 1 + (size_t)(lead >= 0xC0) + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
    *code_point = size == 1 ? lead : lead & 0x7FU >> size;
    for (size_t i = 1; i < size; i++)
        *code_point = *code_point << 6 | ((unsigned char)text->data[i] & 0x3FU);
    return text_take_text(text, size);
}

static bool print_character(rowmill_text character, uint32_t code_point, byte_buffer *out)
{
    static const char MEANINGS[] = "\"\\\b\f\n\r\t";
    const char *meaning = memchr(MEANINGS, *character.data, sizeof MEANINGS - 1);
    if (meaning != NULL)
        return buffer_print(out, "\\%c", "\"\\bfnrt"[meaning - MEANINGS]);
    if (!is_unprintable(code_point))
        return buffer_append(out, character.data, character.size);
    if (code_point < 0x10000)
        return buffer_print(out, "\\u%04x", code_point);
    return buffer_print(out, "\\u%04x\\u%04x", 0xD800 + ((code_point - 0x10000) >> 10),
                        0xDC00 + (code_point & 0x3FF));
}

static rowmill_status print_member(const char *before, rowmill_text string, byte_buffer *out,
                                   rowmill_error *error)
{
    if (text_find_invalid_utf8(string) < string.size)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR, "schema: \"%.*s\" is not UTF-8",
                                 TEXT_ARGS(string));
    bool printed = buffer_print(out, "%s\"", before);
    while (printed && string.size > 0) {
        uint32_t code_point = 0;
        rowmill_text character = take_character(&string, &code_point);
        printed = print_character(character, code_point, out);
    }
    return printed && buffer_print(out, "\"") ? ROWMILL_OK : error_out_of_memory(error);
}

static rowmill_status print_name_and_type(const declared_type *column, byte_buffer *out,
                                          rowmill_error *error)
{
    rowmill_status status = print_member("{\"name\": ", column->name, out, error);
    if (status != ROWMILL_OK)
        return status;
    byte_buffer type = {0};
    status = declared_print_outline(column, &type)
                 ? print_member(", \"type\": ", buffer_text(&type), out, error)
                 : error_out_of_memory(error);
    buffer_free(&type);
    return status;
}

/* Prints the key "columns" and its list, for an object whose line starts with `indent` spaces. */
static rowmill_status print_columns(const declared_type *parent, int indent, byte_buffer *out,
                                    rowmill_error *error)
{
    if (!buffer_print(out, "\"columns\": [\n"))
        return error_out_of_memory(error);
    for (size_t i = 0; i < parent->member_count; i++) {
        if (!buffer_print(out, "%s%*s", i > 0 ? ",\n" : "", indent + 2, ""))
            return error_out_of_memory(error);
        rowmill_status status = print_name_and_type(&parent->members[i], out, error);
        const declared_type *item = declared_item(&parent->members[i]);
        if (status == ROWMILL_OK && item->member_count > 0)
            status = buffer_print(out, ", ") ? print_columns(item, indent + 2, out, error)
                                             : error_out_of_memory(error);
        if (status != ROWMILL_OK)
            return status;
        if (!buffer_print(out, "}"))
            return error_out_of_memory(error);
    }
    return buffer_print(out, "\n%*s]", indent, "") ? ROWMILL_OK : error_out_of_memory(error);
}

static bool fits_first_version(const declared_type *type)
{
    for (size_t i = 0; i < type->member_count; i++)
        if (!fits_first_version(&type->members[i]))
            return false;
    return !type->is_map && type->type.id != TYPE_BINARY;
}

static rowmill_status print_table(const saved_table *table, byte_buffer *out, rowmill_error *error)
{
    rowmill_status status = print_member("    {\"name\": ", table->name, out, error);
    if (status == ROWMILL_OK)
        status = print_member(", \"path\": ", table->path, out, error);
    if (status == ROWMILL_OK && !buffer_print(out, ", \"fields\": ["))
        return error_out_of_memory(error);
    for (size_t i = 0; status == ROWMILL_OK && i < table->field_count; i++)
        status = print_member(i > 0 ? ", " : "", table->fields[i], out, error);
    return status != ROWMILL_OK || buffer_print(out, "]}") ? status : error_out_of_memory(error);
}

static rowmill_status print_tables(saved_tables tables, byte_buffer *out, rowmill_error *error)
{
    for (size_t i = 0; i < tables.count; i++) {
        if (!buffer_print(out, i == 0 ? "\"tables\": [\n" : ",\n"))
            return error_out_of_memory(error);
        rowmill_status status = print_table(&tables.items[i], out, error);
        if (status != ROWMILL_OK)
            return status;
    }
    return tables.count == 0 || buffer_print(out, "\n  ],\n  ") ? ROWMILL_OK
                                                                : error_out_of_memory(error);
}

static rowmill_status print_document(const declared_type *row, saved_tables tables,
                                     byte_buffer *out, rowmill_error *error)
{
    if (!buffer_print(out, "{\n  \"version\": %d,\n  ",
                      tables.count == 0 && fits_first_version(row) ? FIRST_VERSION : VERSION))
        return error_out_of_memory(error);
    rowmill_status status = print_tables(tables, out, error);
    if (status == ROWMILL_OK)
        status = print_columns(row, 2, out, error);
    if (status != ROWMILL_OK)
        return status;
    return buffer_print(out, "\n}\n") ? ROWMILL_OK : error_out_of_memory(error);
}

rowmill_status schema_json_print(const struct ArrowSchema *schema, saved_tables tables,
                                 byte_buffer *out, rowmill_error *error)
{
    arena memory = {0};
    declared_type row;
    rowmill_status status = arrow_import_schema(schema, &memory, &row, error);
    if (status == ROWMILL_OK)
        status = print_document(&row, tables, out, error);
    arena_free(&memory);
    return status;
}

/* Reading */

ROWMILL_PRINTF(3, 4)
static rowmill_status refuse(rowmill_error *error, const json_node *node, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    error_set_list(error, ROWMILL_PLAN_ERROR, pattern, arguments);
    va_end(arguments);
    if (error != NULL)
        error->line = node->line;
    return ROWMILL_PLAN_ERROR;
}

static rowmill_status refuse_type(const json_node *type, rowmill_text column, rowmill_error *error)
{
    const char *bracket = strrchr(type->string.data, '<');
    const char *start = bracket != NULL ? bracket + 1 : type->string.data;
    rowmill_text word = text_trim((rowmill_text){start, strcspn(start, ">")});
    char hint[128] = "";
    char nearest[TYPE_TEXT_CAPACITY];
    if (text_starts_with(word, TEXT("decimal")))
        (void)snprintf(hint, sizeof hint,
                       " (write decimal(p,s), with a precision p of 1 to %d and s at most p)",
                       MAX_DECIMAL_DIGITS);
    else if (type_suggest_name(word, nearest))
        (void)snprintf(hint, sizeof hint, " (did you mean \"%s\"?)", nearest);
    return refuse(error, type, "column \"%.*s\" has the unknown type \"%.*s\"%s", TEXT_ARGS(column),
                  TEXT_ARGS(type->string), hint);
}

/* Arrow's names and formats end at a NUL character. */
static bool is_c_string(const json_node *node)
{
    return node != NULL && node->kind == NODE_STRING &&
           strlen(node->string.data) == node->string.size;
}

static bool has_only_known_keys(const json_node *entry)
{
    for (const json_node *member = entry->first; member != NULL; member = member->next)
        if (!text_equals(member->key, TEXT("name")) && !text_equals(member->key, TEXT("type")) &&
            !text_equals(member->key, TEXT("columns")))
            return false;
    return true;
}

static rowmill_status read_columns(const json_node *object, int depth, arena *memory,
                                   declared_type *parent, rowmill_error *error);

static rowmill_status read_column(const json_node *entry, int depth, arena *memory,
                                  declared_type *column, rowmill_error *error)
{
    const json_node *name = json_tree_member(entry, "name");
    const json_node *type = json_tree_member(entry, "type");
    if (!is_c_string(name) || !is_c_string(type) || !has_only_known_keys(entry))
        return refuse(error, entry,
                      "a column has a \"name\", a \"type\" and perhaps \"columns\": %.*s",
                      TEXT_ARGS(entry->source));
    rowmill_status status = declared_parse_outline(type->string, memory, column, error);
    if (status != ROWMILL_OK)
        return status == ROWMILL_PLAN_ERROR ? refuse_type(type, name->string, error) : status;
    column->name = name->string;

    /* The item is ours to change: the parser has just made it in `memory`. */
    declared_type *item = column;
    for (; item->form == DECLARED_LIST; depth++)
        item = (declared_type *)item->members;
    if (depth > MAX_TYPE_DEPTH)
        return refuse(error, type, "a type may nest at most %d deep", MAX_TYPE_DEPTH);
    if (json_tree_member(entry, "columns") == NULL)
        return ROWMILL_OK;
    status = read_columns(entry, depth + 1, memory, item, error);
    if (status == ROWMILL_OK && item->member_count > 0 && item->form != DECLARED_STRUCT)
        return refuse(error, entry, "column \"%.*s\" has \"columns\", but is no struct",
                      TEXT_ARGS(name->string));
    return status;
}

static rowmill_status read_columns(const json_node *object, int depth, arena *memory,
                                   declared_type *parent, rowmill_error *error)
{
    const json_node *list = json_tree_member(object, "columns");
    if (list == NULL || list->kind != NODE_ARRAY)
        return refuse(error, list != NULL ? list : object, "\"columns\" must be a list");
    for (const json_node *entry = list->first; entry != NULL; entry = entry->next)
        parent->member_count++;
    declared_type *column = arena_allocate(memory, parent->member_count * sizeof *column);
    if (column == NULL)
        return error_out_of_memory(error);
    parent->members = column;
    for (const json_node *entry = list->first; entry != NULL; entry = entry->next) {
        rowmill_status status = read_column(entry, depth, memory, column++, error);
        if (status != ROWMILL_OK)
            return status;
    }
    return ROWMILL_OK;
}

static rowmill_status read_table(const json_node *entry, bool is_first, rowmill_options *options,
                                 rowmill_error *error)
{
    const json_node *name = json_tree_member(entry, "name");
    const json_node *path = json_tree_member(entry, "path");
    const json_node *fields = json_tree_member(entry, "fields");
    if (!is_c_string(name) || !is_c_string(path) || fields == NULL || fields->kind != NODE_ARRAY)
        return refuse(error, entry, "a table has a \"name\", a \"path\" and \"fields\": %.*s",
                      TEXT_ARGS(entry->source));
    rowmill_status status = is_first
                                ? rowmill_options_set(options, SAVED_ROOT_OPTION, name->string.data)
                                : rowmill_options_put(options, SAVED_TABLES_OPTION,
                                                      name->string.data, path->string.data);
    for (const json_node *field = fields->first; status == ROWMILL_OK && field != NULL;
         field = field->next) {
        if (!is_c_string(field))
            return refuse(error, field, "\"fields\" is a list of paths");
        status = rowmill_options_add(options, SAVED_FIELDS_OPTION, field->string.data);
    }
    return status == ROWMILL_OK ? status : error_out_of_memory(error);
}

static rowmill_status read_tables(const json_node *document, rowmill_options *options,
                                  rowmill_error *error)
{
    const json_node *list = json_tree_member(document, "tables");
    if (list == NULL || options == NULL)
        return ROWMILL_OK;
    if (list->kind != NODE_ARRAY)
        return refuse(error, list, "\"tables\" must be a list");
    rowmill_status status = ROWMILL_OK;
    for (const json_node *entry = list->first; status == ROWMILL_OK && entry != NULL;
         entry = entry->next)
        status = read_table(entry, entry == list->first, options, error);
    return status;
}

static rowmill_status check_version(const json_node *document, rowmill_error *error)
{
    const json_node *version = json_tree_member(document, "version");
    char *end = NULL;
    /* strtol cannot run off the text, because the closing brace of the object comes later. */
    long number = version != NULL ? strtol(version->source.data, &end, 10) : 0;
    if (version == NULL || end != version->source.data + version->source.size)
        return refuse(error, document,
                      "it has no \"version\" (make one with: rowmill schema FILE --json)");
    if (number > VERSION)
        return refuse(error, version,
                      "it has version %.*s, and this rowmill reads up to %d (upgrade rowmill, or "
                      "save the schema again)",
                      TEXT_ARGS(version->source), VERSION);
    return ROWMILL_OK;
}

static rowmill_status read_document(rowmill_text text, arena *memory, struct ArrowSchema *schema,
                                    rowmill_options *options, rowmill_error *error)
{
    /* Each level of a type is an object in a list. */
    int max_json_depth = 2 * ((int)MIN(MAX_TYPE_DEPTH, stack_depth_limit()) + 2);
    json_node *document = NULL;
    rowmill_status status = json_tree_parse(text, max_json_depth, memory, &document, error);
    if (status != ROWMILL_OK)
        return status;
    status = check_version(document, error);
    if (status != ROWMILL_OK)
        return status;
    status = read_tables(document, options, error);
    if (status != ROWMILL_OK)
        return status;
    declared_type row = {.name = TEXT(""), .form = DECLARED_STRUCT};
    status = read_columns(document, 0, memory, &row, error);
    if (status != ROWMILL_OK)
        return status;
    return arrow_export_type(&row, schema) ? ROWMILL_OK : error_out_of_memory(error);
}

rowmill_status schema_json_parse(rowmill_text text, struct ArrowSchema *schema,
                                 rowmill_options *options, rowmill_error *error)
{
    arena memory = {0};
    rowmill_status status = read_document(text, &memory, schema, options, error);
    arena_free(&memory);
    return status;
}

/* Each function that reads takes the start of a value, and returns the position after it. */
#include "adapter.h"

#include <math.h>

#include "adapter/row_detection/row_tables.h"
#include "adapter/skeleton.h"
#include "base/escapes.h"
#include "base/hex.h"
#include "lines.h"

static const char *put_any(rowmill_builder *builder, column *field, const char *at);

static const char *skip_string(const char *at)
{
    for (at++; *at != '"'; at++)
        at += *at == '\\';
    return at + 1;
}

static const char *skip_value(const char *at)
{
    for (size_t depth = 0;;) {
        bool closes = *at == '}' || *at == ']';
        if (depth == 0 && (closes || *at == ','))
            return at;
        depth = depth + (*at == '{' || *at == '[') - closes;
        at = *at == '"' ? skip_string(at) : at + 1;
    }
}

static rowmill_text unquote(rowmill_builder *builder, rowmill_text string)
{
    rowmill_text text = {string.data + 1, string.size - 2};
    char *out =
        memchr(text.data, '\\', text.size) != NULL ? builder_scratch(builder, text.size) : NULL;
    return out != NULL ? (rowmill_text){out, escapes_decode(text, out)} : text;
}

static bool read_as(rowmill_text text, value_type type, rowmill_value *value)
{
    scalar stored;
    char spare[PRINT_CAPACITY];
    if (value_read(text, type, &(spelling){.decimal_mark = '.'}, &stored) != READ_OK)
        return false;
    *value = value_from_scalar(type, &stored, spare);
    return true;
}

static bool read_time(rowmill_text text, rowmill_value *value)
{
    if (memchr(text.data, ':', text.size) == NULL)
        return read_as(text, (value_type){.id = TYPE_DATE}, value);
    bool utc = text.data[text.size - 1] == 'Z';
    return read_as(text, (value_type){TYPE_TIMESTAMP, UNIT_MICRO, .utc = utc}, value) ||
           read_as(text, (value_type){TYPE_TIMESTAMP, UNIT_NANO, .utc = utc}, value);
}

static bool read_decimal(rowmill_text text, rowmill_value *value)
{
    size_t point = rowmill_text_find(text, TEXT("."));
    uint8_t scale = (uint8_t)(point < text.size ? text.size - point - 1 : 0);
    return read_as(
        text, (value_type){TYPE_DECIMAL, .precision = MAX_DECIMAL_DIGITS, .scale = scale}, value);
}

static bool read_number_or_bool(rowmill_text text, rowmill_value *value)
{
    char last = text.data[text.size - 1];
    if (last == 'e')
        *value = (rowmill_value){ROWMILL_BOOL, .as.boolean = text.data[0] == 't'};
    else if (last == 'N')
        *value = (rowmill_value){ROWMILL_FLOAT64, .as.float64 = NAN};
    else if (last == 'y')
        *value = (rowmill_value){ROWMILL_FLOAT64,
                                 .as.float64 = text.data[0] == '-' ? -INFINITY : INFINITY};
    else {
        bool is_integer = strspn(text.data, "-0123456789") == text.size;
        return read_as(text, (value_type){.id = is_integer ? TYPE_INT64 : TYPE_FLOAT64}, value);
    }
    return true;
}

static void put_bytes(rowmill_builder *builder, column *field, rowmill_text digits)
{
    byte_buffer bytes = {0};
    if (hex_decode(&bytes, digits))
        builder_put_string(builder, field, buffer_text(&bytes));
    else
        builder_fail_out_of_memory(builder);
    buffer_free(&bytes);
}

static void put_plain(rowmill_builder *builder, column *field, rowmill_text source)
{
    char mark = source.data[0];
    rowmill_text text = text_trim(source);
    bool is_string = text.data[0] == '"';
    if (is_string)
        text = unquote(builder, text);
    rowmill_value value;
    if (mark == MARK_BYTES)
        put_bytes(builder, field, text);
    else if (mark == MARK_TYPED ? (is_string ? read_time : read_decimal)(text, &value)
                                : !is_string && read_number_or_bool(text, &value))
        builder_put_value(builder, field, &value);
    else
        builder_put_string(builder, field, text);
}

/* Without their mark, the digits of bytes would pass for a string. */
static void put_source(rowmill_builder *builder, column *field, rowmill_text source)
{
    if (memchr(source.data, MARK_BYTES, source.size) != NULL)
        builder_refuse_text(builder, field, text_trim(source),
                            "it has bytes that are not UTF-8, which JSON text cannot hold");
    else
        builder_put_text(builder, field, text_trim(source), TEXT_SOURCE);
}

static const char *put_members(rowmill_builder *builder, column *parent, const char *at)
{
    for (at++; *at != '}'; at += *at == ',') {
        const char *colon = skip_string(at);
        field_key key = {.name = unquote(builder, text_between(at, colon))};
        column *field = column_is_map(parent) ? builder_put_key(builder, parent, key.name)
                                              : builder_find_field(builder, parent, &key);
        at = put_any(builder, field, colon + 1);
    }
    return at + 1;
}

static const char *put_items(rowmill_builder *builder, column *item, const char *at)
{
    for (at++; *at != ']'; at += *at == ',')
        at = put_any(builder, item, at);
    return at + 1;
}

static const char *put_any(rowmill_builder *builder, column *field, const char *at)
{
    if (!column_is_wanted(field))
        return skip_value(at);
    bool takes_parts = !column_wants_source(field);
    column *item = NULL;
    if (*at == '{' && takes_parts && builder_open_struct(builder, field)) {
        at = put_members(builder, field, at);
        builder_close_struct(builder, field);
        return at;
    }
    if (*at == '[' && takes_parts && (item = builder_open_list(builder, field)) != NULL) {
        at = put_items(builder, item, at);
        builder_close_list(builder, field);
        return at;
    }
    rowmill_text source = text_between(at, skip_value(at));
    if (*at == 'n')
        builder_put_null(builder, field);
    else if (*at == '{' || *at == '[' || !takes_parts)
        put_source(builder, field, source);
    else
        put_plain(builder, field, source);
    return source.data + source.size;
}

/* Returns the plain value at `path` in the mapping, which is empty if it has none. */
static rowmill_text find_split_value(rowmill_builder *builder, const char *at, rowmill_text path)
{
    for (at++; *at != '}'; at += *at == ',') {
        const char *value = skip_string(at) + 1;
        rowmill_text rest = path;
        bool is_on_path = flat_path_take(&rest, unquote(builder, text_between(at, value - 1)));
        at = skip_value(value);
        if (is_on_path && rest.size > 0 && *value == '{')
            return find_split_value(builder, value, rest);
        if (is_on_path && rest.size == 0 && strchr("{[n", *value) == NULL) {
            rowmill_text text = text_trim(text_between(value, at));
            return text.data[0] == '"' ? unquote(builder, text) : text;
        }
    }
    return TEXT("");
}

static const char *put_row(const row_tables *tables, rowmill_sink *sink, rowmill_text line)
{
    rowmill_builder *builder = sink->builder;
    if (!tables->wraps_rows)
        return put_members(builder, builder->row, line.data);
    column *row = row_tables_open_row(sink, find_split_value(builder, line.data, tables->split_by),
                                      tables->name);
    if (row != NULL) {
        put_members(builder, row, line.data);
        builder_close_struct(builder, row);
    }
    return line.data + line.size;
}

static rowmill_status parse(void *parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                            size_t *consumed)
{
    const row_tables *tables = parser;
    skeleton_share_row(sink, tables->wraps_rows);
    rowmill_status status = ROWMILL_OK;
    rowmill_text line;
    *consumed = 0;
    for (size_t next = 0; status == ROWMILL_OK && rowmill_chunk_next_line(chunk, &next, &line) &&
                          sink_begin_row(sink, line.data);
         *consumed = next)
        status = sink_end_row(sink, put_row(tables, sink, line));
    return status;
}

const rowmill_adapter ROWS_ADAPTER = {.version = ROWMILL_ADAPTER_VERSION,
                                      .name = "rows from Python",
                                      .options = (const char *const[]){"split_by", NULL},
                                      .open = row_tables_open_format,
                                      .close = row_tables_close_format,
                                      .split = rowmill_split_at_line,
                                      .parse = parse};

/* The layout is the parser's state, so the engine parses a segment again if its worker has assumed
 * fields that a directive before it has replaced. */
#include "formats/directives/parser.h"

#include <stdlib.h>

#include "adapter/line_records.h"
#include "adapter/skeleton.h"
#include "formats/directives/zeek_values.h"

typedef struct {
    rowmill_text name;
    zeek_type type;
    column *target;    /* NULL until a row has needed it. */
    rowmill_text text; /* In the current line. */
    bool is_quoted;
} log_field;

/* One worker's parser. */
typedef struct {
    const directive_format *format;
    line_layout layout;
    byte_buffer saved_layout;

    /* These follow from the layout, and point into it. */
    ARRAY_OF(log_field) fields;
    char separator; /* A W3C line that has a tab is split at tabs instead. */
    zeek_marks marks;
} directive_parser;

/* Returns false if memory runs out. */
static bool list_fields(directive_parser *parser)
{
    const line_layout *layout = &parser->layout;
    rowmill_text names = layout_get(layout, DIRECTIVE_FIELDS);
    rowmill_text types = layout_get(layout, DIRECTIVE_TYPES);
    parser->marks = (zeek_marks){layout_get(layout, DIRECTIVE_UNSET_FIELD),
                                 layout_get(layout, DIRECTIVE_EMPTY_FIELD),
                                 layout_get(layout, DIRECTIVE_SET_SEPARATOR).data[0]};
    char separator = parser->separator = layout_get(layout, DIRECTIVE_SEPARATOR).data[0];
    if (parser->format->dialect == DIALECT_W3C) {
        /* Exchange separates its names, and its values, by commas. */
        separator = (char)(strchr(names.data, '\t')                              ? '\t'
                           : strchr(names.data, ' ') || !strchr(names.data, ',') ? ' '
                                                                                 : ',');
        parser->separator = separator == ',' ? ',' : ' ';
    }
    parser->fields.count = 0;
    while (names.data != NULL) {
        log_field field = {.name = take_until(&names, separator)};
        if (types.data != NULL)
            field.type = zeek_type_of(take_until(&types, separator));
        if (field.name.size > 0 && !ARRAY_PUSH(&parser->fields, field))
            return false;
    }
    return layout_save(layout, &parser->saved_layout);
}

static column *find_column(rowmill_builder *builder, log_field *field)
{
    if (UNLIKELY(field->target == NULL))
        field->target =
            builder_find_field(builder, builder->row, &(field_key){.name = field->name});
    return field->target;
}

void directives_free_parser(void *any_parser)
{
    directive_parser *parser = any_parser;
    layout_free(&parser->layout);
    buffer_free(&parser->saved_layout);
    free(parser->fields.items);
    free(parser);
}

rowmill_status directives_new_parser(const void *any_format, rowmill_sink *sink, void **out)
{
    directive_parser *parser = calloc(1, sizeof *parser);
    if (parser == NULL)
        return ROWMILL_OUT_OF_MEMORY;
    parser->format = any_format;
    if (!layout_load(&parser->layout, buffer_text(&parser->format->first_layout)) ||
        !list_fields(parser)) {
        directives_free_parser(parser);
        return ROWMILL_OUT_OF_MEMORY;
    }
    /* A log without records still has its columns. */
    for (size_t i = 0; i < parser->fields.count && !parser->format->tables.wraps_rows; i++)
        find_column(sink->builder, &parser->fields.items[i]);
    *out = parser;
    return ROWMILL_OK;
}

/* Returns the size of the W3C string that starts `text`, with its quotes, or 0 if there is none. */
static size_t quoted_size(rowmill_text text, char separator)
{
    for (size_t at = 1; at < text.size; at++) {
        if (text.data[at] != '"')
            continue;
        if (at + 1 == text.size || text.data[at + 1] == separator)
            return at + 1;
        if (text.data[++at] != '"')
            return 0;
    }
    return 0;
}

/* Gives the fields their texts, and returns how many values the line has. */
static size_t split_line(directive_parser *parser, rowmill_text rest, char separator,
                         bool has_quotes)
{
    size_t count = 0;
    for (; rest.data != NULL; count++) {
        const char *start = rest.data;
        size_t quoted = has_quotes && *start == '"' ? quoted_size(rest, separator) : 0;
        text_take_text(&rest, quoted);
        rowmill_text tail = take_until(&rest, separator);
        if (count >= parser->fields.count)
            continue;
        parser->fields.items[count].text =
            quoted > 0 ? (rowmill_text){start + 1, quoted - 2} : tail;
        parser->fields.items[count].is_quoted = quoted > 0;
    }
    return count;
}

static size_t split_w3c_line(directive_parser *parser, rowmill_text line)
{
    while (line.data[line.size - 1] == ' ')
        line.size--;
    char separator = parser->separator;
    if (separator == ' ' && memchr(line.data, '\t', line.size) != NULL)
        separator = '\t';
    size_t count = split_line(parser, line, separator, true);
    /* IIS has no quoting, but writes the quotes that a client sends. */
    bool fits_unquoted = count != parser->fields.count &&
                         split_line(parser, line, separator, false) == parser->fields.count;
    return fits_unquoted ? parser->fields.count : count;
}

/* Within quotes, a quote is written twice. */
static rowmill_text undouble_quotes(rowmill_builder *builder, rowmill_text text)
{
    char *out =
        memchr(text.data, '"', text.size) != NULL ? builder_scratch(builder, text.size) : NULL;
    if (out == NULL)
        return text;
    size_t size = 0;
    for (size_t at = 0; at < text.size; at += text.data[at] == '"' ? 2 : 1)
        out[size++] = text.data[at];
    return (rowmill_text){out, size};
}

static void put_field(directive_parser *parser, rowmill_builder *builder, log_field *field)
{
    column *target = find_column(builder, field);
    if (!column_is_wanted(target))
        return;
    bool is_zeek = parser->format->dialect == DIALECT_ZEEK;
    if (text_equals(field->text, parser->marks.unset) ||
        (field->text.size == 0 && !is_zeek && !field->is_quoted)) {
        /* A column that only a discarded row has had would otherwise stay out of the output. */
        if (UNLIKELY(column_follow_alias(target)->hidden))
            builder_put_null(builder, target);
    } else if (is_zeek) {
        zeek_put(builder, target, field->type, &parser->marks, field->text);
    } else {
        builder_put_text(builder, target,
                         field->is_quoted ? undouble_quotes(builder, field->text) : field->text,
                         TEXT_PLAIN);
    }
}

static rowmill_text find_split_value(const directive_parser *parser, rowmill_builder *builder)
{
    for (size_t i = parser->fields.count; i-- > 0;) {
        const log_field *field = &parser->fields.items[i];
        if (text_equals(field->name, parser->format->tables.split_by) &&
            !text_equals(field->text, parser->marks.unset))
            return field->is_quoted ? undouble_quotes(builder, field->text) : field->text;
    }
    return TEXT("");
}

/* Puts the line as a row of the table that its value of `split_by` names. */
static void put_into_table(directive_parser *parser, rowmill_sink *sink)
{
    rowmill_builder *builder = sink->builder;
    column *row =
        row_tables_open_row(sink, find_split_value(parser, builder), parser->format->tables.name);
    if (row == NULL)
        return;
    for (size_t i = 0; i < parser->fields.count; i++) {
        log_field *field = &parser->fields.items[i];
        field->target = builder_find_field(builder, row, &(field_key){.name = field->name});
        put_field(parser, builder, field);
    }
    builder_close_struct(builder, row);
}

static rowmill_status read_record(directive_parser *parser, rowmill_sink *sink, rowmill_text line,
                                  const char *end)
{
    bool is_zeek = parser->format->dialect == DIALECT_ZEEK;
    const char *directive = is_zeek ? "#fields" : "#Fields";
    if (parser->fields.count == 0)
        return rowmill_sink_reject(sink, line.data, line.data, end,
                                   "no %s line precedes this line (check format, or try on_error)",
                                   directive);
    size_t count =
        is_zeek ? split_line(parser, line, parser->separator, false) : split_w3c_line(parser, line);
    if (count != parser->fields.count)
        return rowmill_sink_reject(sink, line.data, line.data, end,
                                   "the line has %zu value%s, but %s names %zu (try on_error)",
                                   count, count == 1 ? "" : "s", directive, parser->fields.count);
    if (parser->format->tables.wraps_rows)
        put_into_table(parser, sink);
    else
        for (size_t i = 0; i < count; i++)
            put_field(parser, sink->builder, &parser->fields.items[i]);
    return sink_end_row(sink, end);
}

static rowmill_status read_directive(directive_parser *parser, rowmill_sink *sink,
                                     rowmill_text line)
{
    directive_result result = layout_apply(&parser->layout, parser->format->dialect, line);
    if (result == DIRECTIVE_UNUSED)
        rowmill_sink_leave_out(sink, line.data, UNUSED_DIRECTIVE_PATH, true);
    else if (result == DIRECTIVE_OUT_OF_MEMORY || !list_fields(parser))
        return ROWMILL_OUT_OF_MEMORY;
    return ROWMILL_OK;
}

rowmill_status directives_parse(void *any_parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                                size_t *consumed)
{
    directive_parser *parser = any_parser;
    rowmill_text state =
        chunk->state.size > 0 ? chunk->state : buffer_text(&parser->format->first_layout);
    if (!text_equals(state, buffer_text(&parser->saved_layout)) &&
        !(layout_load(&parser->layout, state) && list_fields(parser)))
        return ROWMILL_OUT_OF_MEMORY;
    skeleton_share_row(sink, parser->format->tables.wraps_rows);
    rowmill_text line;
    *consumed = 0;
    for (size_t next = 0; rowmill_chunk_next_line(chunk, &next, &line); *consumed = next) {
        /* Files that were joined with cat keep their byte order marks. */
        if (UNLIKELY(line.data[0] == '\xEF') && text_starts_with(line, TEXT("\xEF\xBB\xBF#")))
            text_take_text(&line, strlen("\xEF\xBB\xBF"));
        rowmill_status status = ROWMILL_OK;
        if (is_blank_line(line))
            sink->blank_rows++;
        else if (line.data[0] == '#')
            status = read_directive(parser, sink, line);
        else if (sink_begin_row(sink, line.data))
            status = read_record(parser, sink, line, chunk->data + next);
        else
            break;
        if (status != ROWMILL_OK)
            return status;
    }
    return rowmill_sink_save_state(sink, buffer_text(&parser->saved_layout));
}

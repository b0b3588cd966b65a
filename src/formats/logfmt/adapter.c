/* The logfmt adapter: each line is a row, and each key is a column. */
#include <stdlib.h>

#include "adapter/line_records.h"
#include "adapter/row_detection/row_tables.h"
#include "adapter/skeleton.h"
#include "base/escapes.h"
#include "formats/formats.h"
#include "formats/logfmt/pair.h"

/* What a parser remembers of one field. */
typedef struct {
    column *next_field;   /* The field that followed this one last time. */
    uint64_t latest_line; /* The last line that had this key, to detect duplicates. */
} field_history;

/* One worker's parser. */
typedef struct {
    const row_tables *tables;
    ARRAY_OF(logfmt_pair) pairs; /* The pairs of the current line. */
    /* Indexed by slot. The entry for the row's struct predicts a line's first field. */
    ARRAY_OF(field_history) histories;
    uint64_t line_number;
} logfmt_parser;

/* A key without a value means true. The builder may read past the end of a value, so the text is
 * padded. */
static const char FLAG_VALUE[sizeof "true" + ROWMILL_PADDING] = "true";

static bool is_usual_key(rowmill_text key)
{
    static const char USUAL[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-@";
    return strspn(key.data, USUAL) == key.size;
}

/* A first line with two pairs is taken for logfmt. A single pair is enough only if the line has no
 * delimiter, because it could otherwise be the header of a CSV file. */
static int recognize(rowmill_text head)
{
    size_t position = 0;
    rowmill_text line;
    if (!head_next_line(head, &position, &line))
        return 0;
    const char *at = text_trim(line).data;
    const char *end = line.data + line.size;
    size_t count = 0;
    while (count < 2 && at < end) {
        logfmt_pair pair;
        bool is_whole = logfmt_read_pair(&at, end, &pair) == NULL;
        bool has_value = pair.key.size > 0 && pair.key.data[pair.key.size] == '=';
        if (!is_usual_key(pair.key) || (!has_value && (count == 0 || !is_whole)))
            return 0;
        count += has_value;
        /* The head may end within a long value. */
        at = is_whole ? at : end;
    }
    bool has_delimiter = strcspn(line.data, ",;\t|") < line.size;
    return count == 2 || !has_delimiter ? 25 : 0;
}

static rowmill_status new_parser(const void *format, rowmill_sink *sink, void **parser)
{
    (void)sink;
    logfmt_parser *made = malloc(sizeof *made);
    if (made == NULL)
        return ROWMILL_OUT_OF_MEMORY;
    *made = (logfmt_parser){.tables = format};
    *parser = made;
    return ROWMILL_OK;
}

static void free_parser(void *any_parser)
{
    logfmt_parser *parser = any_parser;
    free(parser->pairs.items);
    free(parser->histories.items);
    free(parser);
}

/* Returns the column for `key`, or NULL if memory runs out. Keys mostly come in the same order on
 * every line, so the field that last followed `previous` is tried before a lookup. */
static column *find_field(logfmt_parser *parser, rowmill_builder *builder, column *row,
                          rowmill_slot previous, rowmill_text key)
{
    column *field =
        previous < parser->histories.count ? parser->histories.items[previous].next_field : NULL;
    if (LIKELY(field != NULL && field->parent == row && text_equals(field->key.name, key)))
        return field;
    field = builder_find_field(builder, row, &(field_key){.name = key});
    while (parser->histories.count <= MAX(field->slot, previous))
        if (!ARRAY_PUSH(&parser->histories, (field_history){0}))
            return NULL;
    parser->histories.items[previous].next_field = field;
    return field;
}

/* The result lasts until the row ends. If memory runs out, it fails the row. */
static rowmill_text value_of(rowmill_builder *builder, const logfmt_pair *pair)
{
    rowmill_text value = pair->value.data != NULL ? pair->value : text_of(FLAG_VALUE);
    char *decoded = pair->has_escapes ? builder_scratch(builder, value.size) : NULL;
    return decoded != NULL ? (rowmill_text){decoded, escapes_decode(value, decoded)} : value;
}

static rowmill_text find_split_value(const logfmt_parser *parser, rowmill_builder *builder)
{
    for (size_t i = parser->pairs.count; i-- > 0;)
        if (text_equals(parser->pairs.items[i].key, parser->tables->split_by))
            return value_of(builder, &parser->pairs.items[i]);
    return TEXT("");
}

static void put_pair(logfmt_parser *parser, rowmill_sink *sink, column *field,
                     const logfmt_pair *pair)
{
    field_history *history = &parser->histories.items[field->slot];
    /* The builder warns if the values differ. */
    if (UNLIKELY(history->latest_line == parser->line_number))
        rowmill_sink_leave_out(sink, pair->key.data, TEXT("repeated_key"), true);
    history->latest_line = parser->line_number;
    builder_put_text(sink->builder, field, value_of(sink->builder, pair), TEXT_PLAIN);
}

static rowmill_status reject(rowmill_sink *sink, rowmill_text line, const char *fault,
                             const char *end, const char *reason)
{
    return rowmill_sink_reject(sink, line.data, fault, end,
                               "%s (try on_error, or the regex format if this is not logfmt)",
                               reason);
}

static rowmill_status fail_out_of_memory(rowmill_sink *sink, rowmill_text line)
{
    return rowmill_sink_fail(sink, ROWMILL_OUT_OF_MEMORY, line.data, "out of memory");
}

/* The whole line is validated before anything is put, so that a malformed line adds no columns. */
static rowmill_status read_line(void *any_parser, rowmill_sink *sink, rowmill_text line,
                                const char *end)
{
    logfmt_parser *parser = any_parser;
    const char *line_end = line.data + line.size;
    bool has_value = false;
    parser->pairs.count = 0;
    parser->line_number++;
    for (const char *at = text_trim(line).data; at < line_end;) {
        if (!ARRAY_RESERVE(&parser->pairs, 1))
            return fail_out_of_memory(sink, line);
        logfmt_pair *pair = &parser->pairs.items[parser->pairs.count++];
        const char *reason = logfmt_read_pair(&at, line_end, pair);
        if (reason != NULL)
            return reject(sink, line, at, end, reason);
        has_value |= pair->value.data != NULL;
    }
    if (!has_value)
        return reject(sink, line, line.data, end, "the line has no key=value");

    column *row = sink->builder->row;
    if (parser->tables->wraps_rows &&
        (row = row_tables_open_row(sink, find_split_value(parser, sink->builder),
                                   parser->tables->name)) == NULL)
        return sink_end_row(sink, end);
    rowmill_slot previous = row->slot;
    for (size_t i = 0; i < parser->pairs.count; i++) {
        column *field =
            find_field(parser, sink->builder, row, previous, parser->pairs.items[i].key);
        if (field == NULL)
            return fail_out_of_memory(sink, line);
        if (column_is_wanted(field))
            put_pair(parser, sink, field, &parser->pairs.items[i]);
        previous = field->slot;
    }
    if (parser->tables->wraps_rows)
        builder_close_struct(sink->builder, row);
    return sink_end_row(sink, end);
}

static rowmill_status parse(void *parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                            size_t *consumed)
{
    skeleton_share_row(sink, ((const logfmt_parser *)parser)->tables->wraps_rows);
    return parse_lines(parser, chunk, sink, consumed, read_line);
}

const rowmill_adapter LOGFMT_ADAPTER = {
    .version = ROWMILL_ADAPTER_VERSION,
    .name = "logfmt",
    .extensions = (const char *const[]){"logfmt", NULL},
    .options = (const char *const[]){"split_by", NULL},
    .recognize = recognize,
    .open = row_tables_open_format,
    .close = row_tables_close_format,
    .split = rowmill_split_at_line,
    .new_parser = new_parser,
    .free_parser = free_parser,
    .parse = parse,
};

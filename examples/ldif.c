/* A plug-in for LDIF, the text format of LDAP directories: records of "name: value" lines, with
 * blank lines between them. A line that starts with a space continues the one before.
 *
 *     cc -shared -fPIC ldif.c $(pkg-config --cflags rowmill) -o ldif.so
 *     rowmill head people.ldif --adapter ./ldif.so */
#include <stdlib.h>
#include <string.h>

#include <rowmill/adapter.h>

static int recognize(rowmill_text head)
{
    return head.size >= 3 && memcmp(head.data, "dn:", 3) == 0 ? 40 : 0;
}

/* Guesses that a record starts at a line that starts with "dn:". */
static size_t split(const void *format, rowmill_text bytes, rowmill_text state)
{
    (void)format;
    (void)state;
    size_t found = rowmill_text_find(bytes, (rowmill_text){"\ndn:", 4});
    return found == bytes.size ? found : found + 1;
}

/* Moves `position` past the blank line that ends a record. Returns false if the chunk ends before
 * the record does. */
static bool skip_record(const rowmill_chunk *chunk, size_t *position)
{
    rowmill_text line;
    while (rowmill_chunk_next_line(chunk, position, &line))
        if (line.size == 0)
            return true;
    return chunk->ends_file;
}

/* A line that is in no row is counted, so that users can see what they did not get. These lines are
 * a usual part of LDIF, so they are expected, and give no warning. */
static void leave_out(rowmill_sink *sink, const char *line, const char *path)
{
    rowmill_sink_leave_out(sink, line, (rowmill_text){path, strlen(path)}, true);
}

/* A name may repeat, and its column is then a list. "name:: value" keeps its Base64 as it is, in
 * the column "name:". */
static rowmill_status put_field(rowmill_builder *builder, rowmill_text field, size_t colon)
{
    rowmill_text name = {field.data,
                         colon + (colon + 1 < field.size && field.data[colon + 1] == ':')};
    size_t start = name.size + 1;
    while (start < field.size && field.data[start] == ' ')
        start++;
    rowmill_slot slot = 0;
    rowmill_status status = rowmill_builder_find_repeating_slot(builder, ROWMILL_ROW, name, &slot);
    if (status != ROWMILL_OK)
        return status;
    return rowmill_builder_put_text_at(builder, slot,
                                       (rowmill_text){field.data + start, field.size - start});
}

/* Continued lines are joined in `unfolded`, which must have room for the whole record. */
static rowmill_status parse_record(rowmill_sink *sink, const rowmill_chunk *record, char *unfolded)
{
    const char *end = record->data + record->size;
    rowmill_text line;
    for (size_t position = 0; rowmill_chunk_next_line(record, &position, &line) && line.size > 0;) {
        const char *start = line.data;
        rowmill_text field = {memcpy(unfolded, line.data, line.size), line.size};
        while (position < record->size && record->data[position] == ' ' &&
               rowmill_chunk_next_line(record, &position, &line)) {
            memcpy(unfolded + field.size, line.data + 1, line.size - 1);
            field.size += line.size - 1;
        }
        if (*start == '#') {
            leave_out(sink, start, "comment");
            continue;
        }
        size_t colon = rowmill_text_find(field, (rowmill_text){":", 1});
        if (colon == field.size)
            return rowmill_sink_reject(sink, record->data, start, end, "a line has no colon");
        rowmill_status status = put_field(rowmill_sink_builder(sink), field, colon);
        if (status != ROWMILL_OK)
            return status;
    }
    return rowmill_sink_end_row(sink, end);
}

static rowmill_status parse(void *parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                            size_t *consumed)
{
    (void)parser;
    char *unfolded = malloc(chunk->size + 1);
    rowmill_status status = unfolded == NULL ? ROWMILL_OUT_OF_MEMORY : ROWMILL_OK;
    rowmill_text line;
    for (size_t next = 0; status == ROWMILL_OK && rowmill_chunk_next_line(chunk, &next, &line);) {
        if (line.size > 0 && line.data[0] == '#') {
            leave_out(sink, line.data, "comment");
        } else if (line.size >= 8 && memcmp(line.data, "version:", 8) == 0) {
            leave_out(sink, line.data, "version");
        } else if (line.size > 0) {
            if (!skip_record(chunk, &next) || !rowmill_sink_begin_row(sink, line.data))
                break;
            rowmill_chunk record = {.data = line.data, .size = next - *consumed, .ends_file = true};
            status = parse_record(sink, &record, unfolded);
        }
        *consumed = next;
    }
    free(unfolded);
    return status;
}

const rowmill_adapter *rowmill_plugin_adapter(void)
{
    static const char *const extensions[] = {"ldif", NULL};
    static const rowmill_adapter adapter = {
        .version = ROWMILL_ADAPTER_VERSION,
        .name = "ldif",
        .extensions = extensions,
        .recognize = recognize,
        .split = split,
        .parse = parse,
    };
    return &adapter;
}

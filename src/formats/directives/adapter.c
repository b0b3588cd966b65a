/* The adapters for logs that name their fields in directives: the W3C extended format, which IIS
 * and CloudFront write, and Zeek's. */
#include <stdlib.h>

#include "adapter/line_records.h"
#include "adapter/open_context.h"
#include "base/error.h"
#include "formats/directives/parser.h"
#include "formats/formats.h"

/* The directives leave no doubt, so they outweigh an extension such as .tsv. */
enum { SCORE_OF_DIRECTIVES = 60 };

/* Whether one of the directives at the start of the file begins with `name`. */
static bool has_directive(rowmill_text head, rowmill_text name)
{
    size_t position = 0;
    rowmill_text line;
    while (text_starts_with(text_trim(head), TEXT("#")) && head_next_line(head, &position, &line) &&
           line.data[0] == '#')
        if (text_starts_with(line, name))
            return true;
    return false;
}

static int recognize_w3c(rowmill_text head)
{
    bool has_version =
        has_directive(head, TEXT("#Version:")) || has_directive(head, TEXT("#Software:"));
    return !has_directive(head, TEXT("#Fields:")) ? 0
           : has_version                          ? SCORE_OF_DIRECTIVES
                                                  : SCORE_OF_DIRECTIVES / 2;
}

static int recognize_zeek(rowmill_text head)
{
    return has_directive(head, TEXT("#separator \\x")) || has_directive(head, TEXT("#fields\t"))
               ? SCORE_OF_DIRECTIVES
               : 0;
}

static void close_format(void *any_format)
{
    directive_format *format = any_format;
    buffer_free(&format->first_layout);
    row_tables_free(&format->tables);
    free(format);
}

/* Reads the directives above the first record, as far as the head has them. Returns false if memory
 * runs out. */
static bool read_header(rowmill_opening *opening, log_dialect dialect, line_layout *layout)
{
    rowmill_chunk head = {.data = opening->head.data,
                          .size = opening->head.size,
                          .ends_file = opening->head_is_whole};
    rowmill_text line;
    for (size_t next = 0; rowmill_chunk_next_line(&head, &next, &line);
         rowmill_opening_skip(opening, next)) {
        if (is_blank_line(line)) {
            opening->blank_rows++;
            continue;
        }
        if (line.data[0] != '#')
            break;
        directive_result result = layout_apply(layout, dialect, line);
        if (result == DIRECTIVE_OUT_OF_MEMORY)
            return false;
        if (result == DIRECTIVE_UNUSED)
            rowmill_opening_leave_out(opening, UNUSED_DIRECTIVE_PATH, 1, true);
    }
    return true;
}

static rowmill_status open_format(rowmill_opening *opening, log_dialect dialect, void **opened,
                                  rowmill_error *error)
{
    directive_format *format = calloc(1, sizeof *format);
    if (format == NULL)
        return error_out_of_memory(error);
    format->dialect = dialect;
    line_layout layout = {0};
    bool ok = read_header(opening, dialect, &layout) && layout_save(&layout, &format->first_layout);
    layout_free(&layout);
    rowmill_status status =
        ok ? row_tables_init_listed(&format->tables, opening, error) : error_out_of_memory(error);
    if (status == ROWMILL_OK)
        *opened = format;
    else
        close_format(format);
    return status;
}

static rowmill_status open_w3c(rowmill_opening *opening, void **opened, rowmill_error *error)
{
    return open_format(opening, DIALECT_W3C, opened, error);
}

static rowmill_status open_zeek(rowmill_opening *opening, void **opened, rowmill_error *error)
{
    return open_format(opening, DIALECT_ZEEK, opened, error);
}

static const char *const OPTIONS[] = {"split_by", NULL};

/* Like a carried value, a directive holds for all later lines, so partitions cannot be guessed. */
#define DIRECTIVE_ADAPTER(dialect)                                                     \
    {                                                                                  \
        .version = ROWMILL_ADAPTER_VERSION, .flags = ROWMILL_ADAPTER_CARRIES_VALUES,   \
        .name = #dialect, .options = OPTIONS, .recognize = recognize_##dialect,        \
        .open = open_##dialect, .close = close_format, .split = rowmill_split_at_line, \
        .new_parser = directives_new_parser, .free_parser = directives_free_parser,    \
        .parse = directives_parse                                                      \
    }

const rowmill_adapter W3C_ADAPTER = DIRECTIVE_ADAPTER(w3c);
const rowmill_adapter ZEEK_ADAPTER = DIRECTIVE_ADAPTER(zeek);

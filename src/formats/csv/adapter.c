/* The adapters for delimited and fixed-width text. Their files, from the callbacks down:
 *
 *     open.c          findings.c, names.c, detection/
 *     split.c         guesses where a record starts
 *     parse_chunk.c   fast_path_kernel.c (indexer.h, span_indexer.h, columnwise.h), and parser.c,
 *                     which is the slow path
 *     grammar/        the options, and the reading of one record, which all of the above use
 */
#include "formats/csv/detection/cell.h"
#include "formats/csv/detection/delimiters.h"
#include "formats/csv/open.h"
#include "formats/csv/parse_chunk.h"
#include "formats/csv/parser.h"
#include "formats/csv/split.h"
#include "formats/formats.h"

/* Any text can be read as CSV, so plain text gets the lowest score. A header such as <id>,<name>
 * looks like XML; its score beats the XML adapter's only together with a CSV file extension, or if
 * no element ends. A cell such as {6F96-19FF} beats JSON whose first key lacks its quotes. */
enum {
    SCORE_OF_TEXT = 1,
    SCORE_OF_TAGGED_HEADER = 15,
    SCORE_OF_BRACED_CELL = 25,
    SCORE_OF_UNCLOSED_TAGS = 61
};

/* Returns the byte that follows a plain label in brackets at the start of `head`, or else 0. */
static char byte_after_label(rowmill_text head, char closer)
{
    size_t at = 1;
    while (at < head.size && !csv_is_any_of(head.data[at], "[]{}<>\"',=\r\n"))
        at++;
    if (at == 1 || at + 1 >= head.size || head.data[at] != closer)
        return '\0';
    return head.data[at + 1];
}

static int recognize(rowmill_text head)
{
    head = text_trim((rowmill_text){head.data, MIN(head.size, 4096)});
    if (head.size == 0)
        return SCORE_OF_TEXT;
    if (memchr(head.data, '\0', head.size) != NULL)
        return 0;
    if (head.data[0] == '[')
        return csv_is_any_of(byte_after_label(head, ']'), CSV_USUAL_DELIMITERS) ? SCORE_OF_TEXT : 0;
    if (head.data[0] == '{')
        return csv_is_any_of(byte_after_label(head, '}'), CSV_USUAL_DELIMITERS)
                   ? SCORE_OF_BRACED_CELL
                   : 0;
    if (head.data[0] != '<')
        return SCORE_OF_TEXT;
    bool is_cell = head.size > 1 && head.data[1] != '?' && head.data[1] != '!';
    if (is_cell && csv_is_any_of(byte_after_label(head, '>'), ",;|") &&
        !text_contains(head, TEXT("</")) && !text_contains(head, TEXT("/>")))
        return SCORE_OF_UNCLOSED_TAGS;
    const char *end = csv_find_line_end(head.data, head.data + head.size);
    for (const char *at = head.data; is_cell && at < end; at++)
        if (strchr(CSV_USUAL_DELIMITERS, *at) != NULL)
            return SCORE_OF_TAGGED_HEADER;
    return 0;
}

#define ROW_OPTIONS                                                                   \
    "widths", "has_header", "names", "skip_rows", "skip_after_header", "skip_footer", \
        "skip_blank_rows", "pad_rows", "comment_prefix", "split_by"

const rowmill_adapter CSV_ADAPTER = {
    .version = ROWMILL_ADAPTER_VERSION,
    .flags = ROWMILL_ADAPTER_FIXED_COLUMNS,
    .name = "csv",
    .extensions = (const char *const[]){"csv", "tsv", "tab", "psv", NULL},
    .options = (const char *const[]){"delimiter", "quote_char", "escape_char", "unescape",
                                     ROW_OPTIONS, NULL},
    .recognize = recognize,
    .open = csv_open,
    .close = csv_close,
    .split = csv_split,
    .new_parser = csv_new_parser,
    .free_parser = csv_free_parser,
    .parse = csv_parse_chunk,
};

const rowmill_adapter FIXED_ADAPTER = {
    .version = ROWMILL_ADAPTER_VERSION,
    .flags = ROWMILL_ADAPTER_FIXED_COLUMNS,
    .name = "fixed",
    .extensions = (const char *const[]){"fwf", NULL},
    .options = (const char *const[]){ROW_OPTIONS, NULL},
    .open = csv_open_fixed,
    .close = csv_close,
    .split = csv_split,
    .new_parser = csv_new_parser,
    .free_parser = csv_free_parser,
    .parse = csv_parse_chunk,
};

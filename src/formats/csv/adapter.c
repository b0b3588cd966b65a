/* The CSV adapter. Its files, from the callbacks down:
 *
 *     open.c          settings.c, detect.c (sample.c, titles.c), names.c
 *     split.c         guesses where a record starts
 *     parse_chunk.c   fast_path_kernel.c (indexer.h, columnwise.h), parser.c (the slow path)
 *     quoting.c       finds suspect quotes, in the header and on the slow path
 *     skipped.c       finds the values in titles, comments and footers
 *     record.c        the grammar, which all of the above use
 */
#include "formats/csv/detection/detect.h"
#include "formats/csv/open.h"
#include "formats/csv/parse_chunk.h"
#include "formats/csv/parser.h"
#include "formats/csv/split.h"
#include "formats/formats.h"

/* Any text can be read as CSV, so plain text gets the lowest score. A header such as <id>,<name>
 * looks like XML; its score beats the XML adapter's only together with a CSV file extension. */
enum { SCORE_OF_TEXT = 1, SCORE_OF_TAGGED_HEADER = 15 };

static int recognize(rowmill_text head)
{
    head = text_trim((rowmill_text){head.data, MIN(head.size, 4096)});
    if (head.size == 0)
        return SCORE_OF_TEXT;
    if (memchr(head.data, '\0', head.size) != NULL || head.data[0] == '[' || head.data[0] == '{')
        return 0;
    if (head.data[0] != '<')
        return SCORE_OF_TEXT;
    bool is_cell = head.size > 1 && head.data[1] != '?' && head.data[1] != '!';
    const char *end = csv_find_line_end(head.data, head.data + head.size);
    for (const char *at = head.data; is_cell && at < end; at++)
        if (strchr(CSV_DELIMITERS, *at) != NULL)
            return SCORE_OF_TAGGED_HEADER;
    return 0;
}

const rowmill_adapter CSV_ADAPTER = {
    .version = ROWMILL_ADAPTER_VERSION,
    .flags = ROWMILL_ADAPTER_FIXED_COLUMNS,
    .name = "csv",
    .extensions = (const char *const[]){"csv", "tsv", "tab", "psv", NULL},
    .options = (const char *const[]){"delimiter", "quote_char", "escape_char", "has_header",
                                     "names", "skip_rows", "skip_footer", "skip_blank_rows",
                                     "pad_rows", "comment_prefix", NULL},
    .recognize = recognize,
    .open = csv_open,
    .close = csv_close,
    .split = csv_split,
    .new_parser = csv_new_parser,
    .free_parser = csv_free_parser,
    .parse = csv_parse_chunk,
};

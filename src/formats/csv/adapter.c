#include "formats/csv/parser.h"
#include "formats/formats.h"

/* Any text can be read as CSV, so it scores the least, and an extension decides for it. */
static int recognize(rowmill_text head)
{
    head = text_trim((rowmill_text){head.data, MIN(head.size, 4096)});
    if (head.size == 0)
        return 1;
    bool is_binary = memchr(head.data, '\0', head.size) != NULL;
    return is_binary || strchr("<[{", head.data[0]) != NULL ? 0 : 1;
}

const rowmill_adapter CSV_ADAPTER = {
    .version = ROWMILL_ADAPTER_VERSION,
    .flags = ROWMILL_ADAPTER_FIXED_COLUMNS,
    .name = "csv",
    .extensions = (const char *const[]){"csv", "tsv", "tab", "psv", NULL},
    .options =
        (const char *const[]){"delimiter", "quote_char", "escape_char", "has_header", "names",
                              "skip_rows", "skip_footer", "pad_rows", "comment_prefix", NULL},
    .recognize = recognize,
    .open = csv_open,
    .close = csv_close,
    .split = csv_split,
    .new_parser = csv_new_parser,
    .free_parser = csv_free_parser,
    .parse = csv_parse,
};

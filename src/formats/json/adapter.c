/* The JSON adapter, which reads JSON Lines, concatenated values, and arrays at any path. Its files,
 * from the callbacks down:
 *
 *     detect.c, split.c      the layout and rows of a file; where a row starts
 *     parser.c               finds rows with outline.c, and skips bad ones with recovery.c
 *     tables.c, lookahead.c  where an element goes among related tables
 *     record.c               the slow path within a row
 *     fast_path_kernel.c     the fast path, which follows predicted gaps
 *     put_value.c            values that are put out of order, as for `pivot`
 *     whole_table.c          an object that holds a table by columns, or split
 *     shape.c                the options `pivot`, `orient` and `names`
 *     token.c                the grammar, which all of the above use
 */
#include <stdlib.h>

#include "base/error.h"
#include "formats/formats.h"
#include "formats/json/detect.h"
#include "formats/json/format.h"
#include "formats/json/parser.h"
#include "formats/json/split.h"
#include "formats/json/token.h"

/* A log line such as [INFO] may start with a bracket too, so a bracket counts only if a whole JSON
 * item follows it. */
static int recognize(rowmill_text head)
{
    const char *first = json_skip_space(head.data);
    if (!json_opens(*first))
        return 0;
    const char *next = json_skip_space(first + 1);
    if (*next == json_closer_of(*first) || *next == '"' || (*first == '[' && json_opens(*next)))
        return 45;
    json_scanner scanner = {.end = head.data + head.size};
    json_scalar token;
    if (*first == '{')
        return 20;
    next = json_scan_scalar(&scanner, next, &token);
    return next != NULL && (*json_skip_space(next) == ',' || *json_skip_space(next) == ']') ? 30
                                                                                            : 0;
}

static void close_format(void *any_format)
{
    json_format *format = any_format;
    row_detector_free(format->detector);
    context_paths_free(format->context);
    json_shape_free(&format->shape);
    row_tables_free(&format->tables);
    free(format);
}

static rowmill_status open_format(rowmill_opening *opening, void **opened, rowmill_error *error)
{
    json_format *format = calloc(1, sizeof *format);
    if (format == NULL)
        return error_out_of_memory(error);
    rowmill_status status = json_detect(opening, format, error);
    if (status != ROWMILL_OK) {
        close_format(format);
        return status;
    }
    *opened = format;
    return ROWMILL_OK;
}

static rowmill_status explain_no_records(const void *format, rowmill_error *error)
{
    return row_detector_explain_no_rows(((const json_format *)format)->detector, error);
}

const rowmill_adapter JSON_ADAPTER = {
    .version = ROWMILL_ADAPTER_VERSION,
    .name = "json",
    .extensions = (const char *const[]){"json", "jsonl", "ndjson", "geojson", NULL},
    .options = (const char *const[]){"rows", "split_by", "context", "pivot", "orient", "names",
                                     "has_header", NULL},
    .recognize = recognize,
    .open = open_format,
    .close = close_format,
    .split = json_split,
    .new_parser = json_new_parser,
    .free_parser = json_free_parser,
    .parse = json_parse,
    .explain_no_records = explain_no_records,
};

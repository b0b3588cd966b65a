#include "formats/csv/parse_chunk.h"

#include "formats/csv/detection/summary_rows.h"
#include "formats/csv/fast_path_kernel.h"

/* Returns where the footer would start if the file ended at `end`. More bytes can only move the
 * footer later, so the records before it are safe to parse in any chunk. Blank lines at the very
 * end do not count as footer lines. */
static const char *find_footer(const char *start, const char *end, int64_t lines)
{
    const char *at = end;
    while (lines > 0 && at > start && is_space(at[-1]))
        at--;
    for (; lines > 0 && at > start; lines--) {
        if (csv_is_line_end(at[-1]))
            at -= 1 + (at - start > 1 && at[-2] == '\r' && at[-1] == '\n');
        while (at > start && !csv_is_line_end(at[-1]))
            at--;
    }
    return at;
}

rowmill_status csv_parse_chunk(void *any_parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                               size_t *consumed)
{
    csv_parser *parser = any_parser;
    parser->at = chunk->data;
    parser->end = chunk->data + chunk->size;
    const char *footer = find_footer(parser->at, parser->end, parser->format->footer_lines);
    /* Like a footer, a row of totals waits until it is known whether more rows follow. */
    parser->footer =
        parser->format->skips_totals
            ? csv_find_totals(&parser->format->dialect, text_between(parser->at, footer))
            : footer;
    parser->ends_file = chunk->ends_file;
    parser->has_stopped = false;

    /* The indexer knows only delimiters of one byte. */
    rowmill_status (*step)(csv_parser *) = parser->format->dialect.skips_space
                                               ? csv_parse_record
                                               : KERNEL_PICK(csv_parse_fast_path, sink->kernel);
    rowmill_status status = ROWMILL_OK;
    while (status == ROWMILL_OK && !parser->has_stopped && parser->at < parser->footer)
        status = step(parser);
    bool is_done = chunk->ends_file && !parser->has_stopped;
    if (is_done && status == ROWMILL_OK) {
        footer = MAX(footer, parser->at);
        csv_leave_out(parser, text_between(parser->at, footer), TEXT("totals"));
        csv_leave_out(parser, text_between(footer, parser->end), TEXT("footer"));
    }
    *consumed = is_done ? chunk->size : (size_t)(parser->at - chunk->data);
    return status;
}

#include "formats/csv/parse_chunk.h"

#include "adapter/skeleton.h"
#include "formats/csv/detection/summary_rows.h"
#include "formats/csv/fast_path_kernel.h"

rowmill_status csv_parse_chunk(void *any_parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                               size_t *consumed)
{
    csv_parser *parser = any_parser;
    parser->at = chunk->data;
    /* A Ctrl-Z at the end of any other chunk is held back, as it may still turn out to be last. */
    rowmill_text all = {chunk->data, chunk->size};
    parser->end = chunk->data + csv_without_ctrl_z(&parser->format->dialect, all).size;
    const char *footer = csv_find_footer(parser->at, parser->end, parser->format->footer_lines);
    /* Like a footer, a row of totals waits until it is known whether more rows follow. */
    parser->footer =
        parser->format->skips_totals
            ? csv_find_totals(&parser->format->dialect, text_between(parser->at, footer))
            : footer;
    parser->ends_file = chunk->ends_file;
    parser->has_stopped = false;
    skeleton_share_row(sink, parser->format->tables.wraps_rows);

    rowmill_status (*step)(csv_parser *) = parser->format->tables.wraps_rows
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
        if (parser->end < all.data + all.size)
            rowmill_sink_leave_out(sink, parser->end, TEXT("end_mark"), true);
    }
    *consumed = is_done ? chunk->size : (size_t)(parser->at - chunk->data);
    return status;
}

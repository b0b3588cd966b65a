/* The parsing loop that built-in formats with one record on each line share. */
#ifndef ADAPTER_LINE_RECORDS_H
#define ADAPTER_LINE_RECORDS_H

#include "adapter/sink.h"

/* Fills and ends the open row from `line`, or rejects it. `end` points past the line end. */
typedef rowmill_status (*line_reader)(void *parser, rowmill_sink *sink, rowmill_text line,
                                      const char *end);

static inline bool is_blank_line(rowmill_text line)
{
    return line.size == 0 || (is_space(line.data[0]) && text_trim(line).size == 0);
}

/* Finds the next line of `head` that is not blank. The head's last line may be incomplete. */
static inline bool head_next_line(rowmill_text head, size_t *position, rowmill_text *line)
{
    rowmill_chunk whole = {.data = head.data, .size = head.size, .ends_file = true};
    while (rowmill_chunk_next_line(&whole, position, line))
        if (!is_blank_line(*line))
            return true;
    return false;
}

/* Implements an adapter's `parse` callback. Blank lines are skipped and counted. The function is
 * inlined, so `read_line` is called directly. */
HOT_INLINE rowmill_status parse_lines(void *parser, const rowmill_chunk *chunk, rowmill_sink *sink,
                                      size_t *consumed, line_reader read_line)
{
    rowmill_text line;
    *consumed = 0;
    for (size_t next = 0; rowmill_chunk_next_line(chunk, &next, &line); *consumed = next) {
        if (is_blank_line(line)) {
            sink->blank_rows++;
            continue;
        }
        if (!sink_begin_row(sink, line.data))
            break;
        rowmill_status status = read_line(parser, sink, line, chunk->data + next);
        if (status != ROWMILL_OK)
            return status;
    }
    return ROWMILL_OK;
}

#endif

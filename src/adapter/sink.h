/* The sink as built-in adapters see it: the calls of rowmill/adapter.h, with those made for each
 * row inlined. Fields go to sink->builder, through table/row/put.h.
 *
 * The engine checks UTF-8 and `max_record_size`, when a row ends and between rows. So a parser must
 * survive invalid bytes, but need not look for them. */
#ifndef ADAPTER_SINK_H
#define ADAPTER_SINK_H

#include "rowmill/adapter.h"
#include "simd/kernel.h"
#include "table/row/put.h"

struct rowmill_sink {
    rowmill_builder *builder;
    const char *stop;      /* No row begins here or later. Moved back to pause the parser. */
    const char *valid_end; /* Of the UTF-8 that is known to be valid. */
    const char *row_start; /* NULL between rows. */
    size_t max_record_size;
    bool has_prelude;   /* Each row starts with carried values or the file's name. */
    bool forgives;      /* rowmill_sink_reject will skip the record, so its end matters. */
    kernel_id kernel;   /* For KERNEL_PICK. */
    int64_t blank_rows; /* Adapters add those that they have consumed. */
    struct sink_state *state;
};

bool sink_begin_row_slow(rowmill_sink *sink, const char *start);
rowmill_status sink_end_row_slow(rowmill_sink *sink, const char *end);

/* Whether the sink would begin and end a row for this record with nothing to add or to report. */
HOT_INLINE bool sink_takes_plainly(const rowmill_sink *sink, const char *start, const char *end)
{
    return start < sink->stop && end <= sink->valid_end && !sink->has_prelude &&
           (size_t)(end - start) <= sink->max_record_size;
}

/* As rowmill_sink_begin_row. */
HOT_INLINE ROWMILL_MUST_CHECK bool sink_begin_row(rowmill_sink *sink, const char *start)
{
    if (UNLIKELY(start >= sink->stop || start > sink->valid_end || sink->has_prelude))
        return sink_begin_row_slow(sink, start);
    sink->row_start = start;
    builder_begin_row(sink->builder);
    return true;
}

/* As rowmill_sink_end_row. Every struct and list must have been closed. */
HOT_INLINE ROWMILL_MUST_CHECK rowmill_status sink_end_row(rowmill_sink *sink, const char *end)
{
    if (UNLIKELY(end > sink->valid_end || (size_t)(end - sink->row_start) > sink->max_record_size ||
                 !builder_commit_row_fast(sink->builder)))
        return sink_end_row_slow(sink, end);
    sink->row_start = NULL;
    return ROWMILL_OK;
}

/* Drops the open row, at any depth, so that its record can be parsed again from its start. */
void sink_abort_row(rowmill_sink *sink);

/* As rowmill_sink_carry, for text of any kind. Carried values come first in a row, and where the
 * row has a field of the same name it wins, with a warning if the two differ. */
ROWMILL_MUST_CHECK rowmill_status sink_carry(rowmill_sink *sink, uint32_t level, rowmill_text name,
                                             rowmill_text text, text_kind kind);

/* Whether carrying this would hide a different value of a lower level. */
bool sink_would_hide_carried(const rowmill_sink *sink, uint32_t level, rowmill_text name,
                             rowmill_text text);

/* Stops carrying one value. */
void sink_uncarry(rowmill_sink *sink, rowmill_text name);

/* Makes the column of a carried value exist, even if it never gets one. For `new_parser`. */
void sink_declare_carried(rowmill_sink *sink, rowmill_text name);

#endif

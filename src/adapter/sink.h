/* The sink as built-in adapters see it. It offers the calls of rowmill/adapter.h, and inlines those
 * that are made for each row. Fields are put to sink->builder, through table/row/put.h.
 *
 * The sink checks UTF-8 and `max_record_size` when a row ends and between rows. So a parser must
 * survive invalid bytes, but need not look for them. */
#ifndef ADAPTER_SINK_H
#define ADAPTER_SINK_H

#include "rowmill/adapter.h"
#include "simd/kernel.h"
#include "table/row/put.h"

struct rowmill_sink {
    rowmill_builder *builder;
    const char *stop;      /* No row begins here or later. Moving it back pauses the parser. */
    const char *valid_end; /* The end of the bytes that are known to be valid UTF-8. */
    const char *row_start; /* It is NULL between rows. */
    size_t max_record_size;

    /* Rows must begin on the slow path, to get their carried values or the file's name, or to be
     * counted against a limit. */
    bool needs_slow_begin;

    /* The column of `file_column`, or NULL, and its text. */
    column *file_field;
    rowmill_text file_name;
    bool adds_only_file_name; /* That is the only reason for `needs_slow_begin`. */

    /* rowmill_sink_reject will skip a bad record, so the parser must find where that ends. */
    bool skips_bad_records;
    kernel_id kernel;       /* The instruction set to pass to KERNEL_PICK. */
    int64_t blank_rows;     /* An adapter adds the blank rows that it has skipped. */
    int64_t expansion_left; /* What sink_expand still allows in this batch. */
    struct sink_state *state;
};

/* The slow paths of sink_begin_row and sink_end_row. */
bool sink_begin_row_slow(rowmill_sink *sink, const char *start);
rowmill_status sink_end_row_slow(rowmill_sink *sink, const char *end);

/* Whether the filter needs nothing from the sink, and rows need at most the file's name. An adapter
 * may then filter or store records without beginning and ending rows. */
HOT_INLINE bool sink_allows_flat_rows(const rowmill_sink *sink)
{
    return !sink->needs_slow_begin ||
           (sink->adds_only_file_name && !sink->file_field->resolved.is_filtered);
}

/* Whether that holds, and the sink has nothing to report about this record. */
HOT_INLINE bool sink_allows_fast_path(const rowmill_sink *sink, const char *start, const char *end)
{
    return start < sink->stop && end <= sink->valid_end && sink_allows_flat_rows(sink) &&
           (size_t)(end - start) <= sink->max_record_size;
}

/* This is rowmill_sink_begin_row without the checks for misuse. */
HOT_INLINE ROWMILL_MUST_CHECK bool sink_begin_row(rowmill_sink *sink, const char *start)
{
    if (UNLIKELY(start >= sink->stop || start > sink->valid_end || sink->needs_slow_begin))
        return sink_begin_row_slow(sink, start);
    sink->row_start = start;
    builder_begin_row(sink->builder);
    return true;
}

/* Begins another row of the record that the last row came from. Only a limit on rows refuses it. */
ROWMILL_MUST_CHECK bool sink_begin_further_row(rowmill_sink *sink, const char *start);

/* This is rowmill_sink_end_row without the checks for misuse. Every struct and list must have been
 * closed. */
HOT_INLINE ROWMILL_MUST_CHECK rowmill_status sink_end_row(rowmill_sink *sink, const char *end)
{
    if (UNLIKELY(end > sink->valid_end || (size_t)(end - sink->row_start) > sink->max_record_size ||
                 !builder_commit_row_fast(sink->builder)))
        return sink_end_row_slow(sink, end);
    sink->row_start = NULL;
    return ROWMILL_OK;
}

/* The slow path of sink_begin_skim. */
bool sink_skim_carried(rowmill_sink *sink);

/* These two are builder_begin_skim and builder_end_skim for the record from `start` to `end`. They
 * add the carried values, and return false for a record that the sink must refuse or report. */
HOT_INLINE bool sink_begin_skim(rowmill_sink *sink, const char *start)
{
    return start < sink->stop && start <= sink->valid_end && builder_begin_skim(sink->builder) &&
           (!sink->needs_slow_begin || sink_skim_carried(sink));
}

HOT_INLINE bool sink_end_skim(rowmill_sink *sink, const char *start, const char *end)
{
    return end <= sink->valid_end && (size_t)(end - start) <= sink->max_record_size &&
           builder_end_skim(sink->builder);
}

/* Counts bytes that the adapter puts although they are not in its chunk, such as the shared strings
 * of a workbook, against `max_expanded_size`. If it returns false, call sink_fail_to_expand. */
HOT_INLINE ROWMILL_MUST_CHECK bool sink_expand(rowmill_sink *sink, int64_t size)
{
    sink->expansion_left -= size;
    return sink->expansion_left >= 0;
}

/* Fails because the record at `start` is larger than `max_record_size`. */
rowmill_status sink_fail_too_large(rowmill_sink *sink, const char *start);

/* Discards the open row, even inside a struct or list, so that its record can be parsed again from
 * the start. */
void sink_abort_row(rowmill_sink *sink);

/* This is rowmill_sink_carry for text of any kind. Carried values come first in a row. If the row
 * has a field of the same name, that field wins, with a warning if the two differ. */
ROWMILL_MUST_CHECK rowmill_status sink_carry(rowmill_sink *sink, uint32_t level, rowmill_text name,
                                             rowmill_text text, text_kind kind);

/* Whether carrying this value would hide a different one with the same name at a lower level. */
bool sink_would_hide_carried(const rowmill_sink *sink, uint32_t level, rowmill_text name,
                             rowmill_text text);

/* Stops carrying the value with this name, at every level. */
void sink_uncarry(rowmill_sink *sink, rowmill_text name);

/* Creates the column of a carried value, so that it exists even if it never gets a value. Call it
 * from `new_parser`. */
void sink_declare_carried(rowmill_sink *sink, rowmill_text name);

/* This is rowmill_sink_leave_out for `count` values that the parse is certain to consume, or that
 * an earlier parse has consumed. */
void sink_leave_out_consumed(rowmill_sink *sink, rowmill_text path, int64_t count,
                             bool is_expected);

#endif

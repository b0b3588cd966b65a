/* The state of a sink beyond what the inlined calls of sink.h need. The executor sets part of it
 * before each parse. A sink belongs to one thread at a time, so nothing here needs a lock. */
#ifndef ADAPTER_SINK_STATE_H
#define ADAPTER_SINK_STATE_H

#include "adapter/carried_values.h"
#include "adapter/left_out.h"
#include "adapter/sink.h"
#include "adapter/sink_misuse.h"
#include "adapter/skeleton.h"
#include "table/row/builder.h"

/* A record that `on_error` skipped, or a value that it replaced by null. */
typedef struct {
    /* The sink knows only the offset. The executor fills in these, unless the adapter has numbered
     * the record. */
    const char *path;
    int64_t line;

    int64_t offset;
    const char *column_path; /* It is empty for a malformed record. */
    const char *reason;
    rowmill_text record; /* It is empty unless `logs_all_rejects` is set. */
} reject;

/* The errors that `on_error` has tolerated. A zeroed struct is an empty log. */
typedef struct {
    int64_t rows_rejected;
    int64_t values_nulled;
    ARRAY_OF(reject) rejects; /* It holds only the first, unless `logs_all_rejects` is set. */
    arena memory;
} reject_log;

typedef struct {
    int64_t max_record_size;
    kernel_id kernel;
    bool logs_all_rejects;
    bool ignores_faults;     /* Values that do not fit are left null, and are not counted. */
    bool counts_all_records; /* Filtered and rejected records count towards `rows_allowed` too. */

    /* Returns the line of an offset in the current file, or 0 if it is not known. If this is NULL,
     * warnings get no place. */
    int64_t (*find_line)(void *context, int64_t offset);
    void *context;

    const char *file_column; /* The column that holds the file's name, or NULL. */
} sink_settings;

/* A value outside the rows that the parser has reported, but has not consumed yet. */
typedef struct {
    const char *at;
    uint32_t path_index;
    bool is_expected;
} noted_value;

struct sink_state {
    sink_settings settings;

    /* The executor sets these before it parses. */
    reject_log *log;
    left_out_counts *left_out;
    rowmill_error *error;
    int64_t rows_allowed;
    int64_t errors_allowed;

    /* No chunk follows this one. In a file that has grown, it does not end the file. */
    bool is_last_chunk;

    /* A worker that starts in the middle of a file has to guess the carried values. Those below
     * this level are still guesses. */
    uint32_t guessed_levels;

    bool refused_row; /* The sink refused to begin a row, so the parse stopped at a record. */
    bool is_pausing;  /* The batch should end before the next row. */

    struct api_state *api;      /* The builder owns it. */
    const rowmill_chunk *chunk; /* It is NULL outside sink_parse. */

    parse_record record;
    int64_t record_number; /* If it is not 0, it stands in for the line of any fault. */

    /* The state that the parser was given, and the one that it has saved for its next call. */
    byte_buffer parser_state;
    byte_buffer next_parser_state;
    bool has_next_state;

    ARRAY_OF(noted_value) noted_values;
    bool has_lost_count; /* Memory ran out while a value was noted. */

    size_t warnings_placed; /* Later warnings of the builder are new, and have no place yet. */

    skeleton_state skeleton;
    carried_values carried;
    const char *file;      /* Its name, which outlives the sink. */
    byte_buffer file_name; /* The memory of the sink's `file_name`. */
};

/* Returns how many records of this batch were kept, filtered or rejected. */
static inline int64_t sink_records_read(const rowmill_sink *sink)
{
    const rowmill_builder *builder = sink->builder;
    return builder_count_records(builder) + builder_count_filtered(builder) +
           sink->state->log->rows_rejected;
}

/* Whether `rows_allowed` is used up. */
static inline bool sink_has_all_rows(const rowmill_sink *sink)
{
    const struct sink_state *state = sink->state;
    int64_t rows = UNLIKELY(state->settings.counts_all_records)
                       ? sink_records_read(sink)
                       : builder_count_records(sink->builder);
    return rows >= state->rows_allowed;
}

/* If there is an invalid byte before the row, the parser stops there and sink_parse reports the
 * byte. */
static inline bool sink_refuses_row(const rowmill_sink *sink, const char *start)
{
    return start > sink->valid_end || sink_has_all_rows(sink);
}

/* Ends the batch before the next row. */
static inline void sink_pause(rowmill_sink *sink)
{
    sink->state->is_pausing = true;
    if (sink->state->chunk != NULL)
        sink->stop = sink->state->chunk->data;
}

#endif

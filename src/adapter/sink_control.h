/* The sink as the executor sees it. */
#ifndef ADAPTER_SINK_CONTROL_H
#define ADAPTER_SINK_CONTROL_H

#include "adapter/carried_values.h"
#include "adapter/sink.h"
#include "table/row/builder.h"

/* A record that `on_error` skipped, or a value that it nulled. */
typedef struct {
    const char *path; /* NULL until it is placed, as `line` is 0. */
    int64_t line;
    int64_t offset;
    const char *column_path; /* Empty for a malformed record. */
    const char *reason;
    rowmill_text record; /* Only if all rejects are logged. */
} reject;

/* What parsing gave beside rows. A zeroed struct is empty. */
typedef struct {
    int64_t rows_rejected;
    int64_t values_nulled;
    ARRAY_OF(reject) rejects; /* All of them, or only the first. */
    arena memory;
} reject_log;

typedef struct {
    int64_t max_record_size;
    kernel_id kernel;
    bool logs_all_rejects;
    bool overlooks_faults;   /* Values that do not convert are left null, and not counted. */
    bool counts_all_records; /* Filtered and rejected ones use up `rows_allowed` too. */
    const char *file_column;
} sink_settings;

struct sink_state {
    sink_settings settings;

    /* Set by the executor before it parses. */
    reject_log *log;
    rowmill_error *error;
    int64_t rows_allowed;
    int64_t errors_allowed;
    uint32_t guessed_levels; /* Carried values below this level may be wrong. */

    bool refused_row; /* The parse stopped at the start of a record. */
    bool is_pausing;  /* Because the batch should end there. */

    struct api_state *api; /* The builder owns it. */
    const rowmill_chunk *chunk;
    byte_buffer parser_state;
    byte_buffer next_parser_state;
    bool has_next_state;
    carried_values carried;
    column *file_field;
    byte_buffer file_name;
};

/* NULL if memory runs out. It takes `builder`, on failure too. */
rowmill_sink *sink_new(rowmill_builder *builder, const sink_settings *settings);

/* Frees the sink, and gives its builder back. */
rowmill_builder *sink_free(rowmill_sink *sink);

/* These give false if memory runs out. A saved state is the parser's and the carried values. */
ROWMILL_MUST_CHECK bool sink_enter_file(rowmill_sink *sink, const char *name);
ROWMILL_MUST_CHECK bool sink_load(rowmill_sink *sink, rowmill_text saved);
ROWMILL_MUST_CHECK bool sink_save(const rowmill_sink *sink, byte_buffer *saved);

/* The parser's part of a saved state. */
rowmill_text saved_parser_state(rowmill_text saved);
bool saved_state_carries(rowmill_text saved);

/* Runs the adapter on a chunk, whose `state` it fills; no row begins at or after index `stop`. */
ROWMILL_MUST_CHECK rowmill_status sink_parse(rowmill_sink *sink, const rowmill_adapter *adapter,
                                             void *parser, rowmill_chunk *chunk, size_t stop,
                                             size_t *consumed);

/* Those kept, filtered and rejected in this batch. */
int64_t sink_records_read(const rowmill_sink *sink);

/* Whether `rows_allowed` is used up. */
bool sink_has_all_rows(const rowmill_sink *sink);

/* Makes the state that the parser has saved the current one. */
void sink_advance_state(rowmill_sink *sink);

/* Ends the batch before the next row. */
void sink_pause(rowmill_sink *sink);

rowmill_status error_record_too_large(rowmill_error *error, int64_t max_record_size,
                                      int64_t offset);

/* The error for a byte that is not UTF-8. */
rowmill_status error_invalid_utf8(rowmill_error *error, char byte, int64_t offset);

void reject_log_free(reject_log *log);

#endif

/* A segment parser turns ranges of the input into segments. It holds one thread's working memory:
 * the adapter's parser, a builder, and a window of input. Only that thread touches it. */
#ifndef EXEC_PASS_SEGMENT_PARSER_H
#define EXEC_PASS_SEGMENT_PARSER_H

#include "exec/input/window.h"
#include "exec/pass/segment.h"
#include "exec/pass/shared_schema.h"

/* Tells how one file among several spells a field. That takes a parser of its own, so it is done
 * above this file, in exec/pass/spelling_survey.h. */
typedef struct spelling_source {
    rowmill_status (*ask)(struct spelling_source *source, input_file *file, cancel_check cancel,
                          const column *field, spelling_answer *answer, rowmill_error *error);
} spelling_source;

/* Returns FILE_PRESUMED for a file that is small enough to be surveyed whole, and otherwise
 * FILE_UNKNOWN. */
spelling_scope file_spelling_scope(const scan_config *config, size_t index);

typedef struct {
    const scan_config *config;
    shared_schema *schema;
    cancel_check cancel;
    int64_t chunk_size;

    /* These three are passed on to the sink. */
    bool logs_all_rejects;
    bool ignores_faults;
    bool counts_all_records;

    /* If set, a guessed segment that brings too many new columns is not parsed again in smaller
     * batches, since every worker would then hold its own thousands of columns. */
    bool gives_up_wide_guesses;

    /* If set, segments have no batch. They always have a schema, which includes buffer sizes and
     * the choices of dictionary="auto". */
    bool infers_head;
    spelling_hint hint; /* For the head: what the columns say that the plan does not infer. */

    /* If set, spellings are inferred as if the scan had no other files. */
    bool reads_file_alone;
} segment_parser_settings;

/* Set `settings`, and zero the rest. */
typedef struct {
    segment_parser_settings settings;

    rowmill_sink *sink;      /* It holds the builder. NULL until a segment needs one. */
    unsigned schema_version; /* Of the shared schema that the builder started from. */
    void *adapter_parser;
    bool has_adapter_parser;

    input_file *file;
    bool owns_file;   /* No other thread reads it, so this one releases bytes and locates errors. */
    int64_t released; /* The offset before which an owned file can no longer be read. */
    input_window window;
    int64_t idle_until; /* A pipe has paused at this offset, with no record left before it. */

    uint32_t guessed_levels; /* Carried values below this level are assumed, and may be wrong. */

    /* Once a batch has had too many new columns, the sizes of past batches predict nothing. */
    bool has_met_wide_batch;
    int64_t affordable_input; /* How much input its builder's next batch has room for. */
    rowmill_error error;
} segment_parser;

/* A segment ends at the first of these limits, always between records. */
typedef struct {
    const cursor *from;
    position until;   /* No record that starts here or later is parsed. */
    input_file *file; /* The file of `from`, or NULL. The parser opens any other file itself. */
    int64_t max_bytes;
    int64_t max_rows;
    int64_t max_errors;
    bool is_guess; /* `from` may be wrong, so it gives up on a record much longer than a chunk. */
} parse_range;

/* The segment may end before the range does. Returns NULL if memory runs out. */
parsed_segment *segment_parser_parse(segment_parser *parser, const parse_range *range);

/* Returns where the adapter guesses that a record starts, between `offset` and `end`, or -1. */
int64_t segment_parser_split(segment_parser *parser, input_file *file, int64_t offset, int64_t end,
                             rowmill_text state);

/* Moves `from` forward to the next record, taking up the values that the input carries on the way.
 * Returns false if the bytes make no sense, or hold no record. */
bool segment_parser_seek_record(segment_parser *parser, input_file *file, cursor *from);

/* Does the same, for exactly the first record at or after `until`. */
bool segment_parser_seek_record_at(segment_parser *parser, input_file *file, position until,
                                   cursor *from);

/* Accepts a zeroed parser. */
void segment_parser_free(segment_parser *parser);

#endif

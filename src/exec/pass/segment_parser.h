/* A reader: one thread's parser, builder and window, with which it turns input into segments. */
#ifndef EXEC_PASS_SEGMENT_PARSER_H
#define EXEC_PASS_SEGMENT_PARSER_H

#include "adapter/open_context.h"
#include "exec/input/input_file.h"
#include "exec/input/window.h"
#include "exec/pass/segment.h"
#include "exec/pass/shared_schema.h"

typedef struct {
    const scan_config *config;
    shared_schema *schema;
    cancel_check cancel;
    int64_t chunk_size;
    bool logs_all_rejects;
    bool overlooks_faults;
    bool counts_all_records;
    bool drops_crowded_guesses; /* They would each hold their own thousands of columns. */
    bool keeps_rows;            /* Segments have no batch: the rows stay in their lesson. */
} segment_parser_settings;

/* Zeroed but for its settings, it is ready. */
typedef struct {
    segment_parser_settings settings;
    rowmill_sink *sink;
    unsigned schema_version;
    input_file *file;
    bool owns_file; /* Nobody else reads it, so this reader releases its bytes and places its
                       errors. */
    int64_t released;
    void *parser;
    bool has_parser;
    input_window view;
    uint32_t guessed_levels;
    bool has_been_crowded; /* Then past batches say nothing of how much room a column needs. */
    rowmill_error error;
} segment_parser;

typedef struct {
    const cursor *from;
    position until;    /* It stops at the first record that starts here or later. */
    input_file *file;  /* The file of `from`, if it is open; any other is opened as needed. */
    int64_t max_bytes; /* It also stops at the first record this far on. */
    int64_t max_rows;
    int64_t max_errors;
    bool is_guess;    /* It gives up on a record that is much longer than a chunk. */
    bool was_crowded; /* So columns grow as rows come, and are not sized by the last batch. */
} parse_range;

/* Parses a segment, which may end early. NULL if memory runs out. */
parsed_segment *segment_parser_parse(segment_parser *self, const parse_range *wanted);

/* Where the adapter guesses that a record starts between `offset` and `end`, else -1. */
int64_t segment_parser_split(segment_parser *self, input_file *file, int64_t offset, int64_t end,
                             rowmill_text state);

/* Moves `from` on to its first record, which re-establishes what the input carries there. False if
 * the bytes make no sense, or hold no record. */
bool segment_parser_warm_up(segment_parser *self, input_file *file, cursor *from);

/* Gives the rejects and the error of a segment their lines in this file. */
void segment_place(parsed_segment *segment, const input_file *file);

void segment_parser_free(segment_parser *self);

#endif

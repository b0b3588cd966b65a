/* A segment is a range of the input that one thread has parsed into one batch.
 *
 * A segment belongs to one thread at a time: first to the worker that parses it, and then, once its
 * task is done, to the ordering thread. */
#ifndef EXEC_PASS_SEGMENT_H
#define EXEC_PASS_SEGMENT_H

#include "adapter/sink_control.h"
#include "exec/input/input_file.h"
#include "exec/pass/cleaned_counts.h"
#include "exec/pass/cursor.h"
#include "table/batch/batch.h"
#include "table/row/builder_status.h"
#include "table/schema/schema.h"

enum { FIGURE_COUNT = ROWMILL_PASSES + 1 };

typedef struct parsed_segment {
    cursor start;
    cursor end;
    bool ends_at_pause;            /* A pipe has no more bytes for now. */
    batch *rows;                   /* NULL if the parser only infers the schema of the head. */
    struct encoded_batch *encoded; /* What a worker has made of them for an output, or NULL. */
    int64_t figures[FIGURE_COUNT];
    int64_t affordable_input; /* How much input like its own one batch has room for. */
    int64_t stored_bytes;     /* How far into its last file it ends, before decompression. */
    const char *first_file_with_text; /* Of those that it starts, or NULL if all are blank. */
    left_out_counts left_out;
    int64_t expanded_size;     /* What its adapter has counted with sink_expand. */
    int64_t max_expanded_size; /* The sum of the limits of the files that it starts. */
    cleaned_counts cleaned;
    reject_log log;
    size_t rejects_located; /* How many of the log's rejects have their file and line. */

    unsigned schema_version; /* Of the shared schema that its builder started from. */
    const table_schema
        *schema_update;    /* What the builder ended with, or NULL if that is the same. */
    builder_status status; /* Of the builder, when the segment ended. */

    rowmill_error *error; /* What ended it after its rows, or NULL. */
    struct parsed_segment *next;
} parsed_segment;

/* Gives the segment's error, and those rejects that have no place yet, their lines in this file. */
void segment_locate_errors(parsed_segment *segment, const input_file *file);

/* Copies the error that ended the segment, if there is one, and returns its status. */
static inline rowmill_status segment_status(const parsed_segment *segment, rowmill_error *error)
{
    if (segment->error == NULL)
        return ROWMILL_OK;
    *error = *segment->error;
    return error->status;
}

/* Also frees the segments that follow it. Accepts NULL. */
void segment_free(parsed_segment *segment);

#endif

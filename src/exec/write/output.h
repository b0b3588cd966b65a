/* The output of a write: a file, a descriptor, a callback or a series of parts, behind one set of
 * calls. One thread at a time uses it. */
#ifndef EXEC_WRITE_OUTPUT_H
#define EXEC_WRITE_OUTPUT_H

#include "exec/input/input_file.h"
#include "io/file/part_folder.h"
#include "rowmill/write.h"
#include "write/parquet/parquet.h"

struct rowmill_output {
    enum { OUTPUT_TO_PATH, OUTPUT_TO_DESCRIPTOR, OUTPUT_TO_CALLBACK, OUTPUT_TO_PARTS } kind;
    char *name;
    int descriptor;
    rowmill_write_callback write;
    void *context;

    atomic_file *file;   /* NULL for a callback, and unless the output is open. */
    byte_buffer pending; /* Small writes wait here. */
    int stash;           /* A temporary file for a large Parquet footer, if stash_size > 0. */
    int64_t stash_size;
    cancel_check cancel; /* Is asked while the output waits for a reader. It may be zeroed. */

    /* These are for parts. */
    part_folder *folder;
    bool owns_folder;
    folder_part part; /* The current one, which the folder learns of when it is first flushed. */
    bool is_part_added;
    size_t part_index;
    int64_t part_size; /* With the pending bytes. */
};

ROWMILL_MUST_CHECK rowmill_status output_open(rowmill_output *output, rowmill_error *error);

/* Opens a path as a folder instead. Bytes then go to the parts at its top. It borrows `extension`.
 */
ROWMILL_MUST_CHECK rowmill_status output_open_folder(rowmill_output *output, const char *extension,
                                                     earlier_parts_rule rule, rowmill_error *error);

/* Returns an open output for one partition of such a folder, or NULL if memory runs out. It borrows
 * both arguments, and is not committed on its own. */
rowmill_output *output_for_partition(const rowmill_output *whole, const char *partition);

/* Flushes the current part, and starts the next. */
ROWMILL_MUST_CHECK rowmill_status output_next_part(rowmill_output *output, rowmill_error *error);

/* Flushes the output, and frees its buffer until it is used again. */
ROWMILL_MUST_CHECK rowmill_status output_pause(rowmill_output *output, rowmill_error *error);

bool output_is_cancelled(const rowmill_output *output);

/* Whether the bytes go to a temporary file, and so can be discarded. */
bool output_is_temporary(const rowmill_output *output);

ROWMILL_MUST_CHECK rowmill_status output_write(rowmill_output *output, rowmill_text bytes,
                                               rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status output_flush(rowmill_output *output, rowmill_error *error);

/* Returns the callbacks through which a Parquet writer uses the output. */
parquet_output output_for_parquet(rowmill_output *output);

/* Discards all that has been written to a temporary file. */
ROWMILL_MUST_CHECK rowmill_status output_start_again(rowmill_output *output, rowmill_error *error);

/* Flushes and closes the output, and gives a temporary file its name. */
ROWMILL_MUST_CHECK rowmill_status output_commit(rowmill_output *output, rowmill_error *error);

#endif

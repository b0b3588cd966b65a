/* The output of a write: a file, a descriptor or a callback, behind one set of calls. One thread
 * at a time uses it. */
#ifndef EXEC_WRITE_OUTPUT_H
#define EXEC_WRITE_OUTPUT_H

#include "exec/input/input_file.h"
#include "io/file/atomic_file.h"
#include "rowmill/write.h"
#include "write/parquet/parquet.h"

struct rowmill_output {
    enum { OUTPUT_TO_PATH, OUTPUT_TO_DESCRIPTOR, OUTPUT_TO_CALLBACK } kind;
    char *name;
    int descriptor;
    rowmill_write_callback write;
    void *context;

    atomic_file *file;   /* NULL for a callback, and unless the output is open. */
    byte_buffer pending; /* Small writes wait here. */
    cancel_check cancel; /* Is asked while the output waits for a reader. It may be zeroed. */
};

ROWMILL_MUST_CHECK rowmill_status output_open(rowmill_output *output, rowmill_error *error);

/* Whether the bytes go to a temporary file, and so can be read, changed and discarded. */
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

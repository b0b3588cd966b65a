/* The inputs and results of an adapter's `open` callback. Plug-ins use the rowmill_opening_*
 * functions, and built-in adapters may use the members directly. Only the thread that opens the
 * file uses the struct, and the adapter must not keep it. */
#ifndef ADAPTER_OPEN_CONTEXT_H
#define ADAPTER_OPEN_CONTEXT_H

#include "adapter/left_out.h"
#include "base/warnings.h"
#include "rowmill/adapter.h"
#include "simd/kernel.h"
#include "value/convert.h"

/* The usual size of the head, which is the start of a file that `open` gets to see. */
#define HEAD_BYTES MIB

struct rowmill_opening {
    const rowmill_options *options;
    const void *first_format; /* What `open` made for the scan's first file, or NULL. */
    const char *extension;    /* The file's extension in lower case, which may be empty. */
    kernel_id kernel;
    int64_t max_depth;
    int64_t max_columns;
    int64_t max_record_size;
    rowmill_text head;
    bool head_is_whole; /* The head holds the entire file. */
    bool reads_tables;  /* The file is read as related tables. */
    bool inspecting;    /* `inspect` wants findings, even for choices that an option has made. */

    /* It is set while one row path is being chosen for several files, as
     * row_detection/row_sample.h explains. */
    struct row_sample *row_sample;

    /* Adapters do no I/O, so the engine provides these. `read_file` appends the contents of a file
     * that an option names, and `move_head` drops the start of the head and reads more. */
    rowmill_status (*read_file)(const char *path, int64_t max_bytes, byte_buffer *contents,
                                rowmill_error *error);
    rowmill_status (*move_head)(rowmill_opening *opening, size_t dropped, rowmill_error *error);
    bool (*has_member)(const rowmill_opening *opening, const char *name);
    /* The bytes of the members follow each other, as if they were one. */
    rowmill_status (*enter_members)(rowmill_opening *opening, const char *const *names,
                                    size_t count, rowmill_error *error);

    /* The adapter fills in the remaining members. */
    size_t header_bytes; /* How many bytes precede the first record. */
    field_separator separator;
    int64_t blank_rows;       /* The number of blank rows within the header bytes. */
    left_out_counts left_out; /* The values within the header bytes. */

    /* For the warning about values outside the rows: the path of the rows, and how to keep those
     * values. Either may be NULL, and must otherwise live as long as the format. */
    const char *rows;
    const char *left_out_cure;

    /* Its `types` are those that the adapter declares. It may be NULL. */
    rowmill_options *declared;

    /* With `reads_tables`, the table of the builder's rows: see plan/table_names.h. If it is NULL,
     * that is the table "rows". It must live as long as the format. */
    const char *root_table;
    warning_list warnings;
    rowmill_options *findings; /* The detected options. NULL unless `inspecting` is set. */
    bool out_of_memory;        /* A warning or finding could not be stored. */
};

#endif

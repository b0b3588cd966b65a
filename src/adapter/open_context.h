/* What an adapter's `open` works with. Built-in adapters may use the members directly. */
#ifndef ADAPTER_OPEN_CONTEXT_H
#define ADAPTER_OPEN_CONTEXT_H

#include "base/warnings.h"
#include "rowmill/adapter.h"
#include "simd/kernel.h"
#include "value/convert.h"

#define HEAD_BYTES MIB

struct rowmill_opening {
    const rowmill_options *options;
    const void *first_format;
    const char *extension; /* Lower case; may be empty. */
    kernel_id kernel;
    int64_t max_depth;
    int64_t max_columns;
    int64_t max_record_size;
    rowmill_text head;
    bool head_is_whole;
    bool inspecting; /* Findings are wanted even where an option has settled the choice. */

    /* The engine's services, since adapters do no I/O. Appends the file that an option names. */
    rowmill_status (*read_file)(const char *path, int64_t max_bytes, byte_buffer *contents,
                                rowmill_error *error);
    rowmill_status (*extend_head)(rowmill_opening *opening, rowmill_error *error);

    /* What the adapter found. */
    size_t header_bytes;
    field_separator separator;
    int64_t blank_rows; /* Within the header bytes. */
    warning_list warnings;
    rowmill_options *findings; /* NULL unless inspecting. */
    bool out_of_memory;
};

#endif

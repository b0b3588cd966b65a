/* The options of a write, checked and with their defaults filled in. */
#ifndef WRITE_TABLE_OPTIONS_H
#define WRITE_TABLE_OPTIONS_H

#include "write/parquet/parquet.h"
#include "write/text/schema.h"

typedef enum { WRITE_PARQUET, WRITE_CSV, WRITE_TSV, WRITE_JSON_LINES } write_format;

typedef struct {
    write_format format;
    time_unit timestamp_unit; /* The finest that an inferred timestamp keeps. */
    int64_t memory;
    parquet_options parquet; /* Its `bloom_filters` are in `names`. */
    text_options text;
    const char *extension; /* Of a file in a folder, such as ".csv.gz". */

    /* If either of the first two is set, the output is a folder of parts. */
    size_t partition_count;
    int64_t max_file_size;
    const char *const *partition_by;
    int if_exists; /* The index of its word among fail, append and replace, or 3 if not set. */
    arena names;
} write_options;

/* `name` is the output's, whose extensions may give the format and the compression. The options may
 * be NULL, and may also hold `extra_names`, which are the caller's to read. Nothing is borrowed.
 * Free the result even if this fails. */
ROWMILL_MUST_CHECK rowmill_status write_options_read(const rowmill_options *options,
                                                     const char *const *extra_names,
                                                     const char *name, int64_t memory,
                                                     write_options *result, rowmill_error *error);
void write_options_free(write_options *options);

static inline bool writes_parts(const write_options *options)
{
    return options->partition_count > 0 || options->max_file_size > 0;
}

/* Returns the format's name, as the option `to` has it. */
const char *write_format_name(write_format format);

#endif

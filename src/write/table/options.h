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

/* Appends the extensions, such as ".csv.gz", of a file that is written with `options`, which were
 * read from `given`. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool write_options_append_extension(const write_options *options,
                                                       const rowmill_options *given,
                                                       byte_buffer *out);

/* Returns the format's name, as the option `to` has it. */
const char *write_format_name(write_format format);

#endif

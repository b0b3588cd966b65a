/* A scan's source, and the options that say how to read it.
 *
 * Every pass and every worker of a scan reads the config without a lock. The members that depend on
 * the first file are set once, under the scan's lock and before any worker starts. */
#ifndef EXEC_INPUT_SCAN_CONFIG_H
#define EXEC_INPUT_SCAN_CONFIG_H

#include "exec/input/file_header.h"
#include "io/source/source.h"
#include "simd/kernel.h"

typedef struct {
    rowmill_source *source;
    rowmill_options *options;
    kernel_id kernel;
    int threads;
    int64_t memory;
    int64_t chunk_size; /* 0 lets the task planner choose. */
    int64_t batch_size; /* 0 if the option is not set. */
    int64_t max_record_size;
    int64_t max_window_size; /* 0 if the option is not set. */
    int64_t max_errors;
    int64_t max_depth;
    int64_t max_columns;
    bool is_strict;
    bool reads_tables;       /* See exec/tables/table_scan.h. */
    bool is_fed;             /* The source is a feed's, so no read may wait for more bytes. */
    const char *file_column; /* NULL if the option is not set, as are the next two. */
    const char *rejects;
    const char *save_schema;
    char *schema_path; /* The file that the option `schema` was loaded from, or NULL. */

    struct spelling_source *spellings; /* See exec/pass/segment_parser.h. It has its own lock. */

    /* These are set by input_open_first. */
    const rowmill_adapter *adapter;
    file_header first_header;
    char *root_path; /* Set if a row of the builder is a whole document. */
} scan_config;

/* Returns the path of the builder's rows, or NULL if the format has no paths. */
static inline const char *scan_config_rows(const scan_config *config)
{
    return config->root_path != NULL ? config->root_path : config->first_header.rows;
}

/* Takes `source`, and copies and checks `options`. Free the config even if this fails. */
ROWMILL_MUST_CHECK rowmill_status scan_config_init(scan_config *config, rowmill_source *source,
                                                   const rowmill_options *options,
                                                   rowmill_error *error);
void scan_config_free(scan_config *config);

#endif

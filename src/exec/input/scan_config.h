/* A job: a source, and the options that say how to read it, as every pass over it shares them. */
#ifndef EXEC_INPUT_SCAN_CONFIG_H
#define EXEC_INPUT_SCAN_CONFIG_H

#include <stdatomic.h>

#include "adapter/open_context.h"
#include "exec/input/decoded_input.h"

/* What the adapter made of a file's head. */
typedef struct {
    void *format;
    int64_t header_bytes;
    int64_t blank_rows;
    field_separator separator;
    warning_list warnings;
} file_header;

typedef struct {
    rowmill_source *source;
    rowmill_options *options;
    kernel_id kernel;
    int threads;
    int64_t memory;
    int64_t chunk_size; /* 0 to choose. */
    int64_t max_record_size;
    int64_t max_errors;
    int64_t max_depth;
    int64_t max_columns;
    const char *file_column;
    const char *rejects;

    /* Once the first file has been opened. */
    const rowmill_adapter *adapter;
    file_header first_header;
} scan_config;

/* Takes `source` and copies `options`. Free the job on failure too. */
ROWMILL_MUST_CHECK rowmill_status scan_config_init(scan_config *config, rowmill_source *source,
                                                   const rowmill_options *options,
                                                   rowmill_error *error);
void scan_config_free(scan_config *config);

/* The adapter that the first bytes and the extension suggest, or NULL. */
const rowmill_adapter *format_recognize(const scan_config *config, rowmill_text head,
                                        const char *extension);

/* The adapter that `format` names, or else the one that is recognized. */
ROWMILL_MUST_CHECK rowmill_status format_choose(const scan_config *config, rowmill_text head,
                                                const char *extension,
                                                const rowmill_adapter **adapter,
                                                rowmill_error *error);

/* input.c */

/* Lets a wait be given up: see decoded_input_settings. */
typedef struct {
    bool (*is_cancelled)(void *context);
    void *context;
} interrupter;

/* One open file. Threads share it by count. */
typedef struct {
    atomic_int users;
    const scan_config *config;
    size_t index;
    const char *name;
    decoded_input *bytes;
    const file_header *header;
    file_header own_header;
} input_file;

/* Opens the first file for the first time, which settles the job's adapter. With `findings`, it
 * describes the file there instead, and leaves the job alone. */
ROWMILL_MUST_CHECK rowmill_status input_open_first(scan_config *config, interrupter waits,
                                                   rowmill_options *findings, rowmill_error *error);

/* `threads` may decode ahead, by `read_ahead` bytes. */
ROWMILL_MUST_CHECK rowmill_status input_open(const scan_config *config, size_t index,
                                             interrupter waits, int threads, int64_t read_ahead,
                                             input_file **opened, rowmill_error *error);
input_file *input_share(input_file *file);
void input_leave(input_file *file);
void file_header_free(const scan_config *config, file_header *header);

/* Adds the file, and the line of error->offset, to an error that has none. */
rowmill_status input_place_error(const input_file *file, rowmill_error *error);

/* Bytes of an input, with the zero padding that adapters are promised. A zeroed struct is empty. */
typedef struct {
    byte_buffer bytes;
    bool ends_file;
    rowmill_status failure; /* Of the read, after the good bytes that the window holds. */
} window;

/* Reads up to `size` bytes, less a character that they would cut. Fails only if memory runs out;
 * `error` describes view->failure too. */
ROWMILL_MUST_CHECK rowmill_status window_read(window *view, const input_file *file, int64_t offset,
                                              size_t size, rowmill_error *error);

#endif

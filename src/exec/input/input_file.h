/* One open file of a scan: its decoded bytes, and the header that its adapter found. */
#ifndef EXEC_INPUT_INPUT_FILE_H
#define EXEC_INPUT_INPUT_FILE_H

#include <stdatomic.h>

#include "exec/input/decoded_input.h"
#include "exec/input/scan_config.h"

/* A thread that waits for input calls this about ten times a second, and gives up on true. */
typedef struct {
    bool (*is_cancelled)(void *context);
    void *context;
} cancel_check;

/* Threads share an open file. Only `references` changes after it has been opened, and `bytes` has
 * locks of its own. */
typedef struct {
    atomic_int references;
    const scan_config *config;
    size_t index; /* In the source. */
    const char *name;
    decoded_input *bytes;
    const file_header *header; /* The config's for the first file, and `own_header` for others. */
    file_header own_header;
} input_file;

/* Reads the header of the first file, which decides the scan's adapter, and keeps both in `config`.
 * If `findings` is not NULL, it describes the file there instead and leaves `config` unchanged.
 * To choose the rows of several XML or JSON files, it also reads the heads of some of the others.
 */
ROWMILL_MUST_CHECK rowmill_status input_open_first(scan_config *config, cancel_check cancel,
                                                   rowmill_options *findings, rowmill_error *error);

/* Opens a file, after input_open_first. If it is compressed, up to `threads` threads decode up to
 * `read_ahead` bytes ahead of the reads. */
ROWMILL_MUST_CHECK rowmill_status input_open(const scan_config *config, size_t index,
                                             cancel_check cancel, int threads, int64_t read_ahead,
                                             input_file **opened, rowmill_error *error);

/* Both accept NULL. The last release closes the file. */
input_file *input_retain(input_file *file);
void input_release(input_file *file);

/* Adds the file's name, and the line of error->offset, to an error that has no place yet. */
rowmill_status input_locate_error(const input_file *file, rowmill_error *error);

/* Damaged compressed data decodes to garbled rows long before its checksum fails. This looks for
 * such damage, and adds it to an error in the file's content. It is slow, so call it only for an
 * error that ends the read. The file must not be read as a container. */
void input_mention_damage(const input_file *file, rowmill_error *error);

#endif

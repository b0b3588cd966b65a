/* A file that appears whole or not at all. */
#ifndef IO_OUTPUT_FILE_H
#define IO_OUTPUT_FILE_H

#include "rowmill/common.h"

typedef struct output_file output_file;

ROWMILL_MUST_CHECK rowmill_status output_file_open(const char *path, output_file **file,
                                                   rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status output_file_write(output_file *file, rowmill_text bytes,
                                                    rowmill_error *error);

/* Both free `file`. Committing names it; discarding, which accepts NULL, leaves nothing. */
ROWMILL_MUST_CHECK rowmill_status output_file_commit(output_file *file, rowmill_error *error);
void output_file_discard(output_file *file);

#endif

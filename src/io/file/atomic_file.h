/* A file that appears whole or not at all. */
#ifndef IO_FILE_ATOMIC_FILE_H
#define IO_FILE_ATOMIC_FILE_H

#include "rowmill/common.h"

typedef struct atomic_file atomic_file;

ROWMILL_MUST_CHECK rowmill_status atomic_file_open(const char *path, atomic_file **file,
                                                   rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status atomic_file_write(atomic_file *file, rowmill_text bytes,
                                                    rowmill_error *error);

/* Both free `file`. Committing names it; discarding, which accepts NULL, leaves nothing. */
ROWMILL_MUST_CHECK rowmill_status atomic_file_commit(atomic_file *file, rowmill_error *error);
void atomic_file_discard(atomic_file *file);

#endif

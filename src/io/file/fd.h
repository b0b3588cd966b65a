/* System calls that are tried again when interrupted or cut short. Failures set errno. */
#ifndef IO_FILE_FD_H
#define IO_FILE_FD_H

#include "rowmill/common.h"

/* Returns `size`, less at the end of the file, or -1. */
int64_t descriptor_read_at(int descriptor, int64_t offset, char *out, size_t size);

/* Returns what has arrived, 0 at the end, or -1. */
int64_t descriptor_read(int descriptor, char *out, size_t capacity);

ROWMILL_MUST_CHECK bool descriptor_write(int descriptor, rowmill_text bytes);

/* Accepts -1. */
void descriptor_close(int descriptor);

#endif

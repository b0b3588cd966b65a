/* Tokens: bytes that pass between processes as the text of an option. */
#ifndef EXEC_SCAN_PARTITION_TOKEN_H
#define EXEC_SCAN_PARTITION_TOKEN_H

#include "exec/scan/scan.h"

/* Adds to the list `name`. False if memory runs out. */
ROWMILL_MUST_CHECK bool partition_token_add(const rowmill_scan *scan, rowmill_options *options,
                                            const char *name, rowmill_text bytes);

/* `bytes` points into `decoded`. */
ROWMILL_MUST_CHECK rowmill_status partition_token_read(const rowmill_scan *scan, const char *name,
                                                       const char *digits, byte_buffer *decoded,
                                                       rowmill_text *bytes, rowmill_error *error);

rowmill_status partition_token_refuse(const char *name, rowmill_error *error);

#endif

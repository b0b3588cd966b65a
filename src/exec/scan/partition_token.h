/* A token is a partition or a survey as the text of an option, so that it can go to another
 * process. It is stamped with the library's version and the input's size, and refused if either
 * differs. */
#ifndef EXEC_SCAN_PARTITION_TOKEN_H
#define EXEC_SCAN_PARTITION_TOKEN_H

#include "exec/scan/scan.h"

/* The two functions that add a token to an option return false if memory runs out. */

/* Appends to `partition` the part of the input from one cursor to another. */
ROWMILL_MUST_CHECK bool partition_token_add(const rowmill_scan *scan, rowmill_options *options,
                                            const cursor *from, const cursor *until,
                                            bool is_from_guessed);
ROWMILL_MUST_CHECK rowmill_status partition_token_read(const rowmill_scan *scan, const char *token,
                                                       cursor *from, cursor *until,
                                                       bool *is_from_guessed, rowmill_error *error);

/* Appends to `survey` the schema of some part of the input, whether that part had records, and what
 * it left out. Reading adds those counts to `left_out`. */
ROWMILL_MUST_CHECK bool survey_token_add(const rowmill_scan *scan, rowmill_options *options,
                                         const table_schema *schema, bool has_records,
                                         const left_out_counts *left_out);
ROWMILL_MUST_CHECK rowmill_status survey_token_read(const rowmill_scan *scan, const char *token,
                                                    const table_schema **schema, bool *has_records,
                                                    left_out_counts *left_out,
                                                    rowmill_error *error);

#endif

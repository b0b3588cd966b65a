/* Writing rows to a folder for each value of `partition_by`.
 *
 * Rows may come in any order, and yet each partition should get one file with large row groups,
 * within `memory`. So each batch is sorted by partition and held. When too much is held, every
 * partition is emptied:
 *
 *     held rows ──▶ many?  yes ──▶ the partition's file, after any rows in the spool
 *                          no  ──▶ the spool
 *
 * At the end, all that is left goes to the files. Only the ordering thread calls the functions
 * here. They empty partitions on several threads, while the workers parse ahead. */
#ifndef EXEC_WRITE_PARTITION_WRITER_H
#define EXEC_WRITE_PARTITION_WRITER_H

#include "exec/write/table_writer.h"

typedef struct partition_writer partition_writer;

/* `table` stands for all the files. It has their options and their folder as its output, and gets
 * their layout, which cannot change, and the sum of their counts. Free `*writer` even if this
 * fails. */
ROWMILL_MUST_CHECK rowmill_status partition_writer_new(table_writer *table,
                                                       const struct ArrowSchema *arrow,
                                                       partition_writer **writer,
                                                       rowmill_error *error);

/* Accepts NULL. */
void partition_writer_free(partition_writer *writer);

/* The array stays the caller's. */
ROWMILL_MUST_CHECK rowmill_status partition_writer_append(partition_writer *writer,
                                                          const struct ArrowArray *array,
                                                          rowmill_error *error);

/* Completes every file, and lists what the user should know of the folders' names. */
ROWMILL_MUST_CHECK rowmill_status partition_writer_finish(partition_writer *writer,
                                                          warning_list *warnings,
                                                          rowmill_error *error);

#endif

/* The file of one related table, while it is being written. */
#ifndef EXEC_TABLES_TABLE_FILE_H
#define EXEC_TABLES_TABLE_FILE_H

#include "exec/write/table_writer.h"
#include "io/file/atomic_folder.h"
#include "table/related/layout.h"

/* One thread at a time uses it. */
typedef struct {
    char *table_name;
    byte_buffer path;
    const char *file_name; /* The end of `path`. */
    rowmill_output *output;
    write_options options; /* It borrows all but the list of bloom filters. */
    char *parent;
    table_writer writer;
    unsigned column_version; /* Of the table, when the writer got its schema. */
} table_file;

/* Free `*file` even if this fails. */
ROWMILL_MUST_CHECK rowmill_status table_file_new(const atomic_folder *folder,
                                                 const related_table *table, const char *extension,
                                                 const write_options *options, table_file **file,
                                                 rowmill_error *error);

/* Accepts NULL. */
void table_file_free(table_file *file);

/* Returns the column of this table that a name in `bloom_filters` means, or NULL. */
const char *table_find_column(const related_table *table, const char *name);

/* Moves the file to the table's columns in a new layout. It fails with ROWMILL_WIDENED if the rows
 * so far do not allow that. */
ROWMILL_MUST_CHECK rowmill_status table_file_set_schema(table_file *file,
                                                        const table_layout *layout,
                                                        const related_table *table,
                                                        const write_options *options,
                                                        rowmill_error *error);

#endif

/* The files that a folder still holds from before related tables are written into it.
 *
 * A table whose parent is replaced would join the wrong rows from then on, so it is removed. Only
 * Parquet files say who their parent is. Every other file stays. */
#ifndef IO_FILE_EARLIER_TABLES_H
#define IO_FILE_EARLIER_TABLES_H

#include "base/name_table.h"
#include "io/file/atomic_folder.h"

/* A zeroed struct is empty. */
typedef struct {
    ARRAY_OF(const char *) orphans; /* Their paths. */
    const char *other;              /* The name of one file with the extension that stays. */
    arena memory;
} earlier_tables;

/* `written` has the names of the new files, which all end in `extension`, in scope 0. It gains
 * those of the orphans. Free `earlier` even if this fails. */
ROWMILL_MUST_CHECK rowmill_status earlier_tables_find(earlier_tables *earlier,
                                                      const atomic_folder *folder,
                                                      const char *extension, name_table *written,
                                                      rowmill_error *error);

ROWMILL_MUST_CHECK rowmill_status earlier_tables_remove_orphans(const earlier_tables *earlier,
                                                                rowmill_error *error);
void earlier_tables_free(earlier_tables *earlier);

#endif

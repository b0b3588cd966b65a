/* What the rows of a file mean when it is read as related tables.
 *
 * Without the `rows` option, the tables start at the root, and the detected rows only say which
 * elements are records. With it, they start at the rows. In either case `split_by`, or a path with
 * several names, sends each row to a table of its own name. */
#ifndef ADAPTER_ROW_DETECTION_ROW_TABLES_H
#define ADAPTER_ROW_DETECTION_ROW_TABLES_H

#include "adapter/open_context.h"
#include "adapter/row_path.h"

/* It does not change after row_tables_init. */
typedef struct {
    bool is_on; /* If not, the file is read as one table, and the rest is zero. */
    bool starts_at_root;
    bool splits_by_name;
    bool wraps_rows;       /* Each row of the builder only wraps a row of some table. */
    bool is_document;      /* Each row of the builder is a whole document. */
    rowmill_text name;     /* The table of those rows that no name or value sends elsewhere. */
    rowmill_text split_by; /* Its parts may be joined by dots or by "__". It may be empty. */
    arena texts;
} row_tables;

/* How a format's rows lie in its files, unless the `rows` option says otherwise. */
typedef enum {
    ROWS_IN_DOCUMENT,
    ROW_IS_DOCUMENT,
    ROWS_IN_LISTED_ROOTS, /* The file is a list of top-level values, which hold the rows. */
    ROWS_ARE_LISTED
} row_place;

/* Also tells `opening` which table the builder's rows are. `rows` is read only if the option is
 * set. Free the struct even if this fails. */
ROWMILL_MUST_CHECK rowmill_status row_tables_init(row_tables *tables, rowmill_opening *opening,
                                                  tree_kind kind, const row_path *rows,
                                                  row_place place, rowmill_error *error);
void row_tables_free(row_tables *tables);

/* The same, for a format whose files are only a list of rows. */
ROWMILL_MUST_CHECK rowmill_status row_tables_init_listed(row_tables *tables,
                                                         rowmill_opening *opening,
                                                         rowmill_error *error);

/* `open` and `close` for such an adapter, if a row_tables is all that it needs to know. */
rowmill_status row_tables_open_format(rowmill_opening *opening, void **opened,
                                      rowmill_error *error);
void row_tables_close_format(void *tables);

/* Opens a row of the table that a value of `split_by` names, or of `home` if that value is empty.
 * Returns its struct, which the caller closes, or NULL if the row has failed. */
struct column *row_tables_open_row(rowmill_sink *sink, rowmill_text value, rowmill_text home);

/* Whether the next element belongs to some table, even if it is not a row. */
static inline bool row_tables_take_all(const row_tables *tables, size_t entered_count)
{
    return tables->is_on && (tables->starts_at_root || entered_count > 0);
}

/* Whether an element in this state is a root or holds the detected rows. It is then entered
 * whatever its size. */
static inline bool row_tables_enter(const row_tables *tables, size_t entered_count, row_state state)
{
    return tables->starts_at_root && !row_state_is_row(state) &&
           (row_state_may_hold_rows(state) || entered_count == 0);
}

/* If `path` starts with the part `name`, takes that and its joint off, and returns true. */
bool flat_path_take(rowmill_text *path, rowmill_text name);

#endif

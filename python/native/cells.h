/* Reading the cells of the Arrow arrays that the library makes, which have no offset. */
#ifndef NATIVE_CELLS_H
#define NATIVE_CELLS_H

#include "rowmill/common.h"

typedef enum {
    CELL_STRING,
    CELL_STRUCT,
    CELL_LIST,
    CELL_BOOL,
    CELL_SIGNED,
    CELL_UNSIGNED,
    CELL_FLOAT,
    CELL_DECIMAL,
    CELL_DATE,
    CELL_TIME,
    CELL_TIMESTAMP
} cell_kind;

/* An array with its format decoded. */
typedef struct cells {
    cell_kind kind;
    int width;  /* In bytes, of a value or an offset. */
    int digits; /* After the point, in a decimal or a time. */
    bool utc;
    rowmill_text name;
    const struct ArrowArray *array;
    struct cells *children; /* Members, the item of a list, or the dictionary of a string. */
    int64_t child_count;
} cells;

/* ROWMILL_MISUSE for a type that the library does not make. Close it on failure too. */
rowmill_status cells_open(cells *column, const struct ArrowSchema *schema,
                          const struct ArrowArray *array);
void cells_close(cells *column);

bool cell_is_null(const cells *column, int64_t row);

/* Where the items of list `row` start; those of `row + 1` start where they end. */
int64_t cell_offset(const cells *column, int64_t row);

rowmill_text cell_text(const cells *column, int64_t row);

/* Prints a cell that is no string, struct or list, in at most PRINT_CAPACITY bytes. */
char *cell_print(char *out, const cells *column, int64_t row);

/* Whether JSON needs quotes around what cell_print gives. */
bool cell_prints_as_string(const cells *column, int64_t row);

#endif

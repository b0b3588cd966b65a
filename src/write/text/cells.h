/* Reading and printing the cells of an Arrow batch.
 *
 * A `row` counts from an array's offset, and an `index` from the start of its buffers. The members
 * of a struct take the struct's index as their row. */
#ifndef WRITE_TEXT_CELLS_H
#define WRITE_TEXT_CELLS_H

#include <math.h>

#include "value/print.h"
#include "write/text/schema.h"

/* A field, together with the buffers of its array. */
typedef struct text_cells {
    text_field field;
    int64_t offset;
    const uint8_t *validity; /* NULL if there are no nulls. */
    const void *values;      /* Or the offsets of a list, or the indices into a dictionary. */
    struct text_cells *children;

    /* These are for strings, or for those of the dictionary. */
    const void *string_offsets; /* They start at the first string. */
    const char *chars;
    const char *chars_end;
    bool has_no_special_byte; /* If set, no string has a byte that the format quotes or escapes. */
} text_cells;

/* Returns NULL if memory runs out. */
text_cells *text_cells_new(const text_schema *schema, const struct ArrowArray *array,
                           arena *memory);

HOT_INLINE bool bit_at(const void *bits, int64_t index)
{
    return ((const uint8_t *)bits)[index >> 3] >> (index & 7) & 1;
}

HOT_INLINE bool cell_is_null(const text_cells *cells, int64_t index)
{
    return cells->validity != NULL && !bit_at(cells->validity, index);
}

HOT_INLINE int64_t cell_offset(const text_cells *cells, const void *offsets, int64_t index)
{
    return cells->field.is_large ? ((const int64_t *)offsets)[index]
                                 : ((const int32_t *)offsets)[index];
}

HOT_INLINE rowmill_text cell_string(const text_cells *cells, int64_t index)
{
    int64_t number = cells->field.is_dictionary ? ((const int32_t *)cells->values)[index]
                                                : index - cells->offset;
    return text_between(cells->chars + cell_offset(cells, cells->string_offsets, number),
                        cells->chars + cell_offset(cells, cells->string_offsets, number + 1));
}

/* Prints a cell that is no string, struct or list, in at most PRINT_CAPACITY bytes. */
char *cell_print(char *out, const text_cells *cells, int64_t index);

/* Whether JSON needs quotes around what cell_print gives. */
HOT_INLINE bool cell_prints_as_string(const text_cells *cells, int64_t index)
{
    switch (cells->field.type.id) {
    case TYPE_FLOAT32:
        return !isfinite(((const float *)cells->values)[index]);
    case TYPE_FLOAT64:
        return !isfinite(((const double *)cells->values)[index]);
    case TYPE_DATE:
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
        return true;
    default:
        return false;
    }
}

#endif

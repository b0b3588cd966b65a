/* Copying chosen rows of Arrow batches into one block of bytes.
 *
 * The block has no pointers, so it can go to a file and come back. It holds each array of the
 * schema in turn, parents first: its length, its count of nulls, and its buffers. The batches must
 * be as rowmill exports them, with no offset. */
#ifndef WRITE_SPLIT_PACKED_ROWS_H
#define WRITE_SPLIT_PACKED_ROWS_H

#include "base/buffer.h"

/* How the arrays of one field are laid out. It never changes, so threads share it. */
typedef struct array_shape {
    enum { SHAPE_FIXED, SHAPE_BITS, SHAPE_TEXT, SHAPE_DICTIONARY, SHAPE_LIST, SHAPE_STRUCT } kind;
    size_t width; /* Of a value or an offset. */
    struct array_shape *children;
    size_t child_count;
} array_shape;

/* Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool array_shape_init(array_shape *shape, const struct ArrowSchema *field,
                                         arena *memory);

/* Rows that follow each other in one of several arrays. */
typedef struct {
    int64_t first;
    int64_t count;
    size_t source; /* The index of the array. */
} row_run;

typedef struct {
    const struct ArrowArray **sources;
    size_t source_count;
    const row_run *runs;
    size_t run_count;
} row_choice;

/* Replaces the contents of `block` with the chosen rows, in the order of their runs. */
ROWMILL_MUST_CHECK rowmill_status rows_pack(const array_shape *shape, row_choice choice,
                                            byte_buffer *block, rowmill_error *error);

/* Returns an array that points into `block`, which is aligned to 8 bytes, or NULL if memory runs
 * out. It lasts as long as `block` and `memory` do, and is not released. */
const struct ArrowArray *rows_unpack(const array_shape *shape, const char *block, arena *memory);

#endif

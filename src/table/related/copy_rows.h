/* Building an Arrow array from single rows of others, for the few columns of related tables that
 * cannot be handed on as they are. It takes the types that rowmill exports, without an offset. */
#ifndef TABLE_RELATED_COPY_ROWS_H
#define TABLE_RELATED_COPY_ROWS_H

#include "base/compiler.h"
#include "base/slab_allocator.h"
#include "rowmill/common.h"

typedef struct array_copy array_copy;

/* Starts an empty array of this type. It returns NULL if memory runs out. The other functions
 * accept that, and remember any other failure, so that only array_copy_finish needs a check. */
array_copy *array_copy_new(const struct ArrowSchema *type);

/* Appends one row of `source`, or a null if that is NULL. The source must outlive the copy. */
void array_copy_add(array_copy *copy, const struct ArrowArray *source, int64_t row);

/* Adds the items of one row of a list to the last list of the copy. */
void array_copy_extend(array_copy *copy, const struct ArrowArray *source, int64_t row);

/* Frees the copy, and gives its array. */
ROWMILL_MUST_CHECK rowmill_status array_copy_finish(array_copy *copy, struct ArrowArray *array,
                                                    rowmill_error *error);

enum { INTEGER_SLACK = 8 };

/* Makes an array of int64 without nulls, and returns its values for the caller to fill.
 * INTEGER_SLACK more are writable. Returns NULL if memory runs out. */
int64_t *array_new_integers(int64_t length, slab_allocator *allocator, struct ArrowArray *array);

/* Makes a struct array without nulls. Its children are released ones, for the caller to replace.
 * Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool array_new_struct(int64_t length, size_t child_count,
                                         struct ArrowArray *array);

/* Releases the array unless it has been released or moved. */
static inline void array_drop(struct ArrowArray *array)
{
    if (array->release != NULL)
        array->release(array);
}

/* Releases `to`, and moves `from` there. */
static inline void array_move(struct ArrowArray *to, struct ArrowArray *from)
{
    array_drop(to);
    *to = *from;
    from->release = NULL;
}

static inline bool array_is_valid(const struct ArrowArray *array, int64_t row)
{
    const uint8_t *validity = array->buffers[0];
    return validity == NULL || (validity[row >> 3] >> (row & 7) & 1);
}

/* Returns the offset at which a row of a list or string starts. */
static inline int64_t array_offset_at(const struct ArrowArray *array, bool is_large, int64_t row)
{
    return is_large ? ((const int64_t *)array->buffers[1])[row]
                    : ((const int32_t *)array->buffers[1])[row];
}

#endif

/* Growable buffers, arrays and arenas. A zeroed struct is empty. A result of false or NULL means
 * that memory ran out. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include "base/text.h"

typedef struct {
    char *data;
    size_t size;
    size_t capacity;
} byte_buffer;

/* Makes room for `extra` more bytes. */
ROWMILL_MUST_CHECK bool buffer_reserve(byte_buffer *buffer, size_t extra);

/* Both write a zero byte after the data, which `size` does not count. */
ROWMILL_MUST_CHECK bool buffer_append(byte_buffer *buffer, const void *bytes, size_t size);
ROWMILL_MUST_CHECK ROWMILL_PRINTF(2, 3) bool buffer_print(byte_buffer *buffer, const char *pattern,
                                                          ...);

/* Moves the later bytes up. It writes no zero byte after them. */
void buffer_remove(byte_buffer *buffer, size_t at, size_t size);
void buffer_free(byte_buffer *buffer);

static inline rowmill_text buffer_text(const byte_buffer *buffer)
{
    return (rowmill_text){buffer->data != NULL ? buffer->data : "", buffer->size};
}

/* A growable array of any type. The owner frees `items`. */
#define ARRAY_OF(type)   \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Makes room for `extra` more items. */
#define ARRAY_RESERVE(array, extra)                                            \
    ((array)->count + (extra) <= (array)->capacity ||                          \
     array_grow(&(array)->items, &(array)->capacity, (array)->count + (extra), \
                sizeof(__typeof__((array)->items[0]))))

#define ARRAY_PUSH(array, ...) \
    (ARRAY_RESERVE(array, 1) && ((array)->items[(array)->count++] = (__VA_ARGS__), true))

ROWMILL_MUST_CHECK bool array_grow(void *items_pointer, size_t *capacity, size_t needed,
                                   size_t item_size);

/* An allocator whose allocations never move, and are all freed at once. */
typedef struct {
    struct arena_block *block;
    size_t used;
} arena;

/* The result is aligned to 8 bytes and is not zeroed. The ROWMILL_PADDING bytes after it may be
 * read. */
void *arena_allocate(arena *allocator, size_t size);

/* Returns a zero-terminated copy, whose `data` is NULL if memory runs out. */
rowmill_text arena_copy(arena *allocator, rowmill_text text);

/* Discards every allocation, but keeps the largest block for reuse. */
void arena_clear(arena *allocator);
void arena_free(arena *allocator);

#endif

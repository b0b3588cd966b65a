#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "rowmill/adapter.h"

bool array_grow(void *items_pointer, size_t *capacity, size_t needed, size_t item_size)
{
    size_t grown = MAX(needed, *capacity * 2 + 8);
    if (grown > SIZE_MAX / 2 / item_size)
        return false;
    void *items;
    memcpy(&items, items_pointer, sizeof items);
    items = realloc(items, grown * item_size);
    if (items == NULL)
        return false;
    memcpy(items_pointer, &items, sizeof items);
    *capacity = grown;
    return true;
}

bool buffer_reserve(byte_buffer *buffer, size_t extra)
{
    return extra <= buffer->capacity - buffer->size ||
           array_grow(&buffer->data, &buffer->capacity, buffer->size + extra, 1);
}

bool buffer_append(byte_buffer *buffer, const void *bytes, size_t size)
{
    if (!buffer_reserve(buffer, size + 1))
        return false;
    if (size > 0)
        memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return true;
}

bool buffer_print(byte_buffer *buffer, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    int size = vsnprintf(NULL, 0, pattern, arguments);
    va_end(arguments);
    if (size < 0 || !buffer_reserve(buffer, (size_t)size + 1))
        return false;
    va_start(arguments, pattern);
    (void)vsnprintf(buffer->data + buffer->size, (size_t)size + 1, pattern, arguments);
    va_end(arguments);
    buffer->size += (size_t)size;
    return true;
}

void buffer_remove(byte_buffer *buffer, size_t at, size_t size)
{
    buffer->size -= size;
    memmove(buffer->data + at, buffer->data + at + size, buffer->size - at);
}

void buffer_free(byte_buffer *buffer)
{
    free(buffer->data);
    *buffer = (byte_buffer){0};
}

struct arena_block {
    struct arena_block *older;
    size_t capacity;
    char bytes[];
};

void *arena_allocate(arena *allocator, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    struct arena_block *block = allocator->block;
    if (block == NULL || size > block->capacity - allocator->used) {
        size_t capacity = MAX(size, block == NULL ? 1024 : block->capacity * 2);
        block = malloc(sizeof *block + capacity + ROWMILL_PADDING);
        if (block == NULL)
            return NULL;
        *block = (struct arena_block){allocator->block, capacity};
        *allocator = (arena){block, 0};
    }
    allocator->used += size;
    return block->bytes + allocator->used - size;
}

rowmill_text arena_copy(arena *allocator, rowmill_text text)
{
    char *copy = arena_allocate(allocator, text.size + 1);
    if (copy == NULL)
        return (rowmill_text){NULL, 0};
    if (text.size > 0)
        memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return (rowmill_text){copy, text.size};
}

void arena_clear(arena *allocator)
{
    allocator->used = 0;
    while (allocator->block != NULL && allocator->block->older != NULL) {
        struct arena_block *older = allocator->block->older;
        allocator->block->older = older->older;
        free(older);
    }
}

void arena_free(arena *allocator)
{
    arena_clear(allocator);
    free(allocator->block);
    allocator->block = NULL;
}

#include "table/batch/arrow_append.h"

#include <assert.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/name_table.h"
#include "value/type.h"

typedef enum {
    LAYOUT_STRUCT,
    LAYOUT_LIST,
    LAYOUT_TEXT,
    LAYOUT_BITS,
    LAYOUT_FIXED,
    LAYOUT_DICTIONARY
} array_layout;

/* The private data of one node of the array. Each node owns its memory, because a consumer may move
 * a child out and release it later. */
typedef struct {
    array_layout layout;
    size_t width; /* Of a value, an index or an offset. */
    byte_buffer validity;
    byte_buffer values;
    byte_buffer chars;
    const void *buffers[3];
    struct ArrowArray *nodes; /* The children, or the dictionary. */
    size_t node_count;
    struct ArrowArray **children;

    /* Each batch has a dictionary of its own, so the texts are numbered again. */
    name_table indices;
    arena texts;
} growing_array;

static void release(struct ArrowArray *array)
{
    growing_array *self = array->private_data;
    for (size_t i = 0; i < self->node_count; i++)
        if (self->nodes[i].release != NULL)
            self->nodes[i].release(&self->nodes[i]);
    buffer_free(&self->validity);
    buffer_free(&self->values);
    buffer_free(&self->chars);
    free(self->nodes);
    free((void *)self->children);
    name_table_free(&self->indices);
    arena_free(&self->texts);
    free(self);
    array->release = NULL;
}

static void choose_layout(const struct ArrowSchema *schema, growing_array *self)
{
    const char *format = schema->format;
    if (format[0] == '+') {
        self->layout = format[1] == 's' ? LAYOUT_STRUCT : LAYOUT_LIST;
        self->width = format[1] == 'L' ? sizeof(int64_t) : sizeof(int32_t);
        return;
    }
    value_type type = {0};
    (void)type_from_arrow_format(format, &type);
    self->width = arrow_format_is_large(format) ? sizeof(int64_t) : type_width(type);
    if (schema->dictionary != NULL)
        self->layout = LAYOUT_DICTIONARY;
    else if (type_has_offsets(type))
        self->layout = LAYOUT_TEXT;
    else
        self->layout = type.id == TYPE_BOOL ? LAYOUT_BITS : LAYOUT_FIXED;
}

static void point_at_buffers(struct ArrowArray *array)
{
    growing_array *self = array->private_data;
    self->buffers[0] = array->null_count > 0 ? self->validity.data : NULL;
    self->buffers[1] = self->values.data;
    self->buffers[2] = self->chars.data != NULL ? self->chars.data : self->values.data;
}

bool arrow_array_start(const struct ArrowSchema *schema, struct ArrowArray *array)
{
    growing_array *self = calloc(1, sizeof *self);
    *array = (struct ArrowArray){0};
    if (self == NULL)
        return false;
    choose_layout(schema, self);
    size_t count = (size_t)schema->n_children + (schema->dictionary != NULL);
    self->nodes = calloc(count + 1, sizeof *self->nodes);
    self->children = calloc(count + 1, sizeof(struct ArrowArray *));
    *array = (struct ArrowArray){
        .n_buffers = self->layout == LAYOUT_STRUCT ? 1 : 2 + (self->layout == LAYOUT_TEXT),
        .buffers = self->buffers,
        .n_children = schema->n_children,
        .children = self->children,
        .dictionary = schema->dictionary != NULL ? self->nodes : NULL,
        .release = release,
        .private_data = self};
    if (self->nodes == NULL || self->children == NULL ||
        !buffer_append(&self->values, &(int64_t){0}, sizeof(int64_t)))
        return false;
    bool has_offsets = self->layout == LAYOUT_LIST || self->layout == LAYOUT_TEXT;
    self->values.size = has_offsets ? self->width : 0;
    point_at_buffers(array);
    self->node_count = count;
    for (size_t i = 0; i < count; i++) {
        self->children[i] = &self->nodes[i];
        if (!arrow_array_start(schema->dictionary != NULL ? schema->dictionary
                                                          : schema->children[i],
                               &self->nodes[i]))
            return false;
    }
    return true;
}

/* Returns up to eight bits, from `start` on. NULL stands for bits that are all set. */
static unsigned read_bits(const uint8_t *bits, int64_t start, unsigned count)
{
    unsigned mask = (1U << count) - 1;
    if (bits == NULL)
        return mask;
    unsigned shift = (unsigned)(start & 7);
    unsigned next = shift + count > 8 ? bits[start / 8 + 1] : 0U;
    return (bits[start / 8] | next << 8) >> shift & mask;
}

/* Appends to a bitmap of `length` bits. Returns how many of the new bits are set, or -1 if memory
 * runs out. */
static int64_t append_bits(byte_buffer *bitmap, int64_t length, const uint8_t *bits, int64_t start,
                           int64_t count)
{
    size_t size = (size_t)(length + count + 7) / 8;
    if (!buffer_reserve(bitmap, size - bitmap->size))
        return -1;
    bitmap->size = size;
    int64_t set = 0;
    for (int64_t done = 0; done < count;) {
        unsigned shift = (unsigned)((length + done) & 7);
        unsigned step = (unsigned)MIN(8 - shift, count - done);
        unsigned taken = read_bits(bits, start + done, step);
        uint8_t *byte = (uint8_t *)bitmap->data + (length + done) / 8;
        *byte = (uint8_t)((shift > 0 ? *byte : 0U) | taken << shift);
        set += __builtin_popcount(taken);
        done += step;
    }
    return set;
}

static int64_t offset_at(const void *offsets, size_t width, int64_t index)
{
    return width == sizeof(int64_t) ? ((const int64_t *)offsets)[index]
                                    : ((const int32_t *)offsets)[index];
}

/* Appends the offsets of lists or texts, and then their items or bytes. */
static rowmill_status append_runs(struct ArrowArray *array, const struct ArrowArray *from,
                                  int64_t start, int64_t count)
{
    growing_array *self = array->private_data;
    size_t width = self->width;
    int64_t first = offset_at(from->buffers[1], width, start);
    int64_t size = offset_at(from->buffers[1], width, start + count) - first;
    int64_t base = offset_at(self->values.data, width, array->length);
    if (width == sizeof(int32_t) && base + size > INT32_MAX)
        return ROWMILL_LIMIT_ERROR;
    if (!buffer_reserve(&self->values, (size_t)count * width))
        return ROWMILL_OUT_OF_MEMORY;
    void *out = self->values.data + self->values.size;
    self->values.size += (size_t)count * width;
    for (int64_t i = 0; i < count; i++) {
        int64_t end = offset_at(from->buffers[1], width, start + i + 1) - first + base;
        if (width == sizeof(int64_t))
            ((int64_t *)out)[i] = end;
        else
            ((int32_t *)out)[i] = (int32_t)end;
    }
    if (self->layout == LAYOUT_LIST)
        return arrow_array_append(self->nodes, from->children[0], first, size);
    return buffer_append(&self->chars, (const char *)from->buffers[2] + first, (size_t)size)
               ? ROWMILL_OK
               : ROWMILL_OUT_OF_MEMORY;
}

/* Finds the place in this array's dictionary of one entry of `dictionary`, adding it if need be. */
static rowmill_status find_index(growing_array *self, const struct ArrowArray *dictionary,
                                 int32_t entry, uint32_t *index)
{
    const int32_t *offset = (const int32_t *)dictionary->buffers[1] + entry;
    const char *chars = dictionary->buffers[2];
    rowmill_text text = text_between(chars + offset[0], chars + offset[1]);
    *index = name_table_find(&self->indices, 0, text);
    if (*index != NAME_NOT_FOUND)
        return ROWMILL_OK;
    *index = (uint32_t)self->nodes->length;
    text = arena_copy(&self->texts, text);
    if (text.data == NULL || !name_table_set(&self->indices, 0, text, *index))
        return ROWMILL_OUT_OF_MEMORY;
    return arrow_array_append(self->nodes, dictionary, entry, 1);
}

static rowmill_status append_indices(growing_array *self, const struct ArrowArray *from,
                                     int64_t start, int64_t count)
{
    for (int64_t at = start; at < start + count; at++) {
        uint32_t index = 0;
        rowmill_status status = read_bits(from->buffers[0], at, 1) == 0
                                    ? ROWMILL_OK
                                    : find_index(self, from->dictionary,
                                                 ((const int32_t *)from->buffers[1])[at], &index);
        if (status != ROWMILL_OK)
            return status;
        if (!buffer_append(&self->values, &index, sizeof index))
            return ROWMILL_OUT_OF_MEMORY;
    }
    return ROWMILL_OK;
}

static rowmill_status append_values(struct ArrowArray *array, const struct ArrowArray *from,
                                    int64_t start, int64_t count)
{
    growing_array *self = array->private_data;
    rowmill_status status = ROWMILL_OK;
    switch (self->layout) {
    case LAYOUT_STRUCT:
        for (size_t i = 0; i < self->node_count && status == ROWMILL_OK; i++)
            status = arrow_array_append(&self->nodes[i], from->children[i], start, count);
        return status;
    case LAYOUT_BITS:
        return append_bits(&self->values, array->length, from->buffers[1], start, count) >= 0
                   ? ROWMILL_OK
                   : ROWMILL_OUT_OF_MEMORY;
    case LAYOUT_FIXED:
        return buffer_append(&self->values,
                             (const char *)from->buffers[1] + (size_t)start * self->width,
                             (size_t)count * self->width)
                   ? ROWMILL_OK
                   : ROWMILL_OUT_OF_MEMORY;
    case LAYOUT_DICTIONARY:
        return append_indices(self, from, start, count);
    default:
        return append_runs(array, from, start, count);
    }
}

rowmill_status arrow_array_append(struct ArrowArray *array, const struct ArrowArray *from,
                                  int64_t start, int64_t count)
{
    assert(from->offset == 0 && start + count <= from->length);
    growing_array *self = array->private_data;
    if (count == 0)
        return ROWMILL_OK;
    int64_t valid = append_bits(&self->validity, array->length, from->buffers[0], start, count);
    rowmill_status status =
        valid >= 0 ? append_values(array, from, start, count) : ROWMILL_OUT_OF_MEMORY;
    array->length += count;
    array->null_count += count - valid;
    point_at_buffers(array);
    return status;
}

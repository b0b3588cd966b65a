#include "table/related/copy_rows.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/name_table.h"

enum { VALIDITY, VALUES, CHARS, BUFFER_COUNT };

/* What one array owns. Its children are arrays of their own, and its dictionary follows them. */
typedef struct {
    block blocks[BUFFER_COUNT];
    const void *buffers[BUFFER_COUNT];
    size_t inner_count;
    struct ArrowArray *inner;
    struct ArrowArray *pointers[];
} array_memory;

static void release_array(struct ArrowArray *array)
{
    array_memory *memory = array->private_data;
    for (size_t i = 0; i < memory->inner_count; i++)
        array_drop(&memory->inner[i]);
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        block_free(&memory->blocks[i]);
    free(memory);
    array->release = NULL;
}

bool array_new_struct(int64_t length, size_t child_count, struct ArrowArray *array)
{
    array_memory *memory = calloc(
        1, sizeof *memory + child_count * (sizeof(struct ArrowArray *) + sizeof *memory->inner));
    if (memory == NULL)
        return false;
    memory->inner_count = child_count;
    memory->inner = (struct ArrowArray *)(memory->pointers + child_count);
    for (size_t i = 0; i < child_count; i++)
        memory->pointers[i] = &memory->inner[i];
    *array = (struct ArrowArray){.length = length,
                                 .n_buffers = 1,
                                 .n_children = (int64_t)child_count,
                                 .buffers = memory->buffers,
                                 .children = memory->pointers,
                                 .release = release_array,
                                 .private_data = memory};
    return true;
}

int64_t *array_new_integers(int64_t length, slab_allocator *allocator, struct ArrowArray *array)
{
    if (!array_new_struct(length, 0, array))
        return NULL;
    block *values = &((array_memory *)array->private_data)->blocks[VALUES];
    if (!block_grow(values, allocator, (size_t)(length + INTEGER_SLACK) * sizeof(int64_t), 0)) {
        release_array(array);
        return NULL;
    }
    array->n_buffers = 2;
    array->buffers[VALUES] = values->data;
    return (int64_t *)(void *)values->data;
}

typedef enum { AS_FIXED, AS_BITS, AS_TEXT, AS_LIST, AS_STRUCT, AS_DICTIONARY } array_layout;

struct array_copy {
    array_layout layout;
    size_t width; /* Of a value or an offset. */
    int64_t length;
    int64_t null_count;
    int64_t extent; /* The last offset. */
    block blocks[BUFFER_COUNT];
    name_table distinct; /* From the texts of a dictionary to their indices. */
    rowmill_status status;
    size_t inner_count;
    array_copy *inner[]; /* The children, or the dictionary. */
};

static size_t width_of(const char *format)
{
    if (format[0] == '+')
        return format[1] == 'L' ? 8 : 4;
    if (format[0] == 't')
        return strcmp(format, "tdD") == 0 || (format[1] == 't' && strchr("sm", format[2])) ? 4 : 8;
    return strchr("cC", format[0])      ? 1
           : strchr("sS", format[0])    ? 2
           : strchr("iIfuz", format[0]) ? 4
           : format[0] == 'd'           ? 16
                                        : 8;
}

static array_layout layout_of(const struct ArrowSchema *type)
{
    if (type->dictionary != NULL)
        return AS_DICTIONARY;
    if (type->format[0] == '+')
        return type->format[1] == 's' ? AS_STRUCT : AS_LIST;
    return type->format[0] == 'b' ? AS_BITS : strchr("uUzZ", type->format[0]) ? AS_TEXT : AS_FIXED;
}

/* Returns the buffer with room for `size` bytes, which are zero where they are new, or NULL. */
static char *reserve(array_copy *copy, int buffer, size_t size)
{
    block *room = &copy->blocks[buffer];
    size_t old = room->capacity;
    if (size > old || room->data == NULL) {
        if (!block_grow(room, NULL, 2 * size + 64, old)) {
            copy->status = ROWMILL_OUT_OF_MEMORY;
            return NULL;
        }
        memset(room->data + old, 0, room->capacity - old);
    }
    return room->data;
}

array_copy *array_copy_new(const struct ArrowSchema *type)
{
    size_t count = type->dictionary != NULL ? 1 : (size_t)type->n_children;
    array_copy *copy = calloc(1, sizeof *copy + count * sizeof(array_copy *));
    if (copy == NULL)
        return NULL;
    copy->layout = layout_of(type);
    copy->width = width_of(type->format);
    copy->inner_count = count;
    for (size_t i = 0; i < count; i++)
        if ((copy->inner[i] = array_copy_new(type->dictionary != NULL ? type->dictionary
                                                                      : type->children[i])) == NULL)
            copy->status = ROWMILL_OUT_OF_MEMORY;
    return copy;
}

static void set_bit(array_copy *copy, int buffer, bool is_set)
{
    char *bits = reserve(copy, buffer, (size_t)copy->length / 8 + 1);
    if (bits != NULL)
        ((uint8_t *)bits)[copy->length / 8] |= (uint8_t)(is_set << (copy->length & 7));
}

/* `value` is at least as wide as the array's values. All supported machines are little-endian. */
static void set_value(array_copy *copy, int64_t index, const void *value)
{
    char *values = reserve(copy, VALUES, (size_t)(index + 1) * copy->width);
    if (values != NULL)
        memcpy(values + (size_t)index * copy->width, value, copy->width);
}

static rowmill_text text_at(const struct ArrowArray *source, bool is_large, int64_t row)
{
    const char *chars = source->buffers[CHARS];
    return text_between(chars + array_offset_at(source, is_large, row),
                        chars + array_offset_at(source, is_large, row + 1));
}

static void add_text(array_copy *copy, rowmill_text text)
{
    if (copy->width == 4 && (size_t)copy->extent + text.size > INT32_MAX) {
        copy->status = ROWMILL_LIMIT_ERROR;
        return;
    }
    char *chars = reserve(copy, CHARS, (size_t)copy->extent + text.size);
    if (chars != NULL)
        memcpy(chars + copy->extent, text.data, text.size);
    copy->extent += (int64_t)text.size;
}

static void add_items(array_copy *copy, const struct ArrowArray *source, int64_t row)
{
    int64_t end = array_offset_at(source, copy->width == 8, row + 1);
    for (int64_t item = array_offset_at(source, copy->width == 8, row); item < end; item++) {
        array_copy_add(copy->inner[0], source->children[0], item);
        copy->extent++;
    }
    if (copy->width == 4 && copy->extent > INT32_MAX)
        copy->status = ROWMILL_LIMIT_ERROR;
}

static uint32_t add_distinct(array_copy *copy, const struct ArrowArray *source, int64_t row)
{
    int32_t entry = ((const int32_t *)source->buffers[VALUES])[row];
    rowmill_text text = text_at(source->dictionary, false, entry);
    uint32_t index = name_table_find(&copy->distinct, 0, text);
    if (index != NAME_NOT_FOUND)
        return index;
    index = (uint32_t)copy->distinct.count;
    if (!name_table_set(&copy->distinct, 0, text, index))
        copy->status = ROWMILL_OUT_OF_MEMORY;
    array_copy_add(copy->inner[0], source->dictionary, entry);
    return index;
}

void array_copy_add(array_copy *copy, const struct ArrowArray *source, int64_t row)
{
    static const char ZEROS[16] = {0};
    if (copy == NULL || copy->status != ROWMILL_OK)
        return;
    bool is_valid = source != NULL && array_is_valid(source, row);
    const char *values = is_valid && copy->layout != AS_STRUCT ? source->buffers[VALUES] : NULL;
    set_bit(copy, VALIDITY, is_valid);
    switch (copy->layout) {
    case AS_FIXED:
        set_value(copy, copy->length, is_valid ? values + (size_t)row * copy->width : ZEROS);
        break;
    case AS_BITS:
        set_bit(copy, VALUES, is_valid && (values[row / 8] >> (row & 7) & 1));
        break;
    case AS_DICTIONARY:
        set_value(copy, copy->length, &(int64_t){is_valid ? add_distinct(copy, source, row) : 0});
        break;
    case AS_TEXT:
    case AS_LIST:
        if (is_valid && copy->layout == AS_TEXT)
            add_text(copy, text_at(source, copy->width == 8, row));
        else if (is_valid)
            add_items(copy, source, row);
        set_value(copy, copy->length + 1, &copy->extent);
        break;
    case AS_STRUCT:
        for (size_t i = 0; i < copy->inner_count; i++)
            array_copy_add(copy->inner[i], is_valid ? source->children[i] : NULL, row);
        break;
    }
    copy->null_count += !is_valid;
    copy->length++;
}

void array_copy_extend(array_copy *copy, const struct ArrowArray *source, int64_t row)
{
    if (copy == NULL || copy->status != ROWMILL_OK)
        return;
    add_items(copy, source, row);
    set_value(copy, copy->length, &copy->extent);
}

/* With a NULL array, it only frees the copy. */
static rowmill_status finish(array_copy *copy, struct ArrowArray *array)
{
    if (copy == NULL)
        return ROWMILL_OUT_OF_MEMORY;
    int buffer_count = copy->layout == AS_STRUCT ? 1 : copy->layout == AS_TEXT ? 3 : 2;
    for (int i = 0; i < buffer_count; i++)
        reserve(copy, i, 0);
    array_memory *memory = NULL;
    if (array != NULL && array_new_struct(copy->length, copy->inner_count, array)) {
        memory = array->private_data;
        array->null_count = copy->null_count;
        array->n_buffers = buffer_count;
        if (copy->layout == AS_DICTIONARY) {
            array->dictionary = memory->inner;
            array->n_children = 0;
        }
    }
    rowmill_status status = memory != NULL ? copy->status : ROWMILL_OUT_OF_MEMORY;
    for (size_t i = 0; i < BUFFER_COUNT; i++) {
        if (memory != NULL)
            memory->buffers[i] = (memory->blocks[i] = copy->blocks[i]).data;
        else
            block_free(&copy->blocks[i]);
    }
    for (size_t i = 0; i < copy->inner_count; i++) {
        rowmill_status inner = finish(copy->inner[i], memory != NULL ? &memory->inner[i] : NULL);
        status = status == ROWMILL_OK ? inner : status;
    }
    name_table_free(&copy->distinct);
    free(copy);
    return status;
}

rowmill_status array_copy_finish(array_copy *copy, struct ArrowArray *array, rowmill_error *error)
{
    *array = (struct ArrowArray){0};
    rowmill_status status = finish(copy, array);
    if (status == ROWMILL_OK)
        return status;
    array_drop(array);
    if (status == ROWMILL_OUT_OF_MEMORY)
        return error_out_of_memory(error);
    return rowmill_error_set(error, status,
                             "a carried or nested column outgrows the 2 GiB that one Arrow batch "
                             "holds (leave it out of carry and keep_nested)");
}

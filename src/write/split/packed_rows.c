/* Batches have dictionaries of their own, so a packed dictionary simply has an entry for each row.
 * The encoders find the distinct values anyway. */
#include "write/split/packed_rows.h"

#include <stdlib.h>

#include "base/error.h"
#include "value/type.h"

enum { VALIDITY, VALUES, CHARS, BUFFER_COUNT, ALIGNMENT = 8 };

typedef struct {
    int64_t length;
    int64_t null_count;
} array_header;

typedef struct {
    byte_buffer *block;
    arena scratch;
    bool is_too_long; /* Offsets of 32 bits have overflowed. Any other failure is of memory. */
} row_packer;

bool array_shape_init(array_shape *shape, const struct ArrowSchema *field, arena *memory)
{
    const char *format = field->format;
    bool is_large = arrow_format_is_large(format) || strcmp(format, "+L") == 0;
    *shape = (array_shape){.width = is_large ? sizeof(int64_t) : sizeof(int32_t),
                           .child_count = (size_t)field->n_children};
    value_type type;
    if (field->dictionary != NULL)
        shape->kind = SHAPE_DICTIONARY;
    else if (!type_from_arrow_format(format, &type))
        shape->kind = strcmp(format, "+s") == 0 ? SHAPE_STRUCT : SHAPE_LIST;
    else if (type_has_offsets(type))
        shape->kind = SHAPE_TEXT;
    else if (type.id == TYPE_BOOL)
        shape->kind = SHAPE_BITS;
    else
        shape->width = type_width(type);
    shape->children = arena_allocate(memory, shape->child_count * sizeof *shape);
    bool ok = shape->children != NULL;
    for (size_t i = 0; ok && i < shape->child_count; i++)
        ok = array_shape_init(&shape->children[i], field->children[i], memory);
    return ok;
}

static size_t aligned(size_t size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static size_t bitmap_size(int64_t length)
{
    return (size_t)(length + 7) / 8;
}

/* Returns room for `size` more bytes, which lasts until the next call, or NULL. */
static void *extend(row_packer *packer, size_t size)
{
    byte_buffer *block = packer->block;
    if (!buffer_reserve(block, aligned(size) + ALIGNMENT))
        return NULL;
    char *start = block->data + block->size;
    memset(start + size, 0, ALIGNMENT);
    block->size += aligned(size);
    return start;
}

HOT_INLINE int64_t offset_at(const void *offsets, size_t width, int64_t index)
{
    return width == sizeof(int64_t) ? ((const int64_t *)offsets)[index]
                                    : ((const int32_t *)offsets)[index];
}

HOT_INLINE void set_offset(void *offsets, size_t width, int64_t index, int64_t value)
{
    if (width == sizeof(int64_t))
        ((int64_t *)offsets)[index] = value;
    else
        ((int32_t *)offsets)[index] = (int32_t)value;
}

/* A missing bitmap has every bit set. */
HOT_INLINE unsigned bit_or_one(const uint8_t *bits, int64_t index)
{
    return bits == NULL || (bits[index >> 3] >> (index & 7) & 1);
}

/* Returns the number of clear bits, or -1 if memory runs out. */
static int64_t pack_bits(row_packer *packer, row_choice choice, int buffer, int64_t length)
{
    uint8_t *out = extend(packer, bitmap_size(length));
    if (out == NULL)
        return -1;
    int64_t at = 0;
    int64_t set_count = 0;
    unsigned byte = 0;
    for (const row_run *run = choice.runs; run < choice.runs + choice.run_count; run++) {
        const uint8_t *bits = choice.sources[run->source]->buffers[buffer];
        for (int64_t row = run->first; row < run->first + run->count; row++, at++) {
            unsigned bit = bit_or_one(bits, row);
            set_count += bit;
            byte = ((at & 7) == 0 ? 0 : byte) | bit << (at & 7);
            out[at >> 3] = (uint8_t)byte;
        }
    }
    return length - set_count;
}

/* The bitmap is left out if the chosen rows have no nulls. */
static bool pack_header(row_packer *packer, row_choice choice, int64_t length)
{
    size_t start = packer->block->size;
    if (extend(packer, sizeof(array_header)) == NULL)
        return false;
    bool has_nulls = false;
    for (size_t i = 0; i < choice.source_count; i++)
        has_nulls |= choice.sources[i]->null_count != 0;
    array_header header = {length, has_nulls ? pack_bits(packer, choice, VALIDITY, length) : 0};
    if (header.null_count == 0)
        packer->block->size = start + sizeof header;
    memcpy(packer->block->data + start, &header, sizeof header);
    return header.null_count >= 0;
}

/* Where rows alternate between partitions most runs have one row, which a constant width copies
 * without a call. */
HOT_INLINE void copy_values(char *out, row_choice choice, size_t width)
{
    for (const row_run *run = choice.runs; run < choice.runs + choice.run_count; run++) {
        const char *values = choice.sources[run->source]->buffers[VALUES];
        values += (size_t)run->first * width;
        if (run->count == 1)
            memcpy(out, values, width);
        else
            memcpy(out, values, (size_t)run->count * width);
        out += (size_t)run->count * width;
    }
}

static bool pack_values(row_packer *packer, row_choice choice, size_t width, int64_t length)
{
    char *out = extend(packer, (size_t)length * width);
    if (out == NULL)
        return false;
    if (width == sizeof(int64_t))
        copy_values(out, choice, sizeof(int64_t));
    else if (width == sizeof(int32_t))
        copy_values(out, choice, sizeof(int32_t));
    else
        copy_values(out, choice, width);
    return true;
}

/* Returns the last offset, or -1 on failure. */
static int64_t pack_offsets(row_packer *packer, row_choice choice, size_t width, int64_t length)
{
    void *out = extend(packer, (size_t)(length + 1) * width);
    if (out == NULL)
        return -1;
    int64_t at = 0;
    int64_t end = 0;
    set_offset(out, width, at++, 0);
    for (const row_run *run = choice.runs; run < choice.runs + choice.run_count; run++) {
        const void *offsets = choice.sources[run->source]->buffers[VALUES];
        int64_t shift = end - offset_at(offsets, width, run->first);
        for (int64_t row = run->first; row < run->first + run->count; row++) {
            end = offset_at(offsets, width, row + 1) + shift;
            set_offset(out, width, at++, end);
        }
    }
    packer->is_too_long = width == sizeof(int32_t) && end > INT32_MAX;
    return packer->is_too_long ? -1 : end;
}

/* Returns the characters or the items that a run of texts or lists has. */
HOT_INLINE row_run inner_run(row_choice choice, const row_run *run, size_t width)
{
    const void *offsets = choice.sources[run->source]->buffers[VALUES];
    int64_t first = offset_at(offsets, width, run->first);
    return (row_run){first, offset_at(offsets, width, run->first + run->count) - first,
                     run->source};
}

static bool pack_texts(row_packer *packer, row_choice choice, size_t width, int64_t length)
{
    int64_t size = pack_offsets(packer, choice, width, length);
    char *out = size >= 0 ? extend(packer, (size_t)size) : NULL;
    if (out == NULL)
        return false;
    for (const row_run *run = choice.runs; run < choice.runs + choice.run_count; run++) {
        row_run chars = inner_run(choice, run, width);
        const char *source = choice.sources[run->source]->buffers[CHARS];
        out = mempcpy(out, source + chars.first, (size_t)chars.count);
    }
    return true;
}

static rowmill_text dictionary_entry(const struct ArrowArray *array, int64_t row)
{
    if (!bit_or_one(array->buffers[VALIDITY], row))
        return TEXT("");
    int32_t index = ((const int32_t *)array->buffers[VALUES])[row];
    const int32_t *offsets = array->dictionary->buffers[VALUES];
    const char *chars = array->dictionary->buffers[CHARS];
    return text_between(chars + offsets[index], chars + offsets[index + 1]);
}

static bool pack_dictionary(row_packer *packer, row_choice choice, int64_t length)
{
    int32_t *indices = extend(packer, (size_t)length * sizeof *indices);
    if (indices == NULL)
        return false;
    for (int64_t i = 0; i < length; i++)
        indices[i] = (int32_t)i;
    int32_t *offsets = extend(packer, (size_t)(length + 1) * sizeof *offsets);
    if (offsets == NULL)
        return false;
    size_t size = 0;
    *offsets++ = 0;
    for (const row_run *run = choice.runs; run < choice.runs + choice.run_count; run++) {
        for (int64_t row = run->first; row < run->first + run->count; row++) {
            size += dictionary_entry(choice.sources[run->source], row).size;
            *offsets++ = (int32_t)size;
        }
    }
    packer->is_too_long = size > INT32_MAX;
    char *out = packer->is_too_long ? NULL : extend(packer, size);
    if (out == NULL)
        return false;
    for (const row_run *run = choice.runs; run < choice.runs + choice.run_count; run++) {
        for (int64_t row = run->first; row < run->first + run->count; row++) {
            rowmill_text entry = dictionary_entry(choice.sources[run->source], row);
            out = mempcpy(out, entry.data, entry.size);
        }
    }
    return true;
}

static bool pack_array(row_packer *packer, const array_shape *shape, row_choice choice,
                       int64_t length);

static bool pack_children(row_packer *packer, const array_shape *shape, row_choice choice,
                          int64_t length)
{
    const struct ArrowArray **parents = choice.sources;
    choice.sources =
        arena_allocate(&packer->scratch, choice.source_count * sizeof(struct ArrowArray *));
    bool ok = choice.sources != NULL;
    for (size_t child = 0; ok && child < shape->child_count; child++) {
        for (size_t i = 0; i < choice.source_count; i++)
            choice.sources[i] = parents[i]->children[child];
        ok = pack_array(packer, &shape->children[child], choice, length);
    }
    return ok;
}

static bool pack_lists(row_packer *packer, const array_shape *shape, row_choice choice,
                       int64_t length)
{
    int64_t item_count = pack_offsets(packer, choice, shape->width, length);
    row_run *items = item_count >= 0 ? malloc((choice.run_count + 1) * sizeof *items) : NULL;
    if (items == NULL)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < choice.run_count; i++) {
        items[count] = inner_run(choice, &choice.runs[i], shape->width);
        count += items[count].count > 0;
    }
    choice.runs = items;
    choice.run_count = count;
    bool ok = pack_children(packer, shape, choice, item_count);
    free(items);
    return ok;
}

static bool pack_array(row_packer *packer, const array_shape *shape, row_choice choice,
                       int64_t length)
{
    if (!pack_header(packer, choice, length))
        return false;
    switch (shape->kind) {
    case SHAPE_FIXED:
        return pack_values(packer, choice, shape->width, length);
    case SHAPE_BITS:
        return pack_bits(packer, choice, VALUES, length) >= 0;
    case SHAPE_TEXT:
        return pack_texts(packer, choice, shape->width, length);
    case SHAPE_DICTIONARY:
        return pack_dictionary(packer, choice, length);
    case SHAPE_LIST:
        return pack_lists(packer, shape, choice, length);
    case SHAPE_STRUCT:
        break;
    }
    return pack_children(packer, shape, choice, length);
}

rowmill_status rows_pack(const array_shape *shape, row_choice choice, byte_buffer *block,
                         rowmill_error *error)
{
    int64_t length = 0;
    for (size_t i = 0; i < choice.run_count; i++)
        length += choice.runs[i].count;
    row_packer packer = {.block = block};
    block->size = 0;
    bool ok = pack_array(&packer, shape, choice, length);
    arena_free(&packer.scratch);
    if (ok)
        return ROWMILL_OK;
    if (!packer.is_too_long)
        return error_out_of_memory(error);
    return rowmill_error_set(error, ROWMILL_LIMIT_ERROR,
                             "partition_by: a column has over 2 GiB in one batch (try a smaller "
                             "chunk_size)");
}

static const void *take_buffer(const char **block, size_t size)
{
    const char *start = *block;
    *block += aligned(size);
    return start;
}

static struct ArrowArray *new_array(array_header header, size_t child_count, arena *memory)
{
    struct ArrowArray *array =
        arena_allocate(memory, sizeof *array + (BUFFER_COUNT + child_count) * sizeof(void *));
    if (array == NULL)
        return NULL;
    const void **buffers = (const void **)(array + 1);
    buffers[VALIDITY] = NULL;
    *array = (struct ArrowArray){.length = header.length,
                                 .null_count = header.null_count,
                                 .n_buffers = 1,
                                 .n_children = (int64_t)child_count,
                                 .buffers = buffers,
                                 .children = (struct ArrowArray **)(buffers + BUFFER_COUNT)};
    return array;
}

static void add_buffer(struct ArrowArray *array, const char **block, size_t size)
{
    array->buffers[array->n_buffers++] = take_buffer(block, size);
}

static void add_texts(struct ArrowArray *array, const char **block, size_t width)
{
    add_buffer(array, block, (size_t)(array->length + 1) * width);
    add_buffer(array, block, (size_t)offset_at(array->buffers[VALUES], width, array->length));
}

static struct ArrowArray *unpack_array(const array_shape *shape, const char **block, arena *memory)
{
    const array_header *header = take_buffer(block, sizeof *header);
    struct ArrowArray *array = new_array(*header, shape->child_count, memory);
    if (array == NULL)
        return NULL;
    if (header->null_count > 0)
        array->buffers[VALIDITY] = take_buffer(block, bitmap_size(array->length));
    if (shape->kind == SHAPE_BITS)
        add_buffer(array, block, bitmap_size(array->length));
    else if (shape->kind == SHAPE_TEXT)
        add_texts(array, block, shape->width);
    else if (shape->kind != SHAPE_STRUCT)
        add_buffer(array, block,
                   (size_t)(array->length + (shape->kind == SHAPE_LIST)) * shape->width);
    if (shape->kind == SHAPE_DICTIONARY) {
        array->dictionary = new_array((array_header){array->length, 0}, 0, memory);
        if (array->dictionary == NULL)
            return NULL;
        add_texts(array->dictionary, block, sizeof(int32_t));
    }
    for (size_t i = 0; i < shape->child_count; i++)
        if ((array->children[i] = unpack_array(&shape->children[i], block, memory)) == NULL)
            return NULL;
    return array;
}

const struct ArrowArray *rows_unpack(const array_shape *shape, const char *block, arena *memory)
{
    return unpack_array(shape, &block, memory);
}

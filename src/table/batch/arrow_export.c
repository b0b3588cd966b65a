/* Handing schemas and batches over through the Arrow C data interface. */
#include <stdatomic.h>
#include <stdlib.h>

#include "table/batch/output_schema.h"

/* What the nodes of one export share. A consumer may move any child out and release it later. */
typedef struct {
    atomic_size_t nodes;
    arena memory;
    batch *rows;
    ARRAY_OF(void *) zeros;
} exported;

static exported *exported_new(batch *rows)
{
    exported *shared = calloc(1, sizeof *shared);
    if (shared != NULL)
        shared->rows = rows;
    return shared;
}

static void exported_leave(exported *shared)
{
    if (atomic_fetch_sub(&shared->nodes, 1) > 1)
        return;
    for (size_t i = 0; i < shared->zeros.count; i++)
        free(shared->zeros.items[i]);
    free(shared->zeros.items);
    batch_free(shared->rows);
    arena_free(&shared->memory);
    free(shared);
}

static void release_schema(struct ArrowSchema *schema)
{
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release != NULL)
            schema->children[i]->release(schema->children[i]);
    if (schema->dictionary != NULL && schema->dictionary->release != NULL)
        schema->dictionary->release(schema->dictionary);
    schema->release = NULL;
    exported_leave(schema->private_data);
}

static const char *format_of(const output_field *field, arena *memory)
{
    if (field->form == OUTPUT_STRUCT)
        return "+s";
    if (field->form == OUTPUT_LIST)
        return field->large ? "+L" : "+l";
    if (field->dictionary)
        return "i";
    if (field->large)
        return "U";
    const char *zone = field->time_zone != NULL ? field->time_zone : "";
    char *format = arena_allocate(memory, TYPE_TEXT_CAPACITY + strlen(zone));
    if (format == NULL)
        return NULL;
    value_type type = field->type;
    type.utc &= field->time_zone == NULL;
    type_arrow_format(type, format);
    memcpy(format + strlen(format), zone, strlen(zone) + 1);
    return format;
}

static bool fill_schema(exported *shared, const output_field *field, struct ArrowSchema *schema)
{
    arena *memory = &shared->memory;
    size_t count = field->member_count;
    struct ArrowSchema *nodes = arena_allocate(memory, (count + field->dictionary) * sizeof *nodes);
    *schema = (struct ArrowSchema){.format = format_of(field, memory),
                                   .name = arena_copy(memory, field->name).data,
                                   .flags = ARROW_FLAG_NULLABLE,
                                   .children =
                                       arena_allocate(memory, count * sizeof(struct ArrowSchema *)),
                                   .release = release_schema,
                                   .private_data = shared};
    shared->nodes++;
    if (nodes == NULL || schema->format == NULL || schema->name == NULL || schema->children == NULL)
        return false;
    for (size_t i = 0; i < count; i++) {
        schema->children[schema->n_children++] = &nodes[i];
        if (!fill_schema(shared, &field->members[i], &nodes[i]))
            return false;
    }
    if (!field->dictionary)
        return true;
    schema->dictionary = nodes;
    return fill_schema(shared, &(output_field){.name = TEXT("")}, nodes);
}

bool output_field_export(const output_field *field, struct ArrowSchema *schema)
{
    exported *shared = exported_new(NULL);
    if (shared == NULL)
        return false;
    if (fill_schema(shared, field, schema))
        return true;
    release_schema(schema);
    return false;
}

static void release_array(struct ArrowArray *array)
{
    for (int64_t i = 0; i < array->n_children; i++)
        if (array->children[i]->release != NULL)
            array->children[i]->release(array->children[i]);
    if (array->dictionary != NULL && array->dictionary->release != NULL)
        array->dictionary->release(array->dictionary);
    array->release = NULL;
    exported_leave(array->private_data);
}

/* Enough zero bytes for any buffer of `length` entries, aligned for any type. */
static void *zeros(exported *shared, int64_t length)
{
    void *bytes = calloc((size_t)length + 1, sizeof(scalar));
    if (bytes != NULL && ARRAY_PUSH(&shared->zeros, bytes))
        return bytes;
    free(bytes);
    return NULL;
}

static const void *widen_offsets(exported *shared, const batch_column *values)
{
    int64_t *offsets = zeros(shared, values->length);
    for (int64_t i = 1; offsets != NULL && i <= values->length; i++)
        offsets[i] = buffers_offsets(&values->entries)[i];
    return offsets;
}

static bool spell_empty_structs(exported *shared, const batch_column *values, const void **buffers)
{
    int32_t *offsets = zeros(shared, values->length);
    char *chars = zeros(shared, values->length);
    if (offsets == NULL || chars == NULL)
        return false;
    for (int64_t i = 0; i < values->length; i++) {
        chars[2 * i] = '{';
        chars[2 * i + 1] = '}';
        offsets[i + 1] = offsets[i] + 2 * buffers_is_valid(&values->entries, i);
    }
    buffers[1] = offsets;
    buffers[2] = chars;
    return true;
}

/* Fills the buffers from `values`, or with nulls if that is NULL. */
static bool fill_buffers(exported *shared, const output_field *field, const batch_column *values,
                         struct ArrowArray *array)
{
    const void **buffers = array->buffers;
    bool is_text =
        field->form != OUTPUT_LIST && field->type.id == TYPE_STRING && !field->dictionary;
    array->n_buffers = field->form == OUTPUT_STRUCT ? 1 : 2 + is_text;
    if (values == NULL || values->length == 0) {
        array->null_count = array->length;
        buffers[0] = buffers[1] = buffers[2] = zeros(shared, array->length);
        return buffers[0] != NULL;
    }
    array->null_count = values->null_count;
    buffers[0] = values->null_count > 0 ? values->entries.validity.data : NULL;
    if (field->form == OUTPUT_STRUCT)
        return true;
    if (field->form == OUTPUT_EMPTY_STRUCT)
        return spell_empty_structs(shared, values, buffers);
    buffers[1] = field->large ? widen_offsets(shared, values) : values->entries.values.data;
    buffers[2] = values->entries.chars.data != NULL ? values->entries.chars.data : buffers[1];
    return buffers[1] != NULL;
}

static const batch_column *batch_column_of(const exported *shared, const output_field *field)
{
    return field->slot == NO_SLOT ? NULL : shared->rows->by_slot[field->slot];
}

static bool fill_array(exported *shared, const output_field *field, const batch_column *values,
                       int64_t length, struct ArrowArray *array)
{
    arena *memory = &shared->memory;
    size_t count = field->member_count;
    struct ArrowArray *nodes = arena_allocate(memory, (count + field->dictionary) * sizeof *nodes);
    *array =
        (struct ArrowArray){.length = length,
                            .buffers = arena_allocate(memory, 3 * sizeof(const void *)),
                            .children = arena_allocate(memory, count * sizeof(struct ArrowArray *)),
                            .release = release_array,
                            .private_data = shared};
    shared->nodes++;
    if (nodes == NULL || array->buffers == NULL || array->children == NULL ||
        !fill_buffers(shared, field, values, array))
        return false;
    if (field->form == OUTPUT_LIST)
        length = values == NULL ? 0 : values->members[0].length;
    for (size_t i = 0; i < count; i++) {
        const output_field *member = &field->members[i];
        array->children[array->n_children++] = &nodes[i];
        if (!fill_array(shared, member, batch_column_of(shared, member), length, &nodes[i]))
            return false;
    }
    if (!field->dictionary)
        return true;
    batch_column words = {0};
    if (values != NULL)
        words = (batch_column){.entries = values->dictionary, .length = values->dictionary_length};
    array->dictionary = nodes;
    return fill_array(shared, &(output_field){0}, &words, words.length, nodes);
}

bool batch_export(batch *rows, const output_field *field, struct ArrowArray *array)
{
    exported *shared = exported_new(rows);
    if (shared == NULL) {
        batch_free(rows);
        return false;
    }
    if (fill_array(shared, field, batch_column_of(shared, field), rows->rows.length, array))
        return true;
    release_array(array);
    return false;
}

#include "table/batch/arrow_export.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/sparse_array.h"

/* The memory that all the nodes of one exported schema or array share. Arrow lets a consumer move
 * any child out and release it later, on any thread, so the nodes are counted. Nothing else changes
 * after the export. */
typedef struct {
    atomic_size_t nodes;
    arena memory;
    batch *rows;
    ARRAY_OF(void *) zeros;
    const void *shared_zeros; /* One of `zeros`, or NULL. */
    int64_t shared_length;
} export_owner;

static export_owner *export_owner_new(batch *rows)
{
    export_owner *owner = calloc(1, sizeof *owner);
    if (owner != NULL)
        owner->rows = rows;
    return owner;
}

static void export_owner_release(export_owner *owner)
{
    if (atomic_fetch_sub(&owner->nodes, 1) > 1)
        return;
    for (size_t i = 0; i < owner->zeros.count; i++)
        free(owner->zeros.items[i]);
    free(owner->zeros.items);
    batch_free(owner->rows);
    arena_free(&owner->memory);
    free(owner);
}

static void release_schema(struct ArrowSchema *schema)
{
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release != NULL)
            schema->children[i]->release(schema->children[i]);
    if (schema->dictionary != NULL && schema->dictionary->release != NULL)
        schema->dictionary->release(schema->dictionary);
    schema->release = NULL;
    export_owner_release(schema->private_data);
}

static const char *format_of(const output_field *field, arena *memory)
{
    if (field->form == OUTPUT_STRUCT)
        return "+s";
    if (field->form == OUTPUT_LIST)
        return field->is_map ? "+m" : field->large ? "+L" : "+l";
    if (field->dictionary)
        return "i";
    if (field->large)
        return type_large_arrow_format(field->type);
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

static bool fill_schema(export_owner *owner, const output_field *field, struct ArrowSchema *schema);

/* Arrow's map has one child, a struct of the key and the value. Only the value may be null. */
static bool fill_entries_schema(export_owner *owner, const output_field *map,
                                struct ArrowSchema *entries)
{
    output_field members[] = {{.name = TEXT("key")}, map->members[0]};
    output_field pair = {
        .name = TEXT("entries"), .form = OUTPUT_STRUCT, .members = members, .member_count = 2};
    if (!fill_schema(owner, &pair, entries))
        return false;
    entries->flags = entries->children[0]->flags = 0;
    return true;
}

static bool fill_schema(export_owner *owner, const output_field *field, struct ArrowSchema *schema)
{
    arena *memory = &owner->memory;
    size_t count = field->member_count;
    struct ArrowSchema *nodes = arena_allocate(memory, (count + field->dictionary) * sizeof *nodes);
    *schema = (struct ArrowSchema){.format = format_of(field, memory),
                                   .name = arena_copy(memory, field->name).data,
                                   .flags = ARROW_FLAG_NULLABLE,
                                   .children =
                                       arena_allocate(memory, count * sizeof(struct ArrowSchema *)),
                                   .release = release_schema,
                                   .private_data = owner};
    owner->nodes++;
    if (nodes == NULL || schema->format == NULL || schema->name == NULL || schema->children == NULL)
        return false;
    for (size_t i = 0; i < count; i++) {
        schema->children[schema->n_children++] = &nodes[i];
        if (field->is_map)
            return fill_entries_schema(owner, field, nodes);
        if (!fill_schema(owner, &field->members[i], &nodes[i]))
            return false;
    }
    if (!field->dictionary)
        return true;
    schema->dictionary = nodes;
    return fill_schema(owner, &(output_field){.name = TEXT("")}, nodes);
}

bool output_field_export(const output_field *field, struct ArrowSchema *schema)
{
    export_owner *owner = export_owner_new(NULL);
    if (owner == NULL)
        return false;
    if (fill_schema(owner, field, schema))
        return true;
    release_schema(schema);
    return false;
}

/* Metadata is the number of entries, and then each key and value after its size. */
bool exported_schema_set_metadata(struct ArrowSchema *schema, rowmill_text key, rowmill_text value)
{
    export_owner *owner = schema->private_data;
    const int32_t sizes[] = {1, (int32_t)key.size, (int32_t)value.size};
    char *at = arena_allocate(&owner->memory, sizeof sizes + key.size + value.size);
    if (at == NULL)
        return false;
    schema->metadata = at;
    at = mempcpy(mempcpy(at, sizes, 2 * sizeof *sizes), key.data, key.size);
    memcpy(mempcpy(at, &sizes[2], sizeof *sizes), value.data, value.size);
    return true;
}

static void release_array(struct ArrowArray *array)
{
    for (int64_t i = 0; i < array->n_children; i++)
        if (array->children[i]->release != NULL)
            array->children[i]->release(array->children[i]);
    if (array->dictionary != NULL && array->dictionary->release != NULL)
        array->dictionary->release(array->dictionary);
    array->release = NULL;
    export_owner_release(array->private_data);
}

/* Allocates enough zero bytes for any buffer of `length` entries, aligned for any type. */
static void *zeros(export_owner *owner, int64_t length)
{
    void *bytes = calloc((size_t)length + 1, sizeof(scalar));
    if (bytes != NULL && ARRAY_PUSH(&owner->zeros, bytes))
        return bytes;
    free(bytes);
    return NULL;
}

/* Does the same for buffers that are only read, so that all null columns can use the same bytes. */
static const void *shared_zeros(export_owner *owner, int64_t length)
{
    if (owner->shared_zeros == NULL || length > owner->shared_length) {
        owner->shared_zeros = zeros(owner, length);
        owner->shared_length = length;
    }
    return owner->shared_zeros;
}

static const void *widen_offsets(export_owner *owner, const batch_column *values)
{
    int64_t *offsets = zeros(owner, values->length);
    for (int64_t i = 1; offsets != NULL && i <= values->length; i++)
        offsets[i] = buffers_offsets(&values->entries)[i];
    return offsets;
}

static bool fill_empty_structs(export_owner *owner, const batch_column *values,
                               const void **buffers)
{
    int32_t *offsets = zeros(owner, values->length);
    char *chars = zeros(owner, values->length);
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
static bool fill_buffers(export_owner *owner, const output_field *field, const batch_column *values,
                         struct ArrowArray *array)
{
    const void **buffers = array->buffers;
    bool is_text =
        field->form != OUTPUT_LIST && type_has_offsets(field->type) && !field->dictionary;
    array->n_buffers = field->form == OUTPUT_STRUCT ? 1 : 2 + is_text;
    if (values == NULL || values->length == 0) {
        array->null_count = array->length;
        buffers[0] = buffers[1] = buffers[2] = shared_zeros(owner, array->length);
        return buffers[0] != NULL;
    }
    array->null_count = values->null_count;
    buffers[0] = values->null_count > 0 ? values->entries.validity.data : NULL;
    if (field->form == OUTPUT_STRUCT)
        return true;
    if (field->form == OUTPUT_EMPTY_STRUCT)
        return fill_empty_structs(owner, values, buffers);
    buffers[1] = field->large ? widen_offsets(owner, values) : values->entries.values.data;
    buffers[2] = values->entries.chars.data != NULL ? values->entries.chars.data : buffers[1];
    return buffers[1] != NULL;
}

static const batch_column *batch_column_of(const export_owner *owner, const output_field *field)
{
    return field->column_index == NO_COLUMN ? NULL : owner->rows->by_index[field->column_index];
}

/* Sets or clears the bits of the rows in which the column, which may be NULL, is not null. Returns
 * how many that changes. */
static int64_t mark_valid_rows(const batch_column *values, bool is_set, uint8_t *bits)
{
    int64_t changed = 0;
    for (int64_t i = 0; values != NULL && i < values->length; i++) {
        int64_t row = values->positions != NULL ? values->positions[i] : i;
        bool changes =
            buffers_is_valid(&values->entries, i) && (bits[row / 8] >> row % 8 & 1) != is_set;
        bits[row / 8] ^= (uint8_t)(changes << row % 8);
        changed += changes;
    }
    return changed;
}

/* Makes the column true in the rows that have the marked struct but none of its members. */
static bool fill_empty_marks(export_owner *owner, const output_field *field,
                             struct ArrowArray *array)
{
    uint8_t *bits = zeros(owner, array->length / 8);
    if (bits == NULL)
        return false;
    const output_field *marked = field->marked;
    array->n_buffers = 2;
    array->buffers[0] = array->buffers[1] = bits;
    array->null_count = array->length - mark_valid_rows(batch_column_of(owner, marked), true, bits);
    for (size_t i = 0; i < marked->member_count; i++)
        array->null_count +=
            mark_valid_rows(batch_column_of(owner, &marked->members[i]), false, bits);
    return true;
}

/* Starts an array without buffers or children. Returns room for `count` nodes below it, or NULL if
 * memory runs out. */
static struct ArrowArray *start_array(export_owner *owner, int64_t length, size_t count,
                                      struct ArrowArray *array)
{
    arena *memory = &owner->memory;
    *array = (struct ArrowArray){
        .length = length,
        .buffers = arena_allocate(memory, SPARSE_BUFFER_COUNT * sizeof(const void *)),
        .children = arena_allocate(memory, count * sizeof(struct ArrowArray *)),
        .release = release_array,
        .private_data = owner};
    owner->nodes++;
    return array->buffers != NULL && array->children != NULL
               ? arena_allocate(memory, count * sizeof *array)
               : NULL;
}

static bool fill_array(export_owner *owner, const output_field *field, const batch_column *values,
                       int64_t length, struct ArrowArray *array);

static bool fill_entries(export_owner *owner, const output_field *field, const batch_column *map,
                         int64_t length, struct ArrowArray *entries)
{
    struct ArrowArray *nodes = start_array(owner, length, 2, entries);
    if (nodes == NULL)
        return false;
    entries->buffers[entries->n_buffers++] = NULL;
    entries->children[entries->n_children++] = &nodes[0];
    if (!fill_array(owner, &(output_field){0}, map != NULL ? &map->members[1] : NULL, length,
                    &nodes[0]))
        return false;
    entries->children[entries->n_children++] = &nodes[1];
    return fill_array(owner, field->members, batch_column_of(owner, field->members), length,
                      &nodes[1]);
}

static bool fill_array(export_owner *owner, const output_field *field, const batch_column *values,
                       int64_t length, struct ArrowArray *array)
{
    size_t count = field->member_count;
    struct ArrowArray *nodes = start_array(owner, length, count + field->dictionary, array);
    if (nodes == NULL)
        return false;
    if (field->marked != NULL)
        return fill_empty_marks(owner, field, array);
    bool is_sparse = owner->rows->allows_sparse && !field->is_rest &&
                     (values == NULL || values->length == 0 || values->positions != NULL);
    if (is_sparse)
        array->length = values != NULL ? values->length : 0;
    if (!fill_buffers(owner, field, values, array))
        return false;
    if (is_sparse) {
        array->n_buffers = SPARSE_BUFFER_COUNT;
        array->buffers[POSITIONS_BUFFER] = values != NULL ? values->positions : NULL;
    }
    if (field->is_rest) {
        array->null_count = 0;
        array->buffers[0] = NULL;
    }
    if (field->form == OUTPUT_LIST)
        length = values == NULL ? 0 : values->members[0].length;
    for (size_t i = 0; i < count; i++) {
        const output_field *member = &field->members[i];
        array->children[array->n_children++] = &nodes[i];
        if (field->is_map)
            return fill_entries(owner, field, values, length, nodes);
        if (!fill_array(owner, member, batch_column_of(owner, member), length, &nodes[i]))
            return false;
    }
    if (!field->dictionary)
        return true;
    batch_column distinct = {0};
    if (values != NULL)
        distinct =
            (batch_column){.entries = values->dictionary, .length = values->dictionary_length};
    array->dictionary = nodes;
    return fill_array(owner, &(output_field){0}, &distinct, distinct.length, nodes);
}

bool batch_export(batch *rows, const output_field *field, struct ArrowArray *array)
{
    export_owner *owner = export_owner_new(rows);
    if (owner == NULL) {
        batch_free(rows);
        return false;
    }
    if (fill_array(owner, field, batch_column_of(owner, field), rows->rows.length, array))
        return true;
    release_array(array);
    return false;
}

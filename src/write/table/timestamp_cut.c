#include "write/table/timestamp_cut.h"

#include "base/sparse_array.h"
#include "write/field_flags.h"

static bool plan_column(time_unit unit, arena *memory, timestamp_cut *cut,
                        struct ArrowSchema *column)
{
    value_type type;
    if ((column->flags & FLAG_IS_DECLARED) != 0 || !type_from_arrow_format(column->format, &type) ||
        type.id != TYPE_TIMESTAMP || type.unit <= unit)
        return true;
    cut->is_needed = true;
    cut->divisor = 1;
    for (int finer = type.unit; finer > (int)unit; finer--)
        cut->divisor *= 1000;
    /* The format is "ts", a letter for the unit, a colon and the zone. */
    size_t size = strlen(column->format) + 1;
    char *format = arena_allocate(memory, size);
    if (format == NULL)
        return false;
    memcpy(format, column->format, size);
    format[2] = "smun"[unit];
    column->format = format;
    return true;
}

bool timestamp_cut_plan(const struct ArrowSchema *arrow, time_unit unit, arena *memory,
                        timestamp_cut *cut, struct ArrowSchema *result)
{
    *cut = (timestamp_cut){0};
    *result = *arrow;
    size_t count = (size_t)arrow->n_children;
    if (unit == UNIT_NANO)
        return true;
    if (count == 0)
        return plan_column(unit, memory, cut, result);
    if (strcmp(arrow->format, "+s") != 0)
        cut->offset_size = strcmp(arrow->format, "+L") == 0 ? sizeof(int64_t) : sizeof(int32_t);
    struct ArrowSchema *children = arena_allocate(memory, count * sizeof *children);
    result->children = arena_allocate(memory, count * sizeof(struct ArrowSchema *));
    cut->children = arena_allocate(memory, count * sizeof *cut);
    if (children == NULL || result->children == NULL || cut->children == NULL)
        return false;
    for (size_t i = 0; i < count; i++) {
        result->children[i] = &children[i];
        if (!timestamp_cut_plan(arrow->children[i], unit, memory, &cut->children[i], &children[i]))
            return false;
        cut->is_needed |= cut->children[i].is_needed;
    }
    return true;
}

/* The entries of an array that the batch uses, counted from the start of its buffers. */
typedef struct {
    int64_t first;
    int64_t end;
} entry_range;

/* Dropping digits makes a time earlier, so times before 1970 are rounded away from zero. */
static bool cut_column(int64_t divisor, entry_range range, arena *memory, struct ArrowArray *column,
                       int64_t *changed_count)
{
    const uint8_t *validity = column->null_count != 0 ? column->buffers[0] : NULL;
    const int64_t *ticks = column->buffers[1];
    int64_t *cut_ticks = arena_allocate(memory, (size_t)range.end * sizeof *cut_ticks);
    size_t size = (size_t)column->n_buffers * sizeof(const void *);
    const void **buffers = arena_allocate(memory, size);
    if (cut_ticks == NULL || buffers == NULL)
        return false;
    column->buffers = memcpy(buffers, column->buffers, size);
    for (int64_t i = range.first; i < range.end; i++) {
        int64_t remainder = ticks[i] % divisor;
        cut_ticks[i] = ticks[i] / divisor - (remainder < 0);
        *changed_count += remainder != 0 && (validity == NULL || (validity[i / 8] >> i % 8 & 1));
    }
    column->buffers[0] = validity;
    column->buffers[1] = cut_ticks;
    return true;
}

static int64_t list_offset(const timestamp_cut *cut, const struct ArrowArray *list, int64_t index)
{
    return cut->offset_size == sizeof(int64_t) ? ((const int64_t *)list->buffers[1])[index]
                                               : ((const int32_t *)list->buffers[1])[index];
}

/* `array` is a copy, whose pointers this replaces. */
static bool cut_field(const timestamp_cut *cut, entry_range rows, arena *memory,
                      struct ArrowArray *array, int64_t *changed_count)
{
    if (array_is_sparse(array))
        rows = (entry_range){0, array->length};
    if (!cut->is_needed || rows.first == rows.end)
        return true;
    entry_range range = {rows.first + array->offset, rows.end + array->offset};
    if (cut->divisor != 0)
        return cut_column(cut->divisor, range, memory, array, changed_count);
    if (cut->offset_size != 0)
        range =
            (entry_range){list_offset(cut, array, range.first), list_offset(cut, array, range.end)};
    size_t count = (size_t)array->n_children;
    struct ArrowArray **originals = array->children;
    struct ArrowArray *children = arena_allocate(memory, count * sizeof *children);
    array->children = arena_allocate(memory, count * sizeof(struct ArrowArray *));
    if (children == NULL || array->children == NULL)
        return false;
    for (size_t i = 0; i < count; i++) {
        children[i] = *originals[i];
        array->children[i] = &children[i];
        if (!cut_field(&cut->children[i], range, memory, &children[i], changed_count))
            return false;
    }
    return true;
}

bool timestamp_cut_apply(const timestamp_cut *cut, const struct ArrowArray *array, arena *memory,
                         struct ArrowArray *result, int64_t *changed_count)
{
    *result = *array;
    return cut_field(cut, (entry_range){0, array->length}, memory, result, changed_count);
}

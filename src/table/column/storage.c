/* All the columns of a scope have room for the same number of entries, scope->capacity. So one
 * check at the start of a row or list item covers every put in it, and only text needs a check of
 * its own.
 *
 * Growing a buffer may copy it. To avoid that, the first size of each buffer is predicted from what
 * the previous batch needed for each byte of input. */
#include "table/column/storage.h"

#include <assert.h>
#include <stdlib.h>

#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/name_index.h"
#include "table/column/sparse.h"

enum {
    FIRST_CAPACITY = 16,
    MIN_NEW_CELLS = 1 << 20,
    MAX_NEW_CELLS = 8 << 20,
    MAX_EXCESS_BYTES = 16 << 20
};

static slab_allocator *memory_of(const rowmill_builder *builder)
{
    return builder->state->settings.memory;
}

/* Predicts a size for this batch from a density, with enough margin that most batches never have to
 * grow. */
static size_t expected_size(const rowmill_builder *builder, float density)
{
    double size = (double)density * (double)builder->state->expected_input_bytes;
    return (size_t)MIN(size * 1.06 + 3 * __builtin_sqrt(size), (double)MAX_CHARS);
}

static size_t bytes_reserved(const column_buffers *entries)
{
    return entries->values.capacity + entries->chars.capacity;
}

static void count_bytes(rowmill_builder *builder, const column *field, size_t bytes_before)
{
    builder->state->bytes_reserved +=
        (int64_t)bytes_reserved(&field->entries) - (int64_t)bytes_before;
}

/* Counts the bytes that the column has gained, and marks the builder as full if they pass the
 * budget. */
static void note_growth(rowmill_builder *builder, const column *field, size_t bytes_before)
{
    struct builder_state *state = builder->state;
    count_bytes(builder, field, bytes_before);
    /* If single rows exceed the budget, a batch still takes several of them, within reason. */
    int64_t excess = state->bytes_reserved - state->settings.batch_bytes;
    bool is_worth_a_batch = builder->row->length + builder->extra_records >= FIRST_CAPACITY ||
                            excess > MAX_EXCESS_BYTES ||
                            bytes_reserved(&field->entries) > MAX_CHARS / 4;
    if (state->settings.batch_bytes > 0 && excess > 0 && is_worth_a_batch)
        state->is_full = builder->needs_slow_path = true;
}

static bool reserve_members(rowmill_builder *builder, column *parent, int64_t capacity)
{
    for (size_t i = 0; i < parent->members.count; i++) {
        column *member = parent->members.items[i];
        if (member->is_sparse && !parent->is_sparse_scope) {
            if (member->scope->capacity == 0 && !scope_grow(builder, member->scope))
                return false;
            continue;
        }
        size_t before = bytes_reserved(&member->entries);
        if (!buffers_reserve(&member->entries, memory_of(builder), member->scope->length, capacity))
            return false;
        note_growth(builder, member, before);
        if (member->form == FORM_STRUCT && !reserve_members(builder, member, capacity))
            return false;
    }
    return true;
}

void builder_count_new_column(rowmill_builder *builder, const column *parent)
{
    struct builder_state *state = builder->state;
    if (!state->settings.reads_input || state->settings.allows_sparse ||
        state->new_column_limit == NEW_COLUMNS_UNLIMITED ||
        parent->scope->capacity <= FIRST_CAPACITY)
        return;
    state->new_cells += parent->scope->capacity;
    if (state->new_cells <= MIN(MAX(state->settings.batch_bytes / 4, MIN_NEW_CELLS), MAX_NEW_CELLS))
        return;
    state->new_column_limit = NEW_COLUMNS_OVER_LIMIT;
    builder_fail(builder, NULL, ROWMILL_LIMIT_ERROR, "too many new columns for one batch");
}

bool scope_grow(rowmill_builder *builder, column *scope)
{
    assert(scope == builder->row || scope->form == FORM_LIST || scope->is_sparse_scope);
    int64_t expected = (int64_t)expected_size(builder, scope->entry_density);
    int64_t capacity = expected > scope->capacity ? expected : scope->capacity * 2;
    capacity = MIN(MAX(capacity, FIRST_CAPACITY), INT32_MAX);
    if (capacity <= scope->length) {
        builder_fail(builder, NULL, ROWMILL_LIMIT_ERROR,
                     "more rows or list items than one Arrow batch holds");
        return false;
    }
    if (!scope_choose_layouts(builder, scope) || !reserve_members(builder, scope, capacity) ||
        (scope->is_sparse_scope &&
         !buffers_reserve(&scope->entries, memory_of(builder), scope->length, capacity))) {
        builder_fail_out_of_memory(builder);
        return false;
    }
    scope->capacity = capacity;
    return true;
}

void column_replace_entries(rowmill_builder *builder, column *field, column_buffers empty)
{
    size_t before = bytes_reserved(&field->entries);
    buffers_free(&field->entries);
    field->entries = empty;
    const column *scope = field->scope;
    if (scope->capacity == 0)
        return;
    /* The open entry becomes null too, because its struct may already be closed. The first put to
     * an empty column takes the slow path, which marks the entry as valid again. */
    if (!buffers_reserve(&field->entries, memory_of(builder), 0, scope->capacity) ||
        !buffers_start_with_nulls(&field->entries, memory_of(builder),
                                  MIN(scope->length + 1, scope->capacity), scope->capacity)) {
        builder_fail_out_of_memory(builder);
        builder->state->is_broken = true;
    }
    /* This does not mark the builder as full. If each new column ended the batch, the room already
     * reserved in all the others would be wasted each time. */
    count_bytes(builder, field, before);
}

/* Resizes the written mask. Its last word starts with no members, so all its bits are spare. */
static bool resize_mask(rowmill_builder *builder, column *parent, size_t words)
{
    uint64_t *sparse = realloc(parent->sparse, words * sizeof *sparse);
    if (sparse != NULL)
        parent->sparse = sparse;
    uint64_t *mask = sparse != NULL ? realloc(parent->written, words * sizeof *mask) : NULL;
    if (mask == NULL) {
        builder_fail_out_of_memory(builder);
        builder->state->is_broken = true;
        return false;
    }
    parent->written = mask;
    parent->written_words = words;
    parent->spare_bits = mask[words - 1] = UINT64_MAX;
    parent->has_plain_mask = words == 1;
    sparse[words - 1] = 0;
    for (size_t i = 0; i < parent->members.count; i++)
        parent->members.items[i]->written_word = &mask[i / 64];
    return true;
}

bool column_clear_members(rowmill_builder *builder, column *parent)
{
    parent->members.count = 0;
    parent->sparse_count = 0;
    return resize_mask(builder, parent, 1);
}

bool column_add_member(rowmill_builder *builder, column *parent, column *member)
{
    size_t index = parent->members.count;
    if (!ARRAY_RESERVE(&parent->members, 1)) {
        builder_fail_out_of_memory(builder);
        builder->state->is_broken = true;
        return false;
    }
    if (parent->form == FORM_STRUCT) {
        if (index == parent->written_words * 64 &&
            !resize_mask(builder, parent, parent->written_words + 1))
            return false;
        member->written_word = &parent->written[index / 64];
        member->written_bit = (uint64_t)1 << (index % 64);
        *member->written_word &= ~member->written_bit;
        parent->spare_bits &= ~member->written_bit;
    }
    parent->members.items[parent->members.count++] = member;
    if (column_choose_first_layout(builder, member))
        return true;
    builder_fail_out_of_memory(builder);
    builder->state->is_broken = true;
    return false;
}

COLD static bool allow_nulls(rowmill_builder *builder, column *field)
{
    if (buffers_allow_nulls(&field->entries, memory_of(builder), field->scope->capacity))
        return true;
    builder_fail_out_of_memory(builder);
    return false;
}

static void store_null_members(rowmill_builder *builder, const column *parent)
{
    for (size_t word = 0; word < parent->written_words; word++) {
        uint64_t spare = word + 1 == parent->written_words ? parent->spare_bits : 0;
        for (uint64_t dense = ~(parent->sparse[word] | spare); dense != 0; dense &= dense - 1)
            column_store_null(builder, parent->members.items[word * 64 + lowest_bit(dense)]);
    }
}

HOT_INLINE void store_null(rowmill_builder *builder, column *field, int64_t index)
{
    if (UNLIKELY(field->entries.validity.data == NULL) && !allow_nulls(builder, field))
        return;
    buffers_store_null(&field->entries, index);
    if (field->form == FORM_STRUCT)
        store_null_members(builder, field);
}

void column_store_null(rowmill_builder *builder, column *field)
{
    store_null(builder, field, field->scope->length);
}

static void clear_mask(column *parent)
{
    for (size_t word = 0; word + 1 < parent->written_words; word++)
        parent->written[word] = 0;
    parent->written[parent->written_words - 1] = parent->spare_bits;
}

HOT_INLINE void keep_sparse_entry(rowmill_builder *builder, column *scope)
{
    scope_positions(scope)[scope->length++] = (int32_t)scope->scope->length;
    if (UNLIKELY(scope->length == scope->capacity))
        scope_grow(builder, scope);
}

static __attribute__((noinline)) void fill_any_missing(rowmill_builder *builder, column *parent)
{
    if (UNLIKELY(builder_has_failed(builder)))
        return;
    int64_t index = parent->scope->length;
    column **members = parent->members.items;
    size_t words = parent->written_words;
    /* Visit only the bits that need work, so that a row costs what is unusual about it. */
    for (size_t word = 0; word < words; word++) {
        uint64_t written = parent->written[word];
        uint64_t sparse = parent->sparse[word];
        for (uint64_t missing = ~(written | sparse); missing != 0; missing &= missing - 1) {
            column *member = members[word * 64 + lowest_bit(missing)];
            member->absences++;
            store_null(builder, member, index);
        }
        for (sparse &= written; sparse != 0; sparse &= sparse - 1)
            keep_sparse_entry(builder, members[word * 64 + lowest_bit(sparse)]->scope);
        parent->written[word] = word + 1 == words ? parent->spare_bits : 0;
    }
}

/* Most rows lack only a few plain members that have had nulls before. This loop takes those without
 * a call, and so without saving registers. */
void builder_fill_missing(rowmill_builder *builder, column *parent)
{
    if (LIKELY(parent->has_plain_mask && !builder_has_failed(builder))) {
        int64_t index = parent->scope->length;
        uint64_t missing = ~parent->written[0];
        for (; missing != 0; missing &= missing - 1) {
            column *member = parent->members.items[lowest_bit(missing)];
            if (UNLIKELY(member->entries.validity.data == NULL || member->form == FORM_STRUCT))
                break;
            member->absences++;
            buffers_store_null(&member->entries, index);
        }
        if (LIKELY(missing == 0)) {
            parent->written[0] = parent->spare_bits;
            return;
        }
        parent->written[0] = ~missing;
    }
    fill_any_missing(builder, parent);
}

void column_store_string(rowmill_builder *builder, column *field, rowmill_text text)
{
    int64_t index = field->scope->length;
    if ((size_t)buffers_extent(&field->entries, index) + text.size > MAX_CHARS) {
        builder_fail(builder, field, ROWMILL_LIMIT_ERROR,
                     "more text than the 2 GiB that a column of one Arrow batch holds");
        return;
    }
    size_t before = bytes_reserved(&field->entries);
    size_t expected = expected_size(builder, field->char_density);
    if (!buffers_store_text(&field->entries, memory_of(builder), index, text, expected))
        builder_fail_out_of_memory(builder);
    else if (bytes_reserved(&field->entries) != before)
        note_growth(builder, field, before);
}

/* Undoes the entries from a position in the outer scope up to and including the open one. Values
 * need no erasing, since the next put overwrites them. Only validity bits, masks and the lengths of
 * lists are reset. */
static void rewind_from(column *field, int64_t position)
{
    column *scope = field->scope;
    int64_t from = column_index_at(field, position);
    if (from >= scope->capacity)
        return;
    buffers_mark_valid(&field->entries, from, MIN(scope->length + 1, scope->capacity));
    if (field->form == FORM_STRUCT) {
        clear_mask(field);
        for (size_t i = 0; i < field->members.count; i++)
            rewind_from(field->members.items[i], position);
    } else if (field->form == FORM_LIST) {
        int64_t first_item = buffers_offsets(&field->entries)[from];
        rewind_from(field->members.items[0], first_item);
        field->length = first_item;
    }
    if (field->is_sparse)
        scope->length = from;
}

void column_rewind(column *field)
{
    rewind_from(field, column_outer_scope(field)->length);
}

void list_truncate(column *list, int64_t item_count)
{
    rewind_from(list->members.items[0], item_count);
    list->length = item_count;
    int32_t *offset = buffers_offsets(&list->entries) + list->scope->length;
    offset[1] = (int32_t)item_count;
    if (list->repeats && offset[0] == item_count)
        *list->written_word &= ~list->written_bit;
}

void builder_rewind_sparse_row(rowmill_builder *builder)
{
    column *row = builder->row;
    for (size_t word = 0; word < row->written_words; word++) {
        uint64_t spare = word + 1 == row->written_words ? row->spare_bits : 0;
        for (uint64_t written = row->written[word] & ~spare; written != 0; written &= written - 1)
            column_rewind(row->members.items[word * 64 + lowest_bit(written)]);
    }
    clear_mask(row);
    builder->state->rows_removed++;
}

/* Between rows, exactly the spare bits of a written mask are set. */
static bool mask_is_sound(const column *parent)
{
    size_t count = parent->members.count;
    if (parent->written_words != MAX(1, (count + 63) / 64))
        return false;
    for (size_t bit = 0; bit < parent->written_words * 64; bit++)
        if ((parent->written[bit / 64] >> (bit % 64) & 1) != (bit >= count) ||
            (parent->sparse[bit / 64] >> (bit % 64) & 1) !=
                (bit < count && parent->members.items[bit]->is_sparse))
            return false;
    return true;
}

/* A sparse column has no entry past those of its outer scope, and has room for the open one. */
static bool own_scope_is_sound(const column *member)
{
    const column *scope = member->own_scope;
    return scope->scope == column_outer_scope(member->parent) &&
           column_index_at(member, scope->scope->length) == scope->length &&
           (member->parent->scope->capacity == 0 || scope->length < scope->capacity);
}

static bool members_are_sound(const rowmill_builder *builder, const column *parent)
{
    if (parent->form == FORM_STRUCT && !mask_is_sound(parent))
        return false;
    for (size_t i = 0; i < parent->members.count; i++) {
        const column *member = parent->members.items[i];
        const column *scope = parent->form == FORM_LIST ? parent : parent->scope;
        if (member->is_sparse && !own_scope_is_sound(member))
            return false;
        scope = member->is_sparse ? member->own_scope : scope;
        const column *named = member->repeats ? member->members.items[0] : member;
        size_t room = (size_t)scope->capacity * member->entries.width;
        if (member->parent != parent || member->scope != scope || scope->length > scope->capacity ||
            member->entries.values.capacity < room || !members_are_sound(builder, member))
            return false;
        if (member->form == FORM_LIST &&
            buffers_extent(&member->entries, scope->length) != member->length)
            return false;
        if (parent->form == FORM_STRUCT && !builder->state->changes.renamed_field &&
            builder_find_member(builder, parent, member->resolved.name) != named)
            return false;
    }
    return true;
}

bool builder_is_sound(const rowmill_builder *builder)
{
    return builder->state->is_broken || members_are_sound(builder, builder->row);
}

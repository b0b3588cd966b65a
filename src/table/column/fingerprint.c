#include "table/column/fingerprint.h"

#include "table/column/sparse.h"

/* One step of FNV-1a, with a shift that carries the high bits down. */
static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x100000001B3U;
    return hash ^ hash >> 32;
}

static uint64_t mix_bytes(uint64_t hash, rowmill_text bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        hash = mix(hash, (unsigned char)bytes.data[i]);
    return mix(hash, bytes.size);
}

static uint64_t mix_entry(uint64_t hash, const column *field, int64_t index);

/* A sparse member of a struct that has been closed has kept its entry, if it has one. */
static uint64_t mix_member(uint64_t hash, const column *member, int64_t parent_index)
{
    if (!member->is_sparse)
        return mix_entry(hash, member, parent_index);
    const column *parent = member->parent;
    int64_t position = parent_index == parent->scope->length
                           ? column_outer_scope(parent)->length
                           : column_position(parent, parent_index);
    int64_t index = column_index_at(member, position);
    return index < member->scope->length && column_position(member, index) == position
               ? mix_entry(hash, member, index)
               : hash;
}

static uint64_t mix_entry(uint64_t hash, const column *field, int64_t index)
{
    const column_buffers *entries = &field->entries;
    if (!buffers_is_valid(entries, index))
        return hash;
    hash = mix(hash, field->slot);
    if (field->form == FORM_STRUCT) {
        for (size_t i = 0; i < field->members.count; i++)
            hash = mix_member(hash, field->members.items[i], index);
        return hash;
    }
    if (field->form == FORM_LIST) {
        const int32_t *offset = buffers_offsets(entries) + index;
        for (int64_t item = offset[0]; item < offset[1]; item++)
            for (size_t i = 0; i < field->members.count; i++)
                hash = mix_entry(mix(hash, 0), field->members.items[i], item);
        return hash;
    }
    return mix_bytes(
        hash, entries->has_offsets
                  ? buffers_text(entries, index)
                  : (rowmill_text){entries->values.data + index * entries->width, entries->width});
}

uint64_t column_fingerprint(const column *field)
{
    return mix_entry(0xCBF29CE484222325U, field, field->scope->length);
}

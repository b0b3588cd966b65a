#include "adapter/left_out.h"

#include <stdlib.h>

/* A path reaches users as a C string in UTF-8, but its names may come from unchecked input. */
static bool can_be_reported(rowmill_text path)
{
    return path.size > 0 && path.size <= MAX_LEFT_OUT_PATH_SIZE &&
           memchr(path.data, '\0', path.size) == NULL && text_find_invalid_utf8(path) == path.size;
}

left_out_path *left_out_find(left_out_counts *counts, rowmill_text path)
{
    uint32_t index = name_table_find(&counts->by_path, 0, path);
    if (index != NAME_NOT_FOUND)
        return &counts->paths.items[index];
    if (!can_be_reported(path))
        return left_out_find(counts, OTHER_PATHS);
    path = arena_copy(&counts->memory, path);
    if (path.data == NULL || !ARRAY_RESERVE(&counts->paths, 1) ||
        !name_table_set(&counts->by_path, 0, path, (uint32_t)counts->paths.count))
        return NULL;
    left_out_path *entry = &counts->paths.items[counts->paths.count++];
    *entry = (left_out_path){.path = path};
    return entry;
}

static bool has_path(const left_out_counts *counts, rowmill_text path)
{
    return name_table_find(&counts->by_path, 0, path) != NAME_NOT_FOUND;
}

static bool add_entry(left_out_counts *sum, const left_out_path *added, size_t max_paths,
                      const char *file)
{
    if (added->count == 0)
        return true;
    bool has_place =
        sum->paths.count - has_path(sum, OTHER_PATHS) < max_paths || has_path(sum, added->path);
    left_out_path *entry = left_out_find(sum, has_place ? added->path : OTHER_PATHS);
    if (entry == NULL)
        return false;
    left_out_count(entry, added->count - added->unexpected_count, true, NULL);
    if (added->unexpected_count > 0)
        left_out_count(entry, added->unexpected_count, false,
                       added->file != NULL ? added->file : file);
    return true;
}

bool left_out_add_all(left_out_counts *sum, const left_out_counts *more, size_t max_paths,
                      const char *file)
{
    for (size_t i = 0; i < more->paths.count; i++)
        if (!add_entry(sum, &more->paths.items[i], max_paths, file))
            return false;
    return true;
}

/* The bytes are the number of entries, and then each entry followed by its path and its file. */
typedef struct {
    int64_t count;
    int64_t unexpected_count;
    uint32_t path_size;
    uint32_t file_size;
} stored_entry;

bool left_out_serialize(const left_out_counts *counts, byte_buffer *bytes)
{
    uint32_t entry_count = (uint32_t)counts->paths.count;
    bool ok = buffer_append(bytes, &entry_count, sizeof entry_count);
    for (size_t i = 0; ok && i < entry_count; i++) {
        const left_out_path *entry = &counts->paths.items[i];
        rowmill_text file = text_of(entry->file != NULL ? entry->file : "");
        stored_entry stored = {entry->count, entry->unexpected_count, (uint32_t)entry->path.size,
                               (uint32_t)file.size};
        ok = buffer_append(bytes, &stored, sizeof stored) &&
             buffer_append(bytes, entry->path.data, entry->path.size) &&
             buffer_append(bytes, file.data, file.size);
    }
    return ok;
}

rowmill_status left_out_deserialize(rowmill_text *bytes, left_out_counts *sum)
{
    /* No input has this many values, and many such counts can be added without overflow. */
    const int64_t max_count = (int64_t)1 << 48;
    uint32_t entry_count = 0;
    if (!text_take(bytes, &entry_count, sizeof entry_count))
        return ROWMILL_PLAN_ERROR;
    for (; entry_count > 0; entry_count--) {
        stored_entry stored;
        if (!text_take(bytes, &stored, sizeof stored) || stored.unexpected_count < 0 ||
            stored.count < stored.unexpected_count || stored.count > max_count ||
            (uint64_t)stored.path_size + stored.file_size > bytes->size)
            return ROWMILL_PLAN_ERROR;
        left_out_path entry = {.path = text_take_text(bytes, stored.path_size),
                               .count = stored.count,
                               .unexpected_count = stored.unexpected_count};
        entry.file = arena_copy(&sum->memory, text_take_text(bytes, stored.file_size)).data;
        if (entry.file == NULL || !add_entry(sum, &entry, MAX_LEFT_OUT_PATHS, NULL))
            return ROWMILL_OUT_OF_MEMORY;
    }
    return ROWMILL_OK;
}

bool left_out_has_unexpected(const left_out_counts *counts)
{
    for (size_t i = 0; i < counts->paths.count; i++)
        if (counts->paths.items[i].unexpected_count > 0)
            return true;
    return false;
}

void left_out_reset(left_out_counts *counts)
{
    for (size_t i = 0; i < counts->paths.count; i++)
        counts->paths.items[i] = (left_out_path){.path = counts->paths.items[i].path};
}

void left_out_free(left_out_counts *counts)
{
    free(counts->paths.items);
    name_table_free(&counts->by_path);
    arena_free(&counts->memory);
    *counts = (left_out_counts){0};
}

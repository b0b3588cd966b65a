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

bool left_out_add_all(left_out_counts *sum, const left_out_counts *more, size_t max_paths,
                      const char *file)
{
    for (size_t i = 0; i < more->paths.count; i++) {
        const left_out_path *added = &more->paths.items[i];
        if (added->count == 0)
            continue;
        bool has_place =
            sum->paths.count - has_path(sum, OTHER_PATHS) < max_paths || has_path(sum, added->path);
        left_out_path *entry = left_out_find(sum, has_place ? added->path : OTHER_PATHS);
        if (entry == NULL)
            return false;
        left_out_count(entry, added->count - added->unexpected_count, true, NULL);
        if (added->unexpected_count > 0)
            left_out_count(entry, added->unexpected_count, false,
                           added->file != NULL ? added->file : file);
    }
    return true;
}

void left_out_free(left_out_counts *counts)
{
    free(counts->paths.items);
    name_table_free(&counts->by_path);
    arena_free(&counts->memory);
    *counts = (left_out_counts){0};
}

/* The functions here that return bool set errno on failure. */
#include "io/file/part_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "io/file/fd.h"

#define PART_PREFIX "part-"

enum { NEW_FILE_MODE = 0666, NEW_FOLDER_MODE = 0777, MAX_NUMBER_DIGITS = 9 };

/* What a walk through the existing folder has found. */
typedef struct {
    part_folder *folder;
    name_table next_numbers; /* For each partition with new parts, the first unused number. */
    byte_buffer path;
} folder_walk;

static bool staged_path(const part_folder *folder, size_t index, char out[PATH_MAX])
{
    return path_print(out, "%s/%zu", folder->place.hidden.data, index);
}

static bool part_path(const part_folder *folder, const char *root, size_t index, char out[PATH_MAX])
{
    const folder_part *part = &folder->parts.items[index];
    return path_print(out, "%s/%s" PART_PREFIX "%lld%s", root, part->partition,
                      (long long)part->number, folder->extension);
}

static rowmill_status fail_to_write(const part_folder *folder, rowmill_error *error)
{
    return error_from_system(error, errno, "write", folder->place.path);
}

/* Returns the number in the name of a part, or -1. */
static int64_t number_of_part(const char *name, const char *extension)
{
    if (!text_starts_with(text_of(name), TEXT(PART_PREFIX)))
        return -1;
    name += strlen(PART_PREFIX);
    size_t digits = strspn(name, "0123456789");
    bool is_part = digits > 0 && digits <= MAX_NUMBER_DIGITS && !strcmp(name + digits, extension);
    return is_part ? strtoll(name, NULL, 10) : -1;
}

static rowmill_status visit_file(folder_walk *walk, size_t name_start, rowmill_error *error)
{
    part_folder *folder = walk->folder;
    const char *path = walk->path.data;
    int64_t number = number_of_part(path + name_start, folder->extension);
    if (number < 0) {
        size_t size = strlen(folder->extension);
        if (folder->other != NULL || walk->path.size < size ||
            strcmp(path + walk->path.size - size, folder->extension) != 0)
            return ROWMILL_OK;
        folder->other = arena_copy(&folder->memory, text_of(path)).data;
        return folder->other != NULL ? ROWMILL_OK : error_out_of_memory(error);
    }
    rowmill_text kept = arena_copy(&folder->memory, text_of(path));
    if (kept.data == NULL)
        return error_out_of_memory(error);
    rowmill_text partition =
        text_between(kept.data + strlen(folder->place.path) + 1, kept.data + name_start);
    uint32_t next = name_table_find(&walk->next_numbers, 0, partition);
    bool ok = true;
    if (folder->rule == EARLIER_PARTS_STAY)
        ok = next == NAME_NOT_FOUND || next > number ||
             name_table_set(&walk->next_numbers, 0, partition, (uint32_t)number + 1);
    else if (folder->rule == EARLIER_PARTS_GO ||
             (folder->rule == EARLIER_PARTS_ARE_REWRITTEN && next != NAME_NOT_FOUND))
        ok = ARRAY_PUSH(&folder->outdated, kept.data);
    else
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "%s is there from an earlier write (if_exists can be append, to "
                                 "keep all earlier parts, or replace, to remove them)",
                                 path);
    return ok ? ROWMILL_OK : error_out_of_memory(error);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Links to folders are not followed, so nothing outside the output is ever removed. */
static rowmill_status visit_folder(folder_walk *walk, rowmill_error *error)
{
    folder_listing listing = {0};
    size_t size = walk->path.size;
    rowmill_status status = folder_list(walk->path.data, &listing, error);
    if (listing.names.count > 1)
        qsort((void *)listing.names.items, listing.names.count, sizeof(char *), compare_names);
    for (size_t i = 0; i < listing.names.count && status == ROWMILL_OK; i++) {
        const char *name = listing.names.items[i];
        struct stat found;
        walk->path.size = size;
        if (name[0] == '.')
            continue;
        if (!buffer_print(&walk->path, "/%s", name))
            status = error_out_of_memory(error);
        else if (lstat(walk->path.data, &found) != 0)
            status = error_from_system(error, errno, "list", walk->path.data);
        else if (!S_ISDIR(found.st_mode))
            status = visit_file(walk, size + 1, error);
        else if (strchr(name, '=') != NULL)
            status = visit_folder(walk, error);
    }
    folder_listing_free(&listing);
    return status;
}

rowmill_status part_folder_plan(part_folder *folder, rowmill_error *error)
{
    if (!folder->place.exists)
        return ROWMILL_OK;
    folder_walk walk = {.folder = folder};
    bool ok = buffer_print(&walk.path, "%s", folder->place.path);
    for (size_t i = 0; ok && i < folder->parts.count; i++)
        ok = name_table_set(&walk.next_numbers, 0, text_of(folder->parts.items[i].partition), 0);
    folder->other = NULL;
    rowmill_status status = ok ? visit_folder(&walk, error) : error_out_of_memory(error);
    for (size_t i = 0; i < folder->parts.count && status == ROWMILL_OK; i++) {
        folder_part *part = &folder->parts.items[i];
        part->number += name_table_find(&walk.next_numbers, 0, text_of(part->partition));
    }
    name_table_free(&walk.next_numbers);
    buffer_free(&walk.path);
    return status;
}

rowmill_status part_folder_open(part_folder *folder, const char *path, const char *extension,
                                earlier_parts_rule rule, rowmill_error *error)
{
    *folder =
        (part_folder){.extension = extension, .rule = rule, .lock = PTHREAD_MUTEX_INITIALIZER};
    rowmill_status status = atomic_folder_open(&folder->place, path, error);
    /* This rule does not depend on the rows, so it can fail before they are read. */
    if (status == ROWMILL_OK && rule == EARLIER_PARTS_FAIL)
        status = part_folder_plan(folder, error);
    return status;
}

rowmill_status part_folder_add(part_folder *folder, folder_part part, size_t *index,
                               rowmill_error *error)
{
    pthread_mutex_lock(&folder->lock);
    rowmill_status status = atomic_folder_make_hidden(&folder->place, error);
    *index = folder->parts.count;
    part.partition = arena_copy(&folder->memory, text_of(part.partition)).data;
    if (status == ROWMILL_OK && (part.partition == NULL || !ARRAY_PUSH(&folder->parts, part)))
        status = error_out_of_memory(error);
    pthread_mutex_unlock(&folder->lock);
    if (status != ROWMILL_OK)
        return status;
    char path[PATH_MAX];
    int file = staged_path(folder, *index, path)
                   ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE)
                   : -1;
    return file >= 0 && close(file) == 0 ? ROWMILL_OK : fail_to_write(folder, error);
}

rowmill_status part_folder_append(const part_folder *folder, size_t index, rowmill_text bytes,
                                  rowmill_error *error)
{
    char path[PATH_MAX];
    int file = staged_path(folder, index, path) ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file < 0)
        return fail_to_write(folder, error);
    if (!fd_write(file, bytes)) {
        rowmill_status status = fail_to_write(folder, error);
        fd_close(file);
        return status;
    }
    return close(file) == 0 ? ROWMILL_OK : fail_to_write(folder, error);
}

rowmill_status part_folder_empty(part_folder *folder, rowmill_error *error)
{
    char path[PATH_MAX];
    for (; folder->parts.count > 0; folder->parts.count--)
        if (!staged_path(folder, folder->parts.count - 1, path) || unlink(path) != 0)
            return fail_to_write(folder, error);
    return ROWMILL_OK;
}

/* Makes the folders of `path` after its first `root_size` bytes. A link in the place of one is
 * refused, since it could lead out of the output. */
static bool make_folders(char *path, size_t root_size)
{
    for (char *slash = path + root_size; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = '\0';
        struct stat found;
        if (mkdir(path, NEW_FOLDER_MODE) == 0)
            continue;
        if (errno != EEXIST || lstat(path, &found) != 0)
            return false;
        errno = ENOTDIR;
        if (!S_ISDIR(found.st_mode) || access(path, W_OK | X_OK) != 0)
            return false;
    }
    return true;
}

/* Removes the folders of `path` after its first `root_size` bytes, as far as they are empty. */
static void remove_empty_folders(char *path, size_t root_size)
{
    for (char *slash; (slash = strrchr(path + root_size + 1, '/')) != NULL;) {
        *slash = '\0';
        rmdir(path);
    }
}

static bool sync_file(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool is_synced = file >= 0 && fsync(file) == 0;
    fd_close(file);
    return is_synced;
}

/* Whatever can fail is tried before the first earlier part is touched. As for one file, the new
 * rows reach the disk before the old ones go. */
static rowmill_status prepare_moves(const part_folder *folder, const char *root,
                                    rowmill_error *error)
{
    char path[PATH_MAX];
    for (size_t i = 0; i < folder->outdated.count; i++)
        if (access(folder->outdated.items[i], W_OK) != 0)
            return error_from_system(error, errno, "replace", folder->outdated.items[i]);
    for (size_t i = 0; i < folder->parts.count; i++) {
        if (folder->outdated.count > 0 && !(staged_path(folder, i, path) && sync_file(path)))
            return fail_to_write(folder, error);
        if (!part_path(folder, root, i, path) || !make_folders(path, strlen(root)))
            return error_from_system(error, errno, "create", path);
    }
    return ROWMILL_OK;
}

/* An earlier part is moved into the hidden folder, so that a failure can put it back. */
static bool move_outdated(const part_folder *folder, size_t index, bool is_undone)
{
    char aside[PATH_MAX];
    const char *path = folder->outdated.items[index];
    return staged_path(folder, folder->parts.count + index, aside) &&
           (is_undone ? rename(aside, path) : rename(path, aside)) == 0;
}

/* The name can be taken if the file system ignores case, and two values differ only in that. */
static bool move_part(const part_folder *folder, const char *root, size_t index)
{
    char from[PATH_MAX];
    char to[PATH_MAX];
    if (!staged_path(folder, index, from) || !part_path(folder, root, index, to))
        return false;
    bool is_taken = access(to, F_OK) == 0;
    errno = EEXIST;
    return !is_taken && rename(from, to) == 0;
}

static rowmill_status move_parts(const part_folder *folder, const char *root, rowmill_error *error)
{
    size_t removed = 0;
    size_t moved = 0;
    while (removed < folder->outdated.count && move_outdated(folder, removed, false))
        removed++;
    while (removed == folder->outdated.count && moved < folder->parts.count &&
           move_part(folder, root, moved))
        moved++;
    if (removed == folder->outdated.count && moved == folder->parts.count)
        return ROWMILL_OK;
    rowmill_status status = fail_to_write(folder, error);
    char path[PATH_MAX];
    while (moved > 0)
        if (part_path(folder, root, --moved, path))
            unlink(path);
    while (removed > 0)
        move_outdated(folder, --removed, true);
    return status;
}

rowmill_status part_folder_commit(part_folder *folder, rowmill_error *error)
{
    rowmill_status status = atomic_folder_make_hidden(&folder->place, error);
    if (status != ROWMILL_OK)
        return status;
    /* A new folder is built while it is hidden, and appears in one step. */
    const char *root = folder->place.exists ? folder->place.path : folder->place.hidden.data;
    status = prepare_moves(folder, root, error);
    if (status == ROWMILL_OK)
        status = move_parts(folder, root, error);
    if (status == ROWMILL_OK && !folder->place.exists)
        status = atomic_folder_commit(&folder->place, error);
    char path[PATH_MAX];
    for (size_t i = 0; status == ROWMILL_OK && i < folder->outdated.count; i++)
        if (path_print(path, "%s", folder->outdated.items[i]))
            remove_empty_folders(path, strlen(root));
    for (size_t i = 0; status != ROWMILL_OK && i < folder->parts.count; i++) {
        if (!part_path(folder, root, i, path))
            continue;
        if (!folder->place.exists)
            unlink(path);
        remove_empty_folders(path, strlen(root));
    }
    return status;
}

void part_folder_free(part_folder *folder)
{
    atomic_folder_free(&folder->place);
    free(folder->parts.items);
    free((void *)folder->outdated.items);
    arena_free(&folder->memory);
}

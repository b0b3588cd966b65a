#include "io/file/atomic_folder.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "io/file/fd.h"

/* This leaves room for extensions within the 255 bytes that file systems allow. */
enum { MAX_NAME_BYTES = 200, NEW_FOLDER_MODE = 0777 };

rowmill_status atomic_folder_open(atomic_folder *folder, const char *path, rowmill_error *error)
{
    rowmill_text name = text_of(path);
    while (name.size > 1 && name.data[name.size - 1] == '/')
        name.size--;
    *folder = (atomic_folder){.path = text_copy(name)};
    if (folder->path == NULL)
        return error_out_of_memory(error);
    struct stat found;
    folder->exists = stat(folder->path, &found) == 0;
    if (folder->exists ? !S_ISDIR(found.st_mode) : errno != ENOENT || name.size == 0)
        return error_from_system(error, folder->exists ? ENOTDIR : errno, "create", path);
    const char *slash = memrchr(name.data, '/', name.size);
    folder->base = text_copy(folder->exists  ? name
                             : slash != NULL ? text_between(name.data, slash + 1)
                                             : TEXT("."));
    if (folder->base == NULL)
        return error_out_of_memory(error);
    return access(folder->base, W_OK | X_OK) == 0 ? ROWMILL_OK
                                                  : error_from_system(error, errno, "create", path);
}

static bool needs_escape(rowmill_text name, size_t at)
{
    unsigned char byte = (unsigned char)name.data[at];
    return byte < ' ' || byte == 0x7F || strchr("%/\\:*?\"<>|~", byte) != NULL ||
           (at == 0 && (byte == '.' || byte == '-'));
}

/* This is FNV-1a. It is part of a file's name, so it must be the same in every release. */
static uint64_t hash_name(rowmill_text name)
{
    uint64_t hash = 0xCBF29CE484222325U;
    for (size_t i = 0; i < name.size; i++)
        hash = (hash ^ (unsigned char)name.data[i]) * 0x100000001B3U;
    return hash;
}

bool file_name_append(byte_buffer *out, rowmill_text name)
{
    size_t start = out->size;
    bool ok = true;
    for (size_t at = 0; ok && at < name.size; at++) {
        bool starts_character = (name.data[at] & 0xC0) != 0x80;
        if (out->size - start >= MAX_NAME_BYTES && starts_character)
            return buffer_print(out, "~%016" PRIx64, hash_name(name));
        ok = needs_escape(name, at) ? buffer_print(out, "%%%02X", (unsigned char)name.data[at])
                                    : buffer_append(out, &name.data[at], 1);
    }
    return ok;
}

rowmill_status atomic_folder_make_hidden(atomic_folder *folder, rowmill_error *error)
{
    uint64_t unique;
    if (folder->hidden.size > 0)
        return ROWMILL_OK;
    if (getentropy(&unique, sizeof unique) != 0)
        return error_from_system(error, errno, "create", folder->path);
    if (!buffer_print(&folder->hidden, "%s/.rowmill-%016" PRIx64, folder->base, unique))
        return error_out_of_memory(error);
    if (mkdir(folder->hidden.data, NEW_FOLDER_MODE) == 0)
        return ROWMILL_OK;
    folder->hidden.size = 0;
    return error_from_system(error, errno, "create", folder->path);
}

static bool join_path(char out[PATH_MAX], const char *folder, const char *name)
{
    return path_print(out, "%s/%s", folder, name);
}

rowmill_status atomic_folder_stage(atomic_folder *folder, atomic_file *file, const char *name,
                                   rowmill_error *error)
{
    rowmill_status status = atomic_folder_make_hidden(folder, error);
    if (status != ROWMILL_OK)
        return status;
    char staged[PATH_MAX];
    char final[PATH_MAX];
    if (!join_path(staged, folder->hidden.data, name) || !join_path(final, folder->path, name))
        return error_from_system(error, errno, "create", folder->path);
    /* Two names can be one to a file system that ignores case. */
    if (access(staged, F_OK) == 0)
        return error_from_system(error, EEXIST, "create", final);
    return atomic_file_redirect(file, staged, final, error);
}

rowmill_status folder_list(const char *path, folder_listing *listing, rowmill_error *error)
{
    DIR *folder = opendir(path);
    if (folder == NULL)
        return error_from_system(error, errno, "list", path);
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(folder)) != NULL;) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        const char *name = arena_copy(&listing->memory, text_of(entry->d_name)).data;
        ok = name != NULL && ARRAY_PUSH(&listing->names, name);
    }
    closedir(folder);
    return ok ? ROWMILL_OK : error_out_of_memory(error);
}

void folder_listing_free(folder_listing *listing)
{
    free((void *)listing->names.items);
    arena_free(&listing->memory);
}

static rowmill_status move_staged_files(const atomic_folder *folder, rowmill_error *error)
{
    folder_listing staged = {0};
    rowmill_status status = folder_list(folder->hidden.data, &staged, error);
    for (size_t i = 0; i < staged.names.count && status == ROWMILL_OK; i++) {
        char from[PATH_MAX];
        char to[PATH_MAX];
        if (!join_path(from, folder->hidden.data, staged.names.items[i]) ||
            !join_path(to, folder->path, staged.names.items[i]) || rename(from, to) != 0)
            status = error_from_system(error, errno, "write", folder->path);
    }
    folder_listing_free(&staged);
    return status;
}

rowmill_status atomic_folder_commit(atomic_folder *folder, rowmill_error *error)
{
    rowmill_status status = atomic_folder_make_hidden(folder, error);
    if (status != ROWMILL_OK)
        return status;
    if (folder->exists)
        return move_staged_files(folder, error);
    if (rename(folder->hidden.data, folder->path) != 0)
        return error_from_system(error, errno, "create", folder->path);
    folder->hidden.size = 0;
    return ROWMILL_OK;
}

/* It allocates nothing of its own, since the reason may be that memory has run out. */
static void remove_hidden_folder(const char *path)
{
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder != NULL && (entry = readdir(folder)) != NULL;)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder != NULL)
        closedir(folder);
    rmdir(path);
}

void atomic_folder_free(atomic_folder *folder)
{
    if (folder->hidden.size > 0)
        remove_hidden_folder(folder->hidden.data);
    buffer_free(&folder->hidden);
    free(folder->path);
    free(folder->base);
}

#include "io/file/glob.h"

#include <errno.h>
#include <fts.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/error.h"

/* The functions here that return an int give 0 or an errno. */

void path_list_free(path_list *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i]);
    free(paths->items);
}

static int add_path(path_list *paths, const char *path)
{
    char *copy = ARRAY_RESERVE(paths, 1) ? text_copy(text_of(path)) : NULL;
    if (copy == NULL)
        return ENOMEM;
    paths->items[paths->count++] = copy;
    return 0;
}

/* A directory that cannot be read is an error, because skipping it would silently lose its files.
 */
static int stops_search(const char *path, int code)
{
    (void)path;
    return code != ENOENT && code != ENOTDIR;
}

static bool is_directory(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

/* A link that leads nowhere is added, so that reading it fails. Pipes and devices are not data. */
static int add_entry(path_list *paths, FTS *tree, FTSENT *entry)
{
    if (entry->fts_level > 0 && entry->fts_name[0] == '.')
        return fts_set(tree, entry, FTS_SKIP) == 0 ? 0 : errno;
    switch (entry->fts_info) {
    case FTS_F:
    case FTS_SLNONE:
    case FTS_NS:
        return add_path(paths, entry->fts_path);
    case FTS_DNR:
    case FTS_ERR:
        return entry->fts_errno;
    default:
        return 0;
    }
}

/* Links are followed, except those that lead back to a directory above them. */
static int add_file_or_tree(path_list *paths, const char *path)
{
    if (!is_directory(path))
        return add_path(paths, path);
    FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (tree == NULL)
        return errno;
    int code = 0;
    for (FTSENT *entry; code == 0; code = add_entry(paths, tree, entry)) {
        errno = 0;
        if ((entry = fts_read(tree)) == NULL) {
            code = errno;
            break;
        }
    }
    fts_close(tree);
    return code;
}

static int add_unless_directory(path_list *paths, const char *path)
{
    return is_directory(path) ? 0 : add_path(paths, path);
}

/* Links to directories are not followed, since they may lead in a circle. */
static int add_if_real_directory(path_list *paths, const char *path)
{
    struct stat file;
    return lstat(path, &file) == 0 && S_ISDIR(file.st_mode) ? add_path(paths, path) : 0;
}

static int add_glob(path_list *paths, const char *pattern,
                    int (*add)(path_list *paths, const char *match))
{
    glob_t found = {0};
    int result = glob(pattern, GLOB_NOSORT, stops_search, &found);
    int code = result == GLOB_NOSPACE ? ENOMEM : result == GLOB_ABORTED ? EACCES : 0;
    for (size_t i = 0; result == 0 && code == 0 && i < found.gl_pathc; i++)
        code = add(paths, found.gl_pathv[i]);
    globfree(&found);
    return code;
}

/* The first `**` that is a whole component of the pattern, or NULL. */
static const char *find_any_depth(const char *pattern)
{
    for (const char *at = pattern; (at = strstr(at, "**")) != NULL; at++)
        if ((at == pattern || at[-1] == '/') && (at[2] == '/' || at[2] == '\0'))
            return at;
    return NULL;
}

bool glob_escape(byte_buffer *pattern, const char *path)
{
    for (; *path != '\0'; path++)
        if (!buffer_print(pattern, "%s%c", strchr("*?[\\", *path) != NULL ? "\\" : "", *path))
            return false;
    return true;
}

/* A `**` matches either nothing, or one directory followed by `**` again. */
static int add_at_any_depth(path_list *paths, const char *pattern)
{
    const char *stars = find_any_depth(pattern);
    if (stars == NULL)
        return add_glob(paths, pattern, add_unless_directory);
    int before = (int)(stars - pattern);
    byte_buffer next = {0};
    path_list directories = {0};
    int code = buffer_print(&next, "%.*s%s", before, pattern, stars[2] == '/' ? stars + 3 : "*")
                   ? add_at_any_depth(paths, next.data)
                   : ENOMEM;
    next.size = 0;
    if (code == 0)
        code = buffer_print(&next, "%.*s*", before, pattern)
                   ? add_glob(&directories, next.data, add_if_real_directory)
                   : ENOMEM;
    for (size_t i = 0; code == 0 && i < directories.count; i++) {
        next.size = 0;
        code = glob_escape(&next, directories.items[i]) && buffer_print(&next, "/%s", stars)
                   ? add_at_any_depth(paths, next.data)
                   : ENOMEM;
    }
    path_list_free(&directories);
    buffer_free(&next);
    return code;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* A pattern with several `**` can reach a file in more than one way. */
static void sort_distinct(path_list *paths)
{
    qsort(paths->items, paths->count, sizeof *paths->items, compare_paths);
    size_t kept = 1;
    for (size_t i = 1; i < paths->count; i++) {
        if (strcmp(paths->items[i], paths->items[kept - 1]) != 0)
            paths->items[kept++] = paths->items[i];
        else
            free(paths->items[i]);
    }
    paths->count = kept;
}

rowmill_status glob_expand(const char *pattern, path_list *paths, rowmill_error *error)
{
    struct stat file;
    int code;
    if (strpbrk(pattern, "*?[") == NULL || lstat(pattern, &file) == 0)
        code = add_file_or_tree(paths, pattern);
    else if (find_any_depth(pattern) != NULL)
        code = add_at_any_depth(paths, pattern);
    else
        code = add_glob(paths, pattern, add_file_or_tree);
    if (code == ENOMEM)
        return error_out_of_memory(error);
    if (code != 0)
        return error_from_system(error, code, "search a directory for it", pattern);
    if (paths->count == 0)
        return error_from_system(
            error, ENOENT, is_directory(pattern) ? "find a file in it" : "find a file that matches",
            pattern);
    sort_distinct(paths);
    return ROWMILL_OK;
}

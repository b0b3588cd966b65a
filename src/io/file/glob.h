/* Expanding globs. Beyond the syntax of glob(3), a component `**` matches any depth of folders. */
#ifndef IO_FILE_GLOB_H
#define IO_FILE_GLOB_H

#include "base/buffer.h"

typedef ARRAY_OF(char *) path_list;

/* Fills an empty list with the matches of `pattern`, in byte order; having none is an error. A
 * pattern that has no wildcards, or is the name of a file, matches itself. A directory
 * stands for its files at any depth, less hidden ones, except under `**`. Free the list on failure
 * too. */
ROWMILL_MUST_CHECK rowmill_status glob_expand(const char *pattern, path_list *paths,
                                              rowmill_error *error);
void path_list_free(path_list *paths);

/* Appends a pattern that matches only `path`. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool glob_escape(byte_buffer *pattern, const char *path);

#endif

/* From a glob to the paths it means. */
#ifndef IO_FILE_GLOB_H
#define IO_FILE_GLOB_H

#include "base/buffer.h"

typedef ARRAY_OF(char *) path_list;

/* Fills an empty list with `pattern` itself if it is no glob or a file has that name, and else with
 * its matches in byte order, of which there must be one. Free the list whatever happens. */
ROWMILL_MUST_CHECK rowmill_status glob_expand(const char *pattern, path_list *paths,
                                              rowmill_error *error);
void path_list_free(path_list *paths);

#endif

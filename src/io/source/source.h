/* The inputs of a scan, before any is opened. */
#ifndef IO_SOURCE_SOURCE_H
#define IO_SOURCE_SOURCE_H

#include "io/source/text_stream.h"
#include "rowmill/rowmill.h"

/* Replaces each archive by those of its members that `pattern` matches. If that is NULL it opens
 * nothing, and an archive stands for its only member. Called before any other function here, and
 * again only after a failure. */
ROWMILL_MUST_CHECK rowmill_status source_select_members(rowmill_source *source, const char *pattern,
                                                        const executor_hooks *host,
                                                        rowmill_error *error);

/* The rest may be called from any thread. */

size_t source_count(const rowmill_source *source);

/* For messages and `file_column`. Lives as long as the source. */
const char *source_name(const rowmill_source *source, size_t index);

content_address source_address(rowmill_source *source, size_t index);

/* The bytes as stored (for a chosen member, as it would be unpacked), or -1 if unknown. */
int64_t source_stored_size(const rowmill_source *source, size_t index);

/* Whether some input can be read only once. All that is read from such an input is spooled, so that
 * it can be opened again, until spooling is stopped; an input that has then been read past its
 * spool cannot be opened again, and says why. */
bool source_has_pipe(const rowmill_source *source);
void source_stop_spooling(rowmill_source *source);

/* Whether `path` is the same file as one of the inputs. */
bool source_includes_file(const rowmill_source *source, const char *path);

#endif

/* A source is the list of inputs of a scan. It names them, but does not open them for reading. */
#ifndef IO_SOURCE_SOURCE_H
#define IO_SOURCE_SOURCE_H

#include "io/source/text_stream.h"
#include "rowmill/rowmill.h"

/* Sets up the cache of the ranged inputs. Call this before any input is opened. */
void source_configure_cache(rowmill_source *source, int64_t capacity, kernel_id kernel);

/* Replaces each archive with its members that match `pattern`. If `pattern` is NULL, nothing is
 * opened and each archive stands for its only member. Call this before the other functions here,
 * and call it again only if it failed. */
ROWMILL_MUST_CHECK rowmill_status source_select_members(rowmill_source *source, const char *pattern,
                                                        const executor_hooks *hooks,
                                                        rowmill_error *error);

/* The functions below may be called from any thread. */

size_t source_count(const rowmill_source *source);

/* Returns the name for messages and for `file_column`. It lives as long as the source. */
const char *source_name(const rowmill_source *source, size_t index);

input_address source_address(rowmill_source *source, size_t index);

/* Returns the input's stored size in bytes, or -1 if that is not known. For a chosen member of an
 * archive, this is its size after extraction. */
int64_t source_stored_size(const rowmill_source *source, size_t index);

/* Returns NULL if no input is read through a range callback. */
range_cache *source_range_cache(rowmill_source *source);

/* Returns NULL unless the input's stored offsets are those of a ranged input, which they are not
 * for a chosen member. */
ranged_input *source_ranges(const rowmill_source *source, size_t index);

/* Returns whether some input can be read only once. What is read from such an input is copied to a
 * spool, so that it can be opened again, until source_stop_spooling is called. Once an input has
 * been read past the end of its spool, opening it again is an error. A source of several inputs
 * never stops, because any of them may have to be read twice to learn how it spells its values. */
bool source_has_pipe(const rowmill_source *source);
void source_stop_spooling(rowmill_source *source);

/* From now on, reads return INPUT_PAUSED where a pipe has paused, if it is the only input. This is
 * for callers that can use the first rows without the rest. */
void source_heed_pauses(rowmill_source *source);

/* Returns whether `path` is the same file as one of the inputs. */
bool source_includes_file(const rowmill_source *source, const char *path);

#endif

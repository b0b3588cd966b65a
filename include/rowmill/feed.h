/* Parsing bytes that a program pushes as they arrive. common.h has the rules that hold for every
 * function.
 *
 *     for each piece:  rowmill_feed_push, then rowmill_feed_next until it gives no batch
 *     at the end:      rowmill_feed_close, then rowmill_feed_next until it gives no batch
 *
 * A feed starts no threads and never waits. It may be used by one thread at a time.
 *
 * All its batches have one schema, and a value that does not fit that is a ROWMILL_SCHEMA_ERROR.
 * The schema is inferred from all that has been pushed when the first of these holds: there is a
 * MiB of input with a record in it, there are `batch_size` rows, there is one row and the option
 * `schema` is set, or the feed is closed. With infer=all, only the last counts. */
#ifndef ROWMILL_FEED_H
#define ROWMILL_FEED_H

#include "rowmill/rowmill.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rowmill_feed rowmill_feed;

/* Copies `options`, which are those of a scan and may be NULL. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_feed_new(const rowmill_options *options,
                                                               rowmill_feed **feed,
                                                               rowmill_error *error);
ROWMILL_API void rowmill_feed_free(rowmill_feed *feed);

/* As rowmill_scan_set_on_reject. The callback must not push to the feed or take batches from it. */
ROWMILL_API void rowmill_feed_set_on_reject(rowmill_feed *feed, rowmill_reject_callback on_reject,
                                            rowmill_release_callback release, void *context);

/* Copies the bytes, which may start and end anywhere in a record. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_feed_push(rowmill_feed *feed,
                                                                rowmill_text bytes,
                                                                rowmill_error *error);

/* Marks the end of the input. */
ROWMILL_API void rowmill_feed_close(rowmill_feed *feed);

/* Parses what has been pushed, and gives the next finished batch, which the caller releases. If
 * there is none, `array->release` is NULL. After a failure, every call fails in the same way. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_feed_next(rowmill_feed *feed,
                                                                struct ArrowArray *array,
                                                                rowmill_error *error);

/* Gives the schema of the batches. Until that is known, `schema->release` is NULL. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_feed_schema(rowmill_feed *feed,
                                                                  struct ArrowSchema *schema,
                                                                  rowmill_error *error);

/* These do for a feed what the functions of the same names do for a scan. */
ROWMILL_API int64_t rowmill_feed_report(rowmill_feed *feed, rowmill_figure figure);
ROWMILL_API bool rowmill_feed_left_out(rowmill_feed *feed, size_t index, const char **path,
                                       int64_t *count);
ROWMILL_API const char *rowmill_feed_warning(rowmill_feed *feed, size_t index);

#ifdef __cplusplus
}
#endif

#endif

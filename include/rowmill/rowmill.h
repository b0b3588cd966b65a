/* Reading files into Arrow. common.h has the rules that hold for every function.
 *
 *     struct ArrowArrayStream table;
 *     rowmill_error error;
 *     if (rowmill_path_read("Posts.xml", NULL, &table, &error) != ROWMILL_OK)
 *         puts(error.message);
 *
 * Streams, schemas and batches are the caller's to release, on any thread and in any order, and may
 * outlive the scan that made them. */
#ifndef ROWMILL_H
#define ROWMILL_H

#include "rowmill/common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What the option `memory` is if it is not set, unless a container allows less than four times
 * that. */
#define ROWMILL_DEFAULT_MEMORY (256 << 20)

/* Reads a file or a glob whole, as rowmill_scan_read does. `options` may be NULL. Warnings are not
 * reported: use a scan to see them. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_path_read(const char *path,
                                                                const rowmill_options *options,
                                                                struct ArrowArrayStream *table,
                                                                rowmill_error *error);

/* A source is the inputs of one table, in order. */
typedef struct rowmill_source rowmill_source;

/* Fills up to `capacity` bytes and returns how many, 0 at the end, or a negated errno. It may be
 * called from another thread, but by one at a time. Rather than block for long it may return
 * -EINTR, and is then called again unless the read has been cancelled. It must not use the scan. */
typedef int64_t (*rowmill_read_callback)(void *context, void *buffer, size_t capacity);

/* Copies up to `size` bytes from `offset` and returns how many, or a negated errno. The range lies
 * within the input. If the input has changed since its size was taken, it must return -ESTALE or 0.
 * Many threads call it at once. It may return -EINTR as a read callback may, and is then called
 * again for the same range. It must not use the scan. */
typedef int64_t (*rowmill_range_callback)(void *context, int64_t offset, void *buffer, size_t size);

/* Called once, on any thread, when the library has finished with `context`. May be NULL. */
typedef void (*rowmill_release_callback)(void *context);

/* NULL if memory runs out. */
ROWMILL_API rowmill_source *rowmill_source_new(void);
ROWMILL_API void rowmill_source_free(rowmill_source *source);

/* Adds a file or, if none has that name, the files that match it as a glob, in byte order. A
 * directory stands for its files at any depth, less hidden ones. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_source_add_path(rowmill_source *source,
                                                                      const char *path,
                                                                      rowmill_error *error);

/* In the next four, `name` appears in messages and its extension hints at the format. A `release`
 * is called on failure too. */

/* The bytes must stay unchanged until `release` is called. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status
rowmill_source_add_bytes(rowmill_source *source, const char *name, rowmill_text bytes,
                         rowmill_release_callback release, void *context, rowmill_error *error);

/* Reads an open file or pipe from its current position, through a duplicate of `descriptor`. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_source_add_descriptor(rowmill_source *source,
                                                                            const char *name,
                                                                            int descriptor,
                                                                            rowmill_error *error);

ROWMILL_API ROWMILL_MUST_CHECK rowmill_status
rowmill_source_add_callback(rowmill_source *source, const char *name, rowmill_read_callback read,
                            rowmill_release_callback release, void *context, rowmill_error *error);

/* Adds an input of `size` bytes that can be read at any offset, but slowly, as an object in a store
 * can. Ranges of up to 4 MiB are fetched ahead in parallel, and cached in half of `memory`. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_source_add_ranges(
    rowmill_source *source, const char *name, int64_t size, rowmill_range_callback read,
    rowmill_release_callback release, void *context, rowmill_error *error);

/* A scan is a source and its options, and can be read many times. An input that cannot be read
 * twice (a pipe, a callback) is copied to a temporary file as it is read. A stream stops copying
 * once its schema is known, so after a stream such a scan cannot be read again. Calls on one scan
 * and its streams may come from several threads.
 *
 * A child process can use a scan that was idle at the fork. If a call was running or a stream was
 * open, the child can only release the scan and its streams, and reading gives ROWMILL_MISUSE. */
typedef struct rowmill_scan rowmill_scan;

/* Takes `source`, on failure too, and copies `options`, which may be NULL. It reads no input yet,
 * only the file that the option `schema` may name. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_scan_new(rowmill_source *source,
                                                               const rowmill_options *options,
                                                               rowmill_scan **scan,
                                                               rowmill_error *error);
ROWMILL_API void rowmill_scan_free(rowmill_scan *scan);

/* Called on the thread that reads or pulls a batch, after each chunk and about ten times a second
 * while it waits. Bytes are as stored, before decompression; the total is -1 if unknown. Returning
 * false ends the read with ROWMILL_CANCELLED. It may ask the scan for its report and warnings;
 * other calls on the scan may give ROWMILL_MISUSE. */
typedef bool (*rowmill_progress_callback)(void *context, int64_t bytes_done, int64_t bytes_total);

/* Set it once, before any read. `release` is called when the scan and its streams are gone. */
ROWMILL_API void rowmill_scan_set_progress(rowmill_scan *scan, rowmill_progress_callback progress,
                                           rowmill_release_callback release, void *context);

/* Receives one line of the rejects file, as JSON without the line end, whether or not that file is
 * written. It is called in file order, on the thread that reads or pulls a batch. A read that may
 * go through its input again makes all its calls at its end, and none if it fails. Returning false
 * ends the read with ROWMILL_CANCELLED. It may use the scan as a progress callback may. */
typedef bool (*rowmill_reject_callback)(void *context, rowmill_text entry);

/* Set it once, before any read. `release` is called when the scan and its streams are gone. */
ROWMILL_API void rowmill_scan_set_on_reject(rowmill_scan *scan, rowmill_reject_callback on_reject,
                                            rowmill_release_callback release, void *context);

/* Reads all rows into memory, widening types for late values, and gives them as a stream that
 * cannot fail. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_scan_read(rowmill_scan *scan,
                                                                struct ArrowArrayStream *table,
                                                                rowmill_error *error);

/* The schema of rowmill_scan_stream: frozen from a sample, and the same on every call. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_scan_schema(rowmill_scan *scan,
                                                                  struct ArrowSchema *schema,
                                                                  rowmill_error *error);

/* Reads batch by batch within `memory`. What does not fit the schema is a ROWMILL_SCHEMA_ERROR.
 * Releasing the stream stops its threads and closes its files. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_scan_stream(rowmill_scan *scan,
                                                                  struct ArrowArrayStream *stream,
                                                                  rowmill_error *error);

/* A stream for a consumer that can start again, with the types of rowmill_scan_read. When a value
 * does not fit, it infers the final schema from the rest of the input and fails with
 * ROWMILL_WIDENED: discard its batches and call this again. On an input that cannot be read twice
 * it is rowmill_scan_stream. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_scan_stream_widening(
    rowmill_scan *scan, struct ArrowArrayStream *stream, rowmill_error *error);

/* Like rowmill_scan_stream, for a query engine that pushes part of its query down. `hints` may be
 * NULL, and may hold `columns`, a `filter` and a `limit` on the rows that the filter keeps. They
 * name the columns of rowmill_scan_schema exactly, and apply after the scan's own options.
 *
 * The stream's columns keep the types and values that they have in rowmill_scan_stream. A hint that
 * is wrong, or that could change either, is ignored. So the stream may have more columns and rows
 * than the hints ask for, and the caller must still apply its whole query. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status
rowmill_scan_stream_narrowed(rowmill_scan *scan, const rowmill_options *hints,
                             struct ArrowArrayStream *stream, rowmill_error *error);

/* Why `get_next` of one of these streams failed; ROWMILL_OK if it has not. */
ROWMILL_API rowmill_status rowmill_stream_error(const struct ArrowArrayStream *stream,
                                                rowmill_error *error);

/* Counts the rows that a read would keep, without building columns. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_scan_count(rowmill_scan *scan, int64_t *rows,
                                                                 rowmill_error *error);

/* The figures of the latest read, so far. Rows read = kept + filtered + rejected. */
typedef enum rowmill_figure {
    ROWMILL_ROWS_READ = 0,
    ROWMILL_ROWS_KEPT = 1,
    ROWMILL_ROWS_FILTERED = 2,
    ROWMILL_ROWS_REJECTED = 3,
    ROWMILL_VALUES_NULLED = 4,
    ROWMILL_BYTES_READ = 5,        /* Decompressed. */
    ROWMILL_BLANK_ROWS = 6,        /* Skipped, and not counted as read. */
    ROWMILL_FIELDS_IGNORED = 7,    /* Under on_unknown=ignore. */
    ROWMILL_VALUES_UNCOMPARED = 8, /* Values that the filter could not read, and took as null. */
    ROWMILL_PASSES = 9             /* How many times the input was read. */
} rowmill_figure;

/* 0 for a figure that this library does not know. */
ROWMILL_API int64_t rowmill_scan_report(rowmill_scan *scan, rowmill_figure figure);

/* The values outside the rows, once the latest read has ended: gives path `index`, in order of
 * first appearance, and how many values were left out there. Returns false past the last. After
 * 1,000 paths, the rest are counted under "...". The path lives as long as the scan. */
ROWMILL_API bool rowmill_scan_left_out(rowmill_scan *scan, size_t index, const char **path,
                                       int64_t *count);

/* Warning `index` of all reads so far, or NULL past the last. It lives as long as the scan. */
ROWMILL_API const char *rowmill_scan_warning(rowmill_scan *scan, size_t index);

/* Describes the start of the first file, in options that the caller frees: `format`, `compression`
 * and `encoding` where they apply, what the adapter detected (`rows`, `delimiter`...), the mapping
 * `candidates` from row paths to their counts, the mapping `shares` from the same paths to the
 * fraction of the values that they hold, such as "0.250000", and `sampled`, "true" if the input
 * goes on. If its records can be read, `sampled_records` counts those before the first bad one.
 * For each column that is text only because of a few values, the mapping `misfits` has the first of
 * them, `misfit_lines` its line, and `misfit_cures` the names of the options that would help. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_scan_inspect(rowmill_scan *scan,
                                                                   rowmill_options **findings,
                                                                   rowmill_error *error);

/* The next two functions let many processes read one input. Each makes a scan of the same source
 * and options, plus the option `partition`, and so reads only that piece. A piece fails with
 * ROWMILL_PARSE_ERROR unless it ends exactly where the next begins. Partitions and surveys are
 * ASCII text, valid only for the same version of the library and while the files are unchanged. The
 * option `name_prefix` is left off the start of files' names, so that making paths absolute need
 * not change `file_column`. */

/* Cuts the input into at most `count` pieces, as the list `partition` of options that the caller
 * frees. The cuts are guessed unless `exact`, which takes a pass over the input. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_scan_partition(rowmill_scan *scan,
                                                                     int64_t count, bool exact,
                                                                     rowmill_options **pieces,
                                                                     rowmill_error *error);

/* Reads the whole input, or the scan's piece, and records what it shows of the schema. That record
 * is called a survey, and is returned as the option `survey` in options that the caller frees.
 *
 * To give all pieces one schema, survey each piece. Then set the list `survey` to their results, in
 * order, on a scan of the whole input, and survey that. It checks the column names in the options
 * and merges the results, reading the input only if a late field has changed which column a name
 * means. Set the merged survey on every piece. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_scan_survey(rowmill_scan *scan,
                                                                  rowmill_options **survey,
                                                                  rowmill_error *error);

#ifdef __cplusplus
}
#endif

#endif

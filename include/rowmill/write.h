/* Writing Parquet, CSV, TSV and JSON Lines. common.h has the rules that hold for every function.
 *
 *     rowmill_error error;
 *     if (rowmill_scan_write(scan, rowmill_output_from_path("posts.parquet"), NULL, &error))
 *         puts(error.message);
 *
 * The options of a write are apart from those of a scan, and may be NULL:
 *
 *     to                 parquet, csv, tsv or jsonl. By default the output's extension decides.
 *     tables             "true" writes a scan's related tables (see tables.h). The output's path is
 *                        then a folder, which gets a file for each, by default of Parquet.
 *     partition_by       A list of columns. The output is a folder, such as out/day=2024-03-01/.
 *     max_file_size      The output is a folder of parts of at most this size, such as "128MB".
 *     if_exists          For the earlier parts in such a folder: fail, append or replace.
 *     compression        For Parquet: snappy (the default), zstd, lz4, gzip, brotli or none.
 *                        For text: gzip, zstd, lz4, bz2 or none. By default the extension decides.
 *     compression_level  As the codec numbers them.
 *     timestamp_unit     ms or us: cuts inferred timestamps that are finer.
 *     row_group_size     Parquet: the rows in a group. By default `memory` decides.
 *     parquet_version    Parquet: 1 (the default), or 2 for newer encodings.
 *     bloom_filters      Parquet: the list of columns that get one.
 *     output_delimiter   CSV and TSV: one character.
 *     verbatim           CSV and TSV: "true" puts no ' before text that looks like a formula. */
#ifndef ROWMILL_WRITE_H
#define ROWMILL_WRITE_H

#include "rowmill/rowmill.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An output says where bytes will go. Nothing is opened until a write takes it.
 *
 * The functions that make one return NULL if memory runs out. Those that take one accept NULL, and
 * report it as ROWMILL_OUT_OF_MEMORY. */
typedef struct rowmill_output rowmill_output;

/* The file appears whole or not at all, and a failure leaves an existing one as it was. A pipe, a
 * device or a name such as /dev/stdout is written directly. */
ROWMILL_API rowmill_output *rowmill_output_from_path(const char *path);

/* The next two are written directly, so a failure leaves partial output. `name` appears in
 * messages, and its extensions may give the format and the compression. */

/* The descriptor stays the caller's, and must be open when the write begins. The write waits for a
 * slow reader, even if the descriptor is non-blocking. */
ROWMILL_API rowmill_output *rowmill_output_from_descriptor(const char *name, int descriptor);

/* Takes all the bytes and returns 0, or returns a negated errno. It is called only on the thread
 * that has called the library. */
typedef int (*rowmill_write_callback)(void *context, const void *bytes, size_t size);

ROWMILL_API rowmill_output *
rowmill_output_from_callback(const char *name, rowmill_write_callback write, void *context);

/* Frees an output that no write has taken. */
ROWMILL_API void rowmill_output_free(rowmill_output *output);

/* Writes all rows, within the scan's `threads` and `memory`. It takes `output`, on failure too. The
 * output may not be a file that the scan reads or writes. Progress, warnings and figures are the
 * scan's, as for any read.
 *
 * A file at a path gets the types of rowmill_scan_read. If a late value changes rows that are
 * already written in a way that cannot be mended, the file is written again, with a warning.
 *
 * If the input cannot be read twice, or the output is written directly, the types are those of
 * rowmill_scan_schema. A value that does not fit is then a ROWMILL_SCHEMA_ERROR, except in JSON
 * Lines, whose later rows take the wider type. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_scan_write(rowmill_scan *scan,
                                                                 rowmill_output *output,
                                                                 const rowmill_options *options,
                                                                 rowmill_error *error);

/* A writer writes Arrow batches, such as a builder's, on the calling thread. They may have any of
 * the types that rowmill produces. After a failure it can only be asked for warnings and freed. */
typedef struct rowmill_writer rowmill_writer;

/* Takes `output`, on failure too. The options may also hold `memory` and `strict`. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_writer_new(rowmill_output *output,
                                                                 const rowmill_options *options,
                                                                 rowmill_writer **writer,
                                                                 rowmill_error *error);

/* Discards a file that has not been finished. */
ROWMILL_API void rowmill_writer_free(rowmill_writer *writer);

/* Writes a struct array. The schema and the array stay the caller's.
 *
 * The schema may differ from the one before. JSON Lines takes any change, and CSV any that keeps
 * its header. Parquet takes new fields, which are null in earlier rows, and wider numbers and
 * times, as long as it can read its output back or has no need to. Any other change fails with
 * ROWMILL_WIDENED. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status
rowmill_writer_add_batch(rowmill_writer *writer, const struct ArrowSchema *schema,
                         const struct ArrowArray *array, rowmill_error *error);

/* Writes all the remaining batches of a stream, which stays the caller's. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_writer_add_stream(
    rowmill_writer *writer, struct ArrowArrayStream *stream, rowmill_error *error);

/* Completes the output, and gives a file its name. Nothing can be added afterwards. */
ROWMILL_API ROWMILL_MUST_CHECK rowmill_status rowmill_writer_finish(rowmill_writer *writer,
                                                                    rowmill_error *error);

/* Warning `index` of a finished writer, or NULL past the last. It lives as long as the writer. */
ROWMILL_API const char *rowmill_writer_warning(const rowmill_writer *writer, size_t index);

#ifdef __cplusplus
}
#endif

#endif

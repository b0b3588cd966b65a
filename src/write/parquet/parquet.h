/* Turns Arrow batches into a Parquet file. It starts no threads and does no I/O of its own.
 *
 * A column chunk has one dictionary, but a parser thread does not know which row group its batch
 * will fall in, or whether the batch will be kept. So the work has two parallel steps, and the
 * thread that keeps the order does no more than pass pointers and bytes between them:
 *
 *   any thread        parquet_encode_batch        a batch, while in cache, becomes fragments
 *   ordering thread   parquet_writer_append       the fragments join the open row group
 *   ordering thread   parquet_writer_take_group   a full row group is handed out
 *   any threads       parquet_encode_group        each column's fragments become a chunk
 *   ordering thread   parquet_writer_write_group  the chunks go to the output
 *
 * The first step finds the levels and statistics and shrinks the values, so that the Arrow batch
 * can be freed: integers in a small range become 16-bit offsets, values that repeat become a small
 * dictionary and indices, and text that does not repeat becomes a finished, compressed page. The
 * second step merges the small dictionaries, which costs a hash for each distinct value and a table
 * look-up for each row. It keeps the result only if that is smaller than the values without it,
 * and joins the fragments of small batches into pages. Threads share nothing that they learn, so
 * the same batches always give the same bytes.
 *
 * With one thread, and errors aside, a caller does this:
 *
 *     parquet_schema_new(&arrow_schema, &options, &schema, error);
 *     parquet_writer *writer = parquet_writer_new(schema, output);
 *     parquet_encoder *encoder = parquet_encoder_new();
 *     for (each array) {
 *         parquet_encode_batch(encoder, schema, &array, &batch, error);
 *         parquet_writer_append(writer, encoder, batch, &array, error);
 *         parquet_writer_flush(writer, encoder, error);
 *     }
 *     parquet_writer_finish(writer, encoder, error);
 *
 * With more, it replaces the flush: it takes each group, queues a job that calls
 * parquet_encode_group for as many threads as it likes, and writes the group when all have
 * returned. A group holds at most about `row_group_bytes`, and usually a third of that, and
 * one is encoded while the next fills.
 *
 * After any failure of a writer's function, the writer can only be freed. */
#ifndef WRITE_PARQUET_PARQUET_H
#define WRITE_PARQUET_PARQUET_H

#include "rowmill/arrow_abi.h"
#include "simd/kernel.h"
#include "write/compression.h"

typedef struct {
    compression_choice compression;
    int version;             /* 1, or 2 to allow the delta and byte-stream-split encodings. */
    int64_t row_group_rows;  /* Exact, for all groups but the last. If 0, the bytes decide. */
    int64_t row_group_bytes; /* Of plain values. See parquet_row_group_bytes. */
    /* A group of many columns grows past that, to keep the footer a small share of the file, as
     * long as it holds less memory than this. */
    int64_t wide_group_memory;
    /* The columns that get bloom filters, by dotted name. A struct or list stands for all in it. */
    const char *const *bloom_filters;
    size_t bloom_filter_count;
    const char
        *parent; /* For the metadata of a related table, or NULL. It must outlive the file. */
    kernel_id kernel;
} parquet_options;

/* The default sizes of a row group, for the option `memory`. */
int64_t parquet_row_group_bytes(int64_t memory);
int64_t parquet_wide_group_memory(int64_t memory);

/* The columns and the options. It never changes, so threads share it. */
typedef struct parquet_schema parquet_schema;

/* `arrow` is a struct of the types that rowmill produces. Nothing is borrowed. */
ROWMILL_MUST_CHECK rowmill_status parquet_schema_new(const struct ArrowSchema *arrow,
                                                     const parquet_options *options,
                                                     parquet_schema **schema, rowmill_error *error);

/* Writers, batches and groups count their own references, so the caller may release it early. */
void parquet_schema_release(parquet_schema *schema);

/* Whether a name in `bloom_filters` means anything. One that does not is no error here, because
 * the column may still arrive. */
bool parquet_schema_has_field(const parquet_schema *schema, const char *dotted_name);

/* The working memory of one thread, for any schema. NULL if memory runs out. */
typedef struct parquet_encoder parquet_encoder;

parquet_encoder *parquet_encoder_new(void);
void parquet_encoder_free(parquet_encoder *encoder);

/* An encoded batch borrows nothing from its array, and freeing it leaves no trace. */
typedef struct parquet_batch parquet_batch;

ROWMILL_MUST_CHECK rowmill_status parquet_encode_batch(parquet_encoder *encoder,
                                                       parquet_schema *schema,
                                                       const struct ArrowArray *array,
                                                       parquet_batch **batch, rowmill_error *error);

/* The bytes of memory that it holds. */
size_t parquet_batch_size(const parquet_batch *batch);
void parquet_batch_free(parquet_batch *batch);

/* The most that the batch can add to a file, with its share of the footer. It is INT64_MAX if some
 * rows are not encoded yet. */
int64_t parquet_batch_max_size(const parquet_batch *batch);

/* The rows of one row group, on their way to the output. */
typedef struct parquet_group parquet_group;

/* Encodes columns until none is left to start. Several threads may call it on one group at once. */
ROWMILL_MUST_CHECK rowmill_status parquet_encode_group(parquet_encoder *encoder,
                                                       parquet_group *group, rowmill_error *error);
void parquet_group_free(parquet_group *group);

/* Where the file goes. Offsets count from the first byte written. */
typedef struct {
    void *context;
    rowmill_status (*write)(void *context, rowmill_text bytes, rowmill_error *error);
    /* Only parquet_writer_change_schema uses these two. Both are NULL for a pipe. `erase` turns
     * bytes that are no longer part of the table into zeros. */
    rowmill_status (*read)(void *context, int64_t offset, char *out, size_t size,
                           rowmill_error *error);
    rowmill_status (*erase)(void *context, int64_t offset, size_t size, rowmill_error *error);
    /* These keep bytes outside the file until the footer needs them, once they are many. `stash`
     * tells where it has put them. If both are NULL, all stay in memory. */
    rowmill_status (*stash)(void *context, rowmill_text bytes, int64_t *place,
                            rowmill_error *error);
    rowmill_status (*fetch)(void *context, int64_t place, char *out, size_t size,
                            rowmill_error *error);
} parquet_output;

/* One thread at a time may use a writer. NULL if memory runs out. */
typedef struct parquet_writer parquet_writer;

parquet_writer *parquet_writer_new(parquet_schema *schema, parquet_output output);
void parquet_writer_free(parquet_writer *writer);

/* Adds the next rows, and frees `batch`, which must have the writer's current schema. `array` is
 * what the batch was encoded from. It may be NULL unless `row_group_rows` is set: then the rows
 * around the end of a group are encoded again here, on either side of the cut. */
ROWMILL_MUST_CHECK rowmill_status parquet_writer_append(parquet_writer *writer,
                                                        parquet_encoder *encoder,
                                                        parquet_batch *batch,
                                                        const struct ArrowArray *array,
                                                        rowmill_error *error);

/* Makes the open group ready to be taken though it is not full. Call it after the last batch, to
 * encode the last group on several threads too. */
void parquet_writer_close_group(parquet_writer *writer);

/* The bytes of plain values in the open group. */
int64_t parquet_writer_open_bytes(const parquet_writer *writer);

bool parquet_writer_has_full_group(const parquet_writer *writer);

/* The next full group, or NULL. The one before it must have been written, because its text columns
 * follow that one's use of dictionaries. */
parquet_group *parquet_writer_take_group(parquet_writer *writer);

/* Writes a group once every call that encodes it has succeeded, and frees it in any case. */
ROWMILL_MUST_CHECK rowmill_status parquet_writer_write_group(parquet_writer *writer,
                                                             parquet_group *group,
                                                             rowmill_error *error);

/* Takes, encodes and writes each full group on this thread. */
ROWMILL_MUST_CHECK rowmill_status parquet_writer_flush(parquet_writer *writer,
                                                       parquet_encoder *encoder,
                                                       rowmill_error *error);

/* The next two need all the rows so far to have been written. The first gives the size that the
 * file would have if it were finished now. The second encodes `array` as one row group, gives the
 * bytes that it adds to that size, and writes it only if those are at most `room`. */
ROWMILL_MUST_CHECK rowmill_status parquet_writer_measure(const parquet_writer *writer,
                                                         int64_t *size, rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status parquet_writer_try_group(parquet_writer *writer,
                                                           parquet_encoder *encoder,
                                                           const struct ArrowArray *array,
                                                           int64_t room, int64_t *size,
                                                           rowmill_error *error);

/* Moves the rows so far to a wider schema with the same options. Every group taken must have been
 * written. Fields are matched by name, and these changes are possible:
 *
 *   - A new field, anywhere in any struct, is null in the earlier rows.
 *   - A column that has only had nulls may become anything.
 *   - An integer, decimal, date, time or timestamp may become a type that holds each of its values
 *     exactly. That column alone is read back, written again, and erased where it was.
 *   - Text and lists may become large or small. In version 1, text may become a dictionary.
 *
 * Anything else gives ROWMILL_WIDENED, and the caller must start the file again. So does a change
 * that needs `read` when there is none; new top-level columns never need it. */
ROWMILL_MUST_CHECK rowmill_status parquet_writer_change_schema(parquet_writer *writer,
                                                               parquet_encoder *encoder,
                                                               parquet_schema *schema,
                                                               rowmill_error *error);

/* Writes the remaining rows, the page indexes and the footer. Every group taken must have been
 * written. */
ROWMILL_MUST_CHECK rowmill_status parquet_writer_finish(parquet_writer *writer,
                                                        parquet_encoder *encoder,
                                                        rowmill_error *error);

#endif

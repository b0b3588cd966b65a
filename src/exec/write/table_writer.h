/* Puts batches into an output in order, in any format. It is what writing a scan and writing a
 * caller's batches have in common.
 *
 * Threads have numbers, and each has its own encoder. Thread 0 is the ordering thread, which alone
 * calls the functions here unless they say otherwise. It encodes whatever no other thread has. */
#ifndef EXEC_WRITE_TABLE_WRITER_H
#define EXEC_WRITE_TABLE_WRITER_H

#include "exec/write/output.h"
#include "exec/write/shared_group.h"

typedef struct {
    /* These do not change after table_writer_init. */
    const write_options *options;
    rowmill_output *output;
    int thread_count;
    batch_encoder *encoders;

    /* All threads share these. */
    encoding_budget budget;
    shared_group full_group;

    /* These belong to the ordering thread. */
    write_layout *layout;    /* NULL until a schema is set. */
    parquet_writer *parquet; /* NULL for text. */
    bool has_written_header;
    int64_t row_count;
    int64_t cut_count;
    text_counts counts;

    /* These are for `max_file_size`. */
    int64_t file_row_count;
    int64_t room;            /* The current file has at least this many bytes free. */
    int64_t oversized_count; /* The files whose one row has passed the limit. */
} table_writer;

/* Borrows the options and the output, which is open. Returns false if memory runs out. Free the
 * writer in either case. */
ROWMILL_MUST_CHECK bool table_writer_init(table_writer *writer, const write_options *options,
                                          rowmill_output *output, int thread_count);

/* The other threads must have stopped, and their encoded batches must have been freed. It accepts a
 * zeroed writer, and leaves one. */
void table_writer_free(table_writer *writer);

/* Makes a new layout for the batches that follow. It fails with ROWMILL_WIDENED if the format
 * cannot hold them together with the rows so far. */
ROWMILL_MUST_CHECK rowmill_status table_writer_set_schema(table_writer *writer,
                                                          const struct ArrowSchema *arrow,
                                                          rowmill_error *error);

/* Gives a new writer the layout of another, in place of a schema. */
ROWMILL_MUST_CHECK rowmill_status table_writer_share_layout(table_writer *writer,
                                                            write_layout *layout,
                                                            rowmill_error *error);

/* Adds to the counts of `writer` those of another, for one review of both. */
void table_writer_add_counts(table_writer *writer, const table_writer *other);

/* An encoder holds much memory, so one of many writers has one only while it is used. This lends it
 * one, and takes that back when it is called again. */
static inline void table_writer_swap_encoder(table_writer *writer, batch_encoder *encoder)
{
    batch_encoder other = writer->encoders[0];
    writer->encoders[0] = *encoder;
    *encoder = other;
}

/* Whether table_writer_append needs the array too. `encoded` may be NULL. */
bool table_writer_needs_array(const table_writer *writer, const encoded_batch *encoded);

/* Adds the next rows. `encoded` is what another thread has made of them, under any layout, or NULL.
 * `array` is NULL unless it is needed. Both stay the caller's to free. */
ROWMILL_MUST_CHECK rowmill_status table_writer_append(table_writer *writer, encoded_batch *encoded,
                                                      const struct ArrowArray *array,
                                                      rowmill_error *error);

/* Returns the size of the rows that wait for their Parquet row group to fill. */
int64_t table_writer_open_bytes(const table_writer *writer);

/* Writes those rows now. */
ROWMILL_MUST_CHECK rowmill_status table_writer_flush(table_writer *writer, rowmill_error *error);

/* The next two need an output of parts. The first flushes, and gives the size that the current part
 * would have if it ended now. The second ends it, and starts another. */
ROWMILL_MUST_CHECK rowmill_status table_writer_measure(table_writer *writer, int64_t *size,
                                                       rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status table_writer_next_file(table_writer *writer,
                                                         rowmill_error *error);

/* Checks the options against the final schema, and lists what the user should know of the file.
 * Call it after the last batch. */
ROWMILL_MUST_CHECK rowmill_status table_writer_review(table_writer *writer, warning_list *warnings,
                                                      rowmill_error *error);

/* Writes the rest, but does not commit the output. The other threads must have stopped, because it
 * starts its own in their place. */
ROWMILL_MUST_CHECK rowmill_status table_writer_finish(table_writer *writer, rowmill_error *error);

#endif

/* One worker's CSV parser, and its slow path, which handles any record. The fast path in
 * fast_path_kernel.c handles ordinary records and calls the slow path for the others. */
#ifndef FORMATS_CSV_PARSER_H
#define FORMATS_CSV_PARSER_H

#include "adapter/sink.h"
#include "formats/csv/format.h"

/* A field of the file and the column that it goes to. */
typedef struct {
    column *field;
    size_t index;   /* The field's position in a record. */
    size_t bound;   /* Its entry among those of a row in the index. */
    uint64_t nulls; /* A bit for each null among the rows being converted column by column. */
} csv_target;

typedef struct {
    const csv_format *format; /* Shared with the other workers, and read-only. */
    rowmill_sink *sink;
    column **columns;        /* The builder's column for each field of a record. */
    csv_field *fields;       /* The slow path's current record, with room for one extra field. */
    struct csv_index *index; /* The fast path's current rows. */
    size_t probe_bound;      /* The `bound` of the header's cell that is compared first. */

    /* The columns that the scan wants. The first `filter_target_count` are those that the row
     * filter reads, so that a rejected row costs no more than its filtered fields. */
    csv_target *targets;
    size_t target_count;
    size_t filter_target_count;
    uint32_t shape_epoch; /* The builder's epoch when the targets were chosen. */

    /* The position in the chunk being parsed. */
    const char *at;
    const char *footer; /* No record starts here or later. */
    const char *end;
    bool ends_file;
    bool has_stopped; /* The sink refused a row, or the next record is incomplete. */
} csv_parser;

/* The adapter's `new_parser` and `free_parser` callbacks. */
rowmill_status csv_new_parser(const void *format, rowmill_sink *sink, void **out);
void csv_free_parser(void *any_parser);

/* The slow path. Parses the record at parser->at and moves past it, or sets `has_stopped`. */
ROWMILL_MUST_CHECK rowmill_status csv_parse_record(csv_parser *parser);

/* Counts the values in lines of the chunk that an option skips. See csv_count_skipped. */
void csv_leave_out(csv_parser *parser, rowmill_text lines, rowmill_text path);

/* Rebuilds `targets`. It is needed whenever the builder's columns have changed. */
void csv_choose_targets(csv_parser *parser);

/* Opens a row for the record at `start`. If the sink refuses, sets `has_stopped` and returns
 * false. */
HOT_INLINE bool csv_begin_row(csv_parser *parser, const char *start)
{
    if (UNLIKELY(!sink_begin_row(parser->sink, start))) {
        parser->has_stopped = true;
        return false;
    }
    if (UNLIKELY(parser->shape_epoch != parser->sink->builder->shape_epoch))
        csv_choose_targets(parser);
    return true;
}

#endif

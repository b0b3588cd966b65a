/* One thread's parser. parser.c takes any record; rows_kernel.c takes the usual ones faster. */
#ifndef FORMATS_CSV_PARSER_H
#define FORMATS_CSV_PARSER_H

#include "adapter/sink.h"
#include "formats/csv/format.h"

/* A field of the file and the column that it goes to. */
typedef struct {
    column *field;
    size_t index;
    uint64_t nulls; /* Of the run being stored. */
} csv_target;

typedef struct {
    const csv_format *format;
    rowmill_sink *sink;
    column **columns;
    csv_field *fields; /* Of the record being read, and one more. */
    struct csv_index *index;

    /* The wanted columns. Those that the filter reads come first, so that a row it rejects costs no
     * more than these. */
    csv_target *targets;
    size_t target_count;
    size_t filter_target_count;
    uint32_t shape_epoch;

    /* Of the chunk being parsed. */
    const char *at;
    const char *footer; /* No record starts here or later. */
    const char *end;
    bool ends_file;
    bool has_stopped;
} csv_parser;

/* The callbacks of rowmill_adapter. */
rowmill_status csv_new_parser(const void *format, rowmill_sink *sink, void **out);
void csv_free_parser(void *any_parser);

/* Moves past the record at parser->at, or sets `has_stopped`. */
ROWMILL_MUST_CHECK rowmill_status csv_parse_record(csv_parser *parser);

void csv_choose_targets(csv_parser *parser);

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

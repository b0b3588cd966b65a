/* Putting the groups of a match into a row. */
#ifndef FORMATS_REGEX_RECORD_H
#define FORMATS_REGEX_RECORD_H

#include "adapter/sink.h"
#include "formats/regex/format.h"

/* How far the dates without a year have got. It is the parser's saved state. */
typedef struct {
    int32_t years_passed;
    int32_t month;               /* Of the latest date, or 0. */
    int32_t skipped_to_december; /* Whether that is December, and the month before was January. */
} year_count;

/* One worker's record writer. */
typedef struct {
    const regex_format *format;
    regex_matcher *mark_matcher;
    size_t group_count;
    bool shares_names; /* Several groups have one name, which (?J) allows. */

    /* The numbers of some groups, or 0. */
    size_t last_named_group;
    size_t time_group;
    size_t doubted_user_group;

    year_count years;
    column **fields; /* Indexed by group number; NULL for a group without a name. */
} record_writer;

/* A line that matches, with the lines that continue it. */
typedef struct {
    const regex_matcher *match;
    rowmill_text line;
    rowmill_text continuation; /* It starts with the line's line end, and lacks the last one. */
} log_record;

/* Creates the columns. Returns false if memory runs out; free the writer in any case. */
ROWMILL_MUST_CHECK bool record_writer_init(record_writer *writer, const regex_format *format,
                                           rowmill_builder *builder);
void record_writer_free(record_writer *writer);

/* Fills the open row. */
void record_put(record_writer *writer, rowmill_sink *sink, const log_record *record);

#endif

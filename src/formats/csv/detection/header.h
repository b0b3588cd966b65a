/* Tells a header from a row of data, by comparing its cells with the columns below them. */
#ifndef FORMATS_CSV_HEADER_H
#define FORMATS_CSV_HEADER_H

#include "formats/csv/detection/sample.h"

typedef enum {
    CSV_HEADER_EVIDENT,  /* It has a name above a column of values. */
    CSV_HEADER_ASSUMED,  /* Nothing speaks for it or against it. */
    CSV_HEADER_DOUBTFUL, /* It may be data. */
    CSV_HEADER_ABSENT    /* Its values are like those below them. */
} csv_header_verdict;

csv_header_verdict csv_judge_header(const csv_sample *sample, size_t row);

/* Whether some column has a word in this row, and values in most of the rows below. */
bool csv_heads_value_column(const csv_sample *sample, size_t row);

/* Whether the rows below this one each have one field more, which names the row. R writes that. */
bool csv_lacks_first_name(const csv_sample *sample, size_t row);

/* Whether a line has several words and no values, and leaves none of `value_columns` empty. */
bool csv_names_value_columns(const csv_dialect *dialect, rowmill_text line, uint64_t value_columns);

#endif

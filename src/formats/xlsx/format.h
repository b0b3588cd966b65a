/* What is found out about a workbook when it is opened. It does not change afterwards, so all
 * workers read it without a lock. */
#ifndef FORMATS_XLSX_FORMAT_H
#define FORMATS_XLSX_FORMAT_H

#include "formats/xlsx/number_format.h"
#include "formats/xml/tokenizer/types.h"

enum { XLSX_MAX_COLUMNS = 16384 };

typedef struct {
    rowmill_text name;   /* It ends in a zero byte, as `member` does. */
    rowmill_text member; /* Of the zip file. */

    /* The rest is known only for a sheet that is read. */
    uint64_t top_rows;   /* How many row elements are titles or the header. */
    rowmill_text *names; /* Those of the columns from `first_named` up to `end_named`. */
    size_t first_named;
    size_t end_named;
    /* The columns that are in the table even if they turn out to be empty. */
    size_t first_column;
    size_t end_column;
    bool skips_totals; /* `clean` skips the last row, if that is one of totals. */
} xlsx_sheet;

typedef struct {
    xml_document document;
    ARRAY_OF(xlsx_sheet) sheets; /* At first all of them, and then those that are read. */

    /* Shared string n runs from string_ends[n] to string_ends[n + 1]. */
    byte_buffer strings;
    ARRAY_OF(size_t) string_ends;
    ARRAY_OF(uint8_t) styles; /* The number_meaning of each. */

    bool starts_in_1904;
    bool has_false_leap_day; /* Day 60 is 29 February 1900, which never was. */
    bool is_uncalculated;    /* Its writer asks for every formula to be calculated on loading. */

    bool has_table_for_each_sheet;
    rowmill_text split_by; /* It may be empty. */
    int64_t skip_rows;
    int64_t skip_footer;
    bool skips_blank_rows;
    bool may_warn_of_blank_rows;

    char row_tag[64]; /* How the first row starts, such as "<row" or "<x:row". */
    arena memory;     /* Owns the names. */
} xlsx_format;

#endif

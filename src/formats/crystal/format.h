/* What the Crystal Reports adapter knows about a file once it is open. */
#ifndef FORMATS_CRYSTAL_FORMAT_H
#define FORMATS_CRYSTAL_FORMAT_H

#include "adapter/row_detection/row_tables.h"
#include "adapter/row_path.h"
#include "formats/xml/tokenizer/types.h"

enum { MAX_PATTERN_GROUPS = 4 };

/* The tags of the first row and of the groups around it, exactly as they are written. `split`
 * searches for these bytes. */
typedef struct {
    rowmill_text row_start; /* Empty if the head has no row. */
    rowmill_text row_end;
    /* The start tags of the groups that have a header, outermost first. */
    rowmill_text group_starts[MAX_PATTERN_GROUPS];
    size_t group_count;
} crystal_split_patterns;

/* The thread that opens the file fills this in. After that it never changes, so all the file's
 * workers read it without a lock. */
typedef struct {
    xml_document document;
    row_path *rows;       /* NULL unless the `rows` option is given. */
    bool names_by_object; /* The option `field_names` is "object". */
    bool takes_formatted; /* The option `values` is "formatted". */
    bool is_report;       /* The head contains the root element of a report. */
    row_tables tables;
    crystal_split_patterns split_patterns;
    arena texts; /* Holds the text of `split_patterns`. */
} crystal_format;

#endif

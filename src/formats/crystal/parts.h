/* The parts that a report is made of. Crystal Reports exports two dialects of XML, with the roots
 * CrystalReport and FormattedReport, and this file maps the elements of both to the same parts. */
#ifndef FORMATS_CRYSTAL_PARTS_H
#define FORMATS_CRYSTAL_PARTS_H

#include "formats/xml/tokenizer/types.h"

/* The order matters, because parts are tested by range. The parts from PART_GROUP to
 * PART_PAGE_FOOTER are called areas. */
typedef enum {
    PART_OTHER,
    PART_REPORT,
    PART_PAGE,
    PART_GROUP,
    PART_DETAILS,
    PART_GROUP_HEADER,
    PART_GROUP_FOOTER,
    PART_REPORT_HEADER,
    PART_REPORT_FOOTER,
    PART_PAGE_HEADER,
    PART_PAGE_FOOTER,
    PART_SECTION, /* A section, or any other element that only wraps objects. */
    PART_FIELD,   /* A field or a text object. */
    PART_SUBREPORT,
    PART_LOOSE_TEXT, /* Text outside any field, which only related tables keep. */
    PART_COUNT
} report_part;

/* Returns the part that the latest start tag opens. */
report_part crystal_part(const xml_tokenizer *tokenizer, report_part parent);

/* Returns the part's element name in the CrystalReport dialect. `rows` and messages use that name
 * for both dialects. */
const char *crystal_part_name(report_part part);

static inline bool part_holds_areas(report_part part)
{
    return part >= PART_REPORT && part <= PART_GROUP;
}

/* Tells whether the part is an area that is read only if `rows` selects it. */
static inline bool part_is_skipped_by_default(report_part part)
{
    return part >= PART_GROUP_FOOTER && part <= PART_PAGE_FOOTER;
}

#endif

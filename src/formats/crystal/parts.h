/* The parts that a report is made of, and how each of the two dialects spells them. */
#ifndef FORMATS_CRYSTAL_PARTS_H
#define FORMATS_CRYSTAL_PARTS_H

#include "formats/xml/tokenizer.h"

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
    PART_SECTION, /* Or anything else that only wraps objects. */
    PART_FIELD,   /* Or a text object. */
    PART_SUBREPORT,
    PART_COUNT
} report_part;

/* What the latest start tag opens. */
report_part crystal_part(const xml_tokenizer *tokens, report_part parent);

/* Its element's name in the CrystalReport dialect, which `rows` and messages use for both. */
const char *crystal_part_name(report_part part);

static inline bool part_holds_areas(report_part part)
{
    return part >= PART_REPORT && part <= PART_GROUP;
}

/* An area that is not read unless `rows` selects it. */
static inline bool part_is_margin(report_part part)
{
    return part >= PART_GROUP_FOOTER && part <= PART_PAGE_FOOTER;
}

#endif

/* What the files of the Crystal Reports adapter share. */
#ifndef FORMATS_CRYSTAL_FORMAT_H
#define FORMATS_CRYSTAL_FORMAT_H

#include "adapter/row_path.h"
#include "formats/crystal/parts.h"
#include "formats/xml/record.h"

enum { MAX_LANDMARK_GROUPS = 4 };

/* How the first row and the groups around it are spelled, for `split` to look for. */
typedef struct {
    rowmill_text row_start; /* Empty if the head has no row. */
    rowmill_text row_end;
    rowmill_text group_starts[MAX_LANDMARK_GROUPS]; /* Of those with a header, outermost first. */
    size_t group_count;
} crystal_landmarks;

typedef struct {
    xml_document document;
    row_path *rows; /* NULL by default. */
    bool names_by_object;
    bool takes_formatted;
    bool is_report; /* By its root. */
    crystal_landmarks landmarks;
    arena texts;
} crystal_format;

/* An area is read into a tree before any of it is put, since a field's name may follow its start
 * tag, and a group's header goes onto each of the rows after it. Nodes lie in document order. */
typedef struct {
    report_part part;
    size_t span; /* Of itself and its descendants. */
    rowmill_text name;
    xml_text text;  /* A field's value, with NULL data for null; the source of anything else. */
    xml_text spare; /* The spelling of a field that is not taken. */
} report_node;

/* A field or subreport of the record being put. */
typedef struct {
    const report_node *node; /* NULL if it only repeats an earlier one. */
    rowmill_text name;
    unsigned occurrences;
} report_cell;

typedef struct {
    xml_reader reader;
    const crystal_format *format;
    ARRAY_OF(report_node) nodes;
    size_t subreport_depth;
    rowmill_text subreport_name;
    uint32_t warned_margins; /* In this parse, a bit for each part. */
    ARRAY_OF(report_cell) cells;
    name_table cell_names;
    byte_buffer name;
    byte_buffer carried_lists; /* The subreports in the open groups' headers: the parser's state. */
} crystal_parser;

/* An element's mark holds its row_state, and above that its part. */
HOT_INLINE report_part part_of_mark(uint64_t mark)
{
    return (report_part)((mark >> ROW_PATH_MAX_STEPS) & 0xF);
}

HOT_INLINE report_part innermost_part(const xml_tokenizer *tokens)
{
    return tokens->open.count > 0 ? part_of_mark(xml_innermost(tokens)->mark) : PART_OTHER;
}

/* Marks the element of the main report that the latest start tag opens, and tells whether it is a
 * row for certain: by default, a group is one only if it turns out to hold no others. */
bool crystal_mark(const crystal_format *format, xml_tokenizer *tokens);

/* Finds the landmarks in the head, and tells `inspect` of its areas. */
ROWMILL_MUST_CHECK rowmill_status crystal_survey(crystal_format *format, rowmill_opening *opening,
                                                 rowmill_error *error);
size_t crystal_split(const void *format, rowmill_text bytes, rowmill_text state);

/* Each reads the element whose start tag is the latest token, as an xml_element_reader does. The
 * first appends its tree to `nodes`; the second leaves it out, with a warning if it has content. */
xml_token crystal_read_tree(crystal_parser *parser, report_part part);
xml_token crystal_pass_over(crystal_parser *parser, report_part part);

/* The dialect's `read_row`. */
xml_token crystal_read_row(xml_reader *reader);

/* Carries the headers in `nodes` onto the rows within the open element at `depth`. */
ROWMILL_MUST_CHECK rowmill_status crystal_carry_headers(crystal_parser *parser, size_t depth);
void crystal_drop_headers(crystal_parser *parser, size_t depth);

#endif

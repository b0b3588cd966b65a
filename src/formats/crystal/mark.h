/* Stores what each open element of the report is in that element's mark. Marks are part of the
 * saved state, so the next chunk knows where in the report it starts.
 *
 *     bit 63             bits 56 to 59     bits 0 to 55
 *     MARK_GETS_LISTS    report_part       row_state */
#ifndef FORMATS_CRYSTAL_MARK_H
#define FORMATS_CRYSTAL_MARK_H

#include <assert.h>

#include "formats/crystal/format.h"
#include "formats/crystal/parts.h"
#include "formats/xml/tokenizer/types.h"

#define MARK_STATE (((uint64_t)1 << ROW_PATH_MAX_STEPS) - 1)

/* This bit is set on a row that receives the subreports of a group header. The fast path keys its
 * predictions by mark, so it never applies those of other rows to such a row. */
#define MARK_GETS_LISTS ((uint64_t)1 << 63)

/* With related tables, this bit is set on an element that is entered. */
#define MARK_IS_ENTERED (MARK_GETS_LISTS >> 1)
_Static_assert(PART_COUNT <= 16 && ROW_PATH_MAX_STEPS + 4 <= 62, "a part fits its four bits");

HOT_INLINE report_part part_of_mark(uint64_t mark)
{
    return (report_part)((mark >> ROW_PATH_MAX_STEPS) & 0xF);
}

HOT_INLINE void set_innermost_part(xml_tokenizer *tokenizer, report_part part)
{
    xml_innermost(tokenizer)->mark = (uint64_t)part << ROW_PATH_MAX_STEPS;
}

HOT_INLINE report_part innermost_part(const xml_tokenizer *tokenizer)
{
    return tokenizer->open.count > 0 ? part_of_mark(xml_innermost(tokenizer)->mark) : PART_OTHER;
}

/* Tells whether the innermost element is outside any report, and so may contain one. */
static inline bool crystal_is_wrapper(const xml_tokenizer *tokenizer)
{
    const size_t depth = tokenizer->open.count;
    return innermost_part(tokenizer) == PART_OTHER &&
           (depth == 1 || part_of_mark(tokenizer->open.items[depth - 2].mark) == PART_OTHER);
}

/* Returns the row_state of the open element at `depth`, where 1 is the root and 0 the document. */
static inline row_state crystal_row_state_at(const row_path *rows, const xml_tokenizer *tokenizer,
                                             size_t depth)
{
    assert(depth <= tokenizer->open.count);
    return depth > 0 ? tokenizer->open.items[depth - 1].mark & MARK_STATE : row_path_start(rows);
}

/* Marks the element that the latest start tag opens, and returns true if it is certainly a row.
 * Without the `rows` option, a group gives false, although it becomes a row if it turns out to hold
 * no details and no other groups. */
bool crystal_mark(const crystal_format *format, xml_tokenizer *tokenizer);

#endif

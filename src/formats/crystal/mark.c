#include "formats/crystal/mark.h"

#include <assert.h>

#include "formats/crystal/format.h"
#include "formats/crystal/parts.h"
#include "formats/xml/tokenizer/attributes.h"

bool crystal_mark(const crystal_format *format, xml_tokenizer *tokenizer)
{
    assert(tokenizer->open.count > 0);
    const size_t depth = tokenizer->open.count - 1;
    const report_part part = crystal_part(
        tokenizer, depth > 0 ? part_of_mark(tokenizer->open.items[depth - 1].mark) : PART_OTHER);
    set_innermost_part(tokenizer, part);
    if (format->rows == NULL)
        return part == PART_DETAILS;
    const attribute_lookup attributes = xml_attribute_lookup(tokenizer);
    const row_state parent = crystal_row_state_at(format->rows, tokenizer, depth);
    /* `rows` may name an element as it is written, or by its name in the CrystalReport dialect. */
    const row_state state =
        row_path_step(format->rows, parent, tokenizer->name.written, &attributes) |
        row_path_step(format->rows, parent, text_of(crystal_part_name(part)), &attributes);
    /* A row's mark holds its parent's state. The fast path treats all rows with one mark alike, and
     * it is the parent's state that decides whether a tag is a row. */
    const bool is_row = row_state_is_row(state) && part != PART_OTHER && part < PART_SECTION;
    xml_innermost(tokenizer)->mark |= (is_row ? parent : state) & MARK_STATE;
    return is_row;
}

#include "formats/xml/context_struct.h"

#include "formats/xml/put_elements.h"
#include "formats/xml/tokenizer/decode.h"
#include "formats/xml/tokenizer/state.h"
#include "formats/xml/tokenizer/tokenizer.h"

/* The limit on entities grows with the offset. The element has passed it in its true place. */
#define FAR_OFFSET ((int64_t)1 << 50)

bool xml_keep_struct(xml_reader *reader, rowmill_text source, byte_buffer *kept)
{
    xml_tokenizer *tokenizer = &reader->tokenizer;
    const uint64_t mark = xml_innermost(tokenizer)->mark;
    xml_rewind(tokenizer, xml_before_tag(tokenizer));
    reader->state.size = kept->size = 0;
    if (!xml_tokenizer_save(tokenizer, &reader->state) || xml_next(tokenizer) != XML_START)
        return false;
    xml_innermost(tokenizer)->mark = mark;
    return state_put_text(kept, buffer_text(&reader->state)) &&
           buffer_append(kept, source.data, source.size);
}

void xml_put_struct(void *opaque_parser, column *field, rowmill_text kept)
{
    xml_parser *parser = opaque_parser;
    xml_reader *reader = &parser->reader;
    /* A row may have several structs, and the text of each must last until the row ends. */
    if (parser->struct_row != reader->sink->row_start)
        xml_release_text(&reader->tokenizer);
    parser->struct_row = reader->sink->row_start;
    const rowmill_text state = state_take_text(&kept);
    const rowmill_chunk chunk = {kept.data, kept.size, .offset = FAR_OFFSET, .ends_file = true,
                                 .state = state};
    rowmill_text rest;
    parser->generation++;
    if (!xml_tokenizer_load(&reader->tokenizer, &chunk, &rest) ||
        xml_next(&reader->tokenizer) != XML_START || xml_put_into(parser, field) != XML_END)
        builder_fail_out_of_memory(reader->builder);
}

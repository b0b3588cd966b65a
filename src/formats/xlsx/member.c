#include "formats/xlsx/member.h"

#include "base/error.h"
#include "formats/xlsx/elements.h"
#include "formats/xml/tokenizer/decode.h"
#include "formats/xml/tokenizer/fault.h"

/* Visits the elements of one head. On XML_CUT, the tokenizer is before the first that is cut. */
static xml_token visit_head(xml_tokenizer *tokenizer, xlsx_visitor visit, void *context)
{
    xml_checkpoint checkpoint;
    xml_token token;
    do {
        xml_release_text(tokenizer);
        checkpoint = xml_here(tokenizer);
        token = xlsx_next(tokenizer);
        if (token == XML_START)
            token = visit(context, tokenizer);
    } while (token <= XML_END);
    if (token == XML_CUT)
        xml_rewind(tokenizer, checkpoint);
    if (token == XML_FAULT)
        return token;
    rowmill_text read = text_between(tokenizer->start, tokenizer->at);
    size_t valid = KERNEL_PICK(find_invalid_utf8, tokenizer->document->kernel)(read);
    return valid == read.size
               ? token
               : xml_fail(tokenizer, ROWMILL_PARSE_ERROR, read.data + valid, "it is not UTF-8");
}

static rowmill_status visit_heads(rowmill_opening *opening, xml_tokenizer *tokenizer,
                                  xlsx_visitor visit, void *context, byte_buffer *state,
                                  rowmill_error *error)
{
    for (;;) {
        rowmill_chunk chunk = {.data = opening->head.data,
                               .size = opening->head.size,
                               .ends_file = opening->head_is_whole,
                               .state = buffer_text(state)};
        if (!xml_tokenizer_load(tokenizer, &chunk, &(rowmill_text){0}))
            return error_out_of_memory(error);
        xml_token token = visit_head(tokenizer, visit, context);
        if (token != XML_CUT)
            return token == XML_FAULT ? tokenizer->error.status : ROWMILL_OK;
        state->size = 0;
        if (!xml_tokenizer_save(tokenizer, state))
            return error_out_of_memory(error);
        rowmill_status status =
            rowmill_opening_advance_head(opening, (size_t)(tokenizer->at - chunk.data), error);
        if (status != ROWMILL_OK)
            return status;
    }
}

rowmill_status xlsx_read_member(rowmill_opening *opening, const xml_document *document,
                                const char *name, xlsx_visitor visit, void *context,
                                rowmill_error *error)
{
    rowmill_status status = rowmill_opening_enter_member(opening, name, error);
    if (status != ROWMILL_OK)
        return status;
    xml_tokenizer tokenizer;
    xml_tokenizer_init(&tokenizer, document);
    byte_buffer state = {0};
    status = visit_heads(opening, &tokenizer, visit, context, &state, error);
    if (status != ROWMILL_OK && error->status != status)
        rowmill_error_set(error, status, "%s: %s", name, tokenizer.error.message);
    buffer_free(&state);
    xml_tokenizer_free(&tokenizer);
    return status;
}

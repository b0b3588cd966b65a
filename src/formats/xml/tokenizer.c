/* The tokenizer's life: opening a document, and starting, rewinding and saving a parse. */
#include "formats/xml/tokenizer.h"

#include <stdlib.h>

#include "base/error.h"
#include "formats/xml/state.h"
#include "formats/xml/syntax.h"

void xml_tokenizer_init(xml_tokenizer *tokens, const xml_document *document)
{
    *tokens = (xml_tokenizer){.document = document,
                              .next = KERNEL_PICK(xml_next_token, document->kernel)};
}

void xml_tokenizer_free(xml_tokenizer *tokens)
{
    free(tokens->attributes.items);
    free(tokens->open.items);
    free(tokens->bindings.items);
    name_table_free(&tokens->binding_names);
    buffer_free(&tokens->decoding);
    arena_free(&tokens->decoded);
    arena_free(&tokens->lasting);
}

xml_token xml_fail(xml_tokenizer *tokens, rowmill_status status, const char *fault,
                   const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    error_set_list(&tokens->error, status, pattern, arguments);
    va_end(arguments);
    tokens->fault = fault;
    tokens->is_truncated = false;
    return XML_FAULT;
}

xml_token xml_fail_for_memory(xml_tokenizer *tokens)
{
    return xml_fail(tokens, ROWMILL_OUT_OF_MEMORY, tokens->at, "out of memory");
}

bool xml_keep_text(xml_tokenizer *tokens, const byte_buffer *bytes, rowmill_text *kept)
{
    tokens->has_decoded = true;
    *kept = arena_copy(&tokens->decoded, buffer_text(bytes));
    if (kept->data == NULL)
        xml_fail_for_memory(tokens);
    return kept->data != NULL;
}

void xml_rewind(xml_tokenizer *tokens, xml_place place)
{
    while (tokens->open.count > place.depth)
        xml_pop(tokens);
    tokens->at = place.at;
    tokens->growth = place.growth;
    tokens->is_empty = false;
}

/* The names in the table of bindings were the last chunk's, so it goes without being read. */
static void start_on(xml_tokenizer *tokens, const rowmill_chunk *chunk)
{
    tokens->start = tokens->at = chunk->data;
    tokens->end = chunk->data + chunk->size;
    tokens->offset = chunk->offset;
    tokens->ends_file = chunk->ends_file;
    tokens->is_empty = tokens->only_checks = false;
    tokens->growth = 0;
    tokens->open.count = tokens->bindings.count = 0;
    name_table_free(&tokens->binding_names);
    arena_clear(&tokens->lasting);
}

void xml_tokenizer_load_head(xml_tokenizer *tokens, const rowmill_opening *opening)
{
    start_on(tokens, &(rowmill_chunk){.data = opening->head.data,
                                      .size = opening->head.size,
                                      .ends_file = opening->head_is_whole});
    tokens->at += opening->header_bytes;
}

/* A state is the growth, the depth and then each open element: its name, its mark, the number of
 * its bindings, and the prefix and URI of each. */

bool xml_tokenizer_save(const xml_tokenizer *tokens, byte_buffer *state)
{
    bool saved =
        state_put_number(state, tokens->growth) && state_put_number(state, tokens->open.count);
    for (size_t depth = 0; saved && depth < tokens->open.count; depth++) {
        const xml_element *element = &tokens->open.items[depth];
        size_t end =
            depth + 1 < tokens->open.count ? element[1].outer_bindings : tokens->bindings.count;
        saved = state_put_text(state, element->name) && state_put_number(state, element->mark) &&
                state_put_number(state, end - element->outer_bindings);
        for (size_t i = element->outer_bindings; saved && i < end; i++)
            saved = state_put_text(state, tokens->bindings.items[i].prefix) &&
                    state_put_text(state, tokens->bindings.items[i].space);
    }
    return saved;
}

static bool load_element(xml_tokenizer *tokens, rowmill_text *state)
{
    if (!xml_push(tokens, state_take_text(state)))
        return false;
    xml_innermost(tokens)->mark = state_take_number(state);
    for (uint64_t left = state_take_number(state); left > 0 && state->size > 0; left--) {
        rowmill_text prefix = state_take_text(state);
        if (!xml_bind(tokens, prefix, state_take_text(state)))
            return false;
    }
    return true;
}

bool xml_tokenizer_load(xml_tokenizer *tokens, const rowmill_chunk *chunk, rowmill_text *rest)
{
    start_on(tokens, chunk);
    *rest = arena_copy(&tokens->lasting, chunk->state);
    if (rest->data == NULL)
        return false;
    tokens->growth = state_take_number(rest);
    for (uint64_t left = state_take_number(rest); left > 0 && rest->size > 0; left--) {
        if (!load_element(tokens, rest))
            return false;
    }
    return true;
}

bool xml_state_parent(rowmill_text state, rowmill_text *name, uint64_t *mark)
{
    state_take_number(&state);
    uint64_t depth = state_take_number(&state);
    for (uint64_t left = depth; left > 0 && state.size > 0; left--) {
        *name = state_take_text(&state);
        *mark = state_take_number(&state);
        for (uint64_t texts = 2 * state_take_number(&state); texts > 0 && state.size > 0; texts--)
            state_take_text(&state);
    }
    return depth > 0;
}

/* Finds the DOCTYPE before the first element, if there is one. A fault is left for `parse`. */
static rowmill_status find_doctype(rowmill_opening *opening, const xml_document *document,
                                   rowmill_text *doctype, rowmill_error *error)
{
    xml_tokenizer tokens;
    xml_tokenizer_init(&tokens, document);
    rowmill_status status = ROWMILL_OK;
    xml_token token;
    do {
        xml_tokenizer_load_head(&tokens, opening);
        token = xml_read_outside(&tokens);
    } while (token == XML_CUT &&
             (status = rowmill_opening_extend_head(opening, error)) == ROWMILL_OK);
    if (token == XML_DOCTYPE) {
        *doctype = text_between(tokens.tag, tokens.at);
        rowmill_opening_skip(opening, (size_t)(tokens.at - tokens.start));
    }
    xml_tokenizer_free(&tokens);
    return status;
}

rowmill_status xml_document_open(rowmill_opening *opening, xml_document *document,
                                 rowmill_error *error)
{
    *document = (xml_document){NULL, opening->kernel, (size_t)opening->max_depth};
    rowmill_text doctype = TEXT("");
    rowmill_status status = find_doctype(opening, document, &doctype, error);
    return status != ROWMILL_OK ? status : xml_dtd_read(opening, doctype, &document->dtd, error);
}

void xml_document_close(xml_document *document)
{
    xml_dtd_free(document->dtd);
}

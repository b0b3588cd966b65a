/* Starts a tokenizer on a chunk, rewinds it, and saves its state. tokenizer_kernel.c reads the
 * tokens. */
#include "formats/xml/tokenizer/tokenizer.h"

#include <assert.h>
#include <stdlib.h>

#include "formats/xml/tokenizer/namespaces.h"
#include "formats/xml/tokenizer/state.h"
#include "formats/xml/tokenizer/tokenizer_kernel.h"

void xml_tokenizer_init(xml_tokenizer *tokenizer, const xml_document *document)
{
    *tokenizer = (xml_tokenizer){.document = document,
                                 .next = KERNEL_PICK(xml_next_token, document->kernel)};
}

void xml_tokenizer_free(xml_tokenizer *tokenizer)
{
    free(tokenizer->attributes.items);
    free(tokenizer->open.items);
    free(tokenizer->bindings.items);
    name_table_free(&tokenizer->binding_names);
    buffer_free(&tokenizer->decoding);
    arena_free(&tokenizer->decoded);
    arena_free(&tokenizer->chunk_memory);
}

void xml_rewind(xml_tokenizer *tokenizer, xml_checkpoint checkpoint)
{
    assert(checkpoint.depth <= tokenizer->open.count);
    while (tokenizer->open.count > checkpoint.depth)
        xml_pop(tokenizer);
    tokenizer->at = checkpoint.at;
    tokenizer->growth = checkpoint.growth;
    tokenizer->is_empty = false;
}

/* The keys of `binding_names` point into the previous chunk, which may be gone. The table is
 * therefore freed whole, rather than emptied with xml_unbind. */
static void start_on(xml_tokenizer *tokenizer, const rowmill_chunk *chunk)
{
    tokenizer->start = tokenizer->at = chunk->data;
    tokenizer->end = chunk->data + chunk->size;
    tokenizer->offset = chunk->offset;
    tokenizer->ends_file = chunk->ends_file;
    tokenizer->is_empty = tokenizer->only_checks = false;
    tokenizer->growth = 0;
    tokenizer->open.count = tokenizer->bindings.count = 0;
    name_table_free(&tokenizer->binding_names);
    arena_clear(&tokenizer->chunk_memory);
}

void xml_tokenizer_load_head(xml_tokenizer *tokenizer, const rowmill_opening *opening)
{
    start_on(tokenizer, &(rowmill_chunk){.data = opening->head.data,
                                         .size = opening->head.size,
                                         .ends_file = opening->head_is_whole});
    tokenizer->at += opening->header_bytes;
}

/* A saved state holds `growth`, the depth, and then each open element. An element is stored as its
 * name, its mark, the number of its bindings, and the prefix and URI of each binding. */

bool xml_tokenizer_save(const xml_tokenizer *tokenizer, byte_buffer *state)
{
    bool saved = state_put_number(state, tokenizer->growth) &&
                 state_put_number(state, tokenizer->open.count);
    for (size_t depth = 0; saved && depth < tokenizer->open.count; depth++) {
        const xml_element *element = &tokenizer->open.items[depth];
        size_t end = depth + 1 < tokenizer->open.count ? element[1].outer_bindings
                                                       : tokenizer->bindings.count;
        saved = state_put_text(state, element->name) && state_put_number(state, element->mark) &&
                state_put_number(state, end - element->outer_bindings);
        for (size_t i = element->outer_bindings; saved && i < end; i++)
            saved = state_put_text(state, tokenizer->bindings.items[i].prefix) &&
                    state_put_text(state, tokenizer->bindings.items[i].uri);
    }
    return saved;
}

static bool load_element(xml_tokenizer *tokenizer, rowmill_text *state)
{
    if (!xml_push(tokenizer, state_take_text(state)))
        return false;
    xml_innermost(tokenizer)->mark = state_take_number(state);
    for (uint64_t left = state_take_number(state); left > 0 && state->size > 0; left--) {
        rowmill_text prefix = state_take_text(state);
        if (!xml_bind(tokenizer, prefix, state_take_text(state)))
            return false;
    }
    return true;
}

bool xml_tokenizer_load(xml_tokenizer *tokenizer, const rowmill_chunk *chunk, rowmill_text *rest)
{
    start_on(tokenizer, chunk);
    *rest = arena_copy(&tokenizer->chunk_memory, chunk->state);
    if (rest->data == NULL)
        return false;
    tokenizer->growth = state_take_number(rest);
    for (uint64_t left = state_take_number(rest); left > 0 && rest->size > 0; left--) {
        if (!load_element(tokenizer, rest))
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

/* Writes and reads the numbers and texts of a saved state. Reading past the end of a state gives
 * zeros and empty texts. */
#ifndef FORMATS_XML_TOKENIZER_STATE_H
#define FORMATS_XML_TOKENIZER_STATE_H

#include "base/buffer.h"

static inline ROWMILL_MUST_CHECK bool state_put_number(byte_buffer *state, uint64_t number)
{
    return buffer_append(state, &number, sizeof number);
}

static inline ROWMILL_MUST_CHECK bool state_put_text(byte_buffer *state, rowmill_text text)
{
    return state_put_number(state, text.size) && buffer_append(state, text.data, text.size);
}

static inline uint64_t state_take_number(rowmill_text *state)
{
    uint64_t number;
    return text_take(state, &number, sizeof number) ? number : 0;
}

static inline rowmill_text state_take_text(rowmill_text *state)
{
    size_t size = state_take_number(state);
    return text_take_text(state, MIN(size, state->size));
}

#endif

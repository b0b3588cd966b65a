/* A stack of byte streams that undoes every layer of compression, until it reaches text or an
 * archive. */
#ifndef IO_CODEC_DECODER_STACK_H
#define IO_CODEC_DECODER_STACK_H

#include "io/codec/detect.h"
#include "io/file/stored_input.h"

/* The owner closes `top`, even if opening the stack failed. */
typedef struct {
    byte_stream *top;
    stored_stream *file; /* The bottom of the stack, or NULL if that is a member of an archive. */
    container_kind archive; /* The kind of archive that `top` gives, or CONTAINER_NONE for text. */
    char names[64];         /* The names of the layers, outermost first, such as "gzip, tar". */
} decoder_stack;

/* Opens `stored` into a zeroed struct, and pushes the decoders that it needs. */
ROWMILL_MUST_CHECK rowmill_status decoder_stack_open(decoder_stack *stack, stored_input *stored,
                                                     const executor_hooks *hooks,
                                                     rowmill_error *error);

/* Pushes the decoders that the bytes at `top` need. `name` is the name of the file that they come
 * from. */
ROWMILL_MUST_CHECK rowmill_status decoder_stack_decompress(decoder_stack *stack, const char *name,
                                                           const executor_hooks *hooks,
                                                           rowmill_error *error);

/* Returns whether `top` gives the stored bytes themselves, with no decoder in between. */
static inline bool decoder_stack_has_no_decoder(const decoder_stack *stack)
{
    return stack->file != NULL && stack->top == &stack->file->base;
}

#endif

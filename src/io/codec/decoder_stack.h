/* A stack of readers that undoes every compression, down to text or to an archive. */
#ifndef IO_CODEC_DECODER_STACK_H
#define IO_CODEC_DECODER_STACK_H

#include "io/codec/detect.h"
#include "io/file/stored_input.h"

/* Close `top` whatever happens. */
typedef struct {
    byte_stream *top;
    origin_reader *file; /* The bottom of the stack, or NULL if that is a member of an archive. */
    packing archive;     /* What `top` gives, if not text. */
    char names[64];      /* Of the layers, outermost first: "gzip, tar". */
} layers;

/* Fills a zeroed struct. */
ROWMILL_MUST_CHECK rowmill_status layers_open(layers *stack, origin *from,
                                              const executor_hooks *host, rowmill_error *error);

/* Goes on from `top`, which gives the file called `name`. */
ROWMILL_MUST_CHECK rowmill_status layers_decompress(layers *stack, const char *name,
                                                    const executor_hooks *host,
                                                    rowmill_error *error);

/* Whether `top` gives the stored bytes themselves. */
static inline bool layers_are_bare(const layers *stack)
{
    return stack->file != NULL && stack->top == &stack->file->base;
}

#endif

#include "io/codec/decoder_stack.h"

#include <stdio.h>

#include "io/codec/bzip2.h"
#include "io/codec/gzip.h"
#include "io/codec/libarchive.h"

/* A file can be made to decompress to itself. */
enum { MAX_COMPRESSIONS = 4 };

static void add_name(layers *stack, packing kind)
{
    size_t used = strlen(stack->names);
    (void)snprintf(stack->names + used, sizeof stack->names - used, "%s%s", used > 0 ? ", " : "",
                   packing_name(kind));
}

rowmill_status layers_decompress(layers *stack, const char *name, const executor_hooks *host,
                                 rowmill_error *error)
{
    for (int depth = 0;; depth++) {
        rowmill_text head;
        rowmill_status status = byte_stream_peek(stack->top, PACKING_HEAD_SIZE, &head, error);
        if (status != ROWMILL_OK)
            return status;
        packing kind = packing_recognize(head, depth == 0 ? name : "");
        if (kind != PACKING_NONE)
            add_name(stack, kind);
        if (kind == PACKING_NONE || packing_is_archive(kind)) {
            stack->archive = kind;
            return ROWMILL_OK;
        }
        if (depth == MAX_COMPRESSIONS)
            return rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                                     "it is compressed more than %d times (unpack it first)",
                                     MAX_COMPRESSIONS);
        status = kind == PACKING_GZIP    ? gzip_stack(&stack->top, error)
                 : kind == PACKING_BZIP2 ? bzip2_stack(&stack->top, host, error)
                                         : unpacker_stack(&stack->top, kind, -1, error);
        if (status != ROWMILL_OK)
            return status;
    }
}

rowmill_status layers_open(layers *stack, origin *from, const executor_hooks *host,
                           rowmill_error *error)
{
    rowmill_status status = origin_open(from, host, &stack->file, error);
    if (status != ROWMILL_OK)
        return status;
    stack->top = &stack->file->base;
    return layers_decompress(stack, origin_name(from), host, error);
}

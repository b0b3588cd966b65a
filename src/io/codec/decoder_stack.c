#include "io/codec/decoder_stack.h"

#include <stdio.h>

#include "io/codec/bzip2.h"
#include "io/codec/frames.h"
#include "io/codec/gzip.h"
#include "io/codec/libarchive.h"
#include "io/codec/unit_stream.h"

/* The depth is limited, because a file can be crafted to decompress to itself. */
enum { MAX_COMPRESSIONS = 4 };

static void add_name(decoder_stack *stack, container_kind kind)
{
    size_t used = strlen(stack->names);
    (void)snprintf(stack->names + used, sizeof stack->names - used, "%s%s", used > 0 ? ", " : "",
                   container_name(kind));
}

/* Whether the decoder can be called again after its input has paused. */
static bool can_resume(container_kind kind)
{
    return kind != CONTAINER_BZIP2 && kind != CONTAINER_XZ && !container_is_archive(kind);
}

static rowmill_status push_decoder(byte_stream **top, container_kind kind,
                                   const executor_hooks *hooks, rowmill_error *error)
{
    switch (kind) {
    case CONTAINER_GZIP:
        return unit_stream_push(top, &GZIP_CODEC, kind, hooks, error);
    case CONTAINER_BZIP2:
#ifdef ROWMILL_WITH_BZIP2
        return unit_stream_push(top, &BZIP2_CODEC, kind, hooks, error);
#else
        return container_fail_as_unsupported(kind, "libbz2-dev", error);
#endif
    case CONTAINER_ZSTD:
    case CONTAINER_LZ4:
        return unit_stream_push(top, &FRAMES_CODEC, kind, hooks, error);
    default:
        return libarchive_push_decoder(top, kind, -1, error);
    }
}

rowmill_status decoder_stack_decompress(decoder_stack *stack, const char *name,
                                        const executor_hooks *hooks, rowmill_error *error)
{
    for (int depth = 0;; depth++) {
        rowmill_text head;
        rowmill_status status =
            byte_stream_peek_start(stack->top, CONTAINER_HEAD_SIZE, &head, error);
        if (status != ROWMILL_OK)
            return status;
        container_kind kind = container_recognize(head, depth == 0 ? name : "");
        if (kind != CONTAINER_NONE)
            add_name(stack, kind);
        stack->top->ignores_pauses = !can_resume(kind);
        if (kind == CONTAINER_NONE || container_is_archive(kind)) {
            stack->archive = kind;
            return ROWMILL_OK;
        }
        if (depth == MAX_COMPRESSIONS)
            return rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                                     "it is compressed more than %d times (unpack it first)",
                                     MAX_COMPRESSIONS);
        status = push_decoder(&stack->top, kind, hooks, error);
        if (status != ROWMILL_OK)
            return status;
    }
}

rowmill_status decoder_stack_open(decoder_stack *stack, stored_input *stored,
                                  const executor_hooks *hooks, rowmill_error *error)
{
    rowmill_status status = stored_stream_open(stored, hooks, &stack->file, error);
    if (status != ROWMILL_OK)
        return status;
    stack->top = &stack->file->base;
    return decoder_stack_decompress(stack, stored_input_name(stored), hooks, error);
}

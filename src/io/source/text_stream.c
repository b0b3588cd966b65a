#include "io/source/text_stream.h"

static void set_extension(text_stream *stream, const char *name)
{
    rowmill_text extension = container_inner_extension(name);
    for (size_t i = 0; i < extension.size && extension.size < sizeof stream->extension; i++)
        stream->extension[i] = ascii_lower(extension.data[i]);
}

static rowmill_status decompress_member(decoder_stack *stack, const char *name,
                                        const executor_hooks *hooks, rowmill_error *error)
{
    rowmill_status status = decoder_stack_decompress(stack, name, hooks, error);
    if (status != ROWMILL_OK || stack->archive == CONTAINER_NONE)
        return status;
    return rowmill_error_set(
        error, ROWMILL_PARSE_ERROR,
        "the member \"%s\" is itself a %s archive (unpack the outer one first)", name,
        container_name(stack->archive));
}

static rowmill_status open_stack(decoder_stack *stack, input_address address,
                                 const executor_hooks *hooks, rowmill_error *error)
{
    if (address.zipped != NULL)
        return zip_members_open(stack, address.stored, address.zipped, hooks, error);
    if (address.chosen != NULL)
        return member_stream_open(stack, address.stored, address.chosen, address.cache, hooks,
                                  error);
    return decoder_stack_open(stack, address.stored, hooks, error);
}

rowmill_status text_stream_open(text_stream *stream, input_address address, const char *encoding,
                                const executor_hooks *hooks, rowmill_error *error)
{
    decoder_stack *stack = &stream->stack;
    const char *name = address.chosen != NULL ? address.chosen->name : address.name;
    stream->stored = address.stored;
    rowmill_status status = open_stack(stack, address, hooks, error);
    if (status != ROWMILL_OK)
        return status;
    stream->counted = address.chosen != NULL ? stack->top : &stack->file->base;
    if (stack->archive != CONTAINER_NONE) {
        if (address.chosen == NULL) {
            status = member_stream_open_only(stack, &name, error);
            if (status != ROWMILL_OK)
                return status;
        }
        status = decompress_member(stack, name, hooks, error);
        if (status != ROWMILL_OK)
            return status;
    }
    set_extension(stream, name);
    return address.is_raw ? ROWMILL_OK
                          : charset_push_decoder(&stack->top, encoding, stream->encoding, error);
}

#include "io/source/text_stream.h"

static void set_extension(content *text, const char *name)
{
    rowmill_text extension = packing_inner_extension(name);
    for (size_t i = 0; i < extension.size && extension.size < sizeof text->extension; i++)
        text->extension[i] = ascii_lower(extension.data[i]);
}

static rowmill_status decompress_member(layers *stack, const char *name, const executor_hooks *host,
                                        rowmill_error *error)
{
    rowmill_status status = layers_decompress(stack, name, host, error);
    if (status != ROWMILL_OK || stack->archive == PACKING_NONE)
        return status;
    return rowmill_error_set(
        error, ROWMILL_PARSE_ERROR,
        "the member \"%s\" is itself a %s archive (unpack the outer one first)", name,
        packing_name(stack->archive));
}

rowmill_status content_open(content *text, content_address address, const char *encoding,
                            const executor_hooks *host, rowmill_error *error)
{
    layers *stack = &text->stack;
    const char *name = address.chosen != NULL ? address.chosen->name : address.name;
    text->from = address.from;
    rowmill_status status =
        address.chosen != NULL
            ? member_open(stack, address.from, address.chosen, address.shelf, host, error)
            : layers_open(stack, address.from, host, error);
    if (status != ROWMILL_OK)
        return status;
    text->counted = address.chosen != NULL ? stack->top : &stack->file->base;
    bool is_archive = stack->archive != PACKING_NONE;
    if (is_archive && address.chosen == NULL)
        status = member_open_only(stack, &name, error);
    if (is_archive && status == ROWMILL_OK)
        status = decompress_member(stack, name, host, error);
    if (status != ROWMILL_OK)
        return status;
    set_extension(text, name);
    return encoding_stack(&stack->top, encoding, text->encoding, error);
}

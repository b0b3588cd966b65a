#include "io/archive/cursor.h"

#include <stdlib.h>

#include "base/error.h"

void walk_free(walk *pass)
{
    if (pass != NULL)
        byte_stream_close(pass->stack.top);
    free(pass);
}

rowmill_status walk_enter(walk *pass, rowmill_error *error)
{
    layers *stack = &pass->stack;
    if (stack->archive == PACKING_NONE)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "member is set, but this is no zip, 7z or tar archive");
    bool is_bare = layers_are_bare(stack);
    if (stack->archive != PACKING_TAR) {
        if (!is_bare)
            return rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                                     "this %s archive is compressed again (undo that first)",
                                     packing_name(stack->archive));
        rowmill_status status = origin_make_seekable(stack->file, error);
        if (status != ROWMILL_OK)
            return status;
    }
    int64_t seekable_size = is_bare ? stack->file->size : -1;
    pass->passes_cheaply = seekable_size >= 0;
    return unpacker_stack(&stack->top, stack->archive, seekable_size, error);
}

rowmill_status walk_open(origin *from, const executor_hooks *host, walk **pass,
                         rowmill_error *error)
{
    *pass = calloc(1, sizeof **pass);
    if (*pass == NULL)
        return error_out_of_memory(error);
    rowmill_status status = layers_open(&(*pass)->stack, from, host, error);
    return status == ROWMILL_OK ? walk_enter(*pass, error) : status;
}

/* What macOS adds to the archives it makes. */
static bool is_litter(const char *name)
{
    const char *slash = strrchr(name, '/');
    rowmill_text last = text_of(slash != NULL ? slash + 1 : name);
    return text_starts_with(text_of(name), TEXT("__MACOSX/")) ||
           text_starts_with(last, TEXT("._")) || text_equals(last, TEXT(".DS_Store"));
}

const char *without_leading_dot(const char *name)
{
    return name[0] == '.' && name[1] == '/' ? name + 2 : name;
}

rowmill_status walk_next(walk *pass, rowmill_error *error)
{
    unpacker_entry *entry = &pass->entry;
    do {
        rowmill_status status = unpacker_next(pass->stack.top, entry, error);
        if (status != ROWMILL_OK || entry->name == NULL)
            return status;
        entry->name = without_leading_dot(entry->name);
    } while (entry->is_directory || is_litter(entry->name));
    pass->next_ordinal++;
    return ROWMILL_OK;
}

#include "io/archive/cursor.h"

#include <stdlib.h>

#include "base/error.h"

void archive_cursor_free(archive_cursor *cursor)
{
    if (cursor != NULL)
        byte_stream_close(cursor->stack.top);
    free(cursor);
}

rowmill_status archive_cursor_enter(archive_cursor *cursor, rowmill_error *error)
{
    decoder_stack *stack = &cursor->stack;
    if (stack->archive == CONTAINER_NONE)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "member is set, but this is no zip, 7z or tar archive");
    bool is_undecoded = decoder_stack_has_no_decoder(stack);
    if (stack->archive != CONTAINER_TAR) {
        if (!is_undecoded)
            return rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                                     "this %s archive is compressed again (undo that first)",
                                     container_name(stack->archive));
        rowmill_status status = stored_stream_make_seekable(stack->file, error);
        if (status != ROWMILL_OK)
            return status;
    }
    int64_t seekable_size = is_undecoded ? stack->file->size : -1;
    cursor->skips_cheaply = seekable_size >= 0;
    return libarchive_push_decoder(&stack->top, stack->archive, seekable_size, error);
}

rowmill_status archive_cursor_open(stored_input *stored, const executor_hooks *hooks,
                                   archive_cursor **cursor, rowmill_error *error)
{
    *cursor = calloc(1, sizeof **cursor);
    if (*cursor == NULL)
        return error_out_of_memory(error);
    rowmill_status status = decoder_stack_open(&(*cursor)->stack, stored, hooks, error);
    if (status != ROWMILL_OK)
        return status;
    return archive_cursor_enter(*cursor, error);
}

/* macOS adds these files to the archives that it makes. */
static bool is_macos_metadata(const char *name)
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

rowmill_status archive_cursor_next(archive_cursor *cursor, rowmill_error *error)
{
    libarchive_entry *entry = &cursor->entry;
    do {
        rowmill_status status = libarchive_next_entry(cursor->stack.top, entry, error);
        if (status != ROWMILL_OK || entry->name == NULL)
            return status;
        entry->name = without_leading_dot(entry->name);
    } while (entry->kind == ENTRY_DIRECTORY || is_macos_metadata(entry->name));
    cursor->next_ordinal++;
    return ROWMILL_OK;
}

#include "io/archive/member_stream.h"

#include <stdlib.h>

#include "base/error.h"

typedef struct {
    byte_stream base;
    archive_cursor *cursor; /* NULL once it has been returned to the cache. */
    cursor_cache *cache;    /* NULL if no later member will be read. */
    member_list seen;       /* The members found so far, if this must be the only one. */
} member_stream;

static rowmill_status pull_member(byte_stream *self, char *out, size_t capacity, size_t *got,
                                  rowmill_error *error)
{
    member_stream *stream = (member_stream *)self;
    rowmill_status status = byte_stream_read(stream->cursor->stack.top, out, capacity, got, error);
    if (status != ROWMILL_OK || *got > 0)
        return status;
    if (stream->cache != NULL) {
        cursor_cache_put(stream->cache, stream->cursor);
        stream->cursor = NULL;
    } else if (stream->seen.count > 0) {
        status = member_list_add_rest(stream->cursor, true, &stream->seen, error);
        if (status == ROWMILL_OK && stream->seen.count > 1)
            status = member_list_fail_with_choices(&stream->seen, NULL, error);
    }
    return status;
}

static void close_member(byte_stream *self)
{
    member_stream *stream = (member_stream *)self;
    archive_cursor_free(stream->cursor);
    member_list_free(&stream->seen);
}

/* Takes ownership of `cursor`, and makes `stack` read its current member. */
static rowmill_status read_member(decoder_stack *stack, archive_cursor *cursor, cursor_cache *cache,
                                  rowmill_error *error)
{
    member_stream *stream = calloc(1, sizeof *stream);
    if (stream == NULL) {
        archive_cursor_free(cursor);
        return error_out_of_memory(error);
    }
    stream->base = (byte_stream){.pull = pull_member, .close = close_member};
    stream->cursor = cursor;
    stream->cache = cache;
    *stack = cursor->stack;
    stack->top = &stream->base;
    stack->file = NULL;
    if (cursor->entry.name == NULL)
        return archive_fail_as_empty(error);
    if (cursor->entry.kind != ENTRY_FILE)
        return rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                                 "the member \"%s\" is no regular file, but a link or a device",
                                 cursor->entry.name);
    return ROWMILL_OK;
}

rowmill_status member_stream_open(decoder_stack *stack, stored_input *stored,
                                  const archive_member *wanted, cursor_cache *cache,
                                  const executor_hooks *hooks, rowmill_error *error)
{
    rowmill_status status = ROWMILL_OK;
    archive_cursor *cursor = cursor_cache_take(cache, stored, wanted->ordinal);
    if (cursor != NULL)
        cursor->stack.file->hooks = *hooks;
    else
        status = archive_cursor_open(stored, hooks, &cursor, error);
    while (status == ROWMILL_OK && cursor->next_ordinal <= wanted->ordinal) {
        status = archive_cursor_next(cursor, error);
        if (cursor->entry.name == NULL)
            break;
    }
    if (status != ROWMILL_OK) {
        archive_cursor_free(cursor);
        return status;
    }
    return read_member(stack, cursor, wanted->is_last ? NULL : cache, error);
}

/* Opens the archive and moves to its first member, unless it is quick to see that it has others. */
static rowmill_status move_to_only_member(archive_cursor *cursor, rowmill_error *error)
{
    rowmill_status status = archive_cursor_enter(cursor, error);
    if (status != ROWMILL_OK)
        return status;
    status = member_list_check_single(cursor, error);
    if (status != ROWMILL_OK)
        return status;
    return archive_cursor_next(cursor, error);
}

rowmill_status member_stream_open_only(decoder_stack *stack, const char **name,
                                       rowmill_error *error)
{
    archive_cursor *cursor = calloc(1, sizeof *cursor);
    if (cursor == NULL)
        return error_out_of_memory(error);
    cursor->stack = *stack;
    stack->top = NULL;
    rowmill_status status = move_to_only_member(cursor, error);
    if (status != ROWMILL_OK) {
        archive_cursor_free(cursor);
        return status;
    }
    status = read_member(stack, cursor, NULL, error);
    if (status != ROWMILL_OK)
        return status;
    member_list *seen = &((member_stream *)stack->top)->seen;
    status = member_list_add(cursor, seen, error);
    if (status != ROWMILL_OK)
        return status;
    *name = seen->items[0].name;
    return ROWMILL_OK;
}

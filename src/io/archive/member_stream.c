#include "io/archive/member_stream.h"

#include <stdlib.h>

#include "base/error.h"

typedef struct {
    byte_stream base;
    walk *pass;           /* NULL once it is on the shelf. */
    archive_shelf *shelf; /* NULL if no later member will be read. */
    member_list seen;     /* Empty unless this must be the only member. */
} member_reader;

static rowmill_status pull_member(byte_stream *self, char *out, size_t capacity, size_t *got,
                                  rowmill_error *error)
{
    member_reader *input = (member_reader *)self;
    rowmill_status status = byte_stream_read(input->pass->stack.top, out, capacity, got, error);
    if (status != ROWMILL_OK || *got > 0)
        return status;
    if (input->shelf != NULL) {
        shelf_put(input->shelf, input->pass);
        input->pass = NULL;
    } else if (input->seen.count > 0) {
        status = members_list_rest(input->pass, true, &input->seen, error);
        if (status == ROWMILL_OK && input->seen.count > 1)
            status = members_offer(&input->seen, NULL, error);
    }
    return status;
}

static void close_member(byte_stream *self)
{
    member_reader *input = (member_reader *)self;
    walk_free(input->pass);
    members_free(&input->seen);
}

/* Takes `pass`, and makes `stack` give its current member. */
static rowmill_status read_member(layers *stack, walk *pass, archive_shelf *shelf,
                                  rowmill_error *error)
{
    member_reader *input = calloc(1, sizeof *input);
    if (input == NULL) {
        walk_free(pass);
        return error_out_of_memory(error);
    }
    input->base = (byte_stream){.pull = pull_member, .close = close_member};
    input->pass = pass;
    input->shelf = shelf;
    *stack = pass->stack;
    stack->top = &input->base;
    stack->file = NULL;
    if (pass->entry.name == NULL)
        return archive_fail_as_empty(error);
    if (pass->entry.is_link)
        return rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                                 "the member \"%s\" is no regular file, but a link or a device",
                                 pass->entry.name);
    return ROWMILL_OK;
}

rowmill_status member_open(layers *stack, origin *from, const member *wanted, archive_shelf *shelf,
                           const executor_hooks *host, rowmill_error *error)
{
    rowmill_status status = ROWMILL_OK;
    walk *pass = shelf_take(shelf, from, wanted->ordinal);
    if (pass != NULL)
        pass->stack.file->host = *host;
    else
        status = walk_open(from, host, &pass, error);
    while (status == ROWMILL_OK && pass->next_ordinal <= wanted->ordinal) {
        status = walk_next(pass, error);
        if (pass->entry.name == NULL)
            break;
    }
    if (status != ROWMILL_OK) {
        walk_free(pass);
        return status;
    }
    return read_member(stack, pass, wanted->is_last ? NULL : shelf, error);
}

rowmill_status member_open_only(layers *stack, const char **name, rowmill_error *error)
{
    walk *pass = calloc(1, sizeof *pass);
    if (pass == NULL)
        return error_out_of_memory(error);
    pass->stack = *stack;
    stack->top = NULL;
    rowmill_status status = walk_enter(pass, error);
    if (status == ROWMILL_OK)
        status = members_look_for_others(pass, error);
    if (status == ROWMILL_OK)
        status = walk_next(pass, error);
    if (status != ROWMILL_OK) {
        walk_free(pass);
        return status;
    }
    status = read_member(stack, pass, NULL, error);
    if (status != ROWMILL_OK)
        return status;
    member_list *seen = &((member_reader *)stack->top)->seen;
    status = members_add(pass, seen, error);
    if (status == ROWMILL_OK)
        *name = seen->items[0].name;
    return status;
}

/* A deflated member differs from a gzip file only in where its checksum and size are kept. So each
 * member is given gzip's header and trailer, and all go through the gzip decoder, which is the
 * fastest we have. A member that is not compressed is also cut into the stored blocks of deflate.
 *
 *     stored_stream -> framed_stream -> gzip -> checked_stream
 */
#include "io/archive/zip_member.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "io/codec/archive_extent.h"
#include "io/codec/gzip.h"
#include "io/codec/unit_stream.h"

enum { METHOD_STORED = 0, METHOD_DEFLATED = 8 };
enum { LOCAL_HEADER_SIZE = 30, LOCAL_NAME_SIZE = 26, LOCAL_EXTRA_SIZE = 28 };
enum { MAX_BLOCK_SIZE = 0xFFFF };

/* Gives a frame, then a run of the inner stream's bytes, then the next frame, and so on. */
typedef struct {
    byte_stream base;
    char frame[16];
    size_t frame_size;
    int64_t run_size;

    bool is_in_member;
    int64_t unframed_size; /* What is left of a stored member after the run. */
    size_t next;
    size_t count;
    zip_member members[];
} framed_stream;

typedef struct {
    byte_stream base;
    int64_t size;
} checked_stream;

static rowmill_status fail_as_damaged(rowmill_error *error)
{
    return container_fail_as_corrupt(CONTAINER_ZIP, "a member does not match its size or checksum",
                                     error);
}

static rowmill_status seek_to_data(byte_stream *file, int64_t offset, rowmill_error *error)
{
    rowmill_text header;
    byte_stream_seek(file, offset);
    rowmill_status status = byte_stream_peek(file, LOCAL_HEADER_SIZE, &header, error);
    if (status != ROWMILL_OK)
        return status;
    if (header.size < LOCAL_HEADER_SIZE || !text_starts_with(header, TEXT("PK\3\4")))
        return fail_as_damaged(error);
    uint64_t size = LOCAL_HEADER_SIZE + read_little_endian(header.data + LOCAL_NAME_SIZE, 2) +
                    read_little_endian(header.data + LOCAL_EXTRA_SIZE, 2);
    byte_stream_seek(file, offset + (int64_t)size);
    return ROWMILL_OK;
}

static void add_to_frame(framed_stream *stream, uint64_t number, size_t size)
{
    for (size_t i = 0; i < size; i++)
        stream->frame[stream->frame_size++] = (char)(number >> 8 * i);
}

static void begin_stored_block(framed_stream *stream)
{
    stream->run_size = MIN(stream->unframed_size, MAX_BLOCK_SIZE);
    stream->unframed_size -= stream->run_size;
    add_to_frame(stream, stream->unframed_size == 0, 1);
    add_to_frame(stream, (uint64_t)stream->run_size, 2);
    add_to_frame(stream, ~(uint64_t)stream->run_size, 2);
}

static rowmill_status begin_member(framed_stream *stream, rowmill_error *error)
{
    enum { GZIP_DEFLATE_MAGIC = 0x088B1F };
    const zip_member *member = &stream->members[stream->next];
    rowmill_status status = seek_to_data(stream->base.inner, member->offset, error);
    if (status != ROWMILL_OK)
        return status;
    stream->is_in_member = true;
    add_to_frame(stream, GZIP_DEFLATE_MAGIC, 3);
    add_to_frame(stream, 0, 7);
    if (member->method == METHOD_DEFLATED) {
        stream->run_size = member->stored_size;
    } else {
        stream->unframed_size = member->stored_size;
        begin_stored_block(stream);
    }
    return ROWMILL_OK;
}

static void end_member(framed_stream *stream)
{
    const zip_member *member = &stream->members[stream->next++];
    stream->is_in_member = false;
    add_to_frame(stream, member->checksum, 4);
    add_to_frame(stream, (uint64_t)member->size, 4);
}

static rowmill_status pull_framed(byte_stream *self, char *out, size_t capacity, size_t *got,
                                  rowmill_error *error)
{
    framed_stream *stream = (framed_stream *)self;
    rowmill_status status = ROWMILL_OK;
    if (stream->run_size > 0) {
        status =
            byte_stream_read(self->inner, out, MIN(capacity, (size_t)stream->run_size), got, error);
        stream->run_size -= (int64_t)*got;
        return status;
    }
    stream->frame_size = 0;
    if (stream->unframed_size > 0)
        begin_stored_block(stream);
    else if (stream->is_in_member)
        end_member(stream);
    else if (stream->next < stream->count)
        status = begin_member(stream, error);
    *got = stream->frame_size;
    memcpy(out, stream->frame, *got);
    return status;
}

static rowmill_status pull_checked(byte_stream *self, char *out, size_t capacity, size_t *got,
                                   rowmill_error *error)
{
    int64_t left = ((checked_stream *)self)->size - byte_stream_pull_position(self);
    size_t size = 0;
    rowmill_status status = byte_stream_read(self->inner, out, capacity, &size, error);
    if (status != ROWMILL_OK)
        return status == ROWMILL_PARSE_ERROR ? fail_as_damaged(error) : status;
    if ((int64_t)size > left || (size == 0 && left > 0))
        return fail_as_damaged(error);
    *got = size;
    return ROWMILL_OK;
}

static rowmill_status push_decoders(decoder_stack *stack, const zip_member_list *members,
                                    rowmill_error *error)
{
    framed_stream *framed = calloc(1, sizeof *framed + members->count * sizeof(zip_member));
    if (framed == NULL)
        return error_out_of_memory(error);
    framed->base.pull = pull_framed;
    framed->count = members->count;
    int64_t size = 0;
    for (size_t i = 0; i < members->count; i++) {
        framed->members[i] = members->items[i];
        framed->members[i].offset = MIN(members->items[i].offset, stack->file->size);
        size += MIN(members->items[i].size, INT64_MAX - size);
    }
    byte_stream_push(&stack->top, &framed->base);
    rowmill_status status =
        unit_stream_push(&stack->top, &GZIP_CODEC, CONTAINER_GZIP, &(executor_hooks){0}, error);
    if (status != ROWMILL_OK)
        return status;
    checked_stream *checked = malloc(sizeof *checked);
    if (checked == NULL)
        return error_out_of_memory(error);
    *checked = (checked_stream){.base.pull = pull_checked, .size = size};
    byte_stream_push(&stack->top, &checked->base);
    return ROWMILL_OK;
}

rowmill_status zip_members_open(decoder_stack *stack, stored_input *stored,
                                const zip_member_list *members, const executor_hooks *hooks,
                                rowmill_error *error)
{
    for (const zip_member *member = members->items; member < members->items + members->count;
         member++)
        if (member->is_encrypted ||
            (member->method != METHOD_STORED && member->method != METHOD_DEFLATED))
            return rowmill_error_set(
                error, ROWMILL_PARSE_ERROR, "a member is %s (save the file again without that)",
                member->is_encrypted ? "encrypted" : "compressed by another method than deflate");
    rowmill_status status = stored_stream_open(stored, hooks, &stack->file, error);
    if (status != ROWMILL_OK)
        return status;
    stack->top = &stack->file->base;
    stack->top->ignores_pauses = true;
    (void)snprintf(stack->names, sizeof stack->names, "%s", container_name(CONTAINER_ZIP));
    status = stored_stream_make_seekable(stack->file, error);
    return status == ROWMILL_OK ? push_decoders(stack, members, error) : status;
}

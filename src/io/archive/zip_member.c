/* A deflated member differs from a gzip file only in where its checksum and size are kept. So it is
 * given gzip's header and trailer, and goes through the gzip decoder, which is the fastest we have:
 *
 *     stored_stream -> framed_stream -> gzip -> checked_stream
 */
#include "io/archive/zip_member.h"

#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/error.h"
#include "io/codec/archive_extent.h"
#include "io/codec/gzip.h"

enum { METHOD_STORED = 0, METHOD_DEFLATED = 8 };
enum { LOCAL_HEADER_SIZE = 30, LOCAL_NAME_SIZE = 26, LOCAL_EXTRA_SIZE = 28 };

/* Gives `header`, then `left` bytes of the inner stream, and then `trailer`. */
typedef struct {
    byte_stream base;
    rowmill_text header;
    int64_t left;
    rowmill_text trailer;
    uint32_t checksum_and_size[2];
} framed_stream;

typedef struct {
    byte_stream base;
    zip_member member;
    uint32_t checksum; /* Of a member that is not deflated, and so has no decoder to check it. */
} checked_stream;

static rowmill_status fail_as_damaged(rowmill_error *error)
{
    return container_fail_as_corrupt(CONTAINER_ZIP, "a member does not match its size or checksum",
                                     error);
}

static rowmill_status pull_framed(byte_stream *self, char *out, size_t capacity, size_t *got,
                                  rowmill_error *error)
{
    framed_stream *stream = (framed_stream *)self;
    if (stream->header.size == 0 && stream->left > 0) {
        rowmill_status status =
            byte_stream_read(self->inner, out, MIN(capacity, (size_t)stream->left), got, error);
        stream->left -= (int64_t)*got;
        return status;
    }
    rowmill_text *frame = stream->header.size > 0 ? &stream->header : &stream->trailer;
    *got = frame->size;
    text_take(frame, out, frame->size);
    return ROWMILL_OK;
}

static rowmill_status pull_checked(byte_stream *self, char *out, size_t capacity, size_t *got,
                                   rowmill_error *error)
{
    checked_stream *stream = (checked_stream *)self;
    const zip_member *member = &stream->member;
    int64_t left = member->size - byte_stream_pull_position(self);
    size_t size = 0;
    rowmill_status status = byte_stream_read(self->inner, out, capacity, &size, error);
    if (status != ROWMILL_OK)
        return status == ROWMILL_PARSE_ERROR ? fail_as_damaged(error) : status;
    if (member->method == METHOD_STORED)
        stream->checksum = (uint32_t)crc32(stream->checksum, (const Bytef *)out, (uInt)size);
    bool is_sound = member->method != METHOD_STORED || stream->checksum == member->checksum;
    if ((int64_t)size > left || (size == 0 && (left > 0 || !is_sound)))
        return fail_as_damaged(error);
    *got = size;
    return ROWMILL_OK;
}

static rowmill_status seek_to_data(byte_stream *file, int64_t offset, rowmill_error *error)
{
    rowmill_text header;
    byte_stream_seek(file, offset);
    rowmill_status status = byte_stream_peek(file, LOCAL_HEADER_SIZE, &header, error);
    if (status != ROWMILL_OK)
        return status;
    if (header.size < LOCAL_HEADER_SIZE || !text_starts_with(header, TEXT("PK\3\4")))
        return container_fail_as_corrupt(CONTAINER_ZIP, "a member is not where it is listed",
                                         error);
    uint64_t size = LOCAL_HEADER_SIZE + read_little_endian(header.data + LOCAL_NAME_SIZE, 2) +
                    read_little_endian(header.data + LOCAL_EXTRA_SIZE, 2);
    byte_stream_seek(file, offset + (int64_t)size);
    return ROWMILL_OK;
}

static rowmill_status push_decoders(byte_stream **top, const zip_member *member,
                                    rowmill_error *error)
{
    framed_stream *framed = malloc(sizeof *framed);
    if (framed == NULL)
        return error_out_of_memory(error);
    *framed = (framed_stream){.base.pull = pull_framed,
                              .header = TEXT(""),
                              .left = member->stored_size,
                              .trailer = TEXT(""),
                              .checksum_and_size = {member->checksum, (uint32_t)member->size}};
    byte_stream_push(top, &framed->base);
    if (member->method == METHOD_DEFLATED) {
        framed->header = TEXT("\x1F\x8B\x08\0\0\0\0\0\0\0");
        framed->trailer = (rowmill_text){(const char *)framed->checksum_and_size,
                                         sizeof framed->checksum_and_size};
        rowmill_status status = gzip_push_decoder(top, error);
        if (status != ROWMILL_OK)
            return status;
    }
    checked_stream *checked = malloc(sizeof *checked);
    if (checked == NULL)
        return error_out_of_memory(error);
    *checked = (checked_stream){.base.pull = pull_checked, .member = *member};
    byte_stream_push(top, &checked->base);
    return ROWMILL_OK;
}

rowmill_status zip_member_open(decoder_stack *stack, stored_input *stored, const zip_member *member,
                               const executor_hooks *hooks, rowmill_error *error)
{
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
    if (status != ROWMILL_OK)
        return status;
    status = seek_to_data(stack->top, MIN(member->offset, stack->file->size), error);
    if (status != ROWMILL_OK)
        return status;
    return push_decoders(&stack->top, member, error);
}

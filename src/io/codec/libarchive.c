#include "io/codec/libarchive.h"

#ifndef ROWMILL_WITH_LIBARCHIVE

rowmill_status unpacker_stack(byte_stream **top, packing kind, int64_t seekable_size,
                              rowmill_error *error)
{
    (void)top;
    (void)seekable_size;
    return packing_needs_package(kind, "libarchive-dev", error);
}

rowmill_status unpacker_next(byte_stream *archive, unpacker_entry *entry, rowmill_error *error)
{
    (void)archive;
    (void)entry;
    return packing_needs_package(PACKING_TAR, "libarchive-dev", error);
}

#else

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"

enum { TAR_BLOCK_SIZE = 512 };

typedef struct {
    byte_stream base;
    packing kind;
    int64_t seekable_size;
    struct archive *archive;
    locale_t utf8;           /* libarchive spells names as the locale does. May be 0. */
    rowmill_text last_given; /* To libarchive, which need not have used it all. */
    rowmill_error failure;   /* Of the inner reader. */
} unpacker;

static la_ssize_t give_bytes(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    unpacker *self = context;
    if (self->failure.status != ROWMILL_OK ||
        byte_stream_peek(self->base.inner, 1, &self->last_given, &self->failure) != ROWMILL_OK)
        return ARCHIVE_FATAL;
    byte_stream_skip(self->base.inner, self->last_given.size);
    *bytes = self->last_given.data;
    return (la_ssize_t)self->last_given.size;
}

static la_int64_t seek(struct archive *archive, void *context, la_int64_t offset, int whence)
{
    (void)archive;
    unpacker *self = context;
    int64_t base = whence == SEEK_SET   ? 0
                   : whence == SEEK_CUR ? self->base.inner->position
                                        : self->seekable_size;
    if (offset < -base || offset > self->seekable_size - base)
        return ARCHIVE_FATAL;
    byte_stream_seek(self->base.inner, base + offset);
    self->last_given = TEXT("");
    return base + offset;
}

/* Skipping less than asked makes libarchive read on, and so notice the end of the file. */
static la_int64_t skip(struct archive *archive, void *context, la_int64_t wanted)
{
    return seek(archive, context, wanted, SEEK_CUR) < 0 ? 0 : wanted;
}

static rowmill_status explain(const unpacker *self, rowmill_error *error)
{
    if (self->failure.status != ROWMILL_OK) {
        if (error != NULL)
            *error = self->failure;
        return self->failure.status;
    }
    if (archive_errno(self->archive) == ENOMEM)
        return error_out_of_memory(error);
    const char *reason = archive_error_string(self->archive);
    return rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                             "the %s data is truncated, corrupt or of an unsupported kind%s%s",
                             packing_name(self->kind), reason != NULL ? ": " : "",
                             reason != NULL ? reason : "");
}

/* libarchive stops quietly at what it does not know. Reading on also makes the decoder below reach
 * its checksum. */
static rowmill_status check_only_padding_follows(unpacker *self, rowmill_error *error)
{
    if (self->failure.status != ROWMILL_OK)
        return explain(self, error);
    byte_stream *inner = self->base.inner;
    size_t unused = (size_t)(inner->position - archive_filter_bytes(self->archive, -1));
    const char *end = self->last_given.data + self->last_given.size;
    rowmill_text rest = text_between(end - MIN(unused, self->last_given.size), end);
    /* Unused bytes that are no longer at hand: in a tar, these are within one block. */
    if (unused > rest.size && self->kind != PACKING_TAR)
        return packing_followed_by_garbage(self->kind, error);
    return packing_check_end(self->kind, rest, inner, error);
}

static rowmill_status pull_unpacked(byte_stream *base, char *out, size_t capacity, size_t *got,
                                    rowmill_error *error)
{
    unpacker *self = (unpacker *)base;
    la_ssize_t count = archive_read_data(self->archive, out, capacity);
    if (count < 0)
        return explain(self, error);
    *got = (size_t)count;
    if (count == 0 && !packing_is_archive(self->kind))
        return check_only_padding_follows(self, error);
    return ROWMILL_OK;
}

/* libarchive takes the end of the file between two entries for the end of a tar archive. */
static rowmill_status check_tar_end(unpacker *self, rowmill_error *error)
{
    int64_t marker_size =
        archive_filter_bytes(self->archive, -1) - archive_read_header_position(self->archive);
    if (marker_size < TAR_BLOCK_SIZE && self->failure.status == ROWMILL_OK)
        return packing_cut_short(PACKING_TAR, error);
    return check_only_padding_follows(self, error);
}

rowmill_status unpacker_next(byte_stream *archive, unpacker_entry *entry, rowmill_error *error)
{
    unpacker *self = (unpacker *)archive;
    *entry = (unpacker_entry){0};
    byte_stream_seek(archive, 0);
    struct archive_entry *header = NULL;
    locale_t previous = uselocale(self->utf8);
    int code = archive_read_next_header(self->archive, &header);
    /* A warning is about a name or an attribute; the bytes have checks of their own. */
    bool has_entry = code == ARCHIVE_OK || code == ARCHIVE_WARN;
    const char *name = has_entry ? archive_entry_pathname(header) : NULL;
    uselocale(previous);
    if (code == ARCHIVE_EOF && self->kind == PACKING_TAR)
        return check_tar_end(self, error);
    if (code == ARCHIVE_EOF && self->failure.status == ROWMILL_OK)
        return ROWMILL_OK;
    if (!has_entry)
        return explain(self, error);
    entry->name = name != NULL ? name : "?";
    entry->size = archive_entry_size(header);
    entry->is_directory = archive_entry_filetype(header) == AE_IFDIR;
    entry->is_link = archive_entry_filetype(header) != AE_IFREG;
    return ROWMILL_OK;
}

/* Anything but ARCHIVE_OK for a filter means that an external program would be run. */
static int enable(struct archive *archive, packing kind)
{
    switch (kind) {
    case PACKING_ZSTD:
        return archive_read_support_filter_zstd(archive);
    case PACKING_LZ4:
        return archive_read_support_filter_lz4(archive);
    case PACKING_XZ:
        return archive_read_support_filter_xz(archive);
    case PACKING_ZIP:
        return archive_read_support_format_zip_seekable(archive);
    case PACKING_7Z:
        return archive_read_support_format_7zip(archive);
    default:
        return archive_read_support_format_tar(archive);
    }
}

static rowmill_status open_archive(unpacker *self, rowmill_error *error)
{
    struct archive *archive = self->archive;
    int code = enable(archive, self->kind);
    if (code == ARCHIVE_WARN)
        return packing_needs_package(self->kind, "a libarchive-dev that has it", error);
    bool is_archive = packing_is_archive(self->kind);
    if (code == ARCHIVE_OK && !is_archive)
        code =
            archive_read_support_format_raw(archive) | archive_read_support_format_empty(archive);
    if (code != ARCHIVE_OK)
        return error_out_of_memory(error);
    bool can_seek = is_archive && self->seekable_size >= 0;
    if (can_seek)
        archive_read_set_seek_callback(archive, seek);
    if (archive_read_open2(archive, self, NULL, give_bytes, can_seek ? skip : NULL, NULL) != 0)
        return explain(self, error);
    if (is_archive)
        return ROWMILL_OK;
    /* If the filter does not know the header, the raw format passes the bytes on as they are. */
    if (archive_filter_code(archive, 0) == ARCHIVE_FILTER_NONE)
        return explain(self, error);
    struct archive_entry *header;
    code = archive_read_next_header(archive, &header);
    self->base.has_ended = code == ARCHIVE_EOF;
    if (code == ARCHIVE_EOF)
        return check_only_padding_follows(self, error);
    return code == ARCHIVE_OK ? ROWMILL_OK : explain(self, error);
}

static void close_unpacker(byte_stream *base)
{
    unpacker *self = (unpacker *)base;
    archive_read_free(self->archive);
    if (self->utf8 != (locale_t)0)
        freelocale(self->utf8);
}

rowmill_status unpacker_stack(byte_stream **top, packing kind, int64_t seekable_size,
                              rowmill_error *error)
{
    unpacker *self = calloc(1, sizeof *self);
    if (self == NULL)
        return error_out_of_memory(error);
    self->base = (byte_stream){.pull = pull_unpacked, .close = close_unpacker};
    byte_stream_push(top, &self->base);
    self->kind = kind;
    self->seekable_size = seekable_size;
    self->last_given = TEXT("");
    if (packing_is_archive(kind))
        self->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    self->archive = archive_read_new();
    return self->archive != NULL ? open_archive(self, error) : error_out_of_memory(error);
}

#endif

#include "io/codec/libarchive.h"

#ifndef ROWMILL_WITH_LIBARCHIVE

rowmill_status libarchive_push_decoder(byte_stream **top, container_kind kind,
                                       int64_t seekable_size, rowmill_error *error)
{
    (void)top;
    (void)seekable_size;
    return container_fail_as_unsupported(kind, "libarchive-dev", error);
}

rowmill_status libarchive_next_entry(byte_stream *archive, libarchive_entry *entry,
                                     rowmill_error *error)
{
    (void)archive;
    (void)entry;
    return container_fail_as_unsupported(CONTAINER_TAR, "libarchive-dev", error);
}

#else

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <iconv.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "io/codec/archive_extent.h"

enum { TAR_BLOCK_SIZE = 512 };

typedef struct {
    byte_stream base;
    container_kind kind;
    int64_t seekable_size;
    struct archive *archive;
    locale_t utf8;         /* libarchive converts names to the locale's encoding. May be 0. */
    rowmill_error failure; /* The inner stream's error, which libarchive cannot pass on. */

    int64_t nonzero_end;  /* The offset after the last byte given to libarchive that is not zero. */
    byte_buffer zip_name; /* The entry's name, if it had to be converted to UTF-8. */
} libarchive_stream;

static void note_given(libarchive_stream *self, rowmill_text given)
{
    while (given.size > 0 && given.data[given.size - 1] == '\0')
        given.size--;
    if (given.size > 0)
        self->nonzero_end = self->base.inner->position + (int64_t)given.size;
}

static la_ssize_t give_bytes(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    libarchive_stream *self = context;
    rowmill_text given;
    if (self->failure.status != ROWMILL_OK ||
        byte_stream_peek(self->base.inner, 1, &given, &self->failure) != ROWMILL_OK)
        return ARCHIVE_FATAL;
    note_given(self, given);
    byte_stream_skip(self->base.inner, given.size);
    *bytes = given.data;
    return (la_ssize_t)given.size;
}

static la_int64_t seek(struct archive *archive, void *context, la_int64_t offset, int whence)
{
    (void)archive;
    libarchive_stream *self = context;
    int64_t base = whence == SEEK_SET   ? 0
                   : whence == SEEK_CUR ? self->base.inner->position
                                        : self->seekable_size;
    if (offset < -base || offset > self->seekable_size - base)
        return ARCHIVE_FATAL;
    byte_stream_seek(self->base.inner, base + offset);
    return base + offset;
}

/* If this skips less than was asked, libarchive reads on instead, and so notices the end of the
 * file. */
static la_int64_t skip(struct archive *archive, void *context, la_int64_t wanted)
{
    return seek(archive, context, wanted, SEEK_CUR) < 0 ? 0 : wanted;
}

static rowmill_status report_failure(const libarchive_stream *self, rowmill_error *error)
{
    if (self->failure.status != ROWMILL_OK) {
        if (error != NULL)
            *error = self->failure;
        return self->failure.status;
    }
    if (archive_errno(self->archive) == ENOMEM)
        return error_out_of_memory(error);
    const char *reason = archive_error_string(self->archive);
    if (self->kind == CONTAINER_ZIP && reason != NULL && strstr(reason, "Unsupported ZIP") != NULL)
        return rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                                 "the zip archive is compressed with %s, which rowmill cannot read "
                                 "(unpack it first, with unzip or 7z x)",
                                 strstr(reason, "64") != NULL ? "Deflate64" : "a rare method");
    if (reason != NULL &&
        (strcasestr(reason, "encrypted") != NULL || strstr(reason, "Passphrase") != NULL))
        return rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                                 "the %s archive is encrypted (unpack it first, with 7z x)",
                                 container_name(self->kind));
    return rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                             "the %s data is truncated, corrupt or of an unsupported kind%s%s",
                             container_name(self->kind), reason != NULL ? ": " : "",
                             reason != NULL ? reason : "");
}

/* libarchive stops without an error at bytes that it does not recognize, so they are checked here.
 * Reading to the end also makes any decoder below this one verify its checksum. */
static rowmill_status check_only_padding_follows(libarchive_stream *self, rowmill_error *error)
{
    if (self->failure.status != ROWMILL_OK)
        return report_failure(self, error);
    if (self->nonzero_end > archive_filter_bytes(self->archive, -1))
        return container_fail_as_trailing_bytes(self->kind, error);
    return container_check_end(self->kind, self->base.inner, error);
}

static rowmill_status pull_libarchive(byte_stream *base, char *out, size_t capacity, size_t *got,
                                      rowmill_error *error)
{
    libarchive_stream *self = (libarchive_stream *)base;
    la_ssize_t count = archive_read_data(self->archive, out, capacity);
    if (count < 0)
        return report_failure(self, error);
    *got = (size_t)count;
    if (count == 0 && !container_is_archive(self->kind))
        return check_only_padding_follows(self, error);
    return ROWMILL_OK;
}

/* A tar archive must end with a block of zeros. libarchive does not check this, and so would accept
 * a file that is truncated between two entries. */
static rowmill_status check_tar_end(libarchive_stream *self, rowmill_error *error)
{
    int64_t marker_size =
        archive_filter_bytes(self->archive, -1) - archive_read_header_position(self->archive);
    if (marker_size < TAR_BLOCK_SIZE && self->failure.status == ROWMILL_OK)
        return container_fail_as_truncated(CONTAINER_TAR, error);
    return check_only_padding_follows(self, error);
}

/* The zip format says that a name which is not marked as UTF-8 is in code page 437. Many programs
 * write UTF-8 without the mark, so only a name that cannot be that is converted. Returns NULL if
 * memory runs out. */
static const char *decode_zip_name(libarchive_stream *self, const char *name)
{
    size_t left_in = strlen(name);
    if (text_find_invalid_utf8(text_of(name)) == left_in)
        return name;
    size_t left_out = 3 * left_in;
    if (!buffer_reserve(&self->zip_name, left_out + 1))
        return NULL;
    iconv_t converter = iconv_open("UTF-8", "CP437");
    if ((intptr_t)converter == -1)
        return errno == EINVAL ? name : NULL;
    char *next_in = (char *)name;
    char *next_out = self->zip_name.data;
    iconv(converter, &next_in, &left_in, &next_out, &left_out);
    iconv_close(converter);
    *next_out = '\0';
    return self->zip_name.data;
}

rowmill_status libarchive_next_entry(byte_stream *archive, libarchive_entry *entry,
                                     rowmill_error *error)
{
    libarchive_stream *self = (libarchive_stream *)archive;
    *entry = (libarchive_entry){0};
    byte_stream_seek(archive, 0);
    struct archive_entry *header = NULL;
    locale_t previous = uselocale(self->utf8);
    int code = archive_read_next_header(self->archive, &header);
    /* A warning concerns only a name or an attribute. The entry's bytes are checked separately. */
    bool has_entry = code == ARCHIVE_OK || code == ARCHIVE_WARN;
    const char *name = has_entry ? archive_entry_pathname(header) : NULL;
    uselocale(previous);
    if (code == ARCHIVE_EOF && self->kind == CONTAINER_TAR)
        return check_tar_end(self, error);
    if (code == ARCHIVE_EOF && self->failure.status == ROWMILL_OK)
        return ROWMILL_OK;
    if (!has_entry)
        return report_failure(self, error);
    entry->name = name != NULL ? name : "?";
    if (self->kind == CONTAINER_ZIP && (entry->name = decode_zip_name(self, entry->name)) == NULL)
        return error_out_of_memory(error);
    entry->size = archive_entry_size(header);
    mode_t type = archive_entry_filetype(header);
    entry->kind = type == AE_IFREG   ? ENTRY_FILE
                  : type == AE_IFDIR ? ENTRY_DIRECTORY
                                     : ENTRY_LINK_OR_DEVICE;
    return ROWMILL_OK;
}

/* Enables one filter or format. For a filter, ARCHIVE_WARN means that libarchive would run an
 * external program. */
static int enable(struct archive *archive, container_kind kind)
{
    switch (kind) {
    case CONTAINER_XZ:
        return archive_read_support_filter_xz(archive);
    case CONTAINER_ZIP:
        return archive_read_support_format_zip_seekable(archive);
    case CONTAINER_7Z:
        return archive_read_support_format_7zip(archive);
    default:
        return archive_read_support_format_tar(archive);
    }
}

static rowmill_status open_archive(libarchive_stream *self, rowmill_error *error)
{
    if (self->kind == CONTAINER_ZIP || self->kind == CONTAINER_7Z) {
        rowmill_status status =
            archive_check_extent(self->kind, self->base.inner, self->seekable_size, error);
        if (status != ROWMILL_OK)
            return status;
    }
    struct archive *archive = self->archive;
    int code = enable(archive, self->kind);
    if (code == ARCHIVE_WARN)
        return container_fail_as_unsupported(self->kind, "a libarchive-dev that has it", error);
    bool is_archive = container_is_archive(self->kind);
    if (code == ARCHIVE_OK && !is_archive)
        code =
            archive_read_support_format_raw(archive) | archive_read_support_format_empty(archive);
    if (code != ARCHIVE_OK)
        return error_out_of_memory(error);
    bool can_seek = is_archive && self->seekable_size >= 0;
    if (can_seek)
        archive_read_set_seek_callback(archive, seek);
    if (archive_read_open2(archive, self, NULL, give_bytes, can_seek ? skip : NULL, NULL) != 0)
        return report_failure(self, error);
    if (is_archive)
        return ROWMILL_OK;
    /* If the filter did not recognize the header, the raw format would pass the compressed bytes
     * through unchanged. */
    if (archive_filter_code(archive, 0) == ARCHIVE_FILTER_NONE)
        return report_failure(self, error);
    struct archive_entry *header;
    code = archive_read_next_header(archive, &header);
    self->base.has_ended = code == ARCHIVE_EOF;
    if (code == ARCHIVE_EOF)
        return check_only_padding_follows(self, error);
    return code == ARCHIVE_OK ? ROWMILL_OK : report_failure(self, error);
}

static void close_libarchive(byte_stream *base)
{
    libarchive_stream *self = (libarchive_stream *)base;
    archive_read_free(self->archive);
    buffer_free(&self->zip_name);
    if (self->utf8 != (locale_t)0)
        freelocale(self->utf8);
}

rowmill_status libarchive_push_decoder(byte_stream **top, container_kind kind,
                                       int64_t seekable_size, rowmill_error *error)
{
    libarchive_stream *self = calloc(1, sizeof *self);
    if (self == NULL)
        return error_out_of_memory(error);
    self->base = (byte_stream){.pull = pull_libarchive, .close = close_libarchive};
    byte_stream_push(top, &self->base);
    self->kind = kind;
    self->seekable_size = seekable_size;
    if (container_is_archive(kind))
        self->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    self->archive = archive_read_new();
    return self->archive != NULL ? open_archive(self, error) : error_out_of_memory(error);
}

#endif

#include "support/samples.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#ifdef ROWMILL_WITH_BZIP2
#include <bzlib.h>
#endif
#ifdef ROWMILL_WITH_LIBARCHIVE
#include <archive.h>
#include <archive_entry.h>
#endif

byte_buffer sample_text(size_t size, uint32_t seed)
{
    byte_buffer text = {0};
    while (text.size < size) {
        seed = seed * 1664525 + 1013904223;
        assert_true(buffer_print(&text, "%u,item %u,in stock\n", seed >> 8, seed >> 25));
    }
    text.size = size;
    return text;
}

bool can_pack(container_kind kind)
{
#ifndef ROWMILL_WITH_BZIP2
    if (kind == CONTAINER_BZIP2)
        return false;
#endif
#ifndef ROWMILL_WITH_LIBARCHIVE
    if (kind > CONTAINER_BZIP2)
        return false;
#endif
    return kind != CONTAINER_NONE;
}

/* The header has every optional field. */
static void pack_gzip(rowmill_text text, byte_buffer *out)
{
    z_stream stream = {0};
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, 0), Z_OK);
    gz_header header = {.name = (Bytef *)"a.csv",
                        .comment = (Bytef *)"note",
                        .extra = (Bytef *)"BC\2\0xy",
                        .extra_len = 6,
                        .hcrc = 1};
    assert_int_equal(deflateSetHeader(&stream, &header), Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, text.size) + 64;
    assert_true(buffer_reserve(out, stream.avail_out));
    stream.next_out = (Bytef *)out->data + out->size;
    stream.next_in = (Bytef *)text.data;
    stream.avail_in = (uInt)text.size;
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    out->size += stream.total_out;
    deflateEnd(&stream);
}

#ifdef ROWMILL_WITH_BZIP2
static void pack_bzip2(rowmill_text text, byte_buffer *out)
{
    unsigned size = (unsigned)(text.size + text.size / 50 + 1000);
    assert_true(buffer_reserve(out, size));
    assert_int_equal(BZ2_bzBuffToBuffCompress(out->data + out->size, &size, (char *)text.data,
                                              (unsigned)text.size, 1, 0, 0),
                     BZ_OK);
    out->size += size;
}
#else
#define pack_bzip2(text, out) skip()
#endif

#ifdef ROWMILL_WITH_LIBARCHIVE
static la_ssize_t collect(struct archive *archive, void *out, const void *bytes, size_t size)
{
    (void)archive;
    assert_true(buffer_append(out, bytes, size));
    return (la_ssize_t)size;
}

void pack_members(container_kind kind, const sample_member *members, size_t count, byte_buffer *out)
{
    struct archive *archive = archive_write_new();
    const char *format = kind == CONTAINER_7Z    ? "7zip"
                         : kind == CONTAINER_ZIP ? "zip"
                         : kind == CONTAINER_TAR ? "ustar"
                                                 : "raw";
    assert_int_equal(archive_write_set_format_by_name(archive, format), ARCHIVE_OK);
    if (!container_is_archive(kind))
        assert_int_equal(archive_write_add_filter_by_name(archive, container_name(kind)),
                         ARCHIVE_OK);
    if (kind == CONTAINER_XZ || kind == CONTAINER_7Z)
        assert_int_equal(archive_write_set_options(archive, "compression-level=1"), ARCHIVE_OK);
    archive_write_set_bytes_in_last_block(archive, 1);
    assert_int_equal(archive_write_open(archive, out, NULL, collect, NULL), ARCHIVE_OK);
    for (size_t i = 0; i < count; i++) {
        const char *name = members[i].name;
        rowmill_text text = members[i].text;
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, name);
        archive_entry_set_mode(entry, (name[strlen(name) - 1] == '/' ? AE_IFDIR : AE_IFREG) | 0644);
        archive_entry_set_size(entry, (la_int64_t)text.size);
        assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
        if (text.size > 0)
            assert_int_equal(archive_write_data(archive, text.data, text.size), text.size);
        archive_entry_free(entry);
    }
    assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
}
#else
void pack_members(container_kind kind, const sample_member *members, size_t count, byte_buffer *out)
{
    (void)kind, (void)members, (void)count, (void)out;
    skip();
}
#endif

void pack(container_kind kind, rowmill_text text, byte_buffer *out)
{
    if (kind == CONTAINER_GZIP)
        pack_gzip(text, out);
    else if (kind == CONTAINER_BZIP2)
        pack_bzip2(text, out);
    else
        pack_members(kind, &(sample_member){"a.csv", text}, 1, out);
}

rowmill_source *source_of_bytes(const char *name, rowmill_text bytes)
{
    rowmill_source *source = rowmill_source_new();
    assert_int_equal(rowmill_source_add_bytes(source, name, bytes, NULL, NULL, NULL), ROWMILL_OK);
    return source;
}

typedef struct {
    rowmill_text rest;
    size_t step;
} trickle;

static int64_t read_trickle(void *context, void *buffer, size_t capacity)
{
    trickle *input = context;
    size_t size = MIN(MIN(capacity, input->step), input->rest.size);
    memcpy(buffer, input->rest.data, size);
    input->rest = (rowmill_text){input->rest.data + size, input->rest.size - size};
    return (int64_t)size;
}

rowmill_source *source_of_trickle(const char *name, rowmill_text bytes, size_t step)
{
    rowmill_source *source = rowmill_source_new();
    trickle *input = malloc(sizeof *input);
    if (input == NULL)
        abort();
    *input = (trickle){bytes, step};
    rowmill_status status =
        rowmill_source_add_callback(source, name, read_trickle, free, input, NULL);
    assert_int_equal(status, ROWMILL_OK);
    return source;
}

decoded_input *open_decoded_input(rowmill_source *source, size_t index,
                                  decoded_input_settings settings)
{
    decoded_input *input = NULL;
    rowmill_error error;
    if (decoded_input_open(source, index, &settings, &input, &error) != ROWMILL_OK)
        fail_msg("%s", error.message);
    return input;
}

rowmill_status drain(rowmill_source *source, size_t index, decoded_input_settings settings,
                     byte_buffer *text, rowmill_error *error)
{
    enum { STEP = 50000 };
    text->size = 0;
    decoded_input *input = NULL;
    rowmill_status status = decoded_input_open(source, index, &settings, &input, error);
    for (size_t got = STEP; status == ROWMILL_OK && got == STEP; text->size += got) {
        assert_true(buffer_reserve(text, STEP));
        decoded_input_release(input, (int64_t)text->size);
        status = decoded_input_read(input, (int64_t)text->size, INT64_MAX, text->data + text->size,
                                    STEP, &got, error);
    }
    if (status == ROWMILL_OK)
        status = decoded_input_check_unchanged(input, &(bool){false}, error);
    decoded_input_close(input);
    return status;
}

void check_input(rowmill_source *source, size_t index, decoded_input_settings settings,
                 rowmill_text expected)
{
    byte_buffer text = {0};
    rowmill_error error;
    if (drain(source, index, settings, &text, &error) != ROWMILL_OK)
        fail_msg("%s", error.message);
    assert_int_equal(text.size, expected.size);
    assert_true(text_equals(buffer_text(&text), expected));
    buffer_free(&text);
}

void check_input_fails(rowmill_source *source, size_t index, decoded_input_settings settings,
                       rowmill_status status, const char *part_of_message)
{
    byte_buffer text = {0};
    rowmill_error error;
    assert_int_equal(drain(source, index, settings, &text, &error), status);
    assert_contains(error.message, part_of_message);
    assert_string_equal(error.path, source_name(source, index));
    buffer_free(&text);
}

void assert_contains(const char *text, const char *part)
{
    if (strstr(text, part) == NULL)
        fail_msg("\"%s\" does not contain \"%s\"", text, part);
}

int enter_scratch_directory(void **state)
{
    char *path = text_copy(TEXT(P_tmpdir "/rowmill-test-XXXXXX"));
    *state = path;
    return path != NULL && mkdtemp(path) != NULL ? chdir(path) : -1;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file, (void)kind, (void)place;
    return remove(path);
}

int leave_scratch_directory(void **state)
{
    int result = chdir("/") | nftw(*state, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return result;
}

void write_file(const char *path, rowmill_text bytes)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes.data, 1, bytes.size, file), bytes.size);
    assert_int_equal(fclose(file), 0);
}

rowmill_source *source_of_path(const char *path)
{
    rowmill_source *source = rowmill_source_new();
    rowmill_error error;
    if (rowmill_source_add_path(source, path, &error) != ROWMILL_OK)
        fail_msg("%s", error.message);
    return source;
}

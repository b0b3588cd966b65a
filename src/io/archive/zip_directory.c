/* The records are those of PKWARE's APPNOTE.TXT. */
#include "io/archive/zip_directory.h"

#include <stdlib.h>

#include "base/error.h"
#include "io/codec/archive_extent.h"
#include "rowmill/adapter.h"

/* The size of an entry of the directory, and the offsets of its fields. */
enum {
    ENTRY_SIZE = 46,
    ENTRY_FLAGS = 8,
    ENTRY_METHOD = 10,
    ENTRY_CHECKSUM = 16,
    ENTRY_STORED_SIZE = 20,
    ENTRY_MEMBER_SIZE = 24,
    ENTRY_NAME_SIZE = 28,
    ENTRY_EXTRA_SIZE = 30,
    ENTRY_COMMENT_SIZE = 32,
    ENTRY_OFFSET = 42
};

enum { FLAG_ENCRYPTED = 1, EXTRA_ZIP64 = 1, EXTRA_HEADER_SIZE = 4, MAX_NAME_SIZE = 1024 };

/* Some programs for Windows separate folders by a backslash. */
static char normalize(char byte)
{
    return (char)(byte == '\\' ? '/' : byte == '\n' ? ' ' : ascii_lower(byte));
}

static rowmill_text find_zip64_extra(rowmill_text extras)
{
    while (extras.size >= EXTRA_HEADER_SIZE) {
        const char *header = text_take_text(&extras, EXTRA_HEADER_SIZE).data;
        size_t size = read_little_endian(header + 2, 2);
        rowmill_text extra = text_take_text(&extras, MIN(size, extras.size));
        if (read_little_endian(header, 2) == EXTRA_ZIP64)
            return extra;
    }
    return TEXT("");
}

/* A number that does not fit its field is the next one in the zip64 extra. */
static int64_t read_long_field(const char *field, rowmill_text *zip64)
{
    uint64_t number = read_little_endian(field, 4);
    if (number == UINT32_MAX && zip64->size >= 8)
        number = read_little_endian(text_take_text(zip64, 8).data, 8);
    return (int64_t)MIN(number, INT64_MAX / 4);
}

static rowmill_status add_entry(zip_directory *directory, rowmill_text *entries,
                                rowmill_error *error)
{
    if (entries->size < ENTRY_SIZE || !text_starts_with(*entries, TEXT("PK\1\2")))
        return container_fail_as_corrupt(CONTAINER_ZIP, "its directory cannot be read", error);
    const char *entry = text_take_text(entries, ENTRY_SIZE).data;
    size_t name_size = read_little_endian(entry + ENTRY_NAME_SIZE, 2);
    size_t extra_size = read_little_endian(entry + ENTRY_EXTRA_SIZE, 2);
    size_t rest_size = name_size + extra_size + read_little_endian(entry + ENTRY_COMMENT_SIZE, 2);
    if (rest_size > entries->size)
        return container_fail_as_corrupt(CONTAINER_ZIP, "its directory is cut short", error);
    const char *name = text_take_text(entries, rest_size).data;

    rowmill_text zip64 = find_zip64_extra((rowmill_text){name + name_size, extra_size});
    zip_member member = {.checksum = (uint32_t)read_little_endian(entry + ENTRY_CHECKSUM, 4),
                         .method = (uint16_t)read_little_endian(entry + ENTRY_METHOD, 2),
                         .is_encrypted = (entry[ENTRY_FLAGS] & FLAG_ENCRYPTED) != 0};
    member.size = read_long_field(entry + ENTRY_MEMBER_SIZE, &zip64);
    member.stored_size = read_long_field(entry + ENTRY_STORED_SIZE, &zip64);
    member.offset = read_long_field(entry + ENTRY_OFFSET, &zip64);

    byte_buffer *names = &directory->names;
    if (!ARRAY_PUSH(&directory->members, member) || !buffer_reserve(names, name_size))
        return error_out_of_memory(error);
    for (size_t i = 0; i < name_size; i++)
        names->data[names->size++] = normalize(name[i]);
    return buffer_append(names, "\n", 1) ? ROWMILL_OK : error_out_of_memory(error);
}

static bool index_names(zip_directory *directory)
{
    const char *start = directory->names.data;
    for (uint32_t i = 0; i < directory->members.count; i++) {
        const char *end =
            memchr(start, '\n', directory->names.size - (size_t)(start - directory->names.data));
        rowmill_text name = text_between(start, end);
        directory->members.items[i].is_repeated =
            name_table_find(&directory->by_name, 0, name) != NAME_NOT_FOUND;
        if (!name_table_set(&directory->by_name, 0, name, i))
            return false;
        start = end + 1;
    }
    return true;
}

static rowmill_status read_entries(zip_directory *directory, stored_stream *file,
                                   rowmill_error *error)
{
    rowmill_text entries;
    rowmill_status status = byte_stream_peek_start(&file->base, 4, &entries, error);
    if (status != ROWMILL_OK || !text_starts_with(entries, TEXT("PK\3\4")))
        return status;
    file->base.ignores_pauses = true;
    status = stored_stream_make_seekable(file, error);
    if (status != ROWMILL_OK)
        return status;
    directory->file_size = file->size;
    status = zip_peek_directory(&file->base, file->size, &entries, error);
    while (status == ROWMILL_OK && entries.size > 0)
        status = add_entry(directory, &entries, error);
    /* The names become an adapter's head, which has padding. */
    static const char PADDING[ROWMILL_PADDING] = {0};
    if (status == ROWMILL_OK && !buffer_append(&directory->names, PADDING, sizeof PADDING))
        return error_out_of_memory(error);
    directory->names.size -= MIN(directory->names.size, sizeof PADDING);
    if (status == ROWMILL_OK && !index_names(directory))
        return error_out_of_memory(error);
    return status;
}

rowmill_status zip_directory_read(zip_directory *directory, stored_input *stored,
                                  const executor_hooks *hooks, rowmill_error *error)
{
    stored_stream *file = NULL;
    rowmill_status status = stored_stream_open(stored, hooks, &file, error);
    if (status != ROWMILL_OK)
        return status;
    status = read_entries(directory, file, error);
    byte_stream_close(&file->base);
    return status;
}

void zip_directory_free(zip_directory *directory)
{
    free(directory->members.items);
    buffer_free(&directory->names);
    name_table_free(&directory->by_name);
    *directory = (zip_directory){0};
}

zip_member *zip_directory_find(const zip_directory *directory, const char *name)
{
    char normal[MAX_NAME_SIZE];
    size_t size = strlen(name);
    if (size > sizeof normal)
        return NULL;
    for (size_t i = 0; i < size; i++)
        normal[i] = normalize(name[i]);
    uint32_t index = name_table_find(&directory->by_name, 0, (rowmill_text){normal, size});
    return index != NAME_NOT_FOUND ? &directory->members.items[index] : NULL;
}

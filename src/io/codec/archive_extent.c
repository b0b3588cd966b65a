#include "io/codec/archive_extent.h"

/* A zip archive ends like this, and each offset in it counts from the start of the archive:
 *
 *     members | directory | zip64 end record | zip64 locator | end record | comment
 *                          '----------- optional -----------'
 */
enum {
    ZIP_END_SIZE = 22,
    ZIP_END_DIRECTORY_SIZE = 12,
    ZIP_END_DIRECTORY_OFFSET = 16,
    ZIP_END_COMMENT_SIZE = 20,
    ZIP_LOCATOR_SIZE = 20,
    ZIP_LOCATOR_END_OFFSET = 8,
    ZIP64_END_SIZE = 56,
    ZIP64_END_DIRECTORY_SIZE = 40,
    ZIP64_END_DIRECTORY_OFFSET = 48,
    ZIP_TAIL_SIZE = ZIP64_END_SIZE + ZIP_LOCATOR_SIZE + ZIP_END_SIZE + UINT16_MAX
};

/* A 7z archive starts with the offset and the size of its index, which is its last part. */
enum { SEVEN_ZIP_START_SIZE = 32, SEVEN_ZIP_INDEX_OFFSET = 12, SEVEN_ZIP_INDEX_SIZE = 20 };

typedef struct {
    int64_t end; /* The offset after the archive. */
    bool has_directory;
    uint64_t directory_offset;
    uint64_t directory_size;
} zip_extent;

static bool has_zip64_locator(rowmill_text tail, size_t at)
{
    return at >= ZIP_LOCATOR_SIZE && memcmp(tail.data + at - ZIP_LOCATOR_SIZE, "PK\6\7", 4) == 0;
}

static void locate_directory(rowmill_text tail, size_t at, zip_extent *extent)
{
    const char *record = tail.data + at;
    extent->has_directory = true;
    extent->directory_offset = read_little_endian(record + ZIP_END_DIRECTORY_OFFSET, 4);
    extent->directory_size = read_little_endian(record + ZIP_END_DIRECTORY_SIZE, 4);
    if (!has_zip64_locator(tail, at) || at < ZIP_LOCATOR_SIZE + ZIP64_END_SIZE)
        return;
    record -= ZIP_LOCATOR_SIZE + ZIP64_END_SIZE;
    extent->directory_offset = read_little_endian(record + ZIP64_END_DIRECTORY_OFFSET, 8);
    extent->directory_size = read_little_endian(record + ZIP64_END_DIRECTORY_SIZE, 8);
}

/* Whether the end record at index `at` of `tail` belongs to an archive that starts with the file. A
 * gap that is too small for another archive is allowed. */
static bool zip_starts_file(rowmill_text tail, int64_t tail_offset, size_t at)
{
    const char *record = tail.data + at;
    uint64_t offset = (uint64_t)tail_offset + at;
    if (has_zip64_locator(tail, at)) {
        uint64_t stated = read_little_endian(record - ZIP_LOCATOR_SIZE + ZIP_LOCATOR_END_OFFSET, 8);
        return offset - ZIP_LOCATOR_SIZE - ZIP64_END_SIZE - stated < ZIP_END_SIZE;
    }
    uint64_t stated = read_little_endian(record + ZIP_END_DIRECTORY_OFFSET, 4) +
                      read_little_endian(record + ZIP_END_DIRECTORY_SIZE, 4);
    return (uint32_t)(offset - stated) < ZIP_END_SIZE;
}

/* Fills `extent`, if the file has an end record. The record's signature
 * may also occur in the comment, so each occurrence is tried, from the last. */
static rowmill_status find_zip_end(byte_stream *file, int64_t size, zip_extent *extent,
                                   rowmill_error *error)
{
    int64_t tail_offset = MAX(size - ZIP_TAIL_SIZE, 0);
    rowmill_text tail;
    byte_stream_seek(file, tail_offset);
    rowmill_status status = byte_stream_peek(file, ZIP_TAIL_SIZE, &tail, error);
    if (status != ROWMILL_OK)
        return status;
    bool has_end_record = false;
    for (size_t after = tail.size; after >= ZIP_END_SIZE; after--) {
        const char *record = tail.data + after - ZIP_END_SIZE;
        if (memcmp(record, "PK\5\6", 4) != 0)
            continue;
        has_end_record = true;
        if (zip_starts_file(tail, tail_offset, after - ZIP_END_SIZE)) {
            uint64_t comment_size = read_little_endian(record + ZIP_END_COMMENT_SIZE, 2);
            extent->end = MIN(tail_offset + (int64_t)(after + comment_size), size);
            locate_directory(tail, after - ZIP_END_SIZE, extent);
            return ROWMILL_OK;
        }
    }
    if (!has_end_record)
        return ROWMILL_OK;
    return container_fail_as_corrupt(CONTAINER_ZIP,
                                     "its directory does not cover the whole file (if archives "
                                     "were joined, read them as separate files)",
                                     error);
}

/* Sets `end` to the offset after the archive, if that is within the file. */
static rowmill_status find_7z_end(byte_stream *file, int64_t size, int64_t *end,
                                  rowmill_error *error)
{
    rowmill_text start;
    rowmill_status status = byte_stream_peek(file, SEVEN_ZIP_START_SIZE, &start, error);
    if (status != ROWMILL_OK || start.size < SEVEN_ZIP_START_SIZE)
        return status;
    uint64_t index_offset = read_little_endian(start.data + SEVEN_ZIP_INDEX_OFFSET, 8);
    uint64_t index_size = read_little_endian(start.data + SEVEN_ZIP_INDEX_SIZE, 8);
    uint64_t room = (uint64_t)size - SEVEN_ZIP_START_SIZE;
    if (index_offset <= room && index_size <= room - index_offset)
        *end = SEVEN_ZIP_START_SIZE + (int64_t)(index_offset + index_size);
    return ROWMILL_OK;
}

rowmill_status archive_check_extent(container_kind kind, byte_stream *file, int64_t size,
                                    rowmill_error *error)
{
    zip_extent extent = {.end = size};
    rowmill_status status = kind == CONTAINER_ZIP ? find_zip_end(file, size, &extent, error)
                                                  : find_7z_end(file, size, &extent.end, error);
    if (status != ROWMILL_OK)
        return status;
    byte_stream_seek(file, extent.end);
    status = container_check_end(kind, file, error);
    byte_stream_seek(file, 0);
    return status;
}

rowmill_status zip_peek_directory(byte_stream *file, int64_t size, rowmill_text *entries,
                                  rowmill_error *error)
{
    zip_extent extent = {0};
    rowmill_status status = archive_check_extent(CONTAINER_ZIP, file, size, error);
    if (status == ROWMILL_OK)
        status = find_zip_end(file, size, &extent, error);
    if (status != ROWMILL_OK)
        return status;
    if (!extent.has_directory || extent.directory_offset > (uint64_t)size ||
        extent.directory_size > (uint64_t)size - extent.directory_offset)
        return container_fail_as_truncated(CONTAINER_ZIP, error);
    byte_stream_seek(file, (int64_t)extent.directory_offset);
    status = byte_stream_peek(file, extent.directory_size, entries, error);
    entries->size = MIN(entries->size, extent.directory_size);
    return status;
}

#include "io/codec/detect.h"

#define BYTES(literal) literal, sizeof(literal) - 1

/* The signatures are long enough that no text starts with one. A '?' matches any byte. */
static const struct {
    container_kind kind;
    size_t offset;
    rowmill_text bytes;
} signatures[] = {
    /* Tar comes first, because it starts with a file name, which may look like another
     * signature. */
    {CONTAINER_TAR, 257, {BYTES("ustar\0")}},
    {CONTAINER_TAR, 257, {BYTES("ustar  \0")}},
    {CONTAINER_GZIP, 0, {BYTES("\x1F\x8B")}},
    {CONTAINER_BZIP2, 0, {BYTES("BZh?1AY&SY")}},
    {CONTAINER_BZIP2, 0, {BYTES("BZh?\x17\x72\x45\x38\x50\x90")}},
    {CONTAINER_ZSTD, 0, {BYTES("\x28\xB5\x2F\xFD")}},
    {CONTAINER_ZSTD, 0, {BYTES("?\x2A\x4D\x18")}}, /* A skippable frame, which lz4 has too. */
    {CONTAINER_LZ4, 0, {BYTES("\x04\x22\x4D\x18")}},
    {CONTAINER_LZ4, 0, {BYTES("\x02\x21\x4C\x18")}},
    {CONTAINER_XZ, 0, {BYTES("\xFD\x37zXZ\0")}},
    {CONTAINER_ZIP, 0, {BYTES("PK\3\4")}},
    {CONTAINER_ZIP, 0, {BYTES("PK\5\6")}},
    {CONTAINER_ZIP, 0, {BYTES("PK\7\10")}},
    {CONTAINER_7Z, 0, {BYTES("7z\xBC\xAF\x27\x1C")}},
};

static const struct {
    container_kind kind;
    const char *extension;
} extensions[] = {
    {CONTAINER_GZIP, "gz"},  {CONTAINER_GZIP, "gzip"}, {CONTAINER_GZIP, "tgz"},
    {CONTAINER_GZIP, "bgz"}, {CONTAINER_BZIP2, "bz2"}, {CONTAINER_BZIP2, "tbz2"},
    {CONTAINER_ZSTD, "zst"}, {CONTAINER_ZSTD, "zstd"}, {CONTAINER_LZ4, "lz4"},
    {CONTAINER_XZ, "xz"},    {CONTAINER_XZ, "txz"},    {CONTAINER_ZIP, "zip"},
    {CONTAINER_7Z, "7z"},    {CONTAINER_TAR, "tar"},
};

const char *container_name(container_kind kind)
{
    static const char *const names[] = {"", "gzip", "bz2", "zstd", "lz4", "xz", "zip", "7z", "tar"};
    return names[kind];
}

/* Removes the last extension from `name` and returns it, or returns empty text if there is none. */
static rowmill_text take_extension(rowmill_text *name)
{
    size_t start = name->size;
    while (start > 0 && name->data[start - 1] != '.' && name->data[start - 1] != '/')
        start--;
    if (start == 0 || name->data[start - 1] != '.')
        return TEXT("");
    rowmill_text extension = {name->data + start, name->size - start};
    name->size = start - 1;
    return extension;
}

static container_kind container_of_extension(rowmill_text extension)
{
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (text_equals_ignoring_case(extension, text_of(extensions[i].extension)))
            return extensions[i].kind;
    return CONTAINER_NONE;
}

rowmill_text container_inner_extension(const char *name)
{
    rowmill_text rest = text_of(name);
    for (;;) {
        rowmill_text extension = take_extension(&rest);
        if (container_of_extension(extension) == CONTAINER_NONE)
            return extension;
    }
}

static bool agrees_so_far(rowmill_text head, size_t offset, rowmill_text signature)
{
    for (size_t i = 0; i < signature.size && offset + i < head.size; i++)
        if (signature.data[i] != '?' && signature.data[i] != head.data[offset + i])
            return false;
    return true;
}

/* The oldest tar headers have no signature, but every header holds the sum of its bytes in
 * octal. */
static bool has_tar_checksum(rowmill_text head)
{
    enum { SUM_START = 148, SUM_END = 156 };
    if (head.size < CONTAINER_HEAD_SIZE || head.data[CONTAINER_HEAD_SIZE - 1] != '\0')
        return false;
    unsigned stated = 0;
    unsigned sum = 0;
    for (size_t i = 0; i < CONTAINER_HEAD_SIZE; i++) {
        bool is_in_sum = i >= SUM_START && i < SUM_END;
        if (is_in_sum && is_digit(head.data[i]))
            stated = stated * 8 + (unsigned)(head.data[i] - '0');
        sum += is_in_sum ? ' ' : (unsigned char)head.data[i];
    }
    return stated == sum;
}

container_kind container_recognize(rowmill_text head, const char *name)
{
    rowmill_text whole_name = text_of(name);
    container_kind named = container_of_extension(take_extension(&whole_name));
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        bool is_whole = head.size >= signatures[i].offset + signatures[i].bytes.size;
        if ((is_whole || signatures[i].kind == named) &&
            agrees_so_far(head, signatures[i].offset, signatures[i].bytes))
            return signatures[i].kind;
    }
    return has_tar_checksum(head) ? CONTAINER_TAR : CONTAINER_NONE;
}

rowmill_status container_fail_as_truncated(container_kind kind, rowmill_error *error)
{
    return rowmill_error_set(error, ROWMILL_PARSE_ERROR, "the %s data is truncated",
                             container_name(kind));
}

rowmill_status container_fail_as_corrupt(container_kind kind, const char *reason,
                                         rowmill_error *error)
{
    return rowmill_error_set(error, ROWMILL_PARSE_ERROR, "the %s data is corrupt: %s",
                             container_name(kind), reason);
}

rowmill_status container_fail_as_trailing_bytes(container_kind kind, rowmill_error *error)
{
    return container_fail_as_corrupt(kind, "other bytes follow its end", error);
}

static bool is_all_zeros(rowmill_text bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        if (bytes.data[i] != '\0')
            return false;
    return true;
}

rowmill_status container_check_end(container_kind kind, byte_stream *input, rowmill_error *error)
{
    rowmill_text bytes;
    do {
        rowmill_status status = byte_stream_peek(input, 1, &bytes, error);
        if (status != ROWMILL_OK || bytes.size == 0)
            return status;
        byte_stream_skip(input, bytes.size);
    } while (is_all_zeros(bytes));
    return container_fail_as_trailing_bytes(kind, error);
}

rowmill_status container_fail_as_unsupported(container_kind kind, const char *package,
                                             rowmill_error *error)
{
    return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                             "this build cannot read %s: install %s and build rowmill again",
                             container_name(kind), package);
}

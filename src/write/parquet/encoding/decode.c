#include "write/parquet/encoding/decode.h"

#include "write/parquet/encoding/bits.h"
#include "write/parquet/encoding/encode.h"
#include "write/parquet/encoding/varint.h"

bool decode_hybrid(rowmill_text bytes, unsigned width, size_t count, uint32_t *out)
{
    if (width == 0) {
        memset(out, 0, count * sizeof *out);
        return true;
    }
    for (size_t done = 0; done < count;) {
        uint64_t header;
        if (width > 32 || !varint_take(&bytes, &header) || header > UINT32_MAX)
            return false;
        bool is_packed = header & 1;
        size_t length = MIN(is_packed ? header / 2 * 8 : header / 2, count - done);
        size_t size = is_packed ? header / 2 * width : (width + 7) / 8;
        if (size > bytes.size)
            return false;
        const char *run = text_take_text(&bytes, size).data;
        for (size_t i = 0; i < length; i++)
            out[done++] = (uint32_t)bits_get(run, is_packed ? i : 0, width);
    }
    return true;
}

bool decode_deltas(rowmill_text bytes, size_t count, uint64_t *out)
{
    uint64_t block_size, miniblock_count, total, first;
    if (!varint_take(&bytes, &block_size) || !varint_take(&bytes, &miniblock_count) ||
        !varint_take(&bytes, &total) || !varint_take(&bytes, &first) || total != count)
        return false;
    if (count > 0)
        out[0] = from_zigzag(first);
    for (size_t done = 1; done < count;) {
        uint64_t least;
        uint8_t widths[DELTA_BLOCK / DELTA_MINIBLOCK];
        if (!varint_take(&bytes, &least) || !text_take(&bytes, widths, sizeof widths))
            return false;
        for (size_t miniblock = 0; miniblock < sizeof widths; miniblock++) {
            unsigned width = widths[miniblock];
            size_t size = width * DELTA_MINIBLOCK / 8;
            if (width > 64 || size > bytes.size)
                return false;
            const char *packed = text_take_text(&bytes, size).data;
            for (size_t i = 0; i < DELTA_MINIBLOCK && done < count; i++, done++)
                out[done] = out[done - 1] + from_zigzag(least) + bits_get(packed, i, width);
        }
    }
    return true;
}

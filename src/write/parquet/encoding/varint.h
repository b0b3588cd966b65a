/* Integers of seven bits a byte (ULEB128), and the zigzag order that keeps negative ones short. */
#ifndef WRITE_PARQUET_ENCODING_VARINT_H
#define WRITE_PARQUET_ENCODING_VARINT_H

#include "base/text.h"

enum { MAX_VARINT_SIZE = 10 };

static inline char *varint_write(char *out, uint64_t value)
{
    for (; value >= 128; value >>= 7)
        *out++ = (char)(value | 128);
    *out++ = (char)value;
    return out;
}

static inline bool varint_take(rowmill_text *bytes, uint64_t *value)
{
    *value = 0;
    uint8_t byte;
    for (unsigned shift = 0; shift < 64 && text_take(bytes, &byte, 1); shift += 7) {
        *value |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            return true;
    }
    return false;
}

static inline uint64_t to_zigzag(int64_t value)
{
    return (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
}

static inline uint64_t from_zigzag(uint64_t value)
{
    return value >> 1 ^ -(value & 1);
}

#endif

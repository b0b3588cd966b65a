/* Integers packed at any width, lowest bit first. */
#ifndef WRITE_PARQUET_ENCODING_BITS_H
#define WRITE_PARQUET_ENCODING_BITS_H

#include "base/compiler.h"

/* Writing and reading may touch this many bytes after the last one that holds a bit. */
enum { BITS_PADDING = 16 };

typedef struct {
    char *out;
    uint64_t waiting;
    unsigned waiting_count; /* Always less than 8. */
} bit_writer;

static inline unsigned bit_width(uint64_t value)
{
    return value == 0 ? 0 : 64 - (unsigned)__builtin_clzll(value);
}

/* `count` is at most 56, and `bits` has none above it. A partial last byte is stored too. */
HOT_INLINE void bits_put(bit_writer *writer, uint64_t bits, unsigned count)
{
    uint64_t word = writer->waiting | bits << writer->waiting_count;
    unsigned total = writer->waiting_count + count;
    memcpy(writer->out, &word, sizeof word);
    writer->out += total / 8;
    writer->waiting = word >> (total & 56);
    writer->waiting_count = total % 8;
}

static inline uint64_t bits_get(const char *bytes, size_t index, unsigned width)
{
    __uint128_t window;
    memcpy(&window, bytes + index * width / 8, sizeof window);
    return (uint64_t)((window >> index * width % 8) & (((__uint128_t)1 << width) - 1));
}

#endif

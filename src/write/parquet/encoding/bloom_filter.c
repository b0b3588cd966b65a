#include "write/parquet/encoding/bloom_filter.h"

#include <assert.h>

#include "write/parquet/encoding/thrift.h"

#ifdef ROWMILL_WITH_XXHASH
#define XXH_INLINE_ALL
#include <xxhash.h>
#define HASH(bytes, size) XXH64(bytes, size, 0)
#else
/* The option is refused in such a build, so no value is ever hashed. */
#define HASH(bytes, size) ((void)(bytes), (void)(size), 0)
#endif

enum { BLOCK_WORDS = 8, BLOCK_SIZE = 32, BITS_PER_VALUE = 11, MAX_BLOCKS = 4 << 20 };

bool bloom_filter_start(bloom_filter *filter, size_t distinct_count)
{
    /* The format allows any number of blocks, but Arrow's reader takes only a power of two. */
    size_t block_count = 1;
    while (block_count < MAX_BLOCKS &&
           block_count * BLOCK_SIZE * 8 < distinct_count * BITS_PER_VALUE)
        block_count *= 2;
    size_t size = block_count * BLOCK_SIZE;

    thrift_writer thrift = {.out = &filter->bytes};
    thrift_begin(&thrift, THRIFT_ITEM);
    thrift_i32(&thrift, 1, (int64_t)size);
    /* The algorithm, the hash and the compression are unions with one choice each. */
    for (int id = 2; id <= 4; id++) {
        thrift_begin(&thrift, id);
        thrift_empty(&thrift, 1);
        thrift_end(&thrift);
    }
    thrift_end(&thrift);
    if (thrift.has_failed || !buffer_reserve(&filter->bytes, size))
        return false;
    memset(filter->bytes.data + filter->bytes.size, 0, size);
    filter->bytes.size += size;
    filter->block_count = block_count;
    return true;
}

static void add_bytes(bloom_filter *filter, const void *bytes, size_t size)
{
    static const uint32_t SALTS[BLOCK_WORDS] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                                0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
    assert(bytes != NULL);
    uint64_t hash = HASH(bytes, size);
    char *blocks = filter->bytes.data + filter->bytes.size - filter->block_count * BLOCK_SIZE;
    char *block = blocks + ((hash >> 32) * filter->block_count >> 32) * BLOCK_SIZE;
    uint32_t words[BLOCK_WORDS];
    memcpy(words, block, sizeof words);
    for (size_t i = 0; i < BLOCK_WORDS; i++)
        words[i] |= (uint32_t)1 << ((uint32_t)hash * SALTS[i] >> 27);
    memcpy(block, words, sizeof words);
}

/* A reader hashes the bits of the value that it looks for, but takes both zeros as equal, and
 * perhaps all NaNs. So a float also adds the values that a query would spell it with. */
static void add_equal_floats(bloom_filter *filter, uint64_t word, size_t width)
{
    uint64_t sign = (uint64_t)1 << (8 * width - 1);
    uint64_t infinity = width == sizeof(float) ? 0x7F800000 : 0x7FF0000000000000;
    uint64_t magnitude = word & (sign - 1);
    if (magnitude == 0)
        add_bytes(filter, &(uint64_t){word ^ sign}, width);
    else if (magnitude > infinity)
        add_bytes(filter, &(uint64_t){infinity | infinity >> 1}, width);
}

void bloom_filter_add(bloom_filter *filter, value_list values)
{
    size_t width = physical_width(values.type);
    for (size_t i = 0; i < values.count; i++) {
        if (is_text_type(values.type))
            add_bytes(filter, values.texts[i].data, values.texts[i].size);
        else
            add_bytes(filter, &values.words[i], width);
        if (values.type == PHYSICAL_FLOAT || values.type == PHYSICAL_DOUBLE)
            add_equal_floats(filter, values.words[i], width);
    }
}

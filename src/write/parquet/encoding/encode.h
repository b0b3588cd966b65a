/* The encodings of values that need no dictionary, as Encodings.md of parquet-format gives them. */
#ifndef WRITE_PARQUET_ENCODING_ENCODE_H
#define WRITE_PARQUET_ENCODING_ENCODE_H

#include "write/parquet/encoding/values.h"

/* The numbers are those of Encoding in parquet.thrift. */
typedef enum {
    ENCODING_PLAIN = 0,
    ENCODING_RLE = 3,
    ENCODING_DELTA = 5,
    ENCODING_DELTA_LENGTHS = 6,
    ENCODING_DELTA_PREFIXES = 7,
    ENCODING_DICTIONARY = 8,
    ENCODING_BYTE_STREAM_SPLIT = 9,
    ENCODING_COUNT
} page_encoding;

enum { DELTA_BLOCK = 128, DELTA_MINIBLOCK = 32 };

/* Whether common readers take values of this type in this encoding, the dictionary aside. */
bool encoding_suits(page_encoding encoding, physical_type type);

/* The size of the values when plain, but a byte for each boolean. */
size_t values_plain_size(value_list values);

/* Writes texts plainly, and returns the end. It may write TEXT_PADDING bytes beyond that. */
char *texts_write_plain(value_list values, char *out);

/* Finds `count` texts that were written plainly. It trusts the lengths. */
void texts_read_plain(const char *plain, physical_type type, size_t count, rowmill_text *texts);

/* Appends the values. False if memory runs out. */
ROWMILL_MUST_CHECK bool values_encode(value_list values, page_encoding encoding, byte_buffer *out);

#endif

/* Writing Thrift's compact protocol, in which Parquet spells its headers and its footer. */
#ifndef WRITE_PARQUET_ENCODING_THRIFT_H
#define WRITE_PARQUET_ENCODING_THRIFT_H

#include "base/buffer.h"

typedef enum {
    THRIFT_TRUE = 1,
    THRIFT_FALSE = 2,
    THRIFT_BYTE = 3,
    THRIFT_I32 = 5,
    THRIFT_I64 = 6,
    THRIFT_BINARY = 8,
    THRIFT_LIST = 9,
    THRIFT_STRUCT = 12
} thrift_type;

/* In place of a field's id, this marks an item of a list, or the outermost struct. */
enum { THRIFT_ITEM = 0 };

/* Set `out` and leave the rest zero. Check `has_failed` once, at the end. */
typedef struct {
    byte_buffer *out;
    bool has_failed; /* Memory ran out. */
    int depth;
    int last_ids[8];
} thrift_writer;

/* The ids in a struct must rise, by at most 15 at a time. */
void thrift_bool(thrift_writer *thrift, int id, bool value);
void thrift_byte(thrift_writer *thrift, int id, uint8_t value);
void thrift_i32(thrift_writer *thrift, int id, int64_t value);
void thrift_i64(thrift_writer *thrift, int id, int64_t value);
void thrift_binary(thrift_writer *thrift, int id, rowmill_text value);

/* Exactly `count` items must follow. */
void thrift_list(thrift_writer *thrift, int id, thrift_type item_type, size_t count);

void thrift_begin(thrift_writer *thrift, int id);
void thrift_end(thrift_writer *thrift);

/* A struct without fields, which is how a union names most of its choices. */
void thrift_empty(thrift_writer *thrift, int id);

/* A struct that another writer has finished. */
void thrift_embed(thrift_writer *thrift, int id, rowmill_text finished);

#endif

#include "write/parquet/encoding/thrift.h"

#include <assert.h>

#include "write/parquet/encoding/varint.h"

static void put_bytes(thrift_writer *thrift, const void *bytes, size_t size)
{
    thrift->has_failed |= !buffer_append(thrift->out, bytes, size);
}

static void put_byte(thrift_writer *thrift, unsigned value)
{
    put_bytes(thrift, &(uint8_t){(uint8_t)value}, 1);
}

static void put_varint(thrift_writer *thrift, uint64_t value)
{
    char bytes[MAX_VARINT_SIZE];
    put_bytes(thrift, bytes, (size_t)(varint_write(bytes, value) - bytes));
}

static void put_field_header(thrift_writer *thrift, int id, thrift_type type)
{
    if (id == THRIFT_ITEM)
        return;
    int step = id - thrift->last_ids[thrift->depth];
    assert(step > 0 && step < 16);
    put_byte(thrift, (unsigned)step << 4 | type);
    thrift->last_ids[thrift->depth] = id;
}

void thrift_bool(thrift_writer *thrift, int id, bool value)
{
    thrift_type type = value ? THRIFT_TRUE : THRIFT_FALSE;
    if (id == THRIFT_ITEM)
        put_byte(thrift, type);
    else
        put_field_header(thrift, id, type);
}

void thrift_byte(thrift_writer *thrift, int id, uint8_t value)
{
    put_field_header(thrift, id, THRIFT_BYTE);
    put_byte(thrift, value);
}

void thrift_i32(thrift_writer *thrift, int id, int64_t value)
{
    assert(value >= INT32_MIN && value <= INT32_MAX);
    put_field_header(thrift, id, THRIFT_I32);
    put_varint(thrift, to_zigzag(value));
}

void thrift_i64(thrift_writer *thrift, int id, int64_t value)
{
    put_field_header(thrift, id, THRIFT_I64);
    put_varint(thrift, to_zigzag(value));
}

void thrift_binary(thrift_writer *thrift, int id, rowmill_text value)
{
    put_field_header(thrift, id, THRIFT_BINARY);
    put_varint(thrift, value.size);
    put_bytes(thrift, value.data, value.size);
}

void thrift_list(thrift_writer *thrift, int id, thrift_type item_type, size_t count)
{
    put_field_header(thrift, id, THRIFT_LIST);
    put_byte(thrift, (unsigned)MIN(count, 15) << 4 | item_type);
    if (count >= 15)
        put_varint(thrift, count);
}

void thrift_begin(thrift_writer *thrift, int id)
{
    put_field_header(thrift, id, THRIFT_STRUCT);
    assert((size_t)thrift->depth + 1 < COUNT_OF(thrift->last_ids));
    thrift->last_ids[++thrift->depth] = 0;
}

void thrift_end(thrift_writer *thrift)
{
    put_byte(thrift, 0);
    thrift->depth--;
}

void thrift_empty(thrift_writer *thrift, int id)
{
    thrift_begin(thrift, id);
    thrift_end(thrift);
}

void thrift_embed(thrift_writer *thrift, int id, rowmill_text finished)
{
    put_field_header(thrift, id, THRIFT_STRUCT);
    put_bytes(thrift, finished.data, finished.size);
}

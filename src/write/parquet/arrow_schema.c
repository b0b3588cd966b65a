/* The tables and their fields are those of Message.fbs and Schema.fbs in Arrow's format.
 *
 * A flatbuffer's offsets point forward, so each object here is written before those that it points
 * to, and its offsets are filled in after them. */
#include "write/parquet/arrow_schema.h"

#include "base/base64.h"

enum { METADATA_V5 = 4, HEADER_IS_SCHEMA = 1 };
enum { MESSAGE_VERSION, MESSAGE_HEADER_TYPE, MESSAGE_HEADER };
enum { SCHEMA_FIELDS = 1, SCHEMA_METADATA };
enum { NAME, NULLABLE, TYPE_TAG, TYPE_TABLE, DICTIONARY, CHILDREN };

typedef enum {
    TAG_INT = 2,
    TAG_FLOAT = 3,
    TAG_BINARY = 4,
    TAG_UTF8 = 5,
    TAG_BOOL = 6,
    TAG_DECIMAL = 7,
    TAG_DATE = 8,
    TAG_TIME = 9,
    TAG_TIMESTAMP = 10,
    TAG_LIST = 12,
    TAG_STRUCT = 13,
    TAG_MAP = 17,
    TAG_LARGE_BINARY = 19,
    TAG_LARGE_UTF8 = 20,
    TAG_LARGE_LIST = 21
} type_tag;

typedef struct {
    byte_buffer bytes;
    bool has_failed;
} flatbuffer;

enum { MAX_TABLE_FIELDS = 6 };

/* Where a table and each of its fields are. */
typedef struct {
    size_t start;
    size_t fields[MAX_TABLE_FIELDS];
} flat_table;

static size_t add_bytes(flatbuffer *flat, const void *bytes, size_t size)
{
    size_t start = flat->bytes.size;
    flat->has_failed |= !buffer_append(&flat->bytes, bytes, size);
    return start;
}

static size_t add_word(flatbuffer *flat, size_t value)
{
    return add_bytes(flat, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

/* Pads until the next `ahead` bytes would end at a multiple of `alignment`. */
static void align(flatbuffer *flat, size_t alignment, size_t ahead)
{
    add_bytes(flat, &(uint64_t){0}, -(flat->bytes.size + ahead) & (alignment - 1));
}

static void set(flatbuffer *flat, size_t place, size_t value)
{
    if (!flat->has_failed)
        memcpy(flat->bytes.data + place, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

static void point(flatbuffer *flat, size_t place, size_t target)
{
    set(flat, place, target - place);
}

/* Adds a table of zeros after its vtable. `sizes` has a digit for each field: 0 if it is absent, 4
 * for any value of up to four bytes, or 8, which only the first may be. */
static flat_table add_table(flatbuffer *flat, const char *sizes)
{
    size_t count = strlen(sizes);
    uint16_t vtable[2 + MAX_TABLE_FIELDS] = {(uint16_t)(2 * (2 + count)), sizeof(uint32_t)};
    for (size_t i = 0; i < count; i++) {
        vtable[2 + i] = sizes[i] == '0' ? 0 : vtable[1];
        vtable[1] = (uint16_t)(vtable[1] + sizes[i] - '0');
    }
    align(flat, sizes[0] == '8' ? 8 : 4, vtable[0] + sizeof(uint32_t));
    add_bytes(flat, vtable, vtable[0]);
    flat_table table = {.start = add_word(flat, vtable[0])};
    for (size_t size = sizeof(uint32_t); size < vtable[1]; size += sizeof(uint32_t))
        add_word(flat, 0);
    for (size_t i = 0; i < count; i++)
        table.fields[i] = table.start + vtable[2 + i];
    return table;
}

/* The text must have a terminator, which the format keeps. */
static size_t add_string(flatbuffer *flat, rowmill_text text)
{
    size_t start = add_word(flat, text.size);
    add_bytes(flat, text.data, text.size + 1);
    align(flat, sizeof(uint32_t), 0);
    return start;
}

static size_t add_vector(flatbuffer *flat, size_t count)
{
    size_t start = add_word(flat, count);
    for (size_t i = 0; i < count; i++)
        add_word(flat, 0);
    return start;
}

static size_t vector_item(size_t vector, size_t index)
{
    return vector + (1 + index) * sizeof(uint32_t);
}

static size_t add_pair(flatbuffer *flat, size_t first, size_t second)
{
    flat_table table = add_table(flat, "44");
    set(flat, table.fields[0], first);
    set(flat, table.fields[1], second);
    return table.start;
}

static size_t add_single(flatbuffer *flat, size_t value)
{
    flat_table table = add_table(flat, "4");
    set(flat, table.fields[0], value);
    return table.start;
}

static size_t add_timestamp(flatbuffer *flat, const parquet_field *column)
{
    if (!column->type.utc)
        return add_single(flat, column->type.unit);
    flat_table table = add_table(flat, "44");
    set(flat, table.fields[0], column->type.unit);
    point(flat, table.fields[1], add_string(flat, column->time_zone));
    return table.start;
}

static type_tag tag_of(const parquet_field *field)
{
    static const type_tag TAGS[] = {
        [TYPE_STRING] = TAG_UTF8,   [TYPE_BOOL] = TAG_BOOL,           [TYPE_FLOAT32] = TAG_FLOAT,
        [TYPE_FLOAT64] = TAG_FLOAT, [TYPE_DECIMAL] = TAG_DECIMAL,     [TYPE_DATE] = TAG_DATE,
        [TYPE_TIME] = TAG_TIME,     [TYPE_TIMESTAMP] = TAG_TIMESTAMP, [TYPE_BINARY] = TAG_BINARY};
    if (field->kind == FIELD_STRUCT)
        return TAG_STRUCT;
    if (field->is_map)
        return TAG_MAP;
    if (field->kind == FIELD_LIST)
        return field->is_large ? TAG_LARGE_LIST : TAG_LIST;
    if (field->type.id >= TYPE_INT8 && field->type.id <= TYPE_UINT64)
        return TAG_INT;
    if (field->is_large)
        return field->type.id == TYPE_BINARY ? TAG_LARGE_BINARY : TAG_LARGE_UTF8;
    return TAGS[field->type.id];
}

static size_t add_type(flatbuffer *flat, const parquet_field *field)
{
    enum { SINGLE = 1, DOUBLE = 2, DAY = 0 };
    value_type type = field->type;
    switch (tag_of(field)) {
    case TAG_INT:
        return add_pair(flat, 8 * type_width(type), type.id < TYPE_UINT8);
    case TAG_FLOAT:
        return add_single(flat, type.id == TYPE_FLOAT32 ? SINGLE : DOUBLE);
    case TAG_DECIMAL:
        return add_pair(flat, type.precision, type.scale);
    case TAG_DATE:
        return add_single(flat, DAY);
    case TAG_TIME:
        return add_pair(flat, type.unit, 8 * type_width(type));
    case TAG_TIMESTAMP:
        return add_timestamp(flat, field);
    default:
        return add_table(flat, "").start;
    }
}

/* It has an id, and indices that are signed and of 32 bits. */
static size_t add_dictionary_encoding(flatbuffer *flat, size_t id)
{
    flat_table table = add_table(flat, "84");
    set(flat, table.fields[0], id);
    point(flat, table.fields[1], add_pair(flat, 32, true));
    return table.start;
}

static size_t add_children(flatbuffer *flat, const parquet_field *parent);

/* In Arrow, a map's key and value are inside a struct that is never null. */
static size_t add_entries(flatbuffer *flat, const parquet_field *map)
{
    size_t vector = add_vector(flat, 1);
    flat_table table = add_table(flat, "444404");
    point(flat, vector_item(vector, 0), table.start);
    point(flat, table.fields[NAME], add_string(flat, TEXT("entries")));
    set(flat, table.fields[NULLABLE], false);
    set(flat, table.fields[TYPE_TAG], TAG_STRUCT);
    point(flat, table.fields[TYPE_TABLE], add_table(flat, "").start);
    point(flat, table.fields[CHILDREN], add_children(flat, map));
    return vector;
}

static size_t add_children(flatbuffer *flat, const parquet_field *parent)
{
    size_t vector = add_vector(flat, parent->child_count);
    for (size_t i = 0; i < parent->child_count; i++) {
        const parquet_field *field = &parent->children[i];
        flat_table table = add_table(flat, field->is_dictionary ? "444444" : "444404");
        point(flat, vector_item(vector, i), table.start);
        point(flat, table.fields[NAME], add_string(flat, field->name));
        set(flat, table.fields[NULLABLE], !field_is_key(field));
        set(flat, table.fields[TYPE_TAG], tag_of(field));
        point(flat, table.fields[TYPE_TABLE], add_type(flat, field));
        if (field->is_dictionary)
            point(flat, table.fields[DICTIONARY],
                  add_dictionary_encoding(flat, field->first_column));
        point(flat, table.fields[CHILDREN],
              field->is_map ? add_entries(flat, field) : add_children(flat, field));
    }
    return vector;
}

static size_t add_metadata(flatbuffer *flat, const key_value *entries, size_t count)
{
    size_t vector = add_vector(flat, count);
    for (size_t i = 0; i < count; i++) {
        flat_table pair = add_table(flat, "44");
        point(flat, vector_item(vector, i), pair.start);
        point(flat, pair.fields[0], add_string(flat, entries[i].key));
        point(flat, pair.fields[1], add_string(flat, entries[i].value));
    }
    return vector;
}

static void add_message(flatbuffer *flat, const parquet_schema *schema, const key_value *entries,
                        size_t count)
{
    add_word(flat, UINT32_MAX); /* The continuation marker. */
    size_t size = add_word(flat, 0);
    size_t root = add_word(flat, 0);
    flat_table message = add_table(flat, "444");
    point(flat, root, message.start);
    set(flat, message.fields[MESSAGE_VERSION], METADATA_V5);
    set(flat, message.fields[MESSAGE_HEADER_TYPE], HEADER_IS_SCHEMA);
    flat_table header = add_table(flat, count > 0 ? "044" : "04");
    point(flat, message.fields[MESSAGE_HEADER], header.start);
    point(flat, header.fields[SCHEMA_FIELDS], add_children(flat, &schema->root));
    if (count > 0)
        point(flat, header.fields[SCHEMA_METADATA], add_metadata(flat, entries, count));
    align(flat, 8, 0);
    set(flat, size, flat->bytes.size - root);
}

bool arrow_schema_write(const parquet_schema *schema, const key_value *entries, size_t count,
                        byte_buffer *out)
{
    flatbuffer flat = {0};
    add_message(&flat, schema, entries, count);
    bool ok = !flat.has_failed && buffer_reserve(out, base64_size(flat.bytes.size));
    if (ok)
        out->size =
            (size_t)(base64_encode(out->data + out->size, buffer_text(&flat.bytes)) - out->data);
    buffer_free(&flat.bytes);
    return ok;
}

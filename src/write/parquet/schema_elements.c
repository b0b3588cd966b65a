#include "write/parquet/schema_elements.h"

/* These numbers are those of parquet.thrift. */
enum {
    ELEMENT_TYPE = 1,
    ELEMENT_TYPE_LENGTH = 2,
    ELEMENT_REPETITION = 3,
    ELEMENT_NAME = 4,
    ELEMENT_CHILD_COUNT = 5,
    ELEMENT_CONVERTED_TYPE = 6,
    ELEMENT_SCALE = 7,
    ELEMENT_PRECISION = 8,
    ELEMENT_LOGICAL_TYPE = 10
};
enum { REQUIRED = 0, OPTIONAL = 1, REPEATED = 2 };
enum {
    CONVERTED_UTF8 = 0,
    CONVERTED_MAP = 1,
    CONVERTED_LIST = 3,
    CONVERTED_DECIMAL = 5,
    CONVERTED_DATE = 6,
    CONVERTED_TIME_MILLIS = 7,
    CONVERTED_TIMESTAMP_MILLIS = 9,
    CONVERTED_UINT_8 = 11,
    CONVERTED_INT_8 = 15
};
enum {
    LOGICAL_STRING = 1,
    LOGICAL_MAP = 2,
    LOGICAL_LIST = 3,
    LOGICAL_DECIMAL = 5,
    LOGICAL_DATE = 6,
    LOGICAL_TIME = 7,
    LOGICAL_TIMESTAMP = 8,
    LOGICAL_INTEGER = 10
};

static void begin_logical_type(thrift_writer *thrift, int logical)
{
    thrift_begin(thrift, ELEMENT_LOGICAL_TYPE);
    thrift_begin(thrift, logical);
}

static void end_logical_type(thrift_writer *thrift)
{
    thrift_end(thrift);
    thrift_end(thrift);
}

static void annotate_simply(thrift_writer *thrift, int converted, int logical)
{
    thrift_i32(thrift, ELEMENT_CONVERTED_TYPE, converted);
    begin_logical_type(thrift, logical);
    end_logical_type(thrift);
}

static void annotate_integer(thrift_writer *thrift, value_type type)
{
    bool is_signed = type.id < TYPE_UINT8;
    size_t width = type_width(type);
    thrift_i32(thrift, ELEMENT_CONVERTED_TYPE,
               (is_signed ? CONVERTED_INT_8 : CONVERTED_UINT_8) + (int)lowest_bit(width));
    begin_logical_type(thrift, LOGICAL_INTEGER);
    thrift_byte(thrift, 1, (uint8_t)(8 * width));
    thrift_bool(thrift, 2, is_signed);
    end_logical_type(thrift);
}

static void annotate_decimal(thrift_writer *thrift, value_type type)
{
    thrift_i32(thrift, ELEMENT_CONVERTED_TYPE, CONVERTED_DECIMAL);
    thrift_i32(thrift, ELEMENT_SCALE, type.scale);
    thrift_i32(thrift, ELEMENT_PRECISION, type.precision);
    begin_logical_type(thrift, LOGICAL_DECIMAL);
    thrift_i32(thrift, 1, type.scale);
    thrift_i32(thrift, 2, type.precision);
    end_logical_type(thrift);
}

static void annotate_time(thrift_writer *thrift, const parquet_field *column)
{
    bool is_time = column->type.id == TYPE_TIME;
    int unit = (int)stored_unit(column) - UNIT_MILLI;
    if (column->type.unit != UNIT_NANO)
        thrift_i32(thrift, ELEMENT_CONVERTED_TYPE,
                   (is_time ? CONVERTED_TIME_MILLIS : CONVERTED_TIMESTAMP_MILLIS) + unit);
    begin_logical_type(thrift, is_time ? LOGICAL_TIME : LOGICAL_TIMESTAMP);
    thrift_bool(thrift, 1, column->type.utc);
    thrift_begin(thrift, 2);
    thrift_empty(thrift, 1 + unit);
    thrift_end(thrift);
    end_logical_type(thrift);
}

static void annotate_column(thrift_writer *thrift, const parquet_field *column)
{
    switch ((type_id)column->type.id) {
    case TYPE_STRING:
        annotate_simply(thrift, CONVERTED_UTF8, LOGICAL_STRING);
        break;
    case TYPE_DATE:
        annotate_simply(thrift, CONVERTED_DATE, LOGICAL_DATE);
        break;
    case TYPE_INT8:
    case TYPE_INT16:
    case TYPE_UINT8:
    case TYPE_UINT16:
    case TYPE_UINT32:
    case TYPE_UINT64:
        annotate_integer(thrift, column->type);
        break;
    case TYPE_DECIMAL:
        annotate_decimal(thrift, column->type);
        break;
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
        annotate_time(thrift, column);
        break;
    case TYPE_BINARY:
    case TYPE_BOOL:
    case TYPE_INT32:
    case TYPE_INT64:
    case TYPE_FLOAT32:
    case TYPE_FLOAT64:
        break;
    }
}

static rowmill_text element_name(const parquet_field *field)
{
    if (field->parent == NULL || field->parent->kind != FIELD_LIST)
        return field->name;
    if (field->parent->is_map)
        return field_is_key(field) ? TEXT("key") : TEXT("value");
    return TEXT("element");
}

static rowmill_text repeated_group_name(const parquet_field *list)
{
    return list->is_map ? TEXT("key_value") : TEXT("list");
}

static void write_field(thrift_writer *thrift, const parquet_field *field)
{
    thrift_begin(thrift, THRIFT_ITEM);
    if (field->kind == FIELD_COLUMN)
        thrift_i32(thrift, ELEMENT_TYPE, field->physical);
    if (field->physical == PHYSICAL_FIXED_BYTES)
        thrift_i32(thrift, ELEMENT_TYPE_LENGTH, DECIMAL_SIZE);
    if (field->parent != NULL)
        thrift_i32(thrift, ELEMENT_REPETITION, field_is_key(field) ? REQUIRED : OPTIONAL);
    thrift_binary(thrift, ELEMENT_NAME, element_name(field));
    if (field->kind == FIELD_COLUMN)
        annotate_column(thrift, field);
    else
        thrift_i32(thrift, ELEMENT_CHILD_COUNT, field->is_map ? 1 : (int64_t)field->child_count);
    if (field->kind == FIELD_LIST) {
        annotate_simply(thrift, field->is_map ? CONVERTED_MAP : CONVERTED_LIST,
                        field->is_map ? LOGICAL_MAP : LOGICAL_LIST);
        thrift_end(thrift);
        thrift_begin(thrift, THRIFT_ITEM);
        thrift_i32(thrift, ELEMENT_REPETITION, REPEATED);
        thrift_binary(thrift, ELEMENT_NAME, repeated_group_name(field));
        thrift_i32(thrift, ELEMENT_CHILD_COUNT, (int64_t)field->child_count);
    }
    thrift_end(thrift);
    for (size_t i = 0; i < field->child_count; i++)
        write_field(thrift, &field->children[i]);
}

static size_t count_elements(const parquet_field *field)
{
    size_t count = field->kind == FIELD_LIST ? 2 : 1;
    for (size_t i = 0; i < field->child_count; i++)
        count += count_elements(&field->children[i]);
    return count;
}

void schema_elements_write(thrift_writer *thrift, int id, const parquet_schema *schema)
{
    thrift_list(thrift, id, THRIFT_STRUCT, count_elements(&schema->root));
    write_field(thrift, &schema->root);
}

static void write_names(thrift_writer *thrift, const parquet_field *field)
{
    if (field->parent == NULL)
        return;
    write_names(thrift, field->parent);
    thrift_binary(thrift, THRIFT_ITEM, element_name(field));
    if (field->kind == FIELD_LIST)
        thrift_binary(thrift, THRIFT_ITEM, repeated_group_name(field));
}

void schema_elements_write_path(thrift_writer *thrift, int id, const parquet_field *column)
{
    /* Each element but a key adds one definition level. */
    thrift_list(thrift, id, THRIFT_BINARY, (size_t)column->definition + field_is_key(column));
    write_names(thrift, column);
}

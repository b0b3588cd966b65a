#include "plan/filter/cast.h"

#include "value/calendar.h"

bool cast_type_from_name(rowmill_text name, value_type *type)
{
    static const char *const SQL_NAMES[][2] = {
        {"varchar", "string"}, {"text", "string"},    {"boolean", "bool"},
        {"tinyint", "int8"},   {"smallint", "int16"}, {"int", "int32"},
        {"integer", "int32"},  {"bigint", "int64"},   {"real", "float32"},
        {"float", "float64"},  {"double", "float64"}, {"timestamptz", "timestamp[us,UTC]"}};
    for (size_t i = 0; i < COUNT_OF(SQL_NAMES); i++)
        if (text_equals_ignoring_case(name, text_of(SQL_NAMES[i][0])))
            return type_from_name(text_of(SQL_NAMES[i][1]), type);
    return type_from_name(name, type) && type->id != TYPE_BINARY;
}

static int64_t count_whole_units(__int128_t nanoseconds, int64_t unit)
{
    return (int64_t)(nanoseconds / unit - (nanoseconds % unit < 0));
}

static rowmill_value value_of_instant(const operand *instant)
{
    if (instant->clock == CLOCK_NONE) {
        int64_t day = (int64_t)SECONDS_PER_DAY * NANOSECONDS_PER_SECOND;
        return (rowmill_value){ROWMILL_DATE,
                               .as.days = (int32_t)count_whole_units(instant->digits, day)};
    }
    int64_t seconds = count_whole_units(instant->digits, NANOSECONDS_PER_SECOND);
    int32_t fraction = (int32_t)(instant->digits - (__int128_t)seconds * NANOSECONDS_PER_SECOND);
    return (rowmill_value){ROWMILL_TIMESTAMP,
                           .as.timestamp = {seconds, fraction, instant->clock == CLOCK_UTC}};
}

rowmill_value operand_to_value(const operand *value, char spare[PRINT_CAPACITY])
{
    switch (value->kind) {
    case OPERAND_TEXT:
        return (rowmill_value){ROWMILL_TEXT, .as.text = value->text};
    case OPERAND_BOOL:
        return (rowmill_value){ROWMILL_BOOL, .as.boolean = value->digits != 0};
    case OPERAND_EXACT:
        if (value->scale == 0 && value->digits == (int64_t)value->digits)
            return (rowmill_value){ROWMILL_INT64, .as.int64 = (int64_t)value->digits};
        return (rowmill_value){
            ROWMILL_DECIMAL,
            .as.decimal = {(uint64_t)value->digits, (int64_t)(value->digits >> 64), value->scale}};
    case OPERAND_FLOAT64:
    case OPERAND_FLOAT32:
        return (rowmill_value){ROWMILL_FLOAT64, .as.float64 = value->real};
    case OPERAND_INSTANT:
        return value_of_instant(value);
    case OPERAND_TIME_OF_DAY:
        return (rowmill_value){
            ROWMILL_TEXT,
            .as.text = text_between(spare, print_time(spare, (int64_t)value->digits, 9))};
    default:
        return (rowmill_value){.kind = ROWMILL_NULL};
    }
}

operand operand_cast(operand value, value_type type, const spelling *written)
{
    if (value.kind == OPERAND_TEXT && type.id == TYPE_DATE)
        value = operand_read(value.text, DOMAIN_INSTANT, (text_context){written, TYPE_STRING});
    if (type.id == TYPE_DATE)
        value.clock = CLOCK_NONE;
    if (value.kind == OPERAND_BOOL && domain_of_type(type) == DOMAIN_NUMBER)
        value.kind = OPERAND_EXACT;
    char spare[PRINT_CAPACITY];
    rowmill_value plain = operand_to_value(&value, spare);
    scalar stored = {.decimal = 0};
    bool fits = plain.kind == ROWMILL_TEXT
                    ? value_read(plain.as.text, type, written, &stored) == READ_OK
                    : value_cast(&plain, type, &stored);
    return fits ? operand_of_scalar(type, &stored) : operand_of_kind(OPERAND_NULL);
}

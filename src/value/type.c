#include "value/type.h"

#include <stdio.h>

#include "base/text.h"

static const struct {
    const char *name;
    const char *arrow_format; /* Only its prefix, if the type has parameters. */
    uint8_t width;
} TYPES[] = {
    [TYPE_STRING] = {"string", "u", 4},     [TYPE_BOOL] = {"bool", "b", 1},
    [TYPE_INT8] = {"int8", "c", 1},         [TYPE_INT16] = {"int16", "s", 2},
    [TYPE_INT32] = {"int32", "i", 4},       [TYPE_INT64] = {"int64", "l", 8},
    [TYPE_UINT8] = {"uint8", "C", 1},       [TYPE_UINT16] = {"uint16", "S", 2},
    [TYPE_UINT32] = {"uint32", "I", 4},     [TYPE_UINT64] = {"uint64", "L", 8},
    [TYPE_FLOAT32] = {"float32", "f", 4},   [TYPE_FLOAT64] = {"float64", "g", 8},
    [TYPE_DECIMAL] = {"decimal", "d:", 16}, [TYPE_DATE] = {"date", "tdD", 4},
    [TYPE_TIME] = {"time", "tt", 8},        [TYPE_TIMESTAMP] = {"timestamp", "ts", 8},
    [TYPE_BINARY] = {"binary", "z", 4},
};

/* Arrow's letter for a unit is the first of its name. */
static const char UNITS[][3] = {"s", "ms", "us", "ns"};

bool type_equals(value_type a, value_type b)
{
    return a.id == b.id && a.unit == b.unit && a.precision == b.precision && a.scale == b.scale &&
           a.utc == b.utc;
}

size_t type_width(value_type type)
{
    return type.id == TYPE_TIME && type.unit <= UNIT_MILLI ? 4 : TYPES[type.id].width;
}

const char *type_name(value_type type, char out[TYPE_TEXT_CAPACITY])
{
    const char *name = TYPES[type.id].name;
    if (type.id == TYPE_DECIMAL)
        snprintf(out, TYPE_TEXT_CAPACITY, "%s(%d,%d)", name, type.precision, type.scale);
    else if (type.id == TYPE_TIMESTAMP || (type.id == TYPE_TIME && type.unit != UNIT_MICRO))
        snprintf(out, TYPE_TEXT_CAPACITY, "%s[%.2s%s]", name, UNITS[type.unit],
                 type.utc ? ",UTC" : "");
    else
        snprintf(out, TYPE_TEXT_CAPACITY, "%s", name);
    return out;
}

const char *type_arrow_format(value_type type, char out[TYPE_TEXT_CAPACITY])
{
    const char *start = TYPES[type.id].arrow_format;
    if (type.id == TYPE_DECIMAL)
        snprintf(out, TYPE_TEXT_CAPACITY, "%s%d,%d", start, type.precision, type.scale);
    else if (type.id == TYPE_TIMESTAMP)
        snprintf(out, TYPE_TEXT_CAPACITY, "%s%c:%s", start, UNITS[type.unit][0],
                 type.utc ? "UTC" : "");
    else if (type.id == TYPE_TIME)
        snprintf(out, TYPE_TEXT_CAPACITY, "%s%c", start, UNITS[type.unit][0]);
    else
        snprintf(out, TYPE_TEXT_CAPACITY, "%s", start);
    return out;
}

/* Steps over `word`, in any case, and the spaces around it. */
static bool take_word(rowmill_text *rest, const char *word)
{
    rowmill_text wanted = text_of(word);
    rowmill_text text = text_trim(*rest);
    if (text.size < wanted.size ||
        !text_equals_ignoring_case((rowmill_text){text.data, wanted.size}, wanted))
        return false;
    *rest = text_trim((rowmill_text){text.data + wanted.size, text.size - wanted.size});
    return true;
}

static bool take_digit_count(rowmill_text *rest, uint8_t *count)
{
    size_t size = 0;
    for (*count = 0; size < MIN(rest->size, 2) && is_digit(rest->data[size]); size++)
        *count = (uint8_t)(*count * 10 + rest->data[size] - '0');
    *rest = (rowmill_text){rest->data + size, rest->size - size};
    return size > 0 && *count <= MAX_DECIMAL_DIGITS;
}

static bool take_precision_and_scale(rowmill_text *rest, value_type *type)
{
    return take_digit_count(rest, &type->precision) && take_word(rest, ",") &&
           take_digit_count(rest, &type->scale) && type->precision > 0 &&
           type->scale <= type->precision;
}

static bool take_unit_and_zone(rowmill_text *rest, value_type *type)
{
    type->unit = UNIT_MICRO;
    if (!take_word(rest, "["))
        return true;
    for (type->unit = 0; !take_word(rest, UNITS[type->unit]); type->unit++)
        if (type->unit == UNIT_NANO)
            return false;
    type->utc = type->id == TYPE_TIMESTAMP && take_word(rest, ",");
    return (!type->utc || take_word(rest, "UTC")) && take_word(rest, "]");
}

static bool take_parameters(rowmill_text *rest, value_type *type)
{
    if (type->id == TYPE_DECIMAL)
        return take_word(rest, "(") && take_precision_and_scale(rest, type) && take_word(rest, ")");
    return (type->id != TYPE_TIME && type->id != TYPE_TIMESTAMP) || take_unit_and_zone(rest, type);
}

/* What Python and SQL call the types. */
static const struct {
    const char *name;
    const char *meaning;
} ALIASES[] = {{"int", "int64"},     {"integer", "int64"},     {"bigint", "int64"},
               {"float", "float64"}, {"double", "float64"},    {"str", "string"},
               {"text", "string"},   {"varchar", "string"},    {"boolean", "bool"},
               {"bytes", "binary"},  {"datetime", "timestamp"}};

bool type_from_name(rowmill_text name, value_type *type)
{
    for (size_t i = 0; i < COUNT_OF(ALIASES); i++)
        if (text_equals(text_trim(name), text_of(ALIASES[i].name)))
            name = text_of(ALIASES[i].meaning);
    for (size_t id = 0; id < COUNT_OF(TYPES); id++) {
        rowmill_text rest = name;
        value_type found = {.id = (uint8_t)id};
        if (take_word(&rest, TYPES[id].name) && take_parameters(&rest, &found) && rest.size == 0) {
            *type = found;
            return true;
        }
    }
    return false;
}

bool type_suggest_name(rowmill_text name, char out[TYPE_TEXT_CAPACITY])
{
    const char *nearest = NULL;
    size_t least = name.size / 2 + 1;
    for (size_t id = 0; id < COUNT_OF(TYPES); id++) {
        size_t distance = text_distance(name, text_of(TYPES[id].name));
        if (distance < least) {
            least = distance;
            nearest = TYPES[id].name;
        }
    }
    if (nearest == NULL || least == 0)
        return false;
    snprintf(out, TYPE_TEXT_CAPACITY, "%s", nearest);
    return true;
}

static bool read_arrow_parameters(const char *parameters, value_type *type)
{
    rowmill_text rest = text_of(parameters);
    if (type->id == TYPE_DECIMAL)
        return take_precision_and_scale(&rest, type) &&
               (rest.size == 0 || text_equals(rest, TEXT(",128")));
    if (type->id != TYPE_TIME && type->id != TYPE_TIMESTAMP)
        return rest.size == 0;
    for (type->unit = 0; parameters[0] != UNITS[type->unit][0]; type->unit++)
        if (type->unit == UNIT_NANO)
            return false;
    type->utc = rest.size > 2;
    return parameters[1] == (type->id == TYPE_TIMESTAMP ? ':' : '\0');
}

bool type_from_arrow_format(const char *format, value_type *type)
{
    if (strcmp(format, "U") == 0 || strcmp(format, "vu") == 0)
        format = TYPES[TYPE_STRING].arrow_format;
    if (strcmp(format, "Z") == 0 || strcmp(format, "vz") == 0)
        format = TYPES[TYPE_BINARY].arrow_format;
    for (size_t id = 0; id < COUNT_OF(TYPES); id++) {
        size_t size = strlen(TYPES[id].arrow_format);
        value_type found = {.id = (uint8_t)id};
        if (strncmp(format, TYPES[id].arrow_format, size) == 0 &&
            read_arrow_parameters(format + size, &found)) {
            *type = found;
            return true;
        }
    }
    return false;
}

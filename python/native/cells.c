#include "cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "value/print.h"

/* By how the Arrow format string starts. */
static const struct {
    const char *prefix;
    cell_kind kind;
    int width;
    int digits;
} FORMATS[] = {
    {"u", CELL_STRING, 4, 0},       {"U", CELL_STRING, 8, 0},       {"+s", CELL_STRUCT, 0, 0},
    {"+l", CELL_LIST, 4, 0},        {"+L", CELL_LIST, 8, 0},        {"b", CELL_BOOL, 0, 0},
    {"c", CELL_SIGNED, 1, 0},       {"s", CELL_SIGNED, 2, 0},       {"i", CELL_SIGNED, 4, 0},
    {"l", CELL_SIGNED, 8, 0},       {"C", CELL_UNSIGNED, 1, 0},     {"S", CELL_UNSIGNED, 2, 0},
    {"I", CELL_UNSIGNED, 4, 0},     {"L", CELL_UNSIGNED, 8, 0},     {"f", CELL_FLOAT, 4, 0},
    {"g", CELL_FLOAT, 8, 0},        {"d:", CELL_DECIMAL, 16, 0},    {"tdD", CELL_DATE, 4, 0},
    {"tts", CELL_TIME, 4, 0},       {"ttm", CELL_TIME, 4, 3},       {"ttu", CELL_TIME, 8, 6},
    {"ttn", CELL_TIME, 8, 9},       {"tss:", CELL_TIMESTAMP, 8, 0}, {"tsm:", CELL_TIMESTAMP, 8, 3},
    {"tsu:", CELL_TIMESTAMP, 8, 6}, {"tsn:", CELL_TIMESTAMP, 8, 9},
};

static bool decode_format(cells *column, const char *format)
{
    for (size_t i = 0; i < sizeof FORMATS / sizeof *FORMATS; i++) {
        size_t size = strlen(FORMATS[i].prefix);
        if (strncmp(format, FORMATS[i].prefix, size) != 0)
            continue;
        column->kind = FORMATS[i].kind;
        column->width = FORMATS[i].width;
        column->digits = FORMATS[i].digits;
        column->utc = column->kind == CELL_TIMESTAMP && format[size] != '\0';
        if (column->kind == CELL_DECIMAL)
            column->digits = (int)strtol(strchr(format, ',') + 1, NULL, 10);
        return true;
    }
    return false;
}

rowmill_status cells_open(cells *column, const struct ArrowSchema *schema,
                          const struct ArrowArray *array)
{
    const char *name = schema->name != NULL ? schema->name : "";
    *column = (cells){.name = {name, strlen(name)}, .array = array};
    if (array->offset != 0 || !decode_format(column, schema->format))
        return ROWMILL_MISUSE;
    bool encoded = schema->dictionary != NULL;
    int64_t count = encoded ? 1 : schema->n_children;
    if (count == 0)
        return ROWMILL_OK;
    column->children = calloc((size_t)count, sizeof *column->children);
    if (column->children == NULL)
        return ROWMILL_OUT_OF_MEMORY;
    column->child_count = count;
    if (encoded) {
        column->kind = CELL_STRING;
        return cells_open(column->children, schema->dictionary, array->dictionary);
    }
    rowmill_status status = ROWMILL_OK;
    for (int64_t i = 0; i < count && status == ROWMILL_OK; i++)
        status = cells_open(&column->children[i], schema->children[i], array->children[i]);
    return status;
}

void cells_close(cells *column)
{
    for (int64_t i = 0; i < column->child_count; i++)
        cells_close(&column->children[i]);
    free(column->children);
}

static bool bit_at(const uint8_t *bits, int64_t index)
{
    return bits[index / 8] >> (index % 8) & 1;
}

bool cell_is_null(const cells *column, int64_t row)
{
    const uint8_t *validity = column->array->buffers[0];
    return validity != NULL && !bit_at(validity, row);
}

static int64_t integer_at(const cells *column, int64_t row)
{
    const void *values = column->array->buffers[1];
    switch (column->width) {
    case 1:
        return ((const int8_t *)values)[row];
    case 2:
        return ((const int16_t *)values)[row];
    case 4:
        return ((const int32_t *)values)[row];
    default:
        return ((const int64_t *)values)[row];
    }
}

static double float_at(const cells *column, int64_t row)
{
    const void *values = column->array->buffers[1];
    return column->width == 4 ? ((const float *)values)[row] : ((const double *)values)[row];
}

int64_t cell_offset(const cells *column, int64_t row)
{
    return integer_at(column, row);
}

rowmill_text cell_text(const cells *column, int64_t row)
{
    int64_t start = integer_at(column, row);
    if (column->child_count != 0)
        return cell_text(column->children, start);
    size_t size = (size_t)(integer_at(column, row + 1) - start);
    return (rowmill_text){size != 0 ? (const char *)column->array->buffers[2] + start : "", size};
}

char *cell_print(char *out, const cells *column, int64_t row)
{
    __int128_t digits;
    switch (column->kind) {
    case CELL_BOOL:
        return stpcpy(out, bit_at(column->array->buffers[1], row) ? "true" : "false");
    case CELL_UNSIGNED:
        return print_unsigned(out, (uint64_t)integer_at(column, row) &
                                       UINT64_MAX >> (64 - 8 * column->width));
    case CELL_FLOAT:
        return column->width == 4 ? print_float32(out, (float)float_at(column, row))
                                  : print_float64(out, float_at(column, row));
    case CELL_DECIMAL:
        memcpy(&digits, (const char *)column->array->buffers[1] + row * 16, sizeof digits);
        return print_decimal(out, digits, column->digits);
    case CELL_DATE:
        return print_date(out, integer_at(column, row));
    case CELL_TIME:
        return print_time(out, integer_at(column, row), column->digits);
    case CELL_TIMESTAMP:
        out = print_timestamp(out, integer_at(column, row), column->digits);
        *out = 'Z';
        return out + column->utc;
    default:
        return print_signed(out, integer_at(column, row));
    }
}

bool cell_prints_as_string(const cells *column, int64_t row)
{
    return column->kind == CELL_FLOAT ? !isfinite(float_at(column, row))
                                      : column->kind >= CELL_DATE;
}

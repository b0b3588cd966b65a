#include "write/text/cells.h"

#include <assert.h>

#include "base/base64.h"
#include "base/escapes.h"
#include "write/text/json_string.h"

enum { SEARCH_BLOCK = 1024 };

/* These two have no branches, so that the compiler vectorizes them. */

static bool has_json_special(rowmill_text block)
{
    uint8_t found = 0;
    for (size_t i = 0; i < block.size; i++)
        found |= escapes_is_needed((uint8_t)block.data[i]);
    return found != 0;
}

static bool has_csv_special(rowmill_text block, uint8_t delimiter)
{
    uint8_t found = 0;
    for (size_t i = 0; i < block.size; i++) {
        uint8_t byte = (uint8_t)block.data[i];
        found |= (byte < ' ') | (byte == '"') | (byte == ',') | (byte == ';') | (byte == '|') |
                 (byte == delimiter);
    }
    return found != 0;
}

/* Most columns have nothing to quote or escape, and one search spares that of each value. */
static bool has_special_byte(const text_options *options, bool is_json, rowmill_text chars)
{
    while (chars.size > 0) {
        rowmill_text block = text_take_text(&chars, MIN(chars.size, SEARCH_BLOCK));
        if (is_json ? has_json_special(block)
                    : has_csv_special(block, (uint8_t)options->delimiter[0]))
            return true;
    }
    return false;
}

static void bind_strings(const text_options *options, bool is_json,
                         const struct ArrowArray *strings, text_cells *cells)
{
    if (strings->length == 0)
        return;
    int64_t width = cells->field.is_large ? sizeof(int64_t) : sizeof(int32_t);
    cells->string_offsets = (const char *)strings->buffers[1] + strings->offset * width;
    int64_t start = cell_offset(cells, cells->string_offsets, 0);
    int64_t end = cell_offset(cells, cells->string_offsets, strings->length);
    cells->chars = end > 0 ? strings->buffers[2] : "";
    cells->chars_end = cells->chars + end;
    cells->has_no_special_byte =
        !has_special_byte(options, is_json, text_between(cells->chars + start, cells->chars_end));
}

/* Text cannot hold any bytes, so binary values are replaced by their base64, and are then written
 * as strings. Returns false if memory runs out. */
static bool encode_binary(int64_t count, arena *memory, text_cells *cells)
{
    int64_t *offsets = arena_allocate(memory, (size_t)(count + 1) * sizeof *offsets);
    /* Each value is padded on its own, to a whole group of three bytes. */
    size_t size = (size_t)(cells->chars_end - cells->chars) + 2 * (size_t)count;
    char *chars = arena_allocate(memory, base64_size(size));
    if (offsets == NULL || chars == NULL)
        return false;
    assert(!cells->field.is_dictionary && (count == 0 || cells->string_offsets != NULL));
    offsets[0] = 0;
    for (int64_t i = 0; i < count; i++)
        offsets[i + 1] =
            base64_encode(chars + offsets[i], cell_string(cells, cells->offset + i)) - chars;
    cells->field.is_large = true;
    cells->string_offsets = offsets;
    cells->chars = chars;
    cells->chars_end = chars + offsets[count];
    cells->has_no_special_byte = false;
    return true;
}

/* `is_json` is also set for whatever is inside a list, which CSV spells as JSON. */
static bool bind(const text_options *options, bool is_json, const text_field *field,
                 const struct ArrowArray *array, arena *memory, text_cells *cells)
{
    *cells = (text_cells){.field = *field,
                          .offset = array->offset,
                          .validity = array->null_count != 0 ? array->buffers[0] : NULL,
                          .values = field->kind != TEXT_FIELD_STRUCT ? array->buffers[1] : NULL};
    if (field->kind == TEXT_FIELD_STRING)
        bind_strings(options, is_json, field->is_dictionary ? array->dictionary : array, cells);
    if (field->type.id == TYPE_BINARY)
        return encode_binary(array->length, memory, cells);
    if (field->child_count == 0)
        return true;
    cells->children = arena_allocate(memory, field->child_count * sizeof *cells);
    for (size_t i = 0; cells->children != NULL && i < field->child_count; i++)
        if (!bind(options, is_json || field->kind == TEXT_FIELD_LIST, &field->children[i],
                  array->children[i], memory, &cells->children[i]))
            return false;
    return cells->children != NULL;
}

text_cells *text_cells_new(const text_schema *schema, const struct ArrowArray *array, arena *memory)
{
    text_cells *rows = arena_allocate(memory, sizeof *rows);
    bool ok = rows != NULL &&
              bind(&schema->options, schema->options.is_json, &schema->root, array, memory, rows);
    return ok ? rows : NULL;
}

#define VALUE_AS(type) (((const type *)cells->values)[index])

char *cell_print(char *out, const text_cells *cells, int64_t index)
{
    value_type type = cells->field.type;
    int fraction_digits = 3 * type.unit;
    __int128_t digits;
    switch ((type_id)type.id) {
    case TYPE_BOOL:
        return stpcpy(out, bit_at(cells->values, index) ? "true" : "false");
    case TYPE_INT8:
        return print_signed(out, VALUE_AS(int8_t));
    case TYPE_INT16:
        return print_signed(out, VALUE_AS(int16_t));
    case TYPE_INT32:
        return print_signed(out, VALUE_AS(int32_t));
    case TYPE_INT64:
        return print_signed(out, VALUE_AS(int64_t));
    case TYPE_UINT8:
        return print_unsigned(out, VALUE_AS(uint8_t));
    case TYPE_UINT16:
        return print_unsigned(out, VALUE_AS(uint16_t));
    case TYPE_UINT32:
        return print_unsigned(out, VALUE_AS(uint32_t));
    case TYPE_UINT64:
        return print_unsigned(out, VALUE_AS(uint64_t));
    case TYPE_FLOAT32:
        return print_float32(out, VALUE_AS(float));
    case TYPE_FLOAT64:
        return print_float64(out, VALUE_AS(double));
    case TYPE_DECIMAL:
        memcpy(&digits, (const char *)cells->values + (size_t)index * sizeof digits, sizeof digits);
        return print_decimal(out, digits, type.scale);
    case TYPE_DATE:
        return print_date(out, VALUE_AS(int32_t));
    case TYPE_TIME:
        return print_time(out, type.unit <= UNIT_MILLI ? VALUE_AS(int32_t) : VALUE_AS(int64_t),
                          fraction_digits);
    case TYPE_TIMESTAMP:
        out = print_timestamp(out, VALUE_AS(int64_t), fraction_digits);
        *out = 'Z';
        return out + type.utc;
    case TYPE_STRING:
    case TYPE_BINARY:
        break;
    }
    return out;
}

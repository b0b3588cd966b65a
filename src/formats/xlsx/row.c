#include "formats/xlsx/row.h"

#include <stdlib.h>

#include "formats/xlsx/elements.h"
#include "formats/xml/tokenizer/decode.h"
#include "formats/xml/tokenizer/fault.h"
#include "value/digits.h"

enum { LETTER_COUNT = 26 };

/* The fast path. Every writer spells most cells in one way, which needs no decoding and can be seen
 * to be well formed. It may read past the end of the chunk, where the padding matches nothing. */

HOT_INLINE bool take(const char **at, rowmill_text expected)
{
    if (memcmp(*at, expected.data, expected.size) != 0)
        return false;
    *at += expected.size;
    return true;
}

/* Returns the number, from 1, of the column whose letters start at `at`, or 0 if there are none. */
HOT_INLINE uint32_t take_letters(const char **at)
{
    uint32_t number = 0;
    for (int i = 0; i < 3 && (uint8_t)(**at - 'A') < LETTER_COUNT; i++)
        number = number * LETTER_COUNT + (uint32_t)(*(*at)++ - 'A' + 1);
    return number;
}

/* Counts the digits at `at`, up to 7. */
HOT_INLINE unsigned count_digits(const char *at)
{
    return lowest_bit(non_digits(load_digits(at)) | 1ULL << 63) / 8;
}

/* Takes the digits, minus signs and points at `at`, with the few other bytes from "-" to ";". None
 * of them is markup, and one range can be tested a word at a time. */
HOT_INLINE rowmill_text take_plain_value(const char **at)
{
    const char *start = *at;
    uint64_t stops = 0;
    for (; stops == 0; *at += stops == 0 ? 8 : lowest_bit(stops) / 8) {
        uint64_t word = load_word(*at);
        uint64_t is_low = ~bytes_above(word, EACH_BYTE('-' - 1));
        stops = (is_low | bytes_above(word, EACH_BYTE(';'))) & EACH_BYTE(0x80);
    }
    return text_between(start, *at);
}

/* Takes text up to the first byte that may need decoding or checking. */
HOT_INLINE rowmill_text take_plain_text(const char **at)
{
    static const bool STOPS[256] = {
        ['<'] = true, ['&'] = true, [']'] = true, ['_'] = true, [0xEF] = true};
    const char *start = *at;
    while ((uint8_t) * *at >= ' ' && !STOPS[(uint8_t) * *at])
        ++*at;
    return text_between(start, *at);
}

/* Takes all that follows the style's attribute. */
HOT_INLINE bool take_type_and_value(const char **at, xlsx_cell *cell)
{
    if (take(at, TEXT("\"><v>")) || take(at, TEXT("\" t=\"n\"><v>"))) {
        cell->type = CELL_NUMBER;
    } else if (take(at, TEXT("\" t=\"s\"><v>"))) {
        cell->type = CELL_SHARED_STRING;
    } else if (take(at, TEXT("\" t=\"b\"><v>"))) {
        cell->type = CELL_BOOL;
    } else if (take(at, TEXT("\" t=\"inlineStr\"><is><t>"))) {
        cell->type = CELL_STRING;
        cell->text = take_plain_text(at);
        return take(at, TEXT("</t></is></c>"));
    } else {
        cell->type = CELL_NUMBER;
        cell->text = TEXT("");
        return take(at, TEXT("\"/>"));
    }
    cell->text = take_plain_value(at);
    return take(at, TEXT("</v></c>"));
}

/* Returns the end of the cell, or NULL if it needs the tokenizer. */
HOT_INLINE const char *read_plain_cell(const char *at, xlsx_cell *cell)
{
    if (!take(&at, TEXT("<c r=\"")))
        return NULL;
    cell->column = take_letters(&at) - 1;
    at += count_digits(at);
    cell->style = 0;
    cell->is_formula = false;
    if (take(&at, TEXT("\" s=\"")))
        for (int i = 0; i < 8 && is_digit(*at); i++)
            cell->style = cell->style * 10 + (uint32_t)(*at++ - '0');
    return take_type_and_value(&at, cell) ? at : NULL;
}

/* Reads cells until one needs the tokenizer, or there is no room for another. */
static void read_plain_cells(xml_tokenizer *tokenizer, xlsx_row *row)
{
    const char *at = tokenizer->at;
    size_t count = row->cells.count;
    uint32_t next_column = row->next_column;
    while (count < row->cells.capacity) {
        xlsx_cell *cell = &row->cells.items[count];
        const char *end = read_plain_cell(at, cell);
        if (end == NULL || cell->column >= XLSX_MAX_COLUMNS)
            break;
        at = end;
        next_column = cell->column + 1;
        count += cell->text.size > 0 || cell->type == CELL_STRING;
    }
    tokenizer->at = at;
    row->cells.count = count;
    row->next_column = next_column;
}

/* The general path. */

static cell_type type_named(rowmill_text name)
{
    static const struct {
        const char *name;
        cell_type type;
    } TYPES[] = {{"", CELL_NUMBER},    {"n", CELL_NUMBER},         {"s", CELL_SHARED_STRING},
                 {"str", CELL_STRING}, {"inlineStr", CELL_STRING}, {"b", CELL_BOOL},
                 {"d", CELL_ISO_DATE}, {"e", CELL_ERROR}};
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (text_equals(name, text_of(TYPES[i].name)))
            return TYPES[i].type;
    return CELL_UNKNOWN;
}

static bool read_cell_tag(const xml_tokenizer *tokenizer, uint32_t next_column, xlsx_cell *cell)
{
    rowmill_text place = xlsx_attribute(tokenizer, TEXT("r"));
    rowmill_text style = xlsx_attribute(tokenizer, TEXT("s"));
    const char *at = place.data;
    *cell = (xlsx_cell){.column = place.size > 0 ? take_letters(&at) - 1 : next_column,
                        .type = type_named(xlsx_attribute(tokenizer, TEXT("t")))};
    bool ends_letters = at == place.data + place.size || is_digit(*at);
    return cell->column < XLSX_MAX_COLUMNS && ends_letters &&
           (style.size == 0 || xlsx_read_index(style, &cell->style));
}

static xml_token keep_string(xml_tokenizer *tokenizer, const xlsx_row *row, xlsx_cell *cell)
{
    cell->type = CELL_STRING;
    return xml_keep_text(tokenizer, &row->text, &cell->text) ? XML_END : XML_FAULT;
}

/* Reads the child of a cell that has just started. */
static xml_token read_cell_child(xml_tokenizer *tokenizer, xlsx_row *row, xlsx_cell *cell)
{
    row->text.size = 0;
    if (xlsx_is(tokenizer, TEXT("is"))) {
        xml_token token = xlsx_append_string(tokenizer, &row->text);
        return token == XML_END ? keep_string(tokenizer, row, cell) : token;
    }
    cell->is_formula |= xlsx_is(tokenizer, TEXT("f"));
    if (!xlsx_is(tokenizer, TEXT("v")))
        return xlsx_skip_element(tokenizer);
    xml_token token = xml_next(tokenizer);
    if (token == XML_START)
        return xml_fail(tokenizer, ROWMILL_PARSE_ERROR, tokenizer->tag,
                        "the value of a cell holds an element");
    if (token != XML_END)
        return token;
    if (cell->type == CELL_STRING)
        return xlsx_append_unescaped(&row->text, tokenizer->text.value)
                   ? keep_string(tokenizer, row, cell)
                   : xml_fail_for_memory(tokenizer);
    rowmill_text value = text_trim(tokenizer->text.value);
    if (value.size > 0)
        cell->text = value;
    return XML_END;
}

static xml_token read_cell(xml_tokenizer *tokenizer, xlsx_row *row)
{
    xlsx_cell cell;
    if (!read_cell_tag(tokenizer, row->next_column, &cell))
        return xml_fail(tokenizer, ROWMILL_PARSE_ERROR, tokenizer->tag,
                        "a cell has no valid style, or is in no column from A to XFD");
    row->next_column = cell.column + 1;
    xml_token token;
    while ((token = xml_next(tokenizer)) == XML_START)
        if ((token = read_cell_child(tokenizer, row, &cell)) != XML_END)
            break;
    if (token != XML_END || (cell.text.data == NULL && !cell.is_formula))
        return token;
    if (cell.text.data == NULL) {
        cell.type = CELL_UNCALCULATED;
        cell.text = TEXT("");
    }
    if (row->cells.count >= XLSX_MAX_COLUMNS)
        return xml_fail(tokenizer, ROWMILL_PARSE_ERROR, tokenizer->tag,
                        "a row has more than %d cells", XLSX_MAX_COLUMNS);
    return ARRAY_PUSH(&row->cells, cell) ? XML_END : xml_fail_for_memory(tokenizer);
}

int64_t xlsx_stated_row_number(const xml_tokenizer *tokenizer)
{
    uint32_t number = 0;
    return xlsx_read_index(xlsx_attribute(tokenizer, TEXT("r")), &number) ? number : 0;
}

xml_token xlsx_read_row(xml_tokenizer *tokenizer, xlsx_row *row)
{
    int64_t stated = xlsx_stated_row_number(tokenizer);
    row->start = tokenizer->tag;
    row->is_numbered = stated > 0;
    row->number = stated > 0 ? stated : row->number + 1;
    row->cells.count = row->next_column = 0;
    if (!xlsx_is(tokenizer, TEXT("row")))
        return xml_fail(tokenizer, ROWMILL_PARSE_ERROR, tokenizer->tag,
                        "<%.*s> is among the rows, and is none",
                        TEXT_ARGS(tokenizer->name.written));
    xml_token token = XML_END;
    while (token == XML_END) {
        if (!tokenizer->is_empty)
            read_plain_cells(tokenizer, row);
        token = xml_next(tokenizer);
        if (token != XML_START)
            break;
        token = xlsx_is(tokenizer, TEXT("c")) ? read_cell(tokenizer, row)
                                              : xlsx_skip_element(tokenizer);
    }
    return token;
}

void xlsx_row_free(xlsx_row *row)
{
    free(row->cells.items);
    buffer_free(&row->text);
}

const char *xlsx_column_letters(size_t column, char out[4])
{
    char *at = out + 3;
    *at = '\0';
    for (size_t rest = column + 1; rest > 0 && at > out; rest = (rest - 1) / LETTER_COUNT)
        *--at = (char)('A' + (rest - 1) % LETTER_COUNT);
    return at;
}

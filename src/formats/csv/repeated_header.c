#include "formats/csv/repeated_header.h"

/* The longest cell is the least likely to be a value too. The first is taken only if there is no
 * other, because a byte order mark may stand before it. */
static void choose_probe(csv_header_cells *header, size_t width)
{
    for (size_t i = 1; i < MIN(header->count, width); i++)
        if (header->cells[i].size > (header->probe == 0 ? 0 : header->cells[header->probe].size))
            header->probe = i;
    rowmill_text cell = header->cells[header->probe];
    size_t size = MIN(cell.size, sizeof header->probe_word);
    header->probe_word = 0;
    memcpy(&header->probe_word, cell.data, size);
    memset(&header->probe_mask, 0xFF, size);
}

bool csv_remember_header(csv_format *format, rowmill_text header)
{
    /* No word equals this one under an empty mask. */
    format->header = (csv_header_cells){.probe_word = 1};
    if (header.size == 0)
        return true;
    header = arena_copy(&format->memory, header);
    if (header.data == NULL)
        return false;
    size_t count = csv_read_record(&format->dialect, header, true, NULL, 0).width;
    rowmill_text *cells = arena_allocate(&format->memory, count * sizeof *cells);
    if (cells == NULL)
        return false;
    const char *at = header.data;
    for (size_t i = 0; i < count; i++)
        cells[i] = csv_read_field(&format->dialect, i, &at, header.data + header.size).text;
    format->header.cells = cells;
    format->header.count = count;
    choose_probe(&format->header, format->width);
    return true;
}

bool csv_is_header_text(const csv_format *format, rowmill_text text)
{
    const csv_header_cells *header = &format->header;
    const rowmill_text marks[] = {TEXT("\x1A"), TEXT("\xEF\xBB\xBF")};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (text_starts_with(text, marks[i]))
            text_take_text(&text, marks[i].size);
    const char *at = text.data, *end = text.data + text.size;
    for (size_t i = 0; i < header->count; i++)
        if (!text_equals(csv_read_field(&format->dialect, i, &at, end).text, header->cells[i]))
            return false;
    return header->count > 0 && csv_skip_blanks(at, end) == end;
}

bool csv_repeats_header(const csv_format *format, const csv_record *record, const csv_field *fields)
{
    const csv_header_cells *header = &format->header;
    if (header->cells == NULL || record->kind == CSV_BLANK)
        return false;
    /* The fast path judges a row of the right width by this cell, so the same is done here. */
    if (record->kind == CSV_FIELDS && record->width >= format->width &&
        !text_equals(fields[header->probe].text, header->cells[header->probe]))
        return false;
    return csv_is_header_text(format, csv_record_text(record));
}

#include "write/text/json.h"

#include "rowmill/adapter.h"
#include "write/text/json_string.h"

static char *put_object(byte_buffer *page, char *out, const text_cells *object, int64_t index);

HOT_INLINE char *put_string(byte_buffer *page, char *out, const text_cells *cells, int64_t index)
{
    rowmill_text text = cell_string(cells, index);
    if (!cells->has_no_special_byte)
        return json_put_string(page, out, text);
    if ((out = page_make_room(page, out, text.size)) == NULL)
        return NULL;
    *out++ = '"';
    out = page_copy(out, text, cells->chars_end);
    *out++ = '"';
    return out;
}

/* The caller has made room, and finds room for a byte of punctuation afterwards. */
HOT_INLINE char *put_cell(byte_buffer *page, char *out, const text_cells *cells, int64_t row)
{
    int64_t index = row + cells->offset;
    if (cell_is_null(cells, index))
        return mempcpy(out, "null", 4);
    if (cells->field.kind == TEXT_FIELD_STRING)
        return put_string(page, out, cells, index);
    if (cells->field.kind == TEXT_FIELD_STRUCT)
        return put_object(page, out, cells, index);
    if (cells->field.kind == TEXT_FIELD_LIST)
        return json_put_array(page, out, cells, index);
    bool is_quoted = cell_prints_as_string(cells, index);
    *out = '"';
    out = cell_print(out + is_quoted, cells, index);
    *out = '"';
    return out + is_quoted;
}

/* Each member or item is followed by a comma, and the bracket takes the place of the last. */
HOT_INLINE char *put_closing(byte_buffer *page, char *out, bool is_empty, char bracket)
{
    out += is_empty;
    out[-1] = bracket;
    return page_make_room(page, out, 0);
}

static char *put_object(byte_buffer *page, char *out, const text_cells *object, int64_t index)
{
    size_t count = object->field.child_count;
    *out++ = '{';
    for (const text_cells *member = object->children; count > 0; member++, count--) {
        rowmill_text key = member->field.key;
        if ((out = page_make_room(page, out, key.size)) == NULL)
            return NULL;
        out = page_copy(out, key, key.data + key.size + ROWMILL_PADDING);
        if ((out = put_cell(page, out, member, index)) == NULL)
            return NULL;
        *out++ = ',';
    }
    return put_closing(page, out, object->field.child_count == 0, '}');
}

static char *put_map(byte_buffer *page, char *out, const text_cells *entries, int64_t first,
                     int64_t end)
{
    *out++ = '{';
    for (int64_t entry = first + entries->offset; entry < end + entries->offset; entry++) {
        for (int part = 0; part < 2; part++) {
            if ((out = page_make_room(page, out, 0)) == NULL ||
                (out = put_cell(page, out, &entries->children[part], entry)) == NULL)
                return NULL;
            *out++ = ":,"[part];
        }
    }
    return put_closing(page, out, first == end, '}');
}

char *json_put_array(byte_buffer *page, char *out, const text_cells *list, int64_t index)
{
    int64_t first = cell_offset(list, list->values, index);
    int64_t end = cell_offset(list, list->values, index + 1);
    if (list->field.is_map)
        return put_map(page, out, list->children, first, end);
    *out++ = '[';
    for (int64_t item = first; item < end; item++) {
        if ((out = page_make_room(page, out, 0)) == NULL ||
            (out = put_cell(page, out, list->children, item)) == NULL)
            return NULL;
        *out++ = ',';
    }
    return put_closing(page, out, first == end, ']');
}

char *json_put_line(byte_buffer *page, char *out, const text_cells *rows, int64_t row)
{
    out = put_object(page, out, rows, row + rows->offset);
    if (out != NULL)
        *out++ = '\n';
    return out;
}

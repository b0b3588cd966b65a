#include "render.h"

#include <stdlib.h>
#include <string.h>

#include "capsule.h"
#include "cells.h"
#include "value/print.h"

/* A growing buffer. Once memory has run out, `failed` stays set and the text is incomplete. */
typedef struct {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
} page;

typedef struct {
    page out;
    page scratch; /* One cell, before it is quoted. */
    bool guards_formulas;
    long long guarded;
} renderer;

static bool grow(page *out, size_t size)
{
    size_t capacity = 2 * (out->size + size) + 4096;
    char *data = out->failed ? NULL : realloc(out->data, capacity);
    out->failed = data == NULL;
    if (data != NULL) {
        out->data = data;
        out->capacity = capacity;
    }
    return data != NULL;
}

static inline bool reserve(page *out, size_t size)
{
    return (out->data != NULL && out->capacity - out->size >= size) || grow(out, size);
}

static inline void put(page *out, const char *bytes, size_t size)
{
    if (reserve(out, size)) {
        memcpy(out->data + out->size, bytes, size);
        out->size += size;
    }
}

static inline void put_byte(page *out, char byte)
{
    put(out, &byte, 1);
}

static void put_printed(page *out, const cells *column, int64_t row)
{
    if (reserve(out, PRINT_CAPACITY))
        out->size = (size_t)(cell_print(out->data + out->size, column, row) - out->data);
}

static void put_json_escape(page *out, unsigned char byte)
{
    static const char LETTERS[128] = {
        ['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    static const char HEX[] = "0123456789abcdef";
    if (LETTERS[byte] != '\0')
        put(out, (char[]){'\\', LETTERS[byte]}, 2);
    else
        put(out, (char[]){'\\', 'u', '0', '0', HEX[byte / 16], HEX[byte % 16]}, 6);
}

static void put_json_string(page *out, rowmill_text text)
{
    put_byte(out, '"');
    size_t start = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (byte < ' ' || byte == '"' || byte == '\\') {
            put(out, text.data + start, i - start);
            put_json_escape(out, byte);
            start = i + 1;
        }
    }
    put(out, text.data + start, text.size - start);
    put_byte(out, '"');
}

static void put_json(page *out, const cells *column, int64_t row);

static void put_json_object(page *out, const cells *column, int64_t row)
{
    put_byte(out, '{');
    for (int64_t i = 0; i < column->child_count; i++) {
        if (i != 0)
            put_byte(out, ',');
        put_json_string(out, column->children[i].name);
        put_byte(out, ':');
        put_json(out, &column->children[i], row);
    }
    put_byte(out, '}');
}

static void put_json_array(page *out, const cells *column, int64_t row)
{
    int64_t first = cell_offset(column, row), end = cell_offset(column, row + 1);
    put_byte(out, '[');
    for (int64_t item = first; item < end; item++) {
        if (item != first)
            put_byte(out, ',');
        put_json(out, column->children, item);
    }
    put_byte(out, ']');
}

static void put_json(page *out, const cells *column, int64_t row)
{
    if (cell_is_null(column, row)) {
        put(out, "null", 4);
    } else if (column->kind == CELL_STRING) {
        put_json_string(out, cell_text(column, row));
    } else if (column->kind == CELL_STRUCT) {
        put_json_object(out, column, row);
    } else if (column->kind == CELL_LIST) {
        put_json_array(out, column, row);
    } else if (cell_prints_as_string(column, row)) {
        put_byte(out, '"');
        put_printed(out, column, row);
        put_byte(out, '"');
    } else {
        put_printed(out, column, row);
    }
}

static bool is_negative_number(rowmill_text text)
{
    size_t points = 0, digits = 0;
    for (size_t i = 1; i < text.size; i++) {
        points += text.data[i] == '.';
        digits += text.data[i] >= '0' && text.data[i] <= '9';
    }
    return text.data[0] == '-' && points <= 1 && 1 + points + digits == text.size;
}

static bool looks_like_formula(rowmill_text text)
{
    static const bool STARTS_FORMULA[256] = {
        ['='] = true, ['+'] = true, ['-'] = true, ['@'] = true, ['\t'] = true, ['\r'] = true};
    size_t first = 0;
    while (first < text.size && (text.data[first] == ' ' || text.data[first] == '\n'))
        first++;
    return first < text.size && STARTS_FORMULA[(unsigned char)text.data[first]] &&
           !is_negative_number(text);
}

/* Text with any common delimiter is quoted, so that a reader that detects the delimiter is not
 * misled. Empty text is quoted to tell it from null. */
static bool needs_quotes(rowmill_text text)
{
    static const bool SPECIAL[256] = {[','] = true,  ['"'] = true, ['\n'] = true, ['\r'] = true,
                                      ['\t'] = true, [';'] = true, ['|'] = true};
    for (size_t i = 0; i < text.size; i++)
        if (SPECIAL[(unsigned char)text.data[i]])
            return true;
    return text.size == 0 || text.data[0] == ' ';
}

static void put_csv_text(renderer *self, rowmill_text text)
{
    page *out = &self->out;
    bool quoted = needs_quotes(text);
    if (quoted)
        put_byte(out, '"');
    if (self->guards_formulas && looks_like_formula(text)) {
        put_byte(out, '\'');
        self->guarded++;
    }
    for (const char *quote; quoted && (quote = memchr(text.data, '"', text.size)) != NULL;) {
        size_t size = (size_t)(quote - text.data) + 1;
        put(out, text.data, size);
        put_byte(out, '"');
        text = (rowmill_text){quote + 1, text.size - size};
    }
    put(out, text.data, text.size);
    if (quoted)
        put_byte(out, '"');
}

static rowmill_text scratch_text(const renderer *self)
{
    return (rowmill_text){self->scratch.size != 0 ? self->scratch.data : "", self->scratch.size};
}

static void put_csv_cell(renderer *self, const cells *column, int64_t row)
{
    if (column->kind == CELL_STRING) {
        put_csv_text(self, cell_text(column, row));
    } else if (column->kind == CELL_LIST || column->kind == CELL_STRUCT) {
        self->scratch.size = 0;
        put_json(&self->scratch, column, row);
        put_csv_text(self, scratch_text(self));
    } else {
        put_printed(&self->out, column, row);
    }
}

/* Puts a cell and a comma for each plain column that the struct `parent` holds at any depth. */
static void put_csv_members(renderer *self, const cells *parent, int64_t row, bool absent)
{
    for (int64_t i = 0; i < parent->child_count; i++) {
        const cells *column = &parent->children[i];
        bool null = absent || cell_is_null(column, row);
        if (column->kind == CELL_STRUCT && column->child_count != 0) {
            put_csv_members(self, column, row, null);
            continue;
        }
        if (!null)
            put_csv_cell(self, column, row);
        put_byte(&self->out, ',');
    }
}

/* The same for their dotted names. The scratch page holds the path down to `parent`. */
static void put_csv_names(renderer *self, const struct ArrowSchema *parent)
{
    size_t path_size = self->scratch.size;
    for (int64_t i = 0; i < parent->n_children; i++) {
        const struct ArrowSchema *field = parent->children[i];
        put(&self->scratch, field->name, strlen(field->name));
        if (strcmp(field->format, "+s") == 0 && field->n_children != 0) {
            put_byte(&self->scratch, '.');
            put_csv_names(self, field);
        } else {
            put_csv_text(self, scratch_text(self));
            put_byte(&self->out, ',');
        }
        self->scratch.size = path_size;
    }
}

/* Turns the last comma, if there were any cells, into the end of the line. */
static void end_csv_line(page *out)
{
    if (out->size != 0)
        out->data[out->size - 1] = '\n';
}

/* Readers drop an empty line, so a lone null is written as "" wherever that cannot be a value. */
static bool is_lone_typed_null(const cells *column, int64_t row)
{
    bool null = false;
    while (column->kind == CELL_STRUCT && column->child_count == 1) {
        column = column->children;
        null = null || cell_is_null(column, row);
    }
    return null && column->kind != CELL_STRING && column->kind != CELL_STRUCT;
}

static void put_csv_row(renderer *self, const cells *batch, int64_t row)
{
    if (is_lone_typed_null(batch, row))
        put(&self->out, "\"\"", 2);
    put_csv_members(self, batch, row, false);
    end_csv_line(&self->out);
}

static void put_json_line(renderer *self, const cells *batch, int64_t row)
{
    put_json_object(&self->out, batch, row);
    put_byte(&self->out, '\n');
}

typedef void (*row_renderer)(renderer *self, const cells *batch, int64_t row);

static void put_rows(renderer *self, const cells *batch, row_renderer put_row)
{
    for (int64_t row = 0; row < batch->array->length && !self->out.failed; row++)
        put_row(self, batch, row);
}

/* Frees the renderer, and gives its text and its count of guarded cells. */
static PyObject *finish(renderer *self)
{
    PyObject *result = self->out.failed || self->scratch.failed
                           ? PyErr_NoMemory()
                           : Py_BuildValue("y#L", self->out.size != 0 ? self->out.data : "",
                                           (Py_ssize_t)self->out.size, self->guarded);
    free(self->out.data);
    free(self->scratch.data);
    return result;
}

static PyObject *render_rows(PyObject *args, row_renderer put_row)
{
    PyObject *schema_capsule, *array_capsule;
    int guards_formulas = false;
    if (!PyArg_ParseTuple(args, "OO|p", &schema_capsule, &array_capsule, &guards_formulas))
        return NULL;
    const struct ArrowSchema *schema = schema_in_capsule(schema_capsule);
    const struct ArrowArray *array = schema != NULL ? array_in_capsule(array_capsule) : NULL;
    if (array == NULL)
        return NULL;
    cells batch;
    renderer self = {.guards_formulas = guards_formulas};
    rowmill_status status = cells_open(&batch, schema, array);
    if (status == ROWMILL_OK)
        WITHOUT_GIL(put_rows(&self, &batch, put_row));
    cells_close(&batch);
    if (status == ROWMILL_MISUSE)
        return PyErr_Format(PyExc_TypeError, "a column of this type cannot be written as text");
    return status == ROWMILL_OK ? finish(&self) : PyErr_NoMemory();
}

PyObject *render_csv(PyObject *Py_UNUSED(module), PyObject *args)
{
    return render_rows(args, put_csv_row);
}

PyObject *render_json_lines(PyObject *Py_UNUSED(module), PyObject *args)
{
    return render_rows(args, put_json_line);
}

PyObject *render_csv_header(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *capsule;
    int guards_formulas;
    if (!PyArg_ParseTuple(args, "Op", &capsule, &guards_formulas))
        return NULL;
    const struct ArrowSchema *schema = schema_in_capsule(capsule);
    if (schema == NULL)
        return NULL;
    renderer self = {.guards_formulas = guards_formulas};
    put_csv_names(&self, schema);
    end_csv_line(&self.out);
    return finish(&self);
}

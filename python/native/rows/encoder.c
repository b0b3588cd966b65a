#include "encoder.h"

#include "../value.h"
#include "base/hex.h"
#include "lines.h"
#include "write/text/json_string.h"

/* The functions that put something return false if they have raised. */
typedef struct {
    value_classes classes;
    byte_buffer page;
    char *out; /* It always has PAGE_SLACK bytes of room when a value starts. */
    byte_buffer digits;
    int depth;
} row_encoder;

static bool put_object(row_encoder *self, PyObject *object);

static bool move_to(row_encoder *self, char *out)
{
    self->out = out != NULL ? page_make_room(&self->page, out, 0) : NULL;
    if (self->out == NULL)
        PyErr_NoMemory();
    return self->out != NULL;
}

static bool put_mark(row_encoder *self, char mark)
{
    *self->out = mark;
    return move_to(self, self->out + 1);
}

static bool put_string(row_encoder *self, rowmill_text text)
{
    return move_to(self, json_put_string(&self->page, self->out, text));
}

static bool put_bytes(row_encoder *self, rowmill_text bytes)
{
    self->digits.size = 0;
    if (!hex_append(&self->digits, bytes))
        return move_to(self, NULL);
    return put_mark(self, MARK_BYTES) && put_string(self, buffer_text(&self->digits));
}

static bool put_value(row_encoder *self, const rowmill_value *value)
{
    char spare[PRINT_CAPACITY];
    rowmill_text text = value->kind != ROWMILL_NULL ? value_print(value, spare) : TEXT("null");
    switch (value->kind) {
    case ROWMILL_TEXT:
        return text_find_invalid_utf8(text) == text.size ? put_string(self, text)
                                                         : put_bytes(self, text);
    case ROWMILL_DATE:
    case ROWMILL_TIMESTAMP:
        return put_mark(self, MARK_TYPED) && put_string(self, text);
    case ROWMILL_DECIMAL:
        *self->out++ = MARK_TYPED;
        break;
    default:
        break;
    }
    return move_to(self, mempcpy(self->out, text.data, text.size));
}

static bool put_mapping(row_encoder *self, PyObject *mapping)
{
    PyObject *fields = dict_of(mapping);
    PyObject *key, *object;
    bool put = fields != NULL && put_mark(self, '{');
    for (Py_ssize_t position = 0, count = 0;
         put && PyDict_Next(fields, &position, &key, &object);) {
        rowmill_text name;
        put = (count++ == 0 || put_mark(self, ',')) && text_from_python(key, &name) &&
              put_string(self, name) && put_mark(self, ':') && put_object(self, object);
    }
    Py_XDECREF(fields);
    return put && put_mark(self, '}');
}

static bool put_list(row_encoder *self, PyObject *items)
{
    bool put = put_mark(self, '[');
    for (Py_ssize_t i = 0; put && i < PySequence_Size(items); i++) {
        PyObject *item = PySequence_GetItem(items, i);
        put = item != NULL && (i == 0 || put_mark(self, ',')) && put_object(self, item);
        Py_XDECREF(item);
    }
    return put && put_mark(self, ']');
}

static bool put_other(row_encoder *self, PyObject *object)
{
    if (!is_list(object) && !is_struct(&self->classes, object)) {
        rowmill_value value;
        PyObject *owner = value_from_python(&self->classes, object, &value);
        bool put = owner != NULL && put_value(self, &value);
        Py_XDECREF(owner);
        return put;
    }
    if (!enter_nested(self->depth))
        return false;
    self->depth++;
    bool put = is_list(object) ? put_list(self, object) : put_mapping(self, object);
    self->depth--;
    Py_LeaveRecursiveCall();
    return put;
}

/* Borrows `object`, even from a dict that converting it may change. */
static bool put_object(row_encoder *self, PyObject *object)
{
    rowmill_value value;
    if (value_from_builtin(object, &value))
        return put_value(self, &value);
    Py_INCREF(object);
    bool put = put_other(self, object);
    Py_DECREF(object);
    return put;
}

static void put_rows(row_encoder *self, PyObject *iterator, Py_ssize_t size)
{
    bool goes_on = move_to(self, page_start(&self->page));
    while (goes_on && self->out - self->page.data < size) {
        PyObject *row = PyIter_Next(iterator);
        goes_on = row != NULL && check_row(&self->classes, row) && put_mapping(self, row) &&
                  put_mark(self, '\n') && PyErr_CheckSignals() == 0;
        Py_XDECREF(row);
    }
}

PyObject *encode_rows(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *rows;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "On", &rows, &size))
        return NULL;
    row_encoder self = {0};
    PyObject *iterator = PyObject_GetIter(rows);
    if (iterator != NULL && value_classes_import(&self.classes))
        put_rows(&self, iterator, size);
    PyObject *lines = PyErr_Occurred()
                          ? NULL
                          : PyBytes_FromStringAndSize(self.page.data, self.out - self.page.data);
    Py_XDECREF(iterator);
    value_classes_clear(&self.classes);
    buffer_free(&self.page);
    buffer_free(&self.digits);
    return lines;
}

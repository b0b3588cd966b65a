/* Python's plain values as the builder's. */
#ifndef NATIVE_VALUE_H
#define NATIVE_VALUE_H

#include "runtime.h"

/* The attributes through which dates are read. */
typedef enum {
    NAME_TOORDINAL,
    NAME_HOUR,
    NAME_MINUTE,
    NAME_SECOND,
    NAME_MICROSECOND,
    NAME_NANOSECOND,
    NAME_TZINFO,
    NAME_UTCOFFSET,
    NAME_DAYS,
    NAME_SECONDS,
    NAME_MICROSECONDS,
    NAME_COUNT
} attribute_name;

/* The classes of the values that a builder takes beyond Python's built-in ones. */
typedef struct {
    PyObject *date;
    PyObject *datetime;
    PyObject *time;
    PyObject *decimal;
    PyObject *mapping;
    PyObject *names[NAME_COUNT];
} value_classes;

bool value_classes_import(value_classes *classes);
void value_classes_clear(value_classes *classes);

bool is_list(PyObject *object);
bool is_struct(const value_classes *classes, PyObject *object);

/* Raises TypeError and returns false unless `row` is a mapping. */
bool check_row(const value_classes *classes, PyObject *row);

/* Returns a dict with the mapping's items, which may be the mapping itself, or NULL on failure. */
PyObject *dict_of(PyObject *mapping);

/* Guards one more level of recursion into a value, below `depth` others. If it returns true, call
 * Py_LeaveRecursiveCall afterwards. Otherwise it has raised. */
bool enter_nested(int depth);

/* Converts a value of one of the commonest types, which runs no Python code. It returns false for
 * any other value, and never raises. The text is borrowed from `object`. */
static inline bool value_from_builtin(PyObject *object, rowmill_value *value)
{
    if (PyUnicode_CheckExact(object)) {
        Py_ssize_t size;
        value->kind = ROWMILL_TEXT;
        value->as.text.data = PyUnicode_AsUTF8AndSize(object, &size);
        if (value->as.text.data == NULL) {
            PyErr_Clear();
            return false;
        }
        value->as.text.size = (size_t)size;
    } else if (PyLong_CheckExact(object)) {
        int overflow;
        value->kind = ROWMILL_INT64;
        value->as.int64 = PyLong_AsLongLongAndOverflow(object, &overflow);
        return overflow == 0;
    } else if (PyFloat_CheckExact(object)) {
        value->kind = ROWMILL_FLOAT64;
        value->as.float64 = PyFloat_AsDouble(object);
    } else if (PyBool_Check(object)) {
        value->kind = ROWMILL_BOOL;
        value->as.boolean = object == Py_True;
    } else {
        value->kind = ROWMILL_NULL;
        return object == Py_None;
    }
    return true;
}

/* Converts any plain value. Returns the object that keeps its text alive, or NULL on failure. */
PyObject *value_from_python(const value_classes *classes, PyObject *object, rowmill_value *value);

/* Borrows the UTF-8 of a str. */
bool text_from_python(PyObject *object, rowmill_text *text);

#endif

/* Python's plain values as the builder's. */
#ifndef NATIVE_VALUE_H
#define NATIVE_VALUE_H

#include "runtime.h"

/* The classes of the values that a builder takes beyond Python's built-in ones. */
typedef struct {
    PyObject *date;
    PyObject *datetime;
    PyObject *time;
    PyObject *decimal;
    PyObject *mapping;
} value_classes;

bool value_classes_import(value_classes *classes);
void value_classes_clear(value_classes *classes);

/* Converts a plain value. Returns the object that keeps its text alive, or NULL on failure. */
PyObject *value_from_python(const value_classes *classes, PyObject *object, rowmill_value *value);

/* Borrows the UTF-8 of a str. */
bool text_from_python(PyObject *object, rowmill_text *text);

#endif

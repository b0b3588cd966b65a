/* The type Options, which holds values that Python has already turned into text, and the loading of
 * plug-ins. */
#ifndef NATIVE_OPTIONS_H
#define NATIVE_OPTIONS_H

#include "runtime.h"

extern PyType_Spec OPTIONS_SPEC;

/* Borrows the library's options from an instance of Options. */
const rowmill_options *options_of(PyObject *options);

/* Frees `options`, and returns them as {name: [(key or None, value), ...]}. */
PyObject *options_to_python(rowmill_options *options);

/* These are functions of the module: see _native.pyi. */
PyObject *list_options(PyObject *module, PyObject *none);
PyObject *load_adapter(PyObject *module, PyObject *path);

#endif

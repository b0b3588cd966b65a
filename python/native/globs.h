/* The library's globs. These are functions of the module: see _native.pyi. */
#ifndef NATIVE_GLOBS_H
#define NATIVE_GLOBS_H

#include "runtime.h"

PyObject *expand_glob(PyObject *module, PyObject *pattern);
PyObject *escape_glob(PyObject *module, PyObject *path);

#endif

/* Batches as CSV and JSON Lines. These are functions of the module: see _native.pyi. */
#ifndef NATIVE_RENDER_H
#define NATIVE_RENDER_H

#include "runtime.h"

PyObject *render_csv_header(PyObject *module, PyObject *args);
PyObject *render_csv(PyObject *module, PyObject *args);
PyObject *render_json_lines(PyObject *module, PyObject *args);

#endif

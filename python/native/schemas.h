/* Type names and saved schemas. These are functions of the module: see _native.pyi. */
#ifndef NATIVE_SCHEMAS_H
#define NATIVE_SCHEMAS_H

#include "runtime.h"

PyObject *spell_type(PyObject *module, PyObject *capsule);
PyObject *list_metadata(PyObject *module, PyObject *capsule);
PyObject *schema_to_json(PyObject *module, PyObject *capsule);
PyObject *save_schema(PyObject *module, PyObject *args);
PyObject *load_schema(PyObject *module, PyObject *path);

#endif

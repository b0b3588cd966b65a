/* The library's outputs, and writing batches that Python holds. */
#ifndef NATIVE_WRITE_H
#define NATIVE_WRITE_H

#include "callbacks.h"
#include "rowmill/write.h"

/* `context->write` may also be a path as bytes, or a descriptor. The output borrows the context. On
 * failure this raises and returns NULL. */
rowmill_output *output_from_python(python_output *context);

/* This is a function of the module: see _native.pyi. */
PyObject *write_batches(PyObject *module, PyObject *args);

#endif

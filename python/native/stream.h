/* The type Stream. Python pulls the batches itself, so that errors keep their exception classes. */
#ifndef NATIVE_STREAM_H
#define NATIVE_STREAM_H

#include "runtime.h"

extern PyType_Spec STREAM_SPEC;

/* Takes `stream`, on failure too, and keeps `scan` alive. See callbacks.h for `raised`. */
PyObject *stream_to_python(PyObject *scan, struct ArrowArrayStream *stream, PyObject *raised);

#endif

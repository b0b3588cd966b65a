/* The type Stream. Python pulls the batches itself, so that errors keep their exception classes. */
#ifndef NATIVE_STREAM_H
#define NATIVE_STREAM_H

#include "runtime.h"

extern PyType_Spec STREAM_SPEC;

/* Takes `stream`, on failure too. See callbacks.h for `raised`. */
PyObject *stream_to_python(module_state *state, struct ArrowArrayStream *stream, PyObject *raised);

#endif

/* Arrow's C structs in and out of the capsules of the Arrow PyCapsule interface. */
#ifndef NATIVE_CAPSULE_H
#define NATIVE_CAPSULE_H

#include "runtime.h"

/* These move their argument into a new capsule, and release it if they fail. */
PyObject *schema_to_capsule(struct ArrowSchema *schema);
PyObject *array_to_capsule(struct ArrowArray *array);
PyObject *stream_to_capsule(struct ArrowArrayStream *stream);

/* These borrow from the capsule. If it is of another kind, they raise and return NULL. */
const struct ArrowSchema *schema_in_capsule(PyObject *capsule);
const struct ArrowArray *array_in_capsule(PyObject *capsule);

#endif

/* The library's errors as the exceptions of rowmill._errors. */
#ifndef NATIVE_ERRORS_H
#define NATIVE_ERRORS_H

#include "runtime.h"

/* Raises the exception for `error` and returns NULL. */
PyObject *raise_error(const rowmill_error *error);

/* Returns None for ROWMILL_OK, and otherwise raises. */
PyObject *none_or_raise(rowmill_status status, const rowmill_error *error);

#endif

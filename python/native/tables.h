#ifndef NATIVE_TABLES_H
#define NATIVE_TABLES_H

#include "runtime.h"

/* Reads the scan's related tables, and calls `take(name, parent, is_last, schema, array)` for each
 * batch, with capsules. A stream that starts again calls it with five
 * Nones. `raised` holds the exceptions of the scan's callbacks. */
PyObject *tables_to_python(rowmill_scan *scan, bool streams, PyObject *take, PyObject *raised);

#endif

/* Python code that the library calls, to read, to write or to report progress. The calls come on
 * any thread, without the GIL.
 *
 * An exception cannot pass through the library. It is saved in `raised`, a list that belongs to the
 * scan, and raised again once the library's call has failed.
 *
 * The library only borrows the Python objects. The Scan owns them, where the garbage collector can
 * see them, and must outlive every call that may use them. */
#ifndef NATIVE_CALLBACKS_H
#define NATIVE_CALLBACKS_H

#include "runtime.h"

/* `inputs` is a tuple of (kind, name, value), for the kinds "path", "bytes", "descriptor",
 * "reader" and "ranges". The value of a reader is its read function. That of ranges is the size and
 * a function of an offset and a count. Either function may raise InterruptedError to be called
 * again. */
rowmill_source *source_from_python(PyObject *inputs, PyObject *raised);

/* Lets a signal, or an exception from `target`, stop the scan. `target` is the progress function,
 * or None. On failure this raises and returns false. */
bool watch_progress(rowmill_scan *scan, PyObject *target, PyObject *raised);

/* The context of write_to_python. `write` is a function that takes all the bytes that it is given.
 */
typedef struct {
    PyObject *write;
    PyObject *raised;
} python_output;

int write_to_python(void *context, const void *bytes, size_t size);

/* The context of reject_to_python. The function takes an entry as bytes. */
typedef struct {
    PyObject *function;
    PyObject *raised;
} python_function;

bool reject_to_python(void *context, rowmill_text entry);

/* Raises the saved exception if that is what caused `error`, and otherwise the one for `error`. */
PyObject *raise_cause(PyObject *raised, const rowmill_error *error);

#endif

/* What every file of the extension needs of the Python runtime. Python.h must come before any
 * system header, so each file includes this first, through its own header. */
#ifndef NATIVE_RUNTIME_H
#define NATIVE_RUNTIME_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "rowmill/adapter.h"
#include "rowmill/rowmill.h"

/* Runs a statement with the GIL released. The statement must not touch Python objects. */
#define WITHOUT_GIL(statement)                       \
    do {                                             \
        PyThreadState *paused = PyEval_SaveThread(); \
        statement;                                   \
        PyEval_RestoreThread(paused);                \
    } while (0)

typedef struct {
    PyObject *options_type;
    PyObject *scan_type;
    PyObject *stream_type;
    PyObject *builder_type;
    PyObject *feed_type;
    PyObject *output_file_type;
} module_state;

/* The state of the module that made `type`, which must be one of ours and not a subclass. */
module_state *state_of(PyTypeObject *type);

/* The last step of a `tp_dealloc`. */
void free_instance(PyObject *self);

/* Decodes the library's text, which may quote bytes that are not UTF-8. */
PyObject *text_to_python(const char *text);

/* Takes the reference to `item`, which may be NULL. On failure it releases the list too, and sets
 * it to NULL. */
void append_or_clear(PyObject **list, PyObject *item);

#endif

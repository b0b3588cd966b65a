/* What the files of the extension share. It uses only the library's public headers. */
#ifndef NATIVE_H
#define NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdlib.h>
#include <string.h>

#include "rowmill/adapter.h"
#include "rowmill/rowmill.h"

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
} module_state;

/* The state of the module that made `type`, which must be one of ours and not a subclass. */
module_state *state_of(PyTypeObject *type);

/* The last step of a `tp_dealloc`. */
void free_instance(PyObject *self);

/* Decodes the library's text, which may quote bytes that are not UTF-8. */
PyObject *text_to_python(const char *text);

/* Raises the exception for `error` and returns NULL. */
PyObject *raise_error(const rowmill_error *error);

/* None for ROWMILL_OK; else raises. */
PyObject *none_or_raise(rowmill_status status, const rowmill_error *error);

/* Capsules of the Arrow PyCapsule interface. These take their argument, on failure too. */
PyObject *schema_to_capsule(struct ArrowSchema *schema);
PyObject *array_to_capsule(struct ArrowArray *array);
PyObject *stream_to_capsule(struct ArrowArrayStream *stream);

/* These borrow from the capsule; NULL with an exception if it is of another kind. */
const struct ArrowSchema *schema_in_capsule(PyObject *capsule);
const struct ArrowArray *array_in_capsule(PyObject *capsule);

extern PyType_Spec OPTIONS_SPEC;
extern PyType_Spec SCAN_SPEC;
extern PyType_Spec STREAM_SPEC;
extern PyType_Spec BUILDER_SPEC;

const rowmill_options *options_of(PyObject *options);

/* Takes `options`, and gives {name: [(key or None, value), ...]}. */
PyObject *options_to_python(rowmill_options *options);

PyObject *load_adapter(PyObject *module, PyObject *path);

/* Batches as text: see _native.pyi. */
PyObject *render_csv_header(PyObject *module, PyObject *args);
PyObject *render_csv(PyObject *module, PyObject *args);
PyObject *render_json_lines(PyObject *module, PyObject *args);

/* Python code that the library calls back cannot raise through it. Its exception waits in
 * `raised`, a list that belongs to the scan, until the library's call has failed in turn. */

/* `inputs` lists (kind, name, value), for the kinds "path", "bytes", "descriptor" and "reader". */
rowmill_source *source_from_python(PyObject *inputs, PyObject *raised);

/* Lets signals and `callback`, which may be None, stop the scan. False with an exception. */
bool watch_progress(rowmill_scan *scan, PyObject *callback, PyObject *raised);

/* Raises the waiting exception if it is what caused `error`, else that of `error`. */
PyObject *raise_cause(PyObject *raised, const rowmill_error *error);

/* Takes `stream`, on failure too. */
PyObject *stream_to_python(module_state *state, struct ArrowArrayStream *stream, PyObject *raised);

/* The classes of the values that a builder takes beyond Python's built-in ones. */
typedef struct {
    PyObject *date;
    PyObject *datetime;
    PyObject *time;
    PyObject *decimal;
    PyObject *mapping;
} value_classes;

bool value_classes_import(value_classes *classes);
void value_classes_clear(value_classes *classes);

/* Converts a plain value. Returns the object that keeps its text alive, or NULL. */
PyObject *value_from_python(const value_classes *classes, PyObject *object, rowmill_value *value);

/* Borrows the UTF-8 of a str. */
bool text_from_python(PyObject *object, rowmill_text *text);

#endif

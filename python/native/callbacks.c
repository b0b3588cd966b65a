#include "callbacks.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "errors.h"

/* How often a read without a progress function takes the GIL to check for signals. */
static const double SIGNAL_INTERVAL_SECONDS = 0.05;

typedef struct {
    PyObject *target; /* The function to call, or the object whose memory is read. */
    PyObject *raised;
    double last_call; /* In seconds. It is read and written atomically, without the GIL. */
} callback;

static callback *callback_new(PyObject *target, PyObject *raised)
{
    callback *self = malloc(sizeof *self);
    if (self == NULL) {
        PyErr_NoMemory();
        return NULL;
    }
    *self = (callback){.target = target, .raised = raised};
    return self;
}

static void keep_exception(PyObject *raised)
{
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    if (traceback != NULL)
        PyException_SetTraceback(exception, traceback);
    if (PyList_Append(raised, exception) != 0)
        PyErr_Clear();
    Py_DECREF(type);
    Py_DECREF(exception);
    Py_XDECREF(traceback);
}

PyObject *raise_cause(PyObject *raised, const rowmill_error *error)
{
    Py_ssize_t count = PyList_Size(raised);
    if (count == 0 || (error->status != ROWMILL_CANCELLED && error->status != ROWMILL_IO_ERROR))
        return raise_error(error);
    PyObject *exception = Py_NewRef(PyList_GetItem(raised, count - 1));
    if (PyList_SetSlice(raised, 0, count, NULL) == 0)
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_DECREF(exception);
    return NULL;
}

/* Returns the size, or raises and returns -1. */
static int64_t copy_bytes(PyObject *bytes, void *buffer, size_t capacity)
{
    Py_buffer view;
    if (!PyObject_CheckBuffer(bytes)) {
        PyErr_Format(PyExc_TypeError, "read() gave %R, not bytes: pass a blocking, binary file",
                     (PyObject *)Py_TYPE(bytes));
        return -1;
    }
    if (PyObject_GetBuffer(bytes, &view, PyBUF_SIMPLE) != 0)
        return -1;
    int64_t size = view.len;
    if ((size_t)size <= capacity) {
        WITHOUT_GIL(memcpy(buffer, view.buf, (size_t)size));
    } else {
        PyErr_SetString(PyExc_ValueError, "read() gave more bytes than were asked for");
        size = -1;
    }
    PyBuffer_Release(&view);
    return size;
}

/* Takes the reference to `bytes`, which is NULL if the function has raised. */
static int64_t take_bytes(callback *self, PyObject *bytes, void *buffer, size_t capacity)
{
    int64_t size = bytes == NULL ? -1 : copy_bytes(bytes, buffer, capacity);
    if (size < 0 && PyErr_ExceptionMatches(PyExc_InterruptedError)) {
        PyErr_Clear();
        size = -EINTR;
    } else if (size < 0) {
        keep_exception(self->raised);
        size = -EIO;
    }
    Py_XDECREF(bytes);
    return size;
}

static int64_t read_from_python(void *context, void *buffer, size_t capacity)
{
    callback *self = context;
    if (!Py_IsInitialized())
        return -ECANCELED;
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *bytes = PyObject_CallFunction(self->target, "n", (Py_ssize_t)capacity);
    int64_t size = take_bytes(self, bytes, buffer, capacity);
    PyGILState_Release(gil);
    return size;
}

static int64_t read_range_from_python(void *context, int64_t offset, void *buffer, size_t capacity)
{
    callback *self = context;
    if (!Py_IsInitialized())
        return -ECANCELED;
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *bytes =
        PyObject_CallFunction(self->target, "Ln", (long long)offset, (Py_ssize_t)capacity);
    int64_t size = take_bytes(self, bytes, buffer, capacity);
    PyGILState_Release(gil);
    return size;
}

int write_to_python(void *context, const void *bytes, size_t size)
{
    const python_output *output = context;
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *result = PyObject_CallFunction(output->write, "y#", bytes, (Py_ssize_t)size);
    bool has_failed = result == NULL;
    if (has_failed)
        keep_exception(output->raised);
    Py_XDECREF(result);
    PyGILState_Release(gil);
    return has_failed ? -EIO : 0;
}

bool reject_to_python(void *context, rowmill_text entry)
{
    const python_function *target = context;
    return Py_IsInitialized() && write_to_python(&(python_output){target->function, target->raised},
                                                 entry.data, entry.size) == 0;
}

static bool succeeded(rowmill_status status, const rowmill_error *error)
{
    if (status != ROWMILL_OK)
        raise_error(error);
    return status == ROWMILL_OK;
}

static bool add_ranges(rowmill_source *source, const char *name, PyObject *value, PyObject *raised)
{
    long long size;
    PyObject *read;
    callback *context =
        PyArg_ParseTuple(value, "LO", &size, &read) ? callback_new(read, raised) : NULL;
    rowmill_error error;
    return context != NULL &&
           succeeded(rowmill_source_add_ranges(source, name, size, read_range_from_python, free,
                                               context, &error),
                     &error);
}

static bool add_input(rowmill_source *source, PyObject *input, PyObject *raised)
{
    rowmill_error error;
    const char *kind, *name;
    PyObject *value;
    if (!PyArg_ParseTuple(input, "syO", &kind, &name, &value))
        return false;
    if (strcmp(kind, "path") == 0)
        return succeeded(rowmill_source_add_path(source, name, &error), &error);
    if (strcmp(kind, "descriptor") == 0) {
        int descriptor = PyObject_AsFileDescriptor(value);
        return descriptor >= 0 &&
               succeeded(rowmill_source_add_descriptor(source, name, descriptor, &error), &error);
    }
    if (strcmp(kind, "ranges") == 0)
        return add_ranges(source, name, value, raised);
    char *data = NULL;
    Py_ssize_t size = 0;
    if (strcmp(kind, "bytes") == 0 && PyBytes_AsStringAndSize(value, &data, &size) != 0)
        return false;
    callback *context = callback_new(value, raised);
    if (context == NULL)
        return false;
    rowmill_status status =
        data != NULL
            ? rowmill_source_add_bytes(source, name, (rowmill_text){data, (size_t)size}, free,
                                       context, &error)
            : rowmill_source_add_callback(source, name, read_from_python, free, context, &error);
    return succeeded(status, &error);
}

rowmill_source *source_from_python(PyObject *inputs, PyObject *raised)
{
    rowmill_source *source = rowmill_source_new();
    if (source == NULL) {
        PyErr_NoMemory();
        return NULL;
    }
    for (Py_ssize_t i = 0; i < PyTuple_Size(inputs); i++) {
        if (!add_input(source, PyTuple_GetItem(inputs, i), raised)) {
            rowmill_source_free(source);
            return NULL;
        }
    }
    return source;
}

static bool signals_are_due(callback *self)
{
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec + (double)clock.tv_nsec * 1e-9;
    double last;
    __atomic_load(&self->last_call, &last, __ATOMIC_RELAXED);
    if (now - last < SIGNAL_INTERVAL_SECONDS)
        return false;
    __atomic_store(&self->last_call, &now, __ATOMIC_RELAXED);
    return true;
}

static bool tell_progress(PyObject *target, int64_t done, int64_t total)
{
    PyObject *result = PyObject_CallFunction(
        target, "LN", (long long)done, total < 0 ? Py_NewRef(Py_None) : PyLong_FromLongLong(total));
    Py_XDECREF(result);
    return result != NULL;
}

static bool report_progress(void *context, int64_t done, int64_t total)
{
    callback *self = context;
    bool watched = self->target != Py_None;
    if (!watched && !signals_are_due(self))
        return true;
    if (!Py_IsInitialized())
        return false;
    PyGILState_STATE gil = PyGILState_Ensure();
    bool goes_on =
        PyErr_CheckSignals() == 0 && (!watched || tell_progress(self->target, done, total));
    if (!goes_on)
        keep_exception(self->raised);
    PyGILState_Release(gil);
    return goes_on;
}

bool watch_progress(rowmill_scan *scan, PyObject *target, PyObject *raised)
{
    callback *context = callback_new(target, raised);
    if (context != NULL)
        rowmill_scan_set_progress(scan, report_progress, free, context);
    return context != NULL;
}

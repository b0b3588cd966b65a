#include "output_file.h"

#include <errno.h>

#include "errors.h"
#include "io/file/atomic_file.h"

typedef struct {
    PyObject base;
    PyObject *name; /* The path as a str, or NULL for a descriptor. */
    /* NULL once the file is closed. It is also NULL while a call uses the file without the GIL, so
     * that no other thread can free it meanwhile. */
    atomic_file *file;
} output_file_object;

/* Raises the OSError that Python's own files would. */
static PyObject *raise_failure(const output_file_object *self, const rowmill_error *error)
{
    if (error->status != ROWMILL_IO_ERROR)
        return raise_error(error);
    errno = error->system_code;
    return PyErr_SetFromErrnoWithFilenameObject(PyExc_OSError, self->name);
}

static bool open_target(output_file_object *self, PyObject *target)
{
    const char *path = NULL;
    int descriptor = -1;
    if (PyLong_Check(target) ? !PyArg_Parse(target, "i", &descriptor)
                             : !PyArg_Parse(target, "y", &path))
        return false;
    if (path != NULL && (self->name = PyUnicode_DecodeFSDefault(path)) == NULL)
        return false;
    /* Opening a named pipe waits for its reader, so a signal may interrupt it. */
    while (PyErr_CheckSignals() == 0) {
        rowmill_error error;
        rowmill_status status;
        WITHOUT_GIL(status = path != NULL ? atomic_file_open(path, &self->file, &error)
                                          : atomic_file_open_descriptor(descriptor, "", &self->file,
                                                                        &error));
        if (status == ROWMILL_OK)
            return true;
        if (error.system_code != EINTR) {
            raise_failure(self, &error);
            break;
        }
    }
    return false;
}

static PyObject *output_file_create(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    PyObject *target;
    if (!PyArg_ParseTuple(args, "O", &target))
        return NULL;
    PyObject *self = PyType_GenericNew(type, args, keywords);
    if (self != NULL && !open_target((output_file_object *)self, target))
        Py_CLEAR(self);
    return self;
}

static void output_file_destroy(output_file_object *self)
{
    atomic_file_discard(self->file);
    Py_XDECREF(self->name);
    free_instance(&self->base);
}

static atomic_file *take_file(output_file_object *self)
{
    atomic_file *file = self->file;
    self->file = NULL;
    if (file == NULL)
        PyErr_SetString(PyExc_ValueError, "the output is closed, or in use by another thread");
    return file;
}

/* Signals are checked between steps, so that Ctrl-C works while a reader is stalled. */
static PyObject *write_all(const output_file_object *self, atomic_file *file, rowmill_text bytes)
{
    while (bytes.size > 0) {
        rowmill_error error;
        rowmill_status status;
        if (PyErr_CheckSignals() != 0)
            return NULL;
        WITHOUT_GIL(status = atomic_file_write_some(file, &bytes, &error));
        if (status != ROWMILL_OK)
            return raise_failure(self, &error);
    }
    return Py_NewRef(Py_None);
}

static PyObject *output_file_write(output_file_object *self, PyObject *data)
{
    Py_buffer view;
    if (PyObject_GetBuffer(data, &view, PyBUF_SIMPLE) != 0)
        return NULL;
    PyObject *result = NULL;
    atomic_file *file = take_file(self);
    if (file != NULL) {
        result = write_all(self, file, (rowmill_text){view.buf, (size_t)view.len});
        self->file = file;
    }
    PyBuffer_Release(&view);
    return result;
}

static PyObject *output_file_commit(output_file_object *self, PyObject *Py_UNUSED(none))
{
    atomic_file *file = take_file(self);
    if (file == NULL)
        return NULL;
    rowmill_error error;
    rowmill_status status;
    WITHOUT_GIL(status = atomic_file_commit(file, &error));
    return status == ROWMILL_OK ? Py_NewRef(Py_None) : raise_failure(self, &error);
}

static PyObject *output_file_close(output_file_object *self, PyObject *Py_UNUSED(none))
{
    atomic_file *file = self->file;
    self->file = NULL;
    WITHOUT_GIL(atomic_file_discard(file));
    return Py_NewRef(Py_None);
}

static PyObject *output_file_final_path(output_file_object *self, PyObject *Py_UNUSED(none))
{
    const char *path = self->file != NULL ? atomic_file_final_path(self->file) : NULL;
    return path != NULL ? PyUnicode_DecodeFSDefault(path) : Py_NewRef(Py_None);
}

static PyMethodDef METHODS[] = {
    {"write", (PyCFunction)output_file_write, METH_O, NULL},
    {"commit", (PyCFunction)output_file_commit, METH_NOARGS, NULL},
    {"close", (PyCFunction)output_file_close, METH_NOARGS, NULL},
    {"final_path", (PyCFunction)output_file_final_path, METH_NOARGS, NULL},
    {0},
};

static PyType_Slot SLOTS[] = {
    {Py_tp_new, output_file_create},
    {Py_tp_dealloc, output_file_destroy},
    {Py_tp_methods, METHODS},
    {0},
};

PyType_Spec OUTPUT_FILE_SPEC = {"rowmill._native.OutputFile", sizeof(output_file_object), 0,
                                Py_TPFLAGS_DEFAULT, SLOTS};

#include "stream.h"

#include "callbacks.h"
#include "capsule.h"

typedef struct {
    PyObject base;
    struct ArrowArrayStream stream;
    PyObject *scan;   /* It owns the Python objects that the stream's threads use. */
    PyObject *raised; /* Borrowed from `scan`. */
    bool busy; /* Set, under the GIL, while a call that has released the GIL uses the stream. */
} stream_object;

/* Releasing joins threads, which may be waiting for the GIL to read a file object. */
static void release(struct ArrowArrayStream *stream)
{
    struct ArrowArrayStream moved = *stream;
    stream->release = NULL;
    if (moved.release != NULL)
        WITHOUT_GIL(moved.release(&moved));
}

PyObject *stream_to_python(PyObject *scan, struct ArrowArrayStream *stream, PyObject *raised)
{
    module_state *state = state_of(Py_TYPE(scan));
    stream_object *self =
        (stream_object *)PyType_GenericAlloc((PyTypeObject *)state->stream_type, 0);
    if (self == NULL) {
        release(stream);
        return NULL;
    }
    self->stream = *stream;
    self->scan = Py_NewRef(scan);
    self->raised = raised;
    return &self->base;
}

static int stream_traverse(stream_object *self, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE(&self->base));
    Py_VISIT(self->scan);
    return 0;
}

/* The collector calls this before it clears any object that the threads may be using. */
static void stream_finalize(stream_object *self)
{
    release(&self->stream);
}

static void stream_destroy(stream_object *self)
{
    PyObject_GC_UnTrack(self);
    release(&self->stream);
    Py_DECREF(self->scan);
    free_instance(&self->base);
}

static bool check_usable(const stream_object *self)
{
    bool usable = self->stream.release != NULL && !self->busy;
    if (!usable)
        PyErr_SetString(PyExc_ValueError, "the stream is closed, or in use by another thread");
    return usable;
}

static PyObject *raise_failure(stream_object *self)
{
    rowmill_error error;
    rowmill_status status;
    WITHOUT_GIL(status = rowmill_stream_error(&self->stream, &error));
    return status == ROWMILL_OK ? PyErr_NoMemory() : raise_cause(self->raised, &error);
}

static PyObject *stream_schema(stream_object *self, PyObject *Py_UNUSED(none))
{
    if (!check_usable(self))
        return NULL;
    struct ArrowSchema schema;
    int failed;
    self->busy = true;
    WITHOUT_GIL(failed = self->stream.get_schema(&self->stream, &schema));
    PyObject *result = failed ? raise_failure(self) : schema_to_capsule(&schema);
    self->busy = false;
    return result;
}

static PyObject *stream_pull(stream_object *self, PyObject *Py_UNUSED(none))
{
    if (!check_usable(self))
        return NULL;
    struct ArrowArray batch;
    int failed;
    self->busy = true;
    WITHOUT_GIL(failed = self->stream.get_next(&self->stream, &batch));
    PyObject *result = failed                  ? raise_failure(self)
                       : batch.release == NULL ? Py_NewRef(Py_None)
                                               : array_to_capsule(&batch);
    self->busy = false;
    return result;
}

static PyObject *stream_close(stream_object *self, PyObject *Py_UNUSED(none))
{
    if (self->stream.release != NULL && !check_usable(self))
        return NULL;
    release(&self->stream);
    return Py_NewRef(Py_None);
}

static PyMethodDef METHODS[] = {
    {"schema", (PyCFunction)stream_schema, METH_NOARGS, NULL},
    {"pull", (PyCFunction)stream_pull, METH_NOARGS, NULL},
    {"close", (PyCFunction)stream_close, METH_NOARGS, NULL},
    {0},
};

static PyType_Slot SLOTS[] = {
    {Py_tp_dealloc, stream_destroy},
    {Py_tp_traverse, stream_traverse},
    {Py_tp_finalize, stream_finalize},
    {Py_tp_methods, METHODS},
    {0},
};

PyType_Spec STREAM_SPEC = {
    "rowmill._native.Stream", sizeof(stream_object), 0,
    Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION, SLOTS};

#include "feed.h"

#include "callbacks.h"
#include "capsule.h"
#include "errors.h"
#include "options.h"
#include "rowmill/feed.h"

typedef struct {
    PyObject base;
    rowmill_feed *feed;
    python_function on_reject; /* It owns both objects. */
    bool busy; /* Set, under the GIL, while a call that has released the GIL uses the feed. */
} feed_object;

static bool feed_start(feed_object *self, PyObject *options, PyObject *on_reject)
{
    rowmill_error error;
    self->on_reject = (python_function){Py_NewRef(on_reject), PyList_New(0)};
    if (self->on_reject.raised == NULL)
        return false;
    if (rowmill_feed_new(options_of(options), &self->feed, &error) != ROWMILL_OK) {
        raise_error(&error);
        return false;
    }
    if (on_reject != Py_None)
        rowmill_feed_set_on_reject(self->feed, reject_to_python, NULL, &self->on_reject);
    return true;
}

static PyObject *feed_create(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    PyObject *options, *on_reject;
    if (!PyArg_ParseTuple(args, "O!O", state_of(type)->options_type, &options, &on_reject))
        return NULL;
    PyObject *self = PyType_GenericNew(type, args, keywords);
    if (self != NULL && !feed_start((feed_object *)self, options, on_reject))
        Py_CLEAR(self);
    return self;
}

static int feed_traverse(feed_object *self, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE(&self->base));
    Py_VISIT(self->on_reject.function);
    Py_VISIT(self->on_reject.raised);
    return 0;
}

static void feed_destroy(feed_object *self)
{
    PyObject_GC_UnTrack(self);
    rowmill_feed_free(self->feed);
    Py_XDECREF(self->on_reject.function);
    Py_XDECREF(self->on_reject.raised);
    free_instance(&self->base);
}

static bool check_idle(const feed_object *self)
{
    if (self->busy)
        PyErr_SetString(PyExc_ValueError, "the feed is in use, by another thread or on_reject");
    return !self->busy;
}

static PyObject *feed_push(feed_object *self, PyObject *data)
{
    Py_buffer view;
    rowmill_error error;
    if (PyObject_GetBuffer(data, &view, PyBUF_SIMPLE) != 0)
        return NULL;
    rowmill_text bytes = {view.buf, (size_t)view.len};
    PyObject *result = check_idle(self)
                           ? none_or_raise(rowmill_feed_push(self->feed, bytes, &error), &error)
                           : NULL;
    PyBuffer_Release(&view);
    return result;
}

static PyObject *feed_close(feed_object *self, PyObject *Py_UNUSED(none))
{
    if (!check_idle(self))
        return NULL;
    rowmill_feed_close(self->feed);
    return Py_NewRef(Py_None);
}

static PyObject *feed_pull(feed_object *self, PyObject *Py_UNUSED(none))
{
    if (!check_idle(self))
        return NULL;
    rowmill_error error;
    rowmill_status status;
    struct ArrowArray batch;
    self->busy = true;
    WITHOUT_GIL(status = rowmill_feed_next(self->feed, &batch, &error));
    self->busy = false;
    if (status != ROWMILL_OK)
        return raise_cause(self->on_reject.raised, &error);
    return batch.release != NULL ? array_to_capsule(&batch) : Py_NewRef(Py_None);
}

static PyObject *feed_schema(feed_object *self, PyObject *Py_UNUSED(none))
{
    rowmill_error error;
    struct ArrowSchema schema;
    if (!check_idle(self))
        return NULL;
    if (rowmill_feed_schema(self->feed, &schema, &error) != ROWMILL_OK)
        return raise_error(&error);
    return schema.release != NULL ? schema_to_capsule(&schema) : Py_NewRef(Py_None);
}

static PyObject *feed_figure(feed_object *self, PyObject *argument)
{
    int figure;
    if (!PyArg_Parse(argument, "i", &figure) || !check_idle(self))
        return NULL;
    return PyLong_FromLongLong(rowmill_feed_report(self->feed, (rowmill_figure)figure));
}

static PyObject *feed_warning(feed_object *self, PyObject *argument)
{
    Py_ssize_t index;
    if (!PyArg_Parse(argument, "n", &index) || !check_idle(self))
        return NULL;
    const char *warning = rowmill_feed_warning(self->feed, (size_t)index);
    return warning != NULL ? text_to_python(warning) : Py_NewRef(Py_None);
}

static PyObject *feed_left_out(feed_object *self, PyObject *Py_UNUSED(none))
{
    PyObject *list = check_idle(self) ? PyList_New(0) : NULL;
    const char *path;
    int64_t count;
    for (size_t i = 0; list != NULL && rowmill_feed_left_out(self->feed, i, &path, &count); i++)
        append_or_clear(&list, Py_BuildValue("NL", text_to_python(path), (long long)count));
    return list;
}

static PyMethodDef METHODS[] = {
    {"push", (PyCFunction)feed_push, METH_O, NULL},
    {"close", (PyCFunction)feed_close, METH_NOARGS, NULL},
    {"pull", (PyCFunction)feed_pull, METH_NOARGS, NULL},
    {"schema", (PyCFunction)feed_schema, METH_NOARGS, NULL},
    {"figure", (PyCFunction)feed_figure, METH_O, NULL},
    {"warning", (PyCFunction)feed_warning, METH_O, NULL},
    {"left_out", (PyCFunction)feed_left_out, METH_NOARGS, NULL},
    {0},
};

static PyType_Slot SLOTS[] = {
    {Py_tp_new, feed_create},
    {Py_tp_dealloc, feed_destroy},
    {Py_tp_traverse, feed_traverse},
    {Py_tp_methods, METHODS},
    {0},
};

PyType_Spec FEED_SPEC = {"rowmill._native.Feed", sizeof(feed_object), 0,
                         Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC, SLOTS};

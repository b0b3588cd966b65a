/* A call that may wait for the scan releases the GIL, because the scan's threads may need it to
 * read a file object. */
#include "scan.h"

#include "callbacks.h"
#include "capsule.h"
#include "errors.h"
#include "exec/api/select_input.h"
#include "exec/scan/held_rejects.h"
#include "options.h"
#include "rowmill/tables.h"
#include "stream.h"
#include "tables.h"
#include "write.h"

typedef struct {
    PyObject base;
    rowmill_scan *scan;
    PyObject *raised;
    PyObject *inputs; /* The library borrows from this and from `progress`. */
    PyObject *progress;
    python_function on_reject; /* It owns the function, which may be NULL. */
} scan_object;

static bool scan_start(scan_object *self, PyObject *inputs, PyObject *options, PyObject *progress)
{
    rowmill_error error;
    self->inputs = Py_NewRef(inputs);
    self->progress = Py_NewRef(progress);
    self->raised = PyList_New(0);
    rowmill_source *source = self->raised ? source_from_python(inputs, self->raised) : NULL;
    if (source == NULL)
        return false;
    if (rowmill_scan_new(source, options_of(options), &self->scan, &error) != ROWMILL_OK) {
        self->scan = NULL;
        raise_error(&error);
        return false;
    }
    return watch_progress(self->scan, progress, self->raised);
}

static PyObject *scan_create(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    PyObject *inputs, *options, *progress;
    if (!PyArg_ParseTuple(args, "O!O!O", &PyTuple_Type, &inputs, state_of(type)->options_type,
                          &options, &progress))
        return NULL;
    PyObject *self = PyType_GenericNew(type, args, keywords);
    if (self != NULL && !scan_start((scan_object *)self, inputs, options, progress))
        Py_CLEAR(self);
    return self;
}

/* There is no tp_clear, because the library may use these objects for as long as the scan lives. A
 * cycle always has another member that can be cleared. */
static int scan_traverse(scan_object *self, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE(&self->base));
    Py_VISIT(self->raised);
    Py_VISIT(self->inputs);
    Py_VISIT(self->progress);
    Py_VISIT(self->on_reject.function);
    return 0;
}

static void scan_destroy(scan_object *self)
{
    PyObject_GC_UnTrack(self);
    WITHOUT_GIL(rowmill_scan_free(self->scan));
    Py_XDECREF(self->raised);
    Py_XDECREF(self->inputs);
    Py_XDECREF(self->progress);
    Py_XDECREF(self->on_reject.function);
    free_instance(&self->base);
}

static PyObject *scan_set_on_reject(scan_object *self, PyObject *function)
{
    self->on_reject = (python_function){Py_NewRef(function), self->raised};
    rowmill_scan_set_on_reject(self->scan, reject_to_python, NULL, &self->on_reject);
    return Py_NewRef(Py_None);
}

static PyObject *scan_read(scan_object *self, PyObject *Py_UNUSED(none))
{
    rowmill_error error;
    rowmill_status status;
    struct ArrowArrayStream table;
    WITHOUT_GIL(status = rowmill_scan_read(self->scan, &table, &error));
    return status == ROWMILL_OK ? stream_to_capsule(&table) : raise_cause(self->raised, &error);
}

static PyObject *scan_schema(scan_object *self, PyObject *Py_UNUSED(none))
{
    rowmill_error error;
    rowmill_status status;
    struct ArrowSchema schema;
    WITHOUT_GIL(status = rowmill_scan_schema(self->scan, &schema, &error));
    return status == ROWMILL_OK ? schema_to_capsule(&schema) : raise_cause(self->raised, &error);
}

static PyObject *scan_stream(scan_object *self, PyObject *args)
{
    int widens;
    PyObject *hints;
    if (!PyArg_ParseTuple(args, "pO", &widens, &hints))
        return NULL;
    const rowmill_options *hinted = hints != Py_None ? options_of(hints) : NULL;
    rowmill_error error;
    rowmill_status status;
    struct ArrowArrayStream stream;
    WITHOUT_GIL(status = widens
                             ? rowmill_scan_stream_widening(self->scan, &stream, &error)
                             : rowmill_scan_stream_narrowed(self->scan, hinted, &stream, &error));
    if (status != ROWMILL_OK)
        return raise_cause(self->raised, &error);
    return stream_to_python(&self->base, &stream, self->raised);
}

static PyObject *scan_tables(scan_object *self, PyObject *args)
{
    int streams;
    PyObject *take;
    if (!PyArg_ParseTuple(args, "pO", &streams, &take))
        return NULL;
    return tables_to_python(self->scan, streams, take, self->raised);
}

static PyObject *scan_write(scan_object *self, PyObject *args)
{
    PyObject *target, *options;
    if (!PyArg_ParseTuple(args, "OO!", &target, state_of(Py_TYPE(&self->base))->options_type,
                          &options))
        return NULL;
    python_output context = {target, self->raised};
    rowmill_output *output = output_from_python(&context);
    if (output == NULL)
        return NULL;
    const rowmill_options *settings = options_of(options);
    rowmill_error error;
    rowmill_status status;
    WITHOUT_GIL(status = rowmill_scan_write(self->scan, output, settings, &error));
    return status == ROWMILL_OK ? Py_NewRef(Py_None) : raise_cause(self->raised, &error);
}

static PyObject *scan_count(scan_object *self, PyObject *Py_UNUSED(none))
{
    rowmill_error error;
    rowmill_status status;
    int64_t rows;
    WITHOUT_GIL(status = rowmill_scan_count(self->scan, &rows, &error));
    return status == ROWMILL_OK ? PyLong_FromLongLong(rows) : raise_cause(self->raised, &error);
}

static PyObject *scan_figure(scan_object *self, PyObject *argument)
{
    int figure;
    int64_t value;
    if (!PyArg_Parse(argument, "i", &figure))
        return NULL;
    WITHOUT_GIL(value = rowmill_scan_report(self->scan, (rowmill_figure)figure));
    return PyLong_FromLongLong(value);
}

static PyObject *scan_warning(scan_object *self, PyObject *argument)
{
    Py_ssize_t index;
    const char *warning;
    if (!PyArg_Parse(argument, "n", &index))
        return NULL;
    WITHOUT_GIL(warning = rowmill_scan_warning(self->scan, (size_t)index));
    return warning != NULL ? text_to_python(warning) : Py_NewRef(Py_None);
}

static PyObject *scan_left_out(scan_object *self, PyObject *Py_UNUSED(none))
{
    PyObject *list = PyList_New(0);
    const char *path;
    int64_t count;
    for (size_t i = 0; list != NULL && rowmill_scan_left_out(self->scan, i, &path, &count); i++)
        append_or_clear(&list, Py_BuildValue("NL", text_to_python(path), (long long)count));
    return list;
}

static PyObject *hold_rejects(scan_object *self, PyObject *Py_UNUSED(none))
{
    scan_hold_rejects(self->scan);
    return Py_NewRef(Py_None);
}

static PyObject *release_rejects(scan_object *self, PyObject *commits)
{
    rowmill_error error;
    rowmill_status status;
    WITHOUT_GIL(status = scan_release_rejects(self->scan, commits == Py_True, &error));
    return none_or_raise(status, &error);
}

static PyObject *scan_inspect(scan_object *self, PyObject *Py_UNUSED(none))
{
    rowmill_error error;
    rowmill_status status;
    rowmill_options *findings;
    WITHOUT_GIL(status = rowmill_scan_inspect(self->scan, &findings, &error));
    return status == ROWMILL_OK ? options_to_python(findings) : raise_cause(self->raised, &error);
}

static PyObject *scan_partition(scan_object *self, PyObject *args)
{
    long long count;
    int exact, tables;
    if (!PyArg_ParseTuple(args, "Lpp", &count, &exact, &tables))
        return NULL;
    rowmill_error error;
    rowmill_status status;
    rowmill_options *pieces;
    WITHOUT_GIL(status = (tables ? rowmill_scan_partition_tables : rowmill_scan_partition)(
                    self->scan, count, exact, &pieces, &error));
    return status == ROWMILL_OK ? options_to_python(pieces) : raise_cause(self->raised, &error);
}

static PyObject *scan_survey(scan_object *self, PyObject *args)
{
    int tables;
    if (!PyArg_ParseTuple(args, "p", &tables))
        return NULL;
    rowmill_error error;
    rowmill_status status;
    rowmill_options *survey;
    WITHOUT_GIL(status = (tables ? rowmill_scan_survey_tables
                                 : rowmill_scan_survey)(self->scan, &survey, &error));
    return status == ROWMILL_OK ? options_to_python(survey) : raise_cause(self->raised, &error);
}

static PyObject *scan_input_names(scan_object *self, PyObject *Py_UNUSED(none))
{
    rowmill_error error;
    rowmill_status status;
    size_t count;
    WITHOUT_GIL(status = scan_count_inputs(self->scan, &count, &error));
    if (status != ROWMILL_OK)
        return raise_cause(self->raised, &error);
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list != NULL && i < count; i++) {
        input_names names = scan_name_input(self->scan, i);
        append_or_clear(&list, Py_BuildValue("yy", names.own, names.file));
    }
    return list;
}

static PyObject *scan_select(scan_object *self, PyObject *argument)
{
    Py_ssize_t index;
    if (!PyArg_Parse(argument, "n", &index))
        return NULL;
    rowmill_error error;
    rowmill_status status;
    WITHOUT_GIL(status = scan_select_input(self->scan, (size_t)index, &error));
    return status == ROWMILL_OK ? Py_NewRef(Py_None) : raise_cause(self->raised, &error);
}

static PyMethodDef METHODS[] = {
    {"set_on_reject", (PyCFunction)scan_set_on_reject, METH_O, NULL},
    {"read", (PyCFunction)scan_read, METH_NOARGS, NULL},
    {"schema", (PyCFunction)scan_schema, METH_NOARGS, NULL},
    {"stream", (PyCFunction)scan_stream, METH_VARARGS, NULL},
    {"tables", (PyCFunction)scan_tables, METH_VARARGS, NULL},
    {"write", (PyCFunction)scan_write, METH_VARARGS, NULL},
    {"count", (PyCFunction)scan_count, METH_NOARGS, NULL},
    {"figure", (PyCFunction)scan_figure, METH_O, NULL},
    {"warning", (PyCFunction)scan_warning, METH_O, NULL},
    {"left_out", (PyCFunction)scan_left_out, METH_NOARGS, NULL},
    {"hold_rejects", (PyCFunction)hold_rejects, METH_NOARGS, NULL},
    {"release_rejects", (PyCFunction)release_rejects, METH_O, NULL},
    {"inspect", (PyCFunction)scan_inspect, METH_NOARGS, NULL},
    {"partition", (PyCFunction)scan_partition, METH_VARARGS, NULL},
    {"survey", (PyCFunction)scan_survey, METH_VARARGS, NULL},
    {"input_names", (PyCFunction)scan_input_names, METH_NOARGS, NULL},
    {"select_input", (PyCFunction)scan_select, METH_O, NULL},
    {0},
};

static PyType_Slot SLOTS[] = {
    {Py_tp_new, scan_create},
    {Py_tp_dealloc, scan_destroy},
    {Py_tp_traverse, scan_traverse},
    {Py_tp_methods, METHODS},
    {0},
};

PyType_Spec SCAN_SPEC = {"rowmill._native.Scan", sizeof(scan_object), 0,
                         Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC, SLOTS};

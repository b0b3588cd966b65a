#include "write.h"

#include "capsule.h"
#include "options.h"

rowmill_output *output_from_python(python_output *context)
{
    static const char NAME[] = "<output>";
    rowmill_output *output;
    if (PyBytes_Check(context->write)) {
        const char *path;
        if (!PyArg_Parse(context->write, "y", &path))
            return NULL;
        output = rowmill_output_from_path(path);
    } else if (PyLong_Check(context->write)) {
        int descriptor;
        if (!PyArg_Parse(context->write, "i", &descriptor))
            return NULL;
        output = rowmill_output_from_descriptor(NAME, descriptor);
    } else {
        output = rowmill_output_from_callback(NAME, write_to_python, context);
    }
    if (output == NULL)
        PyErr_NoMemory();
    return output;
}

/* Each of these raises and returns false on failure. */

static bool succeeded(rowmill_status status, const rowmill_error *error, PyObject *raised)
{
    if (status != ROWMILL_OK)
        raise_cause(raised, error);
    return status == ROWMILL_OK;
}

static bool add_batch(rowmill_writer *writer, PyObject *capsules, PyObject *raised)
{
    PyObject *schema_capsule, *array_capsule;
    if (!PyArg_ParseTuple(capsules, "OO", &schema_capsule, &array_capsule))
        return false;
    const struct ArrowSchema *schema = schema_in_capsule(schema_capsule);
    const struct ArrowArray *array = schema != NULL ? array_in_capsule(array_capsule) : NULL;
    if (array == NULL)
        return false;
    rowmill_error error;
    rowmill_status status;
    WITHOUT_GIL(status = rowmill_writer_add_batch(writer, schema, array, &error));
    return succeeded(status, &error, raised);
}

static bool write_all(rowmill_writer *writer, PyObject *batches, PyObject *raised)
{
    PyObject *iterator = PyObject_GetIter(batches);
    bool ok = iterator != NULL;
    for (PyObject *capsules; ok && (capsules = PyIter_Next(iterator)) != NULL; Py_DECREF(capsules))
        ok = add_batch(writer, capsules, raised);
    Py_XDECREF(iterator);
    if (PyErr_Occurred())
        return false;
    rowmill_error error;
    rowmill_status status;
    WITHOUT_GIL(status = rowmill_writer_finish(writer, &error));
    return succeeded(status, &error, raised);
}

static PyObject *list_warnings(const rowmill_writer *writer)
{
    PyObject *list = PyList_New(0);
    const char *warning;
    for (size_t i = 0; list != NULL && (warning = rowmill_writer_warning(writer, i)) != NULL; i++)
        append_or_clear(&list, text_to_python(warning));
    return list;
}

static PyObject *write_to(python_output *context, const rowmill_options *options, PyObject *batches)
{
    rowmill_output *output = output_from_python(context);
    if (output == NULL)
        return NULL;
    rowmill_writer *writer;
    rowmill_error error;
    rowmill_status status;
    WITHOUT_GIL(status = rowmill_writer_new(output, options, &writer, &error));
    if (!succeeded(status, &error, context->raised))
        return NULL;
    PyObject *warnings = write_all(writer, batches, context->raised) ? list_warnings(writer) : NULL;
    rowmill_writer_free(writer);
    return warnings;
}

PyObject *write_batches(PyObject *module, PyObject *args)
{
    const module_state *state = PyModule_GetState(module);
    PyObject *batches, *options;
    python_output context;
    if (!PyArg_ParseTuple(args, "OOO!", &batches, &context.write, state->options_type, &options) ||
        (context.raised = PyList_New(0)) == NULL)
        return NULL;
    PyObject *warnings = write_to(&context, options_of(options), batches);
    Py_DECREF(context.raised);
    return warnings;
}

#include "options.h"

#include "capsule.h"
#include "errors.h"
#include "plan/adapter_options.h"
#include "plan/option_list.h"
#include "rows/adapter.h"

static const char ADAPTER_CAPSULE[] = "rowmill_adapter";

typedef struct {
    PyObject base;
    rowmill_options *options;
} options_object;

const rowmill_options *options_of(PyObject *options)
{
    return ((options_object *)options)->options;
}

static PyObject *options_create(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    options_object *self = (options_object *)PyType_GenericNew(type, args, keywords);
    if (self == NULL)
        return NULL;
    self->options = rowmill_options_new();
    if (self->options == NULL) {
        Py_DECREF(&self->base);
        return PyErr_NoMemory();
    }
    return &self->base;
}

static void options_destroy(options_object *self)
{
    rowmill_options_free(self->options);
    free_instance(&self->base);
}

static PyObject *none_or_no_memory(rowmill_status status)
{
    return status == ROWMILL_OK ? Py_NewRef(Py_None) : PyErr_NoMemory();
}

static PyObject *options_set(options_object *self, PyObject *args)
{
    const char *name;
    const char *value = NULL;
    if (!PyArg_ParseTuple(args, "s|y", &name, &value))
        return NULL;
    return none_or_no_memory(rowmill_options_set(self->options, name, value));
}

static PyObject *options_add(options_object *self, PyObject *args)
{
    const char *name, *value;
    if (!PyArg_ParseTuple(args, "sy", &name, &value))
        return NULL;
    return none_or_no_memory(rowmill_options_add(self->options, name, value));
}

static PyObject *options_put(options_object *self, PyObject *args)
{
    const char *name, *key, *value;
    if (!PyArg_ParseTuple(args, "syy", &name, &key, &value))
        return NULL;
    return none_or_no_memory(rowmill_options_put(self->options, name, key, value));
}

static PyObject *options_get_bool(options_object *self, PyObject *argument)
{
    const char *name;
    if (!PyArg_Parse(argument, "s", &name))
        return NULL;
    rowmill_error error;
    bool value = false;
    if (rowmill_options_get_bool(self->options, name, &value, &error) != ROWMILL_OK)
        return raise_error(&error);
    return PyBool_FromLong(value);
}

static PyObject *options_set_schema(options_object *self, PyObject *capsule)
{
    rowmill_error error;
    const struct ArrowSchema *schema = schema_in_capsule(capsule);
    if (schema == NULL)
        return NULL;
    return none_or_raise(rowmill_options_set_schema(self->options, schema, &error), &error);
}

static PyObject *options_put_types(options_object *self, PyObject *capsule)
{
    rowmill_error error;
    const struct ArrowSchema *schema = schema_in_capsule(capsule);
    if (schema == NULL)
        return NULL;
    return none_or_raise(rowmill_options_put_types(self->options, schema, &error), &error);
}

static PyObject *options_add_adapter(options_object *self, PyObject *capsule)
{
    rowmill_error error;
    const rowmill_adapter *adapter = PyCapsule_GetPointer(capsule, ADAPTER_CAPSULE);
    if (adapter == NULL)
        return NULL;
    return none_or_raise(rowmill_options_add_adapter(self->options, adapter, &error), &error);
}

static PyObject *options_choose_rows_format(options_object *self, PyObject *Py_UNUSED(none))
{
    rowmill_error error;
    if (rowmill_options_add_adapter(self->options, &ROWS_ADAPTER, &error) != ROWMILL_OK)
        return raise_error(&error);
    return none_or_no_memory(rowmill_options_set(self->options, "format", ROWS_ADAPTER.name));
}

static PyMethodDef METHODS[] = {
    {"set", (PyCFunction)options_set, METH_VARARGS, NULL},
    {"add", (PyCFunction)options_add, METH_VARARGS, NULL},
    {"put", (PyCFunction)options_put, METH_VARARGS, NULL},
    {"get_bool", (PyCFunction)options_get_bool, METH_O, NULL},
    {"set_schema", (PyCFunction)options_set_schema, METH_O, NULL},
    {"put_types", (PyCFunction)options_put_types, METH_O, NULL},
    {"choose_rows_format", (PyCFunction)options_choose_rows_format, METH_NOARGS, NULL},
    {"add_adapter", (PyCFunction)options_add_adapter, METH_O, NULL},
    {0},
};

static PyType_Slot SLOTS[] = {
    {Py_tp_new, options_create},
    {Py_tp_dealloc, options_destroy},
    {Py_tp_methods, METHODS},
    {0},
};

PyType_Spec OPTIONS_SPEC = {"rowmill._native.Options", sizeof(options_object), 0,
                            Py_TPFLAGS_DEFAULT, SLOTS};

static PyObject *entries_to_python(const rowmill_options *options, const char *name)
{
    PyObject *entries = PyList_New(0);
    const char *key, *value;
    for (size_t i = 0; entries && rowmill_options_get_at(options, name, i, &key, &value); i++)
        append_or_clear(&entries,
                        Py_BuildValue("NN", key ? text_to_python(key) : Py_NewRef(Py_None),
                                      text_to_python(value)));
    return entries;
}

PyObject *options_to_python(rowmill_options *options)
{
    PyObject *result = PyDict_New();
    for (size_t i = 0; result != NULL && rowmill_options_name_at(options, i) != NULL; i++) {
        const char *name = rowmill_options_name_at(options, i);
        PyObject *entries = entries_to_python(options, name);
        if (entries == NULL || PyDict_SetItemString(result, name, entries) != 0)
            Py_CLEAR(result);
        Py_XDECREF(entries);
    }
    rowmill_options_free(options);
    return result;
}

PyObject *list_options(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
    static const char *const KINDS[] = {
        [OPTION_TEXT] = "TEXT",        [OPTION_CHARACTER] = "CHARACTER",
        [OPTION_PATH] = "PATH",        [OPTION_NUMBER] = "NUMBER",
        [OPTION_SIZE] = "SIZE",        [OPTION_FLAG] = "FLAG",
        [OPTION_LIST] = "LIST",        [OPTION_LIST_OR_AUTO] = "LIST_OR_AUTO",
        [OPTION_LISTS] = "LISTS",      [OPTION_MAPPING] = "MAPPING",
        [OPTION_PATTERNS] = "PATTERNS"};
    static const char *const SCOPES[] = {[SCOPE_TABLE] = "table",
                                         [SCOPE_SCAN] = "scan",
                                         [SCOPE_PARTITION] = "partition",
                                         [SCOPE_FORMAT] = "format",
                                         [SCOPE_OUTPUT] = "output"};
    PyObject *list = PyList_New(0);
    const option_spec *spec = NULL;
    for (size_t i = 0; list != NULL && (spec = option_list_at(i)) != NULL; i++)
        append_or_clear(&list,
                        Py_BuildValue("sss", spec->name, KINDS[spec->kind], SCOPES[spec->scope]));
    return list;
}

/* Returns a list of the name, kind and help of each option. The kind is None if it is not stated.
 */
static PyObject *list_adapter_options(const rowmill_adapter *adapter)
{
    static const char *const KINDS[] = {
        [ROWMILL_OPTION_TEXT] = "TEXT",    [ROWMILL_OPTION_PATH] = "PATH",
        [ROWMILL_OPTION_COUNT] = "NUMBER", [ROWMILL_OPTION_FLAG] = "FLAG",
        [ROWMILL_OPTION_LIST] = "LIST",    [ROWMILL_OPTION_MAPPING] = "MAPPING"};
    PyObject *list = PyList_New(0);
    for (const char *const *name = adapter->options; list && name && *name; name++)
        append_or_clear(&list, Py_BuildValue("NOs", text_to_python(*name), Py_None, ""));
    for (const rowmill_option *option = adapter_typed_options(adapter); list && option->name;
         option++)
        append_or_clear(&list,
                        Py_BuildValue("NsN", text_to_python(option->name), KINDS[option->kind],
                                      text_to_python(option->help ? option->help : "")));
    return list;
}

PyObject *load_adapter(PyObject *Py_UNUSED(module), PyObject *path)
{
    const char *file;
    if (!PyArg_Parse(path, "y", &file))
        return NULL;
    rowmill_error error;
    const rowmill_adapter *adapter;
    if (rowmill_adapter_load(file, &adapter, &error) != ROWMILL_OK ||
        adapter_check(adapter, &error) != ROWMILL_OK)
        return raise_error(&error);
    return Py_BuildValue("sNN", adapter->name, list_adapter_options(adapter),
                         PyCapsule_New((void *)adapter, ADAPTER_CAPSULE, NULL));
}

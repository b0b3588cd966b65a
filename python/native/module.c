/* The module rowmill._native: its types, and errors. */
#include "native.h"

module_state *state_of(PyTypeObject *type)
{
    return PyType_GetModuleState(type);
}

void free_instance(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    PyObject_Free(self);
    Py_DECREF((PyObject *)type);
}

PyObject *text_to_python(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace");
}

PyObject *raise_error(const rowmill_error *error)
{
    PyObject *errors = PyImport_ImportModule("rowmill._errors");
    if (errors == NULL)
        return NULL;
    PyObject *exception = PyObject_CallMethod(
        errors, "from_status", "iiNNLLN", (int)error->status, error->system_code,
        text_to_python(error->message), PyUnicode_DecodeFSDefault(error->path),
        (long long)error->line, (long long)error->offset, text_to_python(error->column));
    Py_DECREF(errors);
    if (exception != NULL) {
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
        Py_DECREF(exception);
    }
    return NULL;
}

PyObject *none_or_raise(rowmill_status status, const rowmill_error *error)
{
    return status == ROWMILL_OK ? Py_NewRef(Py_None) : raise_error(error);
}

static bool add_type(PyObject *module, PyType_Spec *spec, PyObject **type)
{
    *type = PyType_FromModuleAndSpec(module, spec, NULL);
    return *type != NULL && PyModule_AddType(module, (PyTypeObject *)*type) == 0;
}

static int fill_module(PyObject *module)
{
    module_state *state = PyModule_GetState(module);
    if (!add_type(module, &OPTIONS_SPEC, &state->options_type) ||
        !add_type(module, &SCAN_SPEC, &state->scan_type) ||
        !add_type(module, &STREAM_SPEC, &state->stream_type) ||
        !add_type(module, &BUILDER_SPEC, &state->builder_type))
        return -1;
    if (PyModule_AddIntConstant(module, "DEFAULT_MEMORY", ROWMILL_DEFAULT_MEMORY) != 0)
        return -1;
    return PyModule_AddStringConstant(module, "VERSION", rowmill_version());
}

static int traverse_module(PyObject *module, visitproc visit, void *arg)
{
    module_state *state = PyModule_GetState(module);
    Py_VISIT(state->options_type);
    Py_VISIT(state->scan_type);
    Py_VISIT(state->stream_type);
    Py_VISIT(state->builder_type);
    return 0;
}

static int clear_module(PyObject *module)
{
    module_state *state = PyModule_GetState(module);
    Py_CLEAR(state->options_type);
    Py_CLEAR(state->scan_type);
    Py_CLEAR(state->stream_type);
    Py_CLEAR(state->builder_type);
    return 0;
}

static PyMethodDef FUNCTIONS[] = {
    {"load_adapter", load_adapter, METH_O, NULL},
    {"render_csv_header", render_csv_header, METH_VARARGS, NULL},
    {"render_csv", render_csv, METH_VARARGS, NULL},
    {"render_json_lines", render_json_lines, METH_VARARGS, NULL},
    {0},
};

static PyModuleDef_Slot SLOTS[] = {{Py_mod_exec, fill_module}, {0}};

static PyModuleDef MODULE = {
    PyModuleDef_HEAD_INIT,
    .m_name = "rowmill._native",
    .m_size = sizeof(module_state),
    .m_methods = FUNCTIONS,
    .m_slots = SLOTS,
    .m_traverse = traverse_module,
    .m_clear = clear_module,
};

PyMODINIT_FUNC PyInit__native(void)
{
    return PyModuleDef_Init(&MODULE);
}

/* The module rowmill._native, whose types and functions _native.pyi describes. */
#include "runtime.h"

#include "builder.h"
#include "feed.h"
#include "globs.h"
#include "options.h"
#include "output_file.h"
#include "rows/encoder.h"
#include "scan.h"
#include "schemas.h"
#include "stream.h"
#include "write.h"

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
        !add_type(module, &BUILDER_SPEC, &state->builder_type) ||
        !add_type(module, &FEED_SPEC, &state->feed_type) ||
        !add_type(module, &OUTPUT_FILE_SPEC, &state->output_file_type))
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
    Py_VISIT(state->feed_type);
    Py_VISIT(state->output_file_type);
    return 0;
}

static int clear_module(PyObject *module)
{
    module_state *state = PyModule_GetState(module);
    Py_CLEAR(state->options_type);
    Py_CLEAR(state->scan_type);
    Py_CLEAR(state->stream_type);
    Py_CLEAR(state->builder_type);
    Py_CLEAR(state->feed_type);
    Py_CLEAR(state->output_file_type);
    return 0;
}

static PyMethodDef FUNCTIONS[] = {
    {"list_options", list_options, METH_NOARGS, NULL},
    {"expand_glob", expand_glob, METH_O, NULL},
    {"escape_glob", escape_glob, METH_O, NULL},
    {"spell_type", spell_type, METH_O, NULL},
    {"list_metadata", list_metadata, METH_O, NULL},
    {"schema_to_json", schema_to_json, METH_O, NULL},
    {"save_schema", save_schema, METH_VARARGS, NULL},
    {"load_schema", load_schema, METH_O, NULL},
    {"load_adapter", load_adapter, METH_O, NULL},
    {"encode_rows", encode_rows, METH_VARARGS, NULL},
    {"write_batches", write_batches, METH_VARARGS, NULL},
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

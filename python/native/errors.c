#include "errors.h"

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

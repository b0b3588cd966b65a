#include "globs.h"

#include "errors.h"
#include "io/file/glob.h"

PyObject *expand_glob(PyObject *Py_UNUSED(module), PyObject *pattern)
{
    const char *text;
    if (!PyArg_Parse(pattern, "y", &text))
        return NULL;
    rowmill_error error;
    rowmill_status status;
    path_list paths = {0};
    WITHOUT_GIL(status = glob_expand(text, &paths, &error));
    PyObject *list = status == ROWMILL_OK ? PyList_New(0) : raise_error(&error);
    for (size_t i = 0; list != NULL && i < paths.count; i++)
        append_or_clear(&list, PyBytes_FromString(paths.items[i]));
    path_list_free(&paths);
    return list;
}

PyObject *escape_glob(PyObject *Py_UNUSED(module), PyObject *path)
{
    const char *text;
    if (!PyArg_Parse(path, "y", &text))
        return NULL;
    byte_buffer pattern = {0};
    PyObject *bytes = glob_escape(&pattern, text) ? PyBytes_FromString(buffer_text(&pattern).data)
                                                  : PyErr_NoMemory();
    buffer_free(&pattern);
    return bytes;
}

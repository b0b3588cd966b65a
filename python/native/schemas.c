#include "schemas.h"

#include "base/error.h"
#include "capsule.h"
#include "errors.h"
#include "plan/arrow_types.h"
#include "plan/saved/schema_json.h"

/* Frees `text`, and returns it as a str unless the call that printed it has failed. */
static PyObject *text_or_raise(byte_buffer *text, rowmill_status status, const rowmill_error *error)
{
    PyObject *result = status == ROWMILL_OK ? text_to_python(text->data) : raise_error(error);
    buffer_free(text);
    return result;
}

PyObject *spell_type(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const struct ArrowSchema *field = schema_in_capsule(capsule);
    if (field == NULL)
        return NULL;
    rowmill_error error;
    arena memory = {0};
    declared_type type;
    byte_buffer text = {0};
    rowmill_status status = arrow_import_type(field, &memory, &type, &error);
    if (status == ROWMILL_OK && !declared_print_outline(&type, &text))
        status = error_out_of_memory(&error);
    arena_free(&memory);
    return text_or_raise(&text, status, &error);
}

static int32_t take_int32(const char **at)
{
    int32_t number;
    memcpy(&number, *at, sizeof number);
    *at += sizeof number;
    return number;
}

/* Metadata is the number of entries, and then each key and value after its size. */
PyObject *list_metadata(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const struct ArrowSchema *schema = schema_in_capsule(capsule);
    if (schema == NULL)
        return NULL;
    const char *at = schema->metadata;
    Py_ssize_t count = at != NULL ? take_int32(&at) : 0;
    PyObject *entries = PyList_New(count);
    for (Py_ssize_t i = 0; entries != NULL && i < count; i++) {
        Py_ssize_t key_size = take_int32(&at);
        const char *key = at;
        at += key_size;
        Py_ssize_t value_size = take_int32(&at);
        PyObject *entry = Py_BuildValue("s#s#", key, key_size, at, value_size);
        at += value_size;
        if (entry == NULL || PyList_SetItem(entries, i, entry) != 0)
            Py_CLEAR(entries);
    }
    return entries;
}

PyObject *schema_to_json(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const struct ArrowSchema *schema = schema_in_capsule(capsule);
    if (schema == NULL)
        return NULL;
    rowmill_error error;
    byte_buffer text = {0};
    return text_or_raise(&text, schema_json_print(schema, (saved_tables){0}, &text, &error),
                         &error);
}

PyObject *save_schema(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *capsule;
    const char *path;
    if (!PyArg_ParseTuple(args, "Oy", &capsule, &path))
        return NULL;
    const struct ArrowSchema *schema = schema_in_capsule(capsule);
    if (schema == NULL)
        return NULL;
    rowmill_error error;
    rowmill_status status;
    WITHOUT_GIL(status = rowmill_schema_save(schema, path, &error));
    return none_or_raise(status, &error);
}

PyObject *load_schema(PyObject *Py_UNUSED(module), PyObject *path)
{
    const char *file;
    if (!PyArg_Parse(path, "y", &file))
        return NULL;
    rowmill_error error;
    rowmill_status status;
    struct ArrowSchema schema;
    WITHOUT_GIL(status = rowmill_schema_load(file, &schema, &error));
    return status == ROWMILL_OK ? schema_to_capsule(&schema) : raise_error(&error);
}

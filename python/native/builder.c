/* Calls into the builder are short and keep the GIL, which also serves as the builder's lock. */
#include "builder.h"

#include "base/compiler.h"
#include "capsule.h"
#include "errors.h"
#include "options.h"
#include "value.h"

typedef struct {
    PyObject base;
    rowmill_builder *builder;
    value_classes classes;
    int depth; /* How many mappings and lists are being put. */
} builder_object;

static bool builder_start(builder_object *self, PyObject *options, int64_t capacity)
{
    rowmill_error error;
    if (rowmill_builder_new(options_of(options), capacity, &self->builder, &error) != ROWMILL_OK) {
        self->builder = NULL;
        raise_error(&error);
        return false;
    }
    return value_classes_import(&self->classes);
}

static PyObject *builder_create(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    PyObject *options;
    long long capacity;
    if (!PyArg_ParseTuple(args, "O!L", state_of(type)->options_type, &options, &capacity))
        return NULL;
    PyObject *self = PyType_GenericNew(type, args, keywords);
    if (self != NULL && !builder_start((builder_object *)self, options, capacity))
        Py_CLEAR(self);
    return self;
}

static void builder_destroy(builder_object *self)
{
    rowmill_builder_free(self->builder);
    value_classes_clear(&self->classes);
    free_instance(&self->base);
}

/* Raises if a call inside a row has failed. Such a call returns only a status, and ending the row
 * gives the full error. */
COLD static bool raise_failure(builder_object *self, rowmill_status status)
{
    rowmill_error error;
    if (status == ROWMILL_MISUSE || rowmill_builder_end_row(self->builder, &error) == ROWMILL_OK)
        rowmill_error_set(&error, status, "no row is open: call begin_row() first");
    raise_error(&error);
    return false;
}

static bool check(builder_object *self, rowmill_status status)
{
    return status == ROWMILL_OK || raise_failure(self, status);
}

static bool is_nested(const builder_object *self, PyObject *object)
{
    return is_struct(&self->classes, object) || is_list(object);
}

static bool put_nested(builder_object *self, rowmill_slot slot, PyObject *object);

static bool put_other_field(builder_object *self, rowmill_slot parent, rowmill_text name,
                            PyObject *object)
{
    rowmill_slot slot;
    if (is_nested(self, object))
        return check(self, rowmill_builder_find_slot(self->builder, parent, name, &slot)) &&
               put_nested(self, slot, object);
    rowmill_value value;
    PyObject *owner = value_from_python(&self->classes, object, &value);
    bool put = owner != NULL && check(self, rowmill_builder_put(self->builder, name, &value));
    Py_XDECREF(owner);
    return put;
}

/* Borrows `key` and `object`, even from a dict that converting the value may change. */
HOT_INLINE bool put_field(builder_object *self, rowmill_slot parent, PyObject *key,
                          PyObject *object)
{
    rowmill_text name;
    rowmill_value value;
    if (!text_from_python(key, &name))
        return false;
    if (value_from_builtin(object, &value))
        return check(self, rowmill_builder_put(self->builder, name, &value));
    Py_INCREF(key);
    Py_INCREF(object);
    bool put = put_other_field(self, parent, name, object);
    Py_DECREF(key);
    Py_DECREF(object);
    return put;
}

static bool put_fields(builder_object *self, rowmill_slot parent, PyObject *mapping)
{
    PyObject *fields = dict_of(mapping);
    PyObject *key, *object;
    bool put = fields != NULL;
    for (Py_ssize_t position = 0; put && PyDict_Next(fields, &position, &key, &object);)
        put = put_field(self, parent, key, object);
    Py_XDECREF(fields);
    return put;
}

static bool put_item(builder_object *self, rowmill_slot slot, PyObject *object)
{
    rowmill_value value;
    if (value_from_builtin(object, &value))
        return check(self, rowmill_builder_put_at(self->builder, slot, &value));
    if (is_nested(self, object))
        return put_nested(self, slot, object);
    PyObject *owner = value_from_python(&self->classes, object, &value);
    bool put = owner != NULL && check(self, rowmill_builder_put_at(self->builder, slot, &value));
    Py_XDECREF(owner);
    return put;
}

static bool put_struct(builder_object *self, rowmill_slot slot, PyObject *mapping)
{
    return check(self, rowmill_builder_begin_struct(self->builder, slot)) &&
           put_fields(self, slot, mapping) &&
           check(self, rowmill_builder_end_struct(self->builder));
}

static bool put_list(builder_object *self, rowmill_slot slot, PyObject *items)
{
    rowmill_slot item_slot;
    bool put = check(self, rowmill_builder_begin_list(self->builder, slot, &item_slot));
    for (Py_ssize_t i = 0; put && i < PySequence_Size(items); i++) {
        PyObject *item = PySequence_GetItem(items, i);
        put = item != NULL && put_item(self, item_slot, item);
        Py_XDECREF(item);
    }
    return put && check(self, rowmill_builder_end_list(self->builder));
}

/* The builder limits the depth of its columns, but not that of a value that it drops. */
static bool put_nested(builder_object *self, rowmill_slot slot, PyObject *object)
{
    if (!enter_nested(self->depth))
        return false;
    self->depth++;
    bool put = is_list(object) ? put_list(self, slot, object) : put_struct(self, slot, object);
    self->depth--;
    Py_LeaveRecursiveCall();
    return put;
}

static bool begin_row(builder_object *self)
{
    rowmill_status status = rowmill_builder_begin_row(self->builder);
    if (status != ROWMILL_OK) {
        rowmill_error error;
        rowmill_error_set(&error, status, "%s",
                          status == ROWMILL_MISUSE
                              ? "a row is open: call end_row() or abort_row() first"
                              : "out of memory");
        raise_error(&error);
    }
    return status == ROWMILL_OK;
}

static PyObject *builder_begin_row(builder_object *self, PyObject *Py_UNUSED(none))
{
    return begin_row(self) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *builder_end_row(builder_object *self, PyObject *Py_UNUSED(none))
{
    rowmill_error error;
    return none_or_raise(rowmill_builder_end_row(self->builder, &error), &error);
}

static PyObject *builder_abort_row(builder_object *self, PyObject *Py_UNUSED(none))
{
    rowmill_builder_abort_row(self->builder);
    return Py_NewRef(Py_None);
}

static PyObject *builder_put(builder_object *self, PyObject *args)
{
    PyObject *name, *object;
    if (!PyArg_UnpackTuple(args, "put", 2, 2, &name, &object))
        return NULL;
    if (put_field(self, ROWMILL_ROW, name, object))
        return Py_NewRef(Py_None);
    rowmill_builder_abort_row(self->builder);
    return NULL;
}

static PyObject *builder_append(builder_object *self, PyObject *row)
{
    if (!check_row(&self->classes, row) || !begin_row(self))
        return NULL;
    if (put_fields(self, ROWMILL_ROW, row))
        return builder_end_row(self, NULL);
    rowmill_builder_abort_row(self->builder);
    return NULL;
}

static PyObject *builder_append_all(builder_object *self, PyObject *rows)
{
    PyObject *iterator = PyObject_GetIter(rows);
    if (iterator == NULL)
        return NULL;
    for (bool goes_on = true; goes_on;) {
        PyObject *row = PyIter_Next(iterator);
        PyObject *none = row != NULL ? builder_append(self, row) : NULL;
        goes_on = none != NULL && PyErr_CheckSignals() == 0;
        Py_XDECREF(none);
        Py_XDECREF(row);
    }
    Py_DECREF(iterator);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

static PyObject *builder_extend(builder_object *self, PyObject *other)
{
    rowmill_error error;
    if (Py_TYPE(other) != Py_TYPE(&self->base) || other == &self->base)
        return PyErr_Format(PyExc_ValueError, "a builder can be extended only by another");
    const rowmill_builder *rows = ((builder_object *)other)->builder;
    return none_or_raise(rowmill_builder_extend(self->builder, rows, &error), &error);
}

static PyObject *builder_finish(builder_object *self, PyObject *Py_UNUSED(none))
{
    rowmill_error error;
    struct ArrowSchema schema;
    struct ArrowArray array;
    if (rowmill_builder_finish(self->builder, &schema, &array, &error) != ROWMILL_OK)
        return raise_error(&error);
    return Py_BuildValue("NN", schema_to_capsule(&schema), array_to_capsule(&array));
}

static PyObject *builder_take_column(builder_object *self, PyObject *key)
{
    rowmill_error error;
    rowmill_text name;
    struct ArrowSchema schema;
    struct ArrowArray array;
    if (!text_from_python(key, &name))
        return NULL;
    if (rowmill_builder_take_column(self->builder, name, &schema, &array, &error) != ROWMILL_OK)
        return raise_error(&error);
    return Py_BuildValue("NN", schema_to_capsule(&schema), array_to_capsule(&array));
}

static PyObject *builder_reset(builder_object *self, PyObject *Py_UNUSED(none))
{
    rowmill_builder_reset(self->builder);
    return Py_NewRef(Py_None);
}

static PyObject *builder_count_rows(builder_object *self, PyObject *Py_UNUSED(none))
{
    return PyLong_FromLongLong(rowmill_builder_count_rows(self->builder));
}

static PyObject *builder_measure_column(builder_object *self, PyObject *argument)
{
    Py_ssize_t index;
    rowmill_text name;
    int64_t used, reserved;
    if (!PyArg_Parse(argument, "n", &index))
        return NULL;
    if (!rowmill_builder_measure_column(self->builder, (size_t)index, &name, &used, &reserved))
        return Py_NewRef(Py_None);
    return Py_BuildValue("s#LL", name.size != 0 ? name.data : "", (Py_ssize_t)name.size,
                         (long long)used, (long long)reserved);
}

static PyObject *builder_warning(builder_object *self, PyObject *argument)
{
    Py_ssize_t index;
    if (!PyArg_Parse(argument, "n", &index))
        return NULL;
    const char *warning = rowmill_builder_warning(self->builder, (size_t)index);
    return warning != NULL ? text_to_python(warning) : Py_NewRef(Py_None);
}

static PyMethodDef METHODS[] = {
    {"begin_row", (PyCFunction)builder_begin_row, METH_NOARGS, NULL},
    {"put", (PyCFunction)builder_put, METH_VARARGS, NULL},
    {"end_row", (PyCFunction)builder_end_row, METH_NOARGS, NULL},
    {"abort_row", (PyCFunction)builder_abort_row, METH_NOARGS, NULL},
    {"append", (PyCFunction)builder_append, METH_O, NULL},
    {"append_all", (PyCFunction)builder_append_all, METH_O, NULL},
    {"extend", (PyCFunction)builder_extend, METH_O, NULL},
    {"finish", (PyCFunction)builder_finish, METH_NOARGS, NULL},
    {"take_column", (PyCFunction)builder_take_column, METH_O, NULL},
    {"reset", (PyCFunction)builder_reset, METH_NOARGS, NULL},
    {"count_rows", (PyCFunction)builder_count_rows, METH_NOARGS, NULL},
    {"measure_column", (PyCFunction)builder_measure_column, METH_O, NULL},
    {"warning", (PyCFunction)builder_warning, METH_O, NULL},
    {0},
};

static PyType_Slot SLOTS[] = {
    {Py_tp_new, builder_create},
    {Py_tp_dealloc, builder_destroy},
    {Py_tp_methods, METHODS},
    {0},
};

PyType_Spec BUILDER_SPEC = {"rowmill._native.Builder", sizeof(builder_object), 0,
                            Py_TPFLAGS_DEFAULT, SLOTS};

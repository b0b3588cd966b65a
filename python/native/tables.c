#include "tables.h"

#include "callbacks.h"
#include "capsule.h"
#include "rowmill/tables.h"

static PyObject *hand_over(rowmill_named_batch *batch, PyObject *take)
{
    if (batch->name == NULL)
        return PyObject_CallFunction(take, "OOOOO", Py_None, Py_None, Py_None, Py_None, Py_None);
    PyObject *schema = schema_to_capsule(&batch->schema);
    PyObject *array = array_to_capsule(&batch->array);
    PyObject *result =
        schema != NULL && array != NULL
            ? PyObject_CallFunction(take, "szOOO", batch->name, batch->parent,
                                    batch->is_last ? Py_True : Py_False, schema, array)
            : NULL;
    Py_XDECREF(schema);
    Py_XDECREF(array);
    return result;
}

PyObject *tables_to_python(rowmill_scan *scan, bool streams, PyObject *take, PyObject *raised)
{
    rowmill_error error;
    rowmill_status status;
    rowmill_tables *tables;
    WITHOUT_GIL(status = streams ? rowmill_scan_stream_tables(scan, &tables, &error)
                                 : rowmill_scan_read_tables(scan, &tables, &error));
    bool goes_on = status == ROWMILL_OK;
    while (goes_on) {
        rowmill_named_batch batch;
        WITHOUT_GIL(status = rowmill_tables_next(tables, &batch, &error));
        if (batch.name == NULL && status != ROWMILL_WIDENED)
            break;
        status = ROWMILL_OK;
        PyObject *result = hand_over(&batch, take);
        goes_on = result != NULL;
        Py_XDECREF(result);
    }
    WITHOUT_GIL(rowmill_tables_free(tables));
    if (PyErr_Occurred())
        return NULL;
    return status == ROWMILL_OK ? Py_NewRef(Py_None) : raise_cause(raised, &error);
}

/* The stable ABI has no datetime functions, so dates are read through their attributes. */
#include "value.h"

#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "base/stack.h"
#include "errors.h"

enum { MAX_DIGITS = 38, EPOCH_ORDINAL = 719163, SECONDS_PER_DAY = 86400, MICROS = 1000000 };

static bool import_class(const char *module_name, const char *name, PyObject **class)
{
    PyObject *module = PyImport_ImportModule(module_name);
    *class = module != NULL ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return *class != NULL;
}

bool value_classes_import(value_classes *classes)
{
    static const char *const NAMES[NAME_COUNT] = {
        "toordinal", "hour",      "minute", "second",  "microsecond", "nanosecond",
        "tzinfo",    "utcoffset", "days",   "seconds", "microseconds"};
    for (size_t i = 0; i < NAME_COUNT; i++)
        if ((classes->names[i] = PyUnicode_InternFromString(NAMES[i])) == NULL)
            return false;
    return import_class("datetime", "date", &classes->date) &&
           import_class("datetime", "datetime", &classes->datetime) &&
           import_class("datetime", "time", &classes->time) &&
           import_class("decimal", "Decimal", &classes->decimal) &&
           import_class("collections.abc", "Mapping", &classes->mapping);
}

void value_classes_clear(value_classes *classes)
{
    Py_CLEAR(classes->date);
    Py_CLEAR(classes->datetime);
    Py_CLEAR(classes->time);
    Py_CLEAR(classes->decimal);
    Py_CLEAR(classes->mapping);
    for (size_t i = 0; i < NAME_COUNT; i++)
        Py_CLEAR(classes->names[i]);
}

bool is_list(PyObject *object)
{
    return PyList_Check(object) || PyTuple_Check(object);
}

bool is_struct(const value_classes *classes, PyObject *object)
{
    if (PyDict_CheckExact(object))
        return true;
    /* These pass PyMapping_Check too, and asking the abstract class runs Python code. */
    if (!PyMapping_Check(object) || PyUnicode_Check(object) || PyList_CheckExact(object) ||
        PyTuple_CheckExact(object) || PyBytes_CheckExact(object))
        return false;
    int is_mapping = PyObject_IsInstance(object, classes->mapping);
    PyErr_Clear();
    return is_mapping > 0;
}

bool check_row(const value_classes *classes, PyObject *row)
{
    if (is_struct(classes, row))
        return true;
    PyErr_Format(PyExc_TypeError, "a row must be a mapping, not %R", (PyObject *)Py_TYPE(row));
    return false;
}

PyObject *dict_of(PyObject *mapping)
{
    return PyDict_CheckExact(mapping)
               ? Py_NewRef(mapping)
               : PyObject_CallFunctionObjArgs((PyObject *)&PyDict_Type, mapping, NULL);
}

/* The error is large, and must not become part of a frame that recurses. */
COLD static bool raise_too_deep(void)
{
    rowmill_error error;
    fail_as_too_deep_for_stack(&error);
    raise_error(&error);
    return false;
}

bool enter_nested(int depth)
{
    return stack_holds_depth(depth) ? Py_EnterRecursiveCall(" in a nested value") == 0
                                    : raise_too_deep();
}

bool text_from_python(PyObject *object, rowmill_text *text)
{
    if (!PyUnicode_CheckExact(object) && !PyUnicode_Check(object)) {
        PyErr_Format(PyExc_TypeError, "a field's name must be a str, not %R", object);
        return false;
    }
    Py_ssize_t size = 0;
    text->data = PyUnicode_AsUTF8AndSize(object, &size);
    text->size = (size_t)size;
    return text->data != NULL;
}

/* Takes `string`, which may be NULL, and returns it. */
static PyObject *from_string(PyObject *string, rowmill_value *value)
{
    value->kind = ROWMILL_TEXT;
    if (string != NULL && !text_from_python(string, &value->as.text))
        Py_CLEAR(string);
    return string;
}

/* Reads a number as str() spells an int or a Decimal. Returns false if it needs more than 38
 * digits. */
static bool parse_decimal(const char *text, rowmill_value *value)
{
    bool negative = *text == '-';
    bool in_fraction = false;
    __int128_t digits = 0;
    int count = 0;
    long scale = 0;
    for (text += negative; *text != '\0' && *text != 'E' && *text != 'e'; text++) {
        if (*text == '.') {
            in_fraction = true;
            continue;
        }
        count += digits != 0 || *text != '0';
        if (*text < '0' || *text > '9' || count > MAX_DIGITS)
            return false;
        digits = digits * 10 + (*text - '0');
        scale += in_fraction;
    }
    if (*text != '\0')
        scale -= strtol(text + 1, NULL, 10);
    if (scale > MAX_DIGITS || count - scale > MAX_DIGITS)
        return false;
    for (; scale < 0; scale++)
        digits *= 10;
    digits = negative ? -digits : digits;
    *value =
        (rowmill_value){.kind = ROWMILL_DECIMAL,
                        .as.decimal = {(uint64_t)digits, (int64_t)(digits >> 64), (int32_t)scale}};
    return true;
}

/* A number too long for a decimal stays text, so that no digit is lost. */
static PyObject *from_digits(PyObject *number, rowmill_value *value)
{
    PyObject *string = from_string(PyObject_Str(number), value);
    if (string != NULL)
        parse_decimal(value->as.text.data, value);
    return string;
}

static PyObject *from_integer(PyObject *object, rowmill_value *value)
{
    PyObject *integer = PyNumber_Index(object);
    if (integer == NULL)
        return NULL;
    int overflow;
    value->kind = ROWMILL_INT64;
    value->as.int64 = PyLong_AsLongLongAndOverflow(integer, &overflow);
    PyObject *owner = overflow ? from_digits(integer, value) : Py_NewRef(object);
    Py_DECREF(integer);
    return owner;
}

/* Takes `number`, which may be NULL, and adds `factor` times it to `sum`. */
static bool add_scaled(PyObject *number, int64_t factor, int64_t *sum)
{
    if (number == NULL)
        return false;
    long amount = PyLong_AsLong(number);
    *sum += amount * factor;
    Py_DECREF(number);
    return amount != -1 || !PyErr_Occurred();
}

static bool add_attribute(PyObject *object, PyObject *name, int64_t factor, int64_t *sum)
{
    return add_scaled(PyObject_GetAttr(object, name), factor, sum);
}

static bool read_days(const value_classes *classes, PyObject *date, int64_t *days)
{
    *days = -EPOCH_ORDINAL;
    return add_scaled(PyObject_CallMethodObjArgs(date, classes->names[NAME_TOORDINAL], NULL), 1,
                      days);
}

static bool subtract_utc_offset(PyObject *const *names, PyObject *datetime, int64_t *micros,
                                bool *utc)
{
    /* Most datetimes have no zone, and reading an attribute is much cheaper than a call. */
    PyObject *zone = PyObject_GetAttr(datetime, names[NAME_TZINFO]);
    if (zone == NULL)
        return false;
    PyObject *offset = zone == Py_None
                           ? Py_NewRef(Py_None)
                           : PyObject_CallMethodObjArgs(datetime, names[NAME_UTCOFFSET], NULL);
    Py_DECREF(zone);
    if (offset == NULL)
        return false;
    *utc = offset != Py_None;
    bool read = !*utc || (add_attribute(offset, names[NAME_DAYS],
                                        -(int64_t)SECONDS_PER_DAY * MICROS, micros) &&
                          add_attribute(offset, names[NAME_SECONDS], -MICROS, micros) &&
                          add_attribute(offset, names[NAME_MICROSECONDS], -1, micros));
    Py_DECREF(offset);
    return read;
}

static bool read_timestamp(const value_classes *classes, PyObject *datetime, rowmill_value *value)
{
    PyObject *const *names = classes->names;
    int64_t days, micros = 0, nanos = 0;
    bool utc;
    if (!read_days(classes, datetime, &days) ||
        !add_attribute(datetime, names[NAME_HOUR], 3600LL * MICROS, &micros) ||
        !add_attribute(datetime, names[NAME_MINUTE], 60LL * MICROS, &micros) ||
        !add_attribute(datetime, names[NAME_SECOND], MICROS, &micros) ||
        !add_attribute(datetime, names[NAME_MICROSECOND], 1, &micros) ||
        !subtract_utc_offset(names, datetime, &micros, &utc))
        return false;
    /* A pandas Timestamp is a datetime that also has nanoseconds. */
    if ((PyObject *)Py_TYPE(datetime) != classes->datetime &&
        PyObject_HasAttr(datetime, names[NAME_NANOSECOND]) &&
        !add_attribute(datetime, names[NAME_NANOSECOND], 1, &nanos))
        return false;
    int64_t fraction = (micros % MICROS + MICROS) % MICROS;
    *value = (rowmill_value){.kind = ROWMILL_TIMESTAMP,
                             .as.timestamp = {days * SECONDS_PER_DAY + (micros - fraction) / MICROS,
                                              (int32_t)(fraction * 1000 + nanos), utc}};
    return true;
}

static bool is_a(PyObject *object, PyObject *class)
{
    return PyObject_TypeCheck(object, (PyTypeObject *)class);
}

/* It imports nothing, because an object cannot come from a module that is not loaded. */
static bool is_named(const PyObject *object, const char *module_name, const char *name)
{
    PyObject *module = PyDict_GetItemString(PyImport_GetModuleDict(), module_name);
    PyObject *named = module != NULL ? PyObject_GetAttrString(module, name) : NULL;
    bool is_same = named == object;
    Py_XDECREF(named);
    PyErr_Clear();
    return is_same;
}

/* These values of numpy and pandas do not derive from the Python types that they stand for. */
static PyObject *from_scalar(PyObject *object, rowmill_value *value)
{
    PyObject *class = (PyObject *)Py_TYPE(object);
    if (is_named(class, "numpy", "float32") || is_named(class, "numpy", "float16"))
        *value = (rowmill_value){.kind = ROWMILL_FLOAT64, .as.float64 = PyFloat_AsDouble(object)};
    else if (is_named(class, "numpy", "bool_"))
        *value = (rowmill_value){.kind = ROWMILL_BOOL, .as.boolean = PyObject_IsTrue(object) > 0};
    else if (is_named(object, "pandas", "NA") || is_named(object, "pandas", "NaT"))
        value->kind = ROWMILL_NULL;
    else
        return PyErr_Format(PyExc_TypeError, "no column can hold a value of %R", class);
    return Py_NewRef(object);
}

static PyObject *from_other_class(const value_classes *classes, PyObject *object,
                                  rowmill_value *value)
{
    /* NaT passes for a datetime. The first test spares true ones the search. */
    if ((PyObject *)Py_TYPE(object) != classes->datetime && is_a(object, classes->datetime) &&
        is_named(object, "pandas", "NaT"))
        return from_scalar(object, value);
    if (is_a(object, classes->datetime))
        return read_timestamp(classes, object, value) ? Py_NewRef(object) : NULL;
    if (is_a(object, classes->date)) {
        int64_t days;
        if (!read_days(classes, object, &days))
            return NULL;
        *value = (rowmill_value){.kind = ROWMILL_DATE, .as.days = (int32_t)days};
        return Py_NewRef(object);
    }
    if (is_a(object, classes->time))
        return from_string(PyObject_CallMethod(object, "isoformat", NULL), value);
    if (is_a(object, classes->decimal))
        return from_digits(object, value);
    if (PyIndex_Check(object))
        return from_integer(object, value);
    return from_scalar(object, value);
}

PyObject *value_from_python(const value_classes *classes, PyObject *object, rowmill_value *value)
{
    if (value_from_builtin(object, value))
        return Py_NewRef(object);
    if (PyUnicode_Check(object))
        return from_string(Py_NewRef(object), value);
    if (PyLong_Check(object))
        return from_integer(object, value);
    if (PyFloat_Check(object))
        *value = (rowmill_value){.kind = ROWMILL_FLOAT64, .as.float64 = PyFloat_AsDouble(object)};
    else if (PyBytes_Check(object))
        *value =
            (rowmill_value){.kind = ROWMILL_TEXT,
                            .as.text = {PyBytes_AsString(object), (size_t)PyBytes_Size(object)}};
    else
        return from_other_class(classes, object, value);
    return Py_NewRef(object);
}

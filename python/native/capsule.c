/* A consumer of a capsule moves the struct out and clears its `release`, so a destructor releases
 * only what is still there. */
#include "capsule.h"

#include <stdlib.h>
#include <string.h>

static const char SCHEMA_NAME[] = "arrow_schema";
static const char ARRAY_NAME[] = "arrow_array";
static const char STREAM_NAME[] = "arrow_array_stream";

static PyObject *move_into_capsule(const void *value, size_t size, const char *name,
                                   PyCapsule_Destructor destroy)
{
    void *moved = malloc(size);
    if (moved == NULL)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(memcpy(moved, value, size), name, destroy);
    if (capsule == NULL)
        free(moved);
    return capsule;
}

static void destroy_schema(PyObject *capsule)
{
    struct ArrowSchema *schema = PyCapsule_GetPointer(capsule, SCHEMA_NAME);
    if (schema->release != NULL)
        schema->release(schema);
    free(schema);
}

static void destroy_array(PyObject *capsule)
{
    struct ArrowArray *array = PyCapsule_GetPointer(capsule, ARRAY_NAME);
    if (array->release != NULL)
        array->release(array);
    free(array);
}

static void destroy_stream(PyObject *capsule)
{
    struct ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, STREAM_NAME);
    if (stream->release != NULL)
        stream->release(stream);
    free(stream);
}

PyObject *schema_to_capsule(struct ArrowSchema *schema)
{
    PyObject *capsule = move_into_capsule(schema, sizeof *schema, SCHEMA_NAME, destroy_schema);
    if (capsule == NULL)
        schema->release(schema);
    return capsule;
}

PyObject *array_to_capsule(struct ArrowArray *array)
{
    PyObject *capsule = move_into_capsule(array, sizeof *array, ARRAY_NAME, destroy_array);
    if (capsule == NULL)
        array->release(array);
    return capsule;
}

PyObject *stream_to_capsule(struct ArrowArrayStream *stream)
{
    PyObject *capsule = move_into_capsule(stream, sizeof *stream, STREAM_NAME, destroy_stream);
    if (capsule == NULL)
        stream->release(stream);
    return capsule;
}

const struct ArrowSchema *schema_in_capsule(PyObject *capsule)
{
    return PyCapsule_GetPointer(capsule, SCHEMA_NAME);
}

const struct ArrowArray *array_in_capsule(PyObject *capsule)
{
    return PyCapsule_GetPointer(capsule, ARRAY_NAME);
}

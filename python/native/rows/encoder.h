/* Python's rows as the text that lines.h describes. */
#ifndef NATIVE_ROWS_ENCODER_H
#define NATIVE_ROWS_ENCODER_H

#include "../runtime.h"

PyObject *encode_rows(PyObject *module, PyObject *args);

#endif

/* The type OutputFile, which is the library's atomic file. */
#ifndef NATIVE_OUTPUT_FILE_H
#define NATIVE_OUTPUT_FILE_H

#include "runtime.h"

extern PyType_Spec OUTPUT_FILE_SPEC;

#endif

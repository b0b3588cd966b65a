/* The type Scan. */
#ifndef NATIVE_SCAN_H
#define NATIVE_SCAN_H

#include "runtime.h"

extern PyType_Spec SCAN_SPEC;

#endif

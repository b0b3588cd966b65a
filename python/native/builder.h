/* The type Builder. */
#ifndef NATIVE_BUILDER_H
#define NATIVE_BUILDER_H

#include "runtime.h"

extern PyType_Spec BUILDER_SPEC;

#endif

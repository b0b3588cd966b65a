/* The type Feed, which wraps a rowmill_feed. */
#ifndef NATIVE_FEED_H
#define NATIVE_FEED_H

#include "runtime.h"

extern PyType_Spec FEED_SPEC;

#endif

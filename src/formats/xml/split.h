/* Guesses where a row starts, so that several workers can parse one file. */
#ifndef FORMATS_XML_SPLIT_H
#define FORMATS_XML_SPLIT_H

#include "rowmill/common.h"

/* The adapter's `split`. */
size_t xml_split(const void *opaque_format, rowmill_text bytes, rowmill_text state);

#endif

/* Makes gap_match, which is inline vector code, available to files that are not kernels. */
#ifndef FORMATS_XML_READER_MATCH_GAP_KERNEL_H
#define FORMATS_XML_READER_MATCH_GAP_KERNEL_H

#include "adapter/predict.h"
#include "simd/kernel.h"

/* Returns the size of the known gap at `at`, or 0 if no edge of `state` matches there. */
KERNEL_DECLARE(size_t, xml_match_gap, (gap_state * state, const char *at));

#endif

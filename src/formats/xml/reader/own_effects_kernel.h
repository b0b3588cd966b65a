/* Applies the effects that only XML has, for pivoted elements, raw ones and mixed content. */
#ifndef FORMATS_XML_READER_OWN_EFFECTS_KERNEL_H
#define FORMATS_XML_READER_OWN_EFFECTS_KERNEL_H

#include "formats/xml/reader/types.h"
#include "formats/xml/tokenizer/tokenizer_kernel.h"

/* Applies the effects of the edge that matched at `gap`, from the one at which gap_apply halted.
 * Returns where the fast path goes on, or NULL for a miss. That is the start of the edge's value,
 * or its end if the last effect has read it. */
KERNEL_DECLARE(xml_position, xml_apply_own_effects,
               (xml_reader * reader, const gap_edge *edge, const gap_effect *first,
                const char *gap));

#endif

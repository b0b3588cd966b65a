/* The fast path, which reads rows by replaying the edges that the learner has recorded. */
#ifndef FORMATS_XML_READER_REPLAY_KERNEL_H
#define FORMATS_XML_READER_REPLAY_KERNEL_H

#include "formats/xml/reader/types.h"
#include "simd/kernel.h"

/* Reads the row whose start tag is the latest token and, with `and_siblings`, the rows that follow
 * it. Leaves the tokenizer before the first row that it did not read, and returns how many it
 * read. */
KERNEL_DECLARE(size_t, xml_replay_rows, (xml_reader * reader, gap_state *first, bool and_siblings));

#endif

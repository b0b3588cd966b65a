/* Dictionary encoding. It works on the finished text of a batch, so a row that was filtered or
 * aborted cannot leave a value in a dictionary. */
#ifndef TABLE_BATCH_DICTIONARY_H
#define TABLE_BATCH_DICTIONARY_H

#include "table/batch/batch.h"

/* Both return false if memory runs out. */

/* For dictionary="auto": marks each text column whose values so far repeat often enough. */
ROWMILL_MUST_CHECK bool builder_choose_dictionaries(rowmill_builder *builder);

/* Replaces the column's text by indices into a dictionary of its distinct values. */
ROWMILL_MUST_CHECK bool batch_column_encode_dictionary(batch_column *text,
                                                       slab_allocator *allocator);

#endif

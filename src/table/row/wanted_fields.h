/* Telling an adapter when it may skip the rest of a record. */
#ifndef TABLE_ROW_WANTED_FIELDS_H
#define TABLE_ROW_WANTED_FIELDS_H

#include "rowmill/builder.h"

/* Returns false if no further field can change what becomes of the open row, provided that none is
 * put twice. If it is in doubt, it returns true. */
bool builder_wants_more_fields(const rowmill_builder *builder);

#endif

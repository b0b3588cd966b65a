/* Tells whether a key that a row has twice has the same value both times. */
#ifndef TABLE_COLUMN_FINGERPRINT_H
#define TABLE_COLUMN_FINGERPRINT_H

#include "table/column/column.h"

/* Returns a hash of the column's open entry, and of everything inside it. The entry must be
 * complete. Null members do not count, so the hash stays the same when a struct gains members. */
uint64_t column_fingerprint(const column *field);

#endif

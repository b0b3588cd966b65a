/* What a scan knows of a field beyond its Arrow type. The writers find it among the `flags` of the
 * field's ArrowSchema, far above those that Arrow defines. */
#ifndef WRITE_FIELD_FLAGS_H
#define WRITE_FIELD_FLAGS_H

#include <stdint.h>

/* The user has chosen its type. */
#define FLAG_IS_DECLARED ((int64_t)1 << 32)

/* It is a struct, and some row has it with only null members. */
#define FLAG_HAS_EMPTY_ROWS ((int64_t)1 << 33)

#endif

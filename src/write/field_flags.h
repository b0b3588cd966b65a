/* What a scan knows of a field beyond its Arrow type. The writers find it among the `flags` of the
 * field's ArrowSchema, far above those that Arrow defines. */
#ifndef WRITE_FIELD_FLAGS_H
#define WRITE_FIELD_FLAGS_H

#include <stdint.h>

/* The user has chosen its type. */
#define FLAG_IS_DECLARED ((int64_t)1 << 32)

#endif

/* Declared types to and from the schemas of the Arrow C data interface. */
#ifndef PLAN_ARROW_TYPES_H
#define PLAN_ARROW_TYPES_H

#include "plan/declared.h"

/* Gives the type of a column that is declared with this field's type. A type that rowmill cannot
 * read into is a plan error. All that `type` points to goes into `memory`. */
ROWMILL_MUST_CHECK rowmill_status arrow_import_type(const struct ArrowSchema *field, arena *memory,
                                                    declared_type *type, rowmill_error *error);

/* The same for a whole schema, which must be a struct. An error names its column. */
ROWMILL_MUST_CHECK rowmill_status arrow_import_schema(const struct ArrowSchema *schema,
                                                      arena *memory, declared_type *row,
                                                      rowmill_error *error);

/* Makes a field for the caller to release. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool arrow_export_type(const declared_type *type, struct ArrowSchema *field);

#endif

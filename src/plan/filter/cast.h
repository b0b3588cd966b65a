/* Turning an operand into a value for a column, or into another type. */
#ifndef PLAN_FILTER_CAST_H
#define PLAN_FILTER_CAST_H

#include "plan/filter/operand.h"

/* Accepts the plain types of `types` except binary, and SQL's names for them. */
bool cast_type_from_name(rowmill_text name, value_type *type);

/* An operand that is not a value gives null. A time of day is printed into `spare`. */
rowmill_value operand_to_value(const operand *value, char spare[PRINT_CAPACITY]);

/* Converts a value to any type but string, reading text in the spelling `written`. The result is
 * null if the type cannot hold the value, except that a timestamp gives its date. */
operand operand_cast(operand value, value_type type, const spelling *written);

#endif

/* Type inference. Evidence sums up the values of a column, and joining it is commutative,
 * associative and idempotent: so the type does not depend on how the input was cut. */
#ifndef VALUE_EVIDENCE_H
#define VALUE_EVIDENCE_H

#include "value/convert.h"

/* Zeroed, it has seen nothing. Plain bytes without padding, so that it can be compared and sent. */
typedef struct {
    uint32_t facts;
    uint16_t ruled_out;
    uint8_t integer_digits;
    uint8_t scale;
} evidence;

/* Each returns whether the evidence changed. Blank text teaches nothing. */
bool evidence_observe(evidence *seen, rowmill_text text, text_kind kind, const spelling *written);
bool evidence_observe_value(evidence *seen, const rowmill_value *value);
bool evidence_observe_string(evidence *seen); /* Text that stays text, whatever it looks like. */
bool evidence_join(evidence *seen, const evidence *other);

bool evidence_is_empty(const evidence *seen);

/* The narrowest type that holds every value without loss; string if there is none or no value. */
value_type evidence_type(const evidence *seen);

/* Whether the type is string and no further value can change that. */
bool evidence_is_settled_string(const evidence *seen);

/* Narrows `written` to the spellings that fit the values, ignoring those that fit none. value_read
 * then reads every observed value as evidence_type(). */
void evidence_narrow_spelling(const evidence *seen, spelling *written);

/* If the type is string only because two spellings fit: why, and the option that decides. */
const char *evidence_doubt(const evidence *seen);

/* Whether values stored under `before`, which is not of type string, become through value_cast
 * exactly what their text would give under `after`, a later state of the same evidence. */
bool evidence_keeps_values(const evidence *before, const evidence *after);

#endif

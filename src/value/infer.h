/* Type inference. Evidence sums up the values of a column, and joining it is commutative,
 * associative and idempotent: so the type does not depend on how the input was cut. */
#ifndef VALUE_INFER_H
#define VALUE_INFER_H

#include "value/convert.h"

enum { SAW_TEXT = 1, SAW_BOOL = 2, SAW_NUMBER = 4, SAW_TIME = 8 };

enum {
    NUMBERS_DIFFER = 1, /* Both spellings fit so far, and disagree on some value. */
    DATES_DIFFER = 2,
    COMMA_PROVEN = 4, /* Some value can hardly be anything but a number with a decimal comma. */
    FORMAT_MISSED = 8 /* Some value follows neither date_format nor timestamp_format. */
};

enum {
    TIME_NAIVE = 1,
    TIME_ZONED = 2,
    TIME_HAS_CLOCK = 4,
    TIME_NEEDS_NANO = 8,
    TIME_BEYOND_NANO = 16,
    TIME_BEYOND_MICRO = 32
};

enum { NO_INT64 = 1, NO_FLOAT64 = 2 };
enum { TOO_MANY_DIGITS = MAX_DECIMAL_DIGITS + 1 };

typedef struct {
    uint8_t facts;          /* NO_INT64, NO_FLOAT64 */
    uint8_t integer_digits; /* Both are TOO_MANY_DIGITS once no decimal can hold the values. */
    uint8_t scale;
} number_evidence;

/* Zeroed, it has seen nothing. Plain bytes without padding, so that it can be compared and sent.
 * Its members are for this folder alone. */
typedef struct {
    uint8_t families;  /* SAW_TEXT... */
    uint8_t ruled_out; /* Spellings, each by a value that fits the other of its pair. */
    uint8_t facts;     /* NUMBERS_DIFFER... */
    uint8_t times;     /* TIME_NAIVE..., in the built-in spellings and by the formats. */
    uint8_t formatted_times;
    number_evidence numbers[2]; /* With a point, and with a comma. */
} evidence;

/* Each returns whether the evidence changed. Blank text teaches nothing, unless it is a
 * TEXT_STRING. `written->ruled_out` plays no part. */
bool evidence_observe(evidence *seen, rowmill_text text, text_kind kind, const spelling *written);
bool evidence_observe_value(evidence *seen, const rowmill_value *value);
bool evidence_observe_string(evidence *seen); /* Text that stays text, whatever it looks like. */
bool evidence_join(evidence *seen, const evidence *other);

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

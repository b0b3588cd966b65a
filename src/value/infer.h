/* Type inference. Evidence is a small summary of a column's values, from which its type follows:
 *
 *     value -> evidence of one value -> evidence_join -> evidence_type
 *
 * Joining is commutative, associative and idempotent. So workers can gather evidence separately,
 * and the type does not depend on how the input was split among them. */
#ifndef VALUE_INFER_H
#define VALUE_INFER_H

#include "value/convert.h"

/* The families of values that a column has had. */
enum { SAW_TEXT = 1, SAW_BOOL = 2, SAW_NUMBER = 4, SAW_TIME = 8 };

/* Facts about a column's spellings. */
enum {
    NUMBERS_DIFFER = 1, /* Both number spellings fit so far, and they disagree on some value. */
    DATES_DIFFER = 2,   /* The same holds for day-first and month-first dates. */
    COMMA_PROVEN = 4,   /* Some value is almost certainly a number with a decimal comma. */
    FORMAT_MISSED = 8,  /* Some value follows neither date_format nor timestamp_format. */
    FLOAT_PROVEN = 16,  /* Some number has decimal places or a signed exponent, or is in JSON. */
    MAY_BE_CODES = 32,  /* No number proves that, and some value looks like 46090E103. */
    SAW_NAN = 64        /* Under `clean`, some value is NaN. It belongs to no family. */
};

/* The truth values that a column has had. A word that cannot be a code counts as both. */
enum { SAW_FALSE = 1, SAW_TRUE = 2 };

/* What the other columns of a table say of its spellings. A zeroed struct says nothing. */
typedef struct {
    uint8_t ruled_out;
    uint8_t date_marks; /* What it says of dates holds only for those with these marks. */
} spelling_hint;

/* Facts that hold for at least one of a column's dates and timestamps. */
enum {
    TIME_NAIVE = 1, /* It has no zone. */
    TIME_ZONED = 2,
    TIME_HAS_CLOCK = 4,
    TIME_NEEDS_NANO = 8,   /* It has digits below a microsecond. */
    TIME_BEYOND_NANO = 16, /* It is outside the range of timestamp[ns]. */
    TIME_BEYOND_MICRO = 32 /* It is outside the range of timestamp[us]. */
};

/* Each says that some number does not fit that type without loss. */
enum { NO_INT64 = 1, NO_FLOAT64 = 2 };
enum { TOO_MANY_DIGITS = MAX_DECIMAL_DIGITS + 1 };

typedef struct {
    uint8_t facts;          /* NO_INT64, NO_FLOAT64 */
    uint8_t integer_digits; /* The most digits seen before the decimal mark. */
    uint8_t scale; /* The most after it. Both become TOO_MANY_DIGITS if no decimal type fits. */
} number_evidence;

/* A zeroed struct has seen no values. It consists of plain bytes without padding, so that it can be
 * compared and serialized as it is. Only this folder may use its members. */
typedef struct {
    uint8_t families;  /* SAW_TEXT... */
    uint8_t ruled_out; /* The spellings that failed on a value that the opposite spelling fits. */
    uint8_t facts;     /* NUMBERS_DIFFER... */
    uint8_t times;     /* TIME_NAIVE..., for the values as read in the built-in spellings. */
    uint8_t formatted_times;    /* The same, for the values as read by the user's formats. */
    number_evidence numbers[2]; /* The numbers as read with a decimal point, and with a comma. */

    /* A hash of the value that shows thousands separators, such as 101,205,330. It is all zeros if
     * there is none or it does not matter, and all ones if there are several. */
    uint8_t grouping[4];

    uint8_t unit;       /* See clean.h. Values that differ in this make the column text. */
    uint8_t truths;     /* SAW_FALSE, SAW_TRUE */
    uint8_t date_marks; /* The date_mark bits of its dates. */
    spelling_hint hint; /* It decides only for as long as the column's own values are ambiguous. */

    /* What the options ask for. A join keeps these three as they are. */
    value_type start;
    bool has_start;
    bool prefers_decimals;
    bool misses_start; /* Some value does not fit a `start` that is never inferred. */
} evidence;

/* Returns the evidence of a column without values. Its type is `start`, unless that is NULL, until
 * values widen it. With `prefers_decimals`, a decimal takes the place of float64 where it can. */
evidence evidence_new(const value_type *start, bool prefers_decimals);

/* Each of these adds to the evidence, and returns whether it changed. Blank text adds nothing,
 * unless it is a TEXT_STRING or TEXT_SOURCE. `written->ruled_out` is ignored, unless it is the
 * spelling of one file among several. The evidence then describes the value as read in that
 * spelling, and rules out none for the values of other files. */
bool evidence_observe(evidence *seen, rowmill_text text, text_kind kind, const spelling *written);
bool evidence_observe_value(evidence *seen, const rowmill_value *value);
/* Adds text that must stay text, whatever it looks like. */
bool evidence_observe_string(evidence *seen);
bool evidence_join(evidence *seen, const evidence *other);

/* Adds what the values of one column say of their table's spellings. */
void evidence_add_to_hint(const evidence *seen, spelling_hint *hint);

/* Lets the hint decide if the column's own values are ambiguous. Returns whether that is news. */
bool evidence_take_hint(evidence *seen, spelling_hint hint);

/* Returns whether the column is read in the spelling of its hint. */
bool evidence_follows_hint(const evidence *seen);

/* Returns the narrowest type that holds every value without loss. That is string if no other type
 * does, or if there are no values. */
value_type evidence_type(const evidence *seen);

/* Returns whether no value has been seen, apart from blanks and the words for a missing one. */
bool evidence_is_empty(const evidence *seen);

/* For the evidence of one value: whether it is a number that is text on purpose, such as 00420. */
bool evidence_is_code(const evidence *seen);

/* Returns whether one value is blank, or of the same family as the values of a column. */
bool evidence_is_akin(const evidence *one, const evidence *seen);

/* Returns whether some value is a date or timestamp in a built-in spelling. */
bool evidence_has_times(const evidence *seen);

/* Returns whether the type is string, and no further value can change that. */
bool evidence_is_final_string(const evidence *seen);

/* Returns whether the type is string only because values such as 8,78 may be lists. */
bool evidence_needs_decimal_comma(const evidence *seen);

/* Narrows `written` to the spellings that fit the values. If the values contradict both spellings
 * of a pair, neither is ruled out. Afterwards value_read can read every observed value as
 * evidence_type(). */
void evidence_narrow_spelling(const evidence *seen, spelling *written);

/* Returns whether the type is a date or timestamp because all values follow the user's formats. */
bool evidence_follows_format(const evidence *seen);

/* If all values can be read as numbers, this returns the most digits that one has before its
 * decimal mark, and at least 1. Otherwise it returns 0. */
unsigned evidence_integer_digits(const evidence *seen);

/* Returns whether the values are read as numbers with thousands separators, although only one of
 * them shows that, and no option says so. */
bool evidence_has_lone_grouping(const evidence *seen);

/* Returns whether another value with thousands separators could change that answer. */
bool evidence_may_doubt_grouping(const evidence *seen, const spelling *written);

/* If the type is string only because the values can be read in two ways, this returns a message
 * that says so and names the option that decides. Otherwise it returns NULL. */
const char *evidence_ambiguity(const evidence *seen);

/* Returns whether values that were stored under `before` can be converted by value_cast, with
 * exactly the result that reading their text under `after` would give. `after` is a later state of
 * the same evidence, and the type of `before` must not be string. */
bool evidence_keeps_values(const evidence *before, const evidence *after);

#endif

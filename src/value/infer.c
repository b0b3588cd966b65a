#include "value/infer.h"

#include <float.h>
#include <math.h>

#include "base/text.h"
#include "value/datetime.h"
#include "value/float.h"
#include "value/strptime.h"

_Static_assert(_Alignof(evidence) == 1, "evidence has no padding");

static const value_type STRING = {.id = TYPE_STRING};

/* The evidence of a number that neither an integer nor a decimal can hold. */
static const number_evidence ONLY_FLOAT = {NO_INT64, TOO_MANY_DIGITS, TOO_MANY_DIGITS};

/* Joining. Facts that can no longer affect the type are dropped, so that further facts of that kind
 * do not count as a change. */

static number_evidence join_numbers(number_evidence a, number_evidence b)
{
    number_evidence both = {a.facts | b.facts, MAX(a.integer_digits, b.integer_digits),
                            MAX(a.scale, b.scale)};
    if (both.integer_digits + both.scale > MAX_DECIMAL_DIGITS)
        both.integer_digits = both.scale = TOO_MANY_DIGITS;
    return both;
}

#define SEVERAL_GROUPINGS UINT32_MAX

static uint32_t grouping_of(const evidence *seen)
{
    uint32_t hash = 0;
    memcpy(&hash, seen->grouping, sizeof hash);
    return hash;
}

static void join_groupings(uint32_t a, uint32_t b, evidence *both)
{
    uint32_t hash = a == 0 || b == 0 || a == b ? a | b : SEVERAL_GROUPINGS;
    memcpy(both->grouping, &hash, sizeof hash);
}

bool evidence_join(evidence *seen, const evidence *other)
{
    evidence both = {.families = seen->families | other->families,
                     .ruled_out = seen->ruled_out | other->ruled_out,
                     .facts = seen->facts | other->facts,
                     .times = seen->times | other->times,
                     .start = seen->start,
                     .has_start = seen->has_start,
                     .prefers_decimals = seen->prefers_decimals,
                     .misses_start = seen->misses_start || other->misses_start,
                     .unit = MAX(seen->unit, other->unit),
                     .truths = seen->truths | other->truths,
                     .date_marks = seen->date_marks | other->date_marks,
                     .hint = {seen->hint.ruled_out | other->hint.ruled_out,
                              seen->hint.date_marks | other->hint.date_marks}};
    if (seen->unit != NO_UNIT && other->unit != NO_UNIT && seen->unit != other->unit)
        both.families |= SAW_TEXT;
    if (!(both.ruled_out & SPELLED_POINT))
        both.numbers[0] = join_numbers(seen->numbers[0], other->numbers[0]);
    if (!(both.ruled_out & SPELLED_COMMA))
        both.numbers[1] = join_numbers(seen->numbers[1], other->numbers[1]);
    if (both.ruled_out & NUMBER_SPELLINGS)
        both.facts &= (uint8_t)~NUMBERS_DIFFER;
    if (both.ruled_out & ORDER_SPELLINGS)
        both.facts &= (uint8_t)~DATES_DIFFER;
    if (both.facts & FLOAT_PROVEN)
        both.facts &= (uint8_t)~MAY_BE_CODES;
    else
        join_groupings(grouping_of(seen), grouping_of(other), &both);
    if (!(both.facts & FORMAT_MISSED))
        both.formatted_times = seen->formatted_times | other->formatted_times;
    bool changed = memcmp(seen, &both, sizeof both) != 0;
    *seen = both;
    return changed;
}

evidence evidence_new(const value_type *start, bool prefers_decimals)
{
    evidence seen = {.prefers_decimals = prefers_decimals};
    if (start != NULL && type_has_offsets(*start)) {
        evidence_observe_string(&seen);
    } else if (start != NULL) {
        seen.start = *start;
        seen.has_start = true;
    }
    return seen;
}

/* The evidence of one value. */

/* Whether only trying a value shows that it fits the start, because no other fact is that fine. */
static bool must_try_start(const evidence *seen)
{
    value_type start = seen->start;
    return seen->has_start && !seen->misses_start &&
           ((start.id >= TYPE_INT8 && start.id <= TYPE_UINT64 && start.id != TYPE_INT64) ||
            start.id == TYPE_TIME || (start.id == TYPE_TIMESTAMP && start.unit < UNIT_MICRO));
}

static uint8_t clamp_digits(int64_t count)
{
    return (uint8_t)(count < 0 ? 0 : MIN(count, TOO_MANY_DIGITS));
}

static int count_digits(__uint128_t magnitude)
{
    unsigned count = 0;
    while (count < MAX_DECIMAL_DIGITS && magnitude >= (__uint128_t)wide_power(count))
        count++;
    return (int)count;
}

static uint8_t integer_facts(__int128_t value)
{
    return (uint8_t)((value != (int64_t)value ? NO_INT64 : 0) |
                     (wide_magnitude(value) > MAX_EXACT_INTEGER ? NO_FLOAT64 : 0));
}

/* `known` is the column's evidence so far. If it already rules out float64, the test for that type,
 * which can be slow, is skipped. */
static number_evidence evidence_of_numeral(const numeral *number, number_evidence known)
{
    int64_t integer_digits = number->digit_count + number->exponent;
    number_evidence one = {0, clamp_digits(integer_digits), clamp_digits(number->scale)};
    __int128_t integer = 0;
    if (!number->integral) {
        bool fits = (known.facts & NO_FLOAT64) || numeral_fits_float64(number);
        one.facts = fits ? NO_INT64 : NO_INT64 | NO_FLOAT64;
    } else if (number->negative && number->digit_count == 0) {
        one.facts = NO_INT64;
    } else if (integer_digits > SAFE_DIGITS) {
        one.facts =
            numeral_to_scaled(number, 0, &integer) ? integer_facts(integer) : NO_INT64 | NO_FLOAT64;
    }
    return one;
}

/* A double may share a decimal column only if it has a short decimal form. */
static number_evidence evidence_of_float64(double value)
{
    double magnitude = fabs(value);
    for (int scale = 0; scale <= MAX_EXACT_POWER; scale++) {
        double scaled = magnitude * FLOAT_POWERS[scale];
        if (!(scaled < FLOAT_POWERS[SAFE_DIGITS]))
            break;
        int64_t digits = (int64_t)(2 * scaled + 1) / 2;
        if ((double)digits / FLOAT_POWERS[scale] == magnitude)
            return (number_evidence){
                NO_INT64, clamp_digits(count_digits((__uint128_t)digits) - scale), (uint8_t)scale};
    }
    return ONLY_FLOAT;
}

static number_evidence evidence_of_number_value(const rowmill_value *value)
{
    if (value->kind == ROWMILL_FLOAT64)
        return evidence_of_float64(value->as.float64);
    if (value->kind == ROWMILL_INT64)
        return (number_evidence){integer_facts(value->as.int64),
                                 clamp_digits(count_digits(wide_magnitude(value->as.int64))), 0};
    int digits = count_digits(wide_magnitude(value_decimal_digits(value)));
    return (number_evidence){NO_INT64 | NO_FLOAT64, clamp_digits(digits - value->as.decimal.scale),
                             clamp_digits(value->as.decimal.scale)};
}

static bool is_beyond(const datetime *when, int64_t units_per_second, int32_t units)
{
    __int128_t count = (__int128_t)when->seconds * units_per_second + units;
    return count != (int64_t)count;
}

static uint8_t evidence_of_datetime(const datetime *when)
{
    return (uint8_t)((when->zoned ? TIME_ZONED : TIME_NAIVE) |
                     (when->has_clock ? TIME_HAS_CLOCK : 0) |
                     (when->nanoseconds % 1000 != 0 ? TIME_NEEDS_NANO : 0) |
                     (is_beyond(when, 1000000000, when->nanoseconds) ? TIME_BEYOND_NANO : 0) |
                     (is_beyond(when, 1000000, when->nanoseconds / 1000) ? TIME_BEYOND_MICRO : 0));
}

/* Notes what makes a value more or less likely to be a number at all, and not a code or a list. */
static void observe_doubts(const number_readings *number, const spelling *written, evidence *one)
{
    const numeral *read = &number->as[number->fits == SPELLED_COMMA];
    one->facts |= (read->proves_float ? FLOAT_PROVEN : 0) | (read->may_be_code ? MAY_BE_CODES : 0);
    if (!read->grouped || number->differ || written->decimal_mark != 0 ||
        written->thousands[0] != '\0')
        return;
    if (read->spaced || number->is_cleaned) {
        join_groupings(SEVERAL_GROUPINGS, 0, one);
        return;
    }
    /* The modulus is a prime, and leaves out the two hashes that have another meaning. */
    uint64_t mixed = read->digits * 64 + (uint64_t)read->exponent * 2 + read->negative;
    join_groupings((uint32_t)(mixed % (SEVERAL_GROUPINGS - 4)) + 1, 0, one);
}

static bool observe_as_number(rowmill_text text, const spelling *written, const evidence *seen,
                              evidence *one)
{
    number_readings number;
    if (!number_read(text, written, &number))
        return false;
    one->families = SAW_NUMBER;
    one->ruled_out = (uint8_t)(NUMBER_SPELLINGS & ~number.fits);
    one->facts |= (number.differ ? NUMBERS_DIFFER : 0) | (number.proves_comma ? COMMA_PROVEN : 0);
    one->unit = number.unit;
    observe_doubts(&number, written, one);
    for (unsigned i = 0; i < COUNT_OF(number.as); i++) {
        if (!(number.fits & ((unsigned)SPELLED_POINT << i)))
            continue;
        one->numbers[i] = evidence_of_numeral(&number.as[i], seen->numbers[i]);
        one->families |= number.as[i].code_like ? SAW_TEXT : 0;
    }
    return true;
}

static bool observe_as_datetime(rowmill_text text, const spelling *written, bool iso_only,
                                evidence *one)
{
    datetime_readings readings;
    if (!datetime_read(text, written, &readings) || (iso_only && !readings.iso))
        return false;
    one->families = SAW_TIME;
    one->ruled_out = (uint8_t)(ORDER_SPELLINGS & ~readings.fits);
    one->facts |= readings.differ ? DATES_DIFFER : 0;
    one->date_marks = readings.mark;
    if (readings.fits & SPELLED_DAY_FIRST)
        one->times = evidence_of_datetime(&readings.as[0]);
    if (readings.fits == SPELLED_MONTH_FIRST || readings.differ)
        one->times |= evidence_of_datetime(&readings.as[1]);
    return true;
}

static void observe_as_word(rowmill_text text, text_kind kind, const spelling *written,
                            evidence *one)
{
    bool_word word = {0};
    double infinity = 0;
    if (value_read_bool(text, &word.truth) || (written->is_clean && clean_read_bool(text, &word))) {
        one->families = SAW_BOOL;
        one->unit = word.unit;
        one->truths = !word.may_be_code ? SAW_FALSE | SAW_TRUE : word.truth ? SAW_TRUE : SAW_FALSE;
    } else if ((written->is_clean || kind == TEXT_NUMBER) &&
               value_read_non_finite(text, &infinity)) {
        one->families = SAW_NUMBER;
        one->facts |= FLOAT_PROVEN;
        one->numbers[0] = one->numbers[1] = ONLY_FLOAT;
    }
}

static void observe_as_formatted(rowmill_text text, text_kind kind, const spelling *written,
                                 evidence *one)
{
    time_unit unit = UNIT_SECOND;
    bool is_epoch = format_is_epoch(written->timestamp_format, &unit);
    datetime when;
    spelling only_epoch = {.timestamp_format = written->timestamp_format};
    if ((kind == TEXT_NUMBER && !is_epoch) || kind == TEXT_BOOL ||
        !datetime_read_formatted(text, kind == TEXT_NUMBER ? &only_epoch : written, &when))
        return;
    one->facts = 0;
    one->formatted_times = evidence_of_datetime(&when);
    if (is_epoch && unit == UNIT_NANO && when.zoned)
        one->formatted_times |= TIME_NEEDS_NANO;
}

static evidence evidence_of_text(rowmill_text text, text_kind kind, const spelling *written,
                                 const evidence *seen)
{
    static const spelling AS_IN_JSON = {.decimal_mark = '.'};
    evidence one = {.families = SAW_TEXT, .facts = FORMAT_MISSED};
    if (!(seen->facts & FORMAT_MISSED))
        observe_as_formatted(text, kind, written, &one);
    if (kind == TEXT_STRING)
        observe_as_datetime(text, written, true, &one);
    else if (!observe_as_number(text, kind == TEXT_NUMBER ? &AS_IN_JSON : written, seen, &one) &&
             !observe_as_datetime(text, written, false, &one))
        observe_as_word(text, kind, written, &one);
    if (kind == TEXT_NUMBER)
        one.facts |= FLOAT_PROVEN;
    return one;
}

/* Reduces the evidence of one value to its reading in the spelling of its file. A value that does
 * not fit that is text. So is one that needs a decimal comma or an order of day and month, if its
 * file has settled on neither. */
static void read_as_in_file(evidence *one, const spelling *written)
{
    unsigned by_file = written->ruled_out;
    if (one->families & SAW_TIME) {
        one->families |= one->ruled_out & ~by_file ? SAW_TEXT : 0;
        if (by_file & ORDER_SPELLINGS)
            one->facts &= (uint8_t)~DATES_DIFFER;
        one->ruled_out = 0;
    } else if ((one->families & SAW_NUMBER) &&
               number_spellings_allowed(written) == NUMBER_SPELLINGS) {
        bool has_comma = by_file & SPELLED_POINT;
        one->families |=
            one->ruled_out & (has_comma ? SPELLED_COMMA : SPELLED_POINT) ? SAW_TEXT : 0;
        one->numbers[0] = one->numbers[1] = one->numbers[has_comma];
        one->facts &= (uint8_t) ~(COMMA_PROVEN | (by_file & NUMBER_SPELLINGS ? NUMBERS_DIFFER : 0));
        one->ruled_out = 0;
    }
}

bool evidence_observe(evidence *seen, rowmill_text text, text_kind kind, const spelling *written)
{
    rowmill_text trimmed = text_trim(text);
    if (written->is_clean && kind != TEXT_SOURCE) {
        clean_change change = trimmed.size == 0 ? CLEANED_MISSING : clean_find_missing(trimmed);
        if (change != NOT_CLEANED)
            return change == CLEANED_NAN &&
                   evidence_join(seen, &(evidence){.facts = SAW_NAN | FLOAT_PROVEN});
    }
    if (kind == TEXT_SOURCE ||
        (kind == TEXT_STRING && (text.size == 0 || trimmed.size < text.size)))
        return evidence_observe_string(seen);
    if (trimmed.size == 0)
        return false;
    evidence one = evidence_of_text(trimmed, kind, written, seen);
    if (written->scope != WHOLE_COLUMN)
        read_as_in_file(&one, written);
    scalar read;
    one.misses_start =
        must_try_start(seen) && value_read(trimmed, seen->start, written, &read) != READ_OK;
    return evidence_join(seen, &one);
}

bool evidence_observe_string(evidence *seen)
{
    return evidence_join(
        seen,
        &(evidence){.families = SAW_TEXT, .facts = FORMAT_MISSED, .misses_start = seen->has_start});
}

bool evidence_observe_value(evidence *seen, const rowmill_value *value)
{
    scalar cast;
    evidence one = {.facts = FORMAT_MISSED};
    one.misses_start = must_try_start(seen) && !value_cast(value, seen->start, &cast);
    switch (value->kind) {
    case ROWMILL_NULL:
        return false;
    case ROWMILL_TEXT:
        return evidence_observe_string(seen);
    case ROWMILL_BOOL:
        one.families = SAW_BOOL;
        one.truths = SAW_FALSE | SAW_TRUE;
        break;
    case ROWMILL_DATE:
    case ROWMILL_TIMESTAMP: {
        datetime when = datetime_from_value(value);
        one.families = SAW_TIME;
        one.times = evidence_of_datetime(&when);
        break;
    }
    default:
        one.families = SAW_NUMBER;
        one.facts |= FLOAT_PROVEN;
        one.numbers[0] = one.numbers[1] = evidence_of_number_value(value);
    }
    return evidence_join(seen, &one);
}

/* Deriving the type and the spelling from the evidence. */

static value_type widest_decimal(number_evidence numbers, int least_scale)
{
    int scale = MAX(numbers.scale, least_scale);
    if (numbers.integer_digits + scale > MAX_DECIMAL_DIGITS)
        return STRING;
    return (value_type){
        .id = TYPE_DECIMAL, .precision = MAX_DECIMAL_DIGITS, .scale = (uint8_t)scale};
}

static value_type type_of_numbers(number_evidence numbers, bool prefers_decimals)
{
    if (!(numbers.facts & NO_INT64))
        return (value_type){.id = TYPE_INT64};
    value_type decimal = widest_decimal(numbers, 0);
    if ((numbers.facts & NO_FLOAT64) || (prefers_decimals && decimal.id == TYPE_DECIMAL))
        return decimal;
    return (value_type){.id = TYPE_FLOAT64};
}

static value_type widen_float(value_type start, number_evidence numbers)
{
    /* The decimal places of the floats in earlier files are unknown, so it leaves room for many. */
    enum { FLOAT64_PLACES = 17 };
    if (numbers.facts & NO_FLOAT64)
        return widest_decimal(numbers,
                              MIN(FLOAT64_PLACES, MAX_DECIMAL_DIGITS - numbers.integer_digits));
    return numbers.integer_digits + numbers.scale <= FLT_DIG ? start
                                                             : (value_type){.id = TYPE_FLOAT64};
}

/* Returns the narrowest type that holds both the numbers and the values of the start. */
static value_type widen_for_numbers(const evidence *seen, number_evidence numbers)
{
    value_type start = seen->start;
    if (start.id == TYPE_FLOAT32 || start.id == TYPE_FLOAT64)
        return widen_float(start, numbers);
    if (start.id == TYPE_DECIMAL)
        return numbers.scale <= start.scale &&
                       numbers.integer_digits <= start.precision - start.scale
                   ? start
                   : widest_decimal(numbers, start.scale);
    if (start.id < TYPE_INT8 || start.id > TYPE_UINT64)
        return STRING;
    value_type type = type_of_numbers(numbers, seen->prefers_decimals);
    if (must_try_start(seen) && type.id != TYPE_FLOAT64 && numbers.scale == 0)
        return start;
    return start.id == TYPE_UINT64 ? widest_decimal(numbers, 0) : type;
}

static value_type type_of_times(uint8_t times)
{
    bool needs_nano = times & TIME_NEEDS_NANO;
    if (!(times & TIME_HAS_CLOCK))
        return (value_type){.id = TYPE_DATE};
    if (((times & TIME_NAIVE) && (times & TIME_ZONED)) ||
        (times & (needs_nano ? TIME_BEYOND_NANO : TIME_BEYOND_MICRO)))
        return STRING;
    return (value_type){.id = TYPE_TIMESTAMP,
                        .unit = needs_nano ? UNIT_NANO : UNIT_MICRO,
                        .utc = times & TIME_ZONED};
}

/* Returns the narrowest type that holds both the times and the values of any start. */
static value_type widen_for_times(const evidence *seen, uint8_t times)
{
    value_type start = seen->start;
    if (!seen->has_start)
        return type_of_times(times);
    if (start.id != TYPE_DATE && start.id != TYPE_TIMESTAMP)
        return STRING;
    value_type type = type_of_times((uint8_t)(times | (start.utc ? TIME_ZONED : TIME_NAIVE) |
                                              (start.id == TYPE_TIMESTAMP ? TIME_HAS_CLOCK : 0) |
                                              (start.unit == UNIT_NANO ? TIME_NEEDS_NANO : 0)));
    return must_try_start(seen) && type.id == TYPE_TIMESTAMP ? start : type;
}

bool evidence_follows_format(const evidence *seen)
{
    return seen->formatted_times != 0 && type_of_times(seen->formatted_times).id != TYPE_STRING;
}

/* Returns the type under a spelling that still fits, even if that spelling is not known to be the
 * right one. */
static value_type possible_type(const evidence *seen)
{
    if (seen->has_start && !(seen->facts & SAW_NAN) &&
        (seen->families == 0 || (seen->start.id == TYPE_TIME && !seen->misses_start)))
        return seen->start;
    if (evidence_follows_format(seen))
        return widen_for_times(seen, seen->formatted_times);
    if (seen->families == SAW_BOOL && (!seen->has_start || seen->start.id == TYPE_BOOL))
        return (value_type){.id = TYPE_BOOL};
    if (seen->families == SAW_TIME && (~seen->ruled_out & ORDER_SPELLINGS))
        return widen_for_times(seen, seen->times);
    bool has_nan = seen->facts & SAW_NAN;
    bool are_numbers = seen->families == SAW_NUMBER || (seen->families == 0 && has_nan);
    value_type type = STRING;
    for (unsigned i = 0; are_numbers && i < COUNT_OF(seen->numbers); i++) {
        if (type.id != TYPE_STRING || (seen->ruled_out & ((unsigned)SPELLED_POINT << i)))
            continue;
        number_evidence numbers =
            has_nan ? join_numbers(seen->numbers[i], ONLY_FLOAT) : seen->numbers[i];
        type = seen->has_start ? widen_for_numbers(seen, numbers)
                               : type_of_numbers(numbers, seen->prefers_decimals);
    }
    return type;
}

static bool has_unproven_comma(const evidence *seen)
{
    return (seen->ruled_out & SPELLED_POINT) && !(seen->facts & COMMA_PROVEN);
}

bool evidence_is_empty(const evidence *seen)
{
    return seen->families == 0;
}

bool evidence_is_code(const evidence *seen)
{
    return seen->families == (SAW_NUMBER | SAW_TEXT);
}

bool evidence_is_akin(const evidence *one, const evidence *seen)
{
    return (one->families & ~seen->families) == 0 && !evidence_is_final_string(one);
}

bool evidence_has_times(const evidence *seen)
{
    return (seen->families & SAW_TIME) != 0;
}

/* If the values contradict both spellings of a pair, neither is ruled out, and each value is read
 * on its own. */
static uint8_t unless_all(unsigned ruled_out, unsigned spellings)
{
    return (uint8_t)((ruled_out & spellings) == spellings ? 0 : ruled_out & spellings);
}

/* Returns the spelling that only the hint rules out, or 0. */
static uint8_t ruled_out_by_hint(const evidence *seen)
{
    if (seen->facts & NUMBERS_DIFFER)
        return unless_all(seen->hint.ruled_out, NUMBER_SPELLINGS);
    bool has_other_marks = seen->date_marks & ~seen->hint.date_marks;
    return (seen->facts & DATES_DIFFER) && !has_other_marks
               ? unless_all(seen->hint.ruled_out, ORDER_SPELLINGS)
               : 0;
}

bool evidence_follows_hint(const evidence *seen)
{
    return ruled_out_by_hint(seen) != 0 && !evidence_follows_format(seen);
}

/* Returns the evidence as it would be if one of the column's own values said what the hint does. */
static evidence apply_hint(const evidence *seen)
{
    evidence settled = *seen;
    if (evidence_follows_hint(seen)) {
        settled.ruled_out |= ruled_out_by_hint(seen);
        settled.facts = (uint8_t)((seen->facts & ~(NUMBERS_DIFFER | DATES_DIFFER)) | COMMA_PROVEN);
    }
    return settled;
}

void evidence_add_to_hint(const evidence *seen, spelling_hint *hint)
{
    if (possible_type(seen).id == TYPE_STRING || evidence_follows_format(seen) ||
        evidence_has_lone_grouping(seen))
        return;
    /* Values that may have decimal commas settle nothing, and leave both spellings in doubt. */
    hint->ruled_out |= has_unproven_comma(seen) ? NUMBER_SPELLINGS : seen->ruled_out;
    if (seen->ruled_out & ORDER_SPELLINGS)
        hint->date_marks |= seen->date_marks;
}

bool evidence_take_hint(evidence *seen, spelling_hint hint)
{
    return !evidence_is_final_string(seen) && evidence_join(seen, &(evidence){.hint = hint});
}

value_type evidence_type(const evidence *seen)
{
    evidence settled = apply_hint(seen);
    seen = &settled;
    bool undecided = (seen->facts & (NUMBERS_DIFFER | DATES_DIFFER | MAY_BE_CODES)) ||
                     has_unproven_comma(seen) ||
                     (!seen->has_start && (seen->truths == SAW_FALSE || seen->truths == SAW_TRUE));
    return undecided && !evidence_follows_format(seen) ? STRING : possible_type(seen);
}

bool evidence_is_final_string(const evidence *seen)
{
    return !evidence_is_empty(seen) && possible_type(seen).id == TYPE_STRING;
}

bool evidence_needs_decimal_comma(const evidence *seen)
{
    /* Without a fraction, the values are like 1.100.200, which is more often a version. */
    return has_unproven_comma(seen) && !evidence_follows_format(seen) &&
           possible_type(seen).id != TYPE_STRING && (seen->numbers[1].facts & NO_INT64);
}

unsigned evidence_integer_digits(const evidence *seen)
{
    /* A number such as 007 counts as text too. */
    bool are_numbers = (seen->families & ~SAW_TEXT) == SAW_NUMBER;
    return are_numbers
               ? MAX(MAX(seen->numbers[0].integer_digits, seen->numbers[1].integer_digits), 1)
               : 0;
}

bool evidence_has_lone_grouping(const evidence *seen)
{
    return grouping_of(seen) != 0 && grouping_of(seen) != SEVERAL_GROUPINGS &&
           evidence_type(seen).id != TYPE_STRING && !evidence_follows_format(seen);
}

bool evidence_may_doubt_grouping(const evidence *seen, const spelling *written)
{
    return !(seen->facts & FLOAT_PROVEN) && grouping_of(seen) != SEVERAL_GROUPINGS &&
           written->decimal_mark == 0 && written->thousands[0] == '\0';
}

const char *evidence_ambiguity(const evidence *seen)
{
    if (evidence_type(seen).id != TYPE_STRING || possible_type(seen).id == TYPE_STRING)
        return NULL;
    if (seen->facts & NUMBERS_DIFFER)
        return "the mark in its numbers may start decimals or thousands (set decimal_comma or "
               "thousands)";
    if (seen->facts & MAY_BE_CODES)
        return "values such as 12E3 may be codes or numbers (declare it as string or float64 in "
               "types)";
    if (!(seen->facts & DATES_DIFFER))
        return NULL;
    return seen->times & TIME_HAS_CLOCK
               ? "day or month may come first in its timestamps (set timestamp_format)"
               : "day or month may come first in its dates (set date_format)";
}

void evidence_narrow_spelling(const evidence *seen, spelling *written)
{
    evidence settled = apply_hint(seen);
    seen = &settled;
    if (evidence_follows_format(seen)) {
        written->ruled_out |= ORDER_SPELLINGS;
        return;
    }
    written->ruled_out |= unless_all(seen->ruled_out, ORDER_SPELLINGS);
    if (seen->families == SAW_TIME)
        written->ruled_out |= SPELLED_BY_FORMAT;
    if (!has_unproven_comma(seen))
        written->ruled_out |= unless_all(seen->ruled_out, NUMBER_SPELLINGS);
    /* Numbers in JSON have a decimal point, whatever the options say. */
    if ((written->ruled_out & SPELLED_COMMA) &&
        number_spellings_allowed(written) == SPELLED_COMMA) {
        written->decimal_mark = '.';
        written->thousands[0] = '\0';
    }
}

/* A column has a type only while all the spellings that fit agree, so stored values keep their
 * meaning. The exceptions are float64, which no longer has the digits that a decimal would keep,
 * and values that were read by a hint which later ones overrule. Values of a start's type, and
 * decimals that become floats, are rare enough to be read again. */
bool evidence_keeps_values(const evidence *before, const evidence *after)
{
    type_id from = evidence_type(before).id;
    type_id to = evidence_type(after).id;
    if (before->has_start && !type_equals(evidence_type(before), evidence_type(after)))
        return false;
    bool is_overruled =
        evidence_follows_hint(before) && (ruled_out_by_hint(before) & ~apply_hint(after).ruled_out);
    return to != TYPE_STRING && !is_overruled &&
           (evidence_is_empty(before) ||
            evidence_follows_format(before) == evidence_follows_format(after)) &&
           (from == TYPE_FLOAT64 ? to == TYPE_FLOAT64 : from != TYPE_DECIMAL || to != TYPE_FLOAT64);
}

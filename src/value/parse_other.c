#include "value/parse_other.h"

#include "base/text.h"
#include "value/datetime.h"
#include "value/float.h"
#include "value/strptime.h"

/* A decimal is parsed as a double, which is exact up to SAFE_DIGITS. At most this many of those go
 * to its fraction. */
enum { MAX_FAST_SCALE = 6 };

static const value_type INT64 = {.id = TYPE_INT64};
static const value_type FLOAT64 = {.id = TYPE_FLOAT64};

/* Choosing. */

static void narrow_to_range(other_parser *parser, int64_t least, int64_t most)
{
    parser->narrowing = NARROW_INTEGER;
    parser->least = least;
    parser->most = most;
}

/* Converts wide values in `unit`, within the years that every unit can hold, to the column's. */
static void narrow_from_unit(other_parser *parser, time_unit unit)
{
    int64_t from = (int64_t)INTEGER_POWERS[3 * unit];
    int64_t to = (int64_t)INTEGER_POWERS[3 * parser->type.unit];
    narrow_to_range(parser, days_since_1970(FIRST_NANOSECOND_YEAR, 1, 1) * from * SECONDS_PER_DAY,
                    days_since_1970(LAST_NANOSECOND_YEAR + 1, 1, 1) * from * SECONDS_PER_DAY);
    parser->divisor = parser->type.id == TYPE_DATE ? from * SECONDS_PER_DAY : MAX(from / to, 1);
    parser->multiplier = MAX(to / from, 1);
    parser->narrowing = NARROW_TIME;
}

/* Returns the thousands separator, if the column's spelling is settled and another value that has
 * one would say nothing new. */
static char settled_thousands(const evidence *seen, const spelling *written)
{
    unsigned allowed = number_spellings_allowed(written);
    unsigned possible = allowed & ~(unsigned)written->ruled_out;
    bool is_by_file = written->scope != WHOLE_COLUMN && allowed == NUMBER_SPELLINGS;
    if (seen != NULL && (!(is_by_file || (seen->ruled_out & NUMBER_SPELLINGS)) ||
                         evidence_may_doubt_grouping(seen, written) || evidence_follows_hint(seen)))
        return 0;
    if (possible != SPELLED_POINT && possible != SPELLED_COMMA)
        return 0;
    if (written->thousands[0] != '\0')
        return (char)(written->thousands[1] == '\0' ? written->thousands[0] : 0);
    return possible == SPELLED_POINT ? ',' : '.';
}

static void choose_for_decimals(other_parser *parser)
{
    value_type type = parser->type;
    fast_bounds *bounds = &parser->bounds;
    bounds->flags = 0;
    bounds->scale = MIN(MIN(bounds->scale, type.scale), MAX_FAST_SCALE);
    bounds->integer_digits = (uint8_t)MIN(MIN(bounds->integer_digits, type.precision - type.scale),
                                          SAFE_DIGITS - bounds->scale);
    parser->narrowing = NARROW_DECIMAL;
    parser->multiplier = (int64_t)INTEGER_POWERS[MIN(type.scale - bounds->scale, 18)];
    if (type.scale - bounds->scale > 18)
        parser->wide_parser = FAST_NONE;
}

static void choose_for_numbers(other_parser *parser, const evidence *seen, const spelling *written)
{
    type_id id = (type_id)parser->type.id;
    bool is_integer = id <= TYPE_UINT64;
    parser->wide_parser = (uint8_t)fast_parser_for_numbers(is_integer ? INT64 : FLOAT64, seen,
                                                           written, &parser->bounds);
    parser->thousands = settled_thousands(seen, written);
    parser->groups_need_mark = parser->thousands == '.' &&
                               (number_spellings_allowed(written) & SPELLED_POINT) &&
                               written->separator != SEPARATED_BY_SEMICOLONS;
    if (id == TYPE_FLOAT32) {
        parser->narrowing = NARROW_FLOAT32;
    } else if (id == TYPE_DECIMAL) {
        choose_for_decimals(parser);
    } else if (is_integer && id != TYPE_INT64) {
        bool is_signed = id < TYPE_UINT8;
        int64_t most = INT64_MAX >> MAX(63 + is_signed - 8 * parser->width, 0);
        narrow_to_range(parser, is_signed ? -most - 1 : 0, most);
    }
}

/* Returns the pattern that reads the column's values before any other spelling does, or NULL. */
static const char *leading_format(value_type type, const spelling *written)
{
    const char *date = written->date_format;
    const char *timestamp = written->timestamp_format;
    if (date == NULL || timestamp == NULL || type.id == TYPE_DATE)
        return date != NULL ? date : timestamp;
    return format_has_any(timestamp, "HIT") && !format_has_any(date, "HIklTRrcX") ? timestamp
                                                                                  : NULL;
}

/* Returns the usual pattern of dates that end in their year, once their own values have settled
 * the order. */
static const char *settled_format(value_type type, const evidence *seen, const spelling *written)
{
    static const char *const FORMATS[2][2][3] = {
        {{"%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y"}, {"%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"}},
        {{"%m/%d/%Y %T", "%m.%d.%Y %T", "%m-%d-%Y %T"},
         {"%d/%m/%Y %T", "%d.%m.%Y %T", "%d-%m-%Y %T"}}};
    bool has_clock = type.id == TYPE_TIMESTAMP;
    unsigned ruled_out = seen->ruled_out & ORDER_SPELLINGS;
    if (ruled_out == 0 || seen->date_marks == 0 ||
        (has_clock ? written->timestamp_format : written->date_format) != NULL)
        return NULL;
    return FORMATS[has_clock][ruled_out == SPELLED_MONTH_FIRST][lowest_bit(seen->date_marks)];
}

/* A column that follows a format also gathers evidence of the built-in spellings, in case a later
 * value misses the format. That evidence is the same for all values of a layout if the order of its
 * fields is beyond doubt, and it no longer matters once some value has fitted none of them. */
static bool keeps_evidence(date_layout *layout, value_type type, const evidence *seen)
{
    const uint8_t *places = layout->places;
    if (layout->has_zone != type.utc || (type.id == TYPE_DATE && layout->has_fraction))
        return false;
    for (layout_place place = PLACE_HOUR; place <= PLACE_SECOND; place++)
        if (type.id == TYPE_DATE && date_layout_has(layout, place))
            return false;
    if ((seen->families & SAW_TEXT) || !evidence_follows_format(seen) ||
        date_layout_has(layout, PLACE_MONTH_NAME))
        return true;
    layout->pads = false;
    return places[PLACE_CENTURY] == 0 && places[PLACE_MONTH] < places[PLACE_DAY] &&
           (seen->families == SAW_TIME || (layout->size <= SAFE_DIGITS && !layout->has_fraction));
}

static void choose_for_times(other_parser *parser, const evidence *seen, const spelling *written)
{
    value_type type = parser->type;
    bool is_formatted =
        seen != NULL ? evidence_follows_format(seen) : !(written->ruled_out & SPELLED_BY_FORMAT);
    const char *format = is_formatted ? leading_format(type, written) : NULL;
    if (seen != NULL && !is_formatted)
        format = settled_format(type, seen, written);
    time_unit unit = UNIT_MICRO;
    if (type.id == TYPE_TIME) {
        parser->has_layout = date_layout_init(&parser->layout, "%T", false);
    } else if (format_is_epoch(format, &unit)) {
        bool may_be_numbers = seen != NULL && (seen->families & SAW_NUMBER);
        parser->wide_parser = (uint8_t)fast_parser_for_numbers(INT64, may_be_numbers ? seen : NULL,
                                                               written, &parser->bounds);
    } else if (format != NULL) {
        parser->has_layout = date_layout_init(&parser->layout, format, true) &&
                             (parser->layout.has_zone ? type.utc : !written->needs_offset) &&
                             (seen == NULL || keeps_evidence(&parser->layout, type, seen));
    } else if (seen == NULL && type.id == TYPE_TIMESTAMP && type.unit != UNIT_MICRO) {
        value_type wide = {.id = TYPE_TIMESTAMP, .unit = UNIT_MICRO, .utc = type.utc};
        parser->wide_parser = (uint8_t)fast_parser_choose(wide, NULL, written, &parser->bounds);
    }
    narrow_from_unit(parser, unit);
}

/* Narrowing. */

HOT_INLINE bool narrow_integer(const other_parser *parser, bool is_scaled, size_t width,
                               int64_t wide, char *out)
{
    bool fits = wide >= parser->least && wide <= parser->most;
    if (is_scaled && parser->divisor > 1) {
        /* Dividing by a constant is several times as fast. */
        const int64_t day = (int64_t)SECONDS_PER_DAY * 1000000;
        int64_t divisor = parser->divisor;
        int64_t quotient = divisor == 1000      ? wide / 1000
                           : divisor == 1000000 ? wide / 1000000
                           : divisor == day     ? wide / day
                                                : wide / divisor;
        fits &= quotient * divisor == wide;
        wide = quotient;
    }
    uint64_t narrow = (uint64_t)wide * (is_scaled ? (uint64_t)parser->multiplier : 1);
    memcpy(out, &narrow, MIN(width, sizeof narrow));
    return fits;
}

/* Rounding twice goes wrong only if the double is halfway between two floats. */
HOT_INLINE bool narrow_float32(uint64_t bits, char *out)
{
    double wide = 0;
    memcpy(&wide, &bits, sizeof wide);
    bool fits = ((bits & 0x1FFFFFFF) != 0x10000000) & (fabs(wide) < 1e38) &
                ((fabs(wide) > 1e-37) | (wide == 0));
    float narrow = (float)(fits ? wide : 0);
    memcpy(out, &narrow, sizeof narrow);
    return fits;
}

HOT_INLINE bool narrow_decimal(const other_parser *parser, uint64_t bits, char *out)
{
    double wide = 0;
    memcpy(&wide, &bits, sizeof wide);
    double scaled = wide * FLOAT_POWERS[parser->bounds.scale];
    __int128_t narrow = (__int128_t)(int64_t)(scaled + copysign(0.5, scaled)) * parser->multiplier;
    memcpy(out, &narrow, sizeof narrow);
    return true;
}

/* `how` and `width` are constants in each inlined copy. */
HOT_INLINE uint64_t narrow_each(const other_parser *restrict parser, narrowing_kind how,
                                size_t width, const uint64_t *restrict wide, size_t count,
                                char *restrict out)
{
    uint64_t misfits = 0;
    for (size_t i = 0; i < count; i++, out += width) {
        bool fits = how == NARROW_INTEGER || how == NARROW_TIME
                        ? narrow_integer(parser, how == NARROW_TIME, width, (int64_t)wide[i], out)
                    : how == NARROW_FLOAT32 ? narrow_float32(wide[i], out)
                                            : narrow_decimal(parser, wide[i], out);
        if (UNLIKELY(!fits))
            misfits |= (uint64_t)1 << i;
    }
    return misfits;
}

HOT_INLINE uint64_t narrow(const other_parser *parser, const uint64_t *wide, size_t count,
                           void *values, int64_t first)
{
    char *out = (char *)values + first * parser->width;
    if (parser->narrowing == NARROW_NOTHING) {
        memcpy(out, wide, count * sizeof *wide);
        return 0;
    }
    if (parser->narrowing == NARROW_FLOAT32)
        return narrow_each(parser, NARROW_FLOAT32, sizeof(float), wide, count, out);
    if (parser->narrowing == NARROW_TIME)
        return parser->width == sizeof(int32_t)
                   ? narrow_each(parser, NARROW_TIME, sizeof(int32_t), wide, count, out)
                   : narrow_each(parser, NARROW_TIME, sizeof(int64_t), wide, count, out);
    switch (parser->width) {
    case 1:
        return narrow_each(parser, NARROW_INTEGER, 1, wide, count, out);
    case 2:
        return narrow_each(parser, NARROW_INTEGER, 2, wide, count, out);
    case 4:
        return narrow_each(parser, NARROW_INTEGER, 4, wide, count, out);
    case 8:
        return narrow_each(parser, NARROW_INTEGER, 8, wide, count, out);
    default:
        return narrow_each(parser, NARROW_DECIMAL, sizeof(__int128_t), wide, count, out);
    }
}

uint64_t narrow_values(const other_parser *parser, const uint64_t *wide, size_t count, void *values,
                       int64_t first)
{
    return narrow(parser, wide, count, values, first);
}

/* Parsing. */

typedef struct {
    uint64_t digits;
    size_t places;
    bool is_grouped;
} amount_digits;

HOT_INLINE const char *take_digits(const char *at, const char *end, uint64_t *digits)
{
    for (; at < end && is_digit(*at); at++)
        *digits = *digits * 10 + (uint64_t)(*at - '0');
    return at;
}

HOT_INLINE bool read_digits(const other_parser *parser, rowmill_text text, amount_digits *out)
{
    const char *end = text.data + text.size;
    const char *at = take_digits(text.data, end, &out->digits);
    size_t count = (size_t)(at - text.data);
    if (count == 0 || (text.data[0] == '0' && count > 1) || text.size > MAX_WORD_DIGITS)
        return false;
    bool may_group = count <= 3 && text.data[0] != '0' && parser->thousands != 0;
    for (; may_group && end - at > 3 && *at == parser->thousands; at += 4) {
        out->is_grouped = true;
        if (take_digits(at + 1, at + 4, &out->digits) != at + 4)
            return false;
    }
    if (at == end)
        return !(out->is_grouped && parser->groups_need_mark);
    out->places = (size_t)(end - at - 1);
    return parser->bounds.mark != 0 && (*at ^ '0') == parser->bounds.mark &&
           take_digits(at + 1, end, &out->digits) == end;
}

/* Whether this parser may take an amount that is more than its digits and a leading minus. */
HOT_INLINE bool takes_affixes(const other_parser *parser, rowmill_text text, const amount *parts)
{
    if (!parser->is_clean || text.data[0] == ' ' || text.data[text.size - 1] == ' ')
        return false;
    /* These leave out what may be a telephone number, or needs no cleaning. */
    if (parts->unit == NO_UNIT)
        return text.data[0] == '+' ? parts->digits.size < 7 : (uint8_t)text.data[0] < 0x80;
    return (parser->is_declared || parts->unit == parser->unit) &&
           !(parser->bounds.mark == (',' ^ '0') && currency_groups_with_comma(parts->unit));
}

HOT_INLINE bool parse_amount(const other_parser *parser, rowmill_text text, uint64_t *wide,
                             clean_change *change)
{
    amount parts;
    amount_digits number = {0};
    if (!clean_split_amount(text, &parts) || !read_digits(parser, parts.digits, &number) ||
        number.digits >= INTEGER_POWERS[SAFE_DIGITS])
        return false;
    bool has_affixes = parts.digits.size + (text.data[0] == '-') < text.size;
    if (has_affixes ? !takes_affixes(parser, text, &parts) : !number.is_grouped)
        return false;
    *change = has_affixes ? CLEANED_SPELLING : NOT_CLEANED;
    fast_bounds bounds = parser->bounds;
    size_t scale = number.places + (parts.unit == UNIT_PERCENT ? 2 : 0);
    int64_t integer = parts.negative ? -(int64_t)number.digits : (int64_t)number.digits;
    if (parser->wide_parser == FAST_INT64) {
        *wide = (uint64_t)integer;
        return scale == 0 && number.digits < INTEGER_POWERS[bounds.integer_digits];
    }
    double real = (double)integer / FLOAT_POWERS[scale];
    memcpy(wide, &real, sizeof real);
    return (bounds.flags & FAST_ANY_MAGNITUDE) ||
           (scale <= bounds.scale && fabs(real) < FLOAT_POWERS[bounds.integer_digits]);
}

HOT_INLINE bool parse_usual(const other_parser *parser, fast_parser wide_parser, rowmill_text text,
                            uint64_t *wide)
{
    double real = 0;
    switch (wide_parser) {
    case FAST_INT64:
        return parse_fast_int64(text, parser->bounds, (int64_t *)wide);
    case FAST_TIMESTAMP:
        return parse_fast_timestamp(text, parser->bounds, (int64_t *)wide);
    case FAST_FLOAT64:
        if (!parse_fast_float64(text, parser->bounds, &real))
            return false;
        memcpy(wide, &real, sizeof real);
        return true;
    default:
        return parser->has_layout && date_layout_parse(&parser->layout, text, (int64_t *)wide);
    }
}

HOT_INLINE uint64_t parse_each(const other_parser *restrict parser, fast_parser wide_parser,
                               const char *const *texts, const int64_t *sizes, uint64_t rows,
                               uint64_t *restrict wide)
{
    uint64_t declined = 0;
    for (; rows != 0; rows &= rows - 1) {
        unsigned row = lowest_bit(rows);
        rowmill_text text = {texts[row], (size_t)sizes[row]};
        if (UNLIKELY(!parse_usual(parser, wide_parser, text, &wide[row]))) {
            wide[row] = 0;
            declined |= (uint64_t)1 << row;
        }
    }
    return declined;
}

uint64_t parse_wide_values(const other_parser *parser, const char *const *texts,
                           const int64_t *sizes, uint64_t rows, uint64_t *wide)
{
    return parser->wide_parser == FAST_TIMESTAMP
               ? parse_each(parser, FAST_TIMESTAMP, texts, sizes, rows, wide)
               : parse_each(parser, (fast_parser)parser->wide_parser, texts, sizes, rows, wide);
}

/* Each wide parser has a function of its own, so that it pays only for its own registers. */
HOT_INLINE bool store_by(const other_parser *parser, fast_parser wide_parser, rowmill_text text,
                         void *values, int64_t index)
{
    uint64_t wide = 0;
    return parse_usual(parser, wide_parser, text, &wide) &&
           narrow(parser, &wide, 1, values, index) == 0;
}

static bool store_integer(const other_parser *parser, rowmill_text text, void *values,
                          int64_t index)
{
    return store_by(parser, FAST_INT64, text, values, index);
}

static bool store_float(const other_parser *parser, rowmill_text text, void *values, int64_t index)
{
    return store_by(parser, FAST_FLOAT64, text, values, index);
}

static bool store_timestamp(const other_parser *parser, rowmill_text text, void *values,
                            int64_t index)
{
    return store_by(parser, FAST_TIMESTAMP, text, values, index);
}

static bool store_formatted(const other_parser *parser, rowmill_text text, void *values,
                            int64_t index)
{
    return store_by(parser, FAST_NONE, text, values, index);
}

/* Whether the text is a short amount in the commonest currency, with no other affix or letter. */
HOT_INLINE bool is_plain_dollars(const other_parser *parser, rowmill_text text)
{
    return parser->unit == FIRST_CURRENCY && parser->is_clean && text.size - 2 < 8 &&
           text.data[0] == '$' && is_digit(text.data[1]) && is_digit(text.data[text.size - 1]) &&
           parser->bounds.mark != (',' ^ '0') &&
           (load_word(text.data + 1) & EACH_BYTE(0x40)) << 8 * (9 - text.size) == 0;
}

/* Whether the text is one letter of the pair that the column has had. */
HOT_INLINE bool parse_known_letter(const other_parser *parser, rowmill_text text, bool *out)
{
    int letter = text.data[0] | ' ';
    *out = letter == (parser->unit == UNIT_Y_N ? 'y' : 't');
    return text.size == 1 && (*out | (letter == (parser->unit == UNIT_Y_N ? 'n' : 'f')));
}

HOT_INLINE bool parse_bool(const other_parser *parser, rowmill_text text, bool *out,
                           clean_change *change)
{
    bool_word word;
    if (!parser->is_clean || !clean_read_bool(text, &word)) {
        *change = NOT_CLEANED;
        return parse_fast_bool(text, out);
    }
    *change = CLEANED_SPELLING;
    *out = word.truth;
    return parser->is_declared | (word.unit == NO_UNIT) | (word.unit == parser->unit);
}

/* It is kept out of line, so that the commonest values do not pay for its registers. */
static __attribute__((noinline)) bool parse_unusual(const other_parser *parser, rowmill_text text,
                                                    void *values, int64_t index,
                                                    clean_change *change, bool *is_null)
{
    type_id id = (type_id)parser->type.id;
    uint64_t wide = 0;
    /* A text with a unit is no usual one, and most of those show it at one end. */
    bool may_be_usual =
        parser->unit == NO_UNIT || (is_digit(text.data[text.size - 1]) && text.data[0] != '$');
    *change = NOT_CLEANED;
    if (id == TYPE_BOOL ? parse_bool(parser, text, (bool *)values + index, change)
                        : may_be_usual && parser->store_usual(parser, text, values, index))
        return true;
    bool takes_amounts = id <= TYPE_DECIMAL && parser->wide_parser != FAST_NONE &&
                         (parser->is_clean || parser->thousands != 0);
    if (takes_amounts && parse_amount(parser, text, &wide, change))
        return narrow(parser, &wide, 1, values, index) == 0;
    *change = parser->is_clean ? clean_find_missing(text) : NOT_CLEANED;
    if (*change == NOT_CLEANED || (*change == CLEANED_NAN && !parser->takes_nan))
        return false;
    if (id == TYPE_STRING)
        return true;
    scalar stored = {.decimal = 0};
    *is_null = *change == CLEANED_MISSING || (id != TYPE_FLOAT32 && id != TYPE_FLOAT64);
    if (!*is_null)
        stored = id == TYPE_FLOAT32 ? (scalar){.float32 = NAN} : (scalar){.float64 = NAN};
    memcpy((char *)values + index * parser->width, &stored, parser->width);
    return true;
}

bool parse_other(const other_parser *parser, rowmill_text text, void *values, int64_t index,
                 clean_change *change, bool *is_null)
{
    *is_null = false;
    *change = CLEANED_SPELLING;
    bool has_letters = parser->type.id == TYPE_BOOL && parser->is_clean &&
                       (parser->unit == UNIT_Y_N || parser->unit == UNIT_T_F);
    if (has_letters ? parse_known_letter(parser, text, (bool *)values + index)
                    : is_plain_dollars(parser, text) &&
                          parser->store_usual(parser, (rowmill_text){text.data + 1, text.size - 1},
                                              values, index))
        return true;
    return parse_unusual(parser, text, values, index, change, is_null);
}

bool other_parser_choose(other_parser *parser, value_type type, const evidence *seen,
                         const spelling *written)
{
    *parser = (other_parser){.type = type,
                             .width = (uint8_t)type_width(type),
                             .is_clean = written->is_clean,
                             .is_declared = seen == NULL,
                             .unit = seen != NULL ? seen->unit : NO_UNIT,
                             .takes_nan = seen == NULL || (seen->facts & SAW_NAN),
                             .divisor = 1,
                             .multiplier = 1};
    if (type.id >= TYPE_INT8 && type.id <= TYPE_DECIMAL)
        choose_for_numbers(parser, seen, written);
    else if (type.id >= TYPE_DATE && type.id <= TYPE_TIMESTAMP)
        choose_for_times(parser, seen, written);
    parser->store_usual = parser->wide_parser == FAST_INT64       ? store_integer
                          : parser->wide_parser == FAST_FLOAT64   ? store_float
                          : parser->wide_parser == FAST_TIMESTAMP ? store_timestamp
                                                                  : store_formatted;
    return parser->is_clean || parser->has_layout ||
           (parser->wide_parser != FAST_NONE &&
            (parser->narrowing != NARROW_NOTHING || parser->thousands != 0));
}

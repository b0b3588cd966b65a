#include "value/clean.h"

#include "base/text.h"

/* A text of up to eight bytes, in lower case and padded with zeros, is compared as one word. */
typedef char short_word[9];

/* The usual ones come first. */
static const short_word MISSING_WORDS[] = {
    "na",      "n/a",     "null",  "\\n",   "-",      "#n/a",   "none",   "?",  ".",
    "--",      "---",     "..",    "...",   "–",      "—",      "−",      ":",  "n.a.",
    "n.a",     "<na>",    "#na",   "nat",   "(null)", "k.a.",   "n/d",    "$-", "$ -",
    "#value!", "#div/0!", "#ref!", "#num!", "#null!", "#name?", "missing"};

static const short_word NAN_WORDS[] = {"nan", "-nan", "+nan"};

/* Where one symbol starts with another, the longer comes first. */
static const struct {
    const char *symbol;
    bool groups_with_comma;
} CURRENCIES[] = {{"$", true},    {"€", false},   {"£", true},    {"¥", true},    {"₹", true},
                  {"₩", true},    {"₪", true},    {"₱", true},    {"₦", true},    {"฿", true},
                  {"₽", false}, {"₺", false},   {"₴", false},   {"₫", false},   {"US$", true},
                  {"A$", true},   {"C$", true},   {"HK$", true},  {"NZ$", true},  {"S$", true},
                  {"R$", false},  {"kr.", false}, {"kr", false},  {"zł", false},  {"Kč", false},
                  {"USD", false}, {"EUR", false}, {"GBP", false}, {"JPY", false}, {"CHF", false},
                  {"CAD", false}, {"AUD", false}, {"CNY", false}, {"INR", false}, {"BRL", false},
                  {"SEK", false}, {"NOK", false}, {"DKK", false}, {"PLN", false}, {"CZK", false}};

static const char *const TOTALS_LABELS[] = {
    "total",  "totals",         "grand total", "sum",    "summe",  "gesamt",        "gesamtsumme",
    "totaal", "gesamtergebnis", "insgesamt",   "totale", "totaux", "total général", "total general",
    "totalt", "suma",           "razem",       "итого",  "Итого",  "合計",          "合计"};

static const char *const LONG_UNITS[] = {"deg",   "meter",   "metre",    "second", "minute",
                                         "hours", "percent", "celsius",  "kelvin", "volts",
                                         "watts", "grams",   "tonnes",   "knots",  "miles",
                                         "years", "count",   "unitless", "dollar", "fraction"};

/* Returns the text's index among the words, or `count` if it is none of them. */
static size_t find_word(rowmill_text text, const short_word *words, size_t count)
{
    if (text.size - 1 >= sizeof(uint64_t) || text.data[text.size - 1] == '\0')
        return count;
    uint64_t word = 0;
    for (size_t i = 0; i < text.size; i++)
        word |= (uint64_t)(uint8_t)ascii_lower(text.data[i]) << 8 * i;
    size_t index = 0;
    while (index < count && load_word(words[index]) != word)
        index++;
    return index;
}

clean_change clean_find_missing(rowmill_text text)
{
    /* No such word ends in a digit, which spares most values the search. */
    if (text.size == 0 || is_digit(text.data[text.size - 1]))
        return NOT_CLEANED;
    /* Spreadsheets that were made for the eye fill empty cells with no-break spaces. */
    while (text_starts_with(text, TEXT("\u00A0")))
        text_take_text(&text, strlen("\u00A0"));
    if (text.size == 0)
        return CLEANED_MISSING;
    if (find_word(text, NAN_WORDS, COUNT_OF(NAN_WORDS)) < COUNT_OF(NAN_WORDS))
        return CLEANED_NAN;
    return find_word(text, MISSING_WORDS, COUNT_OF(MISSING_WORDS)) < COUNT_OF(MISSING_WORDS)
               ? CLEANED_MISSING
               : NOT_CLEANED;
}

bool clean_read_bool(rowmill_text text, bool_word *out)
{
    if (text.size - 1 >= strlen("yes"))
        return false;
    /* True and false come in no predictable order, so this has no branch that depends on them. */
    int first = text.data[0] | ' ';
    int middle = text.data[text.size / 2] | ' ';
    int last = text.data[text.size - 1] | ' ';
    bool is_t_or_f = (first == 't') | (first == 'f');
    bool is_letter = (text.size == 1) & (is_t_or_f | (first == 'y') | (first == 'n'));
    bool is_no = (text.size == 2) & (first == 'n') & (last == 'o');
    bool is_yes = (text.size == 3) & (first == 'y') & (middle == 'e') & (last == 's');
    bool is_upper = (text.data[0] < 'a') & (text.data[text.size - 1] < 'a');
    out->truth = (first == 't') | (first == 'y');
    out->unit = (uint8_t)(is_letter * (is_t_or_f ? UNIT_T_F : UNIT_Y_N));
    out->may_be_code = is_upper & !is_yes;
    return is_letter | is_no | is_yes;
}

/* What the text before and after the digits has held so far. */
typedef struct {
    unsigned signs; /* A pair of parentheses is one. */
    bool is_open;   /* The closing parenthesis is still to come. */
} affix_state;

HOT_INLINE bool take_prefix(rowmill_text *text, const char *prefix)
{
    bool is_found = text->data[0] == prefix[0] && text_starts_with(*text, text_of(prefix));
    text_take_text(text, is_found ? strlen(prefix) : 0);
    return is_found;
}

HOT_INLINE bool take_unit(rowmill_text *affix, bool is_suffix, amount *out)
{
    if (out->unit != NO_UNIT)
        return false;
    if (is_suffix && take_prefix(affix, "%"))
        out->unit = UNIT_PERCENT;
    else if (take_prefix(affix, "$")) /* As a constant, the commonest costs one comparison. */
        out->unit = FIRST_CURRENCY;
    for (size_t i = 0; out->unit == NO_UNIT && i < COUNT_OF(CURRENCIES); i++)
        if (take_prefix(affix, CURRENCIES[i].symbol))
            out->unit = (uint8_t)(FIRST_CURRENCY + i);
    return out->unit != NO_UNIT;
}

HOT_INLINE bool read_affix(rowmill_text affix, bool is_suffix, affix_state *state, amount *out)
{
    while (affix.size > 0) {
        if (take_prefix(&affix, "-") || take_prefix(&affix, "−")) {
            state->signs++;
            out->negative = true;
        } else if (!is_suffix && take_prefix(&affix, "(")) {
            state->signs++;
            state->is_open = out->negative = true;
        } else if (!is_suffix && take_prefix(&affix, "+")) {
            state->signs++;
        } else if (is_suffix && state->is_open && take_prefix(&affix, ")")) {
            state->is_open = false;
        } else if (!take_prefix(&affix, " ") && !take_unit(&affix, is_suffix, out) &&
                   !take_prefix(&affix, "\u00A0") && !take_prefix(&affix, "\u202F")) {
            return false;
        }
    }
    return true;
}

bool clean_split_amount(rowmill_text text, amount *out)
{
    const char *start = text.data;
    const char *end = text.data + text.size;
    while (start < end && !is_digit(*start))
        start++;
    if (start == end)
        return false;
    while (!is_digit(end[-1]))
        end--;
    /* The point of $.50 starts the decimals, but that of kr.50 belongs to the currency. */
    rowmill_text prefix = text_between(text.data, start);
    if (prefix.size > 0 && start[-1] == '.' && (prefix.size == 1 || start[-2] != 'r'))
        prefix = text_between(text.data, --start);
    *out = (amount){.digits = text_between(start, end)};
    affix_state state = {0};
    return read_affix(prefix, false, &state, out) &&
           read_affix(text_between(end, text.data + text.size), true, &state, out) &&
           state.signs <= 1 && !state.is_open;
}

bool currency_groups_with_comma(uint8_t unit)
{
    return unit >= FIRST_CURRENCY && CURRENCIES[unit - FIRST_CURRENCY].groups_with_comma;
}

bool clean_is_totals_label(rowmill_text text)
{
    if (text.size > 0 && text.data[text.size - 1] == ':')
        text = text_trim((rowmill_text){text.data, text.size - 1});
    for (size_t i = 0; i < COUNT_OF(TOTALS_LABELS); i++)
        if (text_equals_ignoring_case(text, text_of(TOTALS_LABELS[i])))
            return true;
    return false;
}

bool clean_is_measuring_unit(rowmill_text text)
{
    enum { LONGEST_SYMBOL = 4, LONGEST_UNIT = 32 };
    static const char *const SIGNS[] = {"[", "(", "/", "%", "^", "-1", "°", "µ", "²", "³"};
    if (text.size > LONGEST_UNIT)
        return false;
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
        if (memmem(text.data, text.size, SIGNS[i], strlen(SIGNS[i])) != NULL)
            return true;
    for (size_t i = 0; i < COUNT_OF(LONG_UNITS); i++) {
        rowmill_text unit = text_of(LONG_UNITS[i]);
        if (text_equals_ignoring_case((rowmill_text){text.data, MIN(text.size, unit.size)}, unit))
            return true;
    }
    return text.size <= LONGEST_SYMBOL;
}

#include "value/date_layout.h"

#include "base/text.h"
#include "value/datetime.h"
#include "value/parse_fast.h"

static bool add_byte(date_layout *layout, char model, uint8_t limit, uint8_t mask)
{
    if (layout->size == MAX_LAYOUT_SIZE || layout->has_fraction || layout->has_zone)
        return false;
    layout->model[layout->size] = (uint8_t)model;
    layout->limits[layout->size] = limit;
    layout->mask[layout->size++] = mask;
    return true;
}

static bool add_field(date_layout *layout, layout_place place)
{
    bool is_word = place >= PLACE_MONTH_NAME;
    bool ok = !date_layout_has(layout, place);
    layout->places[place] = layout->size;
    for (int i = 0; ok && i < (place == PLACE_MONTH_NAME ? 3 : 2); i++)
        ok = add_byte(layout, '0', is_word ? 0 : 9, is_word ? 0 : UINT8_MAX);
    return ok;
}

static bool add_pattern(date_layout *layout, const char *pattern, bool *has_12_hours)
{
    static const char FIELDS[] = "-ymdHMSbp"; /* In the order of layout_place. */
    bool ok = true;
    for (; ok && *pattern != '\0'; pattern++) {
        if (*pattern != '%') {
            /* A digit could be read as part of the number before it. */
            ok = !is_digit(*pattern) && add_byte(layout, *pattern, 0, UINT8_MAX);
            continue;
        }
        char letter = *++pattern;
        *has_12_hours |= letter == 'I';
        const char *field = strchr(FIELDS + 1, letter == 'I' ? 'H' : letter);
        if (letter == 'Y')
            ok = add_field(layout, PLACE_CENTURY) && add_field(layout, PLACE_YEAR);
        else if (letter == 'F' || letter == 'T')
            ok = add_pattern(layout, letter == 'F' ? "%Y-%m-%d" : "%H:%M:%S", has_12_hours);
        else if (letter == 'f' && !layout->has_fraction && !layout->has_zone)
            layout->has_fraction = true;
        else if (letter == 'z' && !layout->has_zone)
            layout->has_zone = true;
        else if (letter != '\0' && field != NULL)
            ok = add_field(layout, (layout_place)(field - FIELDS));
        else
            return false;
    }
    return ok;
}

bool date_layout_init(date_layout *layout, const char *pattern, bool has_date)
{
    *layout = (date_layout){.pads = true};
    memset(layout->places, MAX_LAYOUT_SIZE, sizeof layout->places);
    bool has_12_hours = false;
    if (!add_pattern(layout, pattern, &has_12_hours))
        return false;
    int months = date_layout_has(layout, PLACE_MONTH) + date_layout_has(layout, PLACE_MONTH_NAME);
    return months == has_date && date_layout_has(layout, PLACE_YEAR) == has_date &&
           date_layout_has(layout, PLACE_DAY) == has_date &&
           date_layout_has(layout, PLACE_AM_OR_PM) == has_12_hours;
}

/* Reads what follows the fixed part, as microseconds to add. */
static bool parse_tail(const date_layout *layout, rowmill_text tail, int64_t *out)
{
    datetime when = {0};
    size_t fraction = layout->has_fraction ? datetime_read_fraction(tail, &when) : 0;
    text_take_text(&tail, fraction);
    size_t zone = layout->has_zone ? datetime_read_zone(tail, &when) : 0;
    *out = when.nanoseconds / 1000 - (int64_t)when.offset * 1000000;
    return (fraction > 0) == layout->has_fraction && (zone > 0) == layout->has_zone &&
           zone == tail.size && when.nanoseconds % 1000 == 0;
}

HOT_INLINE unsigned field_at(const date_layout *layout, const uint8_t *digits, layout_place place)
{
    return digits[layout->places[place]] * 10U + digits[layout->places[place] + 1];
}

HOT_INLINE bool parse_days(const date_layout *layout, const char *text, const uint8_t *digits,
                           int64_t *out)
{
    unsigned year = field_at(layout, digits, PLACE_YEAR);
    /* This is how POSIX reads %y. */
    year += date_layout_has(layout, PLACE_CENTURY) ? field_at(layout, digits, PLACE_CENTURY) * 100
            : year >= 69                           ? 1900
                                                   : 2000;
    unsigned month = date_layout_has(layout, PLACE_MONTH)
                         ? field_at(layout, digits, PLACE_MONTH)
                         : datetime_find_month(text + layout->places[PLACE_MONTH_NAME]);
    unsigned day = field_at(layout, digits, PLACE_DAY);
    if (UNLIKELY(year < FIRST_NANOSECOND_YEAR || year > LAST_NANOSECOND_YEAR ||
                 !(is_common_day(month, day) || is_date(year, month, day))))
        return false;
    *out = days_since_1970(year, month, day);
    return true;
}

HOT_INLINE bool parse_seconds(const date_layout *layout, const char *text, const uint8_t *digits,
                              int64_t *out)
{
    unsigned hour = field_at(layout, digits, PLACE_HOUR);
    unsigned minute = field_at(layout, digits, PLACE_MINUTE);
    unsigned second = field_at(layout, digits, PLACE_SECOND);
    if (date_layout_has(layout, PLACE_AM_OR_PM)) {
        const char *word = text + layout->places[PLACE_AM_OR_PM];
        unsigned is_pm = (word[0] | ' ') == 'p';
        if (hour - 1 >= 12 || is_pm + ((word[0] | ' ') == 'a') == 0 || (word[1] | ' ') != 'm')
            return false;
        hour = hour % 12 + is_pm * 12;
    }
    *out = (hour * 60 + minute) * 60 + second;
    return hour < 24 && minute < 60 && second < 60;
}

HOT_INLINE bool parse_padded(const date_layout *layout, rowmill_text text, int64_t *out)
{
    /* The fields that the layout lacks are read from the zeros at the end. */
    uint8_t digits[MAX_LAYOUT_SIZE + 2];
    digits[MAX_LAYOUT_SIZE] = digits[MAX_LAYOUT_SIZE + 1] = 0;
    uint64_t mismatches = text.size < layout->size;
    for (size_t at = 0; at < layout->size; at += sizeof(uint64_t)) {
        uint64_t word = (load_word(text.data + at) ^ load_word(layout->model + at)) &
                        load_word(layout->mask + at);
        mismatches |= bytes_above(word, load_word(layout->limits + at));
        memcpy(digits + at, &word, sizeof word);
    }
    int64_t days = 0;
    int64_t seconds = 0;
    int64_t tail = 0;
    bool has_clock = date_layout_has(layout, PLACE_HOUR) || date_layout_has(layout, PLACE_MINUTE) ||
                     date_layout_has(layout, PLACE_SECOND);
    if (mismatches != 0 ||
        (date_layout_has(layout, PLACE_DAY) && !parse_days(layout, text.data, digits, &days)) ||
        (has_clock && !parse_seconds(layout, text.data, digits, &seconds)))
        return false;
    if ((text.size > layout->size || layout->has_fraction || layout->has_zone) &&
        !parse_tail(layout, text_between(text.data + layout->size, text.data + text.size), &tail))
        return false;
    *out = (days * SECONDS_PER_DAY + seconds) * 1000000 + tail;
    return true;
}

static bool parse_unpadded(const date_layout *layout, rowmill_text text, int64_t *out)
{
    char padded[2 * MAX_LAYOUT_SIZE] = {0};
    size_t size = 0;
    for (size_t at = 0; at < text.size; at++) {
        bool starts_field = size < MAX_LAYOUT_SIZE && (size == layout->places[PLACE_MONTH] ||
                                                       size == layout->places[PLACE_DAY] ||
                                                       size == layout->places[PLACE_HOUR]);
        if (starts_field && (at + 1 == text.size || !is_digit(text.data[at + 1])))
            padded[size++] = '0';
        padded[size++] = text.data[at];
    }
    return size > text.size && parse_padded(layout, (rowmill_text){padded, size}, out);
}

bool date_layout_parse(const date_layout *layout, rowmill_text text, int64_t *out)
{
    return parse_padded(layout, text, out) ||
           (layout->pads && text.size <= MAX_LAYOUT_SIZE && parse_unpadded(layout, text, out));
}

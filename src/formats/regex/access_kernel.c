/* Access logs are the largest logs, and nearly all their lines have one plain form:
 *
 *   host - user [10/Oct/2000:13:55:36 -0700] "GET /path HTTP/1.1" 200 2326 "referer" "agent"
 *
 * This cuts such a line into the same groups as its layout's regular expression, and leaves every
 * other line to that. Each search also stops at a control character, so none passes the end of the
 * line or the zeros after the chunk. */
#include "formats/regex/access_kernel.h"

#include "formats/regex/log_time.h"
#include "simd/simd.h"

/* The groups that every access log has, in their order. */
enum { HOST, IDENT, USER, TIME, REQUEST, METHOD, PATH, PROTOCOL, STATUS, SIZE, COMMON_GROUPS };
enum { VHOST_GROUPS = 2, MAX_LATER_GROUPS = 3 };
enum { TIME_SIZE = sizeof "10/Oct/2000:13:55:36 -0700" - 1 };

/* Returns the first byte that is below `limit`, or is one of the other two. */
HOT_INLINE const char *find_any(const char *at, uint8_t limit, char one, char other)
{
    for (;; at += 64) {
        simd64 bytes = simd64_load(at);
        uint64_t found =
            simd64_below(bytes, limit) | simd64_equal(bytes, one) | simd64_equal(bytes, other);
        if (LIKELY(found != 0))
            return at + lowest_bit(found);
    }
}

HOT_INLINE rowmill_text read_word(const char *at)
{
    return text_between(at, find_any(at, ' ' + 1, '"', '\\'));
}

HOT_INLINE rowmill_text read_range(const char *at, char lowest, char highest)
{
    const char *end = at;
    while (*end >= lowest && *end <= highest)
        end++;
    return text_between(at, end);
}

/* Moves `at` past `text`, which starts there, and past the literal that must follow it. */
#define PASS(at, text, literal) pass(at, text, TEXT(literal))

HOT_INLINE bool pass(const char **at, rowmill_text text, rowmill_text follower)
{
    *at += text.size + follower.size;
    return text.size > 0 && memcmp(text.data + text.size, follower.data, follower.size) == 0;
}

/* Each of the functions that split a part of the line moves `at` past it, or returns false. */

HOT_INLINE bool split_virtual_host(const char **at, rowmill_text *texts)
{
    const char *end = *at;
    while (is_digit(*end) || (*end >= 'a' && *end <= 'z') || *end == '.' || *end == '-')
        end++;
    texts[0] = text_between(*at, end);
    texts[1] = read_range(end + 1, '0', '9');
    if (!PASS(at, texts[0], ":") || !PASS(at, texts[1], " "))
        return false;
    /* The client must look like an address. */
    end = find_any(*at, ' ' + 1, '.', ':');
    return *end == '.' || *end == ':';
}

HOT_INLINE bool split_client_and_time(const char **at, rowmill_text *texts)
{
    if (!PASS(at, texts[HOST] = read_word(*at), " - ") ||
        !PASS(at, texts[USER] = read_word(*at), " ["))
        return false;
    texts[TIME] = text_between(*at, find_any(*at, ' ', ']', ']'));
    return PASS(at, texts[TIME], "] \"");
}

HOT_INLINE bool split_request(const char **at, rowmill_text *texts)
{
    const char *start = *at;
    if (!PASS(at, texts[METHOD] = read_range(*at, 'A', 'Z'), " ") ||
        !PASS(at, texts[PATH] = read_word(*at), " HTTP/"))
        return false;
    const char *version = *at;
    texts[PROTOCOL] = text_between(version - strlen("HTTP/"), version + strlen("1.1"));
    texts[REQUEST] = text_between(start, version + strlen("1.1"));
    return is_digit(version[0]) && version[1] == '.' && is_digit(version[2]) &&
           PASS(at, ((rowmill_text){version, strlen("1.1")}), "\" ");
}

HOT_INLINE bool split_response(const char **at, rowmill_text *texts)
{
    const char *status = *at;
    if (!is_digit(status[0]) || !is_digit(status[1]) || !is_digit(status[2]) ||
        !PASS(at, (texts[STATUS] = (rowmill_text){status, strlen("200")}), " "))
        return false;
    /* Finding the end without a loop spares a branch that the length would make unpredictable. */
    simd32 bytes = simd32_load(*at);
    uint32_t digits = simd32_below(bytes, '9' + 1) & ~simd32_below(bytes, '0');
    texts[SIZE] = (rowmill_text){*at, first_bit(~(uint64_t)digits) + (**at == '-')};
    return PASS(at, texts[SIZE], "");
}

HOT_INLINE bool split_quoted(const char **at, rowmill_text *text)
{
    if (memcmp(*at, " \"", 2) != 0)
        return false;
    const char *end = find_any(*at + 2, ' ', '"', '\\');
    *text = text_between(*at + 2, end);
    *at = end + 1;
    return *end == '"';
}

HOT_INLINE bool split_extra(const char **at, rowmill_text *text)
{
    if (**at != ' ' || (*at)[1] == ' ')
        return false;
    ++*at;
    return PASS(at, *text = text_between(*at, find_any(*at, ' ', '\0', '\0')), "");
}

/* Returns the start of the next line, or NULL. `texts` starts at the group HOST, and has room
 * before that for a virtual host. */
HOT_INLINE const char *split_line(const char *at, unsigned flags, size_t later_groups,
                                  rowmill_text *texts)
{
    if (((flags & LOG_HAS_VHOST) && !split_virtual_host(&at, texts - VHOST_GROUPS)) ||
        !split_client_and_time(&at, texts) || !split_request(&at, texts) ||
        !split_response(&at, texts))
        return NULL;
    for (size_t i = 0; i < later_groups; i++) {
        bool is_extra = (flags & LOG_HAS_EXTRA) && i + 1 == later_groups;
        rowmill_text *text = &texts[COMMON_GROUPS + i];
        if (!(is_extra ? split_extra(&at, text) : split_quoted(&at, text)))
            return NULL;
    }
    at += *at == '\r';
    return *at == '\n' ? at + 1 : NULL;
}

/* Like parse_fast_timestamp, it declines any time that might change the column's evidence. */
HOT_INLINE bool parse_time(const char *text, int64_t *microseconds)
{
    uint64_t mismatches = 0;
    uint64_t year_fields = match_fields(text + 6, "/0000:00", "/9999:99", &mismatches);
    uint64_t clock_fields = match_fields(text + 12, "00:00:00", "29:59:59", &mismatches);
    uint64_t zone_fields = (uint32_t)load_digits(text + 22);
    mismatches |= bytes_above(zone_fields, load_word("\2\11\5\11\0\0\0"));
    zone_fields = digit_pairs(zone_fields);
    unsigned year = byte_at(year_fields, 1) * 100 + byte_at(year_fields, 3);
    unsigned month = log_month_of(text + 3);
    unsigned day = (unsigned)(text[0] - '0') * 10 + (unsigned)(text[1] - '0');
    unsigned clock =
        (byte_at(clock_fields, 0) * 60 + byte_at(clock_fields, 3)) * 60 + byte_at(clock_fields, 6);
    int64_t offset = (int64_t)(byte_at(zone_fields, 0) * 60 + byte_at(zone_fields, 2)) * 60;
    if (mismatches != 0 || !is_digit(text[0]) || !is_digit(text[1]) || text[2] != '/' ||
        text[20] != ' ' || (text[21] != '+' && text[21] != '-') || clock >= SECONDS_PER_DAY ||
        offset >= SECONDS_PER_DAY || year < FIRST_NANOSECOND_YEAR || year > LAST_NANOSECOND_YEAR ||
        !is_common_day(month, day))
        return false;
    int64_t local = (int64_t)days_since_1970(year, month, day) * SECONDS_PER_DAY + clock;
    *microseconds = (text[21] == '-' ? local + offset : local - offset) * 1000000;
    return true;
}

HOT_INLINE bool put_time_fast(column *field, rowmill_text text)
{
    if (field->route != ROUTE_TIMESTAMP || !(field->bounds.flags & FAST_ZONED) ||
        column_is_written(field) || text.size != TIME_SIZE ||
        !parse_time(text.data, (int64_t *)field->entries.values.data + field->scope->length))
        return false;
    *field->written_word |= field->written_bit;
    return true;
}

HOT_INLINE void put_group(rowmill_builder *builder, column *field, rowmill_text text)
{
    if (text.size != 1 || text.data[0] != '-')
        builder_put_text(builder, field, text, TEXT_PLAIN);
}

rowmill_status KERNEL(access_parse_fast_path)(const record_writer *writer,
                                              const rowmill_chunk *chunk, rowmill_sink *sink,
                                              size_t *position)
{
    const unsigned flags = writer->format->layout->flags;
    const size_t earlier_groups = flags & LOG_HAS_VHOST ? VHOST_GROUPS : 0;
    const size_t later_groups = writer->group_count - earlier_groups - COMMON_GROUPS;
    assert(later_groups <= MAX_LATER_GROUPS);
    column *const *fields = writer->fields + 1 + earlier_groups;
    rowmill_builder *builder = sink->builder;
    rowmill_text all_texts[VHOST_GROUPS + COMMON_GROUPS + MAX_LATER_GROUPS] = {0};
    rowmill_text *texts = all_texts + VHOST_GROUPS;
    for (;;) {
        const char *start = chunk->data + *position;
        const char *end = split_line(start, flags, later_groups, texts);
        if (end == NULL || !sink_begin_row(sink, start))
            return ROWMILL_OK;
        for (size_t i = 0; i < earlier_groups; i++)
            put_group(builder, writer->fields[1 + i], all_texts[i]);
#pragma GCC unroll 10
        for (size_t i = 0; i < COMMON_GROUPS; i++)
            if (i != IDENT && (i != TIME || !put_time_fast(fields[TIME], texts[TIME])))
                put_group(builder, fields[i], texts[i]);
        for (size_t i = COMMON_GROUPS; i < COMMON_GROUPS + later_groups; i++)
            put_group(builder, fields[i], texts[i]);
        rowmill_status status = sink_end_row(sink, end);
        if (status != ROWMILL_OK)
            return status;
        *position = (size_t)(end - chunk->data);
    }
}

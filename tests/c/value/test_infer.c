#include <math.h>

#include "samples.h"

static const spelling ANY = {0};
static const spelling COMMAS = {.separator = SEPARATED_BY_COMMAS};
static const spelling SEMICOLONS = {.separator = SEPARATED_BY_SEMICOLONS};

/* `values` are separated by bars. `expected` is the type and each value. For a string it is
 * "final", "open", or the option that would resolve the ambiguity. */
static void check_kind(text_kind kind, spelling written, const char *values, const char *expected)
{
    rowmill_text texts[8];
    size_t count = 0;
    evidence seen = {0};
    for (const char *at = values; at == values || at[-1] == '|'; at += texts[count++].size + 1) {
        texts[count] = (rowmill_text){at, strcspn(at, "|")};
        evidence_observe(&seen, texts[count], kind, &written);
    }
    value_type type = evidence_type(&seen);
    if (type.id == TYPE_STRING) {
        const char *ambiguity = evidence_ambiguity(&seen);
        const char *found = evidence_is_final_string(&seen) ? "final"
                            : ambiguity                     ? ambiguity
                                                            : "open";
        if (strstr(found, expected) == NULL)
            fail_msg("%s: string (%s), not %s", values, found, expected);
        return;
    }
    char name[TYPE_TEXT_CAPACITY];
    byte_buffer out = {0};
    written = narrowed(&seen, written);
    assert_true(buffer_print(&out, "%s", type_name(type, name)));
    for (size_t i = 0; i < count; i++) {
        scalar stored;
        read_result result = value_read(texts[i], type, &written, &stored);
        assert_in_range(result, READ_OK, READ_BLANK);
        assert_true(buffer_print(&out, result == READ_OK ? " " : " null"));
        if (result == READ_OK)
            append_scalar(&out, type, &stored);
    }
    assert_string_equal(out.data, expected);
    buffer_free(&out);
}

static void check(spelling written, const char *values, const char *expected)
{
    check_kind(TEXT_PLAIN, written, values, expected);
}

static void a_column_gets_the_narrowest_type(void **state)
{
    (void)state;
    check(ANY, "| ", "open");
    check(ANY, "true|FALSE", "bool true false");
    check(ANY, "true|1", "final");
    check(ANY, " 4 ||0|-9223372036854775808", "int64 4 null 0 -9223372036854775808");
    check(ANY, "1|2.5|.097|-.5|1e3|43,774.58", "float64 1.0 2.5 0.097 -0.5 1000.0 43774.58");
    check(ANY, "1|-0", "float64 1.0 -0.0");
    check(ANY, "1|2024-01-01", "final");
}

static void codes_and_words_are_text(void **state)
{
    (void)state;
    static const char *const TEXTS[] = {
        "00420", "+4930123", "0x1F", "14F",   "NA",  "NaN", "inf",   "-",     ".",     "5.",
        "1e",    "-007",     "00.5", "1 000", "1_0", "e5",  "1,2,3", "1.2.3", "12:30", "1,23,456"};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        check(ANY, TEXTS[i], "final");
}

static void no_digit_is_lost(void **state)
{
    (void)state;
    check(ANY, "9223372036854775808", "decimal(38,0) 9223372036854775808");
    check(ANY, "0.5|9007199254740992", "float64 0.5 9007199254740992.0");
    check(ANY, "0.5|9007199254740995", "decimal(38,1) 0.5 9007199254740995.0");
    check(ANY, "0.30000000000000004|0.10000000000000001", "float64 0.30000000000000004 0.1");
    check(ANY, "1.000000000000000056e-01|0.10000000000000000000", "float64 0.1 0.1");
    check(ANY, "0.10000000000000002|5e-324", "float64 0.10000000000000002 5e-324");
    check(ANY, "5.684341886080802e-14", "float64 5.6843418860808015e-14");
    check(ANY, "0.30000000000000001|1e2",
          "decimal(38,17) 0.30000000000000001 100.00000000000000000");
    check(ANY, "0.12345678901234567890123456789012345678",
          "decimal(38,38) 0.12345678901234567890123456789012345678");
    check(ANY, "123456789012345678901234567890123456789", "final");
    check(ANY, "12345678901234567890123456789012345678|0.5", "final");
    check(ANY, "1e400", "final");
    check(ANY, "1e-400", "final");
    check(ANY, "1e99999999999999999999999", "final");
    check(ANY, "1.23456789e-320", "final");
}

static void a_comma_is_decimal_when_only_that_fits(void **state)
{
    (void)state;
    check(SEMICOLONS, "12,50|1.613|1,613|1.234,5", "float64 12.5 1613.0 1.613 1234.5");
    check(SEMICOLONS, "1.613|1.234.567", "int64 1613 1234567");
    check(SEMICOLONS, "1.613|2.5", "float64 1.613 2.5");
    check(ANY, "0,613|7", "float64 0.613 7.0");
    check(COMMAS, "1,613|1,234,567", "int64 1613 1234567");
    check(COMMAS, "1.613", "float64 1.613");
    check(COMMAS, "12,50", "open");
    check(ANY, "1.234.567", "open");
    check(SEMICOLONS, "192.168.100.200", "open");
    check(ANY, "1.613|12,50", "final");
    check(SEMICOLONS, "2.5|2,5", "final");
}

static void two_readings_are_ambiguous_until_an_option_decides(void **state)
{
    (void)state;
    check(ANY, "1,613|7", "decimal_comma");
    check(COMMAS, "1,613", "thousands");
    check(SEMICOLONS, "1.613|2.400", "decimal_comma");
    check((spelling){.decimal_mark = ','}, "1,613|1.613", "float64 1.613 1613.0");
    check((spelling){.decimal_mark = '.'}, "1,613", "int64 1613");
    check((spelling){.thousands = ","}, "1,613", "int64 1613");
    check((spelling){.thousands = "."}, "1.613", "int64 1613");
    check((spelling){.thousands = "\xc2\xa0"},
          "1\xc2\xa0"
          "613,5|2",
          "float64 1613.5 2.0");
    check(ANY, "03/04/2024", "date_format");
    check(ANY, "03.04.2024 10:00", "timestamp_format");
    check(ANY, "03/04/2024|31/12/2024", "date 2024-04-03 2024-12-31");
    check(ANY, "03/04/2024|12/31/2024", "date 2024-03-04 2024-12-31");
    check(ANY, "05/05/2024", "date 2024-05-05");
    check(ANY, "31/12/2024|12/31/2024", "final");
}

static void dates_are_read_in_their_usual_spellings(void **state)
{
    (void)state;
    static const char *const DATES[] = {
        "2024-12-31",  "2024/12/31",  "31.12.2024",   "12/31/2024",       "31-12-2024",
        "31 Dec 2024", "31-DEC-2024", "Dec 31, 2024", "December 31 2024", "Tue, 31 Dec 2024"};
    for (size_t i = 0; i < COUNT_OF(DATES); i++)
        check(ANY, DATES[i], "date 2024-12-31");
    check(ANY, "1/13/2024|2024-2-29|0001-01-01", "date 2024-01-13 2024-02-29 0001-01-01");

    static const char *const INSTANTS[] = {
        "2000-10-10T20:55:36Z",          "2000-10-10T21:55:36+01:00",
        "2000-10-11 02:25:36+0530",      "2000-10-10 15:55:36 -0500",
        "2000-10-10 22:55:36+02",        "2000-10-10 20:55:36 UTC",
        "Tue, 10 Oct 2000 20:55:36 GMT", "Tue, 10 Oct 2000 16:55:36 EDT",
        "10/Oct/2000:13:55:36 -0700",    "Oct 10, 2000, 8:55:36 PM GMT"};
    for (size_t i = 0; i < COUNT_OF(INSTANTS); i++)
        check(ANY, INSTANTS[i], "timestamp[us,UTC] 2000-10-10T20:55:36Z");
    check(ANY, "12/31/2024 12:05 AM|2024-12-31 10:00:00,25|2024-12-31",
          "timestamp[us] 2024-12-31T00:05:00 2024-12-31T10:00:00.25 2024-12-31T00:00:00");
}

static void impossible_or_unclear_dates_are_text(void **state)
{
    (void)state;
    static const char *const TEXTS[] = {"2023-02-29",
                                        "1900-02-29",
                                        "2024-13-01",
                                        "0000-01-01",
                                        "31/12/24",
                                        "2024-12",
                                        "2024.1.5",
                                        "2024-12/31",
                                        "2016-12-31T23:59:60Z",
                                        "2024-01-01 24:00:00",
                                        "2024-01-01 13:00 PM",
                                        "2024-01-01 10:00-12:00",
                                        "Mon, 31 Dec 2024",
                                        "2024-01-01T",
                                        "2024-01-01 10:00:00 CST"};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        check(ANY, TEXTS[i], "final");
    check(ANY, "2024-01-01T00:00:00|2024-01-01T00:00:00Z", "final");
    check(ANY, "2024-01-01|2024-01-01T00:00:00Z", "final");
}

static void nanoseconds_are_kept_if_they_can_be(void **state)
{
    (void)state;
    check(ANY, "2024-01-01T00:00:00.1234560000", "timestamp[us] 2024-01-01T00:00:00.123456");
    check(ANY, "1969-12-31T23:59:59.1234567", "timestamp[ns] 1969-12-31T23:59:59.1234567");
    check(ANY, "2024-01-01T00:00:00.1234567|9999-12-31", "final");
    check(ANY, "2024-01-01T00:00:00.1234567891", "final");
}

static void a_format_takes_part_in_inference(void **state)
{
    (void)state;
    spelling day_first = {.date_format = "%d/%m/%Y"};
    spelling compact = {.date_format = "%Y%m%d"};
    check(day_first, "03/04/2024", "date 2024-04-03");
    check(day_first, "03/04/2024|12/31/2024", "final");
    check(day_first, "2024-04-03", "date 2024-04-03");
    check(compact, "20240403", "date 2024-04-03");
    check(compact, "20240403|7", "int64 20240403 7");
    check_kind(TEXT_STRING, day_first, "03/04/2024", "date 2024-04-03");
}

static void the_kinds_of_json_limit_the_type(void **state)
{
    (void)state;
    static const char *const STRINGS[] = {"12",       "true",        "31.12.2024",
                                          "2024-1-5", " 2024-01-05", "2024-01-05|"};
    for (size_t i = 0; i < COUNT_OF(STRINGS); i++)
        check_kind(TEXT_STRING, ANY, STRINGS[i], "final");
    check_kind(TEXT_STRING, ANY, "2024-01-05 10:00:00Z", "timestamp[us,UTC] 2024-01-05T10:00:00Z");
    check_kind(TEXT_NUMBER, SEMICOLONS, "1.613", "float64 1.613");
    check_kind(TEXT_NUMBER, (spelling){.decimal_mark = ','}, "1.613", "float64 1.613");
    check_kind(TEXT_BOOL, ANY, "true", "bool true");
    check_kind(TEXT_SOURCE, ANY, "1", "final");
}

static void check_values(rowmill_value first, rowmill_value second, const char *expected)
{
    evidence seen = {0};
    char name[TYPE_TEXT_CAPACITY];
    scalar stored;
    assert_true(evidence_observe_value(&seen, &first));
    evidence_observe_value(&seen, &second);
    value_type type = evidence_type(&seen);
    assert_string_equal(type_name(type, name), expected);
    assert_true(type.id == TYPE_STRING ||
                (value_cast(&first, type, &stored) && value_cast(&second, type, &stored)));
}

static void typed_values_widen_as_text_does(void **state)
{
    (void)state;
    rowmill_value small = {ROWMILL_INT64, .as.int64 = 7};
    rowmill_value large = {ROWMILL_INT64, .as.int64 = INT64_MIN};
    rowmill_value tenth = {ROWMILL_FLOAT64, .as.float64 = 0.1};
    rowmill_value day = {ROWMILL_DATE, .as.days = 1};
    rowmill_value nano = {ROWMILL_TIMESTAMP, .as.timestamp = {.nanoseconds = 1}};
    check_values(small, large, "int64");
    check_values(small, tenth, "float64");
    check_values(large, tenth, "decimal(38,1)");
    check_values(large, (rowmill_value){ROWMILL_FLOAT64, .as.float64 = NAN}, "string");
    check_values(tenth, (rowmill_value){ROWMILL_DECIMAL, .as.decimal = {150, 0, 2}},
                 "decimal(38,2)");
    check_values(day, nano, "timestamp[ns]");
    check_values((rowmill_value){ROWMILL_DATE, .as.days = INT32_MAX}, nano, "string");
    check_values(small, day, "string");
    check_values(small, (rowmill_value){ROWMILL_TEXT, .as.text = TEXT("7")}, "string");
}

enum { COLUMN_SIZE = 5, COLUMN_COUNT = 20000 };

typedef struct {
    char bytes[COLUMN_SIZE][SAMPLE_CAPACITY];
    rowmill_text texts[COLUMN_SIZE];
    /* The values may be spelled differently, as if they came from two files. */
    spelling written[COLUMN_SIZE];
} sample_column;

static void roll_column(dice *seed, sample_column *column)
{
    const char *const *shapes = PICK(seed, SHAPES);
    spelling written = roll_spelling(seed);
    for (size_t i = 0; i < COLUMN_SIZE; i++) {
        if (roll(seed, 8) == 0)
            written.separator = (field_separator) "\t,;"[roll(seed, 3)];
        column->texts[i] = roll_sample(seed, shapes, 20, column->bytes[i]);
        column->written[i] = written;
    }
}

static evidence observe(const sample_column *column, size_t start, size_t end)
{
    evidence seen = {0};
    for (size_t i = start; i < end; i++)
        evidence_observe(&seen, column->texts[i], TEXT_PLAIN, &column->written[i]);
    return seen;
}

static evidence joined(evidence a, evidence b)
{
    evidence before = a;
    bool changed = evidence_join(&a, &b);
    assert_int_equal(changed, memcmp(&a, &before, sizeof a) != 0);
    return a;
}

static void evidence_does_not_depend_on_order_or_splits(void **state)
{
    (void)state;
    dice seed = {1};
    for (int round = 0; round < COLUMN_COUNT; round++) {
        sample_column column;
        roll_column(&seed, &column);
        evidence whole = observe(&column, 0, COLUMN_SIZE);
        evidence a = observe(&column, 0, 2);
        evidence b = observe(&column, 2, 3);
        evidence c = observe(&column, 3, COLUMN_SIZE);
        evidence ways[] = {joined(joined(a, b), c), joined(a, joined(b, c)),
                           joined(joined(c, a), b), joined(whole, whole), joined(b, whole)};
        for (size_t i = 0; i < COUNT_OF(ways); i++)
            assert_memory_equal(&ways[i], &whole, sizeof whole);
        assert_true(evidence_is_final_string(&whole) || !evidence_is_final_string(&a));
    }
}

/* Returns false if the text is blank. */
static bool read_as(const evidence *seen, const sample_column *column, size_t index, scalar *out)
{
    spelling written = narrowed(seen, column->written[index]);
    read_result result = value_read(column->texts[index], evidence_type(seen), &written, out);
    if (result != READ_OK && result != READ_BLANK)
        fail_msg("%s does not read as its column's type", column->bytes[index]);
    return result == READ_OK;
}

static void values_read_back_and_survive_widening(void **state)
{
    (void)state;
    dice seed = {2};
    int widened = 0;
    for (int round = 0; round < COLUMN_COUNT; round++) {
        sample_column column;
        roll_column(&seed, &column);
        size_t cut = 1 + roll(&seed, 2);
        evidence before = observe(&column, 0, cut);
        evidence after = observe(&column, 0, COLUMN_SIZE);
        value_type from = evidence_type(&before);
        value_type to = evidence_type(&after);
        bool keeps = from.id != TYPE_STRING && evidence_keeps_values(&before, &after);
        assert_true(to.id != TYPE_STRING || !keeps);
        for (size_t i = 0; to.id != TYPE_STRING && i < COLUMN_SIZE; i++) {
            scalar late;
            scalar early;
            if (!read_as(&after, &column, i, &late) || !keeps || i >= cut)
                continue;
            char spare[PRINT_CAPACITY];
            assert_true(read_as(&before, &column, i, &early));
            rowmill_value value = value_from_scalar(from, &early, spare);
            assert_true(value_cast(&value, to, &early));
            assert_memory_equal(&early, &late, type_width(to));
            widened += !type_equals(from, to);
        }
    }
    assert_true(widened > COLUMN_COUNT / 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_column_gets_the_narrowest_type),
        cmocka_unit_test(codes_and_words_are_text),
        cmocka_unit_test(no_digit_is_lost),
        cmocka_unit_test(a_comma_is_decimal_when_only_that_fits),
        cmocka_unit_test(two_readings_are_ambiguous_until_an_option_decides),
        cmocka_unit_test(dates_are_read_in_their_usual_spellings),
        cmocka_unit_test(impossible_or_unclear_dates_are_text),
        cmocka_unit_test(nanoseconds_are_kept_if_they_can_be),
        cmocka_unit_test(a_format_takes_part_in_inference),
        cmocka_unit_test(the_kinds_of_json_limit_the_type),
        cmocka_unit_test(typed_values_widen_as_text_does),
        cmocka_unit_test(evidence_does_not_depend_on_order_or_splits),
        cmocka_unit_test(values_read_back_and_survive_widening),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

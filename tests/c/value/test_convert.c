#include <math.h>
#include <time.h>

#include "samples.h"

static const spelling ANY = {0};

static void check_scalar(value_type type, const scalar *stored, const char *expected)
{
    byte_buffer out = {0};
    append_scalar(&out, type, stored);
    assert_string_equal(out.data, expected);
    buffer_free(&out);
}

/* `expected` is the value, "blank", "misfit" or "ambiguous". */
static void check_spelled(spelling written, const char *name, const char *text,
                          const char *expected)
{
    static const char *const RESULTS[] = {"ok", "blank", "misfit", "ambiguous"};
    scalar stored;
    read_result result = value_read(text_of(text), type_named(name), &written, &stored);
    if (result == READ_OK)
        check_scalar(type_named(name), &stored, expected);
    else if (strcmp(RESULTS[result], expected) != 0)
        fail_msg("%s as %s: %s, not %s", text, name, RESULTS[result], expected);
}

static void check(const char *name, const char *text, const char *expected)
{
    check_spelled(ANY, name, text, expected);
}

static void declared_types_accept_more_than_inference(void **state)
{
    (void)state;
    check("int32", "00420", "420");
    check("int8", " +7 ", "7");
    check("int64", "2.0", "2");
    check("int64", "1.5e3", "1500");
    check("uint8", "-0", "0");
    check("bool", "1", "true");
    check("bool", "0", "false");
    check("float64", "-Infinity", "-inf");
    check("float32", "nan", "NaN");
    check("float64", "9007199254740993", "9007199254740992.0");
    check("decimal(5,2)", "-1.500", "-1.50");
    check("date", "2024-01-05T00:00:00", "2024-01-05");
    check("time", "9:05", "09:05:00");
    check("time[ms]", "11:59:59.25 pm", "23:59:59.25");
    check("timestamp[s,UTC]", "2024-01-05 10:00", "2024-01-05T10:00:00Z");
    check("timestamp", "2024-01-05T10:00:00Z", "2024-01-05T10:00:00");
    check("int64", " \t", "blank");
}

static void declared_types_never_round(void **state)
{
    (void)state;
    static const char *const MISFITS[][2] = {{"int64", "2.5"},
                                             {"int64", "inf"},
                                             {"bool", "2"},
                                             {"bool", "yes"},
                                             {"decimal(5,2)", "1.005"},
                                             {"decimal(5,2)", "1000"},
                                             {"float32", "1e39"},
                                             {"float32", "1e-50"},
                                             {"float64", "1e309"},
                                             {"date", "2024-01-05T00:00:01"},
                                             {"time", "24:00"},
                                             {"time", "10:00:00.0000001"},
                                             {"time", "10:00Z"},
                                             {"timestamp[ms]", "2024-01-05T10:00:00.0001"},
                                             {"timestamp[ns]", "2263-01-01"},
                                             {"timestamp", "2024-01-05T10:00:00+01:00"}};
    for (size_t i = 0; i < COUNT_OF(MISFITS); i++)
        check(MISFITS[i][0], MISFITS[i][1], "misfit");
}

static void integers_reach_the_ends_of_their_range(void **state)
{
    (void)state;
    static const char *const RANGES[][5] = {
        {"int8", "-129", "-128", "127", "128"},
        {"uint8", "-1", "0", "255", "256"},
        {"int16", "-32769", "-32768", "32767", "32768"},
        {"uint16", "-1", "0", "65535", "65536"},
        {"int32", "-2147483649", "-2147483648", "2147483647", "2147483648"},
        {"uint32", "-1", "0", "4294967295", "4294967296"},
        {"int64", "-9223372036854775809", "-9223372036854775808", "9223372036854775807",
         "9223372036854775808"},
        {"uint64", "-1", "0", "18446744073709551615", "18446744073709551616"}};
    for (size_t i = 0; i < COUNT_OF(RANGES); i++)
        for (size_t j = 1; j <= 4; j++)
            check(RANGES[i][0], RANGES[i][j], j == 1 || j == 4 ? "misfit" : RANGES[i][j]);
}

static void two_readings_are_not_guessed_between(void **state)
{
    (void)state;
    check("int64", "1,613", "ambiguous");
    check("date", "03/04/2024", "ambiguous");
    check("float64", "1.613", "1.613");
    check_spelled((spelling){.separator = SEPARATED_BY_SEMICOLONS}, "float64", "1.613",
                  "ambiguous");
    check_spelled((spelling){.separator = SEPARATED_BY_COMMAS}, "float64", "1,2", "misfit");
    check_spelled((spelling){.ruled_out = SPELLED_POINT}, "float64", "1.613", "misfit");
    assert_non_null(
        strstr(value_read_advice(READ_AMBIGUOUS, TEXT("x"), type_named("int8"), &(spelling){0}),
               "thousands"));
    assert_non_null(
        strstr(value_read_advice(READ_AMBIGUOUS, TEXT("x"), type_named("date"), &(spelling){0}),
               "date_format"));
    assert_non_null(strstr(
        value_read_advice(READ_MISFIT, TEXT("x"), type_named("timestamp"), &(spelling){0}), "UTC"));
}

static void formats_follow_strptime(void **state)
{
    (void)state;
    static const char *const CASES[][3] = {
        {"%d/%m/%y", "03/04/24", "2024-04-03T00:00:00Z"},
        {"%d/%m/%Y", "03/04/24", "misfit"},
        {"%d/%m/%Y", "01/01/0001", "0001-01-01T00:00:00Z"},
        {"%d/%m/%Y", "30/02/2024", "misfit"},
        {"%d/%m/%Y", "03/04/2024 x", "misfit"},
        {"%Y %j", "2024 366", "2024-12-31T00:00:00Z"},
        {"%Y %j", "2023 366", "misfit"},
        {"%b %d %Y %I:%M:%S.%f %p", "Apr 03 2024 01:02:03.25 PM", "2024-04-03T13:02:03.25Z"},
        {"%a %b %d %T %z %Y", "Wed Oct 10 20:19:24 -0130 2018", "2018-10-10T21:49:24Z"},
        {"%Y%m%d %T %Z", "20240403 10:00:00 UTC", "2024-04-03T10:00:00Z"},
        {"%Y%m%d %T %Z", "20240403 10:00:00 CET", "misfit"},
        {"%Y%m%d %T", "20161231 23:59:60", "misfit"},
        {"%G-W%V-%u", "2023-W05-1", "misfit"},
        {"%G %m %d", "2023 01 30", "misfit"},
        {"%Y-W%W", "2023-W05", "misfit"},
        {"%Y-W%W-%u", "2023-W05-1", "2023-01-30T00:00:00Z"},
        {"%F W%V", "2023-01-30 W05", "2023-01-30T00:00:00Z"},
        {"%Y%m%d %H:%M %p", "20240403 01:00 PM", "misfit"},
        {"%Y%m%d %H:%M %p", "20240403 12:00 AM", "misfit"},
        {"%Y%m%d %H:%M %p", "20240403 13:00 PM", "2024-04-03T13:00:00Z"},
        {"%Y%m%d %I:%M %p", "20240403 12:30 am", "2024-04-03T00:30:00Z"},
        {"%Y%m%d %I:%M", "20240403 12:30", "2024-04-03T12:30:00Z"},
        {"%s.%f", "1700000000.5", "2023-11-14T22:13:20.5Z"},
        {"%Y%%f", "2024%f", "2024-01-01T00:00:00Z"},
        {"%Y%", "2024", "misfit"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        check_spelled((spelling){.timestamp_format = CASES[i][0]}, "timestamp[us,UTC]", CASES[i][1],
                      CASES[i][2]);
    check_spelled((spelling){.date_format = "%d/%m/%Y"}, "date", "12/31/2024", "misfit");
}

static void check_cast(const char *from, const char *text, const char *to, const char *expected)
{
    scalar stored;
    char spare[PRINT_CAPACITY];
    assert_int_equal(value_read(text_of(text), type_named(from), &ANY, &stored), READ_OK);
    rowmill_value value = value_from_scalar(type_named(from), &stored, spare);
    assert_true(value_is_valid(&value));
    assert_int_equal(value_cast(&value, type_named(to), &stored), expected != NULL);
    if (expected != NULL)
        check_scalar(type_named(to), &stored, expected);
}

static void casts_are_exact_or_refused(void **state)
{
    (void)state;
    check_cast("int64", "9007199254740993", "float64", NULL);
    check_cast("int64", "9223372036854775807", "float64", NULL);
    check_cast("int64", "16777217", "float32", NULL);
    check_cast("int64", "-5", "decimal(3,2)", "-5.00");
    check_cast("int64", "100", "decimal(38,38)", NULL);
    check_cast("int64", "1", "bool", "true");
    check_cast("int64", "1", "date", NULL);
    check_cast("bool", "true", "int64", NULL);
    check_cast("float64", "4611686018427387904", "int64", "4611686018427387904");
    check_cast("float64", "2.5", "int64", NULL);
    check_cast("float64", "nan", "decimal(9,2)", NULL);
    check_cast("float64", "0.1", "decimal(9,2)", "0.10");
    check_cast("float64", "1e300", "float32", NULL);
    check_cast("decimal(9,2)", "0.10", "float64", "0.1");
    check_cast("decimal(38,17)", "0.30000000000000001", "float64", NULL);
    check_cast("decimal(9,2)", "3.00", "uint8", "3");
    check_cast("decimal(9,2)", "3.25", "decimal(9,1)", NULL);
    check_cast("date", "1969-12-31", "timestamp[ns]", "1969-12-31T00:00:00");
    check_cast("timestamp", "1969-12-31T00:00:01", "date", NULL);
}

static void values_out_of_range_are_invalid(void **state)
{
    (void)state;
    const rowmill_value values[] = {{.kind = (rowmill_kind)8},
                                    {ROWMILL_TEXT, .as.text = {NULL, 1}},
                                    {ROWMILL_TIMESTAMP, .as.timestamp.nanoseconds = 1000000000},
                                    {ROWMILL_DECIMAL, .as.decimal.scale = 39},
                                    {ROWMILL_DECIMAL, .as.decimal.high = INT64_MIN}};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        assert_false(value_is_valid(&values[i]));
}

static void check_against_the_c_library(const char *text)
{
    double wide = strtod(text, NULL);
    float narrow = strtof(text, NULL);
    scalar stored;
    if (isnormal(wide)) {
        assert_int_equal(value_read(text_of(text), type_named("float64"), &ANY, &stored), READ_OK);
        assert_memory_equal(&stored, &wide, sizeof wide);
    }
    if (isnormal(narrow)) {
        assert_int_equal(value_read(text_of(text), type_named("float32"), &ANY, &stored), READ_OK);
        assert_memory_equal(&stored, &narrow, sizeof narrow);
    }
}

static void floats_match_strtod_to_the_bit(void **state)
{
    (void)state;
    static const char *const FLOAT_SHAPES[] = {"~N.N", "~Ne~##", "#.Ne~###", "900719925474####",
                                               "F"};
    dice seed = {3};
    char text[1024];
    for (int round = 0; round < 40000; round++) {
        spell_shape(&seed, PICK(&seed, FLOAT_SHAPES), text);
        check_against_the_c_library(text);
    }
    /* These numbers are halfway between two doubles, or off that point only by a very late
     * digit. */
    for (int round = 0; round < 2000; round++) {
        double value = roll_double(&seed);
        long double halfway = ((long double)value + nextafter(value, 0)) / 2;
        snprintf(text, sizeof text, "%.*Le", round % 2 ? 18 : 900, halfway);
        check_against_the_c_library(text);
        strchr(text, 'e')[-1] = '1';
        check_against_the_c_library(text);
    }
}

static void a_long_float_is_one_that_prints_back(void **state)
{
    (void)state;
    dice seed = {4};
    int floats = 0;
    for (int round = 0; round < 30000; round++) {
        char text[SAMPLE_CAPACITY];
        char printed[SAMPLE_CAPACITY];
        int places = 15 + (int)roll(&seed, 6);
        double value = roll_double(&seed);
        snprintf(text, sizeof text, "%.*e", places, value != 0 ? value : 1);
        char *last = strchr(text, 'e') - 1;
        if (*last == '0' || roll(&seed, 2) == 0)
            *last = (char)('1' + roll(&seed, 9));
        double nearest = strtod(text, NULL);
        int exponent = 0;
        if (fabs(frexp(nearest, &exponent)) == 0.5)
            continue; /* The shortest form of a power of two may not be what printf gives. */
        snprintf(printed, sizeof printed, "%.*e", places, nearest);
        evidence seen = {0};
        evidence_observe(&seen, text_of(text), TEXT_NUMBER, &ANY);
        bool is_float = evidence_type(&seen).id == TYPE_FLOAT64;
        if (is_float != (strcmp(text, printed) == 0))
            fail_msg("%s prints as %s", text, printed);
        floats += is_float;
    }
    assert_in_range(floats, 10000, 20000);
}

static void printed_floats_read_back_as_floats(void **state)
{
    (void)state;
    dice seed = {5};
    for (int round = 0; round < 10000; round++) {
        rowmill_value value = {ROWMILL_FLOAT64, .as.float64 = roll_double(&seed)};
        char printed[PRINT_CAPACITY];
        rowmill_text text = value_print(&value, printed);
        evidence seen = {0};
        scalar stored;
        evidence_observe(&seen, text, TEXT_PLAIN, &ANY);
        assert_int_equal(evidence_type(&seen).id, TYPE_FLOAT64);
        assert_int_equal(value_read(text, evidence_type(&seen), &ANY, &stored), READ_OK);
        assert_memory_equal(&stored, &value.as.float64, sizeof(double));
    }
}

static void the_calendar_matches_gmtime(void **state)
{
    (void)state;
    const time_t first = -62135596800; /* 0001-01-01 */
    const time_t end = 253402300800;   /* 10000-01-01 */
    for (time_t seconds = first; seconds < end; seconds += 97 * 86400 + 4321) {
        struct tm fields;
        char text[SAMPLE_CAPACITY];
        scalar stored;
        gmtime_r(&seconds, &fields);
        int size = sprintf(text, "%04d", fields.tm_year + 1900);
        strftime(text + size, sizeof text - (size_t)size, "-%m-%dT%H:%M:%S", &fields);
        assert_int_equal(value_read(text_of(text), type_named("timestamp[s]"), &ANY, &stored),
                         READ_OK);
        assert_int_equal(stored.int64, seconds);
        check_scalar(type_named("timestamp[s]"), &stored, text);
    }
    check("date", "2000-02-29", "2000-02-29");
    check_scalar(type_named("timestamp[s]"), &(scalar){.int64 = INT64_MIN},
                 "-292277022657-01-27T08:29:52");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(declared_types_accept_more_than_inference),
        cmocka_unit_test(declared_types_never_round),
        cmocka_unit_test(integers_reach_the_ends_of_their_range),
        cmocka_unit_test(two_readings_are_not_guessed_between),
        cmocka_unit_test(formats_follow_strptime),
        cmocka_unit_test(casts_are_exact_or_refused),
        cmocka_unit_test(values_out_of_range_are_invalid),
        cmocka_unit_test(floats_match_strtod_to_the_bit),
        cmocka_unit_test(a_long_float_is_one_that_prints_back),
        cmocka_unit_test(printed_floats_read_back_as_floats),
        cmocka_unit_test(the_calendar_matches_gmtime),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

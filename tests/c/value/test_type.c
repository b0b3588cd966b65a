#include "samples.h"

static void names_and_arrow_formats_agree(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        const char *format;
        size_t width;
    } CASES[] = {{"string", "u", 4},
                 {"bool", "b", 1},
                 {"int8", "c", 1},
                 {"int16", "s", 2},
                 {"int32", "i", 4},
                 {"int64", "l", 8},
                 {"uint8", "C", 1},
                 {"uint16", "S", 2},
                 {"uint32", "I", 4},
                 {"uint64", "L", 8},
                 {"float32", "f", 4},
                 {"float64", "g", 8},
                 {"decimal(38,2)", "d:38,2", 16},
                 {"date", "tdD", 4},
                 {"time", "ttu", 8},
                 {"time[ms]", "ttm", 4},
                 {"timestamp[s]", "tss:", 8},
                 {"timestamp[ns,UTC]", "tsn:UTC", 8}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char text[TYPE_TEXT_CAPACITY];
        value_type type = type_named(CASES[i].name);
        value_type from_format;
        assert_string_equal(type_name(type, text), CASES[i].name);
        assert_string_equal(type_arrow_format(type, text), CASES[i].format);
        assert_true(type_from_arrow_format(CASES[i].format, &from_format));
        assert_true(type_equals(type, from_format));
        assert_int_equal(type_width(type), CASES[i].width);
    }
}

static void other_spellings_mean_the_same_type(void **state)
{
    (void)state;
    assert_true(type_equals(type_named("timestamp"), type_named("timestamp[us]")));
    assert_true(type_equals(type_named(" Decimal( 9, 2 ) "), type_named("decimal(9,2)")));
    static const char *const FORMATS[][2] = {{"U", "string"},
                                             {"vu", "string"},
                                             {"d:9,2,128", "decimal(9,2)"},
                                             {"tsm:Europe/Paris", "timestamp[ms, utc]"}};
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        value_type type;
        assert_true(type_from_arrow_format(FORMATS[i][0], &type));
        assert_true(type_equals(type, type_named(FORMATS[i][1])));
    }
}

static void unknown_types_are_refused(void **state)
{
    (void)state;
    static const char *const NAMES[] = {"",
                                        "whole",
                                        "int640",
                                        "decimal",
                                        "decimal(39,0)",
                                        "decimal(0,0)",
                                        "decimal(2,3)",
                                        "timestamp[h]",
                                        "timestamp[us",
                                        "time[us,UTC]",
                                        "timestamp[us,CET]"};
    static const char *const FORMATS[] = {"", "y", "ll", "d:9,2,256", "d:9,-2", "ts", "tsu", "tdm"};
    value_type type;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        assert_false(type_from_name(text_of(NAMES[i]), &type));
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        assert_false(type_from_arrow_format(FORMATS[i], &type));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_and_arrow_formats_agree),
        cmocka_unit_test(other_spellings_mean_the_same_type),
        cmocka_unit_test(unknown_types_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

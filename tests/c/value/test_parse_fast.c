#include "samples.h"
#include "value/parse_fast.h"

enum { READABLE_SIZE = 32 };

static bool call_parser(fast_parser parser, fast_bounds bounds, rowmill_text text, scalar *out)
{
    switch (parser) {
    case FAST_BOOL:
        return parse_fast_bool(text, &out->boolean);
    case FAST_INT64:
        return parse_fast_int64(text, bounds, &out->int64);
    case FAST_FLOAT64:
        return parse_fast_float64(text, bounds, &out->float64);
    case FAST_DATE:
        return parse_fast_date(text, &out->int32);
    case FAST_TIMESTAMP:
        return parse_fast_timestamp(text, bounds, &out->int64);
    default:
        return false;
    }
}

/* Parses a copy of the text that is followed by `filler`, up to the last byte that may be read. If
 * the text is accepted, the value must equal that of the slow path, and the evidence must not
 * change. */
static bool read_fast(value_type type, const evidence *seen, spelling written, rowmill_text text,
                      char filler)
{
    spelling in_column = seen != NULL ? narrowed(seen, written) : written;
    fast_bounds bounds;
    fast_parser parser = fast_parser_choose(type, seen, &in_column, &bounds);
    size_t size = MAX(text.size, READABLE_SIZE);
    char *copy = malloc(size);
    if (copy == NULL)
        abort();
    memset(copy, filler, size);
    memcpy(copy, text.data, text.size);
    scalar fast;
    bool accepted = call_parser(parser, bounds, (rowmill_text){copy, text.size}, &fast);
    free(copy);
    if (!accepted)
        return false;

    scalar general;
    if (value_read(text, type, &in_column, &general) != READ_OK ||
        memcmp(&fast, &general, type_width(type)) != 0)
        fail_msg("the readers disagree on %.*s", TEXT_ARGS(text));
    evidence later = seen != NULL ? *seen : (evidence){0};
    if (seen != NULL && evidence_observe(&later, text, TEXT_PLAIN, &written))
        fail_msg("%.*s changes the evidence", TEXT_ARGS(text));
    return true;
}

static void fast_parsers_agree_with_the_general_path(void **state)
{
    (void)state;
    static const char FILLERS[] = "07-.,Ze\xff";
    dice seed = {6};
    int accepted[TYPE_TIMESTAMP + 1] = {0};
    for (int round = 0; round < 12000; round++) {
        const char *const *shapes = PICK(&seed, SHAPES);
        spelling written = roll_spelling(&seed);
        char bytes[SAMPLE_CAPACITY];
        evidence seen = {0};
        for (unsigned count = 1 + roll(&seed, 4); count > 0; count--)
            evidence_observe(&seen, roll_sample(&seed, shapes, 100, bytes), TEXT_PLAIN, &written);
        value_type type = evidence_type(&seen);
        for (int i = 0; type.id != TYPE_STRING && i < 20; i++) {
            rowmill_text text = roll_sample(&seed, i < 16 ? shapes : PICK(&seed, SHAPES), 3, bytes);
            accepted[type.id] += read_fast(type, &seen, written, text, PICK(&seed, FILLERS));
            read_fast(type, NULL, written, text, PICK(&seed, FILLERS));
            read_fast(type, NULL, narrowed(&seen, written), text, PICK(&seed, FILLERS));
        }
    }
    static const type_id FAST_TYPES[] = {TYPE_BOOL, TYPE_INT64, TYPE_FLOAT64, TYPE_DATE,
                                         TYPE_TIMESTAMP};
    for (size_t i = 0; i < COUNT_OF(FAST_TYPES); i++)
        assert_true(accepted[FAST_TYPES[i]] > 2000);
}

static const struct {
    const char *seen;
    const char *text;
} USUAL[] = {
    {"true", "False"},
    {"0", "0"},
    {"999", "-10"},
    {"1,234,567", "7654321"},
    {"1700000000000", "1700000000001"},
    {"9007199254740993", "9007199254740995"},
    {"1000000000000000000", "-9223372036854775807"},
    {"12.50", "7"},
    {"12.50", "-0.5"},
    {"1,234.50", "1234.50"},
    {"12,50", "99,99"},
    {"-122.4194155", "37.7749295"},
    {"0.30000000000000004", "0.10000000000000001"},
    {"1.5e300", "-1.2345678901234568e-05"},
    {"1.5e300", "-1.000000000000000056e-01"},
    {"2024-01-05", "1815-12-10"},
    {"2024-01-05T10:00:00", "2024-12-31 23:59:59"},
    {"2024-01-05T10:00:00", "1969-12-31T23:59:59.967"},
    {"2024-01-05T10:00:00Z", "2024-01-02T17:51:31.061Z"},
    {"2024-01-05T10:00:00Z", "2024-01-02T17:51:31.123456-05:30"},
};

static void usual_values_take_the_fast_path_and_changed_bytes_are_noticed(void **state)
{
    (void)state;
    const spelling any = {0};
    for (size_t i = 0; i < COUNT_OF(USUAL); i++) {
        evidence seen = {0};
        evidence_observe(&seen, text_of(USUAL[i].seen), TEXT_PLAIN, &any);
        value_type type = evidence_type(&seen);
        rowmill_text text = text_of(USUAL[i].text);
        if (!read_fast(type, &seen, any, text, '1'))
            fail_msg("%s is declined", text.data);
        for (size_t at = 0; at < text.size; at++) {
            char changed[READABLE_SIZE];
            memcpy(changed, text.data, text.size);
            for (int byte = 0; byte < 256; byte++) {
                changed[at] = (char)byte;
                read_fast(type, &seen, any, (rowmill_text){changed, text.size}, '1');
            }
            read_fast(type, &seen, any, (rowmill_text){text.data, at}, text.data[at]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fast_parsers_agree_with_the_general_path),
        cmocka_unit_test(usual_values_take_the_fast_path_and_changed_bytes_are_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "samples.h"
#include "value/parse_other.h"

enum { SLACK = 64 };

static const char *const OTHER_SHAPES[][4] = {
    {"$#,###.##", "($##.##)", "~$#.##", "NA"},
    {"#.#%", "~##%", "NaN", "#.###"},
    {"#,## €", "#.###,## €", "##-", "-"},
    {"+##.#", "(##)", "+N", "inf"},
    {"$N", "€#", "$#,###", "#,###,###"},
    {"#,###.#", "~##,###", "~N", "N/A"},
    {"yes", "no", "true", "null"},
    {"t", "f", "Y", "n"},
    {"1#########", "1############", "~N", "N.###"},
    {"D/M/Y", "M/D/Y", "#/#/Y", "D.M.Y"},
    {"D/M/Y H:S:S", "D/M/Y H:S:S.###", "D/M/Y H:S:S+M00", "#/#/Y #:S:S"},
    {"D-Jan-Y", "D-feb-Y", "YMD", "D/M/##"},
    {"M/D/Y M:S PM", "M/D/Y H:S am", "H:S:S", "#:S:S"},
};

static const char *const FORMATS[] = {"%d/%m/%Y",       "%m/%d/%Y",      "%d/%m/%Y %H:%M:%S",
                                      "%d/%m/%Y %T.%f", "%d/%m/%Y %T%z", "%d-%b-%Y",
                                      "%Y%m%d",         "%d/%m/%y",      "%F %T",
                                      "%Y-%d-%m",       "%FT%T%z",       "%m/%d/%Y %I:%M %p",
                                      "epoch_s",        "epoch_ms",      "epoch_ns"};

static const char *const DECLARED[] = {
    "bool",         "int8",          "int32",          "int64",
    "uint16",       "uint64",        "float32",        "float64",
    "date",         "decimal(10,2)", "decimal(38,20)", "time",
    "time[s]",      "timestamp",     "timestamp[s]",   "timestamp[ms,UTC]",
    "timestamp[ns]"};

static spelling roll_other_spelling(dice *seed)
{
    spelling written = roll_spelling(seed);
    written.is_clean = roll(seed, 2);
    const char *format = PICK(seed, FORMATS);
    if (roll(seed, 2) == 0)
        *(format[0] == '%' && roll(seed, 2) ? &written.date_format : &written.timestamp_format) =
            format;
    return written;
}

/* If the text is accepted, the value and the change must be those of the slow path, and the
 * evidence must stay as it is. */
static bool read_other(value_type type, const evidence *seen, spelling written, rowmill_text text)
{
    spelling in_column = seen != NULL ? narrowed(seen, written) : written;
    other_parser parser;
    if (text.size == 0 || !other_parser_choose(&parser, type, seen, &in_column))
        return false;
    char copy[SAMPLE_CAPACITY + SLACK];
    memset(copy, '7', sizeof copy);
    memcpy(copy, text.data, text.size);
    scalar fast = {0};
    clean_change change = NOT_CLEANED;
    bool is_null = false;
    if (!parse_other(&parser, (rowmill_text){copy, text.size}, &fast, 0, &change, &is_null))
        return false;

    scalar general = {0};
    char name[TYPE_TEXT_CAPACITY];
    if (type.id != TYPE_STRING &&
        (value_read(text, type, &in_column, &general) != (is_null ? READ_BLANK : READ_OK) ||
         memcmp(&fast, &general, type_width(type)) != 0))
        fail_msg("the readers disagree on %.*s as %s", TEXT_ARGS(text), type_name(type, name));
    if (change != (written.is_clean ? value_find_change(text, &in_column) : NOT_CLEANED))
        fail_msg("%.*s is counted wrongly", TEXT_ARGS(text));
    evidence later = seen != NULL ? *seen : (evidence){0};
    /* Once only a format can give the column a type, the built-in spellings no longer matter. */
    if (seen != NULL && evidence_observe(&later, text, TEXT_PLAIN, &written) &&
        !((seen->families & SAW_TEXT) && later.formatted_times == seen->formatted_times))
        fail_msg("%.*s changes the evidence of %s", TEXT_ARGS(text), type_name(type, name));
    return true;
}

static void the_second_fast_path_agrees_with_the_general_one(void **state)
{
    (void)state;
    dice seed = {15};
    int accepted[TYPE_TIMESTAMP + 1] = {0};
    for (int round = 0; round < 40000; round++) {
        const char *const *shapes =
            roll(&seed, 3) ? PICK(&seed, OTHER_SHAPES) : PICK(&seed, SHAPES);
        spelling written = roll_other_spelling(&seed);
        char bytes[SAMPLE_CAPACITY];
        evidence seen = {0};
        for (unsigned count = 1 + roll(&seed, 4); count > 0; count--)
            evidence_observe(&seen, roll_sample(&seed, shapes, 100, bytes), TEXT_PLAIN, &written);
        value_type type = evidence_type(&seen);
        value_type declared = type_named(PICK(&seed, DECLARED));
        for (int i = 0; i < 12; i++) {
            rowmill_text text = roll_sample(&seed, shapes, 4, bytes);
            if (!evidence_is_final_string(&seen))
                accepted[type.id] += read_other(type, &seen, written, text);
            accepted[declared.id] += read_other(declared, NULL, written, text);
            read_other(declared, NULL, narrowed(&seen, written), text);
        }
    }
    for (size_t i = 0; i < COUNT_OF(DECLARED); i++)
        assert_true(accepted[type_named(DECLARED[i]).id] > 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_second_fast_path_agrees_with_the_general_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

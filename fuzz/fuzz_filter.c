/* The first byte of the input chooses a table, and the rest is a filter to read it with. */
#include <stdlib.h>

#include "fuzz.h"

typedef struct {
    const char *options;
    const char *text;
} table;

enum { TABLE_ROWS = 5 };

static const char CSV[] =
    "a,b,c,t,s.a\n1,x,2024-01-02,true,2\n-2.5, \xC3\x89%,2024-12-31,false,0\n"
    ",\"\",,,9223372036854775807\n100,yy,1999-01-01,TRUE,\n0,7,2024-01-03,,-1\n";

static const table TABLES[] = {
    {"format=json", "{\"a\":1,\"b\":\"x\",\"c\":\"2024-01-02\",\"t\":true,\"s\":{\"a\":2}}\n"
                    "{\"t\":false,\"s\":{},\"b\":\"\\u00c9%\",\"a\":-2.5,\"l\":[1]}\n{}\n"
                    "{\"a\":0,\"a\":1e300,\"b\":\"\",\"c\":\"2024-12-31T23:59:00\",\"s\":null}\n"
                    "{\"a\":\"n/a\",\"b\":7,\"s\":{\"a\":9223372036854775807}}\n"},
    {"format=csv", CSV},
    {"format=csv\ntypes[a]=decimal(9,2)\ntypes[c]=timestamp[ns]\ntypes[t]=bool", CSV},
    {"format=csv\ntypes[a]=float32\ntypes[b]=string\ntypes[c]=date\ncolumns+=b", CSV},
    {"format=xml", "<d><r a='1' t='true'><b>x</b><c>2024-01-02</c><s><a>2</a></s></r>"
                   "<r a='2.5'><b> y</b><s/></r><r/><r a='n/a'><b/></r><r a=' 7 '><c/></r></d>"},
};

static rowmill_options *options_with(const table *chosen, const char *before, const char *filter,
                                     const char *after)
{
    byte_buffer text = {0};
    rowmill_options *options = options_from_lines(chosen->options);
    assert_true(buffer_print(&text, "%s%s\n%s", before, filter, after));
    assert_int_equal(rowmill_options_set(options, "filter", text.data), ROWMILL_OK);
    buffer_free(&text);
    return options;
}

/* Counts the rows that the filter keeps when it is wrapped in `before` and `after`. Returns -1 if
 * it is refused, for example because the wrapping nests it too deeply. */
static int64_t count_kept(const table *chosen, const char *before, const char *filter,
                          const char *after)
{
    rowmill_options *options = options_with(chosen, before, filter, after);
    outcome result = read_plainly(text_of(chosen->text), options);
    outcome_free(&result);
    rowmill_options_free(options);
    return result.status == ROWMILL_OK ? result.rows : -1;
}

/* A filter is either true or not true for each row, so the two counts must add up to the whole
 * table. */
static void check_rows_add_up(const table *chosen, const char *filter, int64_t kept)
{
    int64_t others = count_kept(chosen, "(", filter, ") IS NOT TRUE");
    if (others >= 0 && kept + others != TABLE_ROWS)
        fail_msg("%s keeps %lld rows, and its opposite %lld", filter, (long long)kept,
                 (long long)others);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rowmill_text whole = {(const char *)data, size}, input = whole;
    const table *chosen = &CHOOSE(&input, TABLES);
    char *filter = text_copy(input);
    assert_non_null(filter);
    rowmill_options *options = options_with(chosen, "", filter, "");
    outcome plain = read_plainly(text_of(chosen->text), options);
    if (plain.status == ROWMILL_OK) {
        differ(&plain, text_of(chosen->text), options, whole);
        check_rows_add_up(chosen, filter, plain.rows);
    }
    outcome_free(&plain);
    rowmill_options_free(options);
    free(filter);
    return 0;
}

#include <stdlib.h>

#include "fuzz.h"

/* These name the columns of the seeds: a, b and c, the struct s and the list l. */
static const char *const SHAPES[] = {
    "",
    "columns+=b\ncolumns+=a",
    "columns+=s.a\ncolumns+=l",
    "drop+=b",
    "order+=c",
    "flatten=true",
    "rename[b]=a",
    "rename[a]=b\nrename[b]=a",
    "rename[s]=l",
    "types[a]=int8",
    "types[a]=decimal(9,2)\ntypes[c]=timestamp",
    "types[a]=float32\ntypes[b]=string",
    "types[l]=list<int64>",
    "types[s]=raw",
    "types[s]=string",
    "schema[a]=int64\nschema[b]=string",
    "schema[a]=float64\nschema[s]=struct<a:int64>\nschema[l]=list<string>\non_unknown=ignore",
    "dictionary=auto",
    "dictionary+=b",
    "infer=none",
    "null_values+=x\nnull_values+=1",
    "max_columns=4\nmax_depth=4",
};

static const char *const SIEVES[] = {
    "",
    "on_error=skip",
    "on_error=null",
    "on_error=skip\nmax_errors=1",
    "limit=3",
    "limit=4\non_error=skip\nfilter=a != 2",
    "filter=a > 1",
    "filter=b = 'x'",
    "filter=a < 3 OR c IS NULL",
    "filter=s.a = 2",
    "filter=a != b\non_error=null",
};

size_t choose(rowmill_text *input, size_t count)
{
    uint8_t byte = 0;
    return text_take(input, &byte, 1) ? (uint8_t)(byte - '0') % count : 0;
}

rowmill_options *choose_options(rowmill_text *input, const char *lines)
{
    const char *shape = CHOOSE(input, SHAPES);
    const char *sieve = CHOOSE(input, SIEVES);
    byte_buffer all = {0};
    assert_true(buffer_print(&all, "%s\n%s\n%s", lines, shape, sieve));
    if (getenv("FUZZ_VERBOSE") != NULL)
        print_error("options:\n%s\n", all.data);
    rowmill_options *options = options_from_lines(all.data);
    buffer_free(&all);
    return options;
}

#include <stdlib.h>

#include "support.h"

static rowmill_status apply_line(rowmill_options *options, char *line)
{
    char *value = strchr(line, '=');
    assert_non_null(value);
    *value++ = '\0';
    char *last = value - 2;
    if (*last == '+') {
        *last = '\0';
        return rowmill_options_add(options, line, value);
    }
    if (*last != ']')
        return rowmill_options_set(options, line, value);
    char *key = strchr(line, '[');
    assert_non_null(key);
    *last = *key++ = '\0';
    return rowmill_options_put(options, line, key, value);
}

rowmill_options *options_from_lines(const char *lines)
{
    rowmill_options *options = rowmill_options_new();
    char *copy = text_copy(text_of(lines));
    assert_non_null(options);
    assert_non_null(copy);
    char *rest = NULL;
    for (char *line = strtok_r(copy, "\n", &rest); line != NULL; line = strtok_r(NULL, "\n", &rest))
        assert_int_equal(apply_line(options, line), ROWMILL_OK);
    free(copy);
    return options;
}

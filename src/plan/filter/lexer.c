#include "plan/filter/lexer.h"

#include "base/quoted.h"

static bool starts_word(char byte)
{
    char lower = ascii_lower(byte);
    return (lower >= 'a' && lower <= 'z') || byte == '_' || byte == '@' ||
           (unsigned char)byte >= 0x80;
}

static const char *skip_digits(const char *at)
{
    while (is_digit(*at))
        at++;
    return at;
}

static const char *skip_word(const char *at)
{
    while (starts_word(*at) || is_digit(*at) || *at == '$')
        at++;
    return at;
}

/* Letters directly after a number are part of its token, so that 10k or 0x1F is rejected as a
 * whole. */
static const char *skip_number(const char *at)
{
    at = skip_digits(at);
    if (*at == '.')
        at = skip_digits(at + 1);
    if (ascii_lower(*at) == 'e' && (at[1] == '+' || at[1] == '-'))
        at += 2;
    return skip_word(at);
}

static const char *skip_spaces_and_comments(const char *at)
{
    while (is_space(*at) || (at[0] == '-' && at[1] == '-'))
        at += is_space(*at) ? 1 : strcspn(at, "\r\n");
    return at;
}

filter_token filter_token_at(const char *at, const char *end)
{
    at = skip_spaces_and_comments(at);
    if (at == end)
        return (filter_token){TOKEN_END, {at, 0}};
    if (starts_word(*at))
        return (filter_token){TOKEN_WORD, text_between(at, skip_word(at))};
    if (is_digit(at[*at == '.']))
        return (filter_token){TOKEN_NUMBER, text_between(at, skip_number(at))};
    if (*at == '\'' || *at == '"') {
        const char *closed = quoted_end(at, end);
        if (closed == NULL)
            return (filter_token){TOKEN_UNCLOSED, text_between(at, end)};
        return (filter_token){*at == '"' ? TOKEN_QUOTED_NAME : TOKEN_STRING,
                              text_between(at, closed)};
    }
    bool is_pair = (at[1] == '=' && strchr("<>!=", *at) != NULL) || (at[0] == '<' && at[1] == '>');
    return (filter_token){TOKEN_MARK, {at, is_pair ? 2 : 1}};
}

bool filter_token_is(filter_token token, const char *word)
{
    return text_equals_ignoring_case(token.text, text_of(word));
}

bool filter_token_is_keyword(filter_token token)
{
    static const char *const KEYWORDS[] = {"AND",  "OR",    "NOT",    "IN",   "IS",   "BETWEEN",
                                           "LIKE", "ILIKE", "REGEXP", "NULL", "TRUE", "FALSE"};
    for (size_t i = 0; i < COUNT_OF(KEYWORDS); i++)
        if (filter_token_is(token, KEYWORDS[i]))
            return true;
    return false;
}

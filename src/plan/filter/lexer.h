/* Splitting a filter expression into tokens. */
#ifndef PLAN_FILTER_LEXER_H
#define PLAN_FILTER_LEXER_H

#include "base/text.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_QUOTED_NAME,
    TOKEN_STRING,
    TOKEN_NUMBER,
    TOKEN_MARK,    /* An operator, or any other character. */
    TOKEN_UNCLOSED /* A quote that is never closed, with all the text after it. */
} token_kind;

typedef struct {
    token_kind kind;
    rowmill_text text; /* The token as it was written, with any quotes. */
} filter_token;

/* Returns the first token at or after `at`, skipping spaces and comments. The byte at `end` must be
 * zero. */
filter_token filter_token_at(const char *at, const char *end);

/* Returns whether the token is this operator or word, ignoring case. */
bool filter_token_is(filter_token token, const char *word);

/* Returns whether the token is a reserved word, which needs quotes to name a column. */
bool filter_token_is_keyword(filter_token token);

#endif

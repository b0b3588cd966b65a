/* The words and marks of a filter. */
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
    TOKEN_UNCLOSED /* A quote, and all that follows it. */
} token_kind;

typedef struct {
    token_kind kind;
    rowmill_text text; /* As spelled, with any quotes. */
} filter_token;

/* The first token from `at`, past spaces and comments. The text ends in a zero byte. */
filter_token filter_token_at(const char *at, const char *end);

/* Whether it is this mark or, in any case, this word. */
bool filter_token_is(filter_token token, const char *word);

/* Whether it is a word that needs quotes to name a column. */
bool filter_token_is_keyword(filter_token token);

#endif

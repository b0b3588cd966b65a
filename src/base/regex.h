/* Regular expressions, for the filter and the regex format. No other file uses PCRE2 directly. */
#ifndef BASE_REGEX_H
#define BASE_REGEX_H

#include "base/text.h"

/* A compiled expression never changes, so all threads may share it. */
typedef struct regex regex;

/* The working memory for searches. Each thread needs its own, which serves any expression with at
 * most the number of groups that it was made for. */
typedef struct regex_matcher regex_matcher;

typedef enum { REGEX_MATCHES, REGEX_DIFFERS, REGEX_GAVE_UP, REGEX_OUT_OF_MEMORY } regex_result;

/* The message to show for REGEX_GAVE_UP. */
#define REGEX_ADVICE \
    "the regular expression passed its match limit (avoid repeats within repeats, such as (a+)+)"

/* A bad pattern is a plan error whose message starts with `option`. */
ROWMILL_MUST_CHECK rowmill_status regex_new(const char *option, rowmill_text pattern,
                                            regex **compiled, rowmill_error *error);
void regex_free(regex *compiled);

enum {
    REGEX_OF_BYTES = 1,   /* A dot is one byte, and \w and \d know only ASCII. */
    REGEX_SHORT_LIVED = 2 /* It serves too few searches to repay compiling it to machine code. */
};

/* This is regex_new with any of those traits. */
ROWMILL_MUST_CHECK rowmill_status regex_new_with(const char *option, rowmill_text pattern,
                                                 unsigned traits, regex **compiled,
                                                 rowmill_error *error);

/* Groups are numbered from 1. The name of an unnamed group is empty. */
size_t regex_group_count(const regex *compiled);
rowmill_text regex_group_name(const regex *compiled, size_t group);

/* Returns NULL if memory runs out. */
regex_matcher *regex_matcher_new(size_t group_count);
void regex_matcher_free(regex_matcher *matcher);

/* Looks for a match anywhere in `text`, which may be invalid UTF-8. */
regex_result regex_search(const regex *compiled, regex_matcher *matcher, rowmill_text text);

/* The same, but a byte that is not UTF-8 is matched as a letter, where otherwise nothing matches
 * it. The groups have the original bytes. */
regex_result regex_search_masked(const regex *compiled, regex_matcher *matcher, rowmill_text text);

/* Returns the text that a group captured in the latest match. Its `data` is NULL if the group did
 * not take part. Group 0 is the whole match. */
rowmill_text regex_group(const regex_matcher *matcher, size_t group);

#endif

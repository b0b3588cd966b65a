/* The spelling of one column in one file, where a scan reads several files.
 *
 * Files of one scan need not spell their values alike, so the values of one must not decide how
 * those of another are read. exec/pass/spelling_survey.h describes the whole mechanism. */
#ifndef VALUE_FILE_SPELLING_H
#define VALUE_FILE_SPELLING_H

#include "value/infer.h"

/* What the values of one file say about a column. A zeroed struct says nothing. */
typedef struct {
    uint8_t ruled_out; /* The spelling that they contradict, if they agree on the opposite one. */
    uint8_t ambiguous; /* NUMBER_SPELLINGS or ORDER_SPELLINGS, if both fit and they disagree. */
} file_spelling;

/* Returns what the evidence of one file's values says. */
file_spelling file_spelling_of(const evidence *seen);

/* Returns whether the rest of that file need not be looked at, because its values must agree with
 * those so far or are no numbers or dates anyway. */
bool file_spelling_is_final(const evidence *seen, field_separator separator);

/* Returns whether the text cannot be read before its file's spelling is known. */
bool file_spelling_is_needed(rowmill_text text, text_kind kind, const spelling *written);

#endif

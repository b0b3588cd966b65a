/* How each of several files spells its numbers and dates.
 *
 * In a single file, all of a column's values together decide whether 1,613 has decimals and whether
 * 03/04/2024 is in March. Several files may disagree, so each decides for itself:
 *
 *     a builder meets 1,613 --asks--> the survey, which reads that file on its own
 *                                       the file settles it: that spelling
 *                                       it does not: the spelling of the files that have the same
 *                                       delimiter, if all of those that settle it agree
 *
 * The answer depends only on the files. It does not depend on who asks or when, on the filter, or
 * on the declared types. So a value means the same to every worker, stream and partition, and no
 * row has to be read again. The builder's evidence then describes the values as they were read, and
 * says nothing of their spelling, so files that disagree still give one typed column.
 *
 * Most files are never surveyed, because only a value whose meaning is in doubt makes a builder
 * ask. In a small file 2.5 is not in doubt: if the file also has 2,5 then that value asks, and the
 * survey finds the contradiction. A large file is surveyed only until the column is settled, so its
 * later values must be checked against the answer, and there 2.5 asks too. */
#ifndef EXEC_PASS_SPELLING_SURVEY_H
#define EXEC_PASS_SPELLING_SURVEY_H

#include "exec/input/scan_config.h"

/* Sets config->spellings, which any thread may then ask. Nothing is read until one does. Returns
 * false if memory runs out. */
ROWMILL_MUST_CHECK bool spelling_survey_init(scan_config *config);

/* Accepts a config that has no survey. */
void spelling_survey_free(scan_config *config);

#endif

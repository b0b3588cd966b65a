/* What the fuzz targets share. A failed cmocka assertion is a finding. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include "support/reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* choices.c: the first bytes of an input choose how the rest is read. */

/* Takes a byte as a number below `count`. The digit "0", and the end of the input, give 0. */
size_t choose(rowmill_text *input, size_t count);
#define CHOOSE(input, choices) (choices)[choose(input, COUNT_OF(choices))]

/* Takes two bytes, and gives the options in `lines` together with two of the plan's. */
rowmill_options *choose_options(rowmill_text *input, const char *lines);

/* differ.c */

/* Fails unless both texts are the same. */
void check_same(const char *what, rowmill_text given, rowmill_text expected);

/* The plainest read: scalar, in one chunk, without prediction or runs. */
outcome read_plainly(rowmill_text input, const rowmill_options *options);

/* Fails unless other kernels, chunk sizes, threads and ways of reading agree with `plain`. The seed
 * picks a few of them, which keeps an execution cheap. */
void differ(const outcome *plain, rowmill_text input, const rowmill_options *options,
            rowmill_text seed);

/* A parser's whole target. Four bytes choose an option set, the plan and the head's size. */
int fuzz_format(const uint8_t *data, size_t size, const char *const *option_sets, size_t count);

/* switches.c: set these only while no scan runs. */

extern bool takes_slow_path;

/* Where the head and a stream's sample end, so that a small input can have late values. */
extern int64_t head_bytes;

#endif

/* Numbers and times as text that reads back as the same value, in any locale.
 *
 * Each function writes at `out`, adds no terminator, and returns the end of its text. It needs
 * PRINT_CAPACITY bytes of room, and may change those after the end. */
#ifndef VALUE_PRINT_H
#define VALUE_PRINT_H

#include "rowmill/builder.h"

enum { PRINT_CAPACITY = 64 };

char *print_unsigned(char *out, uint64_t value);
char *print_signed(char *out, int64_t value);

/* Puts a point before the last `scale` digits, which is 0 to 38. */
char *print_decimal(char *out, __int128_t digits, int scale);

/* A finite number always has a point or an exponent, so that it is read back as a float. The others
 * are NaN, Infinity and -Infinity. */
char *print_float64(char *out, double value);
char *print_float32(char *out, float value);

/* These print ISO 8601, without a zone. Days and timestamps count from 1970, and times from
 * midnight. A tick is a second divided by 10 to the `fraction_digits`, which is 0, 3, 6 or 9. The
 * fraction of a second is printed with the fewest of those digits that hold it. */
char *print_date(char *out, int64_t days);
char *print_time(char *out, int64_t ticks, int fraction_digits);
char *print_timestamp(char *out, int64_t ticks, int fraction_digits);

/* Returns the shortest text that reads back as the value, which must not be null. The result is in
 * `out`, unless the value is already text. */
rowmill_text value_print(const rowmill_value *value, char out[PRINT_CAPACITY]);

#endif

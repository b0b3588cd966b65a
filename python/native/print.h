/* Numbers and times as text. Each function writes at `out` and returns the end. */
#ifndef NATIVE_PRINT_H
#define NATIVE_PRINT_H

#include <stdbool.h>
#include <stdint.h>

/* The most bytes that any of them writes. */
enum { PRINT_CAPACITY = 64 };

char *print_unsigned(char *out, uint64_t value);
char *print_signed(char *out, int64_t value);

/* `scale` is 0 to 38. */
char *print_decimal(char *out, __int128_t digits, int scale);

/* A finite number, with a point or an exponent, in digits that read back as the same bits. The
 * thread must be in the C locale. */
char *print_float(char *out, double value, bool single_precision);

/* ISO 8601. A tick is a second divided by 10 to the `fraction_digits`, which is 0, 3, 6 or 9. */
char *print_date(char *out, int64_t days);
char *print_time(char *out, int64_t ticks, int fraction_digits);
char *print_timestamp(char *out, int64_t ticks, int fraction_digits);

#endif

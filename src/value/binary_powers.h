/* Powers of ten in binary, for parsing floats. scripts/binary_powers.py generates the table. */
#ifndef VALUE_BINARY_POWERS_H
#define VALUE_BINARY_POWERS_H

#include <stdint.h>

enum { FIRST_BINARY_POWER = -128, BINARY_POWER_COUNT = 256 };

/* The leading 128 bits of a power of ten, rounded down. */
typedef struct {
    uint64_t high;
    uint64_t low;
} binary_power;

/* Entry i is ten to the power FIRST_BINARY_POWER + i. */
extern const binary_power BINARY_POWERS[BINARY_POWER_COUNT];

#endif

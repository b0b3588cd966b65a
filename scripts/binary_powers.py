"""Prints src/value/binary_powers.c: the leading 128 bits of each power of ten, rounded down."""

from fractions import Fraction

EXPONENTS = range(-128, 128)


def leading_bits(exponent: int) -> int:
    scaled = int(Fraction(10) ** exponent * 2**1024)
    return scaled >> (scaled.bit_length() - 128)


def main() -> None:
    words = [divmod(leading_bits(exponent), 2**64) for exponent in EXPONENTS]
    entries = [f"{{0x{high:016X}, 0x{low:016X}}}," for high, low in words]
    print("/* Written by scripts/binary_powers.py. */")
    print('#include "value/binary_powers.h"\n')
    print("const binary_power BINARY_POWERS[BINARY_POWER_COUNT] = {")
    for index in range(0, len(entries), 2):
        print("   ", *entries[index : index + 2])
    print("};")


if __name__ == "__main__":
    main()

#include "formats/json/id_keys.h"

/* Names such as "sha256" have fewer digits than this, and UUIDs and hashes have more. */
enum { MIN_DIGITS_AMONG_LETTERS = 4 };

static bool is_letter(char byte)
{
    return (uint8_t)byte >= 0x80 || (ascii_lower(byte) >= 'a' && ascii_lower(byte) <= 'z');
}

bool json_key_is_id(rowmill_text key, bool holds_object)
{
    size_t digits = 0;
    bool has_letter = false;
    for (size_t i = 0; i < key.size; i++) {
        digits += is_digit(key.data[i]);
        has_letter |= is_letter(key.data[i]);
    }
    if (digits == 0)
        return false;
    /* A numbered key is a field if it holds a scalar, as "address2" does, and is otherwise an id,
     * as "user2" is. */
    return !has_letter || digits >= MIN_DIGITS_AMONG_LETTERS ||
           (holds_object && is_digit(key.data[key.size - 1]));
}

#include "value/file_spelling.h"

#include "base/text.h"
#include "value/number.h"

file_spelling file_spelling_of(const evidence *seen)
{
    spelling narrowed = {0};
    evidence_narrow_spelling(seen, &narrowed);
    file_spelling shown = {.ruled_out = (uint8_t)(narrowed.ruled_out & seen->ruled_out)};
    /* A column that is text for good gathers no more evidence, so the file may well settle it. */
    if (evidence_is_final_string(seen))
        return shown;
    if (evidence_follows_hint(seen))
        shown.ruled_out = narrowed.ruled_out & (NUMBER_SPELLINGS | ORDER_SPELLINGS);
    else
        shown.ambiguous = (seen->facts & NUMBERS_DIFFER ? NUMBER_SPELLINGS : 0) |
                          (seen->facts & DATES_DIFFER ? ORDER_SPELLINGS : 0);
    return shown;
}

bool file_spelling_is_final(const evidence *seen, field_separator separator)
{
    /* No value of a comma-separated file proves a decimal comma. */
    return (file_spelling_of(seen).ruled_out != 0 && !evidence_follows_hint(seen)) ||
           evidence_is_final_string(seen) ||
           (separator == SEPARATED_BY_COMMAS && (seen->ruled_out & SPELLED_POINT));
}

static bool starts_with_year(rowmill_text text)
{
    return text.size > 4 && (text.data[4] == '-' || text.data[4] == '/') &&
           is_digit(text.data[0]) && is_digit(text.data[1]) && is_digit(text.data[2]) &&
           is_digit(text.data[3]);
}

/* This quick test spares most values a full reading. */
static bool has_doubtful_mark(rowmill_text text, const spelling *written)
{
    if (starts_with_year(text))
        return false;
    bool is_point_doubtful =
        written->scope == FILE_UNKNOWN || written->separator == SEPARATED_BY_SEMICOLONS;
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];
        if (byte == ',' || byte == '/' || (byte == '-' && i > 0) ||
            (byte == '.' && is_point_doubtful))
            return true;
        is_point_doubtful |= byte == '.';
    }
    return false;
}

bool file_spelling_is_needed(rowmill_text text, text_kind kind, const spelling *written)
{
    if (!has_doubtful_mark(text, written))
        return false;
    spelling alone = *written;
    alone.scope = WHOLE_COLUMN;
    evidence one = {0};
    /* A declared type reads a string as it reads plain text. */
    evidence_observe(&one, text, kind == TEXT_NUMBER ? TEXT_NUMBER : TEXT_PLAIN, &alone);
    if ((one.ruled_out & ORDER_SPELLINGS) || (one.facts & (NUMBERS_DIFFER | DATES_DIFFER)))
        return true;
    unsigned doubtful = written->scope == FILE_UNKNOWN ? NUMBER_SPELLINGS : SPELLED_POINT;
    return number_spellings_allowed(written) == NUMBER_SPELLINGS && (one.ruled_out & doubtful);
}

#include "formats/json/recovery.h"

/* Returns the last byte of the string that opens at `at`. An unclosed string ends with its line. */
static const char *last_of_string(const char *at, const char *end)
{
    for (at++; at < end && *at != '\n'; at++) {
        if (*at == '"')
            return at;
        at += *at == '\\' && at[1] != '\n';
    }
    return MIN(at, end) - 1;
}

/* Whether a brace inside the record at `start` more likely begins the next record. It does if it is
 * the first byte of a line, or if it stands where only a key is allowed. */
static bool begins_record(const char *start, const char *brace, size_t depth, char last_token)
{
    return *start == '{' && (brace[-1] == '\n' || (depth == 1 && last_token == ','));
}

json_resume_point json_find_resume_point(const char *start, const char *end, char closer)
{
    if (closer == '\0' && !json_opens(*start))
        return (json_resume_point){json_find_line_end(start, end), false};
    size_t depth = 0;
    char last_token = '\0';
    for (const char *at = start; at < end; at++) {
        if (depth == 0 && at > start && closer == '\0')
            return (json_resume_point){at, false};
        if (depth == 0 && closer != '\0' && (*at == ',' || *at == closer))
            return (json_resume_point){at, false};
        if (*at == '{' && at > start && begins_record(start, at, depth, last_token))
            return (json_resume_point){at, true};
        if (!is_space(*at))
            last_token = *at;
        if (*at == '"')
            at = last_of_string(at, end);
        else if (json_opens(*at))
            depth++;
        else if (json_closes(*at) && depth > 0)
            depth--;
    }
    return (json_resume_point){end, false};
}

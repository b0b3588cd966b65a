#include "base/regex.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/error.h"

#ifdef ROWMILL_WITH_PCRE2

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* A search may take a fixed number of steps, plus some for each byte of the text. */
enum { MATCH_STEPS = 10000000, MATCH_STEPS_PER_BYTE = 16 };

struct regex {
    pcre2_code *code;
    bool is_machine_code; /* It can be called directly, without the checks of pcre2_match. */
    uint32_t group_count;
    rowmill_text names[]; /* These are indexed by group number, and point into `code`. */
};

struct regex_matcher {
    pcre2_match_data *match;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    const PCRE2_SIZE *bounds;
    const char *text;
    byte_buffer masked; /* For regex_search_masked. */
};

static rowmill_status refuse(const char *option, int code, size_t offset, rowmill_error *error)
{
    if (code == PCRE2_ERROR_HEAP_FAILED)
        return error_out_of_memory(error);
    PCRE2_UCHAR reason[256] = {0};
    pcre2_get_error_message(code, reason, sizeof reason);
    return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                             "%s: the regular expression is wrong after its first %zu bytes: %s",
                             option, offset, (const char *)reason);
}

/* Each entry of PCRE2's name table is a big-endian group number and a zero-terminated name. */
static void read_names(regex *compiled)
{
    uint32_t count;
    uint32_t entry_size;
    PCRE2_SPTR entry;
    pcre2_pattern_info(compiled->code, PCRE2_INFO_NAMECOUNT, &count);
    pcre2_pattern_info(compiled->code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(compiled->code, PCRE2_INFO_NAMETABLE, &entry);
    for (uint32_t i = 0; i < count; i++, entry += entry_size)
        compiled->names[entry[0] << 8 | entry[1]] = text_of((const char *)entry + 2);
}

rowmill_status regex_new_with(const char *option, rowmill_text pattern, unsigned traits,
                              regex **compiled, rowmill_error *error)
{
    int failure;
    PCRE2_SIZE offset;
    uint32_t flags = PCRE2_DOLLAR_ENDONLY | PCRE2_NEVER_BACKSLASH_C;
    /* Without PCRE2_UCP, \w would end a word at its first letter outside ASCII. */
    if (!(traits & REGEX_OF_BYTES))
        flags |= PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern.data, pattern.size, flags, &failure, &offset, NULL);
    if (code == NULL)
        return refuse(option, failure, offset, error);
    /* If JIT compilation fails, pcre2_match interprets the pattern instead. */
    size_t machine_code_size = 0;
    if (!(traits & REGEX_SHORT_LIVED) && pcre2_jit_compile(code, PCRE2_JIT_COMPLETE) == 0)
        pcre2_pattern_info(code, PCRE2_INFO_JITSIZE, &machine_code_size);

    uint32_t group_count;
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &group_count);
    *compiled = calloc(1, sizeof(regex) + (group_count + 1) * sizeof(rowmill_text));
    if (*compiled == NULL) {
        pcre2_code_free(code);
        return error_out_of_memory(error);
    }
    (*compiled)->code = code;
    (*compiled)->is_machine_code = machine_code_size > 0;
    (*compiled)->group_count = group_count;
    read_names(*compiled);
    return ROWMILL_OK;
}

void regex_free(regex *compiled)
{
    if (compiled != NULL)
        pcre2_code_free(compiled->code);
    free(compiled);
}

size_t regex_group_count(const regex *compiled)
{
    return compiled->group_count;
}

rowmill_text regex_group_name(const regex *compiled, size_t group)
{
    return compiled->names[group];
}

regex_matcher *regex_matcher_new(size_t group_count)
{
    regex_matcher *matcher = calloc(1, sizeof *matcher);
    if (matcher == NULL)
        return NULL;
    matcher->match = pcre2_match_data_create((uint32_t)group_count + 1, NULL);
    matcher->context = pcre2_match_context_create(NULL);
    if (matcher->match == NULL || matcher->context == NULL) {
        regex_matcher_free(matcher);
        return NULL;
    }
    matcher->bounds = pcre2_get_ovector_pointer(matcher->match);
    /* Only the part of the stack that is used takes memory. If this gives NULL, as it does without
     * JIT, PCRE2 uses its default stack. */
    matcher->stack = pcre2_jit_stack_create(32 * KIB, 64 * MIB, NULL);
    pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
    return matcher;
}

void regex_matcher_free(regex_matcher *matcher)
{
    if (matcher == NULL)
        return;
    pcre2_match_data_free(matcher->match);
    pcre2_match_context_free(matcher->context);
    pcre2_jit_stack_free(matcher->stack);
    buffer_free(&matcher->masked);
    free(matcher);
}

regex_result regex_search(const regex *compiled, regex_matcher *matcher, rowmill_text text)
{
    uint64_t steps = MATCH_STEPS + (uint64_t)text.size * MATCH_STEPS_PER_BYTE;
    pcre2_set_match_limit(matcher->context, (uint32_t)MIN(steps, UINT32_MAX));
    matcher->text = text.data;
    int result = (compiled->is_machine_code ? pcre2_jit_match : pcre2_match)(
        compiled->code, (PCRE2_SPTR)text.data, text.size, 0, 0, matcher->match, matcher->context);
    if (result >= 0)
        return REGEX_MATCHES;
    if (result == PCRE2_ERROR_NOMATCH)
        return REGEX_DIFFERS;
    return result == PCRE2_ERROR_NOMEMORY ? REGEX_OUT_OF_MEMORY : REGEX_GAVE_UP;
}

regex_result regex_search_masked(const regex *compiled, regex_matcher *matcher, rowmill_text text)
{
    byte_buffer *masked = &matcher->masked;
    masked->size = 0;
    if (!buffer_append(masked, text.data, text.size))
        return REGEX_OUT_OF_MEMORY;
    for (size_t at = 0; (at += text_find_invalid_utf8(
                             (rowmill_text){text.data + at, text.size - at})) < text.size;)
        masked->data[at++] = 'x';
    regex_result result = regex_search(compiled, matcher, buffer_text(masked));
    matcher->text = text.data;
    return result;
}

rowmill_text regex_group(const regex_matcher *matcher, size_t group)
{
    const PCRE2_SIZE *bounds = matcher->bounds + 2 * group;
    if (bounds[0] == PCRE2_UNSET)
        return (rowmill_text){NULL, 0};
    return text_between(matcher->text + bounds[0], matcher->text + bounds[1]);
}

#else

/* Without PCRE2, regex_new always fails, so the other functions never get a real expression. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

rowmill_status regex_new_with(const char *option, rowmill_text pattern, unsigned traits,
                              regex **compiled, rowmill_error *error)
{
    return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                             "%s: this build has no regular expressions (install libpcre2-dev and "
                             "build again)",
                             option);
}

void regex_free(regex *compiled)
{
}

size_t regex_group_count(const regex *compiled)
{
    return 0;
}

rowmill_text regex_group_name(const regex *compiled, size_t group)
{
    return (rowmill_text){NULL, 0};
}

regex_matcher *regex_matcher_new(size_t group_count)
{
    return NULL;
}

void regex_matcher_free(regex_matcher *matcher)
{
}

regex_result regex_search(const regex *compiled, regex_matcher *matcher, rowmill_text text)
{
    return REGEX_DIFFERS;
}

regex_result regex_search_masked(const regex *compiled, regex_matcher *matcher, rowmill_text text)
{
    return REGEX_DIFFERS;
}

rowmill_text regex_group(const regex_matcher *matcher, size_t group)
{
    return (rowmill_text){NULL, 0};
}

#endif

rowmill_status regex_new(const char *option, rowmill_text pattern, regex **compiled,
                         rowmill_error *error)
{
    return regex_new_with(option, pattern, 0, compiled, error);
}

/* Guesses where a row starts. */
#include "formats/xml/format.h"
#include "formats/xml/syntax.h"

enum { SAMPLE_SIZE = 8 * KIB, MAX_TRIALS = 32 };

/* The first start tag from `at` on whose name a row may have, or `end`. */
static const char *find_candidate(const row_path *rows, row_state parent, const char *at,
                                  const char *end)
{
    rowmill_text name;
    while ((at = xml_find_start_tag(at, end, &name)) < end &&
           !row_path_may_end_at(rows, parent, name))
        at = name.data + name.size;
    return at;
}

/* Reads a sample as if it began among the rows. If it began inside one, an end tag soon mismatches.
 * Sets `offset` to the first row and returns true; or else to where the search should go on. */
static bool try_sample(const xml_format *format, xml_tokenizer *tokens, size_t *offset)
{
    size_t depth = tokens->open.count;
    row_state parent = xml_row_state_at(format, tokens, depth);
    attribute_lookup attributes = xml_attribute_lookup(tokens);
    const char *row = NULL;
    xml_token token;
    do {
        token = xml_next(tokens);
        if (token == XML_START && row == NULL && tokens->open.count == depth + 1 &&
            row_state_is_row(
                row_path_step(format->rows, parent, tokens->name.written, &attributes)))
            row = tokens->tag;
    } while (token == XML_START || (token == XML_END && tokens->open.count >= depth));
    bool is_inside_row = token == XML_FAULT && tokens->open.count == depth;
    bool is_found = row != NULL && !is_inside_row;
    *offset = (size_t)((is_found ? row : MAX(tokens->at, tokens->start + 1)) - tokens->start);
    return is_found;
}

/* Where the name alone is weak evidence. */
static const char *confirm(const xml_format *format, rowmill_text state, row_state parent,
                           const char *at, const char *end)
{
    char sample[SAMPLE_SIZE + ROWMILL_PADDING];
    xml_tokenizer tokens;
    xml_tokenizer_init(&tokens, &format->document);
    for (size_t trial = 0; trial < MAX_TRIALS && at < end; trial++) {
        rowmill_chunk chunk = {sample, MIN((size_t)(end - at), SAMPLE_SIZE), .state = state};
        memcpy(sample, at, chunk.size);
        memset(sample + chunk.size, 0, ROWMILL_PADDING);
        rowmill_text own_state;
        if (!xml_tokenizer_load(&tokens, &chunk, &own_state))
            break;
        size_t offset;
        bool is_found = try_sample(format, &tokens, &offset);
        /* A start tag that is longer than the sample cannot be tried. */
        if (!is_found && tokens.at == sample && tokens.fault == NULL)
            break;
        at += offset;
        if (is_found)
            break;
        at = find_candidate(format->rows, parent, at, end);
    }
    xml_tokenizer_free(&tokens);
    return at;
}

size_t xml_split(const void *opened, rowmill_text bytes, rowmill_text state)
{
    const xml_format *format = opened;
    if (bytes.size == 0)
        return 0;
    rowmill_text name;
    uint64_t mark;
    row_state parent = xml_state_parent(state, &name, &mark) ? mark & ~MARK_AWAITS_TEXT
                                                             : row_path_start(format->rows);
    const char *end = bytes.data + bytes.size;
    const char *at = find_candidate(format->rows, parent, bytes.data + 1, end);
    if (format->names_nest || row_path_has_many_names(format->rows) ||
        row_path_has_tests(format->rows))
        at = confirm(format, state, parent, at, end);
    return (size_t)(at - bytes.data);
}

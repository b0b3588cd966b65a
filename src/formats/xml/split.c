/* The engine verifies every guess, so a wrong one only costs time. Usually the next start tag with
 * a row's name is right. Where an element inside a row could have that name too, or a test
 * decides what is a row, we tokenize a short sample to test the guess. */
#include "formats/xml/split.h"

#include "formats/xml/format.h"
#include "formats/xml/tokenizer/lookahead.h"
#include "formats/xml/tokenizer/names.h"
#include "formats/xml/tokenizer/tokenizer.h"

enum { SAMPLE_SIZE = 8 * KIB, MAX_TRIALS = 32, ENOUGH_SIBLINGS = 16, ENOUGH_NAMESAKES = 3 };

/* Returns the first start tag from `at` on whose name a row may have, or `end`. */
static const char *find_candidate(const row_path *rows, row_state parent, const char *at,
                                  const char *end)
{
    rowmill_text name;
    while ((at = xml_find_start_tag(at, end, &name)) < end &&
           !row_path_may_end_at(rows, parent, name))
        at = name.data + name.size;
    return at;
}

/* Tokenizes a sample as if it began between two rows. If it really began inside a row, an end tag
 * soon fails to match. On success, it sets `offset` to the first row and returns true. Otherwise it
 * sets `offset` to where the search should continue. */
static bool try_sample(const xml_format *format, xml_tokenizer *tokenizer, size_t *offset)
{
    size_t depth = tokenizer->open.count;
    row_state parent = xml_row_state_at(format, tokenizer, depth);
    xml_lookahead ahead = {.tokenizer = tokenizer, .limit = SIZE_MAX};
    attribute_lookup attributes = xml_element_lookup(&ahead);
    const char *row = NULL;
    xml_token token;
    do {
        token = xml_next(tokenizer);
        if (token == XML_START && row == NULL && tokenizer->open.count == depth + 1 &&
            row_state_is_row(
                row_path_step(format->rows, parent, tokenizer->name.written, &attributes)))
            row = tokenizer->tag;
    } while (token == XML_START || (token == XML_END && tokenizer->open.count >= depth));
    bool is_inside_row = token == XML_FAULT && tokenizer->open.count == depth;
    bool is_found = row != NULL && !is_inside_row;
    *offset =
        (size_t)((is_found ? row : MAX(tokenizer->at, tokenizer->start + 1)) - tokenizer->start);
    return is_found;
}

/* Tests the candidates from `at` on. Returns the first row that a sample confirms, or else the
 * candidate at which it gave up. */
static const char *find_confirmed_row(const xml_format *format, rowmill_text state,
                                      row_state parent, const char *at, const char *end)
{
    char sample[SAMPLE_SIZE + ROWMILL_PADDING];
    xml_tokenizer tokenizer;
    xml_tokenizer_init(&tokenizer, &format->document);
    for (size_t trial = 0; trial < MAX_TRIALS && at < end; trial++) {
        rowmill_chunk chunk = {sample, MIN((size_t)(end - at), SAMPLE_SIZE), .state = state};
        memcpy(sample, at, chunk.size);
        memset(sample + chunk.size, 0, ROWMILL_PADDING);
        rowmill_text adapter_state;
        if (!xml_tokenizer_load(&tokenizer, &chunk, &adapter_state))
            break;
        size_t offset;
        bool is_found = try_sample(format, &tokenizer, &offset);
        /* A start tag that is longer than the sample cannot be tried. */
        if (!is_found && tokenizer.at == sample && tokenizer.fault == NULL)
            break;
        at += offset;
        if (is_found)
            break;
        at = find_candidate(format->rows, parent, at, end);
    }
    xml_tokenizer_free(&tokenizer);
    return at;
}

/* Siblings that follow each other, as far as counting tags can tell. */
typedef struct {
    const char *first;
    rowmill_text name; /* That of the latest. */
    size_t count;
    size_t namesakes; /* How many have the name of the one before. */
} sibling_list;

static void add_sibling(sibling_list *list, const char *tag, const char *close)
{
    rowmill_text name = {tag + 1, 0};
    while (name.data + name.size < close && !is_space(name.data[name.size]))
        name.size++;
    *list = (sibling_list){list->count > 0 ? list->first : tag, name, list->count + 1,
                           list->namesakes + text_equals(name, list->name)};
}

/* With related tables a record may have any name. This takes the records to be the outermost
 * siblings before the end of `parent`, if there are enough of them. Otherwise it returns NULL. */
static const char *find_siblings(rowmill_text parent, const char *at, const char *end)
{
    sibling_list list = {0};
    size_t depth = 0;
    for (const char *tag; (tag = memchr(at, '<', (size_t)(end - at))) != NULL &&
                          (at = memchr(tag, '>', (size_t)(end - tag))) != NULL;) {
        if (tag[1] == '!' || tag[1] == '?')
            continue;
        if (tag[1] != '/' && depth == 0)
            add_sibling(&list, tag, at);
        if (tag[1] != '/')
            depth += at[-1] != '/';
        else if (depth > 0)
            depth--;
        else if (text_equals(text_between(tag + 2, at), parent) && list.count > 0)
            return list.first;
        else
            list = (sibling_list){0};
    }
    return list.count >= ENOUGH_SIBLINGS || list.namesakes >= ENOUGH_NAMESAKES ? list.first : NULL;
}

size_t xml_split(const void *opaque_format, rowmill_text bytes, rowmill_text state)
{
    const xml_format *format = opaque_format;
    if (bytes.size == 0)
        return 0;
    rowmill_text name;
    uint64_t mark;
    const bool has_parent = xml_state_parent(state, &name, &mark);
    row_state parent = has_parent ? mark & ~MARK_FLAGS : row_path_start(format->rows);
    const char *end = bytes.data + bytes.size;
    const bool takes_any_name = format->tables.is_on && has_parent &&
                                (format->tables.starts_at_root || !row_state_may_hold_rows(parent));
    const char *sibling = takes_any_name ? find_siblings(name, bytes.data + 1, end) : NULL;
    if (sibling != NULL)
        return (size_t)(sibling - bytes.data);
    const char *at = find_candidate(format->rows, parent, bytes.data + 1, end);
    if (format->names_nest || row_path_has_many_names(format->rows) ||
        row_path_has_tests(format->rows))
        at = find_confirmed_row(format, state, parent, at, end);
    return (size_t)(at - bytes.data);
}

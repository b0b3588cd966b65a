/* The markup inside a malformed record cannot be trusted, so the search looks only at tags that
 * have the record's name or its parent's name.
 *
 * The record ends with the end tag that balances its start tag. If the next record or the parent's
 * end tag comes first, the record was never closed. It then ends where the next record seemed to
 * start. */
#include "formats/xml/reader/recovery.h"

typedef struct {
    const char *end;
    rowmill_text name;
    rowmill_text parent; /* Empty if the record is a root element. */
} record_search;

typedef enum { OTHER_MARKUP, RECORD_START, RECORD_END, PARENT_END } tag_kind;

static bool is_name_at(const record_search *search, const char *at, rowmill_text name)
{
    if (name.size == 0 || !text_starts_with(text_between(at, search->end), name))
        return false;
    return is_space(at[name.size]) || at[name.size] == '>' || at[name.size] == '/';
}

static tag_kind tag_kind_at(const record_search *search, const char *tag)
{
    if (tag[1] != '/')
        return is_name_at(search, tag + 1, search->name) ? RECORD_START : OTHER_MARKUP;
    if (is_name_at(search, tag + 2, search->name))
        return RECORD_END;
    return is_name_at(search, tag + 2, search->parent) ? PARENT_END : OTHER_MARKUP;
}

/* Returns the position after a tag's ">". If that or a closing quote is missing, it returns the
 * next tag that is not OTHER_MARKUP, or the end of the chunk. */
static const char *skip_tag(const record_search *search, const char *tag)
{
    char quote = 0;
    for (const char *at = tag + 1; at < search->end; at++) {
        if (*at == '<' && tag_kind_at(search, at) != OTHER_MARKUP)
            return at;
        if (quote == 0 && *at == '>')
            return at + 1;
        if (quote == 0 && (*at == '"' || *at == '\''))
            quote = *at;
        else if (*at == quote)
            quote = 0;
    }
    return search->end;
}

/* Skips a comment, CDATA section or processing instruction whole, because what looks like a tag in
 * one is only text. For any other markup, it skips just the "<". */
static const char *skip_other_markup(const record_search *search, const char *at)
{
    static const char *const BRACKETS[][2] = {{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}};
    rowmill_text rest = text_between(at, search->end);
    for (size_t i = 0; i < COUNT_OF(BRACKETS); i++) {
        if (text_starts_with(rest, text_of(BRACKETS[i][0]))) {
            const char *close = memmem(at, rest.size, BRACKETS[i][1], strlen(BRACKETS[i][1]));
            return close != NULL ? close : search->end;
        }
    }
    return at + 1;
}

const char *xml_find_record_end(const xml_reader *reader, const char *start, rowmill_text name)
{
    const xml_tokenizer *tokenizer = &reader->tokenizer;
    const xml_element *parent = xml_innermost(tokenizer);
    record_search search = {tokenizer->end, name, parent != NULL ? parent->name : TEXT("")};
    const char *next_record = NULL;
    size_t depth = 0;
    for (const char *at = start; (at = memchr(at, '<', (size_t)(search.end - at))) != NULL;) {
        tag_kind found = at == start ? RECORD_START : tag_kind_at(&search, at);
        bool is_past_fault = at >= tokenizer->fault && at != start;
        if (found == RECORD_START && at != start && next_record == NULL)
            next_record = at;
        bool may_nest = reader->rows_nest && depth < tokenizer->document->max_depth;
        if (is_past_fault && (found == PARENT_END || (found == RECORD_START && !may_nest)))
            return next_record != NULL ? next_record : at;
        if (found == OTHER_MARKUP || found == PARENT_END) {
            at = skip_other_markup(&search, at);
            continue;
        }
        at = skip_tag(&search, at);
        if (at == search.end)
            break;
        if (found == RECORD_END)
            depth--;
        else if (memcmp(at - 2, "/>", 2) != 0)
            depth++;
        if (depth == 0)
            return at;
    }
    if (!tokenizer->ends_file)
        return NULL;
    return next_record != NULL && !reader->rows_nest ? next_record : search.end;
}

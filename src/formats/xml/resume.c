/* Finds the end of a malformed record, going only by the tags of its own name and its parent's.
 *
 * It ends with the end tag that balances its start tag. If the next record or the parent's end
 * comes first, it was never closed, and it ends where a record next seemed to start. */
#include "formats/xml/reader.h"

typedef struct {
    const char *end;
    rowmill_text name;
    rowmill_text parent; /* Empty outside every element. */
} search;

typedef enum { OTHER_MARKUP, RECORD_START, RECORD_END, PARENT_END } landmark;

static bool is_name_at(const search *in, const char *at, rowmill_text name)
{
    if (name.size == 0 || !text_starts_with(text_between(at, in->end), name))
        return false;
    return is_space(at[name.size]) || at[name.size] == '>' || at[name.size] == '/';
}

static landmark landmark_at(const search *in, const char *tag)
{
    if (tag[1] != '/')
        return is_name_at(in, tag + 1, in->name) ? RECORD_START : OTHER_MARKUP;
    if (is_name_at(in, tag + 2, in->name))
        return RECORD_END;
    return is_name_at(in, tag + 2, in->parent) ? PARENT_END : OTHER_MARKUP;
}

/* Just past a tag's ">"; or, if that or a quote is missing, at the next landmark or the end. */
static const char *skip_tag(const search *in, const char *tag)
{
    char quote = 0;
    for (const char *at = tag + 1; at < in->end; at++) {
        if (*at == '<' && landmark_at(in, at) != OTHER_MARKUP)
            return at;
        if (quote == 0 && *at == '>')
            return at + 1;
        if (quote == 0 && (*at == '"' || *at == '\''))
            quote = *at;
        else if (*at == quote)
            quote = 0;
    }
    return in->end;
}

/* Tags inside comments, CDATA and processing instructions are no tags. */
static const char *skip_other_markup(const search *in, const char *at)
{
    static const char *const BRACKETS[][2] = {{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}};
    rowmill_text rest = text_between(at, in->end);
    for (size_t i = 0; i < COUNT_OF(BRACKETS); i++) {
        if (text_starts_with(rest, text_of(BRACKETS[i][0]))) {
            const char *close = memmem(at, rest.size, BRACKETS[i][1], strlen(BRACKETS[i][1]));
            return close != NULL ? close : in->end;
        }
    }
    return at + 1;
}

const char *xml_find_record_end(const xml_reader *reader, const char *start, rowmill_text name)
{
    const xml_tokenizer *tokens = &reader->tokens;
    const xml_element *parent = xml_innermost(tokens);
    search in = {tokens->end, name, parent != NULL ? parent->name : TEXT("")};
    const char *next_record = NULL;
    size_t depth = 0;
    for (const char *at = start; (at = memchr(at, '<', (size_t)(in.end - at))) != NULL;) {
        landmark found = at == start ? RECORD_START : landmark_at(&in, at);
        bool is_past_fault = at >= tokens->fault && at != start;
        if (found == RECORD_START && at != start && next_record == NULL)
            next_record = at;
        bool may_nest = reader->rows_nest && depth < tokens->document->max_depth;
        if (is_past_fault && (found == PARENT_END || (found == RECORD_START && !may_nest)))
            return next_record != NULL ? next_record : at;
        if (found == OTHER_MARKUP || found == PARENT_END) {
            at = skip_other_markup(&in, at);
            continue;
        }
        at = skip_tag(&in, at);
        if (at == in.end)
            break;
        if (found == RECORD_END)
            depth--;
        else if (memcmp(at - 2, "/>", 2) != 0)
            depth++;
        if (depth == 0)
            return at;
    }
    if (!tokens->ends_file)
        return NULL;
    return next_record != NULL && !reader->rows_nest ? next_record : in.end;
}

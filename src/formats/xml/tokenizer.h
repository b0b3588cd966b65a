/* Splits XML into tags, checks that it is well-formed, and decodes its text.
 *
 * A token is a tag together with all that lies between it and the tag before: `text` is that
 * stretch with references and CDATA resolved, and comments and processing instructions left out.
 * So a leaf is XML_START and then XML_END with the leaf's text, and so is an empty-element tag. */
#ifndef FORMATS_XML_TOKENIZER_H
#define FORMATS_XML_TOKENIZER_H

#include "base/name_table.h"
#include "formats/xml/dtd.h"

/* What holds for a whole file. */
typedef struct {
    xml_dtd *dtd;
    kernel_id kernel;
    size_t max_depth;
} xml_document;

typedef enum {
    XML_START,
    XML_END,
    XML_DOCTYPE,  /* It runs from `tag` to `at`. */
    XML_FILE_END, /* The file ends, outside every element. */
    XML_CUT,      /* The chunk ends first, and more bytes follow it. */
    XML_FAULT     /* See `fault` and `error`. */
} xml_token;

typedef struct {
    rowmill_text value;  /* Valid until xml_release_text, and fit for the builder. */
    rowmill_text source; /* `data` is NULL for the text of an empty-element tag. */
} xml_text;

typedef struct {
    rowmill_text written; /* With its prefix. */
    rowmill_text local;
    rowmill_text space; /* The namespace's URI, or empty. */
    uint32_t hash;      /* Of `local`; quick rather than strong. */
} xml_name;

typedef struct {
    xml_name name;
    xml_text text;
    uint32_t space_id; /* Equal for equal URIs within the tag. */
} xml_attribute;

typedef struct {
    rowmill_text name; /* As written. */
    rowmill_text default_space;
    size_t outer_bindings; /* How many were in force before it opened. */
    uint64_t mark;         /* The caller's own, 0 at first; part of the saved state. */
} xml_element;

typedef struct {
    rowmill_text prefix; /* Empty for the default namespace. */
    rowmill_text space;
    uint32_t space_id;
    uint32_t hidden; /* The outer binding of the same prefix, or NAME_NOT_FOUND. */
} xml_binding;

/* A point between tags, to which the tokenizer can go back. */
typedef struct {
    const char *at;
    size_t depth;
    uint64_t growth;
} xml_place;

typedef struct xml_tokenizer xml_tokenizer;

struct xml_tokenizer {
    /* The latest token. */
    xml_text text;
    const char *tag; /* Its "<". */
    xml_name name;   /* Of a start tag. After a fault, `written` is as much as was read of it. */
    ARRAY_OF(xml_attribute) attributes; /* Of a start tag, without namespace declarations. */
    bool is_empty;                      /* An empty-element tag, whose XML_END is still to come. */
    const char *at;                     /* Just after it. */
    uint64_t growth_at_tag;

    ARRAY_OF(xml_element) open; /* Outermost first. XML_START has pushed, and XML_END popped. */
    ARRAY_OF(xml_binding) bindings;
    name_table binding_names;
    uint64_t growth; /* See xml_dtd_expand. */

    const xml_document *document;
    xml_token (*next)(xml_tokenizer *tokens);
    const char *start;
    const char *end;
    int64_t offset; /* Of `start` in the file. */
    bool ends_file;
    bool only_checks; /* Set by the caller: the values of texts are not needed. */

    byte_buffer decoding;
    arena decoded;
    bool has_decoded;
    arena lasting; /* For what must last as long as the chunk. */

    const char *fault;
    bool is_truncated; /* The fault is that the file ends. */
    rowmill_error error;
};

/* Reads the prolog, extending the head if need be, and the `dtd` option. Parsing starts at
 * opening->header_bytes, after the first DOCTYPE. */
ROWMILL_MUST_CHECK rowmill_status xml_document_open(rowmill_opening *opening,
                                                    xml_document *document, rowmill_error *error);
void xml_document_close(xml_document *document);

/* Past BOMs and spaces, whether the text starts as XML does. */
bool xml_is_likely(rowmill_text head);

void xml_tokenizer_init(xml_tokenizer *tokens, const xml_document *document);
void xml_tokenizer_free(xml_tokenizer *tokens);

/* Starts on a chunk, in its state. `rest` gets what followed the tokenizer's own part of the state.
 * Here and below, false means that memory ran out. */
ROWMILL_MUST_CHECK bool xml_tokenizer_load(xml_tokenizer *tokens, const rowmill_chunk *chunk,
                                           rowmill_text *rest);

/* Starts on the head of the file, from opening->header_bytes. */
void xml_tokenizer_load_head(xml_tokenizer *tokens, const rowmill_opening *opening);

/* Appends the open elements and their bindings. */
ROWMILL_MUST_CHECK bool xml_tokenizer_save(const xml_tokenizer *tokens, byte_buffer *state);

/* For `split`: the innermost open element of a saved state. False if none is open. */
bool xml_state_parent(rowmill_text state, rowmill_text *name, uint64_t *mark);

/* For `split`: the "<" of the first thing that looks like a start tag, and its name; or `end`. */
const char *xml_find_start_tag(const char *at, const char *end, rowmill_text *name);

/* After XML_CUT or XML_FAULT, only xml_rewind makes it fit to go on. */
HOT_INLINE xml_token xml_next(xml_tokenizer *tokens)
{
    return tokens->next(tokens);
}

HOT_INLINE xml_place xml_here(const xml_tokenizer *tokens)
{
    return (xml_place){tokens->at, tokens->open.count, tokens->growth};
}

/* Just after XML_START: the place of its "<". */
HOT_INLINE xml_place xml_before_tag(const xml_tokenizer *tokens)
{
    return (xml_place){tokens->tag, tokens->open.count - 1, tokens->growth_at_tag};
}

/* The elements that were open at `place` must still be. */
void xml_rewind(xml_tokenizer *tokens, xml_place place);

/* Copies bytes to where they last as an xml_text does. False, with a fault, if memory runs out. */
bool xml_keep_text(xml_tokenizer *tokens, const byte_buffer *bytes, rowmill_text *kept);

/* Ends the life of every xml_text so far. */
HOT_INLINE void xml_release_text(xml_tokenizer *tokens)
{
    if (UNLIKELY(tokens->has_decoded))
        arena_clear(&tokens->decoded);
    tokens->has_decoded = false;
}

/* The innermost open element, or NULL. Valid until the next token. */
HOT_INLINE xml_element *xml_innermost(const xml_tokenizer *tokens)
{
    return tokens->open.count > 0 ? &tokens->open.items[tokens->open.count - 1] : NULL;
}

/* Just after XML_END: the element that it closed. */
HOT_INLINE const xml_element *xml_closed(const xml_tokenizer *tokens)
{
    return &tokens->open.items[tokens->open.count];
}

HOT_INLINE rowmill_text xml_prefix(const xml_name *name)
{
    size_t size = name->written.size - name->local.size;
    return (rowmill_text){name->written.data, size > 0 ? size - 1 : 0};
}

HOT_INLINE bool xml_is_blank(rowmill_text text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (!is_space(text.data[i]))
            return false;
    }
    return true;
}

/* An attribute of the latest start tag, or NULL. A name without a prefix matches one that has none,
 * or failing that, any. */
const xml_attribute *xml_find_attribute(const xml_tokenizer *tokens, rowmill_text name);

/* Whether it is xsi:nil, whatever its value. */
bool xml_is_nil_attribute(const xml_attribute *attribute);

/* Whether the latest start tag has xsi:nil, and it is true. */
bool xml_is_nil(const xml_tokenizer *tokens);

/* Records a fault, for callers too, and returns XML_FAULT. */
ROWMILL_PRINTF(4, 5)
xml_token xml_fail(xml_tokenizer *tokens, rowmill_status status, const char *fault,
                   const char *pattern, ...);
xml_token xml_fail_for_memory(xml_tokenizer *tokens);

#endif

/* The tokenizer's types, and inline accessors for them. tokenizer.h explains what a token is. */
#ifndef FORMATS_XML_TOKENIZER_TYPES_H
#define FORMATS_XML_TOKENIZER_TYPES_H

#include <assert.h>

#include "base/name_table.h"
#include "formats/xml/tokenizer/dtd.h"

/* The settings for a whole file. They do not change after xml_document_open, so all the file's
 * workers share them without a lock. */
typedef struct {
    xml_dtd *dtd;
    kernel_id kernel;
    size_t max_depth;
    bool has_defaults; /* This is xml_dtd_has_defaults, without a call for each tag. */

    /* The encoding that the first document declares. It is empty if the `encoding` option overrides
     * the declarations. */
    char encoding[64];
} xml_document;

typedef enum {
    XML_START,
    XML_END,
    XML_DOCTYPE,  /* The declaration runs from `tag` to `at`. */
    XML_FILE_END, /* The file ends, and no element is open. */
    XML_CUT,      /* The chunk ends inside the token, and the file goes on. */
    XML_FAULT     /* `fault` says where the error is, and `error` what it is. */
} xml_token;

/* Functions that read text take the quote that closes an attribute's value, or this for the text
 * between tags. */
#define IN_CONTENT '\0'

typedef struct {
    rowmill_text value;  /* The decoded text. It is valid until xml_release_text. */
    rowmill_text source; /* The text as written. `data` is NULL for an empty-element tag. */
} xml_text;

typedef struct {
    rowmill_text written; /* The name with its prefix. */
    rowmill_text local;   /* The name without its prefix. */
    rowmill_text uri;     /* The namespace, or empty if there is none. */
    uint32_t hash;        /* xml_hash_name of `local`. */
} xml_name;

typedef struct {
    xml_name name;
    xml_text text;
    uint32_t uri_id; /* Within one tag, equal URIs have equal ids. 0 means no namespace. */
} xml_attribute;

/* An element whose end tag has not been read yet. */
typedef struct {
    rowmill_text name; /* The name with its prefix. */
    rowmill_text default_uri;
    size_t outer_bindings; /* The number of bindings in force before the element opened. */
    uint64_t mark;         /* The caller may store anything here. It starts as 0, and is saved. */
} xml_element;

/* A namespace declaration that is in force. */
typedef struct {
    rowmill_text prefix; /* The default namespace has an empty prefix. */
    rowmill_text uri;
    uint32_t uri_id;
    uint32_t shadowed; /* The index of the outer binding of this prefix, or NAME_NOT_FOUND. */
} xml_binding;

/* A point between tags, to which xml_rewind can return. */
typedef struct {
    const char *at;
    size_t depth;
    uint64_t growth;
} xml_checkpoint;

typedef struct xml_tokenizer xml_tokenizer;

/* A tokenizer belongs to one thread. It shares only `document`, which it never changes. */
struct xml_tokenizer {
    /* These fields describe the latest token. */
    xml_text text;   /* The text before the tag. */
    const char *tag; /* The tag's "<". */
    xml_name name;   /* A start tag's name. After a fault, `written` is the part that was read. */
    ARRAY_OF(xml_attribute) attributes; /* Namespace declarations are left out. */
    bool is_empty;          /* The tag ends in "/>", so the next token is its XML_END. */
    const char *at;         /* The first byte after the tag. */
    uint64_t growth_at_tag; /* The value of `growth` before the tag's attributes were read. */

    /* These fields are carried from one chunk to the next in the saved state. */
    ARRAY_OF(xml_element) open; /* A stack, which XML_START has pushed and XML_END has popped. */
    ARRAY_OF(xml_binding) bindings;
    name_table binding_names; /* Finds a binding by its prefix, and an id by its URI. */
    uint64_t growth;          /* See xml_dtd_expand. */

    const xml_document *document;
    xml_token (*next)(xml_tokenizer *tokenizer); /* xml_next_token for the document's kernel. */
    const char *start;                           /* The chunk runs from `start` to `end`. */
    const char *end;
    int64_t offset; /* The offset of `start` in the file. */
    bool ends_file;
    bool only_checks; /* The caller sets this while it needs text checked but not decoded. */

    byte_buffer decoding; /* The text that is being decoded. */
    arena decoded;        /* Holds decoded values until xml_release_text. */
    bool has_decoded;
    arena chunk_memory; /* Holds names and URIs until the next chunk. */

    const char *fault; /* The position of the latest error. */
    bool is_truncated; /* That error is an unexpected end of the file. */
    rowmill_error error;
};

/* Returns the point just after the latest token. */
HOT_INLINE xml_checkpoint xml_here(const xml_tokenizer *tokenizer)
{
    return (xml_checkpoint){tokenizer->at, tokenizer->open.count, tokenizer->growth};
}

/* Returns the point just before the latest tag, which must be a start tag. */
HOT_INLINE xml_checkpoint xml_before_tag(const xml_tokenizer *tokenizer)
{
    assert(tokenizer->open.count > 0);
    return (xml_checkpoint){tokenizer->tag, tokenizer->open.count - 1, tokenizer->growth_at_tag};
}

/* Returns the innermost open element, or NULL. The pointer is valid until the next token. */
HOT_INLINE xml_element *xml_innermost(const xml_tokenizer *tokenizer)
{
    return tokenizer->open.count > 0 ? &tokenizer->open.items[tokenizer->open.count - 1] : NULL;
}

/* Returns the element that the latest token closed. That token must be XML_END. */
HOT_INLINE const xml_element *xml_closed(const xml_tokenizer *tokenizer)
{
    assert(tokenizer->open.count < tokenizer->open.capacity);
    return &tokenizer->open.items[tokenizer->open.count];
}

HOT_INLINE rowmill_text xml_prefix(const xml_name *name)
{
    size_t size = name->written.size - name->local.size;
    return (rowmill_text){name->written.data, size > 0 ? size - 1 : 0};
}

#endif

#include "formats/xml/tokenizer/document.h"

#include <stdio.h>

#include "base/encoding_name.h"
#include "formats/xml/tokenizer/dtd.h"
#include "formats/xml/tokenizer/markup.h"
#include "formats/xml/tokenizer/names.h"
#include "formats/xml/tokenizer/tokenizer.h"

/* Finds the DOCTYPE before the first element, if there is one. A malformed prolog is left for
 * `parse` to report. */
static rowmill_status find_doctype(rowmill_opening *opening, const xml_document *document,
                                   rowmill_text *doctype, rowmill_error *error)
{
    xml_tokenizer tokenizer;
    xml_tokenizer_init(&tokenizer, document);
    rowmill_status status = ROWMILL_OK;
    xml_token token;
    do {
        xml_tokenizer_load_head(&tokenizer, opening);
        token = xml_read_outside(&tokenizer);
    } while (token == XML_CUT &&
             (status = rowmill_opening_extend_head(opening, error)) == ROWMILL_OK);
    if (token == XML_DOCTYPE) {
        *doctype = text_between(tokenizer.tag, tokenizer.at);
        rowmill_opening_skip(opening, (size_t)(tokenizer.at - tokenizer.start));
    }
    xml_tokenizer_free(&tokenizer);
    return status;
}

/* The declaration may follow a comment, which is not well-formed but is accepted. */
static void note_encoding(xml_document *document, rowmill_text head)
{
    const char *end = head.data + head.size;
    rowmill_text root;
    const size_t prolog_size = (size_t)(xml_find_start_tag(head.data, end, &root) - head.data);
    const char *declaration = memmem(head.data, prolog_size, "<?xml", strlen("<?xml"));
    const rowmill_text name =
        encoding_of_declaration(text_between(declaration != NULL ? declaration : end, end));
    (void)snprintf(document->encoding, sizeof document->encoding, "%.*s", TEXT_ARGS(name));
}

rowmill_status xml_document_open(rowmill_opening *opening, xml_document *document,
                                 rowmill_error *error)
{
    *document = (xml_document){.kernel = opening->kernel, .max_depth = (size_t)opening->max_depth};
    rowmill_text doctype = TEXT("");
    rowmill_status status = find_doctype(opening, document, &doctype, error);
    if (status != ROWMILL_OK)
        return status;
    if (rowmill_options_get(opening->options, "encoding") == NULL)
        note_encoding(document, opening->head);
    status = xml_dtd_read(opening, doctype, &document->dtd, error);
    document->has_defaults = xml_dtd_has_defaults(document->dtd);
    return status;
}

void xml_document_close(xml_document *document)
{
    xml_dtd_free(document->dtd);
}

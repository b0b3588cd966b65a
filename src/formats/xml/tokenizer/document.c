#include "formats/xml/tokenizer/document.h"

#include "formats/xml/tokenizer/dtd.h"
#include "formats/xml/tokenizer/markup.h"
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

rowmill_status xml_document_open(rowmill_opening *opening, xml_document *document,
                                 rowmill_error *error)
{
    *document = (xml_document){NULL, opening->kernel, (size_t)opening->max_depth};
    rowmill_text doctype = TEXT("");
    rowmill_status status = find_doctype(opening, document, &doctype, error);
    return status != ROWMILL_OK ? status : xml_dtd_read(opening, doctype, &document->dtd, error);
}

void xml_document_close(xml_document *document)
{
    xml_dtd_free(document->dtd);
}

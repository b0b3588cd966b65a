#include "support/xml_events.h"

#include <expat.h>
#include <stdlib.h>

#include "formats/xml/tokenizer/tokenizer.h"

#define PRINT(...) assert_true(buffer_print(__VA_ARGS__))
#define WHOLE(text) (int)(text).size, (text).data

static void note_start(void *events, const char *name, const char **attributes)
{
    PRINT(events, "(%s", name);
    for (; *attributes != NULL; attributes += 2)
        PRINT(events, " %s=%s", attributes[0], attributes[1]);
}

static void note_end(void *events, const char *name)
{
    (void)name;
    PRINT(events, ")");
}

static void note_text(void *events, const char *text, int size)
{
    assert_true(buffer_append(events, text, (size_t)size));
}

bool read_with_expat(rowmill_text document, byte_buffer *events)
{
    XML_Parser parser = XML_ParserCreateNS(NULL, '|');
    assert_non_null(parser);
    XML_SetUserData(parser, events);
    XML_SetElementHandler(parser, note_start, note_end);
    XML_SetCharacterDataHandler(parser, note_text);
    bool is_well_formed = XML_Parse(parser, document.data, (int)document.size, 1) == XML_STATUS_OK;
    XML_ParserFree(parser);
    return is_well_formed;
}

static void note_name(byte_buffer *events, char before, const xml_name *name)
{
    PRINT(events, "%c%.*s%s%.*s", before, WHOLE(name->uri), name->uri.size > 0 ? "|" : "",
          WHOLE(name->local));
}

bool read_with_tokenizer(rowmill_text document, kernel_id kernel, byte_buffer *events)
{
    char *padded = calloc(document.size + ROWMILL_PADDING, 1);
    assert_non_null(padded);
    rowmill_chunk chunk = {memcpy(padded, document.data, document.size), document.size,
                           .ends_file = true};
    xml_document settings = {.kernel = kernel, .max_depth = 1000};
    xml_tokenizer tokenizer;
    xml_tokenizer_init(&tokenizer, &settings);
    rowmill_text rest;
    assert_true(xml_tokenizer_load(&tokenizer, &chunk, &rest));
    xml_token token;
    while ((token = xml_next(&tokenizer)) == XML_START || token == XML_END) {
        note_text(events, tokenizer.text.value.data, (int)tokenizer.text.value.size);
        if (token == XML_END) {
            note_end(events, NULL);
            continue;
        }
        note_name(events, '(', &tokenizer.name);
        for (size_t i = 0; i < tokenizer.attributes.count; i++) {
            const xml_attribute *attribute = &tokenizer.attributes.items[i];
            note_name(events, ' ', &attribute->name);
            PRINT(events, "=");
            note_text(events, attribute->text.value.data, (int)attribute->text.value.size);
        }
    }
    xml_tokenizer_free(&tokenizer);
    free(padded);
    return token == XML_FILE_END;
}

bool has_control_character(rowmill_text text)
{
    for (size_t i = 0; i < text.size; i++) {
        if ((unsigned char)text.data[i] < ' ' && !is_space(text.data[i]))
            return true;
    }
    return false;
}

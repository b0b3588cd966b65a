/* Compares the XML tokenizer with expat. The input becomes the content of one root element. */
#include "fuzz.h"
#include "rowmill/adapter.h"
#include "support/xml_events.h"

static bool contains(rowmill_text text, const char *part)
{
    return rowmill_text_find(text, text_of(part)) < text.size;
}

static bool is_ascii(rowmill_text text)
{
    for (size_t i = 0; i < text.size; i++)
        if ((text.data[i] & 0x80) != 0)
            return false;
    return true;
}

/* The two differ on purpose in a few cases. We accept control characters and several documents in a
 * row. Expat follows the fourth edition of XML for names, and refuses a namespace that contains its
 * separator, "|". */
static bool may_differ(rowmill_text content, rowmill_text events)
{
    return has_control_character(content) || has_control_character(events) ||
           contains(content, "</root") || !is_ascii(content) || contains(content, "|");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rowmill_text content = {(const char *)data, size};
    if (text_find_invalid_utf8(content) < size)
        return 0;
    byte_buffer document = {0}, expected = {0};
    assert_true(buffer_print(&document, "<root>") && buffer_append(&document, data, size) &&
                buffer_print(&document, "</root>"));
    bool is_well_formed = read_with_expat(buffer_text(&document), &expected);
    for (kernel_id kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        if (!kernel_is_supported(kernel))
            continue;
        byte_buffer events = {0};
        bool is_read = read_with_tokenizer(buffer_text(&document), kernel, &events);
        if (is_read != is_well_formed && !(is_read && may_differ(content, buffer_text(&events))))
            fail_msg("only %s reads %s", is_read ? "rowmill" : "expat", document.data);
        if (is_well_formed)
            check_same(kernel_name(kernel), buffer_text(&events), buffer_text(&expected));
        buffer_free(&events);
    }
    buffer_free(&document);
    buffer_free(&expected);
    return 0;
}

/* Tests on random documents, which compare the tokenizer with expat, and the fast path with the
 * slow path. */
#include <stdlib.h>

#include "support/xml_events.h"

#define PICK(seed, choices) (choices)[draw(seed, COUNT_OF(choices))]
#define PRINT(...) assert_true(buffer_print(__VA_ARGS__))

static size_t draw(uint64_t *seed, size_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % limit;
}

static void write_text(byte_buffer *out, uint64_t *seed, bool in_attribute)
{
    static const char *const USUAL[] = {"1", "27", "", "2.5", "x", " ", "2024-01-02"};
    static const char *const ODD[] = {
        "&lt;",
        "&gt;&amp;&quot;&apos;",
        "&#xA;&#10;&#xD;&#13;&#x9;&#39;&#34;",
        "&#233;&#x20AC;",
        "\r\n\t",
        "\r",
        "> ] ",
        "\xC3\xA9",
        "a stretch of text that is longer than any vector, by some way"};
    static const char *const MARKUP[] = {"<![CDATA[<&\r\n]]>", "<!-- <a> -->", "<?p <a>?>"};
    PRINT(out, "%s", PICK(seed, USUAL));
    for (size_t left = draw(seed, 6) == 0 ? draw(seed, 5) : 0; left > 0; left--)
        PRINT(out, "%s", in_attribute || draw(seed, 4) > 0 ? PICK(seed, ODD) : PICK(seed, MARKUP));
}

/* The seed `shape` decides the markup. `seed` decides the values, and where a row departs from that
 * markup. */
static void write_attributes(byte_buffer *out, uint64_t *shape, uint64_t *seed)
{
    static const char *const NAMES[] = {"k", "a", "p:k", "\xC3\xBC-1", "q:v"};
    static const char *const SPECIAL[] = {" xmlns='w'", " xmlns:p='v'", " x:nil='true'"};
    if (draw(shape, 8) == 0)
        PRINT(out, "%s", PICK(shape, SPECIAL));
    size_t first = draw(shape, COUNT_OF(NAMES));
    for (size_t i = 0, count = draw(shape, 6) / 2; i < count; i++) {
        char quote = draw(shape, 4) == 0 ? '\'' : '"';
        if (draw(seed, 12) == 0)
            continue;
        PRINT(out, " %s=%c", NAMES[(first + i) % COUNT_OF(NAMES)], quote);
        write_text(out, seed, true);
        PRINT(out, "%c", quote);
    }
}

static void write_content(byte_buffer *out, uint64_t shape, uint64_t *seed, int depth)
{
    static const char *const NAMES[] = {"a", "b", "c", "p:a",
                                        "a_name_that_is_longer_than_32_bytes"};
    for (size_t left = 1 + draw(&shape, 3); left > 0; left--) {
        uint64_t own = draw(&shape, 1 << 30) + (draw(seed, 20) == 0);
        const char *name = PICK(&shape, NAMES);
        if (draw(seed, 12) == 0)
            continue;
        PRINT(out, "%s<%s", draw(seed, 60) == 0 ? "text" : "\n", name);
        write_attributes(out, &own, seed);
        if (draw(seed, 10) == 0) {
            PRINT(out, "/>");
            continue;
        }
        PRINT(out, ">");
        if (depth > 0 && draw(&own, 4) == 0)
            write_content(out, own, seed, depth - 1);
        else
            write_text(out, seed, false);
        PRINT(out, "</%s>", name);
    }
}

/* Unless `is_predictable` is set, each row declares a different namespace. That changes no value,
 * but no row repeats the markup of another, so all take the slow path. */
static void write_document(byte_buffer *out, uint64_t seed, int rows, bool is_predictable)
{
    PRINT(out, "<d xmlns:p='u' xmlns:q='v' xmlns:x='http://www.w3.org/2001/XMLSchema-instance'>");
    const uint64_t shape = draw(&seed, 1 << 30);
    for (int row = 0; row < rows; row++) {
        uint64_t own = shape;
        PRINT(out, "<r xmlns:z='%03d'", is_predictable ? 0 : row);
        write_attributes(out, &own, &seed);
        PRINT(out, ">");
        write_content(out, own, &seed, 2);
        PRINT(out, "</r>\n");
    }
    PRINT(out, "</d>");
}

/* Overwrites a few ASCII bytes inside the root. Documents of the same size get the same damage. */
static void damage(byte_buffer *document, uint64_t seed)
{
    static const char *const PIECES[] = {"<", ">", "&", "\"", "'",   "/",    "=",
                                         " ", ":", ";", "-",  "]]>", "--",   "k",
                                         "a", "1", "!", "?",  "#",   "</a>", "<a>"};
    rowmill_text piece = text_of(PICK(&seed, PIECES));
    char *at = document->data + 2 + draw(&seed, document->size - 10);
    for (size_t i = 0; i < piece.size && (at[i] & 0x80) == 0; i++)
        at[i] = piece.data[i];
}

static void the_tokenizer_agrees_with_expat(void **state)
{
    (void)state;
    enum { DOCUMENTS = 4000 };
    size_t refused = 0;
    for (uint64_t seed = 0; seed < DOCUMENTS; seed++) {
        byte_buffer document = {0};
        byte_buffer expected = {0};
        write_document(&document, seed, 3, true);
        if (seed % 4 > 0)
            damage(&document, seed);
        bool is_well_formed = read_with_expat(buffer_text(&document), &expected);
        refused += !is_well_formed;
        for (kernel_id kernel = 0; kernel < KERNEL_COUNT; kernel++) {
            if (!kernel_is_supported(kernel))
                continue;
            byte_buffer events = {0};
            bool is_read = read_with_tokenizer(buffer_text(&document), kernel, &events);
            if (is_read != is_well_formed && !has_control_character(buffer_text(&events)))
                fail_msg("only %s reads %s", is_read ? "rowmill" : "expat", document.data);
            if (is_well_formed)
                assert_string_equal(events.data, expected.data);
            buffer_free(&events);
        }
        buffer_free(&document);
        buffer_free(&expected);
    }
    assert_in_range(refused, DOCUMENTS / 4, DOCUMENTS * 3 / 4);
}

/* Damage can turn a row's namespace declaration into text, where its number would make the results
 * differ. */
static void hide_row_numbers(char *result)
{
    for (char *at = result; (at = strstr(at, "='0")) != NULL; at++) {
        for (char *digit = at + 2; is_digit(*digit); digit++)
            *digit = '0';
    }
}

static void the_fast_path_changes_no_row_warning_or_error(void **state)
{
    (void)state;
    static const char *const OPTIONS[] = {"rows=r", "rows=r\non_error=skip", "rows=/d/*\ndrop+=b",
                                          "rows=r\ninfer=none"};
    for (uint64_t seed = 0; seed < 16; seed++) {
        char *results[2];
        for (int is_predictable = 0; is_predictable < 2; is_predictable++) {
            byte_buffer document = {0};
            write_document(&document, seed, 8, is_predictable);
            if (seed % COUNT_OF(OPTIONS) < 2)
                damage(&document, seed);
            results[is_predictable] =
                read_every_way(buffer_text(&document), OPTIONS[seed % COUNT_OF(OPTIONS)]);
            hide_row_numbers(results[is_predictable]);
            buffer_free(&document);
        }
        assert_string_equal(results[1], results[0]);
        free(results[0]);
        free(results[1]);
    }
}

static void a_repeat_among_many_attributes_is_found(void **state)
{
    (void)state;
    byte_buffer document = {0};
    byte_buffer events = {0};
    PRINT(&document, "<r");
    for (int i = 0; i < 50000; i++)
        PRINT(&document, " xmlns:p%d='u%d' p%d:a=''", i, i, i);
    size_t size = document.size;
    PRINT(&document, "/>");
    assert_true(read_with_tokenizer(buffer_text(&document), KERNEL_SCALAR, &events));
    document.size = size;
    PRINT(&document, " xmlns:q='u7' q:a=''/>");
    assert_false(read_with_tokenizer(buffer_text(&document), KERNEL_SCALAR, &events));
    buffer_free(&document);
    buffer_free(&events);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tokenizer_agrees_with_expat),
        cmocka_unit_test(the_fast_path_changes_no_row_warning_or_error),
        cmocka_unit_test(a_repeat_among_many_attributes_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

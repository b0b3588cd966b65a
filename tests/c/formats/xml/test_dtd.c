#include "formats/xml/tokenizer/dtd.h"
#include "support.h"

#define DOCUMENT(subset, text) "<!DOCTYPE d [" subset "]><d><r><t>" text "</t></r></d>"

/* Stands in for reading a file: the path itself is returned as the contents. */
static rowmill_status read_own_name(const char *path, int64_t max_bytes, byte_buffer *contents,
                                    rowmill_error *error)
{
    (void)max_bytes, (void)error;
    return buffer_print(contents, "%s", path) ? ROWMILL_OK : ROWMILL_OUT_OF_MEMORY;
}

static xml_dtd *read_dtd(const char *doctype, const char *options)
{
    rowmill_options *given = options_from_lines(options);
    rowmill_opening opening = {.options = given, .read_file = read_own_name};
    xml_dtd *dtd;
    assert_int_equal(xml_dtd_read(&opening, text_of(doctype), &dtd, NULL), ROWMILL_OK);
    assert_int_equal(opening.warnings.count, 0);
    rowmill_options_free(given);
    return dtd;
}

static void check_expansion(const xml_dtd *dtd, const char *name, const char *expected)
{
    byte_buffer text = {0};
    uint64_t growth = 0;
    const xml_reference reference = {.name = text_of(name)};
    assert_int_equal(xml_dtd_expand(dtd, reference, &growth, &text, NULL), ROWMILL_OK);
    assert_string_equal(text.data, expected);
    assert_int_equal(growth, 0);
    buffer_free(&text);
}

static void a_doctype_ends_outside_quotes_comments_and_its_subset(void **state)
{
    (void)state;
    const rowmill_text doctype =
        TEXT("<!DOCTYPE d SYSTEM 'a>b' [<!-- it's ]> --><?p ]>?><!ENTITY e \"]>\">]>");
    assert_int_equal(xml_doctype_size(doctype), doctype.size);
    for (size_t size = 0; size < doctype.size; size++)
        assert_int_equal(xml_doctype_size((rowmill_text){doctype.data, size}), 0);
}

static void the_named_file_adds_to_the_doctype(void **state)
{
    (void)state;
    const char *file = "dtd=<!ENTITY % p 'caf'><!ENTITY a '%p;&#233;'><!ENTITY b 'file'>";
    xml_dtd *dtd = read_dtd("<!DOCTYPE d SYSTEM 'd.dtd' [<!ENTITY b 'own &a;'>]>", file);
    check_expansion(dtd, "b", "own café");
    xml_dtd_free(dtd);
    dtd = read_dtd("<!DOCTYPE d [<!ENTITY % x SYSTEM 'd.dtd'>%x;<!ENTITY b '&a;'>]>", file);
    check_expansion(dtd, "b", "café");
    xml_dtd_free(dtd);
    dtd = read_dtd("", file);
    check_expansion(dtd, "b", "file");
    xml_dtd_free(dtd);
}

static void entities_nest_and_hold_references(void **state)
{
    (void)state;
    check_table(DOCUMENT("<!ENTITY a '&b;&lt;&#38;#38;'><!ENTITY b 'x'>", "&a;&b;"), "",
                "t:string\n\"x<&x\"\n");
    check_table("<!DOCTYPE d [<!ENTITY a 'x\ty'>]><d><r k='&a;'/></d>", "", "k:string\n\"x y\"\n");
}

static void entities_that_cannot_be_used_fail_only_where_they_are(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {DOCUMENT("", "&e;"),
         "\"&e;\" is unknown (if a DTD file defines it, name that file in dtd;"},
        {DOCUMENT("<!ENTITY e '&f;'>", "&e;"), "\"&f;\" is unknown"},
        {DOCUMENT("<!ENTITY e SYSTEM 'other.xml'>", "&e;"), "is external"},
        {DOCUMENT("<!ENTITY e '&f;'><!ENTITY f '&e;'>", "&e;"), "refers to itself"},
        {DOCUMENT("<!ENTITY e '<b>x</b>'>", "&e;"), "holds markup"},
        {DOCUMENT("<!ENTITY e '&#38;'>", "&e;"), "malformed reference"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_error(cases[i][0], "", ROWMILL_PARSE_ERROR, cases[i][1]);
    check_table(DOCUMENT("<!ENTITY e '&e;'>", "1"), "", "t:int64\n1\n");
}

static void what_is_not_applied_is_warned_of(void **state)
{
    (void)state;
    check_warning(DOCUMENT("<!ENTITY e 'x'><!WRONG>", "&e;"), "", "cannot be parsed");
}

static void growth_is_limited_by_the_bytes_read_so_far(void **state)
{
    (void)state;
    byte_buffer doctype = {0}, text = {0};
    assert_true(buffer_print(&doctype, "<!DOCTYPE d [<!ENTITY e0 '%01000d'>", 0));
    for (int i = 1; i < 60; i++)
        assert_true(buffer_print(&doctype, "<!ENTITY e%d '&e%d;&e%d;'>", i, i - 1, i - 1));
    assert_true(buffer_print(&doctype, "]>"));
    xml_dtd *dtd = read_dtd(doctype.data, "");
    uint64_t growth = 0;
    xml_reference reference = {.name = TEXT("e59")};
    assert_int_equal(xml_dtd_expand(dtd, reference, &growth, &text, NULL), ROWMILL_LIMIT_ERROR);
    assert_int_equal(text.capacity, 0);

    growth = 8 * MIB;
    reference.name = TEXT("e0");
    assert_int_equal(xml_dtd_expand(dtd, reference, &growth, &text, NULL), ROWMILL_LIMIT_ERROR);
    reference.offset = 10;
    assert_int_equal(xml_dtd_expand(dtd, reference, &growth, &text, NULL), ROWMILL_OK);
    assert_int_equal(growth, 8 * MIB + 1000);
    xml_dtd_free(dtd);
    buffer_free(&doctype);
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_doctype_ends_outside_quotes_comments_and_its_subset),
        cmocka_unit_test(the_named_file_adds_to_the_doctype),
        cmocka_unit_test(entities_nest_and_hold_references),
        cmocka_unit_test(entities_that_cannot_be_used_fail_only_where_they_are),
        cmocka_unit_test(what_is_not_applied_is_warned_of),
        cmocka_unit_test(growth_is_limited_by_the_bytes_read_so_far),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

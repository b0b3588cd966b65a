#include <stdlib.h>
#include <string.h>

#include "support.h"

#define XSI "xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance'"

static void check_malformed(const char *input, const char *part_of_message)
{
    check_error(input, "", ROWMILL_PARSE_ERROR, part_of_message);
}

/* Checks the rows of a read that also gives a warning. */
static void check_rows(const char *input, const char *options, const char *expected,
                       const char *part_of_warning)
{
    char *result = read_every_way(text_of(input), options);
    if (!text_starts_with(text_of(result), text_of(expected)) ||
        strncmp(result + strlen(expected), "warning: ", strlen("warning: ")) != 0 ||
        strstr(result + strlen(expected), part_of_warning) == NULL)
        fail_msg("%s\ngave\n%s", input, result);
    free(result);
}

static void no_row_is_lost_or_doubled(void **state)
{
    (void)state;
    check_table("<d><r k=\"1\"/><r k=\"2\"/></d>", "", "k:int64\n1\n2\n");
}

static void a_name_matches_its_outermost_elements(void **state)
{
    (void)state;
    check_table("<d><box><n>A</n><in><box>B</box></in></box></d>", "rows=box",
                "n:string in:{box:string}\n\"A\" {\"B\"}\n");
}

static void tags_in_cdata_and_comments_are_no_rows(void **state)
{
    (void)state;
    check_table("<d><![CDATA[<r>0</r>]]><!-- <r>1</r> --><?p <r>2</r>?>"
                "<r><t><![CDATA[a</r>b]]></t></r></d>",
                "", "t:string\n\"a</r>b\"\n");
}

static void empty_is_null_in_a_typed_column_and_empty_in_text(void **state)
{
    (void)state;
    check_table("<d><r><n> 4 </n><t>a</t></r><r><n/><t/></r><r><t></t></r><r/></d>", "",
                "n:int64 t:string\n4 \"a\"\nnull \"\"\nnull \"\"\nnull null\n");
}

static void a_repeated_child_is_a_list_in_every_row(void **state)
{
    (void)state;
    check_table("<d><r><t>a</t></r><r><t>a</t><t>b</t></r></d>", "",
                "t:[string]\n[\"a\"]\n[\"a\" \"b\"]\n");
    check_table("<d><r><t k='1'/><u>x</u><t k='2'/></r><r><u>y</u></r></d>", "",
                "t:[{k:int64}] u:string\n[{1} {2}] \"x\"\nnull \"y\"\n");
}

static void a_leaf_that_gains_an_attribute_is_a_struct(void **state)
{
    (void)state;
    check_table("<d><r><p>4</p></r><r><p cur=\"EUR\">5</p></r></d>", "flatten=true\norder+=p._text",
                "p._text:int64 p.cur:string\n4 null\n5 \"EUR\"\n");
}

static void whitespace_in_a_childless_struct_is_layout(void **state)
{
    (void)state;
    check_table("<d><r><s><a>1</a></s></r><r><s>\n </s></r><r>\n</r></d>", "flatten=true",
                "s.a:int64 s._empty:bool\n1 null\nnull true\nnull null\n");
}

static void mixed_content_is_all_its_text(void **state)
{
    (void)state;
    check_table("<d><r><t>CO<sub>2</sub> <i>net</i> sink</t></r></d>", "",
                "t:string\n\"CO2 net sink\"\n");
    check_table("<d><r><t><i>a</i> <i>b</i></t></r><r><t><i>c</i>d</t></r>"
                "<r><t>e<i>f</i></t></r></d>",
                "", "t:string\n\"a b\"\n\"cd\"\n\"ef\"\n");
    check_table("<d><r><t k='1'>a<b>c</b></t></r></d>", "flatten=true\norder+=t.k",
                "t.k:int64 t._text:string\n1 \"ac\"\n");
    check_rows("<d><r><t>see <a href='u'>this</a></t></r></d>", "", "t:string\n\"see this\"\n",
               "raw");
}

static void raw_is_the_source_of_a_subtree(void **state)
{
    (void)state;
    check_table("<d><r><t k='1'>a &amp; <b>c</b></t></r><r><t/></r></d>", "types[t]=raw",
                "t:string\n\"<t k='1'>a &amp; <b>c</b></t>\"\n\"<t/>\"\n");
}

static void a_rows_own_text_is_a_column(void **state)
{
    (void)state;
    check_table("<d><r>a</r><r k='1'>b</r></d>", "", "_text:string k:int64\n\"a\" null\n\"b\" 1\n");
    check_table("<d><r>a <b>c</b> e</r><r><b>f</b></r></d>", "",
                "b:string _text:string\n\"c\" \"a c e\"\n\"f\" null\n");
}

static void text_is_decoded_and_not_trimmed(void **state)
{
    (void)state;
    check_table("<d><r><t>one &amp; two<![CDATA[ <3]]></t></r></d>", "",
                "t:string\n\"one & two <3\"\n");
    check_table("<d><r><t> a\r\nb\rc<!-- x -->&#13;&#x1F600; </t></r></d>", "",
                "t:string\n\" a\nb\nc\r\xF0\x9F\x98\x80 \"\n");
    check_table("<d><r t='a\tb\r\nc\nd&#9;'/></d>", "", "t:string\n\"a b c d\t\"\n");
}

static void a_name_means_another_column_at_another_depth(void **state)
{
    (void)state;
    check_table("<d><r><id>1</id><cites><id>9</id></cites></r></d>", "",
                "id:int64 cites:{id:int64}\n1 {9}\n");
}

static void a_limit_that_a_skipped_record_passes_is_reported_at_that_record(void **state)
{
    (void)state;
    check_error("<d>\n<r a='1'/>\n<r a='\xFF' b='2'/>\n<r a='1'/>\n</d>",
                "format=xml\nrows=r\nmax_columns=1\non_error=skip", ROWMILL_LIMIT_ERROR,
                "in:3: more than 1 columns");
}

static void clashing_names_are_told_apart(void **state)
{
    (void)state;
    check_table("<d><r id='1'><id>2</id></r></d>", "", "@id:int64 id:int64\n1 2\n");
    check_table("<d xmlns:a='u' xmlns:b='v'><r><a:n>1</a:n><b:n>2</b:n><b:m>3</b:m></r></d>", "",
                "a:n:int64 b:n:int64 m:int64\n1 2 3\n");
    check_table("<d><r><a:n xmlns:a='u'>1</a:n></r><r><b:n xmlns:b='u'>2</b:n></r></d>", "",
                "n:int64\n1\n2\n");
}

static void options_change_the_names(void **state)
{
    (void)state;
    const char *input = "<d xmlns:a='u'><r a:k='1'><a:n>2</a:n></r></d>";
    check_table(input, "attribute_prefix=_", "_k:int64 n:int64\n1 2\n");
    check_table(input, "keep_namespaces=true", "a:k:int64 a:n:int64\n1 2\n");
}

static void nil_is_null(void **state)
{
    (void)state;
    check_table("<d " XSI "><r><t xsi:nil='true'/></r><r><t xsi:nil='false'>a</t></r>"
                "<r><t xsi:nil='1'></t></r><r><t xsi:nil='1'>b</t></r></d>",
                "", "t:string\nnull\n\"a\"\nnull\n\"b\"\n");
}

static void rows_are_chosen_by_name_path_or_test(void **state)
{
    (void)state;
    const char *input = "<H><Record v=\"1\"/><Group><Record v=\"2\"/></Group></H>";
    check_table(input, "rows=/H/Record", "v:int64\n1\n");
    check_rows(input, "rows=Record", "v:int64\n1\n2\n", "paths");
    check_table(input, "rows=Record[@v='2']", "v:int64\n2\n");
    check_table("<d xmlns=\"urn:x\"><r><a>1</a></r></d>", "rows=r", "a:int64\n1\n");
    check_error("<d xmlns=\"urn:x\"><r><a>1</a></r></d>", "rows=R", ROWMILL_PLAN_ERROR, "\"r\"");
}

static void rows_of_several_names_have_a_tag(void **state)
{
    (void)state;
    const char *input = "<o><n i='1'/><n i='2'/><n i='3'/><w i='4'><n i='5'/></w></o>";
    check_table(input, "rows=/o/*\ncolumns+=_tag\ncolumns+=i",
                "_tag:string i:int64\n\"n\" 1\n\"n\" 2\n\"n\" 3\n\"w\" 4\n");
    check_warning(input, "", "/o/w");
}

static void context_comes_from_the_named_ancestor(void **state)
{
    (void)state;
    check_table("<d><shop id=\"7\"><item k=\"1\"/></shop><shop><item k=\"2\"/></shop></d>",
                "rows=item\ncontext[id]=../@id", "id:int64 k:int64\n7 1\nnull 2\n");
    check_table("<d><h><day>M&amp;T</day></h><r k='1'/><r k='2'/></d>", "context[day]=/d/h/day",
                "day:string k:int64\n\"M&T\" 1\n\"M&T\" 2\n");
}

static void pivoted_children_become_columns(void **state)
{
    (void)state;
    check_table("<d><r><tag k='a' v='1'/><tag v='x' k='b'/></r><r><tag k='b' v='y'/>"
                "<tag k='b' v='z'/></r></d>",
                "pivot[tag]=@k,@v", "a:int64 b:[string]\n1 [\"x\"]\nnull [\"y\" \"z\"]\n");
    check_table("<d><r><p><v>1</v><k>a</k></p><f n='b'>2</f></r></d>",
                "pivot[p]=k,v\npivot[f]=@n,.", "a:int64 b:int64\n1 2\n");
    check_table("<d><r><f n='b'>x<i>y</i></f></r></d>", "pivot[f]=@n,.",
                "b:{_text:string i:string}\n{\"xy\" \"y\"}\n");
    check_error("<d/>", "pivot[p]=k", ROWMILL_PLAN_ERROR, "pivot");
}

static void a_pivot_loses_nothing_silently(void **state)
{
    (void)state;
    check_table("<d><r><p k='a' v='1' unit='m'><note>n</note></p><p v='2'/></r></d>",
                "rows=r\npivot[p]=@k,@v",
                "a:{unit:string _text:int64 note:string} p:{v:int64}\n{\"m\" 1 \"n\"} {2}\n");
    check_rows("<d><r><p k='a' v='1'>more</p></r></d>", "pivot[p]=@k,@v", "a:int64\n1\n", "text");
}

static void control_characters_boms_and_several_roots_are_accepted(void **state)
{
    (void)state;
    check_table("<d><row B=\"x&#x0E;y&#xA;z\x01\" T=\"a > b\"/></d>", "",
                "B:string T:string\n\"x\x0Ey\nz\x01\" \"a > b\"\n");
    check_table("\xEF\xBB\xBF\xEF\xBB\xBF<d><r k='1'/></d>", "", "k:int64\n1\n");
    check_table("<p n='1'/>\n<p n='2'/>\n", "", "n:int64\n1\n2\n");
    check_table("<?xml version=\"1.0\"?><!DOCTYPE p><p n=\"1\"/>\n"
                "\xEF\xBB\xBF<?xml version=\"1.0\"?><!DOCTYPE p><p n=\"2\"/>",
                "", "n:int64\n1\n2\n");
}

static void entities_come_from_the_dtd(void **state)
{
    (void)state;
    check_table("<!DOCTYPE d [<!ENTITY e \"x\">]><d><r k='&e;'><t>&e;</t></r>"
                "<r k='&e;'><t>a&e;</t></r></d>",
                "", "k:string t:string\n\"x\" \"x\"\n\"x\" \"ax\"\n");
    const char *input = "<!DOCTYPE d SYSTEM \"d.dtd\"><d><r><t>caf&eacute;</t></r></d>";
    check_malformed(input, "eacute");
    check_malformed(input, "dtd");
    check_malformed(
        "<!DOCTYPE p [<!ENTITY e 'x'>]><p>&e;</p><!DOCTYPE p [<!ENTITY e 'y'>]><p>&e;</p>",
        "DOCTYPE");
}

static void malformed_input_is_named_with_its_line(void **state)
{
    (void)state;
    check_malformed("<d>\n<r><a>1</a></r>\n<r><a>2</b></r></d>", "in:3: mismatched end tag");
    check_malformed("<d><r a='1' b='1'/><r b='1' a='1'/><r a='1' b='1' a='2'/></d>", "duplicate");
    check_malformed("<d><r a='<'/></d>", "&lt;");
    check_malformed("<d><r>a & b</r></d>", "&amp;");
    check_malformed("<d><r>]]></r></d>", "]]>");
    check_malformed("<d><r/><!-- a -- b --></d>", "comment");
    check_malformed("<d><r><x:a/></r></d>", "xmlns:x");
    check_malformed("<d><r>&#xD800;</r></d>", "no character");
    check_malformed("<d><r/></d>junk", "outside");
    check_malformed("<d><r><t>\xE9</t></r></d>", "encoding");
    check_error("<d><r><a><b/></a></r></d>", "max_depth=3", ROWMILL_LIMIT_ERROR, "max_depth");
}

static void what_is_not_selected_is_still_checked(void **state)
{
    (void)state;
    const char *input = "<d><r><a>1</a><b><c>x</c></b></r><r><a>2</a><b><c>&x;</c></b></r></d>";
    check_error(input, "columns+=a", ROWMILL_PARSE_ERROR, "x");
    check_error(input, "filter=a = 1", ROWMILL_PARSE_ERROR, "x");
}

static void a_file_cut_anywhere_is_an_error(void **state)
{
    (void)state;
    const char whole[] = "<d><r k='1'>a&lt;</r><!-- c --><r k='2'><![CDATA[b]]></r></d>";
    for (size_t size = 1; size < strlen(whole); size++) {
        char *result = read_every_way((rowmill_text){whole, size}, "format=xml");
        if (strstr(result, "error: ") != result || strstr(result, "truncated") == NULL)
            fail_msg("%zu bytes gave %s", size, result);
        free(result);
    }
}

static void reading_resumes_at_the_next_record(void **state)
{
    (void)state;
    static const char *const MALFORMED[] = {"<r k='0'><a>1</b></r>",
                                            "<r k='0'><a></r>",
                                            "<r k='0/>",
                                            "<r k='a<br/>c'/>",
                                            "<r k='0' k='0'/>",
                                            "<r k=0></r>",
                                            "<r k='0'>",
                                            "<r k='0'",
                                            "<r k='0'>&<![CDATA[<r k='9'/>]]></r>",
                                            "<r k='x'><new>1</new>&</r>"};
    for (size_t i = 0; i < COUNT_OF(MALFORMED); i++) {
        byte_buffer input = {0};
        assert_true(buffer_print(&input, "<d><r k='1'/>%s<r k='2'/><r k='3'/>%s</d>", MALFORMED[i],
                                 MALFORMED[i]));
        check_rows(input.data, "on_error=skip\nrows=/d/r", "k:int64\n1\n2\n3\n", "2");
        buffer_free(&input);
    }
}

static void rows_are_found_after_a_malformed_first_one(void **state)
{
    (void)state;
    check_rows("<d><r k=0/><r k='1'/><r k='2'/></d>", "on_error=skip", "k:int64\n1\n2\n", "1");
    check_rows("<d><r><k>0</r><r><k>1</k></r></d>", "on_error=skip", "k:int64\n1\n", "1");
}

static void on_error_skips_truncation_but_no_other_fault_outside_rows(void **state)
{
    (void)state;
    check_rows("<d><r k='1'/><r k='2'/><r k=", "on_error=skip", "k:int64\n1\n2\n", "truncated");
    check_error("<d><h></x><r k='1'/><r k='2'/></d>", "on_error=skip\nrows=r", ROWMILL_PARSE_ERROR,
                "mismatched");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_row_is_lost_or_doubled),
        cmocka_unit_test(a_name_matches_its_outermost_elements),
        cmocka_unit_test(tags_in_cdata_and_comments_are_no_rows),
        cmocka_unit_test(empty_is_null_in_a_typed_column_and_empty_in_text),
        cmocka_unit_test(a_repeated_child_is_a_list_in_every_row),
        cmocka_unit_test(a_leaf_that_gains_an_attribute_is_a_struct),
        cmocka_unit_test(whitespace_in_a_childless_struct_is_layout),
        cmocka_unit_test(mixed_content_is_all_its_text),
        cmocka_unit_test(raw_is_the_source_of_a_subtree),
        cmocka_unit_test(a_rows_own_text_is_a_column),
        cmocka_unit_test(text_is_decoded_and_not_trimmed),
        cmocka_unit_test(a_name_means_another_column_at_another_depth),
        cmocka_unit_test(a_limit_that_a_skipped_record_passes_is_reported_at_that_record),
        cmocka_unit_test(clashing_names_are_told_apart),
        cmocka_unit_test(options_change_the_names),
        cmocka_unit_test(nil_is_null),
        cmocka_unit_test(rows_are_chosen_by_name_path_or_test),
        cmocka_unit_test(rows_of_several_names_have_a_tag),
        cmocka_unit_test(context_comes_from_the_named_ancestor),
        cmocka_unit_test(pivoted_children_become_columns),
        cmocka_unit_test(a_pivot_loses_nothing_silently),
        cmocka_unit_test(control_characters_boms_and_several_roots_are_accepted),
        cmocka_unit_test(entities_come_from_the_dtd),
        cmocka_unit_test(malformed_input_is_named_with_its_line),
        cmocka_unit_test(what_is_not_selected_is_still_checked),
        cmocka_unit_test(a_file_cut_anywhere_is_an_error),
        cmocka_unit_test(reading_resumes_at_the_next_record),
        cmocka_unit_test(rows_are_found_after_a_malformed_first_one),
        cmocka_unit_test(on_error_skips_truncation_but_no_other_fault_outside_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

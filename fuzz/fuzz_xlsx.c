/* An input is the rows of a sheet, which are zipped into a workbook with fixed styles and strings.
 * After a zero byte, it may go on with more shared strings. */
#include <zlib.h>

#include "fuzz.h"

static const char *const OPTION_SETS[] = {
    "format=xlsx",
    "format=xlsx\nhas_header=false",
    "format=xlsx\nskip_rows=1\nskip_footer=1",
    "format=xlsx\nskip_blank_rows=false\nmax_expanded_size=8000",
    "format=xlsx\nhas_header=false\nnames+=a\nnames+=b\nnames+=c",
};

typedef struct {
    byte_buffer members;
    byte_buffer directory;
    uint32_t count;
} zip_file;

static void add(byte_buffer *out, rowmill_text text)
{
    assert_true(buffer_append(out, text.data, text.size));
}

static void add_number(byte_buffer *out, size_t number, size_t size)
{
    add(out, (rowmill_text){(const char *)&number, size});
}

/* Adds the fields that the local header and the directory have in common. */
static void add_description(byte_buffer *out, rowmill_text name, rowmill_text content)
{
    add(out, TEXT("\x14\0\0\0\0\0\0\0\0\0"));
    add_number(out, crc32(0, (const Bytef *)content.data, (uInt)content.size), 4);
    add_number(out, content.size, 4);
    add_number(out, content.size, 4);
    add_number(out, name.size, 4);
}

static void add_member(zip_file *zip, const char *name, const char *before, rowmill_text middle,
                       const char *after)
{
    byte_buffer content = {0};
    assert_true(buffer_print(&content, "%s%.*s%s", before, (int)middle.size, middle.data, after));
    add(&zip->directory, TEXT("PK\1\2\x14\0"));
    add_description(&zip->directory, text_of(name), buffer_text(&content));
    add(&zip->directory, TEXT("\0\0\0\0\0\0\0\0\0\0"));
    add_number(&zip->directory, zip->members.size, 4);
    add(&zip->directory, text_of(name));
    add(&zip->members, TEXT("PK\3\4"));
    add_description(&zip->members, text_of(name), buffer_text(&content));
    add(&zip->members, text_of(name));
    add(&zip->members, buffer_text(&content));
    zip->count++;
    buffer_free(&content);
}

static byte_buffer zip_workbook(rowmill_text input)
{
    rowmill_text rows = text_take_text(&input, strnlen(input.data, input.size));
    text_take_text(&input, MIN(input.size, 1));
    zip_file zip = {0};
    add_member(&zip, "xl/workbook.xml", "<workbook><sheets><sheet name='S' id='1'/></sheets>",
               TEXT(""), "</workbook>");
    add_member(&zip, "xl/_rels/workbook.xml.rels",
               "<R><Relationship Id='1' Type='worksheet' Target='a'/>"
               "<Relationship Id='2' Type='styles' Target='b'/>"
               "<Relationship Id='3' Type='sharedStrings' Target='c'/>",
               TEXT(""), "</R>");
    add_member(&zip, "xl/a", "<worksheet><sheetData>", rows, "</sheetData></worksheet>");
    add_member(&zip, "xl/b",
               "<S><cellXfs><xf/><xf numFmtId='14'/><xf numFmtId='20'/><xf numFmtId='22'/>"
               "<xf numFmtId='46'/></cellXfs>",
               TEXT(""), "</S>");
    add_member(&zip, "xl/c", "<sst><si><t>a</t></si><si><t>b</t></si><si/>", input, "</sst>");

    size_t directory_offset = zip.members.size;
    add(&zip.members, buffer_text(&zip.directory));
    add(&zip.members, TEXT("PK\5\6\0\0\0\0"));
    add_number(&zip.members, zip.count << 16 | zip.count, 4);
    add_number(&zip.members, zip.directory.size, 4);
    add_number(&zip.members, directory_offset, 6);
    buffer_free(&zip.directory);
    return zip.members;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { CHOICE_BYTES = 4 };
    rowmill_text input = {(const char *)data, size};
    if (size < CHOICE_BYTES)
        return 0;
    byte_buffer whole = {0};
    add(&whole, text_take_text(&input, CHOICE_BYTES));
    byte_buffer workbook = zip_workbook(input);
    add(&whole, buffer_text(&workbook));
    fuzz_format((const uint8_t *)whole.data, whole.size, OPTION_SETS, COUNT_OF(OPTION_SETS));
    buffer_free(&workbook);
    buffer_free(&whole);
    return 0;
}

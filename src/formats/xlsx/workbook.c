/* The members of a workbook refer to each other through lists of relationships:
 *
 *     _rels/.rels -> xl/workbook.xml
 *                    xl/_rels/workbook.xml.rels -> xl/styles.xml
 *                                                  xl/sharedStrings.xml
 *                                                  xl/worksheets/sheet1.xml ...
 *
 * Only the first of these names is fixed. */
#include "formats/xlsx/workbook.h"

#include <stdlib.h>

#include "base/error.h"
#include "formats/xlsx/elements.h"
#include "formats/xlsx/member.h"
#include "formats/xml/tokenizer/fault.h"

typedef struct {
    rowmill_text kind;   /* The last part of its type, such as "worksheet". */
    rowmill_text member; /* The full name of its target. */
} relationship;

/* The scopes of workbook_reader.index. */
enum { RELATIONSHIP_IDS, NUMBER_FORMAT_IDS };

typedef struct {
    rowmill_opening *opening;
    xlsx_format *format;
    rowmill_error *error;
    rowmill_text folder; /* Of the member whose relationships are read, with its last slash. */
    ARRAY_OF(relationship) relationships;
    name_table index;
    byte_buffer text;
} workbook_reader;

static rowmill_status read_member(workbook_reader *reader, const char *name, xlsx_visitor visit)
{
    return xlsx_read_member(reader->opening, &reader->format->document, name, visit, reader,
                            reader->error);
}

static rowmill_text keep(workbook_reader *reader, rowmill_text text)
{
    return arena_copy(&reader->format->memory, text);
}

/* Returns the path up to and with its last slash. */
static rowmill_text folder_of(rowmill_text path)
{
    const char *slash = memrchr(path.data, '/', path.size);
    return text_between(path.data, slash != NULL ? slash + 1 : path.data);
}

static rowmill_text last_part_of(rowmill_text path)
{
    text_take_text(&path, folder_of(path).size);
    return path;
}

/* The result's `data` is NULL if memory runs out. */
static rowmill_text resolve_target(workbook_reader *reader, rowmill_text target)
{
    rowmill_text folder = reader->folder;
    if (text_starts_with(target, TEXT("/"))) {
        folder.size = 0;
        text_take_text(&target, 1);
    }
    if (text_starts_with(target, TEXT("./")))
        text_take_text(&target, 2);
    while (folder.size > 0 && text_starts_with(target, TEXT("../"))) {
        folder = folder_of((rowmill_text){folder.data, folder.size - 1});
        text_take_text(&target, 3);
    }
    reader->text.size = 0;
    return buffer_append(&reader->text, folder.data, folder.size) &&
                   buffer_append(&reader->text, target.data, target.size)
               ? keep(reader, buffer_text(&reader->text))
               : (rowmill_text){0};
}

static xml_token visit_relationships(void *context, xml_tokenizer *tokenizer)
{
    workbook_reader *reader = context;
    if (!xlsx_is(tokenizer, TEXT("Relationship")))
        return XML_START;
    rowmill_text id = keep(reader, xlsx_attribute(tokenizer, TEXT("Id")));
    relationship found = {keep(reader, last_part_of(xlsx_attribute(tokenizer, TEXT("Type")))),
                          resolve_target(reader, xlsx_attribute(tokenizer, TEXT("Target")))};
    uint32_t place = (uint32_t)reader->relationships.count;
    bool is_stored = id.data != NULL && found.kind.data != NULL && found.member.data != NULL &&
                     ARRAY_PUSH(&reader->relationships, found) &&
                     name_table_set(&reader->index, RELATIONSHIP_IDS, id, place);
    return is_stored ? XML_START : xml_fail_for_memory(tokenizer);
}

/* Replaces the relationships by those of this member. The zip file's own have the empty name. */
static rowmill_status read_relationships(workbook_reader *reader, rowmill_text member)
{
    reader->folder = folder_of(member);
    reader->relationships.count = 0;
    name_table_free(&reader->index);
    byte_buffer name = {0};
    rowmill_status status = buffer_print(&name, "%.*s_rels/%.*s.rels", TEXT_ARGS(reader->folder),
                                         TEXT_ARGS(last_part_of(member)))
                                ? read_member(reader, name.data, visit_relationships)
                                : error_out_of_memory(reader->error);
    buffer_free(&name);
    return status;
}

/* Returns the first member of this kind that the zip file really has, or NULL. */
static const char *find_member(const workbook_reader *reader, rowmill_text kind)
{
    for (size_t i = 0; i < reader->relationships.count; i++) {
        const relationship *one = &reader->relationships.items[i];
        if (text_equals(one->kind, kind) &&
            rowmill_opening_has_member(reader->opening, one->member.data))
            return one->member.data;
    }
    return NULL;
}

static bool read_flag(const xml_tokenizer *tokenizer, rowmill_text name, bool otherwise)
{
    rowmill_text value = xlsx_attribute(tokenizer, name);
    return value.size == 0 ? otherwise
                           : text_equals(value, TEXT("1")) || text_equals(value, TEXT("true"));
}

static xml_token add_sheet(workbook_reader *reader, xml_tokenizer *tokenizer)
{
    rowmill_text name = xlsx_attribute(tokenizer, TEXT("name"));
    uint32_t place =
        name_table_find(&reader->index, RELATIONSHIP_IDS, xlsx_attribute(tokenizer, TEXT("id")));
    /* Excel lists the modules of old macros as sheets, with an empty id. */
    if (xlsx_attribute(tokenizer, TEXT("id")).size == 0)
        return XML_START;
    if (place >= reader->relationships.count)
        return xml_fail(tokenizer, ROWMILL_PARSE_ERROR, tokenizer->tag,
                        "the sheet \"%.*s\" is missing", TEXT_ARGS(name));
    const relationship *target = &reader->relationships.items[place];
    if (!text_equals(target->kind, TEXT("worksheet")))
        return XML_START;
    reader->text.size = 0;
    xlsx_sheet sheet = {.member = target->member};
    bool is_stored = xlsx_append_unescaped(&reader->text, name) &&
                     (sheet.name = keep(reader, buffer_text(&reader->text))).data != NULL &&
                     ARRAY_PUSH(&reader->format->sheets, sheet);
    return is_stored ? XML_START : xml_fail_for_memory(tokenizer);
}

static xml_token visit_workbook(void *context, xml_tokenizer *tokenizer)
{
    workbook_reader *reader = context;
    xlsx_format *format = reader->format;
    /* An extension has a second workbookPr, further down. */
    bool is_setting = tokenizer->open.count == 2;
    if (is_setting && xlsx_is(tokenizer, TEXT("workbookPr"))) {
        format->has_false_leap_day = read_flag(tokenizer, TEXT("dateCompatibility"), true);
        format->starts_in_1904 = read_flag(tokenizer, TEXT("date1904"), false);
    } else if (is_setting && xlsx_is(tokenizer, TEXT("calcPr"))) {
        format->is_uncalculated = read_flag(tokenizer, TEXT("fullCalcOnLoad"), false);
    } else if (xlsx_is(tokenizer, TEXT("sheet")) && xlsx_is_inside(tokenizer, TEXT("sheets"))) {
        return add_sheet(reader, tokenizer);
    }
    return XML_START;
}

static number_meaning meaning_of(const workbook_reader *reader, rowmill_text id)
{
    uint32_t found = name_table_find(&reader->index, NUMBER_FORMAT_IDS, id);
    if (found != NAME_NOT_FOUND)
        return (number_meaning)found;
    return xlsx_read_index(id, &found) ? xlsx_built_in_meaning(found) : MEANS_NUMBER;
}

/* The standard puts the number formats before the styles that use them. */
static xml_token visit_styles(void *context, xml_tokenizer *tokenizer)
{
    workbook_reader *reader = context;
    rowmill_text id = xlsx_attribute(tokenizer, TEXT("numFmtId"));
    bool is_stored = true;
    if (xlsx_is(tokenizer, TEXT("numFmt")) && xlsx_is_inside(tokenizer, TEXT("numFmts")))
        is_stored =
            (id = keep(reader, id)).data != NULL &&
            name_table_set(&reader->index, NUMBER_FORMAT_IDS, id,
                           xlsx_code_meaning(xlsx_attribute(tokenizer, TEXT("formatCode"))));
    else if (xlsx_is(tokenizer, TEXT("xf")) && xlsx_is_inside(tokenizer, TEXT("cellXfs")))
        is_stored = ARRAY_PUSH(&reader->format->styles, (uint8_t)meaning_of(reader, id));
    return is_stored ? XML_START : xml_fail_for_memory(tokenizer);
}

static xml_token visit_strings(void *context, xml_tokenizer *tokenizer)
{
    xlsx_format *format = ((workbook_reader *)context)->format;
    if (tokenizer->open.count != 2 || !xlsx_is(tokenizer, TEXT("si")))
        return XML_START;
    size_t start = format->strings.size;
    xml_token token = xlsx_append_string(tokenizer, &format->strings);
    if (token != XML_END)
        format->strings.size = start;
    else if (!ARRAY_PUSH(&format->string_ends, format->strings.size))
        return xml_fail_for_memory(tokenizer);
    return token;
}

static rowmill_status read_strings(workbook_reader *reader)
{
    static const char PADDING[ROWMILL_PADDING] = {0};
    xlsx_format *format = reader->format;
    if (!ARRAY_PUSH(&format->string_ends, 0))
        return error_out_of_memory(reader->error);
    const char *member = find_member(reader, TEXT("sharedStrings"));
    rowmill_status status =
        member != NULL ? read_member(reader, member, visit_strings) : ROWMILL_OK;
    if (status == ROWMILL_OK && !buffer_append(&format->strings, PADDING, sizeof PADDING))
        return error_out_of_memory(reader->error);
    return status;
}

static rowmill_status find_workbook(workbook_reader *reader, const char **member)
{
    if (rowmill_opening_has_member(reader->opening, "xl/workbook.bin"))
        return rowmill_error_set(reader->error, ROWMILL_PARSE_ERROR,
                                 "this is a binary .xlsb workbook (open it, and save it as .xlsx)");
    if (rowmill_opening_has_member(reader->opening, "content.xml"))
        return rowmill_error_set(
            reader->error, ROWMILL_PARSE_ERROR,
            "this is an OpenDocument file, such as .ods (open it, and save it as .xlsx)");
    *member = "xl/workbook.xml";
    if (rowmill_opening_has_member(reader->opening, "_rels/.rels")) {
        rowmill_status status = read_relationships(reader, TEXT(""));
        if (status != ROWMILL_OK)
            return status;
        *member = find_member(reader, TEXT("officeDocument"));
    }
    if (*member != NULL && rowmill_opening_has_member(reader->opening, *member))
        return ROWMILL_OK;
    return rowmill_error_set(
        reader->error, ROWMILL_PARSE_ERROR,
        "this zip file is no .xlsx workbook (to read a file in it, set member; "
        "to read a workbook in it, unpack that)");
}

static rowmill_status read_members(workbook_reader *reader)
{
    const char *workbook = "";
    rowmill_status status = find_workbook(reader, &workbook);
    if (status != ROWMILL_OK)
        return status;
    status = read_relationships(reader, text_of(workbook));
    if (status != ROWMILL_OK)
        return status;
    status = read_member(reader, workbook, visit_workbook);
    if (status != ROWMILL_OK)
        return status;
    if (reader->format->sheets.count == 0)
        return rowmill_error_set(reader->error, ROWMILL_PARSE_ERROR, "it has no sheet with cells");
    const char *styles = find_member(reader, TEXT("styles"));
    status = styles != NULL ? read_member(reader, styles, visit_styles) : ROWMILL_OK;
    return status == ROWMILL_OK ? read_strings(reader) : status;
}

rowmill_status xlsx_read_workbook(rowmill_opening *opening, xlsx_format *format,
                                  rowmill_error *error)
{
    workbook_reader reader = {.opening = opening, .format = format, .error = error};
    format->has_false_leap_day = true;
    rowmill_status status = read_members(&reader);
    free(reader.relationships.items);
    name_table_free(&reader.index);
    buffer_free(&reader.text);
    return status;
}

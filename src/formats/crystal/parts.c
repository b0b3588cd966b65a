#include "formats/crystal/parts.h"

#include "formats/xml/tokenizer/attributes.h"

#define NAME(literal)                \
    {                                \
        literal, sizeof(literal) - 1 \
    }

static const rowmill_text NAMES[PART_COUNT] = {[PART_OTHER] = NAME(""),
                                               [PART_REPORT] = NAME("CrystalReport"),
                                               [PART_PAGE] = NAME("Page"),
                                               [PART_GROUP] = NAME("Group"),
                                               [PART_DETAILS] = NAME("Details"),
                                               [PART_GROUP_HEADER] = NAME("GroupHeader"),
                                               [PART_GROUP_FOOTER] = NAME("GroupFooter"),
                                               [PART_REPORT_HEADER] = NAME("ReportHeader"),
                                               [PART_REPORT_FOOTER] = NAME("ReportFooter"),
                                               [PART_PAGE_HEADER] = NAME("PageHeader"),
                                               [PART_PAGE_FOOTER] = NAME("PageFooter"),
                                               [PART_SECTION] = NAME("Section"),
                                               [PART_FIELD] = NAME("Field"),
                                               [PART_SUBREPORT] = NAME("Subreport"),
                                               [PART_LOOSE_TEXT] = NAME("_text")};

const char *crystal_part_name(report_part part)
{
    return NAMES[part].data;
}

static rowmill_text type_of(const xml_tokenizer *tokenizer, rowmill_text attribute)
{
    const xml_attribute *type = xml_find_attribute(tokenizer, attribute);
    return type != NULL ? type->text.value : TEXT("");
}

static report_part classify_area_pair(rowmill_text type)
{
    if (text_equals(type, TEXT("Details")))
        return PART_DETAILS;
    if (text_equals(type, TEXT("Group")))
        return PART_GROUP;
    return text_equals(type, TEXT("Page")) ? PART_PAGE : PART_REPORT;
}

static report_part classify_area(rowmill_text type, report_part pair)
{
    if (pair == PART_DETAILS)
        return PART_SECTION;
    if (text_equals(type, TEXT("Details")))
        return PART_DETAILS;
    const bool is_header = text_equals(type, TEXT("Header"));
    if (pair == PART_GROUP)
        return is_header ? PART_GROUP_HEADER : PART_GROUP_FOOTER;
    if (pair == PART_PAGE)
        return is_header ? PART_PAGE_HEADER : PART_PAGE_FOOTER;
    return is_header ? PART_REPORT_HEADER : PART_REPORT_FOOTER;
}

static report_part classify_object(rowmill_text type)
{
    if (memmem(type.data, type.size, "Subreport", 9) != NULL)
        return PART_SUBREPORT;
    const bool has_value = type.size == 0 || memmem(type.data, type.size, "Field", 5) != NULL ||
                           memmem(type.data, type.size, "Text", 4) != NULL;
    return has_value ? PART_FIELD : PART_OTHER;
}

/* Classifies an element of the FormattedReport dialect. `name` is the rest of its name after
 * "Formatted". */
static report_part classify_formatted(const xml_tokenizer *tokenizer, rowmill_text name,
                                      report_part parent)
{
    if (text_equals(name, TEXT("ReportObject")))
        return classify_object(type_of(tokenizer, TEXT("type")));
    if (text_equals(name, TEXT("AreaPair")))
        return classify_area_pair(type_of(tokenizer, TEXT("Type")));
    if (text_equals(name, TEXT("Area")))
        return classify_area(type_of(tokenizer, TEXT("Type")), parent);
    if (text_starts_with(name, TEXT("Section")) || text_equals(name, TEXT("ReportObjects")))
        return PART_SECTION;
    return text_equals(name, TEXT("Report")) ? PART_REPORT : PART_OTHER;
}

report_part crystal_part(const xml_tokenizer *tokenizer, report_part parent)
{
    const rowmill_text name = tokenizer->name.local;
    const rowmill_text prefix = TEXT("Formatted");
    if (text_starts_with(name, prefix))
        return classify_formatted(
            tokenizer, (rowmill_text){name.data + prefix.size, name.size - prefix.size}, parent);
#pragma GCC unroll 16
    for (int part = PART_REPORT; part <= PART_SUBREPORT; part++)
        if (text_equals(name, NAMES[part]))
            return (report_part)part;
    return text_equals(name, TEXT("Text")) ? PART_FIELD : PART_OTHER;
}

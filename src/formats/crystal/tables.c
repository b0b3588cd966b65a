#include "formats/crystal/tables.h"

#include "adapter/skeleton.h"
#include "formats/crystal/mark.h"
#include "formats/crystal/put.h"
#include "formats/crystal/tree.h"
#include "formats/xml/reader/reader.h"
#include "formats/xml/reader/traced_put.h"
#include "formats/xml/tokenizer/fault.h"
#include "table/column/widen.h"

static void enter(xml_reader *reader, const skeleton_step *step)
{
    xml_tokenizer *tokenizer = &reader->tokenizer;
    if (!sink_begin_row(reader->sink, tokenizer->tag)) {
        xml_reader_stop_before(reader, xml_before_tag(tokenizer));
        return;
    }
    xml_innermost(tokenizer)->mark |= MARK_IS_ENTERED;
    skeleton_enter(reader->sink, step, false);
    xml_reader_check(reader, sink_end_row(reader->sink, tokenizer->at));
}

/* Only details are predicted, and only if they all go to one table. */
static void take_record(crystal_parser *parser, report_part part)
{
    xml_reader *reader = &parser->reader;
    parser->is_record_predicted = part == PART_DETAILS && parser->format->tables.split_by.size == 0;
    if (parser->is_record_predicted) {
        const skeleton_step step = step_to_table(text_of(crystal_part_name(part)));
        xml_innermost(&reader->tokenizer)->mark |= skeleton_expect(reader->sink, &step)->slot;
    } else {
        skeleton_expect_any(reader->sink);
    }
    xml_reader_take_row(reader, parser->is_record_predicted);
}

void crystal_take_table_element(crystal_parser *parser)
{
    xml_reader *reader = &parser->reader;
    xml_tokenizer *tokenizer = &reader->tokenizer;
    crystal_mark(parser->format, tokenizer);
    const report_part part = innermost_part(tokenizer);
    const bool is_root = tokenizer->open.count == 1;
    if (!is_root && (part == PART_REPORT || part == PART_PAGE || crystal_is_wrapper(tokenizer)))
        return;
    const skeleton_step to_group = step_to_table(text_of(crystal_part_name(PART_GROUP)));
    if (!skeleton_admits(reader->sink, tokenizer->tag))
        xml_reader_stop_before(reader, xml_before_tag(tokenizer));
    else if (is_root)
        enter(reader, &(skeleton_step){.kind = STEP_TO_ROW});
    else if (part == PART_GROUP &&
             skeleton_may_enter(reader->sink, skeleton_expect(reader->sink, &to_group), false))
        enter(reader, &to_group);
    else
        take_record(parser, part);
}

void crystal_leave_table_element(crystal_parser *parser)
{
    xml_reader *reader = &parser->reader;
    xml_reader_put_text(reader);
    if (reader->status == ROWMILL_OK &&
        (xml_closed(&reader->tokenizer)->mark & MARK_IS_ENTERED) != 0)
        skeleton_leave(reader->sink);
}

static bool put_node(crystal_parser *parser, column *parent, const report_node *node);

static bool put_children(crystal_parser *parser, column *field, const report_node *node)
{
    if (!crystal_put_fields(parser, field, node))
        return false;
    for (const report_node *child = node + 1; child < node + node->span; child += child->span) {
        if (child->part == PART_FIELD || (child->span == 1 && child->part == PART_OTHER))
            continue;
        xml_do_not_learn(&parser->reader);
        if (!put_node(parser, field, child))
            return false;
    }
    return true;
}

/* Returns false if memory runs out. */
static bool put_node(crystal_parser *parser, column *parent, const report_node *node)
{
    xml_reader *reader = &parser->reader;
    const bool is_table = node->part == PART_GROUP || node->part == PART_DETAILS;
    const bool is_text = node->part == PART_FIELD || node->part == PART_LOOSE_TEXT;
    if (node->span == 1 && !is_table && !is_text)
        return true;
    const bool may_split = node == parser->nodes.items && node->part == PART_DETAILS;
    const rowmill_text value = may_split ? crystal_split_value(parser, node) : TEXT("");
    const skeleton_step step =
        value.size > 0 ? step_to_split_table(value) : step_to_table(node->name);
    column *field = column_is_map(parent) ? builder_put_key(reader->builder, parent, step.key.name)
                                          : builder_find_field(reader->builder, parent, &step.key);
    if (is_table && !column_is_map(parent))
        skeleton_make_table(reader->builder, field);
    const report_node *text = is_text                                              ? node
                              : node->span == 2 && node[1].part == PART_LOOSE_TEXT ? node + 1
                                                                                   : NULL;
    if (text == NULL && !column_wants_source(field) && xml_open_struct(reader, field)) {
        if (!put_children(parser, field, node))
            return false;
        xml_close_struct(reader, field);
        return true;
    }
    xml_do_not_learn(reader);
    if (text == NULL)
        builder_put_text(reader->builder, field, node->text.value, TEXT_SOURCE);
    else if (text->text.value.data != NULL)
        builder_put_text(reader->builder, field, text->text.value, TEXT_PLAIN);
    return true;
}

xml_token crystal_put_record(xml_reader *reader)
{
    crystal_parser *parser = (crystal_parser *)reader;
    if (!parser->is_record_predicted)
        xml_do_not_learn(reader);
    parser->nodes.count = parser->noted_values.size = parser->cells.count = 0;
    const xml_token token = crystal_read_element(parser);
    for (size_t i = 0; token == XML_END && i < parser->nodes.count;
         i += parser->nodes.items[i].span)
        if (!put_node(parser, skeleton_innermost(reader->sink), &parser->nodes.items[i]))
            return xml_fail_for_memory(&reader->tokenizer);
    return token;
}

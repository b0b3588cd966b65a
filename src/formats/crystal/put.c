/* A record is put in three steps. Its fields and subreports are collected as cells, cells with the
 * same name are renamed or dropped, and each cell is put into its column. A subreport becomes a
 * list of structs, each of which is a record that goes through the same steps.
 *
 * The static functions that return bool and take the parser return false only if memory runs
 * out. */
#include "formats/crystal/put.h"

#include <assert.h>

#include "adapter/skeleton.h"
#include "formats/crystal/left_out.h"
#include "formats/crystal/mark.h"
#include "formats/crystal/parser.h"
#include "formats/crystal/parts.h"
#include "formats/crystal/tree.h"
#include "formats/xml/reader/traced_put.h"
#include "formats/xml/tokenizer/decode.h"
#include "formats/xml/tokenizer/fault.h"

/* Returns the first node after this node's subtree. */
static const report_node *after(const report_node *node)
{
    return node + node->span;
}

static bool is_record(const report_node *node)
{
    return node->part == PART_GROUP || node->part == PART_DETAILS;
}

static bool holds_records(const report_node *node)
{
    for (const report_node *child = node + 1; child < after(node); child = after(child))
        if (is_record(child))
            return true;
    return false;
}

static bool add_cell(crystal_parser *parser, const report_node *node, rowmill_text name)
{
    return ARRAY_PUSH(&parser->cells, (report_cell){node, name, 1});
}

static bool add_cells_of(crystal_parser *parser, const report_node *node)
{
    for (const report_node *child = node + 1; child < after(node); child = after(child))
        if (!is_record(child) && !add_cell(parser, child, child->name))
            return false;
    return true;
}

static bool are_equal_fields(const report_node *a, const report_node *b)
{
    return a->part == PART_FIELD && b->part == PART_FIELD &&
           text_equals(a->text.value, b->text.value);
}

/* Reports often show a field twice. The repeat is dropped if its value is the same, and otherwise
 * gets a numbered name of its own. */
static bool rename_repeat(crystal_parser *parser, report_cell *first, report_cell *repeat)
{
    xml_do_not_learn(&parser->reader);
    do {
        parser->name.size = 0;
        if (!buffer_append(&parser->name, first->name.data, first->name.size) ||
            !buffer_print(&parser->name, "_%u", ++first->occurrences))
            return false;
    } while (name_table_find(&parser->cell_names, 0, buffer_text(&parser->name)) != NAME_NOT_FOUND);
    if (are_equal_fields(first->node, repeat->node)) {
        repeat->node = NULL;
        return true;
    }
    rowmill_sink_warn(
        parser->reader.sink,
        "\"%.*s\" is in one row twice; where the later value differs, it is in \"%s\"",
        TEXT_ARGS(first->name), parser->name.data);
    return xml_keep_text(&parser->reader.tokenizer, &parser->name, &repeat->name);
}

/* Gives the cells from `first` on distinct names. */
static bool make_names_unique(crystal_parser *parser, size_t first)
{
    report_cell *cells = parser->cells.items;
    if (parser->cells.count - first < 2)
        return true;
    bool ok = true;
    for (size_t i = first; ok && i < parser->cells.count; i++) {
        const uint32_t earlier = name_table_find(&parser->cell_names, 0, cells[i].name);
        ok = (earlier == NAME_NOT_FOUND || rename_repeat(parser, &cells[earlier], &cells[i])) &&
             (cells[i].node == NULL ||
              name_table_set(&parser->cell_names, 0, cells[i].name, (uint32_t)i));
    }
    for (size_t i = first; i < parser->cells.count; i++)
        name_table_remove(&parser->cell_names, 0, cells[i].name);
    return ok;
}

/* The trace must list values in source order. The formatted value comes before the raw one in every
 * row that is learnt from, because tree.c abandons the trace of any other. */
static void put_field(crystal_parser *parser, column *field, const report_node *node)
{
    xml_reader *reader = &parser->reader;
    if (!parser->format->takes_formatted)
        xml_use_value(reader, field, &node->unused_text, USE_SKIP);
    if (node->text.value.data != NULL)
        xml_use_value(reader, field, &node->text, USE_PUT);
    else
        xml_put_null(reader, field);
    if (parser->format->takes_formatted)
        xml_use_value(reader, field, &node->unused_text, USE_SKIP);
}

static bool put_cells(crystal_parser *parser, column *parent, size_t first);

/* Puts a copy of the cells from `first` on. Putting may rename cells, and the cells of a header are
 * needed again for the next item. */
static bool put_copy_of_cells(crystal_parser *parser, column *item, size_t first)
{
    const size_t end = parser->cells.count;
    for (size_t i = first; i < end; i++)
        if (!add_cell(parser, parser->cells.items[i].node, parser->cells.items[i].name))
            return false;
    return put_cells(parser, item, end);
}

/* Puts the records under `holder` as items of a list. `headers` is the index of the first cell that
 * comes from the groups around those records. */
static bool put_items(crystal_parser *parser, column *item, const report_node *holder,
                      size_t headers)
{
    rowmill_builder *builder = parser->reader.builder;
    const size_t own = parser->cells.count;
    for (const report_node *node = holder + 1; node < after(holder); node = after(node)) {
        if (!is_record(node))
            continue;
        parser->cells.count = own;
        if (!add_cells_of(parser, node))
            return false;
        if (holds_records(node)) {
            if (!put_items(parser, item, node, headers))
                return false;
        } else if (!column_is_map(item) && builder_open_struct(builder, item)) {
            if (!put_copy_of_cells(parser, item, headers))
                return false;
            builder_close_struct(builder, item);
        } else {
            builder_put_text(builder, item, node->text.value, TEXT_SOURCE);
        }
    }
    parser->cells.count = own;
    return true;
}

static bool put_list(crystal_parser *parser, column *field, const report_node *node)
{
    rowmill_builder *builder = parser->reader.builder;
    xml_do_not_learn(&parser->reader);
    if (!column_is_wanted(field))
        return true;
    column *item = builder_open_list(builder, field);
    if (item == NULL) {
        builder_put_text(builder, field, node->text.value, TEXT_SOURCE);
        return true;
    }
    if (!put_items(parser, item, node, parser->cells.count))
        return false;
    builder_close_list(builder, field);
    return true;
}

/* Puts the cells from `first` on, and takes them off the stack. */
static bool put_cells(crystal_parser *parser, column *parent, size_t first)
{
    assert(first <= parser->cells.count);
    if (!make_names_unique(parser, first))
        return false;
    for (size_t i = first; i < parser->cells.count; i++) {
        const report_cell cell = parser->cells.items[i];
        if (cell.node == NULL)
            continue;
        column *field =
            builder_find_field(parser->reader.builder, parent, &(field_key){.name = cell.name});
        if (cell.node->part == PART_FIELD)
            put_field(parser, field, cell.node);
        else if (!put_list(parser, field, cell.node))
            return false;
    }
    parser->cells.count = first;
    return true;
}

bool crystal_put_fields(crystal_parser *parser, column *parent, const report_node *node)
{
    const size_t first = parser->cells.count;
    for (const report_node *child = node + 1; child < after(node); child = after(child))
        if (child->part == PART_FIELD && !add_cell(parser, child, child->name))
            return false;
    return put_cells(parser, parent, first);
}

rowmill_text crystal_split_value(const crystal_parser *parser, const report_node *node)
{
    const rowmill_text name = parser->format->tables.split_by;
    for (const report_node *child = node + 1; name.size > 0 && child < after(node);
         child = after(child))
        if (child->part == PART_FIELD && text_equals(child->name, name))
            return child->text.value;
    return TEXT("");
}

/* Puts the cells into the row or, if that only wraps them, into the row of a related table. */
static bool put_row_cells(crystal_parser *parser, const report_node *row)
{
    xml_reader *reader = &parser->reader;
    if (!parser->format->tables.wraps_rows)
        return put_cells(parser, reader->builder->row, 0);
    if (parser->format->tables.split_by.size > 0)
        xml_do_not_learn(reader);
    const rowmill_text value = crystal_split_value(parser, row);
    const skeleton_step step = value.size > 0
                                   ? step_to_split_table(value)
                                   : step_to_table(text_of(crystal_part_name(row->part)));
    column *table = skeleton_expect(reader->sink, &step);
    if (!xml_open_struct(reader, table)) {
        xml_do_not_learn(reader);
        builder_put_text(reader->builder, table, row->text.value, TEXT_SOURCE);
        return true;
    }
    if (!put_cells(parser, table, 0))
        return false;
    xml_close_struct(reader, table);
    return true;
}

/* The sink can carry only text, so a header's subreports are kept in parser->carried_lists instead.
 * Each node is stored there as this struct, followed by its name and its text. */
typedef struct {
    uint64_t depth;
    uint64_t part;
    uint64_t span;
    uint64_t name_size;
    uint64_t text_size;
    uint64_t is_null;
} saved_node;

static bool save_list(crystal_parser *parser, const report_cell *list, size_t depth)
{
    byte_buffer *lists = &parser->carried_lists;
    for (const report_node *node = list->node; node < after(list->node); node++) {
        const rowmill_text name = node == list->node ? list->name : node->name;
        const bool is_null = node->text.value.data == NULL;
        const rowmill_text text = is_null ? TEXT("") : node->text.value;
        const saved_node saved = {depth, node->part, node->span, name.size, text.size, is_null};
        if (!buffer_append(lists, &saved, sizeof saved) ||
            !buffer_append(lists, name.data, name.size) ||
            !buffer_append(lists, text.data, text.size))
            return false;
    }
    return true;
}

/* Reads the saved node at `at` and moves `at` past it. Returns the depth of the group that carries
 * it. */
static size_t load_node(const byte_buffer *lists, size_t *at, report_node *node)
{
    saved_node saved;
    memcpy(&saved, lists->data + *at, sizeof saved);
    const char *name = lists->data + *at + sizeof saved;
    *node = (report_node){
        (report_part)saved.part,
        saved.span,
        {name, saved.name_size},
        .text.value = {saved.is_null ? NULL : name + saved.name_size, saved.text_size}};
    *at += sizeof saved + saved.name_size + saved.text_size;
    return saved.depth;
}

static bool load_lists(crystal_parser *parser)
{
    if (parser->carried_lists.size > 0 && !buffer_reserve(&parser->carried_lists, COPY_SLACK))
        return false;
    for (size_t at = 0; at < parser->carried_lists.size;) {
        if (!ARRAY_RESERVE(&parser->nodes, 1))
            return false;
        load_node(&parser->carried_lists, &at, &parser->nodes.items[parser->nodes.count++]);
    }
    return true;
}

/* Puts the first tree in parser->nodes as the row, along with the carried subreports. If the row is
 * a group that `rows` selects, its details become a list. */
static bool put_tree(crystal_parser *parser)
{
    assert(parser->nodes.count > 0);
    if (!load_lists(parser))
        return false;
    const report_node *row = parser->nodes.items;
    parser->cells.count = 0;
    for (const report_node *list = after(row); list < row + parser->nodes.count; list = after(list))
        if (!add_cell(parser, list, list->name))
            return false;
    return add_cells_of(parser, row) &&
           (!holds_records(row) || add_cell(parser, row, TEXT("Details"))) &&
           put_row_cells(parser, row);
}

xml_token crystal_put_row(xml_reader *reader)
{
    crystal_parser *parser = (crystal_parser *)reader;
    parser->nodes.count = parser->noted_values.size = 0;
    const xml_token token = crystal_read_tree(parser, innermost_part(&reader->tokenizer));
    if (token != XML_END)
        return token;
    crystal_count_noted_values(parser);
    return put_tree(parser) ? XML_END : xml_fail_for_memory(&reader->tokenizer);
}

static rowmill_status carry_cell(crystal_parser *parser, const report_cell *cell, size_t depth)
{
    if (!crystal_await_row(parser, cell, depth))
        return ROWMILL_OUT_OF_MEMORY;
    if (cell->node->part != PART_FIELD)
        return save_list(parser, cell, depth) ? ROWMILL_OK : ROWMILL_OUT_OF_MEMORY;
    rowmill_sink *sink = parser->reader.sink;
    const rowmill_text text = cell->node->text.value;
    if (text.data == NULL)
        return ROWMILL_OK;
    if (sink_would_hide_carried(sink, (uint32_t)depth, cell->name, text))
        rowmill_sink_warn(sink,
                          "\"%.*s\" differs between the headers of two groups around a row, and "
                          "the inner was kept (field_names \"object\" keeps both)",
                          TEXT_ARGS(cell->name));
    return sink_carry(sink, (uint32_t)depth, cell->name, text, TEXT_PLAIN);
}

rowmill_status crystal_carry_headers(crystal_parser *parser, size_t depth)
{
    parser->cells.count = 0;
    for (size_t i = 0; i < parser->nodes.count; i += parser->nodes.items[i].span)
        if (!add_cells_of(parser, &parser->nodes.items[i]))
            return ROWMILL_OUT_OF_MEMORY;
    if (!make_names_unique(parser, 0))
        return ROWMILL_OUT_OF_MEMORY;
    for (size_t i = 0; i < parser->cells.count; i++) {
        if (parser->cells.items[i].node == NULL)
            continue;
        const rowmill_status status = carry_cell(parser, &parser->cells.items[i], depth);
        if (status != ROWMILL_OK)
            return status;
    }
    return ROWMILL_OK;
}

void crystal_drop_headers(crystal_parser *parser, size_t depth)
{
    rowmill_sink_drop_carried(parser->reader.sink, (uint32_t)depth);
    report_node node;
    size_t kept = 0;
    for (size_t at = 0; at < parser->carried_lists.size; kept = at)
        if (load_node(&parser->carried_lists, &at, &node) >= depth)
            break;
    parser->carried_lists.size = kept;
}

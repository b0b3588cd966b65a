/* Choosing the rows of a file from the census of its head. */
#include "adapter/row_detection/path_tree.h"
#include "base/error.h"

static void mark_nested_repeats(census *counts)
{
    for (size_t i = 1; i < counts->nodes.count; i++) {
        census_node *node = &counts->nodes.items[i];
        const census_node *parent = &counts->nodes.items[node->parent];
        node->is_inside_repeat = parent->repeats || parent->is_inside_repeat;
    }
}

static bool covers_most(const census *counts, const census_node *node)
{
    return node->bytes > counts->end_offset / 2;
}

/* A short JSON array of numbers or strings is a field of its object, not a table. */
static bool may_be_records(const census *counts, const census_node *node)
{
    return node_is_outermost_repeat(node) &&
           (node->objects > 0 || node->depth == 1 || covers_most(counts, node));
}

static uint32_t find_largest_repeat(const census *counts, size_t *all_repeated_bytes)
{
    uint32_t largest = NO_NODE;
    for (uint32_t i = 1; i < counts->nodes.count; i++) {
        const census_node *node = &counts->nodes.items[i];
        if (!may_be_records(counts, node))
            continue;
        *all_repeated_bytes += node->bytes;
        if (largest == NO_NODE || node->bytes > counts->nodes.items[largest].bytes)
            largest = i;
    }
    return largest;
}

/* The one record of a file that would usually hold many. */
static bool is_lone_record(const census *counts, const census_node *node)
{
    const bool is_only_child =
        node->depth == 2 && counts->nodes.items[node->parent].child_kinds == 1;
    if (counts->kind == TREE_JSON)
        return node->depth > 1 && node->is_item && node->objects > 0 &&
               (is_only_child || covers_most(counts, node));
    return is_only_child || (node->depth == 2 && node->is_cut && covers_most(counts, node));
}

static uint32_t find_lone_record(const census *counts)
{
    for (uint32_t i = 1; i < counts->nodes.count; i++) {
        const census_node *node = &counts->nodes.items[i];
        if (!node->is_inside_repeat && is_lone_record(counts, node))
            return i;
    }
    return NO_NODE;
}

static uint32_t choose_node(census *counts)
{
    size_t all_repeated_bytes = 0;
    const uint32_t largest = find_largest_repeat(counts, &all_repeated_bytes);
    const uint32_t lone = find_lone_record(counts);
    const census_node *repeat = &counts->nodes.items[largest];
    const census_node *record = &counts->nodes.items[lone];
    /* Inside a lone record, several lists of which none stands out are its fields; so are the
     * numbers of a lone JSON object. */
    const bool is_field = lone != NO_NODE && repeat->depth > record->depth &&
                          (repeat->bytes <= all_repeated_bytes / 2 || repeat->objects == 0);
    counts->is_certain = largest != NO_NODE && !is_field;
    if (counts->is_certain)
        return largest;
    if (lone != NO_NODE)
        return lone;
    return counts->nodes.count > 1 ? 1 : NO_NODE;
}

/* Takes a path without tests as the rows. */
static rowmill_status adopt(census *counts, rowmill_text path, rowmill_error *error)
{
    row_path_free(counts->rows);
    const rowmill_status status =
        row_path_compile("rows", path, counts->kind, &counts->rows, error);
    if (status != ROWMILL_OK)
        return status;
    counts->nodes.items[DOCUMENT_NODE].state = row_path_start(counts->rows);
    for (size_t i = 1; i < counts->nodes.count; i++) {
        census_node *node = &counts->nodes.items[i];
        node->state = census_step(counts, node, counts->nodes.items[node->parent].state, NULL);
        node->rows = row_state_is_row(node->state) ? node->count : 0;
    }
    return ROWMILL_OK;
}

static bool has_rows(const census *counts)
{
    for (size_t i = 1; i < counts->nodes.count; i++)
        if (counts->nodes.items[i].rows > 0)
            return true;
    return false;
}

bool census_has_parent_of_rows(const census *counts)
{
    for (size_t i = 1; i < counts->nodes.count; i++)
        if (row_path_is_parent(counts->rows, counts->nodes.items[i].state))
            return true;
    return false;
}

static rowmill_status choose(census *counts, rowmill_error *error)
{
    const uint32_t chosen = choose_node(counts);
    /* So a file with one record, or none, is read like the full files before it. */
    counts->is_followed =
        counts->rows != NULL &&
        (has_rows(counts) || (!counts->is_certain && census_has_parent_of_rows(counts)));
    if (counts->is_followed)
        return ROWMILL_OK;
    byte_buffer path = {0};
    const bool is_written = chosen == NO_NODE && counts->kind == TREE_XML
                                ? buffer_print(&path, "/*")
                                : census_append_path(counts, chosen, &path);
    const rowmill_status status =
        is_written ? adopt(counts, buffer_text(&path), error) : error_out_of_memory(error);
    buffer_free(&path);
    return status;
}

static void mark_relatives_of_rows(census *counts)
{
    census_node *nodes = counts->nodes.items;
    for (size_t i = 1; i < counts->nodes.count; i++)
        nodes[i].is_inside_row =
            nodes[nodes[i].parent].is_inside_row || nodes[nodes[i].parent].rows;
    for (size_t i = counts->nodes.count - 1; i > 0; i--)
        nodes[nodes[i].parent].holds_rows |= nodes[i].holds_rows || nodes[i].rows > 0;
}

rowmill_status census_finish(census *counts, rowmill_opening *opening, size_t end_offset,
                             rowmill_error *error)
{
    if (counts->out_of_memory)
        return error_out_of_memory(error);
    census_close_all(counts, end_offset);
    mark_nested_repeats(counts);
    const rowmill_status status = counts->is_given ? ROWMILL_OK : choose(counts, error);
    if (status != ROWMILL_OK)
        return status;
    mark_relatives_of_rows(counts);
    return census_advise(counts, opening) ? ROWMILL_OK : error_out_of_memory(error);
}

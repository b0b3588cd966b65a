/* What users are told about the choice of rows: candidates, records left out, and why none match.
 */
#include <stdlib.h>

#include "adapter/row_detection/path_tree.h"
#include "base/error.h"

enum { MAX_LISTED = 12 };

typedef struct {
    uint32_t nodes[MAX_LISTED];
    size_t count;
    bool has_more;
} shortlist;

typedef bool node_test(const census *counts, const census_node *node);

/* Those that pass the test and cover the most bytes, largest first. */
static shortlist list_largest(const census *counts, node_test *passes)
{
    const census_node *nodes = counts->nodes.items;
    shortlist list = {0};
    for (uint32_t i = 1; i < counts->nodes.count; i++) {
        if (!passes(counts, &nodes[i]))
            continue;
        size_t place = list.count;
        for (; place > 0 && nodes[list.nodes[place - 1]].bytes < nodes[i].bytes; place--)
            if (place < MAX_LISTED)
                list.nodes[place] = list.nodes[place - 1];
        if (place < MAX_LISTED)
            list.nodes[place] = i;
        list.has_more |= list.count == MAX_LISTED;
        list.count = MIN(list.count + 1, MAX_LISTED);
    }
    return list;
}

static bool append_list(const census *counts, const shortlist *list, byte_buffer *text)
{
    for (size_t i = 0; i < list->count; i++)
        if ((i > 0 && !buffer_print(text, ", ")) ||
            !census_append_path(counts, list->nodes[i], text))
            return false;
    return !list->has_more || buffer_print(text, " and more");
}

static bool is_row(const census *counts, const census_node *node)
{
    (void)counts;
    return node->rows > 0;
}

static bool is_passed_over(const census *counts, const census_node *node)
{
    (void)counts;
    return node->is_passed_over;
}

static bool is_candidate(const census *counts, const census_node *node)
{
    if (node->rows > 0 || node->is_passed_over)
        return true;
    if (counts->kind == TREE_JSON)
        return node->depth == 1
                   ? node->repeats
                   : node->is_item && node->objects > 0 && (node->bytes > 0 || node->depth == 2);
    return node->repeats || (node->depth == 2 && !node->is_inside_repeat);
}

static bool is_outer(const census *counts, const census_node *node)
{
    return node->depth <= 2 || is_candidate(counts, node);
}

static bool has_row_name(const census *counts, const census_node *node, const census_node *row)
{
    return text_equals(path_local_name(counts->kind, node->name),
                       path_local_name(counts->kind, row->name));
}

/* Whether elements outside the rows look like records, rather than like the file's header. */
static bool is_other_record(const census *counts, const census_node *node, const census_node *row)
{
    if (node->rows > 0 || node->holds_rows || node->is_inside_row || node->is_inside_repeat)
        return false;
    const bool is_sibling = counts->nodes.items[node->parent].holds_rows || node->depth == 1;
    const bool is_sizeable = node->bytes >= row->bytes / 10;
    if (counts->kind == TREE_JSON)
        return node->is_item && node->objects > 0 && node->bytes > 0 && (is_sibling || is_sizeable);
    if (is_sibling)
        return node->repeats || node->first_offset > row->first_offset;
    return (node->repeats && is_sizeable) || has_row_name(counts, node, row);
}

/* A single element before the first row is a record if most of its fields are the rows' too. */
static bool mark_lookalikes(census *counts, uint32_t row)
{
    census_node *nodes = counts->nodes.items;
    uint32_t *shared = calloc(counts->nodes.count, sizeof *shared);
    if (shared == NULL)
        return false;
    for (size_t i = 1; i < counts->nodes.count; i++) {
        census_node *holder = &nodes[nodes[i].parent];
        if (holder->depth == nodes[row].depth && holder->parent == nodes[row].parent &&
            holder->rows == 0 &&
            name_table_find(&counts->children, row, nodes[i].name) != NAME_NOT_FOUND)
            holder->is_passed_over |= ++shared[nodes[i].parent] * 2 >= holder->child_kinds;
    }
    free(shared);
    return true;
}

static bool mark_passed_over(census *counts)
{
    const uint32_t row = list_largest(counts, is_row).nodes[0];
    counts->first_row_offset = counts->nodes.items[row].first_offset;
    if (row != NO_NODE && counts->kind == TREE_XML && !mark_lookalikes(counts, row))
        return false;
    for (uint32_t i = 1; i < counts->nodes.count; i++) {
        census_node *node = &counts->nodes.items[i];
        node->is_passed_over |= is_other_record(counts, node, &counts->nodes.items[row]);
        if ((node->is_passed_over || node->holds_rows) &&
            !name_table_set(&counts->outer_names, 0, node->name, i))
            return false;
    }
    return true;
}

/* Whether a later file would give nothing although it is not empty. */
static bool has_all_but_rows(const census *counts)
{
    if (!counts->is_followed || !counts->head_is_whole || list_largest(counts, is_row).count > 0)
        return false;
    for (size_t i = 1; i < counts->nodes.count; i++)
        if (counts->nodes.items[i].state == 0)
            return true;
    return false;
}

#define HOW_TO_READ_MORE "(name them in rows, joined by \"|\", to read them too)"

static bool warn_of_passed_over(census *counts, rowmill_opening *opening, byte_buffer *text)
{
    if (!mark_passed_over(counts))
        return false;
    const shortlist list = list_largest(counts, is_passed_over);
    if (!append_list(counts, &list, text))
        return false;
    if (list.count > 0)
        rowmill_opening_warn(opening, "rows are %s; passed over %s " HOW_TO_READ_MORE,
                             row_path_source(counts->rows), text->data);
    else if (has_all_but_rows(counts))
        rowmill_opening_warn(opening,
                             "rows are %s, as in the first file, but this one has only other "
                             "fields (set rows to read those)",
                             row_path_source(counts->rows));
    return true;
}

static bool warn_of_several_paths(census *counts, rowmill_opening *opening, byte_buffer *text)
{
    const census_node *nodes = counts->nodes.items;
    const shortlist list = list_largest(counts, is_row);
    bool is_ambiguous = false;
    for (uint32_t i = 1; i < counts->nodes.count; i++)
        if (nodes[i].rows > 0 && !name_table_set(&counts->row_names, 0, nodes[i].name, i))
            return false;
    for (size_t i = 0; i < list.count; i++)
        for (size_t j = 0; j < i; j++)
            is_ambiguous |= nodes[list.nodes[i]].parent != nodes[list.nodes[j]].parent &&
                            has_row_name(counts, &nodes[list.nodes[i]], &nodes[list.nodes[j]]);
    if (!is_ambiguous || !row_path_floats(counts->rows))
        return true;
    if (!append_list(counts, &list, text))
        return false;
    rowmill_opening_warn(opening,
                         "rows \"%s\" matched %zu paths: %s (give a path to read just one)",
                         row_path_source(counts->rows), list.count, text->data);
    return true;
}

static bool offer_candidates(const census *counts, rowmill_opening *opening, byte_buffer *path)
{
    const shortlist list = list_largest(counts, is_candidate);
    rowmill_opening_describe(opening, "rows", row_path_source(counts->rows));
    for (size_t i = 0; i < list.count; i++) {
        const census_node *node = &counts->nodes.items[list.nodes[i]];
        path->size = 0;
        if (!census_append_path(counts, list.nodes[i], path))
            return false;
        rowmill_opening_offer_rows(opening, path->data, node->bytes > 0 ? node->count : 0);
    }
    return true;
}

bool census_advise(census *counts, rowmill_opening *opening)
{
    byte_buffer text = {0};
    const bool ok = (counts->is_given ? warn_of_several_paths(counts, opening, &text)
                                      : warn_of_passed_over(counts, opening, &text)) &&
                    (!counts->inspecting || offer_candidates(counts, opening, &text));
    buffer_free(&text);
    return ok;
}

static void warn_of_name(const census *counts, rowmill_sink *sink, rowmill_text name)
{
    rowmill_sink_warn(sink, "rows are %s; passed over \"%.*s\" " HOW_TO_READ_MORE,
                      row_path_source(counts->rows), TEXT_ARGS(name));
}

void census_pass_over(const census *counts, rowmill_sink *sink, rowmill_text name, int64_t offset)
{
    if (counts->is_given || offset < (int64_t)counts->end_offset)
        return;
    const char *rows = row_path_source(counts->rows);
    const uint32_t known = name_table_find(&counts->outer_names, 0, name);
    if (known != NAME_NOT_FOUND && (!counts->nodes.items[known].holds_rows || counts->is_followed))
        return;
    if (known == NAME_NOT_FOUND)
        warn_of_name(counts, sink, name);
    else if (name.size == 0)
        rowmill_sink_warn(sink,
                          "rows are %s, but the top-level array has further items (pass rows=\"/\" "
                          "to read their other fields too)",
                          rows);
    else
        rowmill_sink_warn(
            sink,
            "rows are %s, but \"%.*s\", which holds them, repeats further on (name it "
            "in rows to read its other fields too)",
            rows, TEXT_ARGS(name));
}

void census_pass_over_many(const census *counts, rowmill_sink *sink, rowmill_text name,
                           bool is_item, int64_t offset)
{
    const bool is_header = offset < (int64_t)counts->first_row_offset &&
                           counts->first_row_offset < counts->head_size / 2;
    const uint32_t known = name_table_find(&counts->outer_names, 0, name);
    if (is_item && (known == NAME_NOT_FOUND || !counts->nodes.items[known].is_passed_over))
        warn_of_name(counts, sink, name);
    else if (!is_item && !is_header)
        rowmill_sink_warn(sink,
                          "rows are %s; passed over an object with many members, such as \"%.*s\" "
                          "(a path in rows that ends in /* reads them)",
                          row_path_source(counts->rows), TEXT_ARGS(name));
}

void census_check_row_path(const census *counts, rowmill_sink *sink, const rowmill_text *names,
                           size_t depth)
{
    if (!row_path_floats(counts->rows))
        return;
    uint32_t node = DOCUMENT_NODE;
    for (size_t i = 0; i < depth && node != NAME_NOT_FOUND; i++)
        node = name_table_find(&counts->children, node, names[i]);
    if ((node != NAME_NOT_FOUND && counts->nodes.items[node].rows > 0) ||
        name_table_find(&counts->row_names, 0, names[depth - 1]) == NAME_NOT_FOUND)
        return;
    rowmill_sink_warn(sink,
                      "rows \"%s\" matched a further path, inside \"%.*s\" (give a path to read "
                      "just one)",
                      row_path_source(counts->rows), TEXT_ARGS(names[depth > 1 ? depth - 2 : 0]));
}

/* The name in the head that the path's last one is a slip for, or empty. */
static rowmill_text find_near_name(const census *counts)
{
    const rowmill_text wanted = row_path_last_name(counts->rows);
    rowmill_text nearest = TEXT("");
    size_t least = wanted.size / 3 + 1;
    for (size_t i = 1; i < counts->nodes.count; i++) {
        const rowmill_text name = path_local_name(counts->kind, counts->nodes.items[i].name);
        if (text_equals(name, wanted))
            return TEXT("");
        const size_t distance = text_distance(wanted, name);
        if (distance < least) {
            least = distance;
            nearest = name;
        }
    }
    return nearest;
}

rowmill_status census_explain_no_rows(const census *counts, rowmill_error *error)
{
    if (!counts->is_given || counts->nodes.count == 1 || list_largest(counts, is_row).count > 0)
        return ROWMILL_OK;
    const rowmill_text near = find_near_name(counts);
    const shortlist list = list_largest(counts, is_outer);
    byte_buffer advice = {0};
    rowmill_status status = census_has_parent_of_rows(counts) ? ROWMILL_OK : ROWMILL_PLAN_ERROR;
    if ((near.size == 0 || buffer_print(&advice, "did you mean \"%.*s\"? ", TEXT_ARGS(near))) &&
        buffer_print(&advice, "candidates: ") && append_list(counts, &list, &advice))
        rowmill_error_set(error, status, "rows \"%s\" matches nothing; %s",
                          row_path_source(counts->rows), advice.data);
    else
        status = error_out_of_memory(error);
    buffer_free(&advice);
    return status;
}

#include "adapter/row_detection/explain_rows.h"

#include <stdio.h>

#include "adapter/row_detection/detector_state.h"
#include "base/error.h"

enum { MAX_LISTED = 12 };

typedef struct {
    uint32_t nodes[MAX_LISTED];
    size_t count;
    bool has_more;
} shortlist;

typedef bool node_test(const row_detector *detector, const path_node *node);

/* Lists the nodes that pass the test and cover the most bytes, largest first. */
static shortlist list_largest(const row_detector *detector, node_test *passes)
{
    const path_node *nodes = detector->tree.nodes.items;
    shortlist list = {0};
    for (uint32_t i = 1; i < detector->tree.nodes.count; i++) {
        if (!passes(detector, &nodes[i]))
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

static bool append_list(const row_detector *detector, const shortlist *list, byte_buffer *text)
{
    for (size_t i = 0; i < list->count; i++)
        if ((i > 0 && !buffer_print(text, ", ")) ||
            !path_tree_append_path(&detector->tree, list->nodes[i], text))
            return false;
    return !list->has_more || buffer_print(text, " and more");
}

static bool is_row(const row_detector *detector, const path_node *node)
{
    (void)detector;
    return node->rows > 0;
}

/* Whether a node is worth suggesting as a value for `rows`. */
static bool is_candidate(const row_detector *detector, const path_node *node)
{
    if (node->rows > 0)
        return true;
    if (detector->tree.kind == TREE_JSON)
        return node->depth == 1
                   ? node->repeats
                   : node->is_item && node->objects > 0 && (node->bytes > 0 || node->depth == 2);
    return node->repeats || (node->depth == 2 && !node->is_inside_repeat);
}

static bool is_outer(const row_detector *detector, const path_node *node)
{
    return node->depth <= 2 || is_candidate(detector, node);
}

static bool has_row_name(const row_detector *detector, const path_node *node, const path_node *row)
{
    return text_equals(path_local_name(detector->tree.kind, node->name),
                       path_local_name(detector->tree.kind, row->name));
}

/* Warns if a bare name in `rows` matches under different parents, which may mix unrelated
 * records. */
static bool warn_of_several_paths(row_detector *detector, rowmill_opening *opening,
                                  byte_buffer *text)
{
    const path_node *nodes = detector->tree.nodes.items;
    const shortlist list = list_largest(detector, is_row);
    bool is_ambiguous = false;
    for (uint32_t i = 1; i < detector->tree.nodes.count; i++)
        if (nodes[i].rows > 0 && !name_table_set(&detector->row_names, 0, nodes[i].name, i))
            return false;
    for (size_t i = 0; i < list.count; i++)
        for (size_t j = 0; j < i; j++)
            is_ambiguous |= nodes[list.nodes[i]].parent != nodes[list.nodes[j]].parent &&
                            has_row_name(detector, &nodes[list.nodes[i]], &nodes[list.nodes[j]]);
    if (!is_ambiguous || !row_path_floats(detector->rows))
        return true;
    if (!append_list(detector, &list, text))
        return false;
    rowmill_opening_warn(opening,
                         "rows \"%s\" matched %zu paths: %s (give a path to read just one)",
                         row_path_source(detector->rows), list.count, text->data);
    return true;
}

/* Returns the path to show to users, which for several files is the one that they share. */
static const char *shown_path(const row_detector *detector)
{
    return detector->shared_path != NULL ? detector->shared_path : row_path_source(detector->rows);
}

/* The share is rounded down, so that 1 means all. It is printed from integers, because the locale
 * decides how a float is printed. */
static bool offer_share(const row_detector *detector, rowmill_opening *opening, const char *path,
                        const path_node *node)
{
    const size_t total = detector->tree.nodes.items[DOCUMENT_NODE].values;
    const size_t millionths = total > 0 ? (size_t)((uint64_t)node->values * 1000000 / total) : 0;
    char share[48];
    (void)snprintf(share, sizeof share, "%zu.%06zu", millionths / 1000000, millionths % 1000000);
    return rowmill_options_put(opening->findings, "shares", path, share) == ROWMILL_OK;
}

static bool offer_candidates(const row_detector *detector, rowmill_opening *opening,
                             byte_buffer *path)
{
    const shortlist list = list_largest(detector, is_candidate);
    rowmill_opening_describe(opening, "rows", shown_path(detector));
    for (size_t i = 0; i < list.count; i++) {
        const path_node *node = &detector->tree.nodes.items[list.nodes[i]];
        path->size = 0;
        if (!path_tree_append_path(&detector->tree, list.nodes[i], path) ||
            !offer_share(detector, opening, path->data, node))
            return false;
        rowmill_opening_offer_rows(opening, path->data, node->bytes > 0 ? node->count : 0);
    }
    return true;
}

bool row_detector_report_choice(row_detector *detector, rowmill_opening *opening)
{
    opening->rows = shown_path(detector);
    opening->left_out_cure = "tables keeps all values; context adds one to each row; rows chooses "
                             "other records, or several kinds joined by \"|\"";
    byte_buffer text = {0};
    const bool ok =
        (detector->origin != ROWS_FROM_OPTION || warn_of_several_paths(detector, opening, &text)) &&
        (!detector->inspecting || offer_candidates(detector, opening, &text));
    buffer_free(&text);
    return ok;
}

void row_detector_check_row_path(const row_detector *detector, rowmill_sink *sink,
                                 const rowmill_text *names, size_t depth)
{
    if (!row_path_floats(detector->rows))
        return;
    uint32_t node = DOCUMENT_NODE;
    for (size_t i = 0; i < depth && node != NAME_NOT_FOUND; i++)
        node = name_table_find(&detector->tree.children, node, names[i]);
    if ((node != NAME_NOT_FOUND && detector->tree.nodes.items[node].rows > 0) ||
        name_table_find(&detector->row_names, 0, names[depth - 1]) == NAME_NOT_FOUND)
        return;
    rowmill_sink_warn(sink,
                      "rows \"%s\" matched a further path, inside \"%.*s\" (give a path to read "
                      "just one)",
                      row_path_source(detector->rows), TEXT_ARGS(names[depth > 1 ? depth - 2 : 0]));
}

/* Returns the name in the head of which the path's last name seems to be a misspelling, or empty
 * text. */
static rowmill_text find_near_name(const row_detector *detector)
{
    const rowmill_text wanted = row_path_last_name(detector->rows);
    rowmill_text nearest = TEXT("");
    size_t least = wanted.size / 3 + 1;
    for (size_t i = 1; i < detector->tree.nodes.count; i++) {
        const rowmill_text name =
            path_local_name(detector->tree.kind, detector->tree.nodes.items[i].name);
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

/* Whether an element of the head would be the parent of rows, if it had the right child. */
static bool has_parent_of_rows(const row_detector *detector)
{
    for (size_t i = 1; i < detector->tree.nodes.count; i++)
        if (row_path_is_parent(detector->rows, detector->tree.nodes.items[i].state))
            return true;
    return false;
}

rowmill_status row_detector_explain_no_rows(const row_detector *detector, rowmill_error *error)
{
    if (detector->origin != ROWS_FROM_OPTION || detector->tree.nodes.count == 1 ||
        list_largest(detector, is_row).count > 0)
        return ROWMILL_OK;
    const rowmill_text near = find_near_name(detector);
    const shortlist list = list_largest(detector, is_outer);
    byte_buffer hint = {0};
    /* If the parent of the rows exists, the file may just have no rows, which is not an error. */
    rowmill_status status = has_parent_of_rows(detector) ? ROWMILL_OK : ROWMILL_PLAN_ERROR;
    if ((near.size == 0 || buffer_print(&hint, "did you mean \"%.*s\"? ", TEXT_ARGS(near))) &&
        buffer_print(&hint, "candidates: ") && append_list(detector, &list, &hint))
        rowmill_error_set(error, status, "rows \"%s\" matches nothing; %s",
                          row_path_source(detector->rows), hint.data);
    else
        status = error_out_of_memory(error);
    buffer_free(&hint);
    return status;
}

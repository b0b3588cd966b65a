/* A wrong choice of rows would lose data silently, so the detector warns of anything outside the
 * rows that looks like records. A file's header, such as a title or a date, gives no warning. The
 * head is checked once when the file is opened, and the parsers report what first appears after
 * it. */
#include "adapter/row_detection/warnings.h"

#include <stdlib.h>

#include "adapter/row_detection/path_tree.h"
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
    const path_node *nodes = detector->nodes.items;
    shortlist list = {0};
    for (uint32_t i = 1; i < detector->nodes.count; i++) {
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
            !row_detector_append_path(detector, list->nodes[i], text))
            return false;
    return !list->has_more || buffer_print(text, " and more");
}

static bool is_row(const row_detector *detector, const path_node *node)
{
    (void)detector;
    return node->rows > 0;
}

static bool is_passed_over(const row_detector *detector, const path_node *node)
{
    (void)detector;
    return node->is_passed_over;
}

/* Whether a node is worth suggesting as a value for `rows`. */
static bool is_candidate(const row_detector *detector, const path_node *node)
{
    if (node->rows > 0 || node->is_passed_over)
        return true;
    if (detector->kind == TREE_JSON)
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
    return text_equals(path_local_name(detector->kind, node->name),
                       path_local_name(detector->kind, row->name));
}

/* Whether elements outside the rows look like records, rather than like the file's header. */
static bool is_other_record(const row_detector *detector, const path_node *node,
                            const path_node *row)
{
    if (node->rows > 0 || node->holds_rows || node->is_inside_row || node->is_inside_repeat)
        return false;
    const bool is_sibling = detector->nodes.items[node->parent].holds_rows || node->depth == 1;
    const bool is_sizeable = node->bytes >= row->bytes / 10;
    if (detector->kind == TREE_JSON)
        return node->is_item && node->objects > 0 && node->bytes > 0 && (is_sibling || is_sizeable);
    if (is_sibling)
        return node->repeats || node->first_offset > row->first_offset;
    return (node->repeats && is_sizeable) || has_row_name(detector, node, row);
}

/* Marks siblings of the rows as records if at least half of their fields are also fields of the
 * rows. This catches a single record before the first row, which would otherwise pass for a
 * header. */
static bool mark_lookalikes(row_detector *detector, uint32_t row)
{
    path_node *nodes = detector->nodes.items;
    uint32_t *shared = calloc(detector->nodes.count, sizeof *shared);
    if (shared == NULL)
        return false;
    for (size_t i = 1; i < detector->nodes.count; i++) {
        path_node *holder = &nodes[nodes[i].parent];
        if (holder->depth == nodes[row].depth && holder->parent == nodes[row].parent &&
            holder->rows == 0 &&
            name_table_find(&detector->children, row, nodes[i].name) != NAME_NOT_FOUND)
            holder->is_passed_over |= ++shared[nodes[i].parent] * 2 >= holder->child_count;
    }
    free(shared);
    return true;
}

static bool mark_passed_over(row_detector *detector)
{
    const uint32_t row = list_largest(detector, is_row).nodes[0];
    detector->first_row_offset = detector->nodes.items[row].first_offset;
    if (row != NO_NODE && detector->kind == TREE_XML && !mark_lookalikes(detector, row))
        return false;
    for (uint32_t i = 1; i < detector->nodes.count; i++) {
        path_node *node = &detector->nodes.items[i];
        node->is_passed_over |= is_other_record(detector, node, &detector->nodes.items[row]);
        if ((node->is_passed_over || node->holds_rows) &&
            !name_table_set(&detector->outer_names, 0, node->name, i))
            return false;
    }
    return true;
}

/* Whether a file that follows the first file's path has no rows there, although it has other
 * content. */
static bool has_only_other_fields(const row_detector *detector)
{
    if (detector->origin != ROWS_FROM_FIRST_FILE || !detector->head_is_whole ||
        list_largest(detector, is_row).count > 0)
        return false;
    for (size_t i = 1; i < detector->nodes.count; i++)
        if (detector->nodes.items[i].state == 0)
            return true;
    return false;
}

#define HOW_TO_READ_MORE "(name them in rows, joined by \"|\", to read them too)"

static bool warn_of_passed_over(row_detector *detector, rowmill_opening *opening, byte_buffer *text)
{
    if (!mark_passed_over(detector))
        return false;
    const shortlist list = list_largest(detector, is_passed_over);
    if (!append_list(detector, &list, text))
        return false;
    if (list.count > 0)
        rowmill_opening_warn(opening, "rows are %s; passed over %s " HOW_TO_READ_MORE,
                             row_path_source(detector->rows), text->data);
    else if (has_only_other_fields(detector))
        rowmill_opening_warn(opening,
                             "rows are %s, as in the first file, but this one has only other "
                             "fields (set rows to read those)",
                             row_path_source(detector->rows));
    return true;
}

/* Warns if a bare name in `rows` matches under different parents, which may mix unrelated
 * records. */
static bool warn_of_several_paths(row_detector *detector, rowmill_opening *opening,
                                  byte_buffer *text)
{
    const path_node *nodes = detector->nodes.items;
    const shortlist list = list_largest(detector, is_row);
    bool is_ambiguous = false;
    for (uint32_t i = 1; i < detector->nodes.count; i++)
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

static bool offer_candidates(const row_detector *detector, rowmill_opening *opening,
                             byte_buffer *path)
{
    const shortlist list = list_largest(detector, is_candidate);
    rowmill_opening_describe(opening, "rows", row_path_source(detector->rows));
    for (size_t i = 0; i < list.count; i++) {
        const path_node *node = &detector->nodes.items[list.nodes[i]];
        path->size = 0;
        if (!row_detector_append_path(detector, list.nodes[i], path))
            return false;
        rowmill_opening_offer_rows(opening, path->data, node->bytes > 0 ? node->count : 0);
    }
    return true;
}

bool row_detector_report_choice(row_detector *detector, rowmill_opening *opening)
{
    byte_buffer text = {0};
    const bool ok =
        (detector->origin == ROWS_FROM_OPTION ? warn_of_several_paths(detector, opening, &text)
                                              : warn_of_passed_over(detector, opening, &text)) &&
        (!detector->inspecting || offer_candidates(detector, opening, &text));
    buffer_free(&text);
    return ok;
}

static void warn_of_name(const row_detector *detector, rowmill_sink *sink, rowmill_text name)
{
    rowmill_sink_warn(sink, "rows are %s; passed over \"%.*s\" " HOW_TO_READ_MORE,
                      row_path_source(detector->rows), TEXT_ARGS(name));
}

void row_detector_warn_of_new_record(const row_detector *detector, rowmill_sink *sink,
                                     rowmill_text name, int64_t offset)
{
    if (detector->origin == ROWS_FROM_OPTION || offset < (int64_t)detector->end_offset)
        return;
    const char *rows = row_path_source(detector->rows);
    const uint32_t known = name_table_find(&detector->outer_names, 0, name);
    if (known != NAME_NOT_FOUND &&
        (!detector->nodes.items[known].holds_rows || detector->origin == ROWS_FROM_FIRST_FILE))
        return;
    if (known == NAME_NOT_FOUND)
        warn_of_name(detector, sink, name);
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

void row_detector_warn_of_many_items(const row_detector *detector, rowmill_sink *sink,
                                     rowmill_text name, bool is_item, int64_t offset)
{
    const bool is_header = offset < (int64_t)detector->first_row_offset &&
                           detector->first_row_offset < detector->head_size / 2;
    const uint32_t known = name_table_find(&detector->outer_names, 0, name);
    if (is_item && (known == NAME_NOT_FOUND || !detector->nodes.items[known].is_passed_over))
        warn_of_name(detector, sink, name);
    else if (!is_item && !is_header)
        rowmill_sink_warn(sink,
                          "rows are %s; passed over an object with many members, such as \"%.*s\" "
                          "(a path in rows that ends in /* reads them)",
                          row_path_source(detector->rows), TEXT_ARGS(name));
}

void row_detector_check_row_path(const row_detector *detector, rowmill_sink *sink,
                                 const rowmill_text *names, size_t depth)
{
    if (!row_path_floats(detector->rows))
        return;
    uint32_t node = DOCUMENT_NODE;
    for (size_t i = 0; i < depth && node != NAME_NOT_FOUND; i++)
        node = name_table_find(&detector->children, node, names[i]);
    if ((node != NAME_NOT_FOUND && detector->nodes.items[node].rows > 0) ||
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
    for (size_t i = 1; i < detector->nodes.count; i++) {
        const rowmill_text name = path_local_name(detector->kind, detector->nodes.items[i].name);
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

rowmill_status row_detector_explain_no_rows(const row_detector *detector, rowmill_error *error)
{
    if (detector->origin != ROWS_FROM_OPTION || detector->nodes.count == 1 ||
        list_largest(detector, is_row).count > 0)
        return ROWMILL_OK;
    const rowmill_text near = find_near_name(detector);
    const shortlist list = list_largest(detector, is_outer);
    byte_buffer hint = {0};
    /* If the parent of the rows exists, the file may just have no rows, which is not an error. */
    rowmill_status status =
        row_detector_has_parent_of_rows(detector) ? ROWMILL_OK : ROWMILL_PLAN_ERROR;
    if ((near.size == 0 || buffer_print(&hint, "did you mean \"%.*s\"? ", TEXT_ARGS(near))) &&
        buffer_print(&hint, "candidates: ") && append_list(detector, &list, &hint))
        rowmill_error_set(error, status, "rows \"%s\" matches nothing; %s",
                          row_path_source(detector->rows), hint.data);
    else
        status = error_out_of_memory(error);
    buffer_free(&hint);
    return status;
}

/* Makes a row detector and builds its tree of paths from the elements that an adapter reports. */
#include "adapter/row_detection/row_detector.h"

#include <assert.h>
#include <stdlib.h>

#include "adapter/row_detection/choose_rows.h"
#include "adapter/row_detection/detector_state.h"
#include "base/error.h"

/* Deeper elements get no node, and their values count for their ancestors. */
enum { MAX_COUNTED_DEPTH = 48 };

/* Compiles `rows`, which may be NULL, and opens the document node. */
static rowmill_status start_at_document(row_detector *detector, const char *rows,
                                        rowmill_error *error)
{
    row_state start = 0;
    if (rows != NULL) {
        const rowmill_status status =
            row_path_compile("rows", text_of(rows), detector->tree.kind, &detector->rows, error);
        if (status != ROWMILL_OK)
            return status;
        start = row_path_start(detector->rows);
    }
    if (!path_tree_init(&detector->tree) || !ARRAY_RESERVE(&detector->open, MAX_COUNTED_DEPTH) ||
        !ARRAY_PUSH(&detector->open, (path_frame){.state = start}))
        return error_out_of_memory(error);
    detector->tree.nodes.items[DOCUMENT_NODE].state = start;
    return ROWMILL_OK;
}

/* Finds where the path of the rows comes from, and starts to follow it if it is known. */
static rowmill_status find_origin(row_detector *detector, const rowmill_opening *opening,
                                  const row_detector *first, rowmill_error *error)
{
    const char *option = rowmill_options_get(opening->options, "rows");
    row_sample *sample = opening->row_sample;
    if (option != NULL) {
        detector->origin = ROWS_FROM_OPTION;
        return start_at_document(detector, option, error);
    }
    if (sample == NULL ? first == NULL : sample->path.size == 0) {
        detector->origin = ROWS_DETECTED;
        detector->sample = sample;
        return start_at_document(detector, NULL, error);
    }
    detector->origin = ROWS_SHARED;
    detector->shared_path =
        text_copy(sample != NULL ? buffer_text(&sample->path) : text_of(first->shared_path));
    if (detector->shared_path == NULL)
        return error_out_of_memory(error);
    return start_at_document(detector, detector->shared_path, error);
}

rowmill_status row_detector_new(const rowmill_opening *opening, tree_kind kind,
                                const row_detector *first, row_detector **out, rowmill_error *error)
{
    row_detector *detector = malloc(sizeof *detector);
    *out = NULL;
    if (detector == NULL)
        return error_out_of_memory(error);
    *detector = (row_detector){.tree = {.kind = kind},
                               .inspecting = opening->inspecting,
                               .head_size = opening->head.size,
                               .head_is_whole = opening->head_is_whole};
    const rowmill_status status = find_origin(detector, opening, first, error);
    if (status != ROWMILL_OK) {
        row_detector_free(detector);
        return status;
    }
    *out = detector;
    return ROWMILL_OK;
}

void row_detector_free(row_detector *detector)
{
    if (detector == NULL)
        return;
    row_path_free(detector->rows);
    path_tree_free(&detector->tree);
    free(detector->shared_path);
    free(detector->open.items);
    name_table_free(&detector->row_names);
    free(detector);
}

/* Finds or adds the node for a child. Siblings mostly come in the same order as before, so a guess
 * usually saves hashing the name. */
static uint32_t find_child(row_detector *detector, const path_frame *parent, rowmill_text name)
{
    const uint32_t guess = detector->tree.nodes.items[parent->previous_child].next_seen;
    const path_node *guessed = &detector->tree.nodes.items[guess];
    if (guess != NO_NODE && guessed->parent == parent->node && text_equals(guessed->name, name))
        return guess;
    const uint32_t found = path_tree_child(&detector->tree, parent->node, name);
    detector->tree.nodes.items[parent->previous_child].next_seen = found;
    return found;
}

/* Whether the descendants of an element that has just started can matter. */
static bool needs_descendants(const row_detector *detector, const path_node *node, row_state state)
{
    if (row_detector_needs_values(detector))
        return true;
    if (detector->origin == ROWS_FROM_OPTION)
        return !row_state_is_row(state);
    /* The root may turn out to be empty. */
    if (detector->origin == ROWS_SHARED)
        return node->depth == 1 || row_state_may_hold_rows(state);
    return !node->repeats;
}

bool row_detector_enter(row_detector *detector, rowmill_text name, unsigned flags,
                        const attribute_lookup *attributes, size_t offset)
{
    assert(detector->open.count > 0);
    detector->latest_offset = offset;
    path_frame *parent = &detector->open.items[detector->open.count - 1];
    const bool has_room =
        detector->uncounted_depth == 0 && detector->open.count < MAX_COUNTED_DEPTH;
    const uint32_t index = has_room ? find_child(detector, parent, name) : NO_NODE;
    if (index == NO_NODE) {
        detector->uncounted_depth++;
        return row_detector_needs_values(detector);
    }
    path_node *node = &detector->tree.nodes.items[index];
    const uint32_t parent_count = detector->tree.nodes.items[parent->node].count;
    node->is_item |= (flags & ELEMENT_IS_ITEM) != 0;
    node->repeats |= (flags & ELEMENT_IS_IN_SEQUENCE) != 0;
    /* A duplicate key in a JSON object does not count as a repeat. */
    node->repeats |= node->parent_count == parent_count &&
                     (detector->tree.kind == TREE_XML || node->is_item || node->depth == 1);
    node->parent_count = parent_count;
    node->count++;
    node->objects += (flags & ELEMENT_IS_SCALAR) == 0;
    parent->previous_child = index;

    const row_state state =
        detector->rows != NULL ? row_detector_step(detector, node, parent->state, attributes) : 0;
    node->state |= state;
    node->rows += row_state_is_row(state);
    detector->open.items[detector->open.count++] = (path_frame){
        index, NO_NODE, offset, detector->tree.nodes.items[DOCUMENT_NODE].values, state};
    return needs_descendants(detector, node, state);
}

bool row_detector_needs_values(const row_detector *detector)
{
    return detector->inspecting || detector->sample != NULL;
}

/* Returns how many of the file's values one at this place stands for. A sample takes the rest of a
 * long file to be like the last quarter of its head, or else a header would count for too much. */
static size_t weight_of_value(const row_detector *detector)
{
    const size_t quarter = detector->head_size / 4 + 1;
    if (detector->sample == NULL || detector->head_is_whole ||
        detector->latest_offset < 3 * quarter)
        return 1;
    const int64_t rest = detector->sample->file_size - (int64_t)detector->head_size;
    return 1 + (size_t)MAX(rest, 0) / quarter;
}

void row_detector_count_values(row_detector *detector, size_t count)
{
    detector->tree.nodes.items[DOCUMENT_NODE].values += count * weight_of_value(detector);
}

/* Whether the element that has just ended at `node` makes further counting pointless. */
static bool decides_choice(const row_detector *detector, const path_node *node)
{
    const bool covers_most = node->bytes > detector->head_size / 2;
    /* A sample weighs the paths against each other, unless the roots are bound to be the rows. */
    if (detector->sample != NULL)
        return node->depth == 1 && node->repeats;
    /* Another root may follow an empty one. */
    if (node->rows > 0 && !row_path_floats(detector->rows))
        return !row_detector_has_empty_root(detector);
    if (detector->head_is_whole || !covers_most)
        return false;
    /* A repeat at a greater depth decides nothing, because one of its ancestors may yet repeat. */
    return detector->origin != ROWS_DETECTED ? node->rows > 0 : node->repeats && node->depth <= 2;
}

void row_detector_leave(row_detector *detector, size_t end_offset)
{
    if (detector->uncounted_depth > 0) {
        detector->uncounted_depth--;
        return;
    }
    if (detector->open.count == 1)
        return;
    const path_frame *frame = &detector->open.items[--detector->open.count];
    path_node *node = &detector->tree.nodes.items[frame->node];
    node->bytes += end_offset - frame->offset;
    node->values += detector->tree.nodes.items[DOCUMENT_NODE].values - frame->values_before;
    detector->has_seen_enough |= decides_choice(detector, node);
}

bool row_detector_has_seen_enough(const row_detector *detector)
{
    return detector->has_seen_enough && !detector->inspecting;
}

static void close_open_elements(row_detector *detector, size_t end_offset)
{
    detector->uncounted_depth = 0;
    detector->end_offset = end_offset;
    while (detector->open.count > 1) {
        const path_frame *frame = &detector->open.items[detector->open.count - 1];
        detector->tree.nodes.items[frame->node].is_unclosed = true;
        row_detector_leave(detector, MAX(end_offset, frame->offset));
    }
}

/* Returns the child of `parent` with this local name, or NO_NODE. */
static uint32_t find_local_child(const path_tree *tree, uint32_t parent, rowmill_text name)
{
    for (uint32_t i = parent + 1; i < tree->nodes.count; i++)
        if (tree->nodes.items[i].parent == parent &&
            text_equals(path_local_name(tree->kind, tree->nodes.items[i].name), name))
            return i;
    return NO_NODE;
}

/* An element that the XSD lets repeat counts as repeated, so that a file with one record has the
 * same rows as a file with many. */
static void mark_xsd_repeats(path_tree *tree, const rowmill_options *options)
{
    const char *path;
    for (size_t i = 0; rowmill_options_get_at(options, "xsd_repeats", i, NULL, &path); i++) {
        uint32_t node = DOCUMENT_NODE;
        while (*path++ == '/') {
            const rowmill_text name = {path, strcspn(path, "/")};
            node = find_local_child(tree, node, name);
            path += name.size;
            if (node == NO_NODE)
                break;
        }
        tree->nodes.items[node].repeats |= node != NO_NODE;
    }
}

rowmill_status row_detector_finish(row_detector *detector, rowmill_opening *opening,
                                   size_t end_offset, rowmill_error *error)
{
    if (detector->tree.out_of_memory)
        return error_out_of_memory(error);
    close_open_elements(detector, end_offset);
    mark_xsd_repeats(&detector->tree, opening->options);
    const rowmill_status status = row_detector_choose_rows(detector, error);
    if (status != ROWMILL_OK)
        return status;
    const bool ok = detector->sample != NULL
                        ? row_sample_add(detector->sample, &detector->tree, detector->head_size)
                        : row_detector_report_choice(detector, opening);
    detector->sample = NULL;
    return ok ? ROWMILL_OK : error_out_of_memory(error);
}

bool row_detector_chose_rows(const row_detector *detector)
{
    return detector->origin != ROWS_FROM_OPTION;
}

const row_path *row_detector_rows(const row_detector *detector)
{
    return detector->rows;
}

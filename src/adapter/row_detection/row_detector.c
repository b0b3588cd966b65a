/* Makes a row detector and builds its tree of paths from the elements that an adapter reports. */
#include "adapter/row_detection/row_detector.h"

#include <assert.h>
#include <stdlib.h>

#include "adapter/row_detection/choose_rows.h"
#include "adapter/row_detection/path_tree.h"
#include "base/error.h"

/* Elements beyond these limits are not counted, which bounds the memory for any input. */
enum { MAX_NODES = 1 << 16, MAX_COUNTED_DEPTH = 48 };

/* Compiles `rows`, which may be NULL, and opens the document node. */
static rowmill_status start_at_document(row_detector *detector, const char *rows,
                                        rowmill_error *error)
{
    row_state start = 0;
    if (rows != NULL) {
        const rowmill_status status =
            row_path_compile("rows", text_of(rows), detector->kind, &detector->rows, error);
        if (status != ROWMILL_OK)
            return status;
        start = row_path_start(detector->rows);
    }
    if (!ARRAY_PUSH(&detector->nodes, (path_node){.name = TEXT(""), .count = 1, .state = start}) ||
        !ARRAY_RESERVE(&detector->open, MAX_COUNTED_DEPTH) ||
        !ARRAY_PUSH(&detector->open, (path_frame){.state = start}))
        return error_out_of_memory(error);
    return ROWMILL_OK;
}

rowmill_status row_detector_new(const rowmill_opening *opening, tree_kind kind,
                                const row_detector *first, row_detector **out, rowmill_error *error)
{
    const char *rows = rowmill_options_get(opening->options, "rows");
    row_detector *detector = malloc(sizeof *detector);
    *out = NULL;
    if (detector == NULL)
        return error_out_of_memory(error);
    *detector = (row_detector){.kind = kind,
                               .origin = rows != NULL ? ROWS_FROM_OPTION : ROWS_DETECTED,
                               .inspecting = opening->inspecting,
                               .head_size = opening->head.size,
                               .head_is_whole = opening->head_is_whole};
    if (rows == NULL && first != NULL && first->rows_repeat)
        rows = row_path_source(first->rows);
    const rowmill_status status = start_at_document(detector, rows, error);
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
    free(detector->nodes.items);
    free(detector->open.items);
    name_table_free(&detector->children);
    name_table_free(&detector->outer_names);
    name_table_free(&detector->row_names);
    arena_free(&detector->names);
    free(detector);
}

static uint32_t add_node(row_detector *detector, uint32_t parent, rowmill_text name, size_t offset)
{
    const uint32_t index = (uint32_t)detector->nodes.count;
    if (index == MAX_NODES)
        return NO_NODE;
    const path_node node = {.name = arena_copy(&detector->names, name),
                            .parent = parent,
                            .depth = (uint32_t)detector->open.count,
                            .next_seen = index,
                            .first_offset = offset};
    if (node.name.data == NULL || !ARRAY_RESERVE(&detector->nodes, 1) ||
        !name_table_set(&detector->children, parent, node.name, index)) {
        detector->out_of_memory = true;
        return NO_NODE;
    }
    detector->nodes.items[detector->nodes.count++] = node;
    detector->nodes.items[parent].child_count++;
    return index;
}

/* Finds or adds the node for a child. Siblings mostly come in the same order as before, so a guess
 * usually saves hashing the name. */
static uint32_t find_child(row_detector *detector, const path_frame *parent, rowmill_text name,
                           size_t offset)
{
    const uint32_t guess = detector->nodes.items[parent->previous_child].next_seen;
    const path_node *guessed = &detector->nodes.items[guess];
    if (guess != NO_NODE && guessed->parent == parent->node && text_equals(guessed->name, name))
        return guess;
    uint32_t found = name_table_find(&detector->children, parent->node, name);
    if (found == NAME_NOT_FOUND)
        found = add_node(detector, parent->node, name, offset);
    detector->nodes.items[parent->previous_child].next_seen = found;
    return found;
}

bool row_detector_enter(row_detector *detector, rowmill_text name, unsigned flags,
                        const attribute_lookup *attributes, size_t offset)
{
    assert(detector->open.count > 0);
    path_frame *parent = &detector->open.items[detector->open.count - 1];
    const bool has_room =
        detector->uncounted_depth == 0 && detector->open.count < MAX_COUNTED_DEPTH;
    const uint32_t index = has_room ? find_child(detector, parent, name, offset) : NO_NODE;
    if (index == NO_NODE) {
        detector->uncounted_depth++;
        return false;
    }
    path_node *node = &detector->nodes.items[index];
    const uint32_t parent_count = detector->nodes.items[parent->node].count;
    node->is_item |= (flags & ELEMENT_IS_ITEM) != 0;
    /* A duplicate key in a JSON object does not count as a repeat. */
    node->repeats |= node->parent_count == parent_count &&
                     (detector->kind == TREE_XML || node->is_item || node->depth == 1);
    node->parent_count = parent_count;
    node->count++;
    node->objects += (flags & ELEMENT_IS_SCALAR) == 0;
    parent->previous_child = index;

    const row_state state =
        detector->rows != NULL ? row_detector_step(detector, node, parent->state, attributes) : 0;
    node->state |= state;
    node->rows += row_state_is_row(state);
    detector->open.items[detector->open.count++] = (path_frame){index, NO_NODE, offset, state};
    return detector->inspecting ||
           (detector->origin == ROWS_FROM_OPTION ? !row_state_is_row(state) : !node->repeats);
}

/* Whether the element that has just ended at `node` makes further counting pointless. */
static bool decides_choice(const row_detector *detector, const path_node *node)
{
    const bool covers_most = node->bytes > detector->head_size / 2;
    if (node->rows > 0 && !row_path_floats(detector->rows))
        return true;
    if (detector->head_is_whole || !covers_most)
        return false;
    /* A repeat at a greater depth decides nothing, because one of its ancestors may yet repeat. */
    return detector->origin == ROWS_FROM_OPTION ? node->rows > 0
                                                : node->repeats && node->depth <= 2;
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
    path_node *node = &detector->nodes.items[frame->node];
    node->bytes += end_offset - frame->offset;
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
        detector->nodes.items[frame->node].is_unclosed = true;
        row_detector_leave(detector, MAX(end_offset, frame->offset));
    }
}

rowmill_status row_detector_finish(row_detector *detector, rowmill_opening *opening,
                                   size_t end_offset, rowmill_error *error)
{
    if (detector->out_of_memory)
        return error_out_of_memory(error);
    close_open_elements(detector, end_offset);
    const rowmill_status status = row_detector_choose_rows(detector, error);
    if (status != ROWMILL_OK)
        return status;
    return row_detector_report_choice(detector, opening) ? ROWMILL_OK : error_out_of_memory(error);
}

bool row_detector_chose_rows(const row_detector *detector)
{
    return detector->origin != ROWS_FROM_OPTION;
}

const row_path *row_detector_rows(const row_detector *detector)
{
    return detector->rows;
}

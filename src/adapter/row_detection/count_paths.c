/* Counting the elements of the head by path. */
#include <stdlib.h>

#include "adapter/row_detection/path_tree.h"
#include "base/error.h"

enum { MAX_NODES = 1 << 16, MAX_COUNTED_DEPTH = 48 };

rowmill_status census_new(const rowmill_opening *opening, tree_kind kind, const census *first,
                          census **made, rowmill_error *error)
{
    const char *rows = rowmill_options_get(opening->options, "rows");
    census *counts = malloc(sizeof *counts);
    *made = NULL;
    if (counts == NULL)
        return error_out_of_memory(error);
    *counts = (census){.kind = kind,
                       .is_given = rows != NULL,
                       .inspecting = opening->inspecting,
                       .head_size = opening->head.size,
                       .head_is_whole = opening->head_is_whole};
    if (rows == NULL && first != NULL && first->is_certain)
        rows = row_path_source(first->rows);
    rowmill_status status = ROWMILL_OK;
    if (rows != NULL)
        status = row_path_compile("rows", text_of(rows), kind, &counts->rows, error);
    const row_state start = counts->rows != NULL ? row_path_start(counts->rows) : 0;
    if (status == ROWMILL_OK &&
        !(ARRAY_PUSH(&counts->nodes, (census_node){.name = TEXT(""), .count = 1, .state = start}) &&
          ARRAY_RESERVE(&counts->open, MAX_COUNTED_DEPTH) &&
          ARRAY_PUSH(&counts->open, (census_frame){.state = start})))
        status = error_out_of_memory(error);
    if (status == ROWMILL_OK)
        *made = counts;
    else
        census_free(counts);
    return status;
}

void census_free(census *counts)
{
    if (counts == NULL)
        return;
    row_path_free(counts->rows);
    free(counts->nodes.items);
    free(counts->open.items);
    name_table_free(&counts->children);
    name_table_free(&counts->outer_names);
    name_table_free(&counts->row_names);
    arena_free(&counts->names);
    free(counts);
}

static uint32_t add_node(census *counts, uint32_t parent, rowmill_text name, size_t offset)
{
    const uint32_t index = (uint32_t)counts->nodes.count;
    if (index == MAX_NODES)
        return NO_NODE;
    const census_node node = {.name = arena_copy(&counts->names, name),
                              .parent = parent,
                              .depth = (uint32_t)counts->open.count,
                              .next_seen = index,
                              .first_offset = offset};
    if (node.name.data == NULL || !ARRAY_RESERVE(&counts->nodes, 1) ||
        !name_table_set(&counts->children, parent, node.name, index)) {
        counts->out_of_memory = true;
        return NO_NODE;
    }
    counts->nodes.items[counts->nodes.count++] = node;
    counts->nodes.items[parent].child_kinds++;
    return index;
}

/* Siblings mostly come in the order they came before, which saves hashing the name. */
static uint32_t find_child(census *counts, const census_frame *parent, rowmill_text name,
                           size_t offset)
{
    const uint32_t guess = counts->nodes.items[parent->previous_child].next_seen;
    const census_node *guessed = &counts->nodes.items[guess];
    if (guess != NO_NODE && guessed->parent == parent->node && text_equals(guessed->name, name))
        return guess;
    uint32_t found = name_table_find(&counts->children, parent->node, name);
    if (found == NAME_NOT_FOUND)
        found = add_node(counts, parent->node, name, offset);
    counts->nodes.items[parent->previous_child].next_seen = found;
    return found;
}

row_state census_step(const census *counts, const census_node *node, row_state parent,
                      const attribute_lookup *attributes)
{
    if (counts->kind == TREE_JSON && node->depth == 1)
        return row_path_start(counts->rows);
    return row_state_is_row(parent) && node->depth > 1
               ? 0
               : row_path_step(counts->rows, parent, node->name, attributes);
}

bool census_enter(census *counts, rowmill_text name, unsigned flags,
                  const attribute_lookup *attributes, size_t offset)
{
    census_frame *parent = &counts->open.items[counts->open.count - 1];
    const bool has_room = counts->uncounted_depth == 0 && counts->open.count < MAX_COUNTED_DEPTH;
    const uint32_t index = has_room ? find_child(counts, parent, name, offset) : NO_NODE;
    if (index == NO_NODE) {
        counts->uncounted_depth++;
        return false;
    }
    census_node *node = &counts->nodes.items[index];
    const uint32_t parent_count = counts->nodes.items[parent->node].count;
    node->is_item |= (flags & CENSUS_ITEM) != 0;
    /* A JSON key that is given twice makes no records. */
    node->repeats |= node->parent_count == parent_count &&
                     (counts->kind == TREE_XML || node->is_item || node->depth == 1);
    node->parent_count = parent_count;
    node->count++;
    node->objects += (flags & CENSUS_SCALAR) == 0;
    parent->previous_child = index;

    const row_state state =
        counts->rows != NULL ? census_step(counts, node, parent->state, attributes) : 0;
    node->state |= state;
    node->rows += row_state_is_row(state);
    counts->open.items[counts->open.count++] = (census_frame){index, NO_NODE, offset, state};
    return counts->inspecting || (counts->is_given ? !row_state_is_row(state) : !node->repeats);
}

static bool settles_choice(const census *counts, const census_node *node)
{
    const bool covers_most = node->bytes > counts->head_size / 2;
    if (node->rows > 0 && !row_path_floats(counts->rows))
        return true;
    if (counts->head_is_whole || !covers_most)
        return false;
    /* Deeper down, an ancestor may yet turn out to repeat. */
    return counts->is_given ? node->rows > 0 : node->repeats && node->depth <= 2;
}

void census_leave(census *counts, size_t end_offset)
{
    if (counts->uncounted_depth > 0) {
        counts->uncounted_depth--;
        return;
    }
    if (counts->open.count == 1)
        return;
    const census_frame *frame = &counts->open.items[--counts->open.count];
    census_node *node = &counts->nodes.items[frame->node];
    node->bytes += end_offset - frame->offset;
    counts->is_settled |= settles_choice(counts, node);
}

bool census_is_settled(const census *counts)
{
    return counts->is_settled && !counts->inspecting;
}

void census_close_all(census *counts, size_t end_offset)
{
    counts->uncounted_depth = 0;
    counts->end_offset = end_offset;
    while (counts->open.count > 1) {
        const census_frame *frame = &counts->open.items[counts->open.count - 1];
        counts->nodes.items[frame->node].is_cut = true;
        census_leave(counts, MAX(end_offset, frame->offset));
    }
}

bool census_append_path(const census *counts, uint32_t node, byte_buffer *path)
{
    const census_node *last = &counts->nodes.items[node];
    const uint32_t top = counts->kind == TREE_JSON ? 2 : 1;
    if (last->depth < top)
        return buffer_append(path, "/", 1);
    return (last->depth == top || census_append_path(counts, last->parent, path)) &&
           path_append_step(path, counts->kind, last->name);
}

bool census_chose_rows(const census *counts)
{
    return !counts->is_given;
}

const row_path *census_rows(const census *counts)
{
    return counts->rows;
}

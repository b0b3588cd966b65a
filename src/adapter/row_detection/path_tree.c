#include "adapter/row_detection/path_tree.h"

#include <stdlib.h>

/* This bounds the memory for any input. */
enum { MAX_NODES = 1 << 16 };

bool path_tree_init(path_tree *tree)
{
    return ARRAY_PUSH(&tree->nodes, (path_node){.name = TEXT(""), .count = 1});
}

void path_tree_free(path_tree *tree)
{
    free(tree->nodes.items);
    name_table_free(&tree->children);
    arena_free(&tree->names);
}

uint32_t path_tree_child(path_tree *tree, uint32_t parent, rowmill_text name)
{
    const uint32_t found = name_table_find(&tree->children, parent, name);
    if (found != NAME_NOT_FOUND)
        return found;
    const uint32_t index = (uint32_t)tree->nodes.count;
    if (index == MAX_NODES)
        return NO_NODE;
    const path_node node = {.name = arena_copy(&tree->names, name),
                            .parent = parent,
                            .depth = tree->nodes.items[parent].depth + 1,
                            .next_seen = index};
    if (node.name.data == NULL || !ARRAY_RESERVE(&tree->nodes, 1) ||
        !name_table_set(&tree->children, parent, node.name, index)) {
        tree->out_of_memory = true;
        return NO_NODE;
    }
    tree->nodes.items[tree->nodes.count++] = node;
    tree->nodes.items[parent].child_count++;
    return index;
}

bool path_tree_append_path(const path_tree *tree, uint32_t node, byte_buffer *path)
{
    const path_node *last = &tree->nodes.items[node];
    const uint32_t top = tree->kind == TREE_JSON ? 2 : 1;
    if (last->depth < top)
        return buffer_print(path, tree->kind == TREE_JSON ? "/" : "/*");
    if (last->depth > top && !path_tree_append_path(tree, last->parent, path))
        return false;
    return last->name.data == NULL ? buffer_print(path, "/*")
                                   : path_append_step(path, tree->kind, last->name);
}

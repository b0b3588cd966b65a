/* The rows of several files are the first of these that applies:
 *
 *     1. the outermost repeated path that holds nearly all their values
 *     2. a child of the root that holds all of them, as in a batch that has only one record
 *     3. each file's root
 */
#include "adapter/row_detection/row_sample.h"

#include <assert.h>
#include <stdlib.h>

enum { NEARLY_ALL_PERCENT = 90 };

void row_sample_free(row_sample *sample)
{
    path_tree_free(&sample->tree);
    buffer_free(&sample->path);
}

/* Roots of different names share a node, so that their children can be the rows. */
static uint32_t find_root(path_tree *tree, rowmill_text name)
{
    if (tree->nodes.count == ROOT_NODE)
        return path_tree_child(tree, DOCUMENT_NODE, name);
    path_node *root = &tree->nodes.items[ROOT_NODE];
    if (root->name.data != NULL && !text_equals(root->name, name))
        root->name = (rowmill_text){0};
    return ROOT_NODE;
}

bool row_sample_add(row_sample *sample, const path_tree *head, size_t head_size)
{
    path_tree *tree = &sample->tree;
    if (tree->nodes.count == 0 && !path_tree_init(tree))
        return false;
    tree->kind = head->kind;
    sample->file_count++;
    sample->bytes += head_size;

    /* For each node of the head, this holds the index of the sample's node. */
    uint32_t *indexes = calloc(head->nodes.count, sizeof *indexes);
    if (indexes == NULL)
        return false;
    for (size_t i = ROOT_NODE; i < head->nodes.count; i++) {
        const path_node *added = &head->nodes.items[i];
        const rowmill_text name = path_local_name(head->kind, added->name);
        if (added->depth == 1)
            indexes[i] = find_root(tree, name);
        else if (indexes[added->parent] != NO_NODE)
            indexes[i] = path_tree_child(tree, indexes[added->parent], name);
        if (indexes[i] == NO_NODE)
            continue;
        path_node *sum = &tree->nodes.items[indexes[i]];
        sum->values += added->values;
        sum->objects += added->objects;
        sum->is_item |= added->is_item;
        sum->repeats |= added->repeats;
    }
    free(indexes);
    return !tree->out_of_memory;
}

bool row_sample_has_seen_enough(const row_sample *sample)
{
    return sample->tree.nodes.count > ROOT_NODE && sample->tree.nodes.items[ROOT_NODE].repeats;
}

/* A JSON array counts even with one item. An array around the root does not, because it often
 * wraps a single document. */
static bool is_repeated(const path_node *node)
{
    return node->repeats || (node->is_item && node->depth > 1);
}

static bool holds_all(const path_tree *tree, const path_node *node)
{
    return node->values == tree->nodes.items[ROOT_NODE].values;
}

static bool is_repeat_with_nearly_all(const path_tree *tree, const path_node *node)
{
    /* A list of scalars, such as a vector beside an id, is a field however long it is. */
    if (tree->kind == TREE_JSON && node->child_count == 0)
        return is_repeated(node) && holds_all(tree, node);
    return is_repeated(node) &&
           100 * node->values >= NEARLY_ALL_PERCENT * tree->nodes.items[ROOT_NODE].values;
}

static bool is_lone_record(const path_tree *tree, const path_node *node)
{
    return tree->kind == TREE_XML && node->depth == 2 &&
           tree->nodes.items[ROOT_NODE].child_count == 1 && holds_all(tree, node);
}

static bool is_any_repeat(const path_tree *tree, const path_node *node)
{
    (void)tree;
    return is_repeated(node);
}

/* Returns the node with the most values among those that pass. A parent comes first and has at
 * least as many values as its child, so the result is outermost. */
static uint32_t find_largest(const path_tree *tree,
                             bool (*passes)(const path_tree *tree, const path_node *node))
{
    const path_node *nodes = tree->nodes.items;
    uint32_t largest = NO_NODE;
    for (uint32_t i = ROOT_NODE; i < tree->nodes.count; i++)
        if (passes(tree, &nodes[i]) &&
            (largest == NO_NODE || nodes[i].values > nodes[largest].values))
            largest = i;
    return largest;
}

bool row_sample_choose(row_sample *sample, bool roots_fit)
{
    assert(sample->file_count > 0);
    const path_tree *tree = &sample->tree;
    uint32_t chosen = find_largest(tree, roots_fit ? is_repeat_with_nearly_all : is_any_repeat);
    if (chosen == NO_NODE)
        chosen = find_largest(tree, is_lone_record);
    if (chosen == NO_NODE && tree->nodes.count > ROOT_NODE)
        chosen = ROOT_NODE;
    return path_tree_append_path(tree, chosen, &sample->path);
}

#include "plan/saved/json_tree.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/escapes.h"

typedef struct {
    rowmill_text rest;
    int64_t line;
    arena *memory;
    rowmill_error *error;
} tree_parser;

static rowmill_status refuse(const tree_parser *parser, const char *cause)
{
    rowmill_error_set(parser->error, ROWMILL_PLAN_ERROR, "%s at line %" PRId64, cause,
                      parser->line);
    if (parser->error != NULL)
        parser->error->line = parser->line;
    return ROWMILL_PLAN_ERROR;
}

static bool take_word(rowmill_text *rest, const char *word)
{
    bool is_there = text_starts_with(*rest, text_of(word));
    text_take_text(rest, is_there ? strlen(word) : 0);
    return is_there;
}

/* Takes one byte, if it is among `choices`. */
static bool take_any(rowmill_text *rest, const char *choices)
{
    bool is_there = rest->size > 0 && *rest->data != '\0' && strchr(choices, *rest->data) != NULL;
    text_take_text(rest, is_there);
    return is_there;
}

static void skip_spaces(tree_parser *parser)
{
    while (take_any(&parser->rest, " \t\r\n"))
        parser->line += parser->rest.data[-1] == '\n';
}

static bool take_mark(tree_parser *parser, const char *mark)
{
    skip_spaces(parser);
    return take_word(&parser->rest, mark);
}

static bool take_digits(rowmill_text *rest)
{
    size_t before = rest->size;
    while (rest->size > 0 && is_digit(*rest->data))
        text_take_text(rest, 1);
    return rest->size < before;
}

static bool take_number(rowmill_text *rest)
{
    take_word(rest, "-");
    if ((!take_word(rest, "0") && !take_digits(rest)) ||
        (take_word(rest, ".") && !take_digits(rest)))
        return false;
    if (!take_any(rest, "eE"))
        return true;
    take_any(rest, "+-");
    return take_digits(rest);
}

static bool take_hex_digits(rowmill_text *rest, int count)
{
    while (count > 0 && take_any(rest, "0123456789abcdefABCDEF"))
        count--;
    return count == 0;
}

/* Takes a \u escape from D800 to DFFF whose second digit is among `second_digits`. */
static bool take_surrogate(rowmill_text *rest, const char *second_digits)
{
    rowmill_text after = *rest;
    if (!take_word(&after, "\\u") || !take_any(&after, "dD") || !take_any(&after, second_digits) ||
        !take_hex_digits(&after, 2))
        return false;
    *rest = after;
    return true;
}

/* Half of a surrogate pair is refused, because UTF-8 cannot hold it. */
static bool take_escape(rowmill_text *rest)
{
    if (take_surrogate(rest, "89abAB"))
        return take_surrogate(rest, "cdefCDEF");
    if (take_surrogate(rest, "cdefCDEF"))
        return false;
    if (take_word(rest, "\\u"))
        return take_hex_digits(rest, 4);
    return take_word(rest, "\\") && take_any(rest, "\"\\/bfnrt");
}

/* The opening quote has been taken. */
static rowmill_status parse_string(tree_parser *parser, rowmill_text *string)
{
    rowmill_text *rest = &parser->rest;
    const char *start = rest->data;
    while (!take_word(rest, "\"")) {
        if (rest->size == 0 || (unsigned char)*rest->data < ' ')
            return refuse(parser, "a string is not closed, or holds a control character");
        if (*rest->data != '\\')
            text_take_text(rest, 1);
        else if (!take_escape(rest))
            return refuse(parser, "a string has an invalid escape");
    }
    rowmill_text inside = text_between(start, rest->data - 1);
    if (text_find_invalid_utf8(inside) < inside.size)
        return refuse(parser, "a string is not UTF-8");
    char *decoded = arena_allocate(parser->memory, inside.size + 1);
    if (decoded == NULL)
        return error_out_of_memory(parser->error);
    *string = (rowmill_text){decoded, escapes_decode(inside, decoded)};
    decoded[string->size] = '\0';
    return ROWMILL_OK;
}

static rowmill_status parse_key(tree_parser *parser, rowmill_text *key)
{
    if (!take_mark(parser, "\""))
        return refuse(parser, "a name in double quotes is expected");
    rowmill_status status = parse_string(parser, key);
    if (status != ROWMILL_OK)
        return status;
    return take_mark(parser, ":") ? ROWMILL_OK : refuse(parser, "a colon is expected");
}

static rowmill_status parse_node(tree_parser *parser, int depth_left, json_node **parsed);

/* The opening bracket has been taken. */
static rowmill_status parse_children(tree_parser *parser, int depth_left, json_node *parent)
{
    bool is_object = parent->kind == NODE_OBJECT;
    for (json_node **link = &parent->first; !take_mark(parser, is_object ? "}" : "]");
         link = &(*link)->next) {
        if (parent->first != NULL && !take_mark(parser, ","))
            return refuse(parser, "a comma or a closing bracket is expected");
        rowmill_text key = TEXT("");
        rowmill_status status = is_object ? parse_key(parser, &key) : ROWMILL_OK;
        if (status != ROWMILL_OK)
            return status;
        status = parse_node(parser, depth_left - 1, link);
        if (status != ROWMILL_OK)
            return status;
        (*link)->key = key;
    }
    return ROWMILL_OK;
}

static rowmill_status parse_node(tree_parser *parser, int depth_left, json_node **parsed)
{
    if (depth_left < 0)
        return refuse(parser, "it nests too deeply");
    json_node *node = *parsed = arena_allocate(parser->memory, sizeof *node);
    if (node == NULL)
        return error_out_of_memory(parser->error);
    skip_spaces(parser);
    *node = (json_node){.kind = NODE_LITERAL, .line = parser->line};
    rowmill_text *rest = &parser->rest;
    const char *start = rest->data;
    rowmill_status status = ROWMILL_OK;
    if (take_any(rest, "[{")) {
        node->kind = *start == '[' ? NODE_ARRAY : NODE_OBJECT;
        status = parse_children(parser, depth_left, node);
    } else if (take_word(rest, "\"")) {
        node->kind = NODE_STRING;
        status = parse_string(parser, &node->string);
    } else if (!take_word(rest, "true") && !take_word(rest, "false") && !take_word(rest, "null")) {
        node->kind = NODE_NUMBER;
        status = take_number(rest) ? ROWMILL_OK : refuse(parser, "a JSON value is expected");
    }
    node->source = text_between(start, rest->data);
    return status;
}

rowmill_status json_tree_parse(rowmill_text text, int max_depth, arena *memory, json_node **root,
                               rowmill_error *error)
{
    tree_parser parser = {text, 1, memory, error};
    rowmill_status status = parse_node(&parser, max_depth, root);
    if (status != ROWMILL_OK)
        return status;
    skip_spaces(&parser);
    return parser.rest.size == 0 ? ROWMILL_OK : refuse(&parser, "more text follows the JSON");
}

const json_node *json_tree_member(const json_node *node, const char *key)
{
    if (node->kind != NODE_OBJECT)
        return NULL;
    const json_node *found = NULL;
    for (const json_node *member = node->first; member != NULL; member = member->next)
        if (text_equals(member->key, text_of(key)))
            found = member;
    return found;
}

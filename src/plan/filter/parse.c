/* A recursive descent parser. From the loosest binding to the tightest, the levels are:
 *
 *     OR,  AND,  NOT,  tests (= < IS IN BETWEEN LIKE REGEXP),  + -,  * /,  signs,  values
 *
 * A function that returns NULL has recorded an error in the parser, and only the first syntax error
 * is kept. The helpers that build nodes accept NULL and return it, so that callers need not check
 * every step. */
#include "plan/filter/parse.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/name_table.h"
#include "base/quoted.h"
#include "base/stack.h"
#include "plan/filter/cast.h"
#include "plan/filter/filter.h"
#include "plan/filter/lexer.h"
#include "plan/filter/tree.h"

/* This limits the recursion of the parser, and of all code that visits the tree. */
enum { MAX_NESTING = 200 };

typedef struct {
    filter *compiled;
    filter_token token; /* The next token, which has not been consumed. */
    const char *end;    /* Of the expression that is being parsed. */
    int depth;
    name_table names; /* Maps each column name to its index in compiled->inputs. */
    byte_buffer unquoted;
    rowmill_status status;
    rowmill_error *error;
} filter_parser;

typedef filter_node *(*parse_step)(filter_parser *parser);

static filter_node *parse_or(filter_parser *parser);

static size_t position_of(const filter_parser *parser)
{
    return (size_t)(parser->token.text.data - parser->compiled->expression.data);
}

static filter_token token_after(const filter_parser *parser)
{
    return filter_token_at(parser->token.text.data + parser->token.text.size, parser->end);
}

static bool take(filter_parser *parser, const char *word)
{
    bool is_there = filter_token_is(parser->token, word);
    if (is_there)
        parser->token = token_after(parser);
    return is_there;
}

static filter_node *fail_at(filter_parser *parser, size_t position, const char *reason)
{
    if (parser->status == ROWMILL_OK)
        parser->status = filter_refuse(parser->compiled, position, parser->error, "%s", reason);
    return NULL;
}

static filter_node *fail(filter_parser *parser, const char *reason)
{
    bool is_unclosed = parser->token.kind == TOKEN_UNCLOSED;
    return fail_at(parser, position_of(parser),
                   is_unclosed ? "this quote is never closed" : reason);
}

static filter_node *fail_out_of_memory(filter_parser *parser)
{
    parser->status = error_out_of_memory(parser->error);
    return NULL;
}

static filter_node *new_node(filter_parser *parser, node_kind kind, size_t position)
{
    filter_node *node = arena_allocate(&parser->compiled->allocator, sizeof *node);
    if (node == NULL)
        return fail_out_of_memory(parser);
    *node = (filter_node){.kind = (uint8_t)kind, .position = position};
    return node;
}

/* Adds `child` to `node` after the child `last`, or as the first child if that is NULL. Returns
 * `child`, or NULL if either node is NULL or the tree is too deep. */
static filter_node *add_child(filter_parser *parser, filter_node *node, filter_node *last,
                              filter_node *child)
{
    if (node == NULL || child == NULL)
        return NULL;
    if (child->height >= MAX_NESTING || !stack_holds_depth(child->height))
        return fail_at(parser, node->position, "the expression is nested too deeply");
    node->height = (uint8_t)MAX(node->height, child->height + 1);
    *(last == NULL ? &node->first : &last->next) = child;
    return child;
}

static filter_node *wrap(filter_parser *parser, node_kind kind, size_t position, filter_node *child)
{
    filter_node *node = child == NULL ? NULL : new_node(parser, kind, position);
    return add_child(parser, node, NULL, child) == NULL ? NULL : node;
}

static filter_node *descend(filter_parser *parser, parse_step step)
{
    if (parser->depth == MAX_NESTING || !stack_holds_depth(parser->depth))
        return fail(parser, "the expression is nested too deeply");
    parser->depth++;
    filter_node *node = step(parser);
    parser->depth--;
    return node;
}

/* Consumes the next token and appends it, without its quotes, to parser->unquoted. */
static bool append_token(filter_parser *parser)
{
    filter_token token = parser->token;
    parser->token = token_after(parser);
    if (token.kind == TOKEN_STRING || token.kind == TOKEN_QUOTED_NAME)
        return quoted_read(token.text, &parser->unquoted);
    return buffer_append(&parser->unquoted, token.text.data, token.text.size);
}

/* Consumes the next token, and makes a text literal of `sign` followed by that token. */
static filter_node *take_literal(filter_parser *parser, size_t position, const char *sign)
{
    parser->unquoted.size = 0;
    filter_node *node = new_node(parser, NODE_LITERAL, position);
    if (node == NULL || !buffer_append(&parser->unquoted, sign, strlen(sign)) ||
        !append_token(parser))
        return fail_out_of_memory(parser);
    node->spelled = arena_copy(&parser->compiled->allocator, buffer_text(&parser->unquoted));
    node->parsed = operand_of_text(node->spelled);
    return node->spelled.data == NULL ? fail_out_of_memory(parser) : node;
}

static filter_node *take_typed(filter_parser *parser, size_t position, const char *sign,
                               domain wanted, const char *message)
{
    filter_node *node = take_literal(parser, position, sign);
    if (node == NULL)
        return NULL;
    if (wanted == DOMAIN_LONG_NUMBER && strpbrk(node->spelled.data, "eE") != NULL)
        node->parsed =
            operand_read_type(node->spelled, (value_type){.id = TYPE_FLOAT64}, &STANDARD_SPELLING);
    else
        node->parsed =
            operand_read(node->spelled, wanted, (text_context){&STANDARD_SPELLING, TYPE_STRING});
    return operand_is_value(&node->parsed) ? node : fail_at(parser, position, message);
}

static filter_node *take_number(filter_parser *parser, size_t position, const char *sign)
{
    return take_typed(parser, position, sign, DOMAIN_LONG_NUMBER,
                      "this is not a number (text goes in single quotes, a name in double quotes)");
}

static filter_node *take_timestamp(filter_parser *parser, size_t position)
{
    filter_node *node = take_typed(parser, position, "", DOMAIN_INSTANT,
                                   "this is not a timestamp such as '2024-12-31 23:59:00'");
    evidence seen = {0};
    if (node != NULL && evidence_observe(&seen, node->spelled, TEXT_PLAIN, &STANDARD_SPELLING) &&
        !evidence_type(&seen).utc)
        node->parsed.clock = CLOCK_LOCAL;
    return node;
}

/* Parses DATE, TIMESTAMP or TIME, and the string after it. */
static filter_node *parse_time(filter_parser *parser)
{
    size_t position = position_of(parser);
    if (take(parser, "TIME"))
        return take_typed(parser, position, "", DOMAIN_TIME_OF_DAY,
                          "this is not a time such as '23:59:00'");
    if (take(parser, "TIMESTAMP"))
        return take_timestamp(parser, position);
    parser->token = token_after(parser);
    filter_node *node = take_literal(parser, position, "");
    if (node == NULL)
        return NULL;
    node->parsed =
        operand_read_type(node->spelled, (value_type){.id = TYPE_DATE}, &STANDARD_SPELLING);
    return operand_is_value(&node->parsed)
               ? node
               : fail_at(parser, position, "this is not a date such as '2024-12-31'");
}

static const filter_input *find_input(filter_parser *parser, rowmill_text name)
{
    filter *compiled = parser->compiled;
    uint32_t index = name_table_find(&parser->names, 0, name);
    if (index != NAME_NOT_FOUND)
        return compiled->inputs.items[index];
    filter_input *input = arena_allocate(&compiled->allocator, sizeof *input);
    if (input == NULL)
        return NULL;
    *input = (filter_input){.name = arena_copy(&compiled->allocator, name)};
    bool is_added =
        input->name.data != NULL &&
        name_table_set(&parser->names, 0, input->name, (uint32_t)compiled->inputs.count) &&
        ARRAY_PUSH(&compiled->inputs, input);
    return is_added ? input : NULL;
}

static filter_node *parse_column(filter_parser *parser)
{
    filter_node *node = new_node(parser, NODE_COLUMN, position_of(parser));
    parser->unquoted.size = 0;
    if (node == NULL || !append_token(parser))
        return fail_out_of_memory(parser);
    while (take(parser, ".")) {
        if (parser->token.kind != TOKEN_WORD && parser->token.kind != TOKEN_QUOTED_NAME)
            return fail(parser, "expected a name after the dot");
        if (!buffer_append(&parser->unquoted, ".", 1) || !append_token(parser))
            return fail_out_of_memory(parser);
    }
    node->input = find_input(parser, buffer_text(&parser->unquoted));
    return node->input == NULL ? fail_out_of_memory(parser) : node;
}

/* Parses a list such as "(a, b)" into children of `node` that follow `last`. Returns their number,
 * or 0 on failure. */
static size_t parse_list(filter_parser *parser, filter_node *node, filter_node *last)
{
    size_t count = 0;
    if (!take(parser, "("))
        last = fail(parser, "expected a list in parentheses");
    for (; parser->status == ROWMILL_OK && (count == 0 || take(parser, ",")); count++)
        last = add_child(parser, node, last, descend(parser, parse_or));
    if (parser->status == ROWMILL_OK && !take(parser, ")"))
        fail(parser, "expected a comma or a closing parenthesis");
    return parser->status == ROWMILL_OK ? count : 0;
}

/* Consumes the tokens before the parenthesis that closes the call, and returns their text. */
static rowmill_text take_type_name(filter_parser *parser)
{
    const char *start = parser->token.text.data;
    for (int depth = 0; parser->token.kind != TOKEN_END; parser->token = token_after(parser)) {
        depth += filter_token_is(parser->token, "(") - filter_token_is(parser->token, ")");
        if (depth < 0)
            break;
    }
    return text_trim(text_between(start, parser->token.text.data));
}

static filter_node *parse_try_cast(filter_parser *parser, size_t position)
{
    filter_node *node =
        take(parser, "(") ? wrap(parser, NODE_TRY_CAST, position, descend(parser, parse_or)) : NULL;
    if (node == NULL || !take(parser, "AS"))
        return fail_at(parser, position, "write try_cast(value AS type)");
    size_t type_position = position_of(parser);
    if (!cast_type_from_name(take_type_name(parser), &node->target))
        return fail_at(parser, type_position,
                       "expected a type such as int64, float64, decimal(10,2), bool, date, "
                       "timestamp or string");
    parser->compiled->reads_own_types = true;
    return take(parser, ")") ? node : fail(parser, "expected a closing parenthesis");
}

static filter_node *parse_call(filter_parser *parser)
{
    static const struct {
        const char *name;
        node_kind kind;
        size_t fewest;
        size_t most;
        const char *usage;
    } FUNCTIONS[] = {{"lower", NODE_LOWER, 1, 1, "write lower(text)"},
                     {"upper", NODE_UPPER, 1, 1, "write upper(text)"},
                     {"length", NODE_LENGTH, 1, 1, "write length(text)"},
                     {"trim", NODE_TRIM, 1, 2, "write trim(text) or trim(text, characters)"},
                     {"ltrim", NODE_LTRIM, 1, 2, "write ltrim(text) or ltrim(text, characters)"},
                     {"rtrim", NODE_RTRIM, 1, 2, "write rtrim(text) or rtrim(text, characters)"},
                     {"replace", NODE_REPLACE, 3, 3, "write replace(text, from, to)"},
                     {"coalesce", NODE_COALESCE, 1, SIZE_MAX, "write coalesce(value, ...)"}};
    size_t position = position_of(parser);
    if (take(parser, "try_cast"))
        return parse_try_cast(parser, position);
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++) {
        if (!take(parser, FUNCTIONS[i].name))
            continue;
        filter_node *node = new_node(parser, FUNCTIONS[i].kind, position);
        size_t count = parse_list(parser, node, NULL);
        parser->compiled->reads_own_types |= FUNCTIONS[i].kind == NODE_COALESCE;
        bool fits = count >= FUNCTIONS[i].fewest && count <= FUNCTIONS[i].most;
        return fits ? node : fail_at(parser, position, FUNCTIONS[i].usage);
    }
    return fail(parser, "the functions are lower, upper, trim, ltrim, rtrim, length, replace, "
                        "coalesce and try_cast");
}

static filter_node *parse_word(filter_parser *parser)
{
    filter_token word = parser->token;
    if (filter_token_is(word, "NULL") || filter_token_is(word, "TRUE") ||
        filter_token_is(word, "FALSE")) {
        filter_node *node = take_literal(parser, position_of(parser), "");
        if (node == NULL)
            return NULL;
        node->parsed = operand_of_kind(filter_token_is(word, "NULL") ? OPERAND_NULL : OPERAND_BOOL);
        node->parsed.digits = filter_token_is(word, "TRUE");
        node->spelled = node->parsed.digits == 1 ? TEXT("true") : TEXT("false");
        return node;
    }
    if (filter_token_is_keyword(word))
        return fail(parser, "expected a value (a column of this name needs double quotes)");
    if (token_after(parser).kind == TOKEN_STRING &&
        (filter_token_is(word, "DATE") || filter_token_is(word, "TIMESTAMP") ||
         filter_token_is(word, "TIME")))
        return parse_time(parser);
    return filter_token_is(token_after(parser), "(") ? parse_call(parser) : parse_column(parser);
}

static filter_node *parse_value(filter_parser *parser)
{
    switch (parser->token.kind) {
    case TOKEN_WORD:
        return parse_word(parser);
    case TOKEN_QUOTED_NAME:
        return parse_column(parser);
    case TOKEN_STRING:
        return take_literal(parser, position_of(parser), "");
    case TOKEN_NUMBER:
        return take_number(parser, position_of(parser), "");
    default:
        if (!take(parser, "("))
            return fail(parser, "expected a column, a number, or text in single quotes");
        filter_node *inner = descend(parser, parse_or);
        return take(parser, ")") ? inner : fail(parser, "expected a closing parenthesis");
    }
}

/* A leading sign becomes an arithmetic node with one child. */
static filter_node *parse_signed(filter_parser *parser)
{
    size_t position = position_of(parser);
    char symbol = parser->token.text.data[0];
    if (!take(parser, "-") && !take(parser, "+"))
        return parse_value(parser);
    if (parser->token.kind == TOKEN_NUMBER)
        return take_number(parser, position, symbol == '-' ? "-" : "");
    filter_node *node = wrap(parser, NODE_ARITHMETIC, position, descend(parser, parse_signed));
    if (node != NULL)
        node->symbol = symbol;
    return node;
}

static filter_node *parse_arithmetic(filter_parser *parser, const char *one, const char *other,
                                     parse_step step)
{
    for (filter_node *left = step(parser); left != NULL;) {
        size_t position = position_of(parser);
        if (!take(parser, one) && !take(parser, other))
            return left;
        filter_node *node = wrap(parser, NODE_ARITHMETIC, position, left);
        if (node == NULL || add_child(parser, node, left, step(parser)) == NULL)
            break;
        node->symbol = parser->compiled->expression.data[position];
        left = node;
    }
    return NULL;
}

static filter_node *parse_product(filter_parser *parser)
{
    return parse_arithmetic(parser, "*", "/", parse_signed);
}

static filter_node *parse_sum(filter_parser *parser)
{
    return parse_arithmetic(parser, "+", "-", parse_product);
}

/* Consumes a comparison operator and returns the orderings that it accepts. Returns 0 if the next
 * token is not one. */
static unsigned take_comparison(filter_parser *parser)
{
    static const char *const MARKS[] = {[ORDER_LESS] = "<",
                                        [ORDER_EQUAL] = "=",
                                        [ORDER_GREATER] = ">",
                                        [ORDER_LESS | ORDER_EQUAL] = "<=",
                                        [ORDER_GREATER | ORDER_EQUAL] = ">=",
                                        [ORDER_LESS | ORDER_GREATER] = "<>"};
    for (unsigned accepts = 1; accepts < COUNT_OF(MARKS); accepts++)
        if (take(parser, MARKS[accepts]))
            return accepts;
    if (take(parser, "!="))
        return ORDER_LESS | ORDER_GREATER;
    return take(parser, "==") ? ORDER_EQUAL : 0;
}

/* A literal on the left is swapped to the right, where binding converts it once for all rows. */
static filter_node *parse_comparison(filter_parser *parser, filter_node *left, unsigned accepts)
{
    size_t position = left->position;
    filter_node *right = parse_sum(parser);
    if (right == NULL)
        return NULL;
    if (left->kind == NODE_LITERAL) {
        filter_node *literal = left;
        left = right;
        right = literal;
        accepts = (accepts & ORDER_EQUAL) | (accepts & ORDER_LESS) << 2 | accepts >> 2;
    }
    filter_node *node = wrap(parser, NODE_COMPARISON, position, left);
    if (add_child(parser, node, left, right) == NULL)
        return NULL;
    right->accepts = (uint8_t)accepts;
    return node;
}

static filter_node *parse_in(filter_parser *parser, filter_node *subject)
{
    filter_node *node = wrap(parser, NODE_COMPARISON, subject->position, subject);
    if (node == NULL || parse_list(parser, node, subject) == 0)
        return NULL;
    node->needs_any = true;
    for (filter_node *item = subject->next; item != NULL; item = item->next)
        item->accepts = ORDER_EQUAL;
    return node;
}

static filter_node *parse_between(filter_parser *parser, filter_node *subject)
{
    filter_node *node = wrap(parser, NODE_COMPARISON, subject->position, subject);
    filter_node *low = add_child(parser, node, subject, parse_sum(parser));
    if (low == NULL || !take(parser, "AND"))
        return fail(parser, "expected AND, as in x BETWEEN 1 AND 9");
    filter_node *high = add_child(parser, node, low, parse_sum(parser));
    if (high == NULL)
        return NULL;
    low->accepts = ORDER_GREATER | ORDER_EQUAL;
    high->accepts = ORDER_LESS | ORDER_EQUAL;
    return node;
}

static filter_node *parse_like(filter_parser *parser, node_kind kind, filter_node *subject)
{
    filter_node *node = wrap(parser, kind, subject->position, subject);
    filter_node *pattern = add_child(parser, node, subject, parse_sum(parser));
    if (pattern == NULL || !take(parser, "ESCAPE"))
        return pattern == NULL ? NULL : node;
    size_t position = position_of(parser);
    filter_node *escape = parser->token.kind == TOKEN_STRING
                              ? add_child(parser, node, pattern, take_literal(parser, position, ""))
                              : NULL;
    if (escape == NULL || string_length(escape->spelled) > 1)
        return fail_at(parser, position, "ESCAPE takes one character in single quotes");
    if (pattern->kind == NODE_LITERAL && string_ends_in_escape(pattern->spelled, escape->spelled))
        return fail_at(parser, pattern->position, "the pattern ends in its escape character");
    return node;
}

static filter_node *parse_regexp(filter_parser *parser, filter_node *subject)
{
    if (parser->token.kind != TOKEN_STRING)
        return fail(parser, "REGEXP takes a pattern in single quotes");
    filter_node *node = wrap(parser, NODE_REGEXP, subject->position, subject);
    filter_node *literal = take_literal(parser, position_of(parser), "");
    if (node == NULL || literal == NULL)
        return NULL;
    if (!ARRAY_RESERVE(&parser->compiled->patterns, 1))
        return fail_out_of_memory(parser);
    regex *pattern;
    rowmill_error cause;
    rowmill_status status = regex_new("REGEXP", literal->spelled, &pattern, &cause);
    if (status != ROWMILL_OK)
        return status == ROWMILL_PLAN_ERROR ? fail_at(parser, literal->position, cause.message)
                                            : fail_out_of_memory(parser);
    node->pattern = parser->compiled->patterns.items[parser->compiled->patterns.count++] = pattern;
    return node;
}

static filter_node *parse_is(filter_parser *parser, filter_node *subject)
{
    if (take(parser, "NULL"))
        return wrap(parser, NODE_IS_NULL, subject->position, subject);
    truth_set sought = filter_token_is(parser->token, "TRUE") ? MAY_BE_TRUE : MAY_BE_FALSE;
    if (!take(parser, "TRUE") && !take(parser, "FALSE"))
        return fail(parser, "expected NULL, TRUE or FALSE after IS");
    filter_node *node = wrap(parser, NODE_IS_TRUTH, subject->position, subject);
    if (node != NULL)
        node->sought = sought;
    return node;
}

/* Parses the test that follows a value, such as "< 3" or "IS NULL". Returns `subject` itself if no
 * test follows. */
static filter_node *parse_test(filter_parser *parser, filter_node *subject)
{
    unsigned accepts = take_comparison(parser);
    if (accepts != 0)
        return parse_comparison(parser, subject, accepts);
    bool has_is = take(parser, "IS");
    bool is_negated = take(parser, "NOT");
    filter_node *node = subject;
    if (has_is)
        node = parse_is(parser, subject);
    else if (take(parser, "IN"))
        node = parse_in(parser, subject);
    else if (take(parser, "BETWEEN"))
        node = parse_between(parser, subject);
    else if (take(parser, "LIKE"))
        node = parse_like(parser, NODE_LIKE, subject);
    else if (take(parser, "ILIKE"))
        node = parse_like(parser, NODE_ILIKE, subject);
    else if (take(parser, "REGEXP"))
        node = parse_regexp(parser, subject);
    else if (is_negated)
        return fail(parser, "expected IN, BETWEEN, LIKE, ILIKE or REGEXP after NOT");
    return is_negated ? wrap(parser, NODE_NOT, subject->position, node) : node;
}

static filter_node *parse_not(filter_parser *parser)
{
    size_t position = position_of(parser);
    if (take(parser, "NOT"))
        return wrap(parser, NODE_NOT, position, descend(parser, parse_not));
    filter_node *subject = parse_sum(parser);
    if (subject == NULL)
        return NULL;
    filter_node *node = parse_test(parser, subject);
    /* Only IS may follow a test, since 1 < x < 9 would not mean what it seems to. */
    while (node != NULL && filter_token_is(parser->token, "IS"))
        node = parse_test(parser, node);
    return node;
}

/* A whole chain of ANDs or of ORs becomes one node, so that its length does not deepen the tree. */
static filter_node *parse_chain(filter_parser *parser, const char *word, node_kind kind,
                                parse_step step)
{
    filter_node *last = step(parser);
    if (last == NULL || !filter_token_is(parser->token, word))
        return last;
    filter_node *node = wrap(parser, kind, last->position, last);
    while (last != NULL && take(parser, word))
        last = add_child(parser, node, last, step(parser));
    return last == NULL ? NULL : node;
}

static filter_node *parse_and(filter_parser *parser)
{
    return parse_chain(parser, "AND", NODE_AND, parse_not);
}

static filter_node *parse_or(filter_parser *parser)
{
    return parse_chain(parser, "OR", NODE_OR, parse_and);
}

/* Parses the expression that starts at this offset. */
static filter_node *parse_whole(filter_parser *parser, size_t position)
{
    const char *start = parser->compiled->expression.data + position;
    parser->end = start + strlen(start);
    parser->token = filter_token_at(start, parser->end);
    filter_node *root = parse_or(parser);
    if (parser->token.kind != TOKEN_END)
        fail(parser,
             "expected AND, OR or the end (a name with spaces or marks in it needs double quotes)");
    return root;
}

/* Returns false if memory runs out. */
static bool copy_expressions(filter_parser *parser, const char *condition,
                             const named_expression *computed, size_t count)
{
    filter *compiled = parser->compiled;
    byte_buffer *all = &parser->unquoted;
    bool ok = buffer_append(all, condition, strlen(condition) + 1);
    for (size_t i = 0; ok && i < count; i++) {
        rowmill_text name = arena_copy(&compiled->allocator, text_of(computed[i].name));
        ok = name.data != NULL &&
             ARRAY_PUSH(&compiled->computed, (computed_column){name, all->size, NULL}) &&
             buffer_append(all, computed[i].expression, strlen(computed[i].expression) + 1);
    }
    compiled->expression = arena_copy(&compiled->allocator, buffer_text(all));
    return ok && compiled->expression.data != NULL;
}

rowmill_status filter_parse(const char *condition, const named_expression *computed, size_t count,
                            filter **parsed, rowmill_error *error)
{
    filter *compiled = calloc(1, sizeof *compiled);
    if (compiled == NULL)
        return error_out_of_memory(error);
    filter_parser parser = {.compiled = compiled, .error = error};
    if (!copy_expressions(&parser, condition != NULL ? condition : "", computed, count))
        fail_out_of_memory(&parser);
    else if (condition != NULL)
        compiled->root = parse_whole(&parser, 0);
    size_t in_condition = compiled->inputs.count;
    for (size_t i = 0; i < compiled->computed.count && parser.status == ROWMILL_OK; i++)
        compiled->computed.items[i].root =
            parse_whole(&parser, compiled->computed.items[i].position);
    for (size_t i = in_condition; i < compiled->inputs.count; i++)
        compiled->inputs.items[i]->is_only_in_compute = true;
    compiled->reads_own_types |= count > 0;
    name_table_free(&parser.names);
    buffer_free(&parser.unquoted);
    if (parser.status == ROWMILL_OK)
        *parsed = compiled;
    else
        filter_free(compiled);
    return parser.status;
}

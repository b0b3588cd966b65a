/* The filter's grammar, by recursive descent. A function that gives NULL has recorded a failure. */
#include <stdlib.h>

#include "base/error.h"
#include "base/name_table.h"
#include "base/quoted.h"
#include "plan/filter/lexer.h"
#include "plan/filter/tree.h"

/* Bounds the recursion here and in all that walks the tree. */
enum { MAX_NESTING = 200 };

typedef struct {
    filter *made;
    filter_token token; /* The next one. */
    int depth;
    name_table names; /* To indices of made->inputs. */
    byte_buffer unquoted;
    rowmill_status status;
    rowmill_error *error;
} parser;

typedef filter_node *(*parse_step)(parser *state);

static filter_node *parse_or(parser *state);

static size_t position_of(const parser *state)
{
    return (size_t)(state->token.text.data - state->made->expression.data);
}

static filter_token token_after(const parser *state)
{
    rowmill_text whole = state->made->expression;
    return filter_token_at(state->token.text.data + state->token.text.size,
                           whole.data + whole.size);
}

static bool take(parser *state, const char *word)
{
    bool is_there = filter_token_is(state->token, word);
    if (is_there)
        state->token = token_after(state);
    return is_there;
}

static filter_node *fail_at(parser *state, size_t position, const char *reason)
{
    if (state->status == ROWMILL_OK)
        state->status = filter_refuse(state->made, position, state->error, "%s", reason);
    return NULL;
}

static filter_node *fail(parser *state, const char *reason)
{
    bool is_unclosed = state->token.kind == TOKEN_UNCLOSED;
    return fail_at(state, position_of(state), is_unclosed ? "this quote is never closed" : reason);
}

static filter_node *run_out(parser *state)
{
    state->status = error_out_of_memory(state->error);
    return NULL;
}

static filter_node *new_node(parser *state, node_kind kind, size_t position)
{
    filter_node *node = arena_allocate(&state->made->memory, sizeof *node);
    if (node == NULL)
        return run_out(state);
    *node = (filter_node){.kind = (uint8_t)kind, .position = position};
    return node;
}

/* Makes `child` follow `last`, or come first. Passes on a failure of either node. */
static filter_node *adopt(parser *state, filter_node *node, filter_node *last, filter_node *child)
{
    if (node == NULL || child == NULL)
        return NULL;
    if (child->height >= MAX_NESTING)
        return fail_at(state, node->position, "the expression is nested too deeply");
    node->height = (uint8_t)MAX(node->height, child->height + 1);
    *(last == NULL ? &node->first : &last->next) = child;
    return child;
}

static filter_node *wrap(parser *state, node_kind kind, size_t position, filter_node *child)
{
    filter_node *node = child == NULL ? NULL : new_node(state, kind, position);
    return adopt(state, node, NULL, child) == NULL ? NULL : node;
}

static filter_node *descend(parser *state, parse_step step)
{
    if (state->depth == MAX_NESTING)
        return fail(state, "the expression is nested too deeply");
    state->depth++;
    filter_node *node = step(state);
    state->depth--;
    return node;
}

/* Adds the next token, without its quotes, to state->unquoted. */
static bool gather(parser *state)
{
    filter_token token = state->token;
    state->token = token_after(state);
    if (token.kind == TOKEN_STRING || token.kind == TOKEN_QUOTED_NAME)
        return quoted_read(token.text, &state->unquoted);
    return buffer_append(&state->unquoted, token.text.data, token.text.size);
}

/* A text literal of `sign` and the next token. */
static filter_node *take_literal(parser *state, size_t position, const char *sign)
{
    state->unquoted.size = 0;
    filter_node *node = new_node(state, NODE_LITERAL, position);
    if (node == NULL || !buffer_append(&state->unquoted, sign, strlen(sign)) || !gather(state))
        return run_out(state);
    node->spelled = arena_copy(&state->made->memory, buffer_text(&state->unquoted));
    node->parsed = operand_of_text(node->spelled);
    return node->spelled.data == NULL ? run_out(state) : node;
}

static filter_node *take_typed(parser *state, size_t position, const char *sign, domain wanted,
                               const char *complaint)
{
    filter_node *node = take_literal(state, position, sign);
    if (node == NULL)
        return NULL;
    if (wanted == DOMAIN_LONG_NUMBER && strpbrk(node->spelled.data, "eE") != NULL)
        node->parsed =
            operand_read_type(node->spelled, (value_type){.id = TYPE_FLOAT64}, &STANDARD_SPELLING);
    else
        node->parsed =
            operand_read(node->spelled, wanted, (text_origin){&STANDARD_SPELLING, TYPE_STRING});
    return operand_is_value(&node->parsed) ? node : fail_at(state, position, complaint);
}

static filter_node *take_number(parser *state, size_t position, const char *sign)
{
    return take_typed(state, position, sign, DOMAIN_LONG_NUMBER,
                      "this is not a number (text goes in single quotes, a name in double quotes)");
}

/* DATE, TIMESTAMP or TIME, and a string. */
static filter_node *parse_time(parser *state)
{
    size_t position = position_of(state);
    if (take(state, "TIME"))
        return take_typed(state, position, "", DOMAIN_TIME_OF_DAY,
                          "this is not a time such as '23:59:00'");
    if (take(state, "TIMESTAMP"))
        return take_typed(state, position, "", DOMAIN_INSTANT,
                          "this is not a timestamp such as '2024-12-31 23:59:00'");
    state->token = token_after(state);
    filter_node *node = take_literal(state, position, "");
    if (node == NULL)
        return NULL;
    node->parsed =
        operand_read_type(node->spelled, (value_type){.id = TYPE_DATE}, &STANDARD_SPELLING);
    return operand_is_value(&node->parsed)
               ? node
               : fail_at(state, position, "this is not a date such as '2024-12-31'");
}

static const filter_input *find_input(parser *state, rowmill_text name)
{
    filter *made = state->made;
    uint32_t index = name_table_find(&state->names, 0, name);
    if (index != NAME_NOT_FOUND)
        return made->inputs.items[index];
    filter_input *input = arena_allocate(&made->memory, sizeof *input);
    if (input == NULL)
        return NULL;
    *input = (filter_input){.name = arena_copy(&made->memory, name)};
    bool is_added = input->name.data != NULL &&
                    name_table_set(&state->names, 0, input->name, (uint32_t)made->inputs.count) &&
                    ARRAY_PUSH(&made->inputs, input);
    return is_added ? input : NULL;
}

static filter_node *parse_column(parser *state)
{
    filter_node *node = new_node(state, NODE_COLUMN, position_of(state));
    state->unquoted.size = 0;
    if (node == NULL || !gather(state))
        return run_out(state);
    while (take(state, ".")) {
        if (state->token.kind != TOKEN_WORD && state->token.kind != TOKEN_QUOTED_NAME)
            return fail(state, "expected a name after the dot");
        if (!buffer_append(&state->unquoted, ".", 1) || !gather(state))
            return run_out(state);
    }
    node->input = find_input(state, buffer_text(&state->unquoted));
    return node->input == NULL ? run_out(state) : node;
}

/* Reads "(a, b)" as the children that follow `last`, and returns how many; 0 on failure. */
static size_t parse_list(parser *state, filter_node *node, filter_node *last)
{
    size_t count = 0;
    if (!take(state, "("))
        last = fail(state, "expected a list in parentheses");
    for (; state->status == ROWMILL_OK && (count == 0 || take(state, ",")); count++)
        last = adopt(state, node, last, descend(state, parse_or));
    if (state->status == ROWMILL_OK && !take(state, ")"))
        fail(state, "expected a comma or a closing parenthesis");
    return state->status == ROWMILL_OK ? count : 0;
}

static filter_node *parse_call(parser *state)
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
                     {"replace", NODE_REPLACE, 3, 3, "write replace(text, from, to)"}};
    size_t position = position_of(state);
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++) {
        if (!take(state, FUNCTIONS[i].name))
            continue;
        filter_node *node = new_node(state, FUNCTIONS[i].kind, position);
        size_t count = parse_list(state, node, NULL);
        bool fits = count >= FUNCTIONS[i].fewest && count <= FUNCTIONS[i].most;
        return fits ? node : fail_at(state, position, FUNCTIONS[i].usage);
    }
    return fail(state, "the functions are lower, upper, trim, length and replace");
}

static filter_node *parse_word(parser *state)
{
    filter_token word = state->token;
    if (filter_token_is(word, "NULL") || filter_token_is(word, "TRUE") ||
        filter_token_is(word, "FALSE")) {
        filter_node *node = take_literal(state, position_of(state), "");
        if (node == NULL)
            return NULL;
        node->parsed = operand_of_kind(filter_token_is(word, "NULL") ? OPERAND_NULL : OPERAND_BOOL);
        node->parsed.digits = filter_token_is(word, "TRUE");
        node->spelled = node->parsed.digits == 1 ? TEXT("true") : TEXT("false");
        return node;
    }
    if (filter_token_is_keyword(word))
        return fail(state, "expected a value (a column of this name needs double quotes)");
    if (token_after(state).kind == TOKEN_STRING &&
        (filter_token_is(word, "DATE") || filter_token_is(word, "TIMESTAMP") ||
         filter_token_is(word, "TIME")))
        return parse_time(state);
    return filter_token_is(token_after(state), "(") ? parse_call(state) : parse_column(state);
}

static filter_node *parse_value(parser *state)
{
    switch (state->token.kind) {
    case TOKEN_WORD:
        return parse_word(state);
    case TOKEN_QUOTED_NAME:
        return parse_column(state);
    case TOKEN_STRING:
        return take_literal(state, position_of(state), "");
    case TOKEN_NUMBER:
        return take_number(state, position_of(state), "");
    default:
        if (!take(state, "("))
            return fail(state, "expected a column, a number, or text in single quotes");
        filter_node *inner = descend(state, parse_or);
        return take(state, ")") ? inner : fail(state, "expected a closing parenthesis");
    }
}

/* A sign is arithmetic with one child. */
static filter_node *parse_signed(parser *state)
{
    size_t position = position_of(state);
    char symbol = state->token.text.data[0];
    if (!take(state, "-") && !take(state, "+"))
        return parse_value(state);
    if (state->token.kind == TOKEN_NUMBER)
        return take_number(state, position, symbol == '-' ? "-" : "");
    filter_node *node = wrap(state, NODE_ARITHMETIC, position, descend(state, parse_signed));
    if (node != NULL)
        node->symbol = symbol;
    return node;
}

static filter_node *parse_arithmetic(parser *state, const char *one, const char *other,
                                     parse_step step)
{
    for (filter_node *left = step(state); left != NULL;) {
        size_t position = position_of(state);
        if (!take(state, one) && !take(state, other))
            return left;
        filter_node *node = wrap(state, NODE_ARITHMETIC, position, left);
        if (node == NULL || adopt(state, node, left, step(state)) == NULL)
            break;
        node->symbol = state->made->expression.data[position];
        left = node;
    }
    return NULL;
}

static filter_node *parse_product(parser *state)
{
    return parse_arithmetic(state, "*", "/", parse_signed);
}

static filter_node *parse_sum(parser *state)
{
    return parse_arithmetic(state, "+", "-", parse_product);
}

/* 0 if the next token is no comparison. */
static unsigned take_comparison(parser *state)
{
    static const char *const MARKS[] = {[ORDER_LESS] = "<",
                                        [ORDER_EQUAL] = "=",
                                        [ORDER_GREATER] = ">",
                                        [ORDER_LESS | ORDER_EQUAL] = "<=",
                                        [ORDER_GREATER | ORDER_EQUAL] = ">=",
                                        [ORDER_LESS | ORDER_GREATER] = "<>"};
    for (unsigned accepts = 1; accepts < COUNT_OF(MARKS); accepts++)
        if (take(state, MARKS[accepts]))
            return accepts;
    if (take(state, "!="))
        return ORDER_LESS | ORDER_GREATER;
    return take(state, "==") ? ORDER_EQUAL : 0;
}

/* A literal goes to the right, where it is converted once. */
static filter_node *parse_comparison(parser *state, filter_node *left, unsigned accepts)
{
    size_t position = left->position;
    filter_node *right = parse_sum(state);
    if (right == NULL)
        return NULL;
    if (left->kind == NODE_LITERAL) {
        filter_node *literal = left;
        left = right;
        right = literal;
        accepts = (accepts & ORDER_EQUAL) | (accepts & ORDER_LESS) << 2 | accepts >> 2;
    }
    filter_node *node = wrap(state, NODE_COMPARISON, position, left);
    if (adopt(state, node, left, right) == NULL)
        return NULL;
    right->accepts = (uint8_t)accepts;
    return node;
}

static filter_node *parse_in(parser *state, filter_node *subject)
{
    filter_node *node = wrap(state, NODE_COMPARISON, subject->position, subject);
    if (node == NULL || parse_list(state, node, subject) == 0)
        return NULL;
    node->needs_any = true;
    for (filter_node *item = subject->next; item != NULL; item = item->next)
        item->accepts = ORDER_EQUAL;
    return node;
}

static filter_node *parse_between(parser *state, filter_node *subject)
{
    filter_node *node = wrap(state, NODE_COMPARISON, subject->position, subject);
    filter_node *low = adopt(state, node, subject, parse_sum(state));
    if (low == NULL || !take(state, "AND"))
        return fail(state, "expected AND, as in x BETWEEN 1 AND 9");
    filter_node *high = adopt(state, node, low, parse_sum(state));
    if (high == NULL)
        return NULL;
    low->accepts = ORDER_GREATER | ORDER_EQUAL;
    high->accepts = ORDER_LESS | ORDER_EQUAL;
    return node;
}

static filter_node *parse_like(parser *state, node_kind kind, filter_node *subject)
{
    filter_node *node = wrap(state, kind, subject->position, subject);
    filter_node *pattern = adopt(state, node, subject, parse_sum(state));
    if (pattern == NULL || !take(state, "ESCAPE"))
        return pattern == NULL ? NULL : node;
    size_t position = position_of(state);
    filter_node *escape = state->token.kind == TOKEN_STRING
                              ? adopt(state, node, pattern, take_literal(state, position, ""))
                              : NULL;
    if (escape == NULL || letters_count(escape->spelled) > 1)
        return fail_at(state, position, "ESCAPE takes one character in single quotes");
    if (pattern->kind == NODE_LITERAL && letters_end_in_escape(pattern->spelled, escape->spelled))
        return fail_at(state, pattern->position, "the pattern ends in its escape character");
    return node;
}

static filter_node *parse_regexp(parser *state, filter_node *subject)
{
    if (state->token.kind != TOKEN_STRING)
        return fail(state, "REGEXP takes a pattern in single quotes");
    filter_node *node = wrap(state, NODE_REGEXP, subject->position, subject);
    filter_node *literal = take_literal(state, position_of(state), "");
    if (node == NULL || literal == NULL)
        return NULL;
    if (!ARRAY_RESERVE(&state->made->patterns, 1))
        return run_out(state);
    regex *pattern;
    rowmill_error cause;
    rowmill_status status = regex_new("REGEXP", literal->spelled, &pattern, &cause);
    if (status != ROWMILL_OK)
        return status == ROWMILL_PLAN_ERROR ? fail_at(state, literal->position, cause.message)
                                            : run_out(state);
    node->pattern = state->made->patterns.items[state->made->patterns.count++] = pattern;
    return node;
}

static filter_node *parse_is(parser *state, filter_node *subject)
{
    if (take(state, "NULL"))
        return wrap(state, NODE_IS_NULL, subject->position, subject);
    truths sought = filter_token_is(state->token, "TRUE") ? MAY_BE_TRUE : MAY_BE_FALSE;
    if (!take(state, "TRUE") && !take(state, "FALSE"))
        return fail(state, "expected NULL, TRUE or FALSE after IS");
    filter_node *node = wrap(state, NODE_IS_TRUTH, subject->position, subject);
    if (node != NULL)
        node->sought = sought;
    return node;
}

/* What follows a value to make a condition of it; `subject` itself if nothing does. */
static filter_node *parse_test(parser *state, filter_node *subject)
{
    unsigned accepts = take_comparison(state);
    if (accepts != 0)
        return parse_comparison(state, subject, accepts);
    bool has_is = take(state, "IS");
    bool is_negated = take(state, "NOT");
    filter_node *node = subject;
    if (has_is)
        node = parse_is(state, subject);
    else if (take(state, "IN"))
        node = parse_in(state, subject);
    else if (take(state, "BETWEEN"))
        node = parse_between(state, subject);
    else if (take(state, "LIKE"))
        node = parse_like(state, NODE_LIKE, subject);
    else if (take(state, "ILIKE"))
        node = parse_like(state, NODE_ILIKE, subject);
    else if (take(state, "REGEXP"))
        node = parse_regexp(state, subject);
    else if (is_negated)
        return fail(state, "expected IN, BETWEEN, LIKE, ILIKE or REGEXP after NOT");
    return is_negated ? wrap(state, NODE_NOT, subject->position, node) : node;
}

static filter_node *parse_not(parser *state)
{
    size_t position = position_of(state);
    if (take(state, "NOT"))
        return wrap(state, NODE_NOT, position, descend(state, parse_not));
    filter_node *subject = parse_sum(state);
    if (subject == NULL)
        return NULL;
    filter_node *node = parse_test(state, subject);
    /* Only IS may follow a test, since 1 < x < 9 would not mean what it seems to. */
    while (node != NULL && filter_token_is(state->token, "IS"))
        node = parse_test(state, node);
    return node;
}

/* A chain makes one node, so that its length adds no depth. */
static filter_node *parse_chain(parser *state, const char *word, node_kind kind, parse_step step)
{
    filter_node *last = step(state);
    if (last == NULL || !filter_token_is(state->token, word))
        return last;
    filter_node *node = wrap(state, kind, last->position, last);
    while (last != NULL && take(state, word))
        last = adopt(state, node, last, step(state));
    return last == NULL ? NULL : node;
}

static filter_node *parse_and(parser *state)
{
    return parse_chain(state, "AND", NODE_AND, parse_not);
}

static filter_node *parse_or(parser *state)
{
    return parse_chain(state, "OR", NODE_OR, parse_and);
}

rowmill_status filter_parse(rowmill_text expression, filter **parsed, rowmill_error *error)
{
    parser state = {.made = calloc(1, sizeof(filter)), .error = error};
    if (state.made == NULL)
        return error_out_of_memory(error);
    rowmill_text copy = state.made->expression = arena_copy(&state.made->memory, expression);
    if (copy.data == NULL) {
        run_out(&state);
    } else {
        state.token = filter_token_at(copy.data, copy.data + copy.size);
        state.made->root = parse_or(&state);
        if (state.token.kind != TOKEN_END)
            fail(&state, "expected AND, OR or the end (a name with spaces or marks in it needs "
                         "double quotes)");
    }
    name_table_free(&state.names);
    buffer_free(&state.unquoted);
    if (state.status == ROWMILL_OK)
        *parsed = state.made;
    else
        filter_free(state.made);
    return state.status;
}

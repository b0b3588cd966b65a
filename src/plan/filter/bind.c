/* A comparison reads both of its sides in one domain, such as text or number. Binding chooses that
 * domain, converts each literal to it once, and notes which fast comparisons apply. A column with a
 * declared type decides the domain. For any other column the other side decides, unless that is a
 * string, so that most verdicts stand even if a late value widens the column. */
#include "plan/filter/bind.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "plan/filter/filter.h"
#include "plan/filter/tree.h"

/* An IN list with more literals than this is sorted for binary search. */
enum { MAX_SHORT_LIST = 8 };

/* Two numbers whose digits, read as an integer, are below this never round to the same double. */
#define SHORT_NUMBER_LIMIT 1000000000000000

static const char *describe(domain given)
{
    switch (given) {
    case DOMAIN_TEXT:
        return "text";
    case DOMAIN_BOOL:
        return "a condition or a bool";
    case DOMAIN_INSTANT:
        return "a date or a timestamp";
    case DOMAIN_TIME_OF_DAY:
        return "a time of day";
    default:
        return "a number";
    }
}

static bool is_string_literal(const filter_node *node)
{
    return node->kind == NODE_LITERAL && node->parsed.kind == OPERAND_TEXT;
}

/* Converts a literal to the domain `wanted`. A string is first read in the standard spelling, which
 * has no commas. If that fails, it is read in the spelling of `beside`, the column that it is
 * compared with. */
static operand convert_literal(const filter_node *literal, domain wanted,
                               const filter_input *beside)
{
    if (wanted == DOMAIN_TEXT && literal->parsed.kind != OPERAND_NULL)
        return operand_of_text(literal->spelled);
    if (wanted == DOMAIN_NUMBER)
        wanted = DOMAIN_LONG_NUMBER;
    operand value =
        operand_convert(literal->parsed, wanted, (text_context){&STANDARD_SPELLING, TYPE_STRING});
    if (beside == NULL || (operand_is_value(&value) && strchr(literal->spelled.data, ',') == NULL))
        return value;
    return operand_convert(literal->parsed, wanted, (text_context){&beside->written, TYPE_STRING});
}

/* Checks that `node` can be read in the domain `wanted`, and converts it if it is a literal. Any
 * column can be read as text. */
static rowmill_status require(const filter *compiled, filter_node *node, domain wanted,
                              const filter_input *beside, rowmill_error *error)
{
    bool fits =
        node->gives == wanted || node->gives == DOMAIN_ANY || node->gives == DOMAIN_TEXT ||
        wanted == DOMAIN_ANY ||
        (wanted == DOMAIN_TEXT && (node->kind == NODE_COLUMN || node->kind == NODE_COALESCE));
    if (node->kind == NODE_LITERAL) {
        node->value = convert_literal(node, wanted, beside);
        fits = operand_is_value(&node->value) || node->parsed.kind == OPERAND_NULL;
    }
    if (fits)
        return ROWMILL_OK;
    if (beside != NULL)
        return filter_refuse(compiled, node->position, error,
                             "this is not %s, as the declared type of \"%.*s\" needs",
                             describe(wanted), TEXT_ARGS(beside->name));
    return filter_refuse(compiled, node->position, error, "expected %s, but this is %s",
                         describe(wanted), describe((domain)node->gives));
}

static domain choose_domain(const filter_node *subject, const filter_node *other)
{
    if (other->gives == DOMAIN_ANY)
        return (domain)subject->gives;
    if (subject->kind == NODE_COLUMN && subject->input->is_declared && other->kind == NODE_LITERAL)
        return (domain)subject->gives;
    return (domain)(subject->gives == DOMAIN_ANY || subject->gives == DOMAIN_TEXT ? other->gives
                                                                                  : subject->gives);
}

static bool is_long_number(const filter_node *node)
{
    return node->kind == NODE_LITERAL && node->value.kind == OPERAND_EXACT &&
           (node->value.digits <= -SHORT_NUMBER_LIMIT || node->value.digits >= SHORT_NUMBER_LIMIT);
}

static rowmill_status bind_pair(const filter *compiled, filter_node *subject, filter_node *other,
                                rowmill_error *error)
{
    domain chosen = choose_domain(subject, other);
    rowmill_status status = require(compiled, other, chosen, subject->input, error);
    if (status != ROWMILL_OK)
        return status;
    if (subject->kind == NODE_LITERAL) {
        status = require(compiled, subject, chosen, other->input, error);
        subject->value = subject->parsed;
    }
    if (subject->kind == NODE_COLUMN && !subject->input->is_declared && is_string_literal(other)) {
        /* A string stands for a value of the column's own type, if it can be read as one. */
        domain own = domain_of_type(subject->input->type);
        bool is_time = own != DOMAIN_NUMBER && own != DOMAIN_BOOL;
        operand value = convert_literal(other, is_time ? DOMAIN_INSTANT : own, subject->input);
        if (operand_is_value(&value)) {
            other->value = value;
            chosen = is_time ? DOMAIN_INSTANT_OR_TEXT : own;
        }
    }
    other->compared_as = (uint8_t)(is_long_number(other) ? DOMAIN_LONG_NUMBER : chosen);
    return status;
}

/* Returns the fast comparisons that are valid for this column, whatever it is compared with, and
 * sets the node's bounds for them. */
static unsigned fast_comparisons_of_column(filter_node *node, const filter_input *input)
{
    type_id id = (type_id)input->type.id;
    unsigned fast_comparisons = id == TYPE_STRING ? FAST_COMPARE_TEXT : 0;
    if ((input->is_declared ? id == TYPE_INT64 : id != TYPE_FLOAT64) &&
        fast_parser_choose((value_type){.id = TYPE_INT64}, NULL, &input->written,
                           &node->integer_bounds) == FAST_INT64)
        fast_comparisons |= FAST_COMPARE_INTEGER;
    if ((!input->is_declared || id == TYPE_FLOAT64) &&
        fast_parser_choose((value_type){.id = TYPE_FLOAT64}, NULL, &input->written,
                           &node->float_bounds) == FAST_FLOAT64)
        fast_comparisons |= FAST_COMPARE_REAL;
    fast_parser own = fast_parser_choose(input->type, NULL, &input->written, &node->time_bounds);
    if (own == FAST_DATE || own == FAST_TIMESTAMP)
        fast_comparisons |= own == FAST_DATE ? FAST_COMPARE_DATE : FAST_COMPARE_TIMESTAMP;
    return fast_comparisons;
}

static unsigned fast_comparisons_of_literal(filter_node *literal)
{
    const operand *value = &literal->value;
    bool ignores_order =
        literal->accepts == ORDER_EQUAL || literal->accepts == (ORDER_LESS | ORDER_GREATER);
    if (value->kind == OPERAND_TEXT)
        return ignores_order && is_string_literal(literal) ? FAST_COMPARE_TEXT : 0;
    if (value->kind == OPERAND_INSTANT)
        return FAST_COMPARE_DATE | FAST_COMPARE_TIMESTAMP;
    if (domain_of_operand(value) != DOMAIN_NUMBER)
        return 0;
    literal->real = operand_to_double(value);
    bool is_int64 = value->kind == OPERAND_EXACT && value->scale == 0 &&
                    value->digits == (int64_t)value->digits;
    return (is_int64 ? FAST_COMPARE_INTEGER : 0) | (isnan(literal->real) ? 0 : FAST_COMPARE_REAL);
}

static int compare_for_sorting(const void *a, const void *b)
{
    return (int)lowest_bit(operand_compare(a, b)) - 1;
}

/* Sorts the literals of an IN list if they are all of one kind. Returns false if memory runs
 * out. */
static bool sort_list(filter *compiled, filter_node *node, size_t count)
{
    filter_node *first = node->first->next;
    bool has_long_number = false;
    for (const filter_node *item = first; item != NULL; item = item->next) {
        if (item->value.kind != first->value.kind || !operand_is_value(&item->value) ||
            item->compared_as == DOMAIN_INSTANT_OR_TEXT)
            return true;
        has_long_number |= item->compared_as == DOMAIN_LONG_NUMBER;
    }
    if (has_long_number)
        first->compared_as = DOMAIN_LONG_NUMBER;
    if (node->sorted == NULL)
        node->sorted = arena_allocate(&compiled->allocator, count * sizeof *node->sorted);
    if (node->sorted == NULL)
        return false;
    for (const filter_node *item = first; item != NULL; item = item->next)
        node->sorted[node->sorted_count++] = item->value;
    qsort(node->sorted, count, sizeof *node->sorted, compare_for_sorting);
    return true;
}

static rowmill_status bind_comparison(filter *compiled, filter_node *node, rowmill_error *error)
{
    filter_node *subject = node->first;
    unsigned fast_comparisons =
        subject->kind == NODE_COLUMN ? fast_comparisons_of_column(node, subject->input) : 0;
    bool are_literals = true;
    size_t count = 0;
    node->fast_comparisons = 0;
    node->sorted_count = 0;
    for (filter_node *other = subject->next; other != NULL; other = other->next, count++) {
        rowmill_status status = bind_pair(compiled, subject, other, error);
        if (status != ROWMILL_OK)
            return status;
        are_literals &= other->kind == NODE_LITERAL;
        fast_comparisons &= are_literals ? fast_comparisons_of_literal(other) : 0;
    }
    if (count > MAX_SHORT_LIST && are_literals && !sort_list(compiled, node, count))
        return error_out_of_memory(error);
    if (node->sorted_count == 0 && fast_comparisons != 0) {
        node->fast_comparisons = (uint8_t)fast_comparisons;
        node->cell = subject->input->cell;
    }
    return ROWMILL_OK;
}

/* Returns the domain in which a node reads its children. A comparison chooses its own later. */
static domain domain_taken(node_kind kind)
{
    switch (kind) {
    case NODE_ARITHMETIC:
        return DOMAIN_NUMBER;
    case NODE_AND:
    case NODE_OR:
    case NODE_NOT:
    case NODE_IS_TRUTH:
        return DOMAIN_BOOL;
    case NODE_IS_NULL:
    case NODE_COMPARISON:
    case NODE_COALESCE:
    case NODE_TRY_CAST:
        return DOMAIN_ANY;
    default:
        return DOMAIN_TEXT;
    }
}

static domain domain_given(const filter_node *node)
{
    switch (node->kind) {
    case NODE_LITERAL:
        return domain_of_operand(&node->parsed);
    case NODE_COLUMN:
        return node->input->is_declared ? domain_of_type(node->input->type) : DOMAIN_ANY;
    case NODE_ARITHMETIC:
    case NODE_LENGTH:
        return DOMAIN_NUMBER;
    case NODE_COALESCE:
        return DOMAIN_ANY;
    case NODE_TRY_CAST:
        return domain_of_type(node->target);
    default:
        return node->kind >= NODE_COMPARISON ? DOMAIN_BOOL : DOMAIN_TEXT;
    }
}

static bool has_known_type(const filter_input *input)
{
    return input->is_declared || (input->is_shown && !input->lacks_values);
}

/* Reads a string that stands beside `other` in a coalesce as a value of the same kind. */
static operand read_literal_like(const filter_node *literal, const filter_node *other,
                                 domain wanted)
{
    if (wanted != DOMAIN_INSTANT)
        return convert_literal(literal, wanted, NULL);
    if (other->kind != NODE_COLUMN && other->kind != NODE_TRY_CAST)
        return operand_of_kind(OPERAND_UNREADABLE);
    value_type type = other->kind == NODE_COLUMN ? other->input->type : other->target;
    return operand_read_type(literal->spelled, type, &STANDARD_SPELLING);
}

/* A coalesce gives the domain that its children share, and text if they share none. */
static domain bind_coalesce(filter_node *node)
{
    domain shared = DOMAIN_ANY;
    const filter_node *model = NULL;
    for (const filter_node *child = node->first; child != NULL; child = child->next) {
        domain own = child->kind == NODE_COLUMN && has_known_type(child->input)
                         ? domain_of_type(child->input->type)
                         : (domain)child->gives;
        if (own == DOMAIN_ANY || is_string_literal(child))
            continue;
        if (own == DOMAIN_TEXT || (model != NULL && own != shared))
            return DOMAIN_TEXT;
        shared = own;
        model = model != NULL ? model : child;
    }
    /* A string is never null, so only the first can be the result. */
    filter_node *string = node->first;
    while (string != NULL && !is_string_literal(string))
        string = string->next;
    if (string == NULL)
        return shared;
    operand value = model != NULL ? read_literal_like(string, model, shared) : (operand){0};
    if (!operand_is_value(&value))
        return DOMAIN_TEXT;
    string->value = value;
    return shared;
}

/* Text that is read as a number gives a float if it has a fraction. */
static bool type_may_give_float(value_type type)
{
    return type.id == TYPE_STRING || type.id == TYPE_FLOAT32 || type.id == TYPE_FLOAT64;
}

static bool may_be_float(const filter_node *node)
{
    switch (node->kind) {
    case NODE_LITERAL:
        return node->value.kind == OPERAND_FLOAT64;
    case NODE_COLUMN:
        return has_known_type(node->input) && type_may_give_float(node->input->type);
    case NODE_TRY_CAST:
        return type_may_give_float(node->target);
    case NODE_ARITHMETIC:
    case NODE_COALESCE:
        for (const filter_node *child = node->first; child != NULL; child = child->next)
            if (child->may_be_float)
                return true;
        return node->symbol == '/';
    default:
        return node->gives == DOMAIN_TEXT;
    }
}

static rowmill_status bind_node(filter *compiled, filter_node *node, domain wanted,
                                rowmill_error *error)
{
    node->gives = (uint8_t)domain_given(node);
    rowmill_status status = require(compiled, node, wanted, NULL, error);
    if (status != ROWMILL_OK)
        return status;
    for (filter_node *child = node->first; child != NULL; child = child->next) {
        status = bind_node(compiled, child, domain_taken((node_kind)node->kind), error);
        if (status != ROWMILL_OK)
            return status;
    }
    node->may_be_float = may_be_float(node);
    if (node->kind == NODE_COALESCE) {
        node->gives = (uint8_t)bind_coalesce(node);
        return require(compiled, node, wanted, NULL, error);
    }
    if (node->kind == NODE_COMPARISON && node->first != NULL)
        return bind_comparison(compiled, node, error);
    bool changes_case =
        node->kind == NODE_LOWER || node->kind == NODE_UPPER || node->kind == NODE_ILIKE;
    if (changes_case && compiled->locale == (locale_t)0)
        compiled->locale = string_locale_open();
    if (changes_case && compiled->locale == (locale_t)0)
        return errno == ENOMEM ? error_out_of_memory(error)
                               : filter_refuse(compiled, node->position, error,
                                               "changing case needs the system's C.UTF-8 locale");
    return ROWMILL_OK;
}

/* Returns a column below `node` that is not among the first `count` computed ones, but later. */
static const filter_node *find_uncomputed(const filter_node *node, size_t count)
{
    const filter_node *found =
        node->kind == NODE_COLUMN && node->input->computed_as > count ? node : NULL;
    for (const filter_node *child = node->first; child != NULL && found == NULL;
         child = child->next)
        found = find_uncomputed(child, count);
    return found;
}

rowmill_status filter_bind(filter *compiled, rowmill_error *error)
{
    for (size_t i = 0; i < compiled->computed.count; i++) {
        filter_node *root = compiled->computed.items[i].root;
        const filter_node *early = find_uncomputed(root, i);
        if (early != NULL)
            return filter_refuse(
                compiled, early->position, error,
                early->input->computed_as > i + 1
                    ? "this column is computed later (put it first)"
                    : "a column cannot be computed from itself (to replace a "
                      "column, rename it, compute from the new name and drop that)");
        rowmill_status status = bind_node(compiled, root, DOMAIN_ANY, error);
        if (status != ROWMILL_OK)
            return status;
    }
    return compiled->root != NULL ? bind_node(compiled, compiled->root, DOMAIN_BOOL, error)
                                  : ROWMILL_OK;
}

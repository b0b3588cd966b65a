/* The filter is evaluated while a row is still being parsed, so that the rest of a rejected row can
 * be skipped. A condition therefore gives the set of truth values that it may still have, and a
 * column that has not arrived yet may have any value.
 *
 * A value that cannot be read, such as "n/a" compared with a number, is at first treated as unknown
 * too. Only if the verdict of the whole row depends on it does a second pass treat it as null and
 * count it. This keeps the count the same, however early a row is decided. */
#include "plan/filter/evaluate.h"

#include <stdlib.h>

#include "base/error.h"
#include "plan/filter/cast.h"
#include "plan/filter/fast_compare.h"
#include "value/float.h"
#include "value/number.h"

/* These are Unicode's space separators, which trim removes by default. */
#define SPACES                                                                                   \
    TEXT(" \u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u202F" \
         "\u205F\u3000")

struct filter_evaluator {
    const filter *compiled;
    const filter_node *condition; /* NULL if every row passes. */
    const filter_cell *cells;
    bool row_is_whole;
    bool is_second_pass; /* In the second pass, unreadable values are null and failures count. */
    rowmill_status failure;
    int64_t unreadable;
    arena scratch; /* Holds computed text until the next decision. */
    regex_matcher *matcher;
    char spare[PRINT_CAPACITY];
    bool is_counted[]; /* Has one flag for each cell, and a last one for all computed values. */
};

static const text_context COMPUTED = {&STANDARD_SPELLING, TYPE_STRING};

static truth_set test(filter_evaluator *evaluator, const filter_node *node);
static operand evaluate(filter_evaluator *evaluator, const filter_node *node, domain wanted);

filter_evaluator *filter_evaluator_new(const filter *compiled, bool applies_condition)
{
    filter_evaluator *evaluator = calloc(1, sizeof *evaluator + compiled->inputs.count + 1);
    if (evaluator == NULL)
        return NULL;
    evaluator->compiled = compiled;
    evaluator->condition = applies_condition ? compiled->root : NULL;
    if (compiled->patterns.count > 0) {
        evaluator->matcher = regex_matcher_new(0);
        if (evaluator->matcher == NULL) {
            free(evaluator);
            return NULL;
        }
    }
    return evaluator;
}

void filter_evaluator_free(filter_evaluator *evaluator)
{
    if (evaluator == NULL)
        return;
    regex_matcher_free(evaluator->matcher);
    arena_free(&evaluator->scratch);
    free(evaluator);
}

static operand fail(filter_evaluator *evaluator, rowmill_status status)
{
    if (evaluator->is_second_pass)
        evaluator->failure = status;
    return operand_of_kind(OPERAND_UNKNOWN);
}

static operand text_or_failure(filter_evaluator *evaluator, rowmill_text text)
{
    return text.data != NULL ? operand_of_text(text) : fail(evaluator, ROWMILL_OUT_OF_MEMORY);
}

/* Returns the operand that replaces an unreadable value of `node`. The second pass counts each cell
 * at most once. */
static operand note_unreadable(filter_evaluator *evaluator, const filter_node *node)
{
    if (!evaluator->is_second_pass)
        return operand_of_kind(OPERAND_UNKNOWN);
    size_t index =
        node->kind == NODE_COLUMN ? node->input->cell : evaluator->compiled->inputs.count;
    evaluator->unreadable += !evaluator->is_counted[index];
    evaluator->is_counted[index] = true;
    return operand_of_kind(OPERAND_NULL);
}

/* Columns. */

static text_context context_of(const filter_evaluator *evaluator, const filter_node *node)
{
    if (node->kind != NODE_COLUMN)
        return COMPUTED;
    const filter_cell *cell = &evaluator->cells[node->input->cell];
    const spelling *written = cell->is_of_file ? &cell->written : &node->input->written;
    if (!follows_spelling((text_kind)cell->kind, node->input->type))
        written = &STANDARD_SPELLING;
    return (text_context){written, (type_id)node->input->type.id};
}

/* The text of a typed column is that of its value, not that of the input: 12.50 is "12.5". */
static operand print_text_cell(filter_evaluator *evaluator, const filter_input *input,
                               rowmill_text text, const spelling *written)
{
    scalar stored;
    if (value_read(text, input->type, written, &stored) != READ_OK)
        return input->is_declared ? operand_of_kind(OPERAND_UNREADABLE) : operand_of_text(text);
    char *spare = arena_allocate(&evaluator->scratch, PRINT_CAPACITY);
    if (spare == NULL)
        return fail(evaluator, ROWMILL_OUT_OF_MEMORY);
    rowmill_value value = value_from_scalar(input->type, &stored, spare);
    return operand_of_text(value_print(&value, spare));
}

static operand read_text_cell(filter_evaluator *evaluator, const filter_input *input,
                              rowmill_text text, domain wanted, text_context context)
{
    if (input->type.id == TYPE_STRING)
        return operand_read(text, wanted, context);
    if (value_is_blank(text, input->type, context.written))
        return operand_of_kind(OPERAND_NULL);
    if (input->is_declared && wanted != DOMAIN_TEXT)
        return operand_read_type(text, input->type, context.written);
    if (wanted == DOMAIN_INSTANT_OR_TEXT && domain_of_type(input->type) == DOMAIN_INSTANT) {
        operand instant = operand_read(text, DOMAIN_INSTANT, context);
        if (operand_is_value(&instant))
            return instant;
    }
    if (wanted == DOMAIN_TEXT || wanted == DOMAIN_INSTANT_OR_TEXT)
        return print_text_cell(evaluator, input, text, context.written);
    return operand_read(text, wanted, context);
}

static operand read_typed_cell(filter_evaluator *evaluator, const filter_input *input,
                               const rowmill_value *value, domain wanted)
{
    operand typed = operand_of_value(value);
    if (wanted == DOMAIN_INSTANT_OR_TEXT && typed.kind == OPERAND_INSTANT)
        return typed;
    if (wanted == DOMAIN_TEXT || wanted == DOMAIN_INSTANT_OR_TEXT ||
        (input->is_declared && input->type.id == TYPE_STRING)) {
        char *spare = arena_allocate(&evaluator->scratch, PRINT_CAPACITY);
        typed = spare != NULL ? operand_of_text(value_print(value, spare))
                              : fail(evaluator, ROWMILL_OUT_OF_MEMORY);
    } else if (input->is_declared) {
        scalar stored;
        typed = value_cast(value, input->type, &stored) ? operand_of_scalar(input->type, &stored)
                                                        : operand_of_kind(OPERAND_UNREADABLE);
    }
    return operand_convert(typed, wanted, COMPUTED);
}

static operand read_column(filter_evaluator *evaluator, const filter_node *node, domain wanted)
{
    const filter_cell *cell = &evaluator->cells[node->input->cell];
    if (cell->state == CELL_PENDING && !evaluator->row_is_whole)
        return operand_of_kind(OPERAND_UNKNOWN);
    if (cell->state == CELL_UNREADABLE)
        return operand_of_kind(OPERAND_UNREADABLE);
    if (cell->state != CELL_VALUE || cell->value.kind == ROWMILL_NULL)
        return operand_of_kind(OPERAND_NULL);
    if (cell->value.kind == ROWMILL_TEXT)
        return read_text_cell(evaluator, node->input, cell->value.as.text, wanted,
                              context_of(evaluator, node));
    return read_typed_cell(evaluator, node->input, &cell->value, wanted);
}

/* Returns the type that inference would give this one text of a column. */
static value_type infer_cell_type(const filter_evaluator *evaluator, const filter_node *node,
                                  rowmill_text text)
{
    evidence seen = {0};
    text_kind kind = (text_kind)evaluator->cells[node->input->cell].kind;
    evidence_observe(&seen, text, kind != 0 ? kind : TEXT_PLAIN,
                     context_of(evaluator, node).written);
    return evidence_type(&seen);
}

/* Values. */

/* Returns the value with the type that the table shows, where `evaluate` would leave the text of an
 * inferred column unread. */
static operand evaluate_own(filter_evaluator *evaluator, const filter_node *node)
{
    operand value = evaluate(evaluator, node, DOMAIN_ANY);
    if (node->kind != NODE_COLUMN || value.kind != OPERAND_TEXT)
        return value;
    value_type type = node->input->lacks_values ? infer_cell_type(evaluator, node, value.text)
                                                : node->input->type;
    if (type.id == TYPE_STRING)
        return value;
    text_context context = context_of(evaluator, node);
    operand typed = operand_read_type(value.text, type, context.written);
    if (typed.kind == OPERAND_UNREADABLE)
        typed = operand_read(value.text, domain_of_type(type), context);
    return typed.kind == OPERAND_UNREADABLE ? value : typed;
}

static operand print_operand(filter_evaluator *evaluator, operand value)
{
    if (!operand_is_value(&value) || value.kind == OPERAND_TEXT)
        return value;
    char *spare = arena_allocate(&evaluator->scratch, PRINT_CAPACITY);
    if (spare == NULL)
        return fail(evaluator, ROWMILL_OUT_OF_MEMORY);
    rowmill_value plain = operand_to_value(&value, spare);
    return operand_of_text(value_print(&plain, spare));
}

static operand coalesce(filter_evaluator *evaluator, const filter_node *node)
{
    operand value = operand_of_kind(OPERAND_NULL);
    for (const filter_node *child = node->first; child != NULL && value.kind == OPERAND_NULL;
         child = child->next)
        value = evaluate_own(evaluator, child);
    return node->gives == DOMAIN_TEXT ? print_operand(evaluator, value) : value;
}

static operand try_cast(filter_evaluator *evaluator, const filter_node *node)
{
    operand value = evaluate_own(evaluator, node->first);
    if (!operand_is_value(&value))
        return value;
    return node->target.id == TYPE_STRING
               ? print_operand(evaluator, value)
               : operand_cast(value, node->target, context_of(evaluator, node->first).written);
}

/* Evaluates the children into `values`. If any is null or unknown, it returns false and leaves the
 * node's result in values[0]. Null takes precedence over unknown, since the result is then null
 * whatever the unknown value is. */
static bool evaluate_children(filter_evaluator *evaluator, const filter_node *node, domain wanted,
                              operand values[3])
{
    operand_kind least = OPERAND_TEXT;
    size_t count = 0;
    for (const filter_node *child = node->first; child != NULL; child = child->next, count++) {
        values[count] = evaluate(evaluator, child, wanted);
        least = MIN(least, (operand_kind)values[count].kind);
    }
    if (least == OPERAND_TEXT)
        return true;
    values[0] = operand_of_kind(least);
    return false;
}

static operand calculate(filter_evaluator *evaluator, const filter_node *node)
{
    operand values[3] = {0};
    if (!evaluate_children(evaluator, node, DOMAIN_NUMBER, values))
        return values[0];
    if (node->first->next != NULL)
        return operand_calculate(node->symbol, &values[0], &values[1]);
    operand sign = {.kind = OPERAND_EXACT, .digits = node->symbol == '-' ? -1 : 1};
    return operand_calculate('*', &sign, &values[0]);
}

static operand change_case(filter_evaluator *evaluator, rowmill_text text, case_change change)
{
    return text_or_failure(evaluator, string_change_case(evaluator->compiled->locale, text, change,
                                                         &evaluator->scratch));
}

static operand call_function(filter_evaluator *evaluator, const filter_node *node)
{
    operand values[3] = {[1] = operand_of_text(SPACES)};
    if (!evaluate_children(evaluator, node, DOMAIN_TEXT, values))
        return values[0];
    rowmill_text text = values[0].text;
    switch (node->kind) {
    case NODE_LENGTH:
        return (operand){.kind = OPERAND_EXACT, .digits = string_length(text)};
    case NODE_TRIM:
        return operand_of_text(
            string_trim_end(string_trim_start(text, values[1].text), values[1].text));
    case NODE_LTRIM:
        return operand_of_text(string_trim_start(text, values[1].text));
    case NODE_RTRIM:
        return operand_of_text(string_trim_end(text, values[1].text));
    case NODE_REPLACE:
        return text_or_failure(
            evaluator, string_replace(text, values[1].text, values[2].text, &evaluator->scratch));
    default:
        return change_case(evaluator, text, node->kind == NODE_LOWER ? TO_LOWER : TO_UPPER);
    }
}

static operand operand_of_truths(truth_set possible)
{
    if (possible == MAY_BE_TRUE || possible == MAY_BE_FALSE)
        return (operand){.kind = OPERAND_BOOL, .digits = possible == MAY_BE_TRUE};
    return operand_of_kind(possible == MAY_BE_NULL ? OPERAND_NULL : OPERAND_UNKNOWN);
}

static operand compute(filter_evaluator *evaluator, const filter_node *node, domain wanted)
{
    switch (node->kind) {
    case NODE_LITERAL:
        return node->value;
    case NODE_ARITHMETIC:
        return calculate(evaluator, node);
    case NODE_COALESCE:
        return wanted == DOMAIN_TEXT ? print_operand(evaluator, coalesce(evaluator, node))
                                     : coalesce(evaluator, node);
    case NODE_TRY_CAST:
        return try_cast(evaluator, node);
    default:
        return node->kind >= NODE_COMPARISON ? operand_of_truths(test(evaluator, node))
                                             : call_function(evaluator, node);
    }
}

/* Returns null, unknown, or a value in the domain `wanted`. */
static operand evaluate(filter_evaluator *evaluator, const filter_node *node, domain wanted)
{
    operand value = node->kind == NODE_COLUMN
                        ? read_column(evaluator, node, wanted)
                        : operand_convert(compute(evaluator, node, wanted), wanted, COMPUTED);
    return value.kind == OPERAND_UNREADABLE ? note_unreadable(evaluator, node) : value;
}

/* Conditions. */

static truth_set truths_without_value(const operand *a, const operand *b)
{
    return a->kind == OPERAND_NULL || b->kind == OPERAND_NULL ? MAY_BE_NULL : MAY_BE_ANYTHING;
}

/* Returns the truth values that AND or OR may give. `decisive` is the value that decides the result
 * by itself: false for AND, and true for OR. */
HOT_INLINE truth_set join(truth_set a, truth_set b, truth_set decisive)
{
    truth_set neutral = decisive ^ (MAY_BE_TRUE | MAY_BE_FALSE);
    truth_set null = a != decisive && b != decisive ? (a | b) & MAY_BE_NULL : 0;
    return ((a | b) & decisive) | (a & b & neutral) | null;
}

/* Returns the domain that type inference would give this one value of an undeclared column. */
static domain domain_shown(filter_evaluator *evaluator, const filter_node *node)
{
    bool is_column = node->kind == NODE_COLUMN;
    operand value =
        is_column ? read_column(evaluator, node, DOMAIN_ANY) : compute(evaluator, node, DOMAIN_ANY);
    return is_column && value.kind == OPERAND_TEXT
               ? domain_of_type(infer_cell_type(evaluator, node, value.text))
               : domain_of_operand(&value);
}

/* Two undeclared columns are compared as numbers, times or bools if both values are of that kind,
 * and otherwise as text. */
static domain domain_shared(filter_evaluator *evaluator, const filter_node *a, const filter_node *b)
{
    if (a->kind == NODE_LITERAL || b->kind == NODE_LITERAL)
        return DOMAIN_ANY;
    domain shown = domain_shown(evaluator, a);
    return shown == domain_shown(evaluator, b) ? shown : DOMAIN_TEXT;
}

static truth_set search_list(filter_evaluator *evaluator, const filter_node *node)
{
    operand subject = evaluate(evaluator, node->first, (domain)node->first->next->compared_as);
    if (!operand_is_value(&subject))
        return truths_without_value(&subject, &subject);
    for (size_t low = 0, high = node->sorted_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        ordering order = operand_compare(&subject, &node->sorted[middle]);
        if (order == ORDER_EQUAL)
            return MAY_BE_TRUE;
        if (order == ORDER_LESS)
            high = middle;
        else
            low = middle + 1;
    }
    return MAY_BE_FALSE;
}

static truth_set compare_one(filter_evaluator *evaluator, const operand *subject,
                             const filter_node *other, domain chosen)
{
    operand value = other->kind == NODE_LITERAL ? other->value : evaluate(evaluator, other, chosen);
    if (chosen == DOMAIN_INSTANT_OR_TEXT && subject->kind == OPERAND_TEXT)
        value = other->parsed;
    if (!operand_is_value(subject) || !operand_is_value(&value))
        return truths_without_value(subject, &value);
    return truth_of((operand_compare(subject, &value) & other->accepts) != 0);
}

static truth_set compare(filter_evaluator *evaluator, const filter_node *node)
{
    if (node->sorted_count > 0)
        return search_list(evaluator, node);
    truth_set decisive = truth_of(node->needs_any);
    truth_set result = truth_of(!node->needs_any);
    operand subject = {0};
    int read_as = -1;
    for (const filter_node *other = node->first->next; other != NULL && result != decisive;
         other = other->next) {
        domain chosen = (domain)other->compared_as;
        if (chosen == DOMAIN_ANY)
            chosen = domain_shared(evaluator, node->first, other);
        if ((int)chosen != read_as)
            subject = evaluate(evaluator, node->first, chosen);
        read_as = (int)chosen;
        result = join(result, compare_one(evaluator, &subject, other, chosen), decisive);
    }
    return result;
}

static truth_set test_like(filter_evaluator *evaluator, const filter_node *node)
{
    operand values[3] = {[2] = operand_of_text(TEXT(""))};
    if (!evaluate_children(evaluator, node, DOMAIN_TEXT, values))
        return truths_without_value(&values[0], &values[0]);
    for (size_t i = 0; i < COUNT_OF(values) && node->kind == NODE_ILIKE; i++) {
        values[i] = change_case(evaluator, values[i].text, TO_LOWER);
        if (!operand_is_value(&values[i]))
            return MAY_BE_ANYTHING;
    }
    return truth_of(string_is_like(values[0].text, values[1].text, values[2].text));
}

static truth_set test_regexp(filter_evaluator *evaluator, const filter_node *node)
{
    operand subject = evaluate(evaluator, node->first, DOMAIN_TEXT);
    if (!operand_is_value(&subject))
        return truths_without_value(&subject, &subject);
    regex_result result = regex_search(node->pattern, evaluator->matcher, subject.text);
    if (result == REGEX_MATCHES || result == REGEX_DIFFERS)
        return truth_of(result == REGEX_MATCHES);
    fail(evaluator, result == REGEX_GAVE_UP ? ROWMILL_LIMIT_ERROR : ROWMILL_OUT_OF_MEMORY);
    return MAY_BE_ANYTHING;
}

static truth_set test_null(filter_evaluator *evaluator, const filter_node *subject)
{
    if (subject->kind == NODE_COLUMN && evaluator->cells[subject->input->cell].is_struct)
        return MAY_BE_FALSE;
    operand value = evaluate(evaluator, subject, DOMAIN_ANY);
    return value.kind == OPERAND_UNKNOWN ? MAY_BE_TRUE | MAY_BE_FALSE
                                         : truth_of(value.kind == OPERAND_NULL);
}

/* Returns the possible answers to whether a condition is `sought`, as in IS TRUE. */
static truth_set whether(truth_set possible, truth_set sought)
{
    return ((possible & sought) != 0 ? MAY_BE_TRUE : 0) |
           ((possible & ~sought) != 0 ? MAY_BE_FALSE : 0);
}

static truth_set negate(truth_set possible)
{
    return (possible & MAY_BE_NULL) | (possible & MAY_BE_TRUE) << 1 |
           (possible & MAY_BE_FALSE) >> 1;
}

static __attribute__((noinline)) truth_set test_generally(filter_evaluator *evaluator,
                                                          const filter_node *node)
{
    switch (node->kind) {
    case NODE_COMPARISON:
        return compare(evaluator, node);
    case NODE_IS_NULL:
        return test_null(evaluator, node->first);
    case NODE_IS_TRUTH:
        return whether(test(evaluator, node->first), node->sought);
    case NODE_LIKE:
    case NODE_ILIKE:
        return test_like(evaluator, node);
    case NODE_REGEXP:
        return test_regexp(evaluator, node);
    default: {
        operand value = evaluate(evaluator, node, DOMAIN_BOOL);
        return operand_is_value(&value) ? truth_of(value.digits != 0)
                                        : truths_without_value(&value, &value);
    }
    }
}

HOT_INLINE truth_set test_inline(filter_evaluator *evaluator, const filter_node *node)
{
    truth_set result = node->fast_comparisons != 0
                           ? compare_fast(node, evaluator->cells, evaluator->row_is_whole)
                           : 0;
    return LIKELY(result != 0) ? result : test(evaluator, node);
}

static truth_set test_chain(filter_evaluator *evaluator, const filter_node *node)
{
    truth_set decisive = truth_of(node->kind == NODE_OR);
    truth_set result = truth_of(node->kind != NODE_OR);
    for (const filter_node *child = node->first; child != NULL; child = child->next) {
        truth_set next = test_inline(evaluator, child);
        if (next == decisive)
            return decisive;
        result = join(result, next, decisive);
    }
    return result;
}

static truth_set test(filter_evaluator *evaluator, const filter_node *node)
{
    if (node->kind == NODE_AND || node->kind == NODE_OR)
        return test_chain(evaluator, node);
    return node->kind == NODE_NOT ? negate(test_inline(evaluator, node->first))
                                  : test_generally(evaluator, node);
}

static void begin_second_pass(filter_evaluator *evaluator)
{
    memset(evaluator->is_counted, 0, evaluator->compiled->inputs.count + 1);
    evaluator->is_second_pass = true;
}

/* The second pass, which decides a whole row whose verdict depends on a value that could not be
 * read or computed. */
static COLD verdict decide_in_second_pass(filter_evaluator *evaluator)
{
    begin_second_pass(evaluator);
    truth_set result = test(evaluator, evaluator->condition);
    evaluator->is_second_pass = false;
    return result == MAY_BE_TRUE && evaluator->failure == ROWMILL_OK ? VERDICT_PASS : VERDICT_FAIL;
}

HOT_INLINE void begin_first_pass(filter_evaluator *evaluator, const filter_cell *cells,
                                 bool row_is_whole)
{
    evaluator->cells = cells;
    evaluator->row_is_whole = row_is_whole;
    evaluator->failure = ROWMILL_OK;
    evaluator->unreadable = 0;
    if (UNLIKELY(evaluator->scratch.used != 0))
        arena_clear(&evaluator->scratch);
}

verdict filter_decide(filter_evaluator *evaluator, const filter_cell *cells, bool row_is_whole)
{
    if (UNLIKELY(evaluator->condition == NULL))
        return VERDICT_PASS;
    begin_first_pass(evaluator, cells, row_is_whole);
    truth_set result = test_inline(evaluator, evaluator->condition);
    if ((result & MAY_BE_TRUE) == 0)
        return VERDICT_FAIL;
    if (result == MAY_BE_TRUE)
        return VERDICT_PASS;
    return row_is_whole ? decide_in_second_pass(evaluator) : VERDICT_UNDECIDED;
}

rowmill_value filter_compute(filter_evaluator *evaluator, const filter_cell *cells, size_t index)
{
    const filter_node *root = evaluator->compiled->computed.items[index].root;
    begin_first_pass(evaluator, cells, true);
    operand result = evaluate_own(evaluator, root);
    if (UNLIKELY(result.kind == OPERAND_UNKNOWN)) {
        begin_second_pass(evaluator);
        result = evaluate_own(evaluator, root);
        evaluator->is_second_pass = false;
    }
    /* One decimal among floats would make the whole column decimal. */
    if (root->may_be_float && result.kind == OPERAND_EXACT && result.scale > 0 &&
        wide_magnitude(result.digits) < (__uint128_t)wide_power(SAFE_DIGITS))
        return (rowmill_value){ROWMILL_FLOAT64, .as.float64 = operand_to_double(&result)};
    return operand_to_value(&result, evaluator->spare);
}

int64_t filter_unreadable(const filter_evaluator *evaluator)
{
    return evaluator->unreadable;
}

rowmill_status filter_failure(const filter_evaluator *evaluator, rowmill_error *error)
{
    if (evaluator->failure == ROWMILL_LIMIT_ERROR)
        return rowmill_error_set(error, ROWMILL_LIMIT_ERROR, "filter: " REGEX_ADVICE);
    return evaluator->failure == ROWMILL_OK ? ROWMILL_OK : error_out_of_memory(error);
}

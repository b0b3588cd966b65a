/* The filter's evaluator.
 *
 * A condition gives the set of truth values that it may still have. A value that cannot be read is
 * at first taken as unknown, like one that has not arrived; only if the verdict hangs on it is it
 * taken as null and counted. So the count is the same however early a row is decided. */
#include <stdlib.h>

#include "base/error.h"
#include "plan/filter/fast_compare.h"

/* Unicode's space separators, which trim removes. */
#define SPACES                                                                                   \
    TEXT(" \u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u202F" \
         "\u205F\u3000")

struct filter_run {
    const filter *compiled;
    const filter_cell *cells;
    bool row_is_whole;
    bool is_settling; /* What cannot be read is now null. */
    rowmill_status failure;
    int64_t unreadable;
    arena scratch;
    regex_matcher *matcher;
    bool is_counted[]; /* For each cell, and then for all computed values. */
};

static const text_origin COMPUTED = {&STANDARD_SPELLING, TYPE_STRING};

static truths test(filter_run *run, const filter_node *node);
static operand evaluate(filter_run *run, const filter_node *node, domain wanted);

filter_run *filter_run_new(const filter *compiled)
{
    filter_run *run = calloc(1, sizeof *run + compiled->inputs.count + 1);
    if (run == NULL)
        return NULL;
    run->compiled = compiled;
    if (compiled->patterns.count > 0) {
        run->matcher = regex_matcher_new(0);
        if (run->matcher == NULL) {
            free(run);
            return NULL;
        }
    }
    return run;
}

void filter_run_free(filter_run *run)
{
    if (run == NULL)
        return;
    regex_matcher_free(run->matcher);
    arena_free(&run->scratch);
    free(run);
}

static operand fail(filter_run *run, rowmill_status status)
{
    if (run->is_settling)
        run->failure = status;
    return operand_of_kind(OPERAND_UNKNOWN);
}

static operand made_text(filter_run *run, rowmill_text text)
{
    return text.data != NULL ? operand_of_text(text) : fail(run, ROWMILL_OUT_OF_MEMORY);
}

/* What stands in for a value of `node` that cannot be read. */
static operand note_unreadable(filter_run *run, const filter_node *node)
{
    if (!run->is_settling)
        return operand_of_kind(OPERAND_UNKNOWN);
    size_t index = node->kind == NODE_COLUMN ? node->input->cell : run->compiled->inputs.count;
    run->unreadable += !run->is_counted[index];
    run->is_counted[index] = true;
    return operand_of_kind(OPERAND_NULL);
}

/* Columns. */

static text_origin origin_of(const filter_run *run, const filter_node *node)
{
    if (node->kind != NODE_COLUMN)
        return COMPUTED;
    bool is_standard =
        !follows_spelling((text_kind)run->cells[node->input->cell].kind, node->input->type);
    return (text_origin){is_standard ? &STANDARD_SPELLING : &node->input->written,
                         (type_id)node->input->type.id};
}

static operand read_text_cell(const filter_input *input, rowmill_text text, domain wanted,
                              text_origin origin)
{
    if (input->type.id == TYPE_STRING)
        return operand_read(text, wanted, origin);
    if (text_trim(text).size == 0)
        return operand_of_kind(OPERAND_NULL);
    if (input->is_declared && wanted != DOMAIN_TEXT)
        return operand_read_type(text, input->type, origin.written);
    if (wanted == DOMAIN_INSTANT_OR_TEXT && domain_of_type(input->type) == DOMAIN_INSTANT) {
        operand instant = operand_read(text, DOMAIN_INSTANT, origin);
        if (operand_is_value(&instant))
            return instant;
    }
    return operand_read(text, wanted, origin);
}

static operand read_typed_cell(filter_run *run, const filter_input *input,
                               const rowmill_value *value, domain wanted)
{
    operand typed = operand_of_value(value);
    if (wanted == DOMAIN_INSTANT_OR_TEXT && typed.kind == OPERAND_INSTANT)
        return typed;
    if (wanted == DOMAIN_TEXT || wanted == DOMAIN_INSTANT_OR_TEXT ||
        (input->is_declared && input->type.id == TYPE_STRING)) {
        char *spare = arena_allocate(&run->scratch, VALUE_TEXT_CAPACITY);
        typed = spare != NULL ? operand_of_text(value_print(value, spare))
                              : fail(run, ROWMILL_OUT_OF_MEMORY);
    } else if (input->is_declared) {
        scalar stored;
        typed = value_cast(value, input->type, &stored) ? operand_of_scalar(input->type, &stored)
                                                        : operand_of_kind(OPERAND_UNREADABLE);
    }
    return operand_convert(typed, wanted, COMPUTED);
}

static operand read_column(filter_run *run, const filter_node *node, domain wanted)
{
    const filter_cell *cell = &run->cells[node->input->cell];
    if (cell->state == CELL_PENDING && !run->row_is_whole)
        return operand_of_kind(OPERAND_UNKNOWN);
    if (cell->state == CELL_NESTED)
        return operand_of_kind(OPERAND_UNREADABLE);
    if (cell->state != CELL_VALUE || cell->value.kind == ROWMILL_NULL)
        return operand_of_kind(OPERAND_NULL);
    if (cell->value.kind == ROWMILL_TEXT)
        return read_text_cell(node->input, cell->value.as.text, wanted, origin_of(run, node));
    return read_typed_cell(run, node->input, &cell->value, wanted);
}

/* Values. */

/* Evaluates the children. If one is no value, gives false and the result in values[0]: null
 * wins over unknown, since no other value could change it. */
static bool evaluate_children(filter_run *run, const filter_node *node, domain wanted,
                              operand values[3])
{
    operand_kind least = OPERAND_TEXT;
    size_t count = 0;
    for (const filter_node *child = node->first; child != NULL; child = child->next, count++) {
        values[count] = evaluate(run, child, wanted);
        least = MIN(least, (operand_kind)values[count].kind);
    }
    if (least == OPERAND_TEXT)
        return true;
    values[0] = operand_of_kind(least);
    return false;
}

static operand calculate(filter_run *run, const filter_node *node)
{
    operand values[3] = {0};
    if (!evaluate_children(run, node, DOMAIN_NUMBER, values))
        return values[0];
    if (node->first->next != NULL)
        return operand_calculate(node->symbol, &values[0], &values[1]);
    operand sign = {.kind = OPERAND_EXACT, .digits = node->symbol == '-' ? -1 : 1};
    return operand_calculate('*', &sign, &values[0]);
}

static operand change_case(filter_run *run, rowmill_text text, case_change change)
{
    return made_text(run, letters_change_case(run->compiled->letters, text, change, &run->scratch));
}

static operand call_function(filter_run *run, const filter_node *node)
{
    operand values[3] = {[1] = operand_of_text(SPACES)};
    if (!evaluate_children(run, node, DOMAIN_TEXT, values))
        return values[0];
    rowmill_text text = values[0].text;
    switch (node->kind) {
    case NODE_LENGTH:
        return (operand){.kind = OPERAND_EXACT, .digits = letters_count(text)};
    case NODE_TRIM:
        return operand_of_text(letters_trim(text, values[1].text));
    case NODE_REPLACE:
        return made_text(run, letters_replace(text, values[1].text, values[2].text, &run->scratch));
    default:
        return change_case(run, text, node->kind == NODE_LOWER ? TO_LOWER : TO_UPPER);
    }
}

static operand operand_of_truths(truths possible)
{
    if (possible == MAY_BE_TRUE || possible == MAY_BE_FALSE)
        return (operand){.kind = OPERAND_BOOL, .digits = possible == MAY_BE_TRUE};
    return operand_of_kind(possible == MAY_BE_NULL ? OPERAND_NULL : OPERAND_UNKNOWN);
}

static operand compute(filter_run *run, const filter_node *node)
{
    if (node->kind == NODE_LITERAL)
        return node->value;
    if (node->kind >= NODE_COMPARISON)
        return operand_of_truths(test(run, node));
    return node->kind == NODE_ARITHMETIC ? calculate(run, node) : call_function(run, node);
}

/* Gives null, unknown or a value of the domain. */
static operand evaluate(filter_run *run, const filter_node *node, domain wanted)
{
    operand value = node->kind == NODE_COLUMN
                        ? read_column(run, node, wanted)
                        : operand_convert(compute(run, node), wanted, COMPUTED);
    return value.kind == OPERAND_UNREADABLE ? note_unreadable(run, node) : value;
}

/* Conditions. */

static truths truths_without_value(const operand *a, const operand *b)
{
    return a->kind == OPERAND_NULL || b->kind == OPERAND_NULL ? MAY_BE_NULL : MAY_BE_ANYTHING;
}

/* What AND or OR may give. `decisive` is the value that settles it: false for AND. */
HOT_INLINE truths join(truths a, truths b, truths decisive)
{
    truths neutral = decisive ^ (MAY_BE_TRUE | MAY_BE_FALSE);
    truths null = a != decisive && b != decisive ? (a | b) & MAY_BE_NULL : 0;
    return ((a | b) & decisive) | (a & b & neutral) | null;
}

/* The domain of an undeclared column's value, as inference sees it. */
static domain domain_shown(const filter_run *run, const filter_node *node, const operand *value)
{
    if (value->kind != OPERAND_TEXT)
        return domain_of_operand(value);
    evidence seen = {0};
    text_kind kind = (text_kind)run->cells[node->input->cell].kind;
    evidence_observe(&seen, value->text, kind != 0 ? kind : TEXT_PLAIN,
                     origin_of(run, node).written);
    return domain_of_type(evidence_type(&seen));
}

/* Two undeclared columns are numbers if both are, else times if both are, else text. */
static domain domain_shared(filter_run *run, const filter_node *a, const filter_node *b)
{
    if (a->kind != NODE_COLUMN || b->kind != NODE_COLUMN)
        return DOMAIN_ANY;
    operand left = read_column(run, a, DOMAIN_ANY);
    operand right = read_column(run, b, DOMAIN_ANY);
    domain shown = domain_shown(run, a, &left);
    return shown == domain_shown(run, b, &right) ? shown : DOMAIN_TEXT;
}

static truths search_list(filter_run *run, const filter_node *node)
{
    operand subject = evaluate(run, node->first, (domain)node->first->next->compared_as);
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

static truths compare_one(filter_run *run, const operand *subject, const filter_node *other,
                          domain chosen)
{
    operand value = other->kind == NODE_LITERAL ? other->value : evaluate(run, other, chosen);
    if (chosen == DOMAIN_INSTANT_OR_TEXT && subject->kind == OPERAND_TEXT)
        value = other->parsed;
    if (!operand_is_value(subject) || !operand_is_value(&value))
        return truths_without_value(subject, &value);
    return truth_of((operand_compare(subject, &value) & other->accepts) != 0);
}

static truths compare(filter_run *run, const filter_node *node)
{
    if (node->sorted_count > 0)
        return search_list(run, node);
    truths decisive = truth_of(node->needs_any);
    truths result = truth_of(!node->needs_any);
    operand subject = {0};
    int read_as = -1;
    for (const filter_node *other = node->first->next; other != NULL && result != decisive;
         other = other->next) {
        domain chosen = (domain)other->compared_as;
        if (chosen == DOMAIN_ANY)
            chosen = domain_shared(run, node->first, other);
        if ((int)chosen != read_as)
            subject = evaluate(run, node->first, chosen);
        read_as = (int)chosen;
        result = join(result, compare_one(run, &subject, other, chosen), decisive);
    }
    return result;
}

static truths test_like(filter_run *run, const filter_node *node)
{
    operand values[3] = {[2] = operand_of_text(TEXT(""))};
    if (!evaluate_children(run, node, DOMAIN_TEXT, values))
        return truths_without_value(&values[0], &values[0]);
    for (size_t i = 0; i < COUNT_OF(values) && node->kind == NODE_ILIKE; i++) {
        values[i] = change_case(run, values[i].text, TO_LOWER);
        if (!operand_is_value(&values[i]))
            return MAY_BE_ANYTHING;
    }
    return truth_of(letters_are_like(values[0].text, values[1].text, values[2].text));
}

static truths test_regexp(filter_run *run, const filter_node *node)
{
    operand subject = evaluate(run, node->first, DOMAIN_TEXT);
    if (!operand_is_value(&subject))
        return truths_without_value(&subject, &subject);
    regex_result result = regex_search(node->pattern, run->matcher, subject.text);
    if (result == REGEX_MATCHES || result == REGEX_DIFFERS)
        return truth_of(result == REGEX_MATCHES);
    fail(run, result == REGEX_GAVE_UP ? ROWMILL_LIMIT_ERROR : ROWMILL_OUT_OF_MEMORY);
    return MAY_BE_ANYTHING;
}

static truths test_null(filter_run *run, const filter_node *subject)
{
    if (subject->kind == NODE_COLUMN && run->cells[subject->input->cell].state == CELL_NESTED)
        return MAY_BE_FALSE;
    operand value = evaluate(run, subject, DOMAIN_ANY);
    return value.kind == OPERAND_UNKNOWN ? MAY_BE_TRUE | MAY_BE_FALSE
                                         : truth_of(value.kind == OPERAND_NULL);
}

/* What may come of asking whether a condition is `sought`. */
static truths whether(truths possible, truths sought)
{
    return ((possible & sought) != 0 ? MAY_BE_TRUE : 0) |
           ((possible & ~sought) != 0 ? MAY_BE_FALSE : 0);
}

static truths negate(truths possible)
{
    return (possible & MAY_BE_NULL) | (possible & MAY_BE_TRUE) << 1 |
           (possible & MAY_BE_FALSE) >> 1;
}

static __attribute__((noinline)) truths test_generally(filter_run *run, const filter_node *node)
{
    switch (node->kind) {
    case NODE_COMPARISON:
        return compare(run, node);
    case NODE_IS_NULL:
        return test_null(run, node->first);
    case NODE_IS_TRUTH:
        return whether(test(run, node->first), node->sought);
    case NODE_LIKE:
    case NODE_ILIKE:
        return test_like(run, node);
    case NODE_REGEXP:
        return test_regexp(run, node);
    default: {
        operand value = evaluate(run, node, DOMAIN_BOOL);
        return operand_is_value(&value) ? truth_of(value.digits != 0)
                                        : truths_without_value(&value, &value);
    }
    }
}

HOT_INLINE truths test_inline(filter_run *run, const filter_node *node)
{
    truths result = node->shortcuts != 0 ? compare_fast(node, run->cells, run->row_is_whole) : 0;
    return LIKELY(result != 0) ? result : test(run, node);
}

static truths test_chain(filter_run *run, const filter_node *node)
{
    truths decisive = truth_of(node->kind == NODE_OR);
    truths result = truth_of(node->kind != NODE_OR);
    for (const filter_node *child = node->first; child != NULL; child = child->next) {
        truths next = test_inline(run, child);
        if (next == decisive)
            return decisive;
        result = join(result, next, decisive);
    }
    return result;
}

static truths test(filter_run *run, const filter_node *node)
{
    if (node->kind == NODE_AND || node->kind == NODE_OR)
        return test_chain(run, node);
    return node->kind == NODE_NOT ? negate(test_inline(run, node->first))
                                  : test_generally(run, node);
}

/* Decides a whole row whose verdict hangs on something that could not be read or computed. */
static COLD verdict settle(filter_run *run)
{
    memset(run->is_counted, 0, run->compiled->inputs.count + 1);
    run->is_settling = true;
    truths result = test(run, run->compiled->root);
    run->is_settling = false;
    return result == MAY_BE_TRUE && run->failure == ROWMILL_OK ? VERDICT_PASS : VERDICT_FAIL;
}

verdict filter_decide(filter_run *run, const filter_cell *cells, bool row_is_whole)
{
    run->cells = cells;
    run->row_is_whole = row_is_whole;
    run->failure = ROWMILL_OK;
    run->unreadable = 0;
    if (UNLIKELY(run->scratch.used != 0))
        arena_clear(&run->scratch);
    truths result = test_inline(run, run->compiled->root);
    if ((result & MAY_BE_TRUE) == 0)
        return VERDICT_FAIL;
    if (result == MAY_BE_TRUE)
        return VERDICT_PASS;
    return row_is_whole ? settle(run) : VERDICT_UNDECIDED;
}

int64_t filter_unreadable(const filter_run *run)
{
    return run->unreadable;
}

rowmill_status filter_failure(const filter_run *run, rowmill_error *error)
{
    if (run->failure == ROWMILL_LIMIT_ERROR)
        return rowmill_error_set(error, ROWMILL_LIMIT_ERROR, "filter: " REGEX_ADVICE);
    return run->failure == ROWMILL_OK ? ROWMILL_OK : error_out_of_memory(error);
}

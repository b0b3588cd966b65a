/* A state of the predictor must settle what the bytes after it mean. The first state of a row is
 * keyed by the row's name, mark, depth and namespaces. Any other is keyed by the value before it
 * and by its element's *place*, which stands for the parent's place and the element's start tag up
 * to its first value: all that the dialect may have gone by. */
#include "formats/xml/learner.h"

#include <stdlib.h>

#include "formats/xml/state.h"

enum {
    MAX_BINDING_BYTES = 4096,
    COST_OF_MISS = 2,
    MAX_DEBT = 128,
    CREDIT_AFTER_REST = 16,
    SHORTEST_REST = 32,
    LONGEST_REST = 4096
};

typedef enum { KEY_FIRST, KEY_PLACE, KEY_VALUE } key_kind;

void xml_learner_free(xml_learner *learner)
{
    predictor_free(&learner->gaps);
    free(learner->steps.items);
    buffer_free(&learner->key);
    free((void *)learner->places.items);
    name_table_free(&learner->attribute_numbers);
    arena_free(&learner->attribute_names);
}

static gap_state *find_state(xml_learner *learner, key_kind kind, uint64_t first, uint64_t second,
                             rowmill_text text)
{
    uint64_t numbers[] = {kind, first, second};
    if (!buffer_append(&learner->key, numbers, sizeof numbers) ||
        !buffer_append(&learner->key, text.data, text.size))
        return NULL;
    gap_state *state = predictor_state(&learner->gaps, buffer_text(&learner->key));
    learner->key.size = 0;
    return state;
}

gap_state *xml_learner_first_state(xml_learner *learner, const xml_tokenizer *tokens)
{
    if (learner->rest > 0) {
        learner->rest--;
        return NULL;
    }
    const xml_element *row = xml_innermost(tokens);
    learner->key.size = 0;
    if (!state_put_number(&learner->key, row->outer_bindings))
        return NULL;
    for (size_t i = 0; i < row->outer_bindings; i++) {
        const xml_binding *binding = &tokens->bindings.items[i];
        if (learner->key.size + binding->prefix.size + binding->space.size > MAX_BINDING_BYTES) {
            learner->rest = LONGEST_REST;
            return NULL;
        }
        if (!state_put_text(&learner->key, binding->prefix) ||
            !state_put_text(&learner->key, binding->space))
            return NULL;
    }
    return find_state(learner, KEY_FIRST, tokens->open.count, row->mark, row->name);
}

void xml_learner_count_hits(xml_learner *learner, size_t rows)
{
    if (rows < learner->debt)
        learner->debt -= rows;
    else
        learner->debt = learner->last_rest = 0;
}

void xml_learner_count_miss(xml_learner *learner)
{
    learner->debt += COST_OF_MISS;
    if (learner->debt < MAX_DEBT)
        return;
    learner->debt = MAX_DEBT - CREDIT_AFTER_REST;
    learner->rest = learner->last_rest = MIN(2 * learner->last_rest + SHORTEST_REST, LONGEST_REST);
}

void xml_learner_note(xml_learner *learner, xml_step step)
{
    if (!ARRAY_PUSH(&learner->steps, step))
        learner->is_tracing = false;
}

/* The study of one row. Each function that takes it returns false if no more can be learnt. */
typedef struct {
    xml_learner *learner;
    xml_tokenizer *tokens;
    gap_state *state; /* At the start of the gap. */
    const char *gap;
    const xml_step *effects; /* The first step in the gap. */
    const xml_step *value;   /* The step that ends it, or `end`. */
    const xml_step *end;
    uint64_t fields; /* A hash of the set of those put so far. */
} lesson;

static void start_gap(lesson *row, gap_state *state, const char *at, const xml_step *step)
{
    row->state = state;
    row->gap = at;
    row->effects = step;
    while (step != row->end && step->source.data == NULL)
        step++;
    row->value = step;
}

static bool is_next_value(const lesson *row, const xml_text *text)
{
    return row->value != row->end && row->value->source.data == text->source.data;
}

static void end_gap(lesson *row, const char *end, column *field, unsigned value_class,
                    gap_state *next)
{
    size_t known = KERNEL_PICK(xml_match_gap, row->tokens->document->kernel)(row->state, row->gap);
    if (row->gap + known == end)
        return;
    predictor *gaps = &row->learner->gaps;
    predictor_begin_gap(gaps, row->state, row->gap);
    for (const xml_step *step = row->effects; step != row->value; step++)
        predictor_note(gaps, (effect_type)step->type, step->field, row->gap);
    predictor_end_gap(gaps, end, field, (uint8_t)value_class, next);
}

static const gap_state *innermost_place(const lesson *row)
{
    return row->learner->places.items[row->learner->places.count - 1];
}

static void count_fields(lesson *row)
{
    for (const xml_step *step = row->effects; step <= row->value; step++) {
        if (step == row->value && step->type == USE_SKIP)
            continue;
        uint64_t hash = (uintptr_t)step->field * 0x9E3779B97F4A7C15U;
        row->fields += (hash ^ hash >> 32) * 0x9E3779B97F4A7C15U;
    }
}

static bool learn_value(lesson *row, unsigned value_class)
{
    const xml_step *value = row->value;
    if (row->learner->keys_by_fields)
        count_fields(row);
    uint64_t which[] = {value_class & ~(unsigned)CLASS_FIRST_ATTRIBUTE, row->fields};
    gap_state *next =
        find_state(row->learner, KEY_VALUE, (uintptr_t)innermost_place(row),
                   (uintptr_t)value->field, (rowmill_text){(const char *)which, sizeof which});
    if (next == NULL)
        return false;
    column *field = value->type == USE_SKIP ? &row->learner->nowhere : value->field;
    end_gap(row, value->source.data, field, value_class, next);
    start_gap(row, next, value->source.data + value->source.size, value + 1);
    return true;
}

/* Two prefixes may stand for one namespace, so prefixed names share a number by their local part.
 * Gives NAME_NOT_FOUND once the numbers of a place are used up. */
static uint32_t number_attribute(lesson *row, const xml_name *name)
{
    name_table *numbers = &row->learner->attribute_numbers;
    uint64_t scope = (uintptr_t)innermost_place(row);
    rowmill_text key = name->local;
    if (key.size < name->written.size)
        key = (rowmill_text){key.data - 1, key.size + 1};
    uint32_t number = name_table_find(numbers, scope, key);
    if (number != NAME_NOT_FOUND)
        return number;
    uint32_t last = name_table_find(numbers, scope, TEXT(""));
    number = last == NAME_NOT_FOUND ? 0 : last + 1;
    if (number > CLASS_ATTRIBUTE_NUMBER || key.size > GAP_MAX_SIZE)
        return NAME_NOT_FOUND;
    key = arena_copy(&row->learner->attribute_names, key);
    bool is_kept = key.data != NULL && name_table_set(numbers, scope, TEXT(""), number) &&
                   name_table_set(numbers, scope, key, number);
    return is_kept ? number : NAME_NOT_FOUND;
}

/* The index of the first attribute that is a value, or the count of all. */
static size_t first_value_in_tag(const lesson *row)
{
    size_t index = 0;
    while (index < row->tokens->attributes.count &&
           !is_next_value(row, &row->tokens->attributes.items[index].text))
        index++;
    return index;
}

/* Literal attributes and declarations must come before a tag's values, since they may change where
 * those go. */
static bool has_only_values_from(const xml_tokenizer *tokens, size_t first, const char *close)
{
    for (size_t i = first; i < tokens->attributes.count; i++) {
        const xml_attribute *attribute = &tokens->attributes.items[i];
        const char *after = attribute->text.source.data + attribute->text.source.size + 1;
        const char *next =
            i + 1 < tokens->attributes.count ? attribute[1].name.written.data : close;
        if (!xml_is_blank(text_between(after, next)))
            return false;
    }
    return true;
}

static bool learn_start_tag(lesson *row)
{
    const xml_tokenizer *tokens = row->tokens;
    const xml_attribute *attributes = tokens->attributes.items;
    size_t first = first_value_in_tag(row);
    const char *close = tokens->at - (tokens->is_empty ? 2 : 1);
    const char *literal_end =
        first < tokens->attributes.count ? attributes[first].name.written.data : close;
    rowmill_text literal = text_trim(text_between(tokens->tag, literal_end));
    if (literal.size > GAP_MAX_SIZE || !has_only_values_from(tokens, first, close))
        return false;
    const gap_state *place =
        find_state(row->learner, KEY_PLACE, (uintptr_t)innermost_place(row), 0, literal);
    if (place == NULL || !ARRAY_PUSH(&row->learner->places, place))
        return false;
    for (size_t i = first; i < tokens->attributes.count; i++) {
        if (!is_next_value(row, &attributes[i].text) || row->value->type == USE_PUT_UNLESS_EMPTY)
            return false;
        uint32_t number = number_attribute(row, &attributes[i].name);
        if (number == NAME_NOT_FOUND ||
            !learn_value(row, CLASS_ATTRIBUTE | (i == first ? CLASS_FIRST_ATTRIBUTE : 0) | number))
            return false;
    }
    return true;
}

static bool learn_end_tag(lesson *row)
{
    if (is_next_value(row, &row->tokens->text) &&
        !learn_value(row, row->value->type == USE_PUT_UNLESS_EMPTY ? CLASS_TEXT_UNLESS_EMPTY
                                                                   : CLASS_TEXT))
        return false;
    row->learner->places.count--;
    return true;
}

bool xml_learner_study(xml_learner *learner, xml_tokenizer *tokens, gap_state *first,
                       xml_place start)
{
    xml_place end = xml_here(tokens);
    learner->nowhere.route = ROUTE_SKIP;
    learner->places.count = 0;
    /* A gap that held such an entity would not count its growth. */
    if (end.growth != start.growth || !ARRAY_RESERVE(&learner->steps, 1) ||
        !ARRAY_PUSH(&learner->places, first))
        return true;
    lesson row = {learner, tokens, .end = learner->steps.items + learner->steps.count};
    start_gap(&row, first, start.at, learner->steps.items);
    xml_rewind(tokens, start);
    tokens->only_checks = true;
    xml_token token;
    bool goes_on;
    do {
        token = xml_next(tokens);
        goes_on =
            token == XML_START ? learn_start_tag(&row) : token == XML_END && learn_end_tag(&row);
    } while (goes_on && tokens->open.count > start.depth);
    if (goes_on && row.value == row.end)
        end_gap(&row, end.at, NULL, CLASS_ROW_END, first);
    tokens->only_checks = false;
    xml_rewind(tokens, end);
    return token != XML_FAULT;
}

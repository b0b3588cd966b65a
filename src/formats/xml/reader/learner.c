/* The fast path is correct only if the same bytes, read in the same predictor state, always mean
 * the same thing. A state's key must therefore hold everything that the adapter's decisions can
 * depend on. There are three kinds of key:
 *
 *     KEY_FIRST   before a row: its name, mark and depth, and the namespaces in force
 *     KEY_PATH    an element: its parent's path, and its start tag up to the first value
 *     KEY_VALUE   after a value: the path of its element, its column, its class and the history
 *
 * A path has no edges. It is stored as a state only so that its address can stand for it in other
 * keys. */
#include "formats/xml/reader/learner.h"

#include <assert.h>
#include <stdlib.h>

#include "formats/xml/reader/match_gap_kernel.h"
#include "formats/xml/tokenizer/characters.h"
#include "formats/xml/tokenizer/state.h"
#include "formats/xml/tokenizer/tokenizer.h"

enum {
    MAX_BINDING_BYTES = 4096,
    COST_OF_MISS = 2,
    MAX_MISS_SCORE = 128,
    MARGIN_AFTER_BACKOFF = 16,
    MIN_BACKOFF_ROWS = 32,
    MAX_BACKOFF_ROWS = 4096
};

typedef enum { KEY_FIRST, KEY_PATH, KEY_VALUE } key_kind;

void xml_learner_free(xml_learner *learner)
{
    predictor_free(&learner->gap_predictor);
    free(learner->steps.items);
    buffer_free(&learner->key);
    free((void *)learner->paths.items);
    name_table_free(&learner->attribute_numbers);
    arena_free(&learner->attribute_names);
}

/* Completes the key in learner->key, and finds or creates its state. Returns NULL if the predictor
 * is full or memory runs out. */
static gap_state *find_state(xml_learner *learner, key_kind kind, uint64_t first, uint64_t second,
                             rowmill_text text)
{
    uint64_t numbers[] = {kind, first, second};
    if (!buffer_append(&learner->key, numbers, sizeof numbers) ||
        !buffer_append(&learner->key, text.data, text.size))
        return NULL;
    gap_state *state = predictor_state(&learner->gap_predictor, buffer_text(&learner->key));
    learner->key.size = 0;
    return state;
}

gap_state *xml_learner_first_state(xml_learner *learner, const xml_tokenizer *tokenizer)
{
    if (learner->backoff_rows > 0) {
        learner->backoff_rows--;
        return NULL;
    }
    const xml_element *row = xml_innermost(tokenizer);
    learner->key.size = 0;
    if (!state_put_number(&learner->key, row->outer_bindings))
        return NULL;
    for (size_t i = 0; i < row->outer_bindings; i++) {
        const xml_binding *binding = &tokenizer->bindings.items[i];
        if (learner->key.size + binding->prefix.size + binding->uri.size > MAX_BINDING_BYTES) {
            learner->backoff_rows = MAX_BACKOFF_ROWS;
            return NULL;
        }
        if (!state_put_text(&learner->key, binding->prefix) ||
            !state_put_text(&learner->key, binding->uri))
            return NULL;
    }
    return find_state(learner, KEY_FIRST, tokenizer->open.count, row->mark, row->name);
}

void xml_learner_count_hits(xml_learner *learner, size_t rows)
{
    if (rows < learner->miss_score)
        learner->miss_score -= rows;
    else
        learner->miss_score = learner->last_backoff_rows = 0;
}

void xml_learner_count_miss(xml_learner *learner)
{
    learner->miss_score += COST_OF_MISS;
    if (learner->miss_score < MAX_MISS_SCORE)
        return;
    learner->miss_score = MAX_MISS_SCORE - MARGIN_AFTER_BACKOFF;
    learner->backoff_rows = learner->last_backoff_rows =
        MIN(2 * learner->last_backoff_rows + MIN_BACKOFF_ROWS, MAX_BACKOFF_ROWS);
}

void xml_learner_note(xml_learner *learner, xml_step step)
{
    assert(learner->is_tracing);
    step.history = learner->history;
    if (!ARRAY_PUSH(&learner->steps, step))
        learner->is_tracing = false;
}

/* A position in both a row's source and its trace. The learn_ functions below advance it, and
 * return false if the rest of the row cannot be learnt. */
typedef struct {
    xml_learner *learner;
    xml_tokenizer *tokenizer;
    gap_state *state; /* The state at the start of the current gap. */
    const char *gap;
    const xml_step *effects; /* The first step in the gap. */
    const xml_step *value;   /* The step that ends the gap, or `end`. */
    const xml_step *end;
    uint64_t fields; /* A hash of the set of fields that have been put so far. */
} trace_cursor;

static void start_gap(trace_cursor *cursor, gap_state *state, const char *at, const xml_step *step)
{
    cursor->state = state;
    cursor->gap = at;
    cursor->effects = step;
    while (step != cursor->end && step->source.data == NULL)
        step++;
    cursor->value = step;
}

static bool is_next_value(const trace_cursor *cursor, const xml_text *text)
{
    return cursor->value != cursor->end && cursor->value->source.data == text->source.data;
}

/* Adds the current gap to the predictor as an edge, unless it is known already. */
static void end_gap(trace_cursor *cursor, const char *end, column *field, unsigned value_class,
                    gap_state *next)
{
    size_t known =
        KERNEL_PICK(xml_match_gap, cursor->tokenizer->document->kernel)(cursor->state, cursor->gap);
    if (cursor->gap + known == end)
        return;
    xml_learner *learner = cursor->learner;
    predictor_begin_gap(&learner->gap_predictor, cursor->state, cursor->gap);
    for (const xml_step *step = cursor->effects; step != cursor->value; step++)
        predictor_add_effect(&learner->gap_predictor,
                             (gap_effect){step->field, 0, step->type, step->action, step->detail},
                             step->place != NULL ? step->place : cursor->gap);
    predictor_end_gap(&learner->gap_predictor, end, field, (uint8_t)value_class, next);
}

static const gap_state *innermost_path(const trace_cursor *cursor)
{
    assert(cursor->learner->paths.count > 0);
    return cursor->learner->paths.items[cursor->learner->paths.count - 1];
}

/* Adds the fields of the current gap and its value to the hash. A sum makes their order
 * irrelevant. */
static void hash_fields(trace_cursor *cursor)
{
    for (const xml_step *step = cursor->effects; step <= cursor->value; step++) {
        if (step == cursor->value && step->type == USE_SKIP)
            continue;
        cursor->fields += xml_hash_field(step->field);
    }
}

static bool learn_value(trace_cursor *cursor, unsigned value_class)
{
    const xml_step *value = cursor->value;
    if (cursor->learner->keys_include_fields)
        hash_fields(cursor);
    uint64_t which[] = {value_class & ~(unsigned)CLASS_FIRST_ATTRIBUTE,
                        cursor->fields + value->history};
    gap_state *next =
        find_state(cursor->learner, KEY_VALUE, (uintptr_t)innermost_path(cursor),
                   (uintptr_t)value->field, (rowmill_text){(const char *)which, sizeof which});
    if (next == NULL)
        return false;
    column *field = value->type == USE_SKIP ? &cursor->learner->discard_column : value->field;
    end_gap(cursor, value->source.data, field, value_class, next);
    start_gap(cursor, next, value->source.data + value->source.size, value + 1);
    return true;
}

/* Returns the attribute's number within the innermost path, or NAME_NOT_FOUND if no number is left.
 * Two prefixes may stand for one namespace, so all prefixed names with the same local part share a
 * number. The empty name stores the last number given out. */
static uint32_t number_attribute(trace_cursor *cursor, const xml_name *name)
{
    name_table *numbers = &cursor->learner->attribute_numbers;
    uint64_t scope = (uintptr_t)innermost_path(cursor);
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
    key = arena_copy(&cursor->learner->attribute_names, key);
    bool is_kept = key.data != NULL && name_table_set(numbers, scope, TEXT(""), number) &&
                   name_table_set(numbers, scope, key, number);
    return is_kept ? number : NAME_NOT_FOUND;
}

/* Returns the index of the first attribute that the trace uses as a value, or the number of
 * attributes if there is none. */
static size_t first_value_in_tag(const trace_cursor *cursor)
{
    size_t index = 0;
    while (index < cursor->tokenizer->attributes.count &&
           !is_next_value(cursor, &cursor->tokenizer->attributes.items[index].text))
        index++;
    return index;
}

/* Checks that no namespace declaration follows the attribute `first`. Declarations, like attributes
 * that are part of a gap, must come before the tag's values, because they may change which columns
 * those values go to. */
static bool has_only_values_from(const xml_tokenizer *tokenizer, size_t first, const char *close)
{
    for (size_t i = first; i < tokenizer->attributes.count; i++) {
        const xml_attribute *attribute = &tokenizer->attributes.items[i];
        const char *after = attribute->text.source.data + attribute->text.source.size + 1;
        const char *next =
            i + 1 < tokenizer->attributes.count ? attribute[1].name.written.data : close;
        if (!xml_is_blank(text_between(after, next)))
            return false;
    }
    return true;
}

/* Reads to the end of the innermost element, whose content is one value. */
static bool learn_content(trace_cursor *cursor)
{
    xml_tokenizer *tokenizer = cursor->tokenizer;
    for (size_t depth = tokenizer->open.count; tokenizer->open.count >= depth;) {
        xml_token token = xml_next(tokenizer);
        if (token != XML_START && token != XML_END)
            return false;
    }
    if (!learn_value(cursor, CLASS_TEXT))
        return false;
    cursor->learner->paths.count--;
    return true;
}

static bool learn_start_tag(trace_cursor *cursor)
{
    const xml_tokenizer *tokenizer = cursor->tokenizer;
    const xml_attribute *attributes = tokenizer->attributes.items;
    /* The fast path cannot tell which attributes a tag lacks, and so which defaults it needs. */
    const xml_defaults *defaults =
        xml_dtd_find_defaults(tokenizer->document->dtd, tokenizer->name.written);
    if (defaults != NULL && defaults->has_values)
        return false;
    size_t first = first_value_in_tag(cursor);
    const char *close = tokenizer->at - (tokenizer->is_empty ? 2 : 1);
    const char *literal_end =
        first < tokenizer->attributes.count ? attributes[first].name.written.data : close;
    rowmill_text literal = text_trim(text_between(tokenizer->tag, literal_end));
    if (literal.size > GAP_MAX_SIZE || !has_only_values_from(tokenizer, first, close))
        return false;
    const gap_state *path =
        find_state(cursor->learner, KEY_PATH, (uintptr_t)innermost_path(cursor), 0, literal);
    if (path == NULL || !ARRAY_PUSH(&cursor->learner->paths, path))
        return false;
    for (size_t i = first; i < tokenizer->attributes.count; i++) {
        if (!is_next_value(cursor, &attributes[i].text) ||
            cursor->value->type == USE_PUT_UNLESS_EMPTY)
            return false;
        uint32_t number = number_attribute(cursor, &attributes[i].name);
        if (number == NAME_NOT_FOUND ||
            !learn_value(cursor,
                         CLASS_ATTRIBUTE | (i == first ? CLASS_FIRST_ATTRIBUTE : 0) | number))
            return false;
    }
    bool has_content = cursor->value != cursor->end && cursor->value->is_content &&
                       cursor->value->source.data == tokenizer->at;
    return !has_content || learn_content(cursor);
}

static bool learn_end_tag(trace_cursor *cursor)
{
    if (is_next_value(cursor, &cursor->tokenizer->text) &&
        !learn_value(cursor, cursor->value->type == USE_PUT_UNLESS_EMPTY ? CLASS_TEXT_UNLESS_EMPTY
                                                                         : CLASS_TEXT))
        return false;
    cursor->learner->paths.count--;
    return true;
}

bool xml_learner_learn_row(xml_learner *learner, xml_tokenizer *tokenizer, gap_state *first,
                           xml_checkpoint start)
{
    assert(!learner->is_tracing && tokenizer->open.count == start.depth);
    xml_checkpoint end = xml_here(tokenizer);
    learner->discard_column.route = ROUTE_SKIP;
    learner->paths.count = 0;
    /* A row in which `growth` rose is not learnt, because the entity could end up inside a gap,
     * where the fast path would not count it. */
    if (end.growth != start.growth || !ARRAY_RESERVE(&learner->steps, 1) ||
        !ARRAY_PUSH(&learner->paths, first))
        return true;
    trace_cursor cursor = {learner, tokenizer, .end = learner->steps.items + learner->steps.count};
    start_gap(&cursor, first, start.at, learner->steps.items);
    xml_rewind(tokenizer, start);
    tokenizer->only_checks = true;
    xml_token token;
    bool can_continue;
    do {
        token = xml_next(tokenizer);
        can_continue = token == XML_START ? learn_start_tag(&cursor)
                                          : token == XML_END && learn_end_tag(&cursor);
    } while (can_continue && tokenizer->open.count > start.depth);
    if (can_continue && cursor.value == cursor.end)
        end_gap(&cursor, end.at, NULL, CLASS_ROW_END, first);
    tokenizer->only_checks = false;
    xml_rewind(tokenizer, end);
    return token != XML_FAULT;
}

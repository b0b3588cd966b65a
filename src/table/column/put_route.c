#include "table/column/put_route.h"

#include <assert.h>

#include "table/column/builder_state.h"
#include "table/column/store_fast.h"

static bool may_store_fast(const column *field)
{
    return column_has_values(field) && !field->hidden && field->replaced_in_row == 0;
}

/* The slow path must notice the first text that is more than whitespace. */
static bool awaits_text(const column *field)
{
    bool may_be_struct_text = field->key.role == ROLE_ELEMENT || field->key.role == ROLE_TEXT;
    return may_be_struct_text && field->text_seen != SOME_TEXT;
}

/* Chooses the fast path that fits the column's form and type, if there is one. It also sets
 * field->bounds for that path. */
static put_route choose_direct_route(const rowmill_builder *builder, column *field)
{
    const struct builder_state *state = builder->state;
    if (!may_store_fast(field))
        return ROUTE_GENERAL;
    switch ((column_form)field->form) {
    case FORM_STRUCT:
        return ROUTE_STRUCT;
    case FORM_LIST:
        return field->is_map ? ROUTE_GENERAL : ROUTE_LIST;
    case FORM_SOURCE:
        return field->declared != NULL || field->has_warned_of_quotes ? ROUTE_TEXT : ROUTE_GENERAL;
    case FORM_PLAIN:
        break;
    default:
        return ROUTE_GENERAL;
    }
    if (awaits_text(field))
        return ROUTE_GENERAL;
    if (type_has_offsets(field->entries.type)) {
        bool is_settled = !field->is_inferred || evidence_is_final_string(&field->seen);
        return is_settled ? ROUTE_TEXT : ROUTE_GENERAL;
    }
    if (field->is_inferred && !state->settings.reads_input)
        return ROUTE_GENERAL;
    return (put_route)fast_parser_choose(field->entries.type,
                                         field->is_inferred ? &field->seen : NULL,
                                         &field->written_as, &field->bounds);
}

/* Whether the fast path could mistake one of the `null_values` for an ordinary value. */
static bool must_check_nulls(const column *field)
{
    const null_set *nulls = field->resolved.nulls;
    if ((field->form != FORM_PLAIN && !column_has_conflict(field)) || nulls == NULL)
        return false;
    if (field->direct_route == ROUTE_TEXT)
        return true;
    /* The second fast path parses many numbers and dates at once, and those all contain a digit. */
    if (field->direct_route == ROUTE_GENERAL)
        return nulls->has_digit;
    scalar unused;
    for (size_t i = 0; i < nulls->count; i++)
        if (store_fixed_fast(&unused, 0, (put_route)field->direct_route, field->bounds,
                             nulls->words[i]))
            return true;
    return false;
}

static bool must_keep_fractions(const rowmill_builder *builder, const column *field)
{
    return builder->state->fractions_wanted > 0 && !field->fractions.has_enough &&
           (field->direct_route == ROUTE_FLOAT64 || field->entries.type.id == TYPE_DECIMAL) &&
           field->is_inferred && (field->kinds & TEXT_PLAIN);
}

/* Prepares field->other, and returns whether the second fast path has anything to take. */
static bool choose_other_path(const rowmill_builder *builder, column *field)
{
    if (field->form != FORM_PLAIN || !may_store_fast(field) || awaits_text(field) ||
        (field->is_inferred && !builder->state->settings.reads_input))
        return false;
    bool has_parser =
        field->direct_route != ROUTE_TEXT &&
        other_parser_choose(&field->other, field->entries.type,
                            field->is_inferred ? &field->seen : NULL, &field->written_as);
    field->other.is_on = has_parser;
    return has_parser || field->resolved.nulls != NULL;
}

static void choose_value_bounds(column *field, bool must_see_puts)
{
    field->stores_directly = field->form == FORM_PLAIN && !must_see_puts && !field->hidden &&
                             !field->shared && field->replaced_in_row == 0 &&
                             !field->parent->repeats;
    field->takes.kind = NO_VALUE_KIND;
    if (!field->stores_directly || !column_knows_values(field) || field->resolved.is_filtered)
        return;
    if (field->direct_route != ROUTE_TEXT)
        field->takes =
            value_bounds_choose(field->entries.type, field->is_inferred ? &field->seen : NULL);
    else if (field->unfiltered_route != ROUTE_GENERAL)
        field->takes.kind = ROWMILL_TEXT;
}

/* The second fast path has two common cases that a put can tell from the route alone. */
static void choose_inline_route(column *field)
{
    field->inline_route = field->unfiltered_route;
    if (field->unfiltered_route != ROUTE_GENERAL || !field->takes_others || column_is_item(field))
        return;
    /* The point of a JSON number starts its decimals, whatever the column's spelling. */
    bool has_usual_values = other_parser_has_wide_values(&field->other) &&
                            field->other.unit == NO_UNIT && field->other.thousands != '.';
    field->unlisted_route = field->direct_route == ROUTE_GENERAL && has_usual_values
                                ? ROUTE_OTHER
                                : field->direct_route;
    field->inline_route = field->checks_nulls ? ROUTE_CHECKED : field->unlisted_route;
}

static void apply_row_filter(const row_filter *held, column *field)
{
    /* Of a struct around its columns, the filter needs to see only a second put, which no fast path
     * takes. */
    bool only_encloses = field->inline_route == ROUTE_STRUCT && field->resolved.filter_input < 0;
    field->is_held_back = held->is_on && field->inline_route != ROUTE_SKIP &&
                          ((field->needs_filter && !only_encloses) || !held->pushes_inline);
    field->route = !field->is_held_back  ? field->inline_route
                   : field->needs_filter ? ROUTE_GENERAL
                                         : ROUTE_BUFFER;
}

void column_choose_route(const rowmill_builder *builder, column *field)
{
    if (field == builder->row)
        return;
    /* After a failure, and inside a refused struct or list, the slow path drops every put. It also
     * does the checking of text. */
    bool must_see_puts = builder_has_failed(builder) || builder->state->refused != NULL ||
                         builder->state->checks_text;
    field->direct_route = (uint8_t)choose_direct_route(builder, field);
    bool needs_slow_path = must_see_puts || field->shared || field->resolved.goes_to_rest ||
                           must_keep_fractions(builder, field);
    field->checks_nulls = must_check_nulls(field);
    field->takes_others = !needs_slow_path && choose_other_path(builder, field);
    if (field->form == FORM_SKIPPED && !field->resolved.unknown)
        field->unfiltered_route = ROUTE_SKIP;
    else if (needs_slow_path || field->direct_route == ROUTE_GENERAL || field->checks_nulls)
        field->unfiltered_route = ROUTE_GENERAL;
    else
        field->unfiltered_route = column_is_item(field) ? ROUTE_ITEM : field->direct_route;

    choose_value_bounds(field, must_see_puts);
    choose_inline_route(field);
    field->needs_filter =
        must_see_puts || field->hidden || field->form == FORM_ALIAS || field->resolved.is_filtered;
    apply_row_filter(&builder->row_filter, field);
}

void builder_push_inline(rowmill_builder *builder, bool is_on)
{
    row_filter *held = &builder->row_filter;
    held->pushes_inline = is_on;
    held->watches_rows = held->filters || !is_on;
    /* The first slot is the row's. */
    for (size_t slot = 1; slot < builder->state->slots.count; slot++)
        apply_row_filter(held, builder->state->slots.items[slot]);
}

void builder_choose_routes(rowmill_builder *builder)
{
    for (size_t slot = 0; slot < builder->state->slots.count; slot++)
        column_choose_route(builder, builder->state->slots.items[slot]);
}

void builder_stop_refusing(rowmill_builder *builder)
{
    builder->state->refused = NULL;
    builder_choose_routes(builder);
}

void column_reveal(rowmill_builder *builder, column *field)
{
    assert(field->hidden);
    struct builder_state *state = builder->state;
    field->hidden = false;
    if (field->parent->repeats)
        field->parent->hidden = false;
    field->revealed_in_row = state->latest_revealing_row = builder_row_number(builder) + 1;
    state->changes.any = true;
    column_choose_route(builder, field);
}

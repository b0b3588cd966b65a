#include "table/column/sibling_spellings.h"

#include "table/column/builder_state.h"
#include "table/column/widen.h"

/* A JSON number has a decimal point whoever wrote it, and its strings are not read as numbers. */
static bool has_spelling(const column *field)
{
    return field->form == FORM_PLAIN && field->is_inferred && (field->kinds & TEXT_PLAIN);
}

void builder_share_spellings(rowmill_builder *builder, spelling_hint hint)
{
    const struct builder_state *state = builder->state;
    for (size_t slot = 1; slot < state->slots.count; slot++)
        if (has_spelling(state->slots.items[slot]))
            evidence_add_to_hint(&state->slots.items[slot]->seen, &hint);
    for (size_t slot = 1; slot < state->slots.count; slot++) {
        column *field = state->slots.items[slot];
        evidence seen = field->seen;
        if (has_spelling(field) && evidence_take_hint(&seen, hint))
            column_adopt_evidence(builder, field, &seen);
    }
}

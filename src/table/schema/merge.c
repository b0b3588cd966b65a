/* Uniting what builders have seen. Learning the same things in any grouping, but in file order,
 * gives the same schema. */
#include "table/schema/merge.h"
#include "base/error.h"
#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/fields.h"
#include "table/column/name_index.h"
#include "table/column/put_route.h"
#include "table/column/widen.h"

static void learn_column(rowmill_builder *builder, column *field, const column *model);

static const column *keyed_column(const column *field)
{
    return field->repeats ? field->members.items[0] : field;
}

static bool is_stored(const column *field)
{
    return field->form != FORM_SKIPPED && field->form != FORM_ALIAS;
}

static void learn_fields(rowmill_builder *builder, column *parent, const column *model)
{
    for (size_t i = 0; i < model->fields.count && !builder_has_failed(builder); i++) {
        const column *listed = model->fields.items[i];
        const column *keyed = keyed_column(listed);
        if (parent->mixed && keyed->key.role == ROLE_ELEMENT)
            continue;
        /* Copies are frozen only after they have learned, so they would make room for it. */
        if (builder->state->is_frozen && keyed->resolved.unknown)
            continue;
        size_t slots_before = builder->state->slots.count;
        /* Mixed content has no child elements for an attribute to clash with. */
        unsigned shown = parent->mixed ? keyed->shown & ~(unsigned)SHOW_AT_SIGN : keyed->shown;
        column *field = builder_find_shown_field(builder, parent, &keyed->key, shown);
        builder->state->has_outnamed |= field->shown != keyed->shown;
        if (field->form == FORM_ALIAS)
            field = field->target;
        if (!is_stored(field) || !is_stored(keyed))
            continue;
        field->hidden = keyed->hidden && (field->hidden || field->slot >= slots_before);
        field->goes_last |= keyed->goes_last;
        /* A clash has taken the name away that gave the attribute its shape. */
        if (keyed->key.role == ROLE_ATTRIBUTE && keyed->declared != NULL && field->declared == NULL)
            continue;
        if (listed->repeats)
            column_make_repeated(builder, field);
        learn_column(builder, field, keyed);
    }
}

static void learn_plain(rowmill_builder *builder, column *field, const column *model)
{
    if (field->form == FORM_STRUCT && field->key.role == ROLE_ELEMENT) {
        field->kinds |= KIND_STRUCT;
        if (model->text_seen == NO_TEXT)
            return;
        field = builder_find_text_field(builder, field);
    }
    if (!is_stored(field) ||
        !column_admit_kinds(builder, field, model->kinds & ~(unsigned)KIND_NULL))
        return;
    field->text_seen = MAX(field->text_seen, model->text_seen);
    field->char_density = MAX(field->char_density, model->char_density);
    evidence seen = field->seen;
    if (field->is_inferred && field->form == FORM_PLAIN && evidence_join(&seen, &model->seen))
        column_adopt_evidence(builder, field, &seen);
    column_choose_route(builder, field);
}

static void learn_column(rowmill_builder *builder, column *field, const column *model)
{
    column *item = NULL;
    if (model->form == FORM_SOURCE && column_make_source(builder, field)) {
        field->kinds |= model->kinds;
    } else if (model->form == FORM_STRUCT && column_make_struct(builder, field)) {
        field->kinds |= model->kinds;
        /* A builder without the declaration that made it mixed must still see its children. */
        if (model->mixed && (model->declared == NULL || field->declared != NULL))
            builder_mark_mixed(builder, field);
        learn_fields(builder, field, model);
    } else if (model->form == FORM_LIST && (item = column_make_list(builder, field)) != NULL) {
        field->kinds |= model->kinds;
        learn_column(builder, item, model->members.items[0]);
    } else if (model->form == FORM_PLAIN && column_has_values(model)) {
        learn_plain(builder, field, model);
    }
    field->kinds |= model->kinds & KIND_NULL;
    column_choose_route(builder, field);
}

rowmill_status builder_learn_columns(rowmill_builder *builder, const column *row,
                                     rowmill_error *error)
{
    learn_fields(builder, builder->row, row);
    builder_keep_columns(builder);
    return builder_take_failure(builder, error);
}

rowmill_status builder_learn_from(rowmill_builder *builder, const rowmill_builder *other,
                                  rowmill_error *error)
{
    if (!warnings_add_all(&builder->state->warnings, &other->state->warnings))
        return error_out_of_memory(error);
    rowmill_status status = builder_learn_columns(builder, other->row, error);
    builder_learn_sizes(builder, other);
    return status;
}

static void learn_sizes(const rowmill_builder *builder, column *field, const column *model)
{
    if (field->form != model->form)
        return;
    if (model->entry_density > 0 || model->char_density > 0) {
        field->entry_density = model->entry_density;
        field->char_density = model->char_density;
    }
    if (field->form == FORM_LIST)
        learn_sizes(builder, field->members.items[0], model->members.items[0]);
    for (size_t i = 0; field->form == FORM_STRUCT && i < model->members.count; i++) {
        const column *member = model->members.items[i];
        column *own = builder_find_member(builder, field, member->resolved.name);
        if (own != NULL)
            learn_sizes(builder, own->parent->repeats ? own->parent : own, member);
    }
}

void builder_learn_sizes(rowmill_builder *builder, const rowmill_builder *other)
{
    learn_sizes(builder, builder->row, other->row);
}

static bool name_field(const column *keyed, arena *memory, known_field *field)
{
    field->name = field_shown_name(&keyed->key, keyed->shown, memory);
    bool ok = field->name.data != NULL;
    unsigned possible = field_may_show(&keyed->key);
    rowmill_text *longer = field->longer_names;
    for (unsigned shown = possible; ok && shown > 0; shown = (shown - 1) & possible) {
        *longer = field_shown_name(&keyed->key, shown | keyed->shown, memory);
        ok = longer++->data != NULL;
    }
    return ok;
}

static bool list_fields(const column *parent, int32_t parent_index, arena *memory,
                        known_fields *fields)
{
    for (size_t i = 0; i < parent->fields.count; i++) {
        const column *listed = parent->fields.items[i];
        const column *keyed = keyed_column(listed);
        /* Mixed content has no children, whatever it had before it was known to be so. */
        if (parent->mixed && keyed->key.role == ROLE_ELEMENT)
            continue;
        const column *inner = column_behind(keyed);
        while (inner->form == FORM_LIST)
            inner = inner->members.items[0];
        const column *text = inner->text_member != NULL ? inner->text_member : inner;
        known_field field = {
            .parent = parent_index, .is_list = listed->form == FORM_LIST, .seen = text->seen};
        if (!name_field(keyed, memory, &field) || !ARRAY_PUSH(fields, field) ||
            !list_fields(inner, (int32_t)fields->count - 1, memory, fields))
            return false;
    }
    return true;
}

bool builder_list_fields(const rowmill_builder *builder, arena *memory, known_fields *fields)
{
    return list_fields(builder->row, -1, memory, fields);
}

#include "table/schema/apply.h"

#include "base/error.h"
#include "table/column/builder_state.h"
#include "table/column/faults.h"
#include "table/column/fields.h"
#include "table/column/misfits.h"
#include "table/column/name_index.h"
#include "table/column/put_route.h"
#include "table/column/settle.h"
#include "table/column/wide_structs.h"
#include "table/column/widen.h"
#include "table/schema/snapshot.h"

static void apply_column(rowmill_builder *builder, column *field, const schema_column *model);

/* `listed` is a field of the schema's struct that corresponds to `parent`. */
static void apply_field(rowmill_builder *builder, column *parent, const schema_column *listed)
{
    const schema_column *model = schema_column_keyed(listed);
    if (parent->mixed && model->key.role == ROLE_ELEMENT)
        return;
    /* A field that a frozen builder refused must stay out of the schema. Builders are frozen only
     * after the schema has been applied to them, so they would make a column for it. */
    if (builder->state->is_frozen && model->resolved.unknown)
        return;

    /* Mixed content has no child elements for an attribute to clash with. */
    unsigned qualifiers =
        parent->mixed ? model->qualifiers & ~(unsigned)QUALIFIER_AT_SIGN : model->qualifiers;
    size_t slots_before = builder->state->slots.count;
    column *field = builder_find_qualified_field(builder, parent, &model->key, qualifiers);
    /* Past the limit on namespaces, the key gets no alias here as it did there. */
    bool lacks_alias = model->form == FORM_ALIAS && form_is_stored(field->form) &&
                       !text_equals(field->key.space, model->key.space);
    builder->state->changes.names_differ |= field->qualifiers != model->qualifiers || lacks_alias;
    field->has_several_pivots |= model->has_several_pivots;
    if (field_is_pivoted(&model->key))
        column_note_pivot(builder, field, model->key.prefix);
    if (field->form == FORM_ALIAS)
        field = field->target;
    if (!form_is_stored(field->form) || !form_is_stored(model->form))
        return;

    bool is_new = field->slot >= slots_before;
    field->hidden = model->hidden && (field->hidden || is_new);
    field->goes_last |= model->goes_last;
    /* The attribute had its shape from a declaration, which stopped applying to it when a clash
     * changed its name. */
    if (model->key.role == ROLE_ATTRIBUTE && model->declared != NULL && field->declared == NULL)
        return;
    if (listed->repeats)
        column_make_repeated(builder, field);
    apply_column(builder, field, model);
}

static void apply_fields(rowmill_builder *builder, column *parent, const schema_column *model)
{
    for (size_t i = 0; i < model->child_count && !builder_has_failed(builder); i++)
        apply_field(builder, parent, model->children[i]);
}

static void apply_plain(rowmill_builder *builder, column *field, const schema_column *model)
{
    /* If the element is a struct here, the text that it had in the model goes to its text field. */
    if (field->form == FORM_STRUCT && field->key.role == ROLE_ELEMENT) {
        field->kinds |= KIND_STRUCT;
        /* The rows that the model comes from were stored as leaves, and must be read again. */
        builder->state->changes.dropped_values = true;
        if (model->text_seen == NO_TEXT)
            return;
        field = builder_find_text_field(builder, field);
    }
    if (!form_is_stored(field->form) ||
        !column_admit_kinds(builder, field, model->kinds & ~(unsigned)KIND_NULL))
        return;
    field->text_seen = MAX(field->text_seen, model->text_seen);
    field->char_density = MAX(field->char_density, model->char_density);
    if (field->is_inferred)
        column_merge_misfit(field, &model->first_misfit);
    evidence seen = field->seen;
    if (field->is_inferred && field->form == FORM_PLAIN && evidence_join(&seen, &model->seen))
        column_adopt_evidence(builder, field, &seen);
    column_choose_route(builder, field);
}

/* Applies each member of a struct to the values of a map. */
static void apply_to_values(rowmill_builder *builder, column *values, const schema_column *model)
{
    for (size_t i = 0; i < model->child_count && !builder_has_failed(builder); i++) {
        const schema_column *member = schema_column_keyed(model->children[i]);
        if (form_is_stored(member->form) && !member->hidden)
            apply_column(builder, values, member);
    }
}

/* Makes a column a map, and returns the column of its values, or NULL. If it was a struct, the
 * values start from all that its members have shown. */
static column *make_map(rowmill_builder *builder, column *field)
{
    if (field->form != FORM_STRUCT)
        return column_make_map(builder, field);
    const table_schema *before = schema_of_builder(builder, field);
    if (before == NULL) {
        builder_fail_out_of_memory(builder);
        return NULL;
    }
    column *values = column_make_map(builder, field);
    if (values != NULL)
        apply_to_values(builder, values, before->row->children[0]);
    schema_release(before);
    return values;
}

static void apply_column(rowmill_builder *builder, column *field, const schema_column *model)
{
    column *item = NULL;
    if (field->form == FORM_PLAIN && !column_has_values(field))
        field->began_with_string = model->began_with_string;
    if (model->form == FORM_SOURCE && column_make_source(builder, field)) {
        field->kinds |= model->kinds;
    } else if (model->form == FORM_STRUCT && field->is_map) {
        field->kinds |= model->kinds;
        /* The rows that the model comes from were stored as structs, and must be read again. */
        builder->state->changes.dropped_values = true;
        apply_to_values(builder, field->members.items[0], model);
    } else if (model->form == FORM_STRUCT && column_make_struct(builder, field)) {
        field->kinds |= model->kinds;
        /* An element that is declared as a string counts as mixed. A builder without that
         * declaration must still see its children. */
        if (model->mixed && (model->declared == NULL || field->declared != NULL))
            builder_mark_mixed(builder, field);
        apply_fields(builder, field, model);
    } else if (model->form == FORM_LIST &&
               (item = model->is_map ? make_map(builder, field)
                                     : column_make_list(builder, field)) != NULL) {
        field->kinds |= model->kinds;
        apply_column(builder, item, model->children[0]);
    } else if (model->form == FORM_PLAIN && (model->kinds & ~KIND_NULL) != 0) {
        apply_plain(builder, field, model);
    }
    field->kinds |= model->kinds & KIND_NULL;
    column_note_loan(builder, field, model->loan);
    column_choose_route(builder, field);
}

/* If `has_no_room`, or an earlier call has found that, it makes maps of the wide structs. Returns
 * whether it has made any. */
static bool make_maps(rowmill_builder *builder, bool has_no_room)
{
    bool has_made_any = false;
    column *wide;
    while ((has_no_room || builder->state->has_inferred_map) && !builder_has_failed(builder) &&
           (wide = builder_find_wide_struct(builder)) != NULL && make_map(builder, wide) != NULL)
        has_made_any = true;
    return has_made_any;
}

/* Makes the maps that are due after a schema has been applied. Returns true if that schema had too
 * many columns, and there is now room for more of them. */
static bool make_room(rowmill_builder *builder)
{
    bool has_no_room = builder->state->failure.status == ROWMILL_LIMIT_ERROR &&
                       builder->state->stored_count >= builder_plan(builder)->max_columns &&
                       builder_find_wide_struct(builder) != NULL;
    if (has_no_room)
        builder_take_failure(builder, NULL);
    return make_maps(builder, has_no_room) && has_no_room;
}

bool builder_infer_maps(rowmill_builder *builder)
{
    return make_maps(builder, true);
}

static void apply_sizes(const rowmill_builder *builder, column *field, const schema_column *model)
{
    if (field->form != model->form)
        return;
    field->entry_density = model->entry_density;
    field->char_density = model->char_density;
    field->written_density = model->written_density;
    if (field->form == FORM_LIST)
        apply_sizes(builder, field->members.items[0], model->children[0]);
    for (size_t i = 0; field->form == FORM_STRUCT && i < model->child_count; i++) {
        const schema_column *child = model->children[i];
        column *member = builder_find_member(builder, field, child->resolved.name);
        if (member != NULL)
            apply_sizes(builder, member->parent->repeats ? member->parent : member, child);
    }
}

void builder_apply_sizes(rowmill_builder *builder, const table_schema *schema)
{
    /* Sizes are matched by resolved names, which a deserialized schema lacks. */
    if (schema->plan != NULL && schema->row->entry_density > 0)
        apply_sizes(builder, builder->row, schema->row);
}

rowmill_status builder_apply_schema(rowmill_builder *builder, const table_schema *schema,
                                    rowmill_error *error)
{
    /* A single file's separator tells the filter how its numbers may be spelled. */
    if (builder->state->stored_count == (builder->state->rest != NULL))
        builder_enter_file(builder, &(builder_file){.separator = schema->separator});
    do
        apply_fields(builder, builder->row, schema->row);
    while (make_room(builder));
    builder_keep_columns(builder);
    builder_apply_sizes(builder, schema);
    return builder_take_failure(builder, error);
}

rowmill_status builder_from_schema(const builder_settings *settings, const table_schema *schema,
                                   rowmill_builder **builder, rowmill_error *error)
{
    rowmill_builder *made = builder_new(settings);
    if (made == NULL)
        return error_out_of_memory(error);
    struct builder_state *state = made->state;
    if (schema != NULL) {
        rowmill_status status = warnings_add_all(&state->warnings, &schema->warnings)
                                    ? builder_apply_schema(made, schema, error)
                                    : error_out_of_memory(error);
        if (status != ROWMILL_OK) {
            builder_free(made);
            return status;
        }
    }
    state->changes = (builder_changes){0};
    *builder = made;
    return ROWMILL_OK;
}

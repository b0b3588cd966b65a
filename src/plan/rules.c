#include "plan/rules.h"

#include <assert.h>

#include "base/error.h"
#include "plan/filter/bind.h"
#include "plan/filter/filter.h"
#include "rowmill/adapter.h"

const char *const USE_NAMES[USE_COUNT] = {
    "drop",        "columns",    "order",  "types",   "date_format", "timestamp_format",
    "null_values", "dictionary", "filter", "compute", "rename",      "schema"};

static const declared_type REST_VALUE = {.name = {"", 0}};
const declared_type REST_TYPE = {.name = {"", 0},
                                 .form = DECLARED_LIST,
                                 .is_map = true,
                                 .members = &REST_VALUE,
                                 .member_count = 1};

rowmill_text path_join(rowmill_text parent, rowmill_text name, arena *allocator)
{
    size_t size = parent.size + 1 + name.size;
    char *path = arena_allocate(allocator, size + 1);
    if (path == NULL)
        return (rowmill_text){NULL, 0};
    memcpy(path, parent.data, parent.size);
    path[parent.size] = '.';
    if (name.size > 0)
        memcpy(path + parent.size + 1, name.data, name.size);
    path[size] = '\0';
    return (rowmill_text){path, size};
}

/* Moves the text before the first dot from `path` to `part`. Returns false if that was the last
 * part. */
static bool take_part(rowmill_text *path, rowmill_text *part)
{
    *part = (rowmill_text){path->data, rowmill_text_find(*path, TEXT("."))};
    if (part->size == path->size)
        return false;
    *path = text_between(path->data + part->size + 1, path->data + path->size);
    return true;
}

uint32_t rules_find(const struct plan_rules *rules, uint32_t ancestor, rowmill_text path)
{
    for (bool has_more = true; has_more && ancestor != NAME_NOT_FOUND;) {
        rowmill_text part;
        has_more = take_part(&path, &part);
        ancestor = name_table_find(&rules->children, ancestor, part);
    }
    return ancestor;
}

/* Adds the node for `path`, whose last `part_size` bytes are the child's own name. `path` must live
 * as long as the rules. */
static uint32_t add_child(struct plan_rules *rules, uint32_t parent, rowmill_text path,
                          size_t part_size)
{
    uint32_t child = (uint32_t)rules->nodes.count;
    rowmill_text part = {path.data + path.size - part_size, part_size};
    if (!ARRAY_RESERVE(&rules->nodes, 1) || !name_table_set(&rules->children, parent, part, child))
        return NAME_NOT_FOUND;
    rules->nodes.items[rules->nodes.count++] = (rule){.path = path, .parent = parent};
    return child;
}

uint32_t rules_add(struct plan_rules *rules, uint32_t ancestor, rowmill_text path)
{
    uint32_t found = rules_find(rules, ancestor, path);
    if (found != NAME_NOT_FOUND)
        return found;
    rowmill_text whole = ancestor < ROOT_COUNT ? arena_copy(&rules->allocator, path)
                                               : path_join(rules->nodes.items[ancestor].path, path,
                                                           &rules->allocator);
    if (whole.data == NULL)
        return NAME_NOT_FOUND;
    path.data = whole.data + whole.size - path.size;
    for (bool has_more = true; has_more && ancestor != NAME_NOT_FOUND;) {
        rowmill_text part;
        has_more = take_part(&path, &part);
        found = name_table_find(&rules->children, ancestor, part);
        rowmill_text so_far = text_between(whole.data, part.data + part.size);
        ancestor = found != NAME_NOT_FOUND ? found : add_child(rules, ancestor, so_far, part.size);
    }
    return ancestor;
}

const rule *rules_at(const struct plan_rules *rules, uint32_t node)
{
    static const rule EMPTY = {0};
    assert(node == NAME_NOT_FOUND || node < rules->nodes.count);
    return node == NAME_NOT_FOUND ? &EMPTY : &rules->nodes.items[node];
}

spelling rules_spelling(const struct plan_rules *rules, const path_settings *settings,
                        const declared_type *item)
{
    spelling written = rules->written;
    written.needs_offset = item != NULL && item->time_zone != NULL;
    if (settings->date_format != NULL)
        written.date_format = settings->date_format;
    if (settings->timestamp_format != NULL)
        written.timestamp_format = settings->timestamp_format;
    return written;
}

static path_settings *settings_of(struct plan_rules *rules, uint32_t node)
{
    return &rules->nodes.items[node].settings;
}

static void mark_ancestors(struct plan_rules *rules, uint32_t node, uint16_t uses)
{
    while ((node = rules->nodes.items[node].parent) >= ROOT_COUNT)
        settings_of(rules, node)->inner_uses |= uses;
}

/* Returns why `use` may not name a path that already has these settings, or NULL if it may. */
static const char *find_conflict(const path_settings *settings, name_use use)
{
    if (uses_include(settings->uses, use) && use != USE_DROP && use != USE_DICTIONARY &&
        use != USE_FILTER)
        return "names it twice (remove one)";
    if (use == USE_COLUMNS && uses_include(settings->uses, USE_DROP))
        return "keeps it, and drop removes it (take it out of one)";
    return NULL;
}

/* Adds one reference to the settings of `node`. `filter_inputs` counts the filter's references so
 * far. */
static void index_reference(struct plan_rules *rules, uint32_t node,
                            const name_reference *reference, int *filter_inputs)
{
    name_use use = reference->use;
    path_settings *settings = settings_of(rules, node);
    bool is_repeated = uses_include(settings->uses, use);
    settings->uses |= (uint16_t)(1U << use);
    settings->is_top_level |= reference->is_top_level;
    settings->lists_around = MAX(settings->lists_around, reference->lists_around);
    if (!reference->is_top_level)
        mark_ancestors(rules, node, (uint16_t)(1U << use));
    if (use == USE_RENAME)
        settings->new_name = reference->value;
    if (use == USE_TYPES)
        settings->type_in_types = reference->type;
    if (use == USE_DATE_FORMAT)
        settings->date_format = reference->value.data;
    if (use == USE_TIMESTAMP_FORMAT)
        settings->timestamp_format = reference->value.data;
    if (use == USE_NULL_VALUES)
        settings->nulls = reference->nulls;
    if (use == USE_FILTER && !is_repeated)
        settings->filter_input = *filter_inputs;
    *filter_inputs += use == USE_FILTER;
}

/* Records a field's new name. Other options may refer to a nested field by its new name alone. The
 * structs around its source path are then marked with those uses, so that they are not skipped. */
static bool index_rename(table_plan *plan, rowmill_text source, rowmill_text new_name)
{
    struct plan_rules *rules = plan->rules;
    uint32_t node = rules_add(rules, SOURCE_PATHS, source);
    if (node == NAME_NOT_FOUND)
        return false;
    settings_of(rules, node)->new_name = new_name;
    const path_settings *settings =
        &rules_at(rules, rules_find(rules, NEW_PATHS, new_name))->settings;
    uint16_t uses = settings->uses | settings->inner_uses;
    if (plan->flatten || uses_include(uses, USE_COLUMNS))
        mark_ancestors(rules, node, uses);
    return true;
}

/* Copies `type`, which is declared for `node`, into `adjusted`, with `drop` and `types` applied to
 * its members. It also records each member's type under the member's path. */
static bool adjust_type(struct plan_rules *rules, uint32_t node, const declared_type *type,
                        bool is_in_list, declared_type *adjusted)
{
    *adjusted = *type;
    if (type->member_count == 0)
        return true;
    declared_type *members =
        arena_allocate(&rules->allocator, type->member_count * sizeof *members);
    if (members == NULL)
        return false;
    adjusted->members = members;
    if (type->form == DECLARED_LIST)
        return adjust_type(rules, node, type->members, true, members);
    adjusted->member_count = 0;
    for (size_t i = 0; i < type->member_count; i++) {
        const declared_type *member = &type->members[i];
        uint32_t child = rules_add(rules, node, member->name);
        if (child == NAME_NOT_FOUND)
            return false;
        const declared_type *type_in_types = settings_of(rules, child)->type_in_types;
        if (declared_is_open(type_in_types) && declared_item(member)->form == DECLARED_STRUCT)
            type_in_types = NULL;
        bool is_dropped = uses_include(settings_of(rules, child)->uses, USE_DROP);
        /* Dropped members go after the counted ones, since the filter may still need their
         * types. */
        declared_type *place = is_dropped
                                   ? &members[type->member_count - 1 - (i - adjusted->member_count)]
                                   : &members[adjusted->member_count++];
        if (!adjust_type(rules, child, type_in_types != NULL ? type_in_types : member, is_in_list,
                         place))
            return false;
        place->name = member->name;
        path_settings *settings = settings_of(rules, child);
        *(node == NEW_PATHS ? &settings->type_in_schema : &settings->member) = place;
        settings->is_in_list |= is_in_list;
    }
    return true;
}

static bool index_type_in_types(struct plan_rules *rules, const name_reference *reference)
{
    uint32_t node = rules_find(rules, NEW_PATHS, reference->bound);
    declared_type *adjusted = arena_allocate(&rules->allocator, sizeof *adjusted);
    if (adjusted == NULL || !adjust_type(rules, node, reference->type, false, adjusted))
        return false;
    settings_of(rules, node)->type_in_types = adjusted;
    return true;
}

static bool index_schema(table_plan *plan)
{
    struct plan_rules *rules = plan->rules;
    declared_type *members =
        arena_allocate(&rules->allocator, rules->references.count * sizeof *members);
    declared_type *adjusted = arena_allocate(&rules->allocator, sizeof *adjusted);
    if (members == NULL || adjusted == NULL)
        return false;
    declared_type whole = {.name = TEXT(""), .form = DECLARED_STRUCT, .members = members};
    for (size_t i = 0; i < rules->references.count; i++) {
        const name_reference *reference = &rules->references.items[i];
        if (reference->use == USE_SCHEMA) {
            members[whole.member_count] = *reference->type;
            members[whole.member_count++].name = reference->bound;
        }
    }
    if (!adjust_type(rules, NEW_PATHS, &whole, false, adjusted))
        return false;
    plan->schema = adjusted;
    return true;
}

static bool list_names(struct plan_rules *rules, name_use use, text_list *list)
{
    size_t count = 0;
    for (size_t i = 0; i < rules->references.count; i++)
        count += rules->references.items[i].use == use;
    rowmill_text *names = arena_allocate(&rules->allocator, count * sizeof *names);
    if (names == NULL)
        return false;
    *list = (text_list){names, count};
    for (size_t i = 0; i < rules->references.count; i++)
        if (rules->references.items[i].use == use)
            *names++ = rules->references.items[i].bound;
    return true;
}

/* Does the part of indexing that has to wait until every reference has been added. */
static bool finish_reference(table_plan *plan, const name_reference *reference)
{
    if (reference->use == USE_TYPES)
        return index_type_in_types(plan->rules, reference);
    if (reference->use == USE_COMPUTE) {
        path_settings *settings =
            settings_of(plan->rules, rules_find(plan->rules, NEW_PATHS, reference->bound));
        if (settings->type_in_types == NULL && !plan->rules->has_schema)
            settings->type_in_types = reference->type;
    }
    if (reference->use == USE_RENAME)
        return index_rename(plan, reference->bound, reference->value);
    return reference->source.data == NULL ||
           index_rename(plan, reference->source, reference->bound);
}

rowmill_status rules_index(table_plan *plan, rowmill_error *error)
{
    struct plan_rules *rules = plan->rules;
    for (size_t i = 0; i < rules->nodes.count; i++)
        rules->nodes.items[i].settings = (path_settings){0};
    int filter_inputs = 0;
    rowmill_status status = ROWMILL_OK;
    for (size_t i = 0; i < rules->references.count; i++) {
        const name_reference *reference = &rules->references.items[i];
        uint32_t root = reference->use == USE_RENAME ? SOURCE_PATHS : NEW_PATHS;
        uint32_t node = rules_add(rules, root, reference->bound);
        if (node == NAME_NOT_FOUND)
            return error_out_of_memory(error);
        const char *conflict = find_conflict(settings_of(rules, node), reference->use);
        if (conflict != NULL && status == ROWMILL_OK) {
            status = rowmill_error_set(error, ROWMILL_PLAN_ERROR, "%s %s",
                                       USE_NAMES[reference->use], conflict);
            error_name_column(error, reference->bound);
        }
        index_reference(rules, node, reference, &filter_inputs);
    }
    bool indexed = true;
    for (size_t i = 0; indexed && i < rules->references.count; i++)
        indexed = finish_reference(plan, &rules->references.items[i]);
    indexed = indexed && (!rules->has_schema || index_schema(plan)) &&
              list_names(rules, USE_COLUMNS, &plan->columns) &&
              list_names(rules, USE_ORDER, &plan->order);
    return indexed ? status : error_out_of_memory(error);
}

static rowmill_status describe_input(const table_plan *plan, const name_reference *reference,
                                     filter_input *input, rowmill_error *error)
{
    const rule *found = rules_at(plan->rules, rules_find(plan->rules, NEW_PATHS, reference->bound));
    const path_settings *settings = &found->settings;
    const declared_type *declared =
        settings->type_in_types != NULL ? settings->type_in_types : settings->type_in_schema;
    if (declared == NULL && !settings->is_top_level)
        declared = settings->member;
    if (declared == NULL)
        declared = found->leaf_type != NULL ? found->leaf_type : reference->adapter_type;
    if (declared != NULL && (declared->form == DECLARED_LIST || settings->is_in_list))
        return filter_refuse_list(reference->bound, error);

    input->cell = (uint32_t)settings->filter_input;
    input->is_declared = declared != NULL && declared->form != DECLARED_STRUCT;
    const evidence *seen = input->is_declared ? &found->seen : &input->shown.seen;
    /* A filter compares binary values as it does text, by their bytes. */
    if (input->is_declared)
        input->type =
            type_has_offsets(declared->type) ? (value_type){.id = TYPE_STRING} : declared->type;
    else if (plan->infer == INFER_NONE || input->shown.shape == SHOWN_SOURCE)
        input->type = (value_type){.id = TYPE_STRING};
    else if (!input->is_shown && has_own_format(settings))
        input->type = (value_type){.id = TYPE_TIMESTAMP};
    else
        input->type = evidence_type(seen);
    input->lacks_values = input->is_shown && !input->is_declared && plan->infer != INFER_NONE &&
                          input->shown.shape != SHOWN_SOURCE && evidence_is_empty(seen);
    input->computed_as = 0;
    for (size_t i = 0; i < filter_computed_count(plan->filter); i++)
        if (text_equals(filter_computed_name(plan->filter, i), reference->bound))
            input->computed_as = i + 1;
    input->written = rules_spelling(plan->rules, settings, declared);
    if (input->shown.shape != SHOWN_SOURCE)
        evidence_narrow_spelling(seen, &input->written);
    return ROWMILL_OK;
}

rowmill_status rules_bind_filter(table_plan *plan, rowmill_error *error)
{
    struct plan_rules *rules = plan->rules;
    if (rules->filter == NULL)
        return ROWMILL_OK;
    filter_input **input = rules->filter->inputs.items;
    for (size_t i = 0; i < rules->references.count; i++) {
        if (rules->references.items[i].use != USE_FILTER)
            continue;
        rowmill_status status = describe_input(plan, &rules->references.items[i], *input++, error);
        if (status != ROWMILL_OK)
            return status;
    }
    return filter_bind(rules->filter, error);
}

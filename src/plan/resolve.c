#include "plan/resolve.h"

#include "plan/rules.h"

resolution plan_resolve_row(const table_plan *plan)
{
    return (resolution){.name = TEXT(""),
                        .path = TEXT(""),
                        .source_path = TEXT(""),
                        .kept = true,
                        .kept_whole = !plan->selects,
                        .wanted = true,
                        .filter_input = -1,
                        .declared = plan->schema,
                        .nulls = plan->rules->nulls,
                        .written = plan->rules->written,
                        .in_start = plan->rules->shapes.start,
                        .in_xsd = plan->rules->shapes.xsd.row};
}

/* Returns the rule for the field `name` of `parent`, in the tree at `root`. */
static const rule *find_below(const struct plan_rules *rules, uint32_t root,
                              const resolution *parent, rowmill_text name)
{
    rowmill_text path = root == NEW_PATHS ? parent->path : parent->source_path;
    uint32_t ancestor = parent->depth == 0 ? root : rules_find(rules, root, path);
    return rules_at(rules, rules_find(rules, ancestor, name));
}

static bool is_mentioned(const path_settings *settings)
{
    return (settings->uses | settings->inner_uses) != 0 || settings->member != NULL;
}

bool plan_mentions(const table_plan *plan, const resolution *parent, rowmill_text name)
{
    return is_mentioned(&find_below(plan->rules, NEW_PATHS, parent, name)->settings) ||
           is_mentioned(&find_below(plan->rules, SOURCE_PATHS, parent, name)->settings) ||
           shapes_mention(&plan->rules->shapes, parent, name);
}

bool plan_looks_inside(const table_plan *plan, const resolution *field)
{
    const struct plan_rules *rules = plan->rules;
    return rules_at(rules, rules_find(rules, NEW_PATHS, field->path))->settings.inner_uses != 0 ||
           rules_at(rules, rules_find(rules, SOURCE_PATHS, field->source_path))
                   ->settings.inner_uses != 0;
}

bool plan_expects_clash(const table_plan *plan, const resolution *parent, rowmill_text name,
                        bool is_attribute)
{
    return find_below(plan->rules, SOURCE_PATHS, parent, name)->has_clashed[is_attribute];
}

/* Sets `name` and `path` for a field that `rename` calls `new_name`. For a member of a struct, the
 * new name is its whole path if it starts with the parent's path, if the table is flattened, or if
 * `columns` uses it. Otherwise it is appended to the parent's path. */
static void apply_rename(const table_plan *plan, const resolution *parent, rowmill_text new_name,
                         arena *allocator, resolution *resolved)
{
    const path_settings *settings =
        &rules_at(plan->rules, rules_find(plan->rules, NEW_PATHS, new_name))->settings;
    size_t prefix = parent->path.size;
    resolved->name = resolved->path = new_name;
    if (parent->depth == 0)
        return;
    if (text_starts_with(new_name, parent->path) && new_name.data[prefix] == '.')
        resolved->name = text_between(new_name.data + prefix + 1, new_name.data + new_name.size);
    else if (!plan->flatten && !uses_include(settings->uses | settings->inner_uses, USE_COLUMNS))
        resolved->path = path_join(parent->path, new_name, allocator);
}

static bool keep_name(const resolution *parent, rowmill_text name, arena *allocator,
                      resolution *resolved)
{
    resolved->path =
        parent->depth == 0 ? arena_copy(allocator, name) : path_join(parent->path, name, allocator);
    if (resolved->path.data == NULL)
        return false;
    const char *end = resolved->path.data + resolved->path.size;
    resolved->name = text_between(end - name.size, end);
    resolved->source_path = text_equals(parent->path, parent->source_path)
                                ? resolved->path
                                : path_join(parent->source_path, name, allocator);
    return resolved->source_path.data != NULL;
}

/* Returns the field's type in `schema`. A column that is selected from inside lists is declared
 * there as a list, but its field holds single items, so those lists are unwrapped. */
static const declared_type *item_type_in_schema(const path_settings *settings, bool is_nested)
{
    const declared_type *type = settings->type_in_schema;
    for (uint32_t i = 0; is_nested && i < settings->lists_around; i++)
        if (type != NULL && type->form == DECLARED_LIST)
            type = type->members;
    return type;
}

/* The rules lack the members of a struct that a pattern declares. */
static const declared_type *member_type(const declared_type *around, const path_settings *settings,
                                        rowmill_text name)
{
    for (size_t i = 0; settings->member == NULL && i < around->member_count; i++)
        if (text_equals(around->members[i].name, name))
            return &around->members[i];
    return settings->member;
}

/* Sets `declared`. Returns false if the field is unknown, which means that its parent's declared
 * type or `schema` leaves it out. */
static bool declare(const table_plan *plan, const resolution *parent, const rule *found,
                    resolution *resolved)
{
    const path_settings *settings = &found->settings;
    const declared_type *around = parent->depth == 0 ? NULL : declared_item(parent->declared);
    bool in_struct = around != NULL && around->form == DECLARED_STRUCT;
    bool paths_are_names = plan->flatten || plan->selects;
    const declared_type *placed = in_struct ? member_type(around, settings, resolved->name) : NULL;
    if (placed == NULL && (parent->depth == 0 || paths_are_names))
        placed = item_type_in_schema(settings, parent->depth > 0);
    resolved->declared = placed != NULL ? placed : settings->type_in_types;
    if (resolved->declared == NULL && around == NULL &&
        shapes_find_pattern(&plan->rules->shapes, resolved->path) == NULL)
        resolved->declared = found->adapter_type;
    if (placed != NULL || (!in_struct && plan->schema == NULL))
        return true;
    if (around != NULL && !in_struct)
        return text_equals(resolved->name, TEXT("_text"));
    return paths_are_names && uses_include(settings->inner_uses, USE_SCHEMA);
}

static void apply_rule(const table_plan *plan, const resolution *parent, const rule *found,
                       resolution *resolved)
{
    const path_settings *settings = &found->settings;
    bool is_admitted = declare(plan, parent, found, resolved);
    shapes_apply(&plan->rules->shapes, plan, parent, resolved);
    if (plan->allows_empty) {
        resolved->is_expected |= uses_include(settings->uses | settings->inner_uses, USE_TYPES);
        resolved->has_text_member |= uses_include(settings->inner_uses, USE_TYPES);
    }
    resolved->kept_whole = parent->kept_whole || uses_include(settings->uses, USE_COLUMNS);
    bool is_chosen = parent->kept && !uses_include(settings->uses, USE_DROP) &&
                     (resolved->kept_whole || uses_include(settings->inner_uses, USE_COLUMNS));
    resolved->kept = is_chosen && is_admitted;
    resolved->goes_to_rest = plan->rest.data != NULL && !resolved->kept &&
                             (parent->kept || parent->goes_to_rest) &&
                             !uses_include(settings->uses, USE_DROP);
    resolved->unknown = (is_chosen && !is_admitted) || resolved->goes_to_rest;

    resolved->filter_input = uses_include(settings->uses, USE_FILTER) ? settings->filter_input : -1;
    resolved->is_filtered =
        uses_include(settings->uses | settings->inner_uses, USE_FILTER) ||
        (parent->filter_input >= 0 && text_equals(resolved->name, TEXT("_text")));
    resolved->wanted = resolved->kept || resolved->is_filtered;

    const declared_type *item = resolution_fixed_item(resolved);
    const declared_type *shown = item != NULL ? item : declared_item(resolved->model);
    resolved->dictionary = uses_include(settings->uses, USE_DICTIONARY) ||
                           found->became_dictionary || (shown != NULL && shown->dictionary);
    resolved->has_own_format = has_own_format(settings);
    resolved->nulls = settings->nulls != NULL ? settings->nulls : parent->nulls;
    resolved->written = rules_spelling(plan->rules, settings, item);
    if (item != NULL)
        evidence_narrow_spelling(&found->seen, &resolved->written);
}

bool plan_resolve(const table_plan *plan, const resolution *parent, rowmill_text name, bool renames,
                  arena *allocator, resolution *resolved)
{
    const struct plan_rules *rules = plan->rules;
    *resolved = (resolution){.depth = parent->depth + 1};
    if (!keep_name(parent, name, allocator, resolved))
        return false;
    const rule *source_rule = find_below(rules, SOURCE_PATHS, parent, name);
    const path_settings *source = &source_rule->settings;
    bool is_nested = parent->depth > 0;
    if (renames && source->new_name.data != NULL && !(is_nested && source->is_top_level))
        apply_rename(plan, parent, source->new_name, allocator, resolved);
    if (resolved->path.data == NULL)
        return false;

    /* A field of the input that has the name of the `rest` column goes into it like any other. */
    if (!is_nested && plan_names_rest(plan, resolved->path)) {
        resolved->filter_input = -1;
        resolved->goes_to_rest = resolved->unknown = renames;
        resolved->kept = resolved->kept_whole = resolved->wanted = !renames;
        resolved->declared = renames ? NULL : &REST_TYPE;
        return true;
    }

    rule found = *rules_at(rules, rules_find(rules, NEW_PATHS, resolved->path));
    if (is_nested && found.settings.is_top_level)
        found.settings = (path_settings){.inner_uses = found.settings.inner_uses,
                                         .member = found.settings.member};
    if (!renames && !uses_include(found.settings.uses, USE_COMPUTE))
        found.settings.uses &= (uint16_t) ~(1U << USE_DROP);
    found.settings.inner_uses |= source->inner_uses;
    found.adapter_type = source_rule->adapter_type;
    apply_rule(plan, parent, &found, resolved);
    return true;
}

rowmill_text empty_mark_owner(rowmill_text path)
{
    const char *dot = memrchr(path.data, '.', path.size);
    bool is_mark = dot != NULL &&
                   text_equals(text_between(dot + 1, path.data + path.size), TEXT(EMPTY_MARK_NAME));
    return is_mark ? text_between(path.data, dot) : (rowmill_text){NULL, 0};
}

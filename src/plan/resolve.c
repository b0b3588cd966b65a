/* What becomes of each field under a plan's rules. */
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
                        .written = plan->rules->written};
}

/* The rule, in one of the two trees, for the field `name` of `parent`. */
static const rule *find_below(const struct plan_rules *rules, uint32_t root,
                              const resolution *parent, rowmill_text name)
{
    rowmill_text path = root == NEW_PATHS ? parent->path : parent->source_path;
    uint32_t from = parent->depth == 0 ? root : rules_find(rules, root, path);
    return rules_at(rules, rules_find(rules, from, name));
}

static bool is_mentioned(const demands *asked)
{
    return (asked->uses | asked->leads) != 0 || asked->member != NULL;
}

bool plan_mentions(const table_plan *plan, const resolution *parent, rowmill_text name)
{
    return is_mentioned(&find_below(plan->rules, NEW_PATHS, parent, name)->asked) ||
           is_mentioned(&find_below(plan->rules, SOURCE_PATHS, parent, name)->asked);
}

/* Sets `name` and `path` for a field that `rename` calls `new_name`. */
static void apply_rename(const table_plan *plan, const resolution *parent, rowmill_text new_name,
                         arena *memory, resolution *resolved)
{
    const demands *asked =
        &rules_at(plan->rules, rules_find(plan->rules, NEW_PATHS, new_name))->asked;
    size_t prefix = parent->path.size;
    resolved->name = resolved->path = new_name;
    if (parent->depth == 0)
        return;
    if (text_starts_with(new_name, parent->path) && new_name.data[prefix] == '.')
        resolved->name = text_between(new_name.data + prefix + 1, new_name.data + new_name.size);
    else if (!plan->flatten && !uses_include(asked->uses | asked->leads, USE_COLUMNS))
        resolved->path = path_join(parent->path, new_name, memory);
}

static bool keep_name(const resolution *parent, rowmill_text name, arena *memory,
                      resolution *resolved)
{
    resolved->path =
        parent->depth == 0 ? arena_copy(memory, name) : path_join(parent->path, name, memory);
    if (resolved->path.data == NULL)
        return false;
    const char *end = resolved->path.data + resolved->path.size;
    resolved->name = text_between(end - name.size, end);
    resolved->source_path = text_equals(parent->path, parent->source_path)
                                ? resolved->path
                                : path_join(parent->source_path, name, memory);
    return resolved->source_path.data != NULL;
}

/* A column that is picked out of lists is a list itself, but its field holds only the items. */
static const declared_type *frozen_type(const demands *asked, bool is_nested)
{
    const declared_type *type = asked->frozen;
    for (uint32_t i = 0; is_nested && i < asked->lists_around; i++)
        if (type != NULL && type->form == DECLARED_LIST)
            type = type->members;
    return type;
}

/* Sets `declared`, and returns whether the parent's type and `schema` have room for the field. */
static bool declare(const table_plan *plan, const resolution *parent, const demands *asked,
                    resolution *resolved)
{
    const declared_type *around = parent->depth == 0 ? NULL : declared_item(parent->declared);
    bool in_struct = around != NULL && around->form == DECLARED_STRUCT;
    bool paths_are_names = plan->flatten || plan->selects;
    const declared_type *placed = in_struct ? asked->member : NULL;
    if (placed == NULL && (parent->depth == 0 || paths_are_names))
        placed = frozen_type(asked, parent->depth > 0);
    resolved->declared = placed != NULL ? placed : asked->given;
    if (placed != NULL || (!in_struct && plan->schema == NULL))
        return true;
    if (around != NULL && !in_struct)
        return text_equals(resolved->name, TEXT("_text"));
    return paths_are_names && uses_include(asked->leads, USE_SCHEMA);
}

static void apply_rule(const table_plan *plan, const resolution *parent, const rule *found,
                       resolution *resolved)
{
    const demands *asked = &found->asked;
    bool is_admitted = declare(plan, parent, asked, resolved);
    resolved->kept_whole = parent->kept_whole || uses_include(asked->uses, USE_COLUMNS);
    bool is_chosen = parent->kept && !uses_include(asked->uses, USE_DROP) &&
                     (resolved->kept_whole || uses_include(asked->leads, USE_COLUMNS));
    resolved->unknown = is_chosen && !is_admitted;
    resolved->kept = is_chosen && is_admitted;

    resolved->filter_input = uses_include(asked->uses, USE_FILTER) ? asked->filter_input : -1;
    resolved->wanted = resolved->kept || uses_include(asked->uses | asked->leads, USE_FILTER) ||
                       (parent->filter_input >= 0 && text_equals(resolved->name, TEXT("_text")));

    const declared_type *item = declared_item(resolved->declared);
    resolved->dictionary = uses_include(asked->uses, USE_DICTIONARY) || found->became_dictionary ||
                           (item != NULL && item->dictionary);
    resolved->written = rules_spelling(plan->rules, asked, item);
    if (item != NULL)
        evidence_narrow_spelling(&found->seen, &resolved->written);
}

bool plan_resolve(const table_plan *plan, const resolution *parent, rowmill_text name, bool renames,
                  arena *memory, resolution *resolved)
{
    const struct plan_rules *rules = plan->rules;
    *resolved = (resolution){.depth = parent->depth + 1};
    if (!keep_name(parent, name, memory, resolved))
        return false;
    const demands *source = &find_below(rules, SOURCE_PATHS, parent, name)->asked;
    bool is_nested = parent->depth > 0;
    if (renames && source->new_name.data != NULL && !(is_nested && source->is_top_level))
        apply_rename(plan, parent, source->new_name, memory, resolved);
    if (resolved->path.data == NULL)
        return false;

    rule found = *rules_at(rules, rules_find(rules, NEW_PATHS, resolved->path));
    if (is_nested && found.asked.is_top_level)
        found.asked = (demands){.leads = found.asked.leads, .member = found.asked.member};
    if (!renames)
        found.asked.uses &= (uint16_t) ~(1U << USE_DROP);
    found.asked.leads |= source->leads;
    apply_rule(plan, parent, &found, resolved);
    return true;
}

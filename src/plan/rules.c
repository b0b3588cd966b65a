#include "plan/rules.h"

#include "base/error.h"
#include "rowmill/adapter.h"

const char *const USE_NAMES[USE_COUNT] = {
    "drop",       "columns", "order",  "types", "date_format", "timestamp_format",
    "dictionary", "filter",  "rename", "schema"};

rowmill_text path_join(rowmill_text parent, rowmill_text name, arena *memory)
{
    size_t size = parent.size + 1 + name.size;
    char *path = arena_allocate(memory, size + 1);
    if (path == NULL)
        return (rowmill_text){NULL, 0};
    memcpy(path, parent.data, parent.size);
    path[parent.size] = '.';
    if (name.size > 0)
        memcpy(path + parent.size + 1, name.data, name.size);
    path[size] = '\0';
    return (rowmill_text){path, size};
}

/* Takes the part before the first dot off `path`; false if it was the last. */
static bool take_part(rowmill_text *path, rowmill_text *part)
{
    *part = (rowmill_text){path->data, rowmill_text_find(*path, TEXT("."))};
    if (part->size == path->size)
        return false;
    *path = text_between(path->data + part->size + 1, path->data + path->size);
    return true;
}

uint32_t rules_find(const struct plan_rules *rules, uint32_t from, rowmill_text path)
{
    for (bool goes_on = true; goes_on && from != NAME_NOT_FOUND;) {
        rowmill_text part;
        goes_on = take_part(&path, &part);
        from = name_table_find(&rules->children, from, part);
    }
    return from;
}

/* `path` must last as long as the rules, and the child is its last `part_size` bytes. */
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

uint32_t rules_add(struct plan_rules *rules, uint32_t from, rowmill_text path)
{
    uint32_t found = rules_find(rules, from, path);
    if (found != NAME_NOT_FOUND)
        return found;
    rowmill_text whole = from < ROOT_COUNT
                             ? arena_copy(&rules->memory, path)
                             : path_join(rules->nodes.items[from].path, path, &rules->memory);
    if (whole.data == NULL)
        return NAME_NOT_FOUND;
    path.data = whole.data + whole.size - path.size;
    for (bool goes_on = true; goes_on && from != NAME_NOT_FOUND;) {
        rowmill_text part;
        goes_on = take_part(&path, &part);
        found = name_table_find(&rules->children, from, part);
        rowmill_text so_far = text_between(whole.data, part.data + part.size);
        from = found != NAME_NOT_FOUND ? found : add_child(rules, from, so_far, part.size);
    }
    return from;
}

const rule *rules_at(const struct plan_rules *rules, uint32_t node)
{
    static const rule EMPTY = {0};
    return node == NAME_NOT_FOUND ? &EMPTY : &rules->nodes.items[node];
}

spelling rules_spelling(const struct plan_rules *rules, const demands *asked,
                        const declared_type *item)
{
    spelling written = rules->written;
    written.needs_offset = item != NULL && item->time_zone != NULL;
    if (asked->date_format != NULL)
        written.date_format = asked->date_format;
    if (asked->timestamp_format != NULL)
        written.timestamp_format = asked->timestamp_format;
    return written;
}

static demands *asked_of(struct plan_rules *rules, uint32_t node)
{
    return &rules->nodes.items[node].asked;
}

static void mark_ancestors(struct plan_rules *rules, uint32_t node, uint16_t uses)
{
    while ((node = rules->nodes.items[node].parent) >= ROOT_COUNT)
        asked_of(rules, node)->leads |= uses;
}

/* What is wrong with `use` naming a path that already has these demands, or NULL. */
static const char *find_clash(const demands *asked, name_use use)
{
    if (uses_include(asked->uses, use) && use != USE_DROP && use != USE_DICTIONARY &&
        use != USE_FILTER)
        return "names it twice (remove one)";
    if (use == USE_COLUMNS && uses_include(asked->uses, USE_DROP))
        return "keeps it, and drop removes it (take it out of one)";
    return NULL;
}

/* `filter_inputs` counts the filter's names so far. */
static void index_reference(struct plan_rules *rules, uint32_t node, const reference *named,
                            int *filter_inputs)
{
    name_use use = named->use;
    demands *asked = asked_of(rules, node);
    bool is_repeated = uses_include(asked->uses, use);
    asked->uses |= (uint16_t)(1U << use);
    asked->is_top_level |= named->is_top_level;
    asked->lists_around = MAX(asked->lists_around, named->lists_around);
    if (!named->is_top_level)
        mark_ancestors(rules, node, (uint16_t)(1U << use));
    if (use == USE_RENAME)
        asked->new_name = named->value;
    if (use == USE_TYPES)
        asked->given = named->type;
    if (use == USE_DATE_FORMAT)
        asked->date_format = named->value.data;
    if (use == USE_TIMESTAMP_FORMAT)
        asked->timestamp_format = named->value.data;
    if (use == USE_FILTER && !is_repeated)
        asked->filter_input = *filter_inputs;
    *filter_inputs += use == USE_FILTER;
}

/* A renamed field may be known by its new name alone, and the structs around it must then be
 * entered for its sake. */
static bool index_rename(table_plan *plan, rowmill_text source, rowmill_text new_name)
{
    struct plan_rules *rules = plan->rules;
    uint32_t node = rules_add(rules, SOURCE_PATHS, source);
    if (node == NAME_NOT_FOUND)
        return false;
    asked_of(rules, node)->new_name = new_name;
    const demands *asked = &rules_at(rules, rules_find(rules, NEW_PATHS, new_name))->asked;
    uint16_t uses = asked->uses | asked->leads;
    if (plan->flatten || uses_include(uses, USE_COLUMNS))
        mark_ancestors(rules, node, uses);
    return true;
}

/* Makes `shaped` what `drop` and `types` leave of `type`, which is declared for `node`, and gives
 * each member's path its type. */
static bool shape(struct plan_rules *rules, uint32_t node, const declared_type *type,
                  bool is_in_list, declared_type *shaped)
{
    *shaped = *type;
    if (type->member_count == 0)
        return true;
    declared_type *members = arena_allocate(&rules->memory, type->member_count * sizeof *members);
    if (members == NULL)
        return false;
    shaped->members = members;
    if (type->form == DECLARED_LIST)
        return shape(rules, node, type->members, true, members);
    shaped->member_count = 0;
    for (size_t i = 0; i < type->member_count; i++) {
        const declared_type *member = &type->members[i];
        uint32_t child = rules_add(rules, node, member->name);
        if (child == NAME_NOT_FOUND)
            return false;
        const declared_type *given = asked_of(rules, child)->given;
        bool is_dropped = uses_include(asked_of(rules, child)->uses, USE_DROP);
        /* Dropped members go to the end, since the filter may still need their types. */
        declared_type *place = is_dropped
                                   ? &members[type->member_count - 1 - (i - shaped->member_count)]
                                   : &members[shaped->member_count++];
        if (!shape(rules, child, given != NULL ? given : member, is_in_list, place))
            return false;
        place->name = member->name;
        demands *asked = asked_of(rules, child);
        *(node == NEW_PATHS ? &asked->frozen : &asked->member) = place;
        asked->is_in_list |= is_in_list;
    }
    return true;
}

static bool index_given_type(struct plan_rules *rules, const reference *named)
{
    uint32_t node = rules_find(rules, NEW_PATHS, named->bound);
    declared_type *shaped = arena_allocate(&rules->memory, sizeof *shaped);
    if (shaped == NULL || !shape(rules, node, named->type, false, shaped))
        return false;
    asked_of(rules, node)->given = shaped;
    return true;
}

static bool index_schema(table_plan *plan)
{
    struct plan_rules *rules = plan->rules;
    declared_type *members =
        arena_allocate(&rules->memory, rules->references.count * sizeof *members);
    declared_type *shaped = arena_allocate(&rules->memory, sizeof *shaped);
    if (members == NULL || shaped == NULL)
        return false;
    declared_type whole = {.name = TEXT(""), .form = DECLARED_STRUCT, .members = members};
    for (size_t i = 0; i < rules->references.count; i++) {
        const reference *named = &rules->references.items[i];
        if (named->use == USE_SCHEMA) {
            members[whole.member_count] = *named->type;
            members[whole.member_count++].name = named->bound;
        }
    }
    if (!shape(rules, NEW_PATHS, &whole, false, shaped))
        return false;
    plan->schema = shaped;
    return true;
}

static bool list_names(struct plan_rules *rules, name_use use, text_list *list)
{
    size_t count = 0;
    for (size_t i = 0; i < rules->references.count; i++)
        count += rules->references.items[i].use == use;
    rowmill_text *names = arena_allocate(&rules->memory, count * sizeof *names);
    if (names == NULL)
        return false;
    *list = (text_list){names, count};
    for (size_t i = 0; i < rules->references.count; i++)
        if (rules->references.items[i].use == use)
            *names++ = rules->references.items[i].bound;
    return true;
}

/* What must wait until every reference is in the index. */
static bool finish_reference(table_plan *plan, const reference *named)
{
    if (named->use == USE_TYPES)
        return index_given_type(plan->rules, named);
    if (named->use == USE_RENAME)
        return index_rename(plan, named->bound, named->value);
    return named->source.data == NULL || index_rename(plan, named->source, named->bound);
}

rowmill_status rules_index(table_plan *plan, rowmill_error *error)
{
    struct plan_rules *rules = plan->rules;
    for (size_t i = 0; i < rules->nodes.count; i++)
        rules->nodes.items[i].asked = (demands){0};
    int filter_inputs = 0;
    rowmill_status status = ROWMILL_OK;
    for (size_t i = 0; i < rules->references.count; i++) {
        const reference *named = &rules->references.items[i];
        uint32_t root = named->use == USE_RENAME ? SOURCE_PATHS : NEW_PATHS;
        uint32_t node = rules_add(rules, root, named->bound);
        if (node == NAME_NOT_FOUND)
            return error_out_of_memory(error);
        const char *clash = find_clash(asked_of(rules, node), named->use);
        if (clash != NULL && status == ROWMILL_OK) {
            status =
                rowmill_error_set(error, ROWMILL_PLAN_ERROR, "%s %s", USE_NAMES[named->use], clash);
            error_name_column(error, named->bound);
        }
        index_reference(rules, node, named, &filter_inputs);
    }
    bool indexed = true;
    for (size_t i = 0; indexed && i < rules->references.count; i++)
        indexed = finish_reference(plan, &rules->references.items[i]);
    indexed = indexed && (!rules->has_schema || index_schema(plan)) &&
              list_names(rules, USE_COLUMNS, &plan->columns) &&
              list_names(rules, USE_ORDER, &plan->order);
    return indexed ? status : error_out_of_memory(error);
}

static rowmill_status describe_input(const table_plan *plan, const reference *named,
                                     filter_input *input, rowmill_error *error)
{
    const rule *found = rules_at(plan->rules, rules_find(plan->rules, NEW_PATHS, named->bound));
    const demands *asked = &found->asked;
    const declared_type *declared = asked->given != NULL ? asked->given : asked->frozen;
    if (declared == NULL && !asked->is_top_level)
        declared = asked->member;
    if (declared != NULL && (declared->form == DECLARED_LIST || asked->is_in_list))
        return filter_refuse_list(named->bound, error);

    input->cell = (uint32_t)asked->filter_input;
    input->is_declared = declared != NULL && declared->form != DECLARED_STRUCT;
    if (input->is_declared)
        input->type = declared->type;
    else if (plan->infer == INFER_NONE)
        input->type = (value_type){.id = TYPE_STRING};
    else if (has_own_format(asked))
        input->type = (value_type){.id = TYPE_TIMESTAMP};
    else
        input->type = evidence_type(&found->seen);
    input->written = rules_spelling(plan->rules, asked, declared);
    evidence_narrow_spelling(&found->seen, &input->written);
    return ROWMILL_OK;
}

rowmill_status rules_bind_filter(table_plan *plan, rowmill_error *error)
{
    struct plan_rules *rules = plan->rules;
    if (rules->filter == NULL)
        return ROWMILL_OK;
    filter_input **input = rules->filter->inputs.items;
    rowmill_status status = ROWMILL_OK;
    for (size_t i = 0; status == ROWMILL_OK && i < rules->references.count; i++)
        if (rules->references.items[i].use == USE_FILTER)
            status = describe_input(plan, &rules->references.items[i], *input++, error);
    return status == ROWMILL_OK ? filter_bind(rules->filter, error) : status;
}

#include "formats/json/lookahead.h"

#include "formats/json/id_keys.h"
#include "table/column/widen.h"

enum { KEYS_LOOKED_AT = 8 };

/* `at` is the result of a scan, which is NULL after a fault. */
static const char *check_reach(json_lookahead *ahead, const char *at)
{
    json_scanner *scanner = ahead->scanner;
    bool is_cut = at == NULL && scanner->fault.kind == JSON_INCOMPLETE;
    const char *reach = is_cut ? scanner->end : at != NULL ? at : scanner->fault.at;
    ahead->has_passed_limit = reach - ahead->start > (ptrdiff_t)ahead->limit;
    if (ahead->has_passed_limit)
        return NULL;
    if (at != NULL && (at = json_skip_space(at)) == scanner->end && !scanner->ends_file)
        at = json_fail(scanner, at, JSON_INCOMPLETE);
    ahead->is_undecided = at == NULL && (scanner->fault.kind == JSON_INCOMPLETE ||
                                         scanner->fault.kind == JSON_OUT_OF_MEMORY);
    return at;
}

const char *json_look_at_key(json_lookahead *ahead, const char *at, json_scalar *key)
{
    return check_reach(ahead, json_scan_key(ahead->scanner, at, key));
}

const char *json_look_past_value(json_lookahead *ahead, const char *at, size_t depth)
{
    return check_reach(ahead, json_skip_value(ahead->scanner, at, depth));
}

typedef enum { STARTS_WITH_NAME, STARTS_WITH_ID, IS_KEYED } key_verdict;

/* A numbered name such as "user2" counts as an id only in the company of others. */
static key_verdict judge_keys(json_lookahead *ahead, const char *at, size_t depth)
{
    int count = 0;
    bool has_certain_id = false;
    do {
        json_scalar key;
        if ((at = json_look_at_key(ahead, json_skip_space(at + 1), &key)) == NULL)
            break;
        if (!json_key_is_id(key.text, *at == '{'))
            return count > 0 ? STARTS_WITH_ID : STARTS_WITH_NAME;
        has_certain_id |= json_key_is_id(key.text, false);
    } while (++count < KEYS_LOOKED_AT &&
             (at = json_look_past_value(ahead, at, depth + 1)) != NULL && *at == ',');
    if (count == 0)
        return STARTS_WITH_NAME;
    return !ahead->is_undecided && (count > 1 || has_certain_id) ? IS_KEYED : STARTS_WITH_ID;
}

bool json_object_is_keyed(json_lookahead *ahead, const char *at, size_t depth)
{
    return judge_keys(ahead, at, depth) == IS_KEYED;
}

bool json_make_map_if_keyed(json_lookahead *ahead, rowmill_builder *builder, column *field,
                            const char *at, size_t depth)
{
    /* An element here is the row of a table that `rows` or `split_by` has made. */
    if (field->form > FORM_STRUCT || field->declared != NULL || field->resolved.is_filtered ||
        field == builder->row || field->key.role == ROLE_ELEMENT)
        return false;
    key_verdict judged = judge_keys(ahead, at, depth);
    if (judged == IS_KEYED)
        column_make_map(builder, field);
    return judged != STARTS_WITH_NAME;
}

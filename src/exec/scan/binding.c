#include "exec/scan/binding.h"

#include <stdlib.h>

#include "base/error.h"
#include "plan/bind.h"
#include "table/schema/known_fields.h"

rowmill_status binding_new(const rowmill_options *options, plan_binding **binding,
                           rowmill_error *error)
{
    *binding = calloc(1, sizeof **binding);
    return *binding != NULL ? plan_new(options, &(*binding)->plan, error)
                            : error_out_of_memory(error);
}

void binding_free(plan_binding *binding)
{
    while (binding != NULL) {
        plan_binding *older = binding->older;
        schema_release(binding->bare_schema);
        schema_release(binding->head_schema);
        schema_release(binding->stream_schema);
        schema_release(binding->full_schema);
        plan_free(binding->plan);
        free(binding->unmatched);
        free(binding);
        binding = older;
    }
}

rowmill_status binding_match_names(plan_binding *binding, const table_schema *schema,
                                   bool *has_changed, rowmill_error *error)
{
    arena memory = {0};
    known_fields fields = {0};
    rowmill_error *unmatched = malloc(sizeof *unmatched);
    rowmill_status status =
        unmatched != NULL && schema_list_fields(schema, &memory, &fields)
            ? plan_bind_names(binding->plan, fields.items, fields.count, has_changed, unmatched)
            : ROWMILL_OUT_OF_MEMORY;
    free(fields.items);
    arena_free(&memory);

    free(binding->unmatched);
    binding->unmatched = status == ROWMILL_PLAN_ERROR ? unmatched : NULL;
    if (binding->unmatched == NULL)
        free(unmatched);
    return status == ROWMILL_OUT_OF_MEMORY ? error_out_of_memory(error) : ROWMILL_OK;
}

rowmill_status binding_match_spellings(plan_binding *binding, const table_schema *schema,
                                       rowmill_error *error)
{
    arena memory = {0};
    known_fields fields = {0};
    rowmill_status status = schema_list_fields(schema, &memory, &fields)
                                ? plan_bind_spellings(binding->plan, fields.items, fields.count,
                                                      schema->separator, error)
                                : error_out_of_memory(error);
    free(fields.items);
    arena_free(&memory);
    return status;
}

rowmill_status binding_check_matched(const plan_binding *binding, rowmill_error *error)
{
    if (binding->unmatched == NULL)
        return ROWMILL_OK;
    *error = *binding->unmatched;
    return error->status;
}

bool plan_copy_dictionaries(table_plan *plan, const table_schema *schema)
{
    for (size_t i = 1; i < schema->columns.count; i++) {
        const resolution *resolved = &schema->columns.items[i]->resolved;
        if (resolved->dictionary && !plan_add_dictionary(plan, resolved->path))
            return false;
    }
    return true;
}

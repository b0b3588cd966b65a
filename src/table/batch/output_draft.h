/* What output_schema.c and absent_fields.c share while they make an output schema. */
#ifndef TABLE_BATCH_OUTPUT_DRAFT_H
#define TABLE_BATCH_OUTPUT_DRAFT_H

#include "table/batch/output_schema.h"

typedef ARRAY_OF(output_field) field_list;

/* An output schema while it is being made. A failed allocation is noted here and the work goes on,
 * so that only the end has to check for it. */
typedef struct {
    const table_schema *schema;
    const table_plan *plan;
    arena *memory;
    name_table by_path;
    bool out_of_memory;
} output_draft;

static inline rowmill_text keep_text(output_draft *draft, rowmill_text text)
{
    rowmill_text copy = arena_copy(draft->memory, text);
    draft->out_of_memory |= copy.data == NULL;
    return copy.data != NULL ? copy : TEXT("");
}

static inline rowmill_text join_text(output_draft *draft, rowmill_text first, char separator,
                                     rowmill_text second)
{
    char *joined = arena_allocate(draft->memory, first.size + second.size + 2);
    draft->out_of_memory |= joined == NULL;
    if (joined == NULL)
        return TEXT("");
    char *end = mempcpy(joined, first.data, first.size);
    *end++ = separator;
    end = mempcpy(end, second.data, second.size);
    *end = '\0';
    return text_between(joined, end);
}

static inline void push(output_draft *draft, field_list *list, output_field field)
{
    draft->out_of_memory |= !ARRAY_PUSH(list, field);
}

static inline void set_members(output_draft *draft, output_field *parent,
                               const output_field *members, size_t count)
{
    parent->members = arena_allocate(draft->memory, count * sizeof *members);
    draft->out_of_memory |= parent->members == NULL;
    parent->member_count = parent->members == NULL ? 0 : count;
    if (parent->member_count > 0)
        memcpy(parent->members, members, count * sizeof *members);
}

static inline output_field list_of(output_draft *draft, output_field item, uint32_t column_index,
                                   bool is_map)
{
    output_field list = {.name = item.name,
                         .path = item.path,
                         .form = OUTPUT_LIST,
                         .is_map = is_map,
                         .column_index = column_index};
    item.name = is_map ? TEXT("value") : TEXT("item");
    set_members(draft, &list, &item, 1);
    return list;
}

#endif

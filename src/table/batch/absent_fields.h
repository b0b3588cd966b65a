/* The fields of an output schema that the options know of, whether or not the input has had them.
 * Those that it lacks have no column, and are all null. */
#ifndef TABLE_BATCH_ABSENT_FIELDS_H
#define TABLE_BATCH_ABSENT_FIELDS_H

#include "table/batch/output_draft.h"

/* Describes a field that an option names but the input has not had. `declared` may be NULL. */
output_field draft_absent(output_draft *draft, rowmill_text name, rowmill_text path,
                          const declared_type *declared, bool dictionary);

/* Describes the absent column that an option calls `name`. If only the path of a nested field
 * explains that name, the column has the lists around that field. */
void draft_named_absent(output_draft *draft, const resolution *parent, rowmill_text name,
                        field_list *list);

/* Orders and completes the members of a struct, as far as the options know them. The row follows
 * the start later, because that has the names which `flatten` gives. */
void add_known_members(output_draft *draft, const resolution *parent, field_list *list);

/* Puts the members that `schema` has under `evolve` first, and adds those that are missing. */
void follow_start(output_draft *draft, const resolution *parent, field_list *list);

/* An element that was plain in the start keeps a place for the text that it had in earlier files.
 */
void keep_earlier_text(output_draft *draft, const schema_column *element, field_list *members);

/* Describes a column that is only ever null as a struct, if the options expect members in it.
 * Returns whether it did. */
bool draft_null_as_struct(output_draft *draft, const schema_column *field, output_field *drafted);

#endif

/* How options name the columns of related tables.
 *
 * The builder knows a field by its path from the document, such as "Report.Stmt.Ntry.Amt.Ccy".
 * Users know it as the column "Amt__Ccy" of the table "Stmt__Ntry". Once every dot is read as "__",
 * the name "Stmt__Ntry.Amt__Ccy" is the end of the path. So names can be matched to paths before
 * it is known which elements repeat. */
#ifndef PLAN_TABLE_NAMES_H
#define PLAN_TABLE_NAMES_H

#include "base/text.h"
#include "plan/table_plan.h"
#include "rowmill/common.h"

#define NAME_JOINT "__"
#define DOCUMENT_TABLE "_document"
#define ROWS_TABLE "rows"
#define VALUE_COLUMN "value"        /* It holds the items of a list of scalars. */
#define PARENT_KEY "rowmill.parent" /* In the metadata of a schema. */

/* The key of a table that `split_by` has named has this namespace. */
#define SPLIT_SPACE TEXT("rowmill:split")

/* The library sets this option itself, to make a plan for related tables. Its value is the name of
 * the table of the builder's rows. That is empty if each row only wraps a row of another table. */
#define ROOT_TABLE_OPTION "root_table"

/* A saved schema of tables sets these: its root table, the path of each other table by its name,
 * and the paths of all their columns in order. */
#define SAVED_ROOT_OPTION "saved_root"
#define SAVED_TABLES_OPTION "saved_tables"
#define SAVED_FIELDS_OPTION "saved_fields"

/* Reads the options that only related tables have. */
ROWMILL_MUST_CHECK rowmill_status plan_read_table_options(table_plan *plan,
                                                          const rowmill_options *options,
                                                          rowmill_error *error);

/* Whether each row of the builder is a whole document. */
static inline bool plan_reads_documents(const table_plan *plan)
{
    return text_equals(plan->root_table, TEXT(DOCUMENT_TABLE));
}

/* Fails if one of those options is set. */
ROWMILL_MUST_CHECK rowmill_status refuse_table_options(const rowmill_options *options,
                                                       rowmill_error *error);

/* Whether the two are equal once each dot is read as "__". */
bool flat_names_are_equal(rowmill_text a, rowmill_text b);

/* Whether a name in an option can mean the field at `path`. */
bool plan_name_means_path(const table_plan *plan, rowmill_text name, rowmill_text path);

/* The same for a field that has been renamed, whose column has nothing but the new name. */
bool plan_name_means_renamed(const table_plan *plan, rowmill_text name, rowmill_text path);

/* Whether `keep_nested` names the field at `path`. */
bool plan_keeps_nested(const table_plan *plan, rowmill_text path);

/* Whether `rename` has an entry for the field at this path in the source. */
bool plan_renames(const table_plan *plan, rowmill_text source_path);

/* If `name` is "table." followed by this column, returns the table. Otherwise it is empty. */
rowmill_text table_of_column(rowmill_text name, rowmill_text column_name);

/* Whether the name is that of one of the keys, which a table always has. */
bool names_key_column(rowmill_text name);

/* Returns the name that `schema` gives the table at `path`. If there is none, `data` is NULL. */
rowmill_text plan_saved_table_name(const table_plan *plan, rowmill_text path);

/* Returns the place of a column among those of `schema`, or NAME_NOT_FOUND, which is larger. */
uint32_t plan_saved_column_place(const table_plan *plan, rowmill_text path);

#endif

/* The puts that are not inlined: the rare ones, and the slow paths behind those of put.h. Each
 * turns its call into a row_event, and passes that to the row filter or applies it at once. */
#ifndef TABLE_ROW_PUT_SLOW_H
#define TABLE_ROW_PUT_SLOW_H

#include "table/column/builder_types.h"

/* Puts a null that the source spells out. A field that is not put at all is null anyway. */
void builder_put_null(rowmill_builder *builder, column *field);

/* Puts a typed value, which is neither text nor null. The value is copied. */
void builder_put_value(rowmill_builder *builder, column *field, const rowmill_value *value);

/* Puts text that stays text, whatever it looks like, unless its column is declared otherwise. The
 * text is copied, and checked to be UTF-8. */
void builder_put_string(rowmill_builder *builder, column *field, rowmill_text text);

/* For text that is not UTF-8. Unless the field is binary, it records a fault, puts a null and
 * returns true. */
bool builder_refuse_bytes(rowmill_builder *builder, column *field, rowmill_text text);

/* Records a fault for text that no column can hold, and puts a null in its place. */
COLD void builder_refuse_text(rowmill_builder *builder, column *field, rowmill_text text,
                              const char *reason);

/* While this is on, every put takes the slow path, and a value whose text or name is not UTF-8 is a
 * fault. Change it only between rows. */
void builder_check_text(rowmill_builder *builder, bool is_on);
bool builder_checks_text(const rowmill_builder *builder);

/* The slow path of builder_begin_row. */
void builder_prepare_row(rowmill_builder *builder);

/* The slow path of builder_put_text. */
void builder_put_text_slow(rowmill_builder *builder, column *field, rowmill_text text,
                           text_kind kind);

/* The slow path that opens or closes a struct or list. Its result means the same as that of
 * builder_open_struct. */
bool builder_nest_slow(rowmill_builder *builder, column *field, event_type type);

/* The slow path of builder_open_list. */
column *builder_open_list_slow(rowmill_builder *builder, column *field);

/* Makes the list around a repeating field empty, and not null, unless it has items. */
void builder_put_no_item(rowmill_builder *builder, column *item);

#endif

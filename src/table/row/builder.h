/* The table builder as built-in adapters see it. put.h has the puts themselves.
 *
 * Nothing here returns a status. A failure is kept until the row ends and reported then, and all
 * calls stay safe meanwhile. A column pointer is valid, and means the same field, for as long as
 * the builder lives, however the column is widened or reshaped.
 *
 * Text that is put must stay valid until the row ends, and COPY_SLACK bytes after it must be
 * readable: true of chunks, of builder_scratch and of any arena. */
#ifndef TABLE_ROW_BUILDER_H
#define TABLE_ROW_BUILDER_H

#include "base/name_table.h"
#include "base/warnings.h"
#include "table/column/column.h"

typedef enum {
    EVENT_TEXT,
    EVENT_VALUE, /* text.data points to a rowmill_value. */
    EVENT_NULL,
    EVENT_OPEN_STRUCT,
    EVENT_CLOSE_STRUCT,
    EVENT_OPEN_LIST,
    EVENT_CLOSE_LIST
} event_type;

/* One step of the row protocol, as it waits in the row buffer. */
typedef struct {
    column *field;
    rowmill_text text;
    uint8_t type; /* event_type */
    uint8_t kind; /* text_kind */
} row_event;

/* What only a builder whose rows may be rejected has. */
typedef struct {
    bool is_on;
    bool filters;      /* Else it only guards against rows that are aborted. */
    bool prefilters;   /* The filter rejects so many rows that builder_prefilter pays. */
    bool is_buffering; /* Events of the open row wait in `events`. */
    bool has_pushed;   /* Some are in the columns, and must be popped if the row is rejected. */
    verdict so_far;
    ARRAY_OF(row_event) events;
    int64_t events_applied; /* Of the open row. */
    struct row_filter_state *state;
} row_filter;

struct rowmill_builder {
    column *row; /* The parent of the row's fields. */
    row_filter row_filter;
    bool needs_care; /* The open row cannot simply be committed. */

    /* Rises whenever column_is_wanted, column_wants_source or column_is_mixed changes for some
     * column. Whoever remembers those answers must then forget them. */
    uint32_t shape_epoch;

    arena scratch;
    struct builder_state *state;
};

/* Finds or makes the field of `parent`: one hash look-up once it is known. The key is copied. It
 * makes `parent` a struct, but does not open it. Inside an unwanted parent, all is unwanted. */
column *builder_find_field(rowmill_builder *builder, column *parent, const field_key *key);

/* The ROLE_TEXT field of an element. Put no empty text there, unless the element is mixed. */
column *builder_find_text_field(rowmill_builder *builder, column *element);

/* Says that an element has text beside child elements. The input is then read again with
 * column_is_mixed true, so the rest of this occurrence only has to be well nested. */
void builder_mark_mixed(rowmill_builder *builder, column *element);

/* Memory that lasts until the row ends, for decoded text; NULL, and the row fails, if it runs out.
 */
char *builder_scratch(rowmill_builder *builder, size_t size);

/* Whether the filter rejects the open row whatever follows, provided that no field is put twice.
 * An adapter that can promise this may skim to the end of the row, and must still end it. */
HOT_INLINE bool builder_rejects_row(const rowmill_builder *builder)
{
    return builder->row_filter.so_far == VERDICT_FAIL;
}

/* Between flat rows, and only while gate.screens: judges a row without opening it, by the events of
 * all its fields that the filter reads. True if that has filtered it; else put it as usual. */
bool builder_prefilter(rowmill_builder *builder, const row_event *events, size_t count);

/* The general paths behind put.h. */
void builder_put_text_slow(rowmill_builder *builder, column *field, rowmill_text text,
                           text_kind kind);
bool builder_nest_slow(rowmill_builder *builder, column *field, event_type type);
column *builder_open_list_slow(rowmill_builder *builder, column *field);
void builder_fill_missing(rowmill_builder *builder, column *parent);
void builder_prepare_row(rowmill_builder *builder);

#endif

/* What the XML adapter knows about a file once it is open. */
#ifndef FORMATS_XML_FORMAT_H
#define FORMATS_XML_FORMAT_H

#include <assert.h>

#include "adapter/context.h"
#include "adapter/row_detection/row_detector.h"
#include "adapter/row_detection/row_tables.h"
#include "formats/xml/tokenizer/types.h"

typedef enum { PIVOT_ATTRIBUTE, PIVOT_CHILD, PIVOT_TEXT } pivot_part_kind;

/* Says where a pivoted element has its key or its value. */
typedef struct {
    pivot_part_kind kind;
    rowmill_text name;
} pivot_part;

/* One entry of the `pivot` option. */
typedef struct {
    rowmill_text element;
    pivot_part key;
    pivot_part value;
} xml_pivot;

/* The thread that opens the file fills this in. After that it never changes, so all the file's
 * workers read it without a lock. */
typedef struct xml_format {
    xml_document document;
    const struct xml_format *first; /* The format of the scan's first file, if this is another. */
    byte_buffer sample; /* The start of the file, followed by padding. See mixed_content.h. */
    row_detector *row_detector;
    const row_path *rows;   /* The row detector owns it. */
    context_paths *context; /* NULL unless the `context` option is given. */
    row_tables tables;
    ARRAY_OF(xml_pivot) pivots;
    rowmill_text attribute_prefix;
    bool has_rows_option;
    bool keeps_namespaces;
    bool names_nest; /* Some element in the head contains another of the same name. */
    arena texts;     /* Holds the text of `pivots` and `attribute_prefix`. */
} xml_format;

/* The mark of an element outside rows is its row_state. Such an element is not a row, so the top
 * bits are free. They are set while the `context` option wants the element's text and no child has
 * been seen. */
#define MARK_AWAITS_TEXT ROW_STATE_IS_ROW
#define MARK_IS_NIL (MARK_AWAITS_TEXT >> 1)
#define MARK_FLAGS (MARK_AWAITS_TEXT | MARK_IS_NIL)

_Static_assert(ROW_PATH_MAX_STEPS < 62, "a row_state leaves the flags free");

/* Returns the row_state of the open element at `depth`, where 1 is the root and 0 the document. */
static inline row_state xml_row_state_at(const xml_format *format, const xml_tokenizer *tokenizer,
                                         size_t depth)
{
    assert(depth <= tokenizer->open.count);
    return depth > 0 ? tokenizer->open.items[depth - 1].mark & ~MARK_FLAGS
                     : row_path_start(format->rows);
}

#endif

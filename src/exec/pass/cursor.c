#include "exec/pass/cursor.h"

#include "io/source/source.h"

bool cursor_copy(cursor *to, const cursor *from)
{
    to->at = from->at;
    to->is_at_record = from->is_at_record;
    to->state.size = 0;
    return from->state.size == 0 || buffer_append(&to->state, from->state.data, from->state.size);
}

bool cursor_equals(const cursor *a, const cursor *b)
{
    return a->at.file == b->at.file && a->at.offset == b->at.offset &&
           text_equals(buffer_text(&a->state), buffer_text(&b->state));
}

position position_after(const rowmill_source *source, int64_t bytes)
{
    size_t file = 0;
    for (; file < source_count(source); file++) {
        int64_t size = source_stored_size(source, file);
        if (size < 0 || size > bytes)
            return (position){file, bytes};
        bytes -= size;
    }
    return (position){file, 0};
}

/* A relative path such as ../name starts from an ancestor of the row, but which ancestor is known
 * only once a row begins. So the tracker keeps a value for each open element that could be that
 * ancestor, and picks among them for each row:
 *
 *     <shop>                     depth 1
 *       <name>A</name>           an entry for depth 1
 *       <row/>                   ../name is A
 *       <aisle>                  depth 2
 *         <name>B</name>         an entry for depth 2
 *         <row/>                 ../name is B
 *       </aisle>                 the entry for depth 2 is dropped
 *
 * An absolute path keeps only its latest value. The entries lie in one byte buffer, because they
 * are part of the parser's state, which workers save and compare as bytes.
 *
 * A value that no row has got yet may still turn out to be left out. Its entries therefore keep its
 * path, and it is counted when the last of them is dropped. */
#include "adapter/context.h"

#include <assert.h>
#include <stdlib.h>

/* The kinds of entry that have no text. They do not overlap with text_kind.
 *
 * ENTRY_NULL is an explicit null. ENTRY_MISSED records that rows were read without a value, so that
 * a value that comes later gives a warning. ENTRY_HAS_FIELDS records that the path led to an
 * element with children instead of a value. */
enum { ENTRY_NULL = 1 << 16, ENTRY_MISSED = 1 << 17, ENTRY_HAS_FIELDS = 1 << 18 };

/* The header of an entry in tracker->entries. The value's text and then its path follow it. */
typedef struct {
    uint32_t column;
    uint32_t depth; /* The depth of the open element that it belongs to; 0 is the file. */
    uint32_t kind;  /* A text_kind, or one of the kinds above. */
    uint32_t text_size;
    uint32_t path_size;

    /* Several columns may take the same value, and their entries then share this number. It is 0
     * once a row has got the value through any of them, and for what is not a value. */
    uint32_t unused_value;

    /* If this value replaced one that no row had got in this column, this is one more than the
     * depth of that entry. Otherwise it is 0. */
    uint32_t replaced_below;
    uint16_t has_row; /* A row has got this entry. */
    uint16_t is_expected;
} context_entry;

struct context_tracker {
    const context_paths *paths;
    rowmill_sink *sink;
    /* Each column's path state, for the file and then for each open element. */
    ARRAY_OF(row_state) states;
    uint32_t depth;
    uint64_t found; /* A bit for each column that has had a value. Column i uses bit i % 64. */
    byte_buffer entries;
    bool sink_is_current; /* The sink already carries the values for a row at this point. */
};

context_tracker *context_tracker_new(const context_paths *paths, rowmill_sink *sink)
{
    context_tracker *tracker = malloc(sizeof *tracker);
    if (tracker == NULL)
        return NULL;
    *tracker = (context_tracker){.paths = paths, .sink = sink};
    if (!ARRAY_RESERVE(&tracker->states, paths->columns.count)) {
        free(tracker);
        return NULL;
    }
    for (size_t i = 0; i < paths->columns.count; i++) {
        const column_definition *definition = &paths->columns.items[i];
        tracker->states.items[tracker->states.count++] = row_path_start(definition->elements);
        sink_declare_carried(sink, definition->name);
    }
    return tracker;
}

void context_tracker_free(context_tracker *tracker)
{
    if (tracker == NULL)
        return;
    free(tracker->states.items);
    buffer_free(&tracker->entries);
    free(tracker);
}

static row_state *states_at(const context_tracker *tracker, uint32_t depth)
{
    assert(tracker->states.count == (tracker->depth + 1) * tracker->paths->columns.count);
    return &tracker->states.items[depth * tracker->paths->columns.count];
}

static size_t size_of_open_states(const context_tracker *tracker)
{
    return tracker->depth * tracker->paths->columns.count * sizeof(row_state);
}

bool context_save(const context_tracker *tracker, byte_buffer *state)
{
    const rowmill_text entries = buffer_text(&tracker->entries);
    return buffer_append(state, &tracker->found, sizeof tracker->found) &&
           buffer_append(state, &tracker->depth, sizeof tracker->depth) &&
           buffer_append(state, states_at(tracker, 1), size_of_open_states(tracker)) &&
           buffer_append(state, entries.data, entries.size);
}

rowmill_status context_load(context_tracker *tracker, rowmill_text state)
{
    const size_t columns = tracker->paths->columns.count;
    uint32_t depth = 0;
    tracker->depth = 0;
    tracker->found = 0;
    tracker->states.count = columns;
    tracker->entries.size = 0;
    tracker->sink_is_current = false;
    if (state.size == 0)
        return ROWMILL_OK;
    memcpy(&tracker->found, state.data, sizeof tracker->found);
    state = text_between(state.data + sizeof tracker->found, state.data + state.size);
    memcpy(&depth, state.data, sizeof depth);
    if (!ARRAY_RESERVE(&tracker->states, depth * columns))
        return ROWMILL_OUT_OF_MEMORY;
    tracker->depth = depth;
    tracker->states.count += depth * columns;
    memcpy(states_at(tracker, 1), state.data + sizeof depth, size_of_open_states(tracker));
    const size_t entries_at = sizeof depth + size_of_open_states(tracker);
    return buffer_append(&tracker->entries, state.data + entries_at, state.size - entries_at)
               ? ROWMILL_OK
               : ROWMILL_OUT_OF_MEMORY;
}

static context_entry entry_at(const context_tracker *tracker, size_t at)
{
    context_entry found;
    assert(at + sizeof found <= tracker->entries.size);
    memcpy(&found, tracker->entries.data + at, sizeof found);
    return found;
}

static void set_entry(context_tracker *tracker, size_t at, context_entry entry)
{
    memcpy(tracker->entries.data + at, &entry, sizeof entry);
}

static size_t size_of_entry(context_entry entry)
{
    return sizeof entry + entry.text_size + entry.path_size;
}

static size_t after_entry(const context_tracker *tracker, size_t at)
{
    return at + size_of_entry(entry_at(tracker, at));
}

static size_t count_entries_of(const context_tracker *tracker, uint32_t unused_value)
{
    size_t count = 0;
    for (size_t at = 0; at < tracker->entries.size; at = after_entry(tracker, at))
        count += entry_at(tracker, at).unused_value == unused_value;
    return count;
}

static void remove_entry(context_tracker *tracker, size_t at)
{
    const context_entry entry = entry_at(tracker, at);
    const size_t size = size_of_entry(entry);
    char *place = tracker->entries.data + at;
    if (entry.unused_value != 0 && count_entries_of(tracker, entry.unused_value) == 1)
        sink_leave_out_consumed(tracker->sink,
                                (rowmill_text){place + size - entry.path_size, entry.path_size}, 1,
                                entry.is_expected);
    tracker->entries.size -= size;
    memmove(place, place + size, tracker->entries.size - at);
}

/* Returns the offset of a column's entry for the ancestor at `depth`, or entries.size if there is
 * none. `missed` selects the ENTRY_MISSED entry instead of the value. An absolute path has at most
 * one of each, which also applies to every ancestor of its element. */
static size_t find_entry(const context_tracker *tracker, uint32_t index, uint32_t depth,
                         bool missed)
{
    const bool is_absolute = tracker->paths->columns.items[index].steps_up == 0;
    size_t at = 0;
    while (at < tracker->entries.size) {
        const context_entry found = entry_at(tracker, at);
        if (found.column == index && (found.kind == ENTRY_MISSED) == missed &&
            (is_absolute ? found.depth >= depth : found.depth == depth))
            break;
        at += size_of_entry(found);
    }
    return at;
}

/* Entries are sorted by column, so that equal states are saved as equal bytes. */
static rowmill_status add_entry(context_tracker *tracker, context_entry added, const char *text,
                                const char *path)
{
    const size_t size = size_of_entry(added);
    size_t at = 0;
    while (at < tracker->entries.size && entry_at(tracker, at).column <= added.column)
        at = after_entry(tracker, at);
    if (!buffer_reserve(&tracker->entries, size))
        return ROWMILL_OUT_OF_MEMORY;
    char *place = tracker->entries.data + at;
    memmove(place + size, place, tracker->entries.size - at);
    place = mempcpy(place, &added, sizeof added);
    place = mempcpy(place, text, added.text_size);
    memcpy(place, path, added.path_size);
    tracker->entries.size += size;
    return ROWMILL_OK;
}

static rowmill_status add_note(context_tracker *tracker, uint32_t index, uint32_t depth,
                               uint32_t kind)
{
    return add_entry(tracker, (context_entry){.column = index, .depth = depth, .kind = kind}, "",
                     "");
}

/* Stores a value from the innermost open element for column `index`, replacing an earlier one. */
static rowmill_status capture(context_tracker *tracker, uint32_t index, const outer_value *value,
                              uint32_t unused_value)
{
    const column_definition *definition = &tracker->paths->columns.items[index];
    const bool is_absolute = definition->steps_up == 0;
    const uint32_t depth = is_absolute ? tracker->depth : tracker->depth - definition->steps_down;
    tracker->found |= (uint64_t)1 << index % 64;
    const size_t missed = find_entry(tracker, index, is_absolute ? 0 : depth, true);
    if (missed < tracker->entries.size) {
        rowmill_sink_warn(tracker->sink,
                          "context \"%.*s\": a value comes only after its rows, which have null",
                          TEXT_ARGS(definition->name));
        remove_entry(tracker, missed);
    }
    const bool is_null = value->text.data == NULL || value->text.size > UINT32_MAX;
    context_entry added = {.column = index,
                           .depth = depth,
                           .kind = is_null ? ENTRY_NULL : value->kind,
                           .text_size = is_null ? 0 : (uint32_t)value->text.size,
                           .path_size = (uint32_t)MIN(value->path.size, UINT32_MAX),
                           .unused_value = unused_value,
                           .is_expected = value->is_expected};
    const size_t earlier = find_entry(tracker, index, is_absolute ? 0 : depth, false);
    if (earlier < tracker->entries.size) {
        const context_entry replaced = entry_at(tracker, earlier);
        added.replaced_below = replaced.has_row ? 0 : replaced.depth + 1;
        remove_entry(tracker, earlier);
    }
    return add_entry(tracker, added, is_null ? "" : value->text.data,
                     added.path_size > 0 ? value->path.data : "");
}

static bool wants_text(const context_tracker *tracker, size_t index)
{
    return row_state_is_row(states_at(tracker, tracker->depth)[index]) &&
           tracker->paths->columns.items[index].attribute.data == NULL;
}

static void warn_of_fields(const context_tracker *tracker, rowmill_text name)
{
    rowmill_sink_warn(tracker->sink,
                      "context \"%.*s\": the path ends at something that has fields, not at "
                      "a value (add a step)",
                      TEXT_ARGS(name));
}

/* Records that the innermost open element has children. For a relative path the warning must wait,
 * because only a row shows whether the path refers to this element. */
static rowmill_status mark_has_children(context_tracker *tracker)
{
    for (uint32_t i = 0; i < tracker->paths->columns.count; i++) {
        if (!wants_text(tracker, i))
            continue;
        const column_definition *definition = &tracker->paths->columns.items[i];
        const uint32_t depth = tracker->depth - definition->steps_down;
        if (definition->steps_up == 0)
            warn_of_fields(tracker, definition->name);
        else if (find_entry(tracker, i, depth, false) == tracker->entries.size &&
                 add_note(tracker, i, depth, ENTRY_HAS_FIELDS) != ROWMILL_OK)
            return ROWMILL_OUT_OF_MEMORY;
    }
    return ROWMILL_OK;
}

rowmill_status context_enter(context_tracker *tracker, rowmill_text name,
                             const attribute_lookup *attributes)
{
    const context_paths *paths = tracker->paths;
    const bool is_root_value = paths->kind == TREE_JSON && tracker->depth == 0;
    if (!ARRAY_RESERVE(&tracker->states, paths->columns.count) ||
        mark_has_children(tracker) != ROWMILL_OK)
        return ROWMILL_OUT_OF_MEMORY;
    tracker->depth++;
    tracker->states.count += paths->columns.count;
    const row_state *parents = states_at(tracker, tracker->depth - 1);
    row_state *states = states_at(tracker, tracker->depth);
    tracker->sink_is_current = false;
    for (size_t i = 0; i < paths->columns.count; i++)
        states[i] = is_root_value ? parents[i]
                                  : row_path_step(paths->columns.items[i].elements, parents[i],
                                                  name, attributes);
    return ROWMILL_OK;
}

bool context_wants_text(const context_tracker *tracker)
{
    for (size_t i = 0; i < tracker->paths->columns.count; i++)
        if (wants_text(tracker, i))
            return true;
    return false;
}

static bool wants_value(const context_tracker *tracker, size_t index, const outer_value *value)
{
    const attribute_lookup *attributes = value->attributes;
    if (attributes == NULL)
        return wants_text(tracker, index);
    const rowmill_text name = tracker->paths->columns.items[index].attribute;
    rowmill_text selected;
    return row_state_is_row(states_at(tracker, tracker->depth)[index]) && name.data != NULL &&
           attributes->find(attributes->element, name, &selected) &&
           selected.data == value->text.data;
}

static uint32_t find_free_number(const context_tracker *tracker)
{
    uint32_t number = 1;
    while (count_entries_of(tracker, number) > 0)
        number++;
    return number;
}

rowmill_status context_take_value(context_tracker *tracker, const outer_value *value)
{
    const bool counts = value->path.size > 0;
    uint32_t unused_value = 0;
    tracker->sink_is_current = false;
    for (uint32_t i = 0; i < tracker->paths->columns.count; i++) {
        if (!wants_value(tracker, i, value))
            continue;
        if (counts && unused_value == 0)
            unused_value = find_free_number(tracker);
        const rowmill_status status = capture(tracker, i, value, unused_value);
        if (status != ROWMILL_OK)
            return status;
    }
    if (counts && unused_value == 0)
        sink_leave_out_consumed(tracker->sink, value->path, 1, value->is_expected);
    return ROWMILL_OK;
}

void context_leave(context_tracker *tracker)
{
    if (tracker->depth == 0)
        return;
    tracker->depth--;
    tracker->states.count -= tracker->paths->columns.count;
    tracker->sink_is_current = false;
    /* The element's entries are dropped, except that an absolute path's value passes to the
     * parent. */
    for (size_t at = 0; at < tracker->entries.size;) {
        context_entry kept = entry_at(tracker, at);
        const bool is_absolute = tracker->paths->columns.items[kept.column].steps_up == 0;
        if (kept.depth > tracker->depth && (!is_absolute || kept.kind == ENTRY_MISSED)) {
            remove_entry(tracker, at);
            continue;
        }
        kept.depth = MIN(kept.depth, tracker->depth);
        kept.replaced_below = MIN(kept.replaced_below, tracker->depth + 1);
        set_entry(tracker, at, kept);
        at += size_of_entry(kept);
    }
}

/* Returns the depth of the ancestor from which a column takes its value for a row at this point. It
 * is negative if the path climbs above the file. */
static int64_t ancestor_depth(const context_tracker *tracker, size_t index)
{
    const uint32_t steps_up = tracker->paths->columns.items[index].steps_up;
    if (steps_up > 0)
        return (int64_t)tracker->depth + 1 - steps_up;
    uint32_t depth = tracker->depth;
    while (depth > 0 && states_at(tracker, depth)[index] == 0)
        depth--;
    return depth;
}

/* Records that a row, whose ancestor is at `depth`, gets the entry at `at`. If the entry replaced
 * another within that ancestor, the row had an equal claim to both. */
static void use_entry(context_tracker *tracker, size_t at, uint32_t depth, const char *row)
{
    context_entry used = entry_at(tracker, at);
    if (used.replaced_below > depth)
        rowmill_sink_warn_at(
            tracker->sink, row,
            "context \"%.*s\": the path has several values before a row, which gets "
            "only the last (add a test to the path, or choose rows further out to "
            "get them as a list)",
            TEXT_ARGS(tracker->paths->columns.items[used.column].name));
    used.has_row = true;
    set_entry(tracker, at, used);
    for (at = 0; used.unused_value != 0 && at < tracker->entries.size;
         at = after_entry(tracker, at)) {
        context_entry entry = entry_at(tracker, at);
        if (entry.unused_value == used.unused_value) {
            entry.unused_value = 0;
            set_entry(tracker, at, entry);
        }
    }
}

/* Makes the sink carry a column's value for a row at this point, or stop carrying it if there is
 * none. */
static rowmill_status carry_column(context_tracker *tracker, uint32_t index, const char *row)
{
    const rowmill_text name = tracker->paths->columns.items[index].name;
    const int64_t ancestor = ancestor_depth(tracker, index);
    const uint32_t depth = (uint32_t)MAX(ancestor, 0);
    const size_t none = tracker->entries.size;
    const size_t at = ancestor < 0 ? none : find_entry(tracker, index, depth, false);
    if (at != none)
        use_entry(tracker, at, depth, row);
    if (at != none && entry_at(tracker, at).kind == ENTRY_HAS_FIELDS) {
        warn_of_fields(tracker, name);
    } else if (at != none && entry_at(tracker, at).kind != ENTRY_NULL) {
        const context_entry value = entry_at(tracker, at);
        const rowmill_text text = {tracker->entries.data + at + sizeof value, value.text_size};
        return sink_carry(tracker->sink, 0, name, text, (text_kind)value.kind);
    }
    sink_uncarry(tracker->sink, name);
    if (at != none || ancestor < 0 || find_entry(tracker, index, depth, true) != none)
        return ROWMILL_OK;
    return add_note(tracker, index, depth, ENTRY_MISSED);
}

rowmill_status context_before_row(context_tracker *tracker, const char *row)
{
    if (tracker->sink_is_current)
        return ROWMILL_OK;
    for (uint32_t i = 0; i < tracker->paths->columns.count; i++) {
        const rowmill_status status = carry_column(tracker, i, row);
        if (status != ROWMILL_OK)
            return status;
    }
    tracker->sink_is_current = true;
    return ROWMILL_OK;
}

void context_end_file(context_tracker *tracker)
{
    while (tracker->entries.size > 0)
        remove_entry(tracker, 0);
    for (size_t i = 0; i < tracker->paths->columns.count; i++)
        if ((tracker->found >> i % 64 & 1) == 0)
            rowmill_sink_warn(tracker->sink,
                              "context \"%.*s\": the path matches no value outside the rows",
                              TEXT_ARGS(tracker->paths->columns.items[i].name));
}

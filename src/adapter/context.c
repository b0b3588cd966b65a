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
 * A struct is kept as its source when it starts. The parser then walks through it as through any
 * other element, and the values on the way are counted as held by it (pending_values.h). */
#include "adapter/context.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "adapter/pending_values.h"
#include "adapter/sink_state.h"

/* The kinds of entry that have no text. They do not overlap with text_kind.
 *
 * ENTRY_NULL is an explicit null. ENTRY_MISSED records that rows were read without a value, so that
 * a value that comes later gives a warning. ENTRY_UNUSABLE records that the path led to a struct
 * that is too large or holds rows. */
enum { ENTRY_NULL = 1 << 16, ENTRY_MISSED = 1 << 17, ENTRY_UNUSABLE = 1 << 18 };

/* The header of an entry in tracker->entries. The value's text follows it. */
typedef struct {
    uint32_t column;
    uint32_t depth; /* The depth of the open element that it belongs to; 0 is the file. */
    uint32_t kind;  /* A text_kind, CARRIED_STRUCT, or one of the kinds above. */
    uint32_t text_size;
    uint32_t open_depth; /* The depth of a struct whose end has not come yet, and otherwise 0. */

    /* If this value replaced one that no row had got in this column, this is one more than the
     * depth of that entry. Otherwise it is 0. */
    uint32_t replaced_below;
    uint16_t has_row;    /* A row has got this entry. */
    uint16_t is_implied; /* It is an element's name or index, and not a value of the input. */
} context_entry;

struct context_tracker {
    const context_paths *paths;
    rowmill_sink *sink;
    /* Each column's path state, for the file and then for each open element. */
    ARRAY_OF(row_state) states;
    uint32_t depth;
    uint64_t found; /* A bit for each column that has had a value. Column i uses bit i % 64. */
    byte_buffer entries;
    byte_buffer pending;
    ARRAY_OF(value_holder) holders; /* The entries that have taken the latest value. */
    bool sink_is_current; /* The sink already carries the values for a row at this point. */
};

context_tracker *context_tracker_new(const context_paths *paths, rowmill_sink *sink,
                                     struct_putter structs)
{
    context_tracker *tracker = malloc(sizeof *tracker);
    if (tracker == NULL)
        return NULL;
    *tracker = (context_tracker){.paths = paths, .sink = sink};
    if (!ARRAY_RESERVE(&tracker->states, paths->columns.count)) {
        free(tracker);
        return NULL;
    }
    sink->state->carried.structs = structs;
    sink->state->carried.are_elements = paths->kind == TREE_XML;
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
    buffer_free(&tracker->pending);
    free(tracker->holders.items);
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
    const rowmill_text pending = buffer_text(&tracker->pending);
    return buffer_append(state, &tracker->found, sizeof tracker->found) &&
           buffer_append(state, &tracker->depth, sizeof tracker->depth) &&
           buffer_append(state, &pending.size, sizeof pending.size) &&
           buffer_append(state, states_at(tracker, 1), size_of_open_states(tracker)) &&
           buffer_append(state, pending.data, pending.size) &&
           buffer_append(state, entries.data, entries.size);
}

rowmill_status context_load(context_tracker *tracker, rowmill_text state)
{
    const size_t columns = tracker->paths->columns.count;
    uint32_t depth = 0;
    size_t pending_size = 0;
    tracker->depth = 0;
    tracker->found = 0;
    tracker->states.count = columns;
    tracker->entries.size = tracker->pending.size = 0;
    tracker->sink_is_current = false;
    if (!text_take(&state, &tracker->found, sizeof tracker->found) ||
        !text_take(&state, &depth, sizeof depth) ||
        !text_take(&state, &pending_size, sizeof pending_size))
        return ROWMILL_OK;
    if (!ARRAY_RESERVE(&tracker->states, depth * columns))
        return ROWMILL_OUT_OF_MEMORY;
    tracker->depth = depth;
    tracker->states.count += depth * columns;
    const rowmill_text states = text_take_text(&state, size_of_open_states(tracker));
    memcpy(states_at(tracker, 1), states.data, states.size);
    const rowmill_text pending = text_take_text(&state, pending_size);
    return buffer_append(&tracker->pending, pending.data, pending.size) &&
                   buffer_append(&tracker->entries, state.data, state.size)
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
    return sizeof entry + entry.text_size;
}

static size_t after_entry(const context_tracker *tracker, size_t at)
{
    return at + size_of_entry(entry_at(tracker, at));
}

/* The only value of an absolute path changes its depth, so that cannot be part of its name. */
static value_holder holder_of(const context_tracker *tracker, context_entry entry)
{
    const bool is_absolute = tracker->paths->columns.items[entry.column].steps_up == 0;
    return (value_holder)entry.column << 32 | (is_absolute ? 0 : entry.depth);
}

static void remove_entry(context_tracker *tracker, size_t at)
{
    const context_entry entry = entry_at(tracker, at);
    if (entry.kind != ENTRY_MISSED)
        pending_drop(&tracker->pending, holder_of(tracker, entry), tracker->sink);
    buffer_remove(&tracker->entries, at, size_of_entry(entry));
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
static rowmill_status add_entry(context_tracker *tracker, context_entry added, const char *text)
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
    memcpy(place, text, added.text_size);
    tracker->entries.size += size;
    return ROWMILL_OK;
}

/* Stores `added` for its column, and replaces an earlier entry. It must have the depth of the
 * element that it comes from, which becomes that of the ancestor that it belongs to. */
static rowmill_status capture(context_tracker *tracker, context_entry *added, rowmill_text text)
{
    const column_definition *definition = &tracker->paths->columns.items[added->column];
    const bool is_absolute = definition->steps_up == 0;
    added->depth = is_absolute ? tracker->depth : added->depth - definition->steps_down;
    const uint32_t depth = is_absolute ? 0 : added->depth;
    tracker->found |= (uint64_t)1 << added->column % 64;
    const size_t missed = find_entry(tracker, added->column, depth, true);
    if (missed < tracker->entries.size) {
        rowmill_sink_warn(tracker->sink,
                          "context \"%.*s\": a value comes only after its rows, which have null",
                          TEXT_ARGS(definition->name));
        remove_entry(tracker, missed);
    }
    const size_t earlier = find_entry(tracker, added->column, depth, false);
    if (earlier < tracker->entries.size) {
        const context_entry replaced = entry_at(tracker, earlier);
        const bool overrides = replaced.is_implied && !added->is_implied;
        if (overrides && replaced.has_row)
            rowmill_sink_warn(tracker->sink,
                              "context \"%.*s\": a field of this name comes only after its rows, "
                              "which have their ancestor's own %s",
                              TEXT_ARGS(definition->name),
                              definition->implies == IMPLIES_TAG ? "name" : "index");
        added->replaced_below = replaced.has_row || overrides ? 0 : replaced.depth + 1;
        remove_entry(tracker, earlier);
    }
    const bool has_text = text.data != NULL && text.size <= UINT32_MAX;
    if (!has_text)
        added->kind = added->kind == CARRIED_STRUCT ? ENTRY_UNUSABLE : ENTRY_NULL;
    added->text_size = has_text ? (uint32_t)text.size : 0;
    return add_entry(tracker, *added, has_text ? text.data : "");
}

static bool ends_at(const context_tracker *tracker, uint32_t depth, size_t index)
{
    return row_state_is_row(states_at(tracker, depth)[index]) &&
           tracker->paths->columns.items[index].attribute.data == NULL;
}

static bool any_ends_at(const context_tracker *tracker, uint32_t depth)
{
    for (size_t i = 0; i < tracker->paths->columns.count; i++)
        if (ends_at(tracker, depth, i))
            return true;
    return false;
}

/* The element's states are stored just past the end of the array. */
rowmill_status context_match(context_tracker *tracker, rowmill_text name,
                             const attribute_lookup *attributes)
{
    const context_paths *paths = tracker->paths;
    const bool is_root_value = paths->kind == TREE_JSON && tracker->depth == 0;
    if (!ARRAY_RESERVE(&tracker->states, paths->columns.count))
        return ROWMILL_OUT_OF_MEMORY;
    const row_state *parents = states_at(tracker, tracker->depth);
    row_state *states = states_at(tracker, tracker->depth + 1);
    for (size_t i = 0; i < paths->columns.count; i++)
        states[i] = is_root_value ? parents[i]
                                  : row_path_step(paths->columns.items[i].elements, parents[i],
                                                  name, attributes);
    return ROWMILL_OK;
}

bool context_wants_element(const context_tracker *tracker)
{
    return any_ends_at(tracker, tracker->depth + 1);
}

/* Stores the name or index of the element that has been entered, as if it were its first child. */
static rowmill_status capture_implied(context_tracker *tracker, uint32_t index,
                                      const outer_element *element)
{
    const column_definition *definition = &tracker->paths->columns.items[index];
    const bool is_tag = definition->implies == IMPLIES_TAG;
    if ((is_tag && element->tag.data == NULL) ||
        !row_path_may_end_at(definition->elements, states_at(tracker, tracker->depth)[index],
                             row_path_last_name(definition->elements)))
        return ROWMILL_OK;
    context_entry added = {.column = index, .depth = tracker->depth + 1, .is_implied = true};
    added.kind = tracker->paths->kind == TREE_XML ? TEXT_PLAIN : is_tag ? TEXT_STRING : TEXT_NUMBER;
    if (is_tag)
        return capture(tracker, &added, element->tag);
    char digits[24];
    (void)snprintf(digits, sizeof digits, "%lld", (long long)element->index);
    return capture(tracker, &added, text_of(digits));
}

rowmill_status context_enter(context_tracker *tracker, const outer_element *element)
{
    const context_paths *paths = tracker->paths;
    const uint32_t depth = ++tracker->depth;
    tracker->states.count += paths->columns.count;
    tracker->sink_is_current = false;
    rowmill_status status = ROWMILL_OK;
    for (uint32_t i = 0; i < paths->columns.count && status == ROWMILL_OK; i++) {
        if (element->is_struct && ends_at(tracker, depth, i)) {
            context_entry added = {i, depth, CARRIED_STRUCT,
                                   .open_depth = element->source.data != NULL ? depth : 0};
            status = capture(tracker, &added, element->source);
        }
        if (status == ROWMILL_OK && paths->columns.items[i].implies != IMPLIES_NOTHING)
            status = capture_implied(tracker, i, element);
    }
    return status;
}

bool context_wants_text(const context_tracker *tracker)
{
    return any_ends_at(tracker, tracker->depth);
}

static bool wants_value(const context_tracker *tracker, size_t index, const outer_value *value)
{
    const attribute_lookup *attributes = value->attributes;
    if (attributes == NULL)
        return ends_at(tracker, tracker->depth, index);
    const rowmill_text name = tracker->paths->columns.items[index].attribute;
    rowmill_text selected;
    return row_state_is_row(states_at(tracker, tracker->depth)[index]) && name.data != NULL &&
           attributes->find(attributes->element, name, &selected) &&
           selected.data == value->text.data;
}

/* Counts a value as held by tracker->holders and by the open structs, or else as left out. */
static rowmill_status count_held_value(context_tracker *tracker, rowmill_text path,
                                       bool is_expected)
{
    for (size_t at = 0; at < tracker->entries.size; at = after_entry(tracker, at)) {
        const context_entry entry = entry_at(tracker, at);
        if (entry.open_depth != 0 && !ARRAY_PUSH(&tracker->holders, holder_of(tracker, entry)))
            return ROWMILL_OUT_OF_MEMORY;
    }
    if (tracker->holders.count == 0)
        sink_leave_out_consumed(tracker->sink, path, 1, is_expected);
    else if (!pending_add(&tracker->pending, tracker->holders.items, tracker->holders.count, path,
                          is_expected))
        return ROWMILL_OUT_OF_MEMORY;
    return ROWMILL_OK;
}

rowmill_status context_count_value(context_tracker *tracker, rowmill_text path, bool is_expected)
{
    tracker->holders.count = 0;
    return count_held_value(tracker, path, is_expected);
}

rowmill_status context_take_value(context_tracker *tracker, const outer_value *value)
{
    tracker->sink_is_current = false;
    tracker->holders.count = 0;
    for (uint32_t i = 0; i < tracker->paths->columns.count; i++) {
        if (!wants_value(tracker, i, value))
            continue;
        context_entry added = {.column = i, .depth = tracker->depth, .kind = value->kind};
        if (capture(tracker, &added, value->text) != ROWMILL_OK ||
            !ARRAY_PUSH(&tracker->holders, holder_of(tracker, added)))
            return ROWMILL_OUT_OF_MEMORY;
    }
    return value->path.size > 0 ? count_held_value(tracker, value->path, value->is_expected)
                                : ROWMILL_OK;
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
        kept.open_depth = kept.open_depth <= tracker->depth ? kept.open_depth : 0;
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
    pending_use(&tracker->pending, holder_of(tracker, used));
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
    if (at != none && entry_at(tracker, at).kind == ENTRY_UNUSABLE) {
        rowmill_sink_warn(tracker->sink,
                          "context \"%.*s\": the path ends at something that holds rows or is "
                          "larger than %d KiB, so they have null (add a step)",
                          TEXT_ARGS(name), (int)(MAX_CONTEXT_STRUCT_BYTES / KIB));
    } else if (at != none && entry_at(tracker, at).kind != ENTRY_NULL) {
        const context_entry value = entry_at(tracker, at);
        const rowmill_text text = {tracker->entries.data + at + sizeof value, value.text_size};
        return sink_carry(tracker->sink, 0, name, text, (text_kind)value.kind);
    }
    sink_uncarry(tracker->sink, name);
    if (at != none || ancestor < 0 || find_entry(tracker, index, depth, true) != none)
        return ROWMILL_OK;
    return add_entry(tracker,
                     (context_entry){.column = index, .depth = depth, .kind = ENTRY_MISSED}, "");
}

/* A struct that is still open when a row begins holds that row, and so cannot be put into it. */
static void give_up_open_structs(context_tracker *tracker)
{
    for (size_t at = 0; at < tracker->entries.size; at = after_entry(tracker, at)) {
        context_entry entry = entry_at(tracker, at);
        if (entry.open_depth == 0)
            continue;
        pending_drop(&tracker->pending, holder_of(tracker, entry), tracker->sink);
        buffer_remove(&tracker->entries, at + sizeof entry, entry.text_size);
        entry.kind = ENTRY_UNUSABLE;
        entry.text_size = entry.open_depth = 0;
        set_entry(tracker, at, entry);
    }
}

rowmill_status context_before_row(context_tracker *tracker, const char *row)
{
    if (tracker->sink_is_current)
        return ROWMILL_OK;
    give_up_open_structs(tracker);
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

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
 * are part of the parser's state, which workers save and compare as bytes. */
#include "adapter/context.h"

#include <assert.h>
#include <stdlib.h>

#include "base/error.h"

/* One column of the option, and the path that gives its value. */
typedef struct {
    rowmill_text name;
    row_path *elements;     /* The path without its leading "../" steps and its attribute. */
    rowmill_text attribute; /* `data` is NULL if the path selects the element's text. */
    uint32_t steps_up;      /* The number of "../" steps, which is 0 for an absolute path. */
    uint32_t steps_down;    /* The number of steps from that ancestor down to the element. */
} column_definition;

struct context_paths {
    tree_kind kind;
    ARRAY_OF(column_definition) columns;
    arena memory;
};

/* The kinds of entry that have no text. They do not overlap with text_kind.
 *
 * ENTRY_NULL is an explicit null. ENTRY_MISSED records that rows were read without a value, so that
 * a value that comes later gives a warning. ENTRY_HAS_FIELDS records that the path led to an
 * element with children instead of a value. */
enum { ENTRY_NULL = 1 << 16, ENTRY_MISSED = 1 << 17, ENTRY_HAS_FIELDS = 1 << 18 };

/* The header of an entry in tracker->entries. `size` bytes of text follow it. */
typedef struct {
    uint32_t column;
    uint32_t depth; /* The depth of the open element that it belongs to; 0 is the file. */
    uint32_t kind;  /* A text_kind, or one of the kinds above. */
    uint32_t size;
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

/* Removes "/@name" from the end of an XML path, and returns the name, or text with NULL data. */
static rowmill_text split_attribute(rowmill_text *path)
{
    for (size_t at = path->size; at-- > 0 && strchr("/]", path->data[at]) == NULL;) {
        if (path->data[at] == '@' && at + 1 < path->size &&
            (at == 0 || path->data[at - 1] == '/')) {
            const rowmill_text name = {path->data + at + 1, path->size - at - 1};
            path->size = at > 0 ? at - 1 : 0;
            return name;
        }
    }
    return (rowmill_text){0};
}

static rowmill_status compile_column(column_definition *definition, rowmill_text source,
                                     tree_kind kind, rowmill_error *error)
{
    rowmill_text path = text_trim(source);
    const bool is_absolute = text_starts_with(path, TEXT("/"));
    for (; text_starts_with(path, TEXT("../")); definition->steps_up++)
        path = (rowmill_text){path.data + 3, path.size - 3};
    if (kind == TREE_XML)
        definition->attribute = split_attribute(&path);
    const bool is_on_ancestor = path.size == 0 && definition->attribute.data != NULL;
    if (is_absolute || definition->steps_up > 0) {
        const rowmill_status status = row_path_compile("context", is_on_ancestor ? TEXT("*") : path,
                                                       kind, &definition->elements, error);
        if (status != ROWMILL_OK)
            return status;
        const size_t length = row_path_length(definition->elements);
        definition->steps_down = is_on_ancestor ? 0 : (uint32_t)length;
        if (length > 0 && row_path_floats(definition->elements) != is_absolute)
            return ROWMILL_OK;
    }
    return rowmill_error_set(
        error, ROWMILL_PLAN_ERROR,
        "context: \"%.*s\" must be one path that starts with \"../\" or \"/\", "
        "such as \"../name\" or \"/report/day\"",
        TEXT_ARGS(source));
}

static rowmill_status add_column(context_paths *paths, const char *name, const char *path,
                                 rowmill_error *error)
{
    if (name == NULL)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "context: \"%s\" needs the name of its column", path);
    const column_definition definition = {.name = arena_copy(&paths->memory, text_of(name))};
    const rowmill_text source = arena_copy(&paths->memory, text_of(path));
    if (definition.name.data == NULL || source.data == NULL ||
        !ARRAY_PUSH(&paths->columns, definition))
        return error_out_of_memory(error);
    return compile_column(&paths->columns.items[paths->columns.count - 1], source, paths->kind,
                          error);
}

rowmill_status context_paths_compile(const rowmill_opening *opening, tree_kind kind,
                                     context_paths **paths, rowmill_error *error)
{
    const char *name, *path;
    *paths = NULL;
    for (size_t i = 0; rowmill_options_get_at(opening->options, "context", i, &name, &path); i++) {
        if (i == 0 && (*paths = calloc(1, sizeof **paths)) == NULL)
            return error_out_of_memory(error);
        (*paths)->kind = kind;
        const rowmill_status status = add_column(*paths, name, path, error);
        if (status != ROWMILL_OK) {
            context_paths_free(*paths);
            *paths = NULL;
            return status;
        }
    }
    return ROWMILL_OK;
}

void context_paths_free(context_paths *paths)
{
    if (paths == NULL)
        return;
    for (size_t i = 0; i < paths->columns.count; i++)
        row_path_free(paths->columns.items[i].elements);
    free(paths->columns.items);
    arena_free(&paths->memory);
    free(paths);
}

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

static void remove_entry(context_tracker *tracker, size_t at)
{
    const size_t size = sizeof(context_entry) + entry_at(tracker, at).size;
    tracker->entries.size -= size;
    memmove(tracker->entries.data + at, tracker->entries.data + at + size,
            tracker->entries.size - at);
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
        at += sizeof found + found.size;
    }
    return at;
}

/* Entries are sorted by column, so that equal states are saved as equal bytes. */
static rowmill_status add_entry(context_tracker *tracker, context_entry added, const char *text)
{
    const size_t size = sizeof added + added.size;
    size_t at = 0;
    while (at < tracker->entries.size && entry_at(tracker, at).column <= added.column)
        at += sizeof added + entry_at(tracker, at).size;
    if (!buffer_reserve(&tracker->entries, size))
        return ROWMILL_OUT_OF_MEMORY;
    char *place = tracker->entries.data + at;
    memmove(place + size, place, tracker->entries.size - at);
    memcpy(place, &added, sizeof added);
    memcpy(place + sizeof added, text, added.size);
    tracker->entries.size += size;
    return ROWMILL_OK;
}

/* Stores a value from the innermost open element for column `index`, replacing an earlier one. */
static rowmill_status capture(context_tracker *tracker, uint32_t index, rowmill_text text,
                              uint32_t kind)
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
    const size_t earlier = find_entry(tracker, index, is_absolute ? 0 : depth, false);
    if (earlier < tracker->entries.size)
        remove_entry(tracker, earlier);
    if (text.data == NULL || text.size > UINT32_MAX)
        return add_entry(tracker, (context_entry){index, depth, ENTRY_NULL, 0}, "");
    return add_entry(tracker, (context_entry){index, depth, kind, (uint32_t)text.size}, text.data);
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
                 add_entry(tracker, (context_entry){i, depth, ENTRY_HAS_FIELDS, 0}, "") !=
                     ROWMILL_OK)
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

    rowmill_status status = ROWMILL_OK;
    for (uint32_t i = 0; i < paths->columns.count; i++) {
        const column_definition *definition = &paths->columns.items[i];
        rowmill_text value;
        states[i] = is_root_value
                        ? parents[i]
                        : row_path_step(definition->elements, parents[i], name, attributes);
        if (status == ROWMILL_OK && row_state_is_row(states[i]) &&
            definition->attribute.data != NULL && attributes != NULL &&
            attributes->find(attributes->element, definition->attribute, &value))
            status = capture(tracker, i, value, TEXT_PLAIN);
    }
    return status;
}

bool context_wants_text(const context_tracker *tracker)
{
    for (size_t i = 0; i < tracker->paths->columns.count; i++)
        if (wants_text(tracker, i))
            return true;
    return false;
}

rowmill_status context_take_text(context_tracker *tracker, rowmill_text text, text_kind kind)
{
    tracker->sink_is_current = false;
    for (uint32_t i = 0; i < tracker->paths->columns.count; i++) {
        if (!wants_text(tracker, i))
            continue;
        const rowmill_status status = capture(tracker, i, text, kind);
        if (status != ROWMILL_OK)
            return status;
    }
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
        memcpy(tracker->entries.data + at, &kept, sizeof kept);
        at += sizeof kept + kept.size;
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

/* Makes the sink carry a column's value for a row at this point, or stop carrying it if there is
 * none. */
static rowmill_status carry_column(context_tracker *tracker, uint32_t index)
{
    const rowmill_text name = tracker->paths->columns.items[index].name;
    const int64_t ancestor = ancestor_depth(tracker, index);
    const uint32_t depth = (uint32_t)MAX(ancestor, 0);
    const size_t none = tracker->entries.size;
    const size_t at = ancestor < 0 ? none : find_entry(tracker, index, depth, false);
    if (at != none && entry_at(tracker, at).kind == ENTRY_HAS_FIELDS) {
        warn_of_fields(tracker, name);
    } else if (at != none && entry_at(tracker, at).kind != ENTRY_NULL) {
        const context_entry value = entry_at(tracker, at);
        const rowmill_text text = {tracker->entries.data + at + sizeof value, value.size};
        return sink_carry(tracker->sink, 0, name, text, (text_kind)value.kind);
    }
    sink_uncarry(tracker->sink, name);
    if (at != none || ancestor < 0 || find_entry(tracker, index, depth, true) != none)
        return ROWMILL_OK;
    return add_entry(tracker, (context_entry){index, depth, ENTRY_MISSED, 0}, "");
}

rowmill_status context_before_row(context_tracker *tracker)
{
    if (tracker->sink_is_current)
        return ROWMILL_OK;
    for (uint32_t i = 0; i < tracker->paths->columns.count; i++) {
        const rowmill_status status = carry_column(tracker, i);
        if (status != ROWMILL_OK)
            return status;
    }
    tracker->sink_is_current = true;
    return ROWMILL_OK;
}

void context_end_file(const context_tracker *tracker)
{
    for (size_t i = 0; i < tracker->paths->columns.count; i++)
        if ((tracker->found >> i % 64 & 1) == 0)
            rowmill_sink_warn(tracker->sink,
                              "context \"%.*s\": the path matches no value outside the rows",
                              TEXT_ARGS(tracker->paths->columns.items[i].name));
}

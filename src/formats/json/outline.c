#include "formats/json/outline.h"

#include <assert.h>
#include <stdlib.h>

#include "adapter/left_out.h"
#include "formats/json/id_keys.h"

void outline_free(json_outline *outline)
{
    free(outline->frames.items);
    buffer_free(&outline->names);
    buffer_free(&outline->path);
    buffer_free(&outline->name_scratch);
    buffer_free(&outline->key_scratch);
    buffer_free(&outline->value_scratch);
}

void outline_rewind(json_outline *outline, const char *at)
{
    outline->at = at;
    outline->phase = BEFORE_VALUE;
    outline->frames.count = 0;
    outline->root_count = 0;
    outline->names.size = 0;
    outline->path.size = 0;
}

static const json_frame *innermost(const json_outline *outline)
{
    assert(outline->frames.count > 0);
    return &outline->frames.items[outline->frames.count - 1];
}

int64_t outline_count_element(json_outline *outline)
{
    if (!outline->counts_elements)
        return 0;
    const size_t depth = outline->frames.count;
    return depth > 0 ? outline->frames.items[depth - 1].count++ : outline->root_count++;
}

char outline_closer(const json_outline *outline)
{
    if (outline->frames.count == 0)
        return '\0';
    return innermost(outline)->kind == FRAME_OBJECT ? '}' : ']';
}

/* A root has no step. A name is cut where the path is already too long to be reported, because all
 * the items of an array would otherwise pay for its whole length. */
static bool append_step(json_outline *outline, const json_element *element)
{
    if (element->is_root)
        return true;
    rowmill_text name = {element->name.data, MIN(element->name.size, MAX_LEFT_OUT_PATH_SIZE)};
    return json_key_is_id(name, *element->value == '{')
               ? buffer_append(&outline->path, "/*", 2)
               : path_append_step(&outline->path, TREE_JSON, name);
}

bool outline_path_of(json_outline *outline, const json_element *element, rowmill_text *path)
{
    size_t parent_size = outline->path.size;
    bool ok = append_step(outline, element);
    *path = outline->path.size > 0 ? buffer_text(&outline->path) : TEXT("/");
    outline->path.size = parent_size;
    return ok;
}

bool outline_enter(json_outline *outline, const json_element *element, row_state rows)
{
    assert(json_opens(*element->value));
    if (outline->frames.count >= outline->scanner->max_depth) {
        json_fail(outline->scanner, element->value, JSON_TOO_DEEP);
        return false;
    }
    json_frame frame = {.rows = rows, .kind = FRAME_OBJECT};
    if (*element->value == '[') {
        /* A nested array shares the name of the outer one, so that name is not stored again. */
        frame = (json_frame){element->parent, element->name.size,
                             .kind = element->is_root ? FRAME_ROOT_ARRAY : FRAME_NAMED_ARRAY};
    }
    size_t parent_size = outline->path.size;
    bool ok = frame.kind != FRAME_OBJECT || append_step(outline, element);
    frame.step_size = outline->path.size - parent_size;
    bool adds_name = frame.kind == FRAME_NAMED_ARRAY && !element->is_item;
    if (!ok ||
        (adds_name && !buffer_append(&outline->names, element->name.data, element->name.size)) ||
        !ARRAY_PUSH(&outline->frames, frame)) {
        json_fail(outline->scanner, element->value, JSON_OUT_OF_MEMORY);
        return false;
    }
    outline->at = element->value + 1;
    outline->phase = BEFORE_FIRST_VALUE;
    outline->has_moved = true;
    return true;
}

static void leave(json_outline *outline)
{
    size_t name_size = innermost(outline)->name_size;
    outline->path.size -= innermost(outline)->step_size;
    outline->frames.count--;
    if (outline_closer(outline) == '}')
        outline->names.size -= name_size;
    outline->has_moved = true;
    outline_skip(outline, outline->at + 1);
}

static void describe_item(const json_outline *outline, json_element *element)
{
    const json_frame *array = innermost(outline);
    rowmill_text names = buffer_text(&outline->names);
    *element = (json_element){
        .start = outline->at,
        .value = outline->at,
        .name = {names.data + names.size - array->name_size, array->name_size},
        .is_root = array->kind == FRAME_ROOT_ARRAY,
        .is_item = true,
        .parent = array->rows,
    };
}

static bool describe_member(json_outline *outline, json_element *element)
{
    json_scanner *scanner = outline->scanner;
    json_scalar key;
    const char *value = json_scan_key(scanner, outline->at, &key);
    if (value == scanner->end)
        value = json_expect(scanner, value, "a value");
    *element = (json_element){outline->at, value, .parent = innermost(outline)->rows};
    if (value != NULL && !json_decode(&key, &outline->name_scratch, &element->name))
        value = json_fail(scanner, value, JSON_OUT_OF_MEMORY);
    return value != NULL;
}

/* Concatenated files may each start with a byte order mark, so these are skipped between top-level
 * values. */
static outline_event next_root(json_outline *outline, json_element *element)
{
    while (memcmp(outline->at, "\xEF\xBB\xBF", 3) == 0)
        outline->at = json_skip_space(outline->at + 3);
    ptrdiff_t left = outline->scanner->end - outline->at;
    if (left == 0 || (*outline->at == '\xEF' && left < 3 && !outline->scanner->ends_file))
        return OUTLINE_END;
    if (outline->phase == AFTER_VALUE) {
        outline->phase = BEFORE_VALUE;
        return OUTLINE_NEXT_ROOT;
    }
    *element = (json_element){outline->at, outline->at, TEXT(""), .is_root = true};
    return OUTLINE_ELEMENT;
}

static outline_event next_inside(json_outline *outline, json_element *element)
{
    json_scanner *scanner = outline->scanner;
    char closer = outline_closer(outline);
    if (outline->phase == AFTER_VALUE && *outline->at == ',') {
        outline->at = json_skip_space(outline->at + 1);
        outline->phase = BEFORE_VALUE;
    }
    if (closer == ']')
        describe_item(outline, element);
    if (outline->phase == AFTER_VALUE)
        json_expect_separator(scanner, outline->at, closer);
    else if (outline->at == scanner->end)
        json_expect(scanner, outline->at, closer == ']' ? "a value" : "a key");
    else if (closer == ']' || describe_member(outline, element)) {
        outline->phase = BEFORE_VALUE;
        return OUTLINE_ELEMENT;
    }
    return OUTLINE_FAULT;
}

outline_event outline_next(json_outline *outline, json_element *element)
{
    for (;;) {
        outline->at = json_skip_space(outline->at);
        char closer = outline_closer(outline);
        if (closer != '\0' && *outline->at == closer && outline->phase != BEFORE_VALUE) {
            bool is_empty_array =
                closer == ']' && !outline->shows_arrays && outline->phase == BEFORE_FIRST_VALUE;
            if (is_empty_array)
                describe_item(outline, element);
            leave(outline);
            if (closer == '}' || is_empty_array || outline->shows_arrays)
                return is_empty_array ? OUTLINE_EMPTY_ARRAY : OUTLINE_OBJECT_END;
            continue;
        }
        outline_event event =
            closer == '\0' ? next_root(outline, element) : next_inside(outline, element);
        if (event != OUTLINE_ELEMENT || *element->value != '[' || element->is_item ||
            outline->shows_arrays || (element->is_root && !outline->opens_root_arrays))
            return event;
        outline_count_element(outline);
        if (!outline_enter(outline, element, 0))
            return OUTLINE_FAULT;
    }
}

/* Returns the start of what follows the member whose value ends at `end`, which may be NULL. */
static const char *next_member(json_scanner *scanner, const char *end)
{
    if (end == NULL)
        return NULL;
    const char *at = json_skip_space(end);
    if (*at == ',')
        return json_skip_space(at + 1);
    return *at == '}' ? at : json_expect_separator(scanner, at, '}');
}

/* Returns the value of the first member from `at` on that has this name, the object's closing brace
 * if there is none, or NULL after a fault. */
static const char *find_member(json_outline *outline, const char *at, rowmill_text wanted)
{
    json_scanner *scanner = outline->scanner;
    while (at != NULL && *at != '}') {
        json_scalar key;
        rowmill_text name;
        if ((at = json_scan_key(scanner, at, &key)) == NULL)
            return NULL;
        if (!json_decode(&key, &outline->key_scratch, &name))
            return json_fail(scanner, at, JSON_OUT_OF_MEMORY);
        if (path_step_matches(TREE_JSON, wanted, name))
            return at;
        at = next_member(scanner, json_skip_value(scanner, at, outline->frames.count + 1));
    }
    return at;
}

static bool find_attribute(void *element, rowmill_text name, rowmill_text *value)
{
    json_member_lookup *lookup = element;
    json_outline *outline = lookup->outline;
    if (*lookup->value != '{' || lookup->has_fault)
        return false;
    const char *at = find_member(outline, json_first_inside(lookup->value), name);
    if (at != NULL && *at == '}')
        return false;
    json_scalar token = {.text = TEXT(""), .kind = TEXT_SOURCE};
    if (at != NULL && !json_opens(*at))
        at = json_scan_scalar(outline->scanner, at, &token);
    if (at != NULL && !json_decode(&token, &outline->value_scratch, value))
        at = json_fail(outline->scanner, at, JSON_OUT_OF_MEMORY);
    lookup->has_fault = at == NULL;
    return at != NULL && value->data != NULL;
}

static bool scalar_passes(json_member_lookup *lookup, const char *at, const path_test *test)
{
    json_outline *outline = lookup->outline;
    json_scalar token;
    rowmill_text value;
    if (json_scan_row_scalar(outline->scanner, at, &token) == NULL || token.text.data == NULL)
        return false;
    if (token.has_half_pair)
        return test->value.data == NULL;
    if (json_decode(&token, &outline->value_scratch, &value))
        return path_test_accepts(test, value);
    lookup->has_fault = json_fail(outline->scanner, at, JSON_OUT_OF_MEMORY) == NULL;
    return false;
}

/* Whether the value at `at`, which `step` of the test's steps have led to, passes the rest of the
 * test. The limit on those steps bounds the recursion. */
static bool value_passes(json_member_lookup *lookup, const char *at, const path_test *test,
                         size_t step)
{
    json_outline *outline = lookup->outline;
    json_scanner *scanner = outline->scanner;
    if (step == test->step_count + (test->attribute.data != NULL))
        return *at == '{' ? test->value.data == NULL : scalar_passes(lookup, at, test);
    if (*at != '{')
        return false;
    const rowmill_text name = step < test->step_count ? test->steps[step] : test->attribute;
    at = json_first_inside(at);
    while ((at = find_member(outline, at, name)) != NULL && *at != '}') {
        const char *end = json_skip_value(scanner, at, outline->frames.count + 1);
        /* Each item of an array is an element of the array's name, however deep the arrays nest. */
        while (end != NULL && (at += strspn(at, "[], \t\r\n")) < end) {
            if (value_passes(lookup, at, test, step + 1))
                return true;
            if (lookup->has_fault)
                return false;
            at = json_skip_valid(scanner, at);
        }
        at = next_member(scanner, end);
    }
    lookup->has_fault = at == NULL;
    return false;
}

static bool has_child(void *element, const path_test *test)
{
    json_member_lookup *lookup = element;
    return !lookup->has_fault && value_passes(lookup, lookup->value, test, 0);
}

attribute_lookup outline_attributes(json_member_lookup *lookup)
{
    return (attribute_lookup){find_attribute, lookup, has_child};
}

row_state outline_row_state(const row_path *path, const json_element *element,
                            json_member_lookup *lookup)
{
    if (element->is_root)
        return row_path_start(path);
    attribute_lookup attributes = outline_attributes(lookup);
    return row_path_step(path, element->parent, element->name, &attributes);
}

/* The start of a saved position. The frames, the names and the path follow it. */
typedef struct {
    uint64_t frame_count;
    uint64_t names_size;
    uint64_t path_size;
    int64_t root_count;
    uint32_t phase;
    uint32_t closer;
} saved_position;

bool outline_save(const json_outline *outline, bool more_follows, byte_buffer *state)
{
    size_t count = outline->frames.count;
    if (count == 0 && outline->phase == BEFORE_VALUE && !more_follows)
        return true;
    rowmill_text names = buffer_text(&outline->names);
    rowmill_text path = buffer_text(&outline->path);
    saved_position position = {count,          names.size,
                               path.size,      outline->root_count,
                               outline->phase, (uint32_t)outline_closer(outline)};
    return buffer_append(state, &position, sizeof position) &&
           (count == 0 ||
            buffer_append(state, outline->frames.items, count * sizeof(json_frame))) &&
           buffer_append(state, names.data, names.size) &&
           buffer_append(state, path.data, path.size);
}

static saved_position read_position(rowmill_text state)
{
    saved_position position = {0};
    if (state.size >= sizeof position)
        memcpy(&position, state.data, sizeof position);
    return position;
}

char outline_saved_closer(rowmill_text state)
{
    return (char)read_position(state).closer;
}

row_state outline_saved_rows(rowmill_text state)
{
    json_frame frame;
    memcpy(&frame,
           state.data + sizeof(saved_position) +
               (read_position(state).frame_count - 1) * sizeof frame,
           sizeof frame);
    return frame.rows;
}

rowmill_status outline_load(json_outline *outline, const char *at, rowmill_text *state)
{
    outline_rewind(outline, at);
    if (state->size == 0)
        return ROWMILL_OK;
    saved_position position = read_position(*state);
    size_t frames_size = position.frame_count * sizeof(json_frame);
    size_t size = sizeof position + frames_size + position.names_size + position.path_size;
    if (position.frame_count > state->size || position.names_size > state->size ||
        position.path_size > state->size || size > state->size)
        return ROWMILL_MISUSE;
    const char *frames = state->data + sizeof position;
    if (!ARRAY_RESERVE(&outline->frames, position.frame_count) ||
        !buffer_append(&outline->names, frames + frames_size, position.names_size) ||
        !buffer_append(&outline->path, frames + frames_size + position.names_size,
                       position.path_size))
        return ROWMILL_OUT_OF_MEMORY;
    if (frames_size > 0)
        memcpy(outline->frames.items, frames, frames_size);
    outline->frames.count = position.frame_count;
    outline->root_count = position.root_count;
    outline->phase = (outline_phase)position.phase;
    *state = (rowmill_text){state->data + size, state->size - size};
    return ROWMILL_OK;
}

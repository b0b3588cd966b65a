#include "plan/path_pattern.h"

#include <stdlib.h>

#include "base/quoted.h"

/* After a mismatch only the latest "*" has to take more, so this never backtracks further. */
static bool wildcards_match(rowmill_text pattern, rowmill_text text)
{
    size_t at = 0;
    size_t after_star = 0;
    size_t taken_until = 0;
    for (size_t i = 0; i < text.size;) {
        if (at < pattern.size && pattern.data[at] == '*') {
            after_star = ++at;
            taken_until = i;
        } else if (at < pattern.size && pattern.data[at] == text.data[i]) {
            at++;
            i++;
        } else if (after_star > 0) {
            at = after_star;
            i = ++taken_until;
        } else {
            return false;
        }
    }
    while (at < pattern.size && pattern.data[at] == '*')
        at++;
    return at == pattern.size;
}

bool pattern_matches(rowmill_text pattern, rowmill_text path)
{
    return wildcards_match(pattern, path) ||
           (text_starts_with(pattern, TEXT("*.")) &&
            wildcards_match(text_between(pattern.data + 2, pattern.data + pattern.size), path));
}

/* Returns the first of the `marks` that is outside quotes and tests, or `end`. */
static const char *find_mark(const char *at, const char *end, const char *marks)
{
    for (int depth = 0; at < end && (depth > 0 || strchr(marks, *at) == NULL);) {
        bool is_quote = *at == '"' || (*at == '\'' && depth > 0);
        const char *after_quote = is_quote ? quoted_end(at, end) : NULL;
        depth += (*at == '[') - (*at == ']' && depth > 0);
        at = after_quote != NULL ? after_quote : at + 1;
    }
    return at;
}

static bool add_step(step_path *path, const char *start, const char *end, arena *memory)
{
    rowmill_text name = text_trim(text_between(start, find_mark(start, end, "[")));
    const char *name_end = name.data + name.size;
    if (name.size == 0)
        return true;
    if (name.data[0] == '"' && quoted_end(name.data, name_end) == name_end) {
        byte_buffer inside = {0};
        name = quoted_read(name, &inside) ? arena_copy(memory, buffer_text(&inside))
                                          : (rowmill_text){NULL, 0};
        buffer_free(&inside);
    }
    return name.data != NULL && ARRAY_PUSH(&path->steps, name);
}

static bool split_steps(rowmill_text text, const char *separator, arena *memory, step_path *path)
{
    const char *end = text.data + text.size;
    *path = (step_path){.is_absolute = text_starts_with(text, TEXT("/"))};
    for (const char *at = text.data;; at++) {
        const char *start = at;
        at = find_mark(start, end, separator);
        if (!add_step(path, start, at, memory))
            return false;
        if (at == end)
            return true;
    }
}

bool step_path_take(rowmill_text *paths, arena *memory, step_path *path)
{
    const char *end = paths->data + paths->size;
    rowmill_text first = text_between(paths->data, find_mark(paths->data, end, "|"));
    *paths = first.size < paths->size ? text_between(first.data + first.size + 1, end)
                                      : (rowmill_text){NULL, 0};
    return split_steps(text_trim(first), "/", memory, path);
}

rowmill_text name_without_prefix(rowmill_text name)
{
    const char *colon = name.size > 0 ? memchr(name.data, ':', name.size) : NULL;
    return colon != NULL ? text_between(colon + 1, name.data + name.size) : name;
}

bool step_matches(rowmill_text step, rowmill_text name)
{
    return wildcards_match(name_without_prefix(step), name_without_prefix(name));
}

/* Moves the text after the last dot from `path` to the result. `data` is NULL after the first. */
static rowmill_text take_last_name(rowmill_text *path)
{
    const char *dot = memrchr(path->data, '.', path->size);
    rowmill_text name = text_between(dot != NULL ? dot + 1 : path->data, path->data + path->size);
    *path = dot != NULL ? text_between(path->data, dot) : (rowmill_text){NULL, 0};
    return name;
}

bool list_pattern_matches(rowmill_text pattern, rowmill_text path)
{
    bool floats = text_starts_with(pattern, TEXT("."));
    text_take_text(&pattern, floats);
    while (pattern.data != NULL && path.data != NULL)
        if (!step_matches(take_last_name(&pattern), take_last_name(&path)))
            return false;
    return pattern.data == NULL && (floats || path.data == NULL);
}

/* Whether the first `count` steps of `path` can lead to the rows. */
static bool leads_to_rows(const step_path *path, size_t count, const step_path *rows)
{
    size_t row_steps = rows->steps.count;
    if ((path->is_absolute && count < row_steps) || (rows->is_absolute && count > row_steps))
        return false;
    for (size_t back = 1; back <= MIN(count, row_steps); back++) {
        rowmill_text own = path->steps.items[count - back];
        rowmill_text of_rows = rows->steps.items[row_steps - back];
        if (!step_matches(own, of_rows) && !step_matches(of_rows, own))
            return false;
    }
    return true;
}

static bool add_pattern(text_array *patterns, const char *prefix, const step_path *path,
                        size_t first, arena *memory)
{
    byte_buffer joined = {0};
    bool ok = true;
    for (size_t i = first; ok && i < path->steps.count; i++)
        ok = buffer_print(&joined, "%s", i == first ? prefix : ".") &&
             buffer_append(&joined, path->steps.items[i].data, path->steps.items[i].size);
    rowmill_text pattern = ok ? arena_copy(memory, buffer_text(&joined)) : (rowmill_text){NULL, 0};
    buffer_free(&joined);
    return pattern.data != NULL && ARRAY_PUSH(patterns, pattern);
}

/* An entry matches wherever it ends inside a row. It may begin there, or at or above the row. */
bool patterns_add_list(text_array *patterns, rowmill_text entry, rowmill_text rows, arena *memory)
{
    step_path path;
    bool has_slash = entry.size > 0 && memchr(entry.data, '/', entry.size) != NULL;
    bool ok = split_steps(entry, has_slash ? "/" : ".", memory, &path) &&
              (path.is_absolute || add_pattern(patterns, ".", &path, 0, memory));
    while (ok && rows.data != NULL) {
        step_path one;
        ok = step_path_take(&rows, memory, &one);
        for (size_t above = !path.is_absolute; ok && above < path.steps.count; above++)
            ok = !leads_to_rows(&path, above, &one) ||
                 add_pattern(patterns, "", &path, above, memory);
        free(one.steps.items);
    }
    free(path.steps.items);
    return ok;
}

rowmill_text table_name_as_path(const char *prefix, rowmill_text name, rowmill_text root_table,
                                arena *memory)
{
    char *start = arena_allocate(memory, strlen(prefix) + name.size + 1);
    if (start == NULL)
        return (rowmill_text){NULL, 0};
    if (root_table.size > 0 && name.size > root_table.size && text_starts_with(name, root_table)) {
        rowmill_text rest = text_between(name.data + root_table.size, name.data + name.size);
        size_t joint = text_starts_with(rest, TEXT("__")) ? 2 : rest.data[0] == '.';
        name = joint > 0 ? text_between(rest.data + joint, rest.data + rest.size) : name;
    }
    char *end = stpcpy(start, prefix);
    while (name.size > 0) {
        bool is_joint = text_starts_with(name, TEXT("__"));
        *end++ = (char)(is_joint ? '.' : name.data[0]);
        text_take_text(&name, is_joint ? 2 : 1);
    }
    *end = '\0';
    return text_between(start, end);
}

/* The steps of all the joined paths lie in one array, and a state has one bit for each step. When
 * an element matches a step, its state gets the next bit, or ROW_STATE_IS_ROW after a last step. A
 * path that may start at any depth keeps its first bit set in every state:
 *
 *     /a/b|c      steps:  0 a   1 b   2 c
 *     start       {0, 2}
 *     after a     {1, 2}
 *     after a/b   {2, ROW_STATE_IS_ROW}
 */
#include "adapter/row_path.h"

#include <stdlib.h>

#include "base/error.h"

typedef struct {
    rowmill_text name; /* `data` is NULL for "*". */
    size_t first_test; /* The step's tests are those from first_test up to end_test. */
    size_t end_test;
} path_step;

struct row_path {
    tree_kind kind;
    const char *source;
    path_step steps[ROW_PATH_MAX_STEPS];
    size_t step_count;
    size_t path_count;
    ARRAY_OF(path_test) tests;
    rowmill_text test_steps[ROW_PATH_MAX_STEPS];
    size_t test_step_count;
    row_state start;
    row_state floating; /* The first steps of the paths that match at any depth. */
    row_state last;     /* The last step of each path. */
    arena memory;
};

typedef struct {
    row_path *path;
    const char *at;       /* Points into path->source, which ends in a zero byte. */
    const char *expected; /* After a failure, what was expected, or NULL if memory ran out. */
} path_reader;

static bool expect(path_reader *reader, const char *what)
{
    reader->expected = what;
    return false;
}

static char peek(path_reader *reader)
{
    while (is_space(*reader->at))
        reader->at++;
    return *reader->at;
}

static bool take(path_reader *reader, char symbol)
{
    if (peek(reader) != symbol)
        return false;
    reader->at++;
    return true;
}

static bool is_quote(char byte)
{
    return byte == '"' || byte == '\'';
}

/* A doubled quote stands for itself. */
static bool read_quoted(path_reader *reader, rowmill_text *text)
{
    const char quote = *reader->at;
    const char *end = reader->at + 1;
    while (*end != '\0' && (*end != quote || end[1] == quote))
        end += *end == quote ? 2 : 1;
    if (*end == '\0')
        return expect(reader, "the quote to be closed that opens");
    char *copy = arena_allocate(&reader->path->memory, (size_t)(end - reader->at));
    if (copy == NULL)
        return false;
    size_t size = 0;
    for (const char *at = reader->at + 1; at < end; at += *at == quote ? 2 : 1)
        copy[size++] = *at;
    *text = (rowmill_text){copy, size};
    reader->at = end + 1;
    return true;
}

static bool read_word(path_reader *reader, const char *stops, const char *what, rowmill_text *word)
{
    if (is_quote(peek(reader)))
        return read_quoted(reader, word);
    const size_t size = strcspn(reader->at, stops);
    *word = text_trim((rowmill_text){reader->at, size});
    reader->at += size;
    return size > 0 || expect(reader, what);
}

/* A position such as [1] and a function such as [last()] are refused, and not taken for names. */
static bool read_test_step(path_reader *reader, path_test *test)
{
    row_path *path = reader->path;
    const char *const what = "a test such as [@id], [@kind='book'] or [type/code='A']";
    const char first = peek(reader);
    if (first == '.' || (first >= '0' && first <= '9'))
        return expect(reader, what);
    if (path->test_step_count == ROW_PATH_MAX_STEPS)
        return expect(reader, "at most 56 steps in all tests, but there is another");
    test->step_count++;
    rowmill_text *name = &path->test_steps[path->test_step_count++];
    return take(reader, '*') || read_word(reader, "/|[]=!<>()@ ", what, name);
}

static bool read_test(path_reader *reader)
{
    path_test test = {.steps = reader->path->test_steps + reader->path->test_step_count};
    bool is_read;
    do {
        is_read = take(reader, '@')
                      ? read_word(reader, "/|[]=!<> ", "an attribute's name", &test.attribute)
                      : read_test_step(reader, &test);
    } while (is_read && test.attribute.data == NULL && take(reader, '/'));
    if (!is_read || (take(reader, '=') && !read_word(reader, "[] ", "a value", &test.value)))
        return false;
    if (!take(reader, ']'))
        return expect(reader, "\"]\"");
    return ARRAY_PUSH(&reader->path->tests, test);
}

static bool read_step(path_reader *reader)
{
    row_path *path = reader->path;
    path_step step = {.first_test = path->tests.count};
    if (path->step_count == ROW_PATH_MAX_STEPS)
        return expect(reader, "at most 56 steps in all, but there is another");
    if (path->kind == TREE_XML && (peek(reader) == '@' || peek(reader) == '.'))
        return expect(reader, "an element's name");
    if (!take(reader, '*') && !read_word(reader, "/|[]", "a name", &step.name))
        return false;
    while (take(reader, '['))
        if (!read_test(reader))
            return false;
    step.end_test = path->tests.count;
    path->steps[path->step_count++] = step;
    return true;
}

static bool read_path(path_reader *reader)
{
    row_path *path = reader->path;
    const row_state first = (row_state)1 << path->step_count;
    /* XPath's "//name" means the same as "name" here. */
    const bool is_absolute = take(reader, '/') && !take(reader, '/');
    path->path_count++;
    if (is_absolute && path->kind == TREE_JSON && (peek(reader) == '\0' || peek(reader) == '|')) {
        path->start |= ROW_STATE_IS_ROW;
        return true;
    }
    do {
        if (!read_step(reader))
            return false;
    } while (take(reader, '/'));
    path->start |= first;
    path->floating |= is_absolute ? 0 : first;
    path->last |= (row_state)1 << (path->step_count - 1);
    return true;
}

static bool read_paths(path_reader *reader)
{
    do {
        if (!read_path(reader))
            return false;
    } while (take(reader, '|'));
    return peek(reader) == '\0' || expect(reader, "\"/\", \"|\" or the end");
}

rowmill_status row_path_compile(const char *option, rowmill_text source, tree_kind kind,
                                row_path **path, rowmill_error *error)
{
    row_path *made = calloc(1, sizeof *made);
    *path = NULL;
    if (made == NULL)
        return error_out_of_memory(error);
    made->kind = kind;
    made->source = arena_copy(&made->memory, source).data;
    path_reader reader = {made, made->source, NULL};
    if (made->source != NULL && read_paths(&reader)) {
        *path = made;
        return ROWMILL_OK;
    }
    if (reader.expected == NULL)
        error_out_of_memory(error);
    else
        rowmill_error_set(error, ROWMILL_PLAN_ERROR, "%s: in \"%.*s\", expected %s at position %td",
                          option, TEXT_ARGS(source), reader.expected, reader.at - made->source + 1);
    row_path_free(made);
    return reader.expected == NULL ? ROWMILL_OUT_OF_MEMORY : ROWMILL_PLAN_ERROR;
}

void row_path_free(row_path *path)
{
    if (path == NULL)
        return;
    free(path->tests.items);
    arena_free(&path->memory);
    free(path);
}

rowmill_text path_local_name(tree_kind kind, rowmill_text written)
{
    const char *colon = kind == TREE_XML ? memchr(written.data, ':', written.size) : NULL;
    return colon != NULL ? text_between(colon + 1, written.data + written.size) : written;
}

bool path_name_matches(tree_kind kind, rowmill_text wanted, rowmill_text written)
{
    if (written.size <= wanted.size)
        return text_equals(wanted, written);
    return text_equals(wanted, path_local_name(kind, written));
}

/* Whether a name can be written as a step without quotes. */
static bool is_plain_step(tree_kind kind, rowmill_text name)
{
    if (name.size == 0 || text_trim(name).size != name.size ||
        strchr(kind == TREE_XML ? "*\"'@." : "*\"'", name.data[0]) != NULL)
        return false;
    for (size_t i = 0; i < name.size; i++)
        if (strchr("/|[]", name.data[i]) != NULL)
            return false;
    return true;
}

bool path_append_step(byte_buffer *path, tree_kind kind, rowmill_text written)
{
    const rowmill_text name = path_local_name(kind, written);
    if (is_plain_step(kind, name))
        return buffer_append(path, "/", 1) && buffer_append(path, name.data, name.size);
    bool ok = buffer_append(path, "/\"", 2);
    for (size_t i = 0; ok && i < name.size; i++) {
        /* A path is a C string, so a zero byte is spelled as in the name of a column. */
        if (name.data[i] == '\0')
            ok = buffer_print(path, "\\u0000");
        else
            ok = name.data[i] == '"' ? buffer_append(path, "\"\"", 2)
                                     : buffer_append(path, &name.data[i], 1);
    }
    return ok && buffer_append(path, "\"", 1);
}

static bool step_has_name(const row_path *path, const path_step *step, rowmill_text name)
{
    return path_step_matches(path->kind, step->name, name);
}

static bool passes_test(const path_test *test, const attribute_lookup *lookup)
{
    if (test->step_count > 0)
        return lookup->has_child != NULL && lookup->has_child(lookup->element, test);
    rowmill_text value;
    return lookup->find(lookup->element, test->attribute, &value) && path_test_accepts(test, value);
}

static bool passes_tests(const row_path *path, const path_step *step,
                         const attribute_lookup *attributes)
{
    for (size_t i = step->first_test; i < step->end_test; i++)
        if (attributes == NULL || !passes_test(&path->tests.items[i], attributes))
            return false;
    return true;
}

row_state row_path_start(const row_path *path)
{
    return path->start;
}

row_state row_path_step(const row_path *path, row_state parent, rowmill_text name,
                        const attribute_lookup *attributes)
{
    row_state matched = 0;
    for (row_state bits = parent & ~ROW_STATE_IS_ROW; bits != 0; bits &= bits - 1) {
        const path_step *step = &path->steps[lowest_bit(bits)];
        if (step_has_name(path, step, name) && passes_tests(path, step, attributes))
            matched |= bits & -bits;
    }
    return (matched & ~path->last) << 1 | (parent & path->floating) |
           ((matched & path->last) != 0 ? ROW_STATE_IS_ROW : 0);
}

bool row_path_may_end_at(const row_path *path, row_state parent, rowmill_text name)
{
    for (row_state bits = parent & path->last; bits != 0; bits &= bits - 1)
        if (step_has_name(path, &path->steps[lowest_bit(bits)], name))
            return true;
    return false;
}

bool row_path_has_many_names(const row_path *path)
{
    for (row_state bits = path->last; bits != 0; bits &= bits - 1) {
        const rowmill_text name = path->steps[lowest_bit(bits)].name;
        if (name.data == NULL || !text_equals(name, row_path_last_name(path)))
            return true;
    }
    return false;
}

bool row_path_has_tests(const row_path *path)
{
    return path->tests.count > 0;
}

bool row_path_has_child_tests(const row_path *path)
{
    return path->test_step_count > 0;
}

bool row_path_floats(const row_path *path)
{
    return path->floating != 0;
}

bool row_path_is_parent(const row_path *path, row_state state)
{
    return (state & path->last & ~path->floating) != 0;
}

size_t row_path_length(const row_path *path)
{
    return path->path_count == 1 ? path->step_count : 0;
}

rowmill_text row_path_last_name(const row_path *path)
{
    const bool is_named = path->step_count > 0 && path->steps[path->step_count - 1].name.data;
    return is_named ? path->steps[path->step_count - 1].name : TEXT("");
}

const char *row_path_source(const row_path *path)
{
    return path->source;
}

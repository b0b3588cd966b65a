#include "io/members.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/name_table.h"
#include "io/unpacker.h"

enum {
    MAX_NAMES_SHOWN = 20,
    CHEAP_TO_PASS = 16 * MIB /* Decoding this much, only to see what follows, takes a moment. */
};

/* One pass through an archive. */
typedef struct walk {
    layers stack;
    bool passes_cheaply; /* Over a member, without decoding it. */
    unpacker_entry entry;
    int64_t next_ordinal;
} walk;

static void walk_free(walk *pass)
{
    if (pass != NULL)
        reader_close(pass->stack.top);
    free(pass);
}

static rowmill_status enter_archive(walk *pass, rowmill_error *error)
{
    layers *stack = &pass->stack;
    if (stack->archive == PACKING_NONE)
        return rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                 "member is set, but this is no zip, 7z or tar archive");
    bool is_bare = layers_are_bare(stack);
    if (stack->archive != PACKING_TAR) {
        if (!is_bare)
            return rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                                     "this %s archive is compressed again (undo that first)",
                                     packing_name(stack->archive));
        rowmill_status status = origin_make_seekable(stack->file, error);
        if (status != ROWMILL_OK)
            return status;
    }
    int64_t seekable_size = is_bare ? stack->file->size : -1;
    pass->passes_cheaply = seekable_size >= 0;
    return unpacker_stack(&stack->top, stack->archive, seekable_size, error);
}

/* Free `pass` whatever happens. */
static rowmill_status walk_open(origin *from, const io_host *host, walk **pass,
                                rowmill_error *error)
{
    *pass = calloc(1, sizeof **pass);
    if (*pass == NULL)
        return error_out_of_memory(error);
    rowmill_status status = layers_open(&(*pass)->stack, from, host, error);
    return status == ROWMILL_OK ? enter_archive(*pass, error) : status;
}

/* What macOS adds to the archives it makes. */
static bool is_litter(const char *name)
{
    const char *slash = strrchr(name, '/');
    rowmill_text last = text_of(slash != NULL ? slash + 1 : name);
    return text_starts_with(text_of(name), TEXT("__MACOSX/")) ||
           text_starts_with(last, TEXT("._")) || text_equals(last, TEXT(".DS_Store"));
}

static const char *without_leading_dot(const char *name)
{
    return name[0] == '.' && name[1] == '/' ? name + 2 : name;
}

/* Leaves the entry without a name past the last member. */
static rowmill_status walk_next(walk *pass, rowmill_error *error)
{
    unpacker_entry *entry = &pass->entry;
    do {
        rowmill_status status = unpacker_next(pass->stack.top, entry, error);
        if (status != ROWMILL_OK || entry->name == NULL)
            return status;
        entry->name = without_leading_dot(entry->name);
    } while (entry->is_directory || is_litter(entry->name));
    pass->next_ordinal++;
    return ROWMILL_OK;
}

void members_free(member_list *members)
{
    for (size_t i = 0; i < members->count; i++)
        free(members->items[i].name);
    free(members->items);
    *members = (member_list){0};
}

static rowmill_status note_member(const walk *pass, member_list *members, rowmill_error *error)
{
    char *name = ARRAY_RESERVE(members, 1) ? text_copy(text_of(pass->entry.name)) : NULL;
    if (name == NULL)
        return error_out_of_memory(error);
    members->items[members->count++] =
        (member){.name = name, .ordinal = pass->next_ordinal - 1, .size = pass->entry.size};
    return ROWMILL_OK;
}

/* Lists the rest of the archive or, unless `must_finish`, as much as is cheap. */
static rowmill_status list_members(walk *pass, bool must_finish, member_list *members,
                                   rowmill_error *error)
{
    for (int64_t passed = 0; must_finish || pass->passes_cheaply || passed <= CHEAP_TO_PASS;) {
        rowmill_status status = walk_next(pass, error);
        if (status != ROWMILL_OK || pass->entry.name == NULL)
            return status;
        status = note_member(pass, members, error);
        if (status != ROWMILL_OK)
            return status;
        passed += MIN(pass->entry.size, CHEAP_TO_PASS + 1);
    }
    return ROWMILL_OK;
}

static rowmill_status fail_as_empty(rowmill_error *error)
{
    return rowmill_error_set(error, ROWMILL_PARSE_ERROR, "the archive holds no file");
}

/* `pattern` is the option that matched nothing, or NULL if it is not set. */
static rowmill_status offer_members(const member_list *members, const char *pattern,
                                    rowmill_error *error)
{
    byte_buffer names = {0};
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < MIN(members->count, MAX_NAMES_SHOWN); i++)
        has_memory = buffer_print(&names, "%s\"%s\"", i > 0 ? ", " : "", members->items[i].name);
    if (has_memory && members->count > MAX_NAMES_SHOWN)
        has_memory = buffer_print(&names, " and %zu more", members->count - MAX_NAMES_SHOWN);
    rowmill_status status;
    if (!has_memory)
        status = error_out_of_memory(error);
    else if (pattern != NULL)
        status = rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                   "member \"%s\" matches nothing; the archive holds %s", pattern,
                                   names.data);
    else
        status = rowmill_error_set(error, ROWMILL_PLAN_ERROR,
                                   "the archive holds several files; set member to one of them, "
                                   "or to a glob: %s",
                                   names.data);
    buffer_free(&names);
    return status;
}

/* Reading both versions of a file would double rows, and picking one would be a guess. */
static rowmill_status check_distinct(const member_list *members, rowmill_error *error)
{
    name_table seen = {0};
    rowmill_status status = ROWMILL_OK;
    for (size_t i = 0; status == ROWMILL_OK && i < members->count; i++) {
        rowmill_text name = text_of(members->items[i].name);
        if (name_table_find(&seen, 0, name) != NAME_NOT_FOUND)
            status =
                rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                                  "the archive holds \"%s\" twice (unpack it first)", name.data);
        else if (!name_table_set(&seen, 0, name, 0))
            status = error_out_of_memory(error);
    }
    name_table_free(&seen);
    return status;
}

static bool matches(const member *candidate, const char *pattern, bool is_exact)
{
    return (is_exact ? strcmp(pattern, candidate->name) : fnmatch(pattern, candidate->name, 0)) ==
           0;
}

static bool some_match(const member_list *members, const char *pattern, bool is_exact)
{
    for (size_t i = 0; i < members->count; i++)
        if (matches(&members->items[i], pattern, is_exact))
            return true;
    return false;
}

static rowmill_status keep_matches(member_list *members, const char *pattern, rowmill_error *error)
{
    if (members->count == 0)
        return fail_as_empty(error);
    bool is_exact = some_match(members, pattern, true);
    if (!is_exact && !some_match(members, pattern, false))
        return offer_members(members, pattern, error);
    size_t kept = 0;
    for (size_t i = 0; i < members->count; i++) {
        if (matches(&members->items[i], pattern, is_exact))
            members->items[kept++] = members->items[i];
        else
            free(members->items[i].name);
    }
    members->count = kept;
    for (size_t i = 0; i < kept; i++)
        members->items[i].is_last = i + 1 == kept;
    return check_distinct(members, error);
}

static rowmill_status list_archive(origin *from, const io_host *host, bool must_finish,
                                   member_list *members, rowmill_error *error)
{
    walk *pass;
    rowmill_status status = walk_open(from, host, &pass, error);
    if (status == ROWMILL_OK)
        status = list_members(pass, must_finish, members, error);
    walk_free(pass);
    return status;
}

rowmill_status members_choose(origin *from, const char *pattern, const io_host *host,
                              member_list *chosen, rowmill_error *error)
{
    rowmill_status status = list_archive(from, host, true, chosen, error);
    if (status == ROWMILL_OK)
        status = keep_matches(chosen, without_leading_dot(pattern), error);
    if (status != ROWMILL_OK)
        members_free(chosen);
    return status;
}

void shelf_init(archive_shelf *shelf)
{
    shelf->count = 0;
    pthread_mutex_init(&shelf->lock, NULL);
}

void shelf_free(archive_shelf *shelf)
{
    for (size_t i = 0; i < shelf->count; i++)
        walk_free(shelf->walks[i]);
    pthread_mutex_destroy(&shelf->lock);
}

static walk *shelf_remove(archive_shelf *shelf, size_t index)
{
    walk *pass = shelf->walks[index];
    shelf->count--;
    for (size_t i = index; i < shelf->count; i++)
        shelf->walks[i] = shelf->walks[i + 1];
    return pass;
}

static void shelf_put(archive_shelf *shelf, walk *pass)
{
    pthread_mutex_lock(&shelf->lock);
    walk *oldest = shelf->count == SHELF_CAPACITY ? shelf_remove(shelf, 0) : NULL;
    shelf->walks[shelf->count++] = pass;
    pthread_mutex_unlock(&shelf->lock);
    walk_free(oldest);
}

/* The walk that is nearest before a member, or NULL. */
static walk *shelf_take(archive_shelf *shelf, const origin *from, int64_t ordinal)
{
    pthread_mutex_lock(&shelf->lock);
    size_t best = 0;
    int64_t best_ordinal = -1;
    for (size_t i = 0; i < shelf->count; i++) {
        const walk *pass = shelf->walks[i];
        if (pass->stack.file->from == from && pass->next_ordinal <= ordinal &&
            pass->next_ordinal > best_ordinal) {
            best = i;
            best_ordinal = pass->next_ordinal;
        }
    }
    walk *pass = best_ordinal >= 0 ? shelf_remove(shelf, best) : NULL;
    pthread_mutex_unlock(&shelf->lock);
    return pass;
}

typedef struct {
    reader base;
    walk *pass;           /* NULL once it is on the shelf. */
    archive_shelf *shelf; /* NULL if no later member will be read. */
    member_list seen;     /* Empty unless this must be the only member. */
} member_reader;

static rowmill_status pull_member(reader *self, char *out, size_t capacity, size_t *got,
                                  rowmill_error *error)
{
    member_reader *input = (member_reader *)self;
    rowmill_status status = reader_read(input->pass->stack.top, out, capacity, got, error);
    if (status != ROWMILL_OK || *got > 0)
        return status;
    if (input->shelf != NULL) {
        shelf_put(input->shelf, input->pass);
        input->pass = NULL;
    } else if (input->seen.count > 0) {
        status = list_members(input->pass, true, &input->seen, error);
        if (status == ROWMILL_OK && input->seen.count > 1)
            status = offer_members(&input->seen, NULL, error);
    }
    return status;
}

static void close_member(reader *self)
{
    member_reader *input = (member_reader *)self;
    walk_free(input->pass);
    members_free(&input->seen);
}

/* Takes `pass`, and makes `stack` give its current member. */
static rowmill_status read_member(layers *stack, walk *pass, archive_shelf *shelf,
                                  rowmill_error *error)
{
    member_reader *input = calloc(1, sizeof *input);
    if (input == NULL) {
        walk_free(pass);
        return error_out_of_memory(error);
    }
    input->base = (reader){.pull = pull_member, .close = close_member};
    input->pass = pass;
    input->shelf = shelf;
    *stack = pass->stack;
    stack->top = &input->base;
    stack->file = NULL;
    if (pass->entry.name == NULL)
        return fail_as_empty(error);
    if (pass->entry.is_link)
        return rowmill_error_set(error, ROWMILL_PARSE_ERROR,
                                 "the member \"%s\" is no regular file, but a link or a device",
                                 pass->entry.name);
    return ROWMILL_OK;
}

rowmill_status member_open(layers *stack, origin *from, const member *wanted, archive_shelf *shelf,
                           const io_host *host, rowmill_error *error)
{
    rowmill_status status = ROWMILL_OK;
    walk *pass = shelf_take(shelf, from, wanted->ordinal);
    if (pass != NULL)
        pass->stack.file->host = *host;
    else
        status = walk_open(from, host, &pass, error);
    while (status == ROWMILL_OK && pass->next_ordinal <= wanted->ordinal) {
        status = walk_next(pass, error);
        if (pass->entry.name == NULL)
            break;
    }
    if (status != ROWMILL_OK) {
        walk_free(pass);
        return status;
    }
    return read_member(stack, pass, wanted->is_last ? NULL : shelf, error);
}

static rowmill_status look_for_other_members(const walk *pass, rowmill_error *error)
{
    const origin_reader *file = pass->stack.file;
    const spool *pipe = origin_spool(file->from);
    if (!pass->passes_cheaply && pipe != NULL && spool_is_stopped(pipe))
        return ROWMILL_OK;
    member_list members = {0};
    rowmill_status status = list_archive(file->from, &file->host, false, &members, error);
    if (status == ROWMILL_OK && members.count > 1)
        status = offer_members(&members, NULL, error);
    members_free(&members);
    return status;
}

rowmill_status member_open_only(layers *stack, const char **name, rowmill_error *error)
{
    walk *pass = calloc(1, sizeof *pass);
    if (pass == NULL)
        return error_out_of_memory(error);
    pass->stack = *stack;
    stack->top = NULL;
    rowmill_status status = enter_archive(pass, error);
    if (status == ROWMILL_OK)
        status = look_for_other_members(pass, error);
    if (status == ROWMILL_OK)
        status = walk_next(pass, error);
    if (status != ROWMILL_OK) {
        walk_free(pass);
        return status;
    }
    status = read_member(stack, pass, NULL, error);
    if (status != ROWMILL_OK)
        return status;
    member_list *seen = &((member_reader *)stack->top)->seen;
    status = note_member(pass, seen, error);
    if (status == ROWMILL_OK)
        *name = seen->items[0].name;
    return status;
}

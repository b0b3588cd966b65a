#include "io/source/source.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "io/file/glob.h"

/* One chosen member of an archive. */
typedef struct {
    stored_input *stored;
    archive_member chosen;
    char *name; /* "archive/member" */
} member_input;

/* Only the thread that sets up the scan changes the two arrays, before any worker starts. The
 * caches have locks of their own. */
struct rowmill_source {
    ARRAY_OF(stored_input *) stored_inputs;
    ARRAY_OF(member_input) members; /* If there are any, they replace the archives as the inputs. */
    cursor_cache cache;
    range_cache ranges;
    bool has_ranged_input;
};

rowmill_source *rowmill_source_new(void)
{
    rowmill_source *source = calloc(1, sizeof *source);
    if (source == NULL)
        return NULL;
    cursor_cache_init(&source->cache);
    range_cache_init(&source->ranges);
    return source;
}

static void drop_members(rowmill_source *source)
{
    for (size_t i = 0; i < source->members.count; i++) {
        free(source->members.items[i].chosen.name);
        free(source->members.items[i].name);
    }
    source->members.count = 0;
}

static void drop_stored_inputs_from(rowmill_source *source, size_t first)
{
    while (source->stored_inputs.count > first)
        stored_input_free(source->stored_inputs.items[--source->stored_inputs.count]);
}

void rowmill_source_free(rowmill_source *source)
{
    if (source == NULL)
        return;
    cursor_cache_free(&source->cache);
    drop_members(source);
    drop_stored_inputs_from(source, 0);
    range_cache_free(&source->ranges);
    free(source->members.items);
    free(source->stored_inputs.items);
    free(source);
}

/* Takes ownership of `stored`, even on failure. */
static rowmill_status add_stored_input(rowmill_source *source, stored_input *stored,
                                       rowmill_error *error)
{
    if (ARRAY_PUSH(&source->stored_inputs, stored))
        return ROWMILL_OK;
    stored_input_free(stored);
    return error_out_of_memory(error);
}

/* The path is made absolute, since the working directory may change before it is read. */
static rowmill_status add_file(rowmill_source *source, const char *directory, const char *name,
                               rowmill_error *error)
{
    byte_buffer path = {0};
    if (!buffer_print(&path, "%s%s%s", directory, directory[0] != '\0' ? "/" : "", name)) {
        buffer_free(&path);
        return error_out_of_memory(error);
    }
    stored_input *stored;
    rowmill_status status = stored_input_from_path(name, path.data, &stored, error);
    buffer_free(&path);
    return status == ROWMILL_OK ? add_stored_input(source, stored, error) : status;
}

rowmill_status rowmill_source_add_path(rowmill_source *source, const char *path,
                                       rowmill_error *error)
{
    char directory[PATH_MAX] = "";
    if (path[0] != '/' && path[0] != '\0' && getcwd(directory, sizeof directory) == NULL)
        return error_from_system(error, errno, "find the working directory", path);
    size_t count_before = source->stored_inputs.count;
    path_list paths = {0};
    rowmill_status status = glob_expand(path, &paths, error);
    for (size_t i = 0; status == ROWMILL_OK && i < paths.count; i++)
        status = add_file(source, directory, paths.items[i], error);
    path_list_free(&paths);
    if (status != ROWMILL_OK)
        drop_stored_inputs_from(source, count_before);
    return status;
}

rowmill_status rowmill_source_add_bytes(rowmill_source *source, const char *name,
                                        rowmill_text bytes, rowmill_release_callback release,
                                        void *context, rowmill_error *error)
{
    stored_input *stored;
    rowmill_status status = stored_input_from_bytes(name, bytes, release, context, &stored, error);
    return status == ROWMILL_OK ? add_stored_input(source, stored, error) : status;
}

rowmill_status rowmill_source_add_descriptor(rowmill_source *source, const char *name,
                                             int descriptor, rowmill_error *error)
{
    stored_input *stored;
    rowmill_status status = stored_input_from_descriptor(name, descriptor, &stored, error);
    return status == ROWMILL_OK ? add_stored_input(source, stored, error) : status;
}

rowmill_status rowmill_source_add_callback(rowmill_source *source, const char *name,
                                           rowmill_read_callback read,
                                           rowmill_release_callback release, void *context,
                                           rowmill_error *error)
{
    stored_input *stored;
    rowmill_status status =
        stored_input_from_callback(name, read, release, context, &stored, error);
    return status == ROWMILL_OK ? add_stored_input(source, stored, error) : status;
}

rowmill_status rowmill_source_add_ranges(rowmill_source *source, const char *name, int64_t size,
                                         rowmill_range_callback read,
                                         rowmill_release_callback release, void *context,
                                         rowmill_error *error)
{
    stored_input *stored;
    rowmill_status status = stored_input_from_ranges(name, size, &source->ranges, read, release,
                                                     context, &stored, error);
    source->has_ranged_input |= status == ROWMILL_OK;
    return status == ROWMILL_OK ? add_stored_input(source, stored, error) : status;
}

void source_configure_cache(rowmill_source *source, int64_t capacity, kernel_id kernel)
{
    range_cache_configure(&source->ranges, capacity, kernel);
}

static rowmill_status add_members(rowmill_source *source, stored_input *stored, const char *pattern,
                                  const executor_hooks *hooks, rowmill_error *error)
{
    member_list chosen = {0};
    rowmill_status status = member_list_choose(stored, pattern, hooks, &chosen, error);
    if (status != ROWMILL_OK)
        error_name_file(error, stored_input_name(stored), 0);
    for (size_t i = 0; status == ROWMILL_OK && i < chosen.count; i++) {
        byte_buffer name = {0};
        if (buffer_print(&name, "%s/%s", stored_input_name(stored), chosen.items[i].name) &&
            ARRAY_PUSH(&source->members, (member_input){stored, chosen.items[i], name.data})) {
            chosen.items[i].name = NULL;
        } else {
            buffer_free(&name);
            status = error_out_of_memory(error);
        }
    }
    member_list_free(&chosen);
    return status;
}

rowmill_status source_select_members(rowmill_source *source, const char *pattern,
                                     const executor_hooks *hooks, rowmill_error *error)
{
    rowmill_status status = ROWMILL_OK;
    for (size_t i = 0; pattern != NULL && status == ROWMILL_OK && i < source->stored_inputs.count;
         i++)
        status = add_members(source, source->stored_inputs.items[i], pattern, hooks, error);
    if (status != ROWMILL_OK)
        drop_members(source);
    return status;
}

size_t source_count(const rowmill_source *source)
{
    return source->members.count > 0 ? source->members.count : source->stored_inputs.count;
}

const char *source_name(const rowmill_source *source, size_t index)
{
    return source->members.count > 0 ? source->members.items[index].name
                                     : stored_input_name(source->stored_inputs.items[index]);
}

input_address source_address(rowmill_source *source, size_t index)
{
    const char *name = source_name(source, index);
    if (source->members.count == 0)
        return (input_address){.stored = source->stored_inputs.items[index], .name = name};
    const member_input *input = &source->members.items[index];
    return (input_address){
        .stored = input->stored, .chosen = &input->chosen, .cache = &source->cache, .name = name};
}

int64_t source_stored_size(const rowmill_source *source, size_t index)
{
    return source->members.count > 0 ? source->members.items[index].chosen.size
                                     : stored_input_size(source->stored_inputs.items[index]);
}

range_cache *source_range_cache(rowmill_source *source)
{
    return source->has_ranged_input ? &source->ranges : NULL;
}

ranged_input *source_ranges(const rowmill_source *source, size_t index)
{
    return source->members.count > 0 ? NULL
                                     : stored_input_ranges(source->stored_inputs.items[index]);
}

bool source_has_pipe(const rowmill_source *source)
{
    for (size_t i = 0; i < source->stored_inputs.count; i++)
        if (stored_input_spool(source->stored_inputs.items[i]) != NULL)
            return true;
    return false;
}

void source_stop_spooling(rowmill_source *source)
{
    if (source_count(source) > 1)
        return;
    for (size_t i = 0; i < source->stored_inputs.count; i++) {
        pipe_spool *spool = stored_input_spool(source->stored_inputs.items[i]);
        if (spool != NULL)
            pipe_spool_stop(spool);
    }
}

void source_heed_pauses(rowmill_source *source)
{
    pipe_spool *spool = source->stored_inputs.count == 1
                            ? stored_input_spool(source->stored_inputs.items[0])
                            : NULL;
    if (spool != NULL)
        pipe_spool_heed_pauses(spool);
}

bool source_includes_file(const rowmill_source *source, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    for (size_t i = 0; i < source->stored_inputs.count; i++)
        if (stored_input_is_file(source->stored_inputs.items[i], &file))
            return true;
    return false;
}

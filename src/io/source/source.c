#include "io/source/source.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "io/file/glob.h"

/* One chosen member of an archive. */
typedef struct {
    origin *from;
    member chosen;
    char *name; /* "archive/member" */
} member_input;

struct rowmill_source {
    ARRAY_OF(origin *) origins;
    ARRAY_OF(member_input) members; /* If there are any, they are the inputs. */
    archive_shelf shelf;
};

rowmill_source *rowmill_source_new(void)
{
    rowmill_source *source = calloc(1, sizeof *source);
    if (source != NULL)
        shelf_init(&source->shelf);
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

static void drop_origins_from(rowmill_source *source, size_t first)
{
    while (source->origins.count > first)
        origin_free(source->origins.items[--source->origins.count]);
}

void rowmill_source_free(rowmill_source *source)
{
    if (source == NULL)
        return;
    shelf_free(&source->shelf);
    drop_members(source);
    drop_origins_from(source, 0);
    free(source->members.items);
    free(source->origins.items);
    free(source);
}

/* Takes `from`. */
static rowmill_status add_origin(rowmill_source *source, origin *from, rowmill_error *error)
{
    if (ARRAY_PUSH(&source->origins, from))
        return ROWMILL_OK;
    origin_free(from);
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
    origin *from;
    rowmill_status status = origin_from_path(name, path.data, &from, error);
    buffer_free(&path);
    return status == ROWMILL_OK ? add_origin(source, from, error) : status;
}

rowmill_status rowmill_source_add_path(rowmill_source *source, const char *path,
                                       rowmill_error *error)
{
    char directory[PATH_MAX] = "";
    if (path[0] != '/' && path[0] != '\0' && getcwd(directory, sizeof directory) == NULL)
        return error_from_system(error, errno, "find the working directory", path);
    size_t count_before = source->origins.count;
    path_list paths = {0};
    rowmill_status status = glob_expand(path, &paths, error);
    for (size_t i = 0; status == ROWMILL_OK && i < paths.count; i++)
        status = add_file(source, directory, paths.items[i], error);
    path_list_free(&paths);
    if (status != ROWMILL_OK)
        drop_origins_from(source, count_before);
    return status;
}

rowmill_status rowmill_source_add_bytes(rowmill_source *source, const char *name,
                                        rowmill_text bytes, rowmill_release_callback release,
                                        void *context, rowmill_error *error)
{
    origin *from;
    rowmill_status status = origin_from_bytes(name, bytes, release, context, &from, error);
    return status == ROWMILL_OK ? add_origin(source, from, error) : status;
}

rowmill_status rowmill_source_add_descriptor(rowmill_source *source, const char *name,
                                             int descriptor, rowmill_error *error)
{
    origin *from;
    rowmill_status status = origin_from_descriptor(name, descriptor, &from, error);
    return status == ROWMILL_OK ? add_origin(source, from, error) : status;
}

rowmill_status rowmill_source_add_callback(rowmill_source *source, const char *name,
                                           rowmill_read_callback read,
                                           rowmill_release_callback release, void *context,
                                           rowmill_error *error)
{
    origin *from;
    rowmill_status status = origin_from_callback(name, read, release, context, &from, error);
    return status == ROWMILL_OK ? add_origin(source, from, error) : status;
}

static rowmill_status add_members(rowmill_source *source, origin *from, const char *pattern,
                                  const executor_hooks *host, rowmill_error *error)
{
    member_list chosen = {0};
    rowmill_status status = members_choose(from, pattern, host, &chosen, error);
    if (status != ROWMILL_OK)
        error_name_file(error, origin_name(from), 0);
    for (size_t i = 0; status == ROWMILL_OK && i < chosen.count; i++) {
        byte_buffer name = {0};
        if (buffer_print(&name, "%s/%s", origin_name(from), chosen.items[i].name) &&
            ARRAY_PUSH(&source->members, (member_input){from, chosen.items[i], name.data})) {
            chosen.items[i].name = NULL;
        } else {
            buffer_free(&name);
            status = error_out_of_memory(error);
        }
    }
    members_free(&chosen);
    return status;
}

rowmill_status source_select_members(rowmill_source *source, const char *pattern,
                                     const executor_hooks *host, rowmill_error *error)
{
    rowmill_status status = ROWMILL_OK;
    for (size_t i = 0; pattern != NULL && status == ROWMILL_OK && i < source->origins.count; i++)
        status = add_members(source, source->origins.items[i], pattern, host, error);
    if (status != ROWMILL_OK)
        drop_members(source);
    return status;
}

size_t source_count(const rowmill_source *source)
{
    return source->members.count > 0 ? source->members.count : source->origins.count;
}

const char *source_name(const rowmill_source *source, size_t index)
{
    return source->members.count > 0 ? source->members.items[index].name
                                     : origin_name(source->origins.items[index]);
}

content_address source_address(rowmill_source *source, size_t index)
{
    const char *name = source_name(source, index);
    if (source->members.count == 0)
        return (content_address){.from = source->origins.items[index], .name = name};
    const member_input *input = &source->members.items[index];
    return (content_address){input->from, &input->chosen, &source->shelf, name};
}

int64_t source_stored_size(const rowmill_source *source, size_t index)
{
    return source->members.count > 0 ? source->members.items[index].chosen.size
                                     : origin_size(source->origins.items[index]);
}

bool source_has_pipe(const rowmill_source *source)
{
    for (size_t i = 0; i < source->origins.count; i++)
        if (origin_spool(source->origins.items[i]) != NULL)
            return true;
    return false;
}

void source_stop_spooling(rowmill_source *source)
{
    for (size_t i = 0; i < source->origins.count; i++) {
        spool *pipe = origin_spool(source->origins.items[i]);
        if (pipe != NULL)
            spool_stop(pipe);
    }
}

bool source_includes_file(const rowmill_source *source, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    for (size_t i = 0; i < source->origins.count; i++)
        if (origin_is_file(source->origins.items[i], &file))
            return true;
    return false;
}

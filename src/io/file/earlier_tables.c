#include "io/file/earlier_tables.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "io/file/fd.h"
#include "plan/table_names.h"
#include "rowmill/adapter.h"

/* The parent is the last of a footer's keys and values, and little comes after those. */
enum { TAIL_BYTES = 64 * 1024 };

/* In Thrift's compact protocol, the value follows its key as the byte 0x18, its size and its text.
 * Returns an empty text if there is none. */
static rowmill_text find_parent(rowmill_text tail)
{
    const rowmill_text key = TEXT(PARENT_KEY "\x18");
    size_t at = rowmill_text_find(tail, key);
    if (at == tail.size)
        return TEXT("");
    text_take_text(&tail, at + key.size);
    size_t size = 0;
    unsigned char byte = 0x80;
    for (int shift = 0; byte >= 0x80 && shift < 21 && text_take(&tail, &byte, 1); shift += 7)
        size |= (size_t)(byte & 0x7F) << shift;
    return text_take_text(&tail, size <= tail.size ? size : 0);
}

/* Sets `name` to that of the parent's file. It is empty if the file does not name a parent, or
 * cannot be read. Returns false if memory runs out. */
static bool read_parent(const char *path, const char *extension, byte_buffer *name)
{
    name->size = 0;
    char *tail = malloc(TAIL_BYTES);
    if (tail == NULL)
        return false;
    int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    int64_t size = descriptor >= 0 ? lseek(descriptor, 0, SEEK_END) : 0;
    size = size > 0 ? fd_read_at(descriptor, MAX(size - TAIL_BYTES, 0), tail, TAIL_BYTES) : 0;
    fd_close(descriptor);
    rowmill_text parent = find_parent((rowmill_text){tail, (size_t)MAX(size, 0)});
    bool ok =
        parent.size == 0 || (file_name_append(name, parent) && buffer_print(name, "%s", extension));
    free(tail);
    return ok;
}

typedef struct {
    rowmill_text name;
    rowmill_text path;
    rowmill_text parent;
} earlier_file;

typedef ARRAY_OF(earlier_file) file_list;

static bool describe_files(earlier_tables *earlier, const char *folder,
                           const folder_listing *listing, const char *extension,
                           const name_table *written, file_list *files)
{
    byte_buffer text = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < listing->names.count; i++) {
        rowmill_text name = text_of(listing->names.items[i]);
        if (name.size <= strlen(extension) || name.data[0] == '.' ||
            strcmp(name.data + name.size - strlen(extension), extension) != 0 ||
            name_table_find(written, 0, name) != NAME_NOT_FOUND)
            continue;
        earlier_file file = {0};
        text.size = 0;
        ok = buffer_print(&text, "%s/%s", folder, name.data) &&
             (file.path = arena_copy(&earlier->memory, buffer_text(&text))).data != NULL &&
             (strcmp(extension, ".parquet") == 0 ? read_parent(file.path.data, extension, &text)
                                                 : (text.size = 0) == 0) &&
             (file.parent = arena_copy(&earlier->memory, buffer_text(&text))).data != NULL &&
             (file.name = arena_copy(&earlier->memory, name)).data != NULL &&
             ARRAY_PUSH(files, file);
    }
    buffer_free(&text);
    return ok;
}

/* The children of an orphan are orphans too. */
static bool find_orphans(earlier_tables *earlier, file_list *files, name_table *written)
{
    for (size_t i = 0; i < files->count;) {
        earlier_file file = files->items[i];
        if (name_table_find(written, 0, file.parent) == NAME_NOT_FOUND) {
            i++;
            continue;
        }
        if (!ARRAY_PUSH(&earlier->orphans, file.path.data) ||
            !name_table_set(written, 0, file.name, 0))
            return false;
        files->items[i] = files->items[--files->count];
        i = 0;
    }
    earlier->other = files->count > 0 ? files->items[0].name.data : NULL;
    return true;
}

rowmill_status earlier_tables_find(earlier_tables *earlier, const atomic_folder *folder,
                                   const char *extension, name_table *written, rowmill_error *error)
{
    if (!folder->exists)
        return ROWMILL_OK;
    folder_listing listing = {0};
    file_list files = {0};
    rowmill_status status = folder_list(folder->path, &listing, error);
    if (status == ROWMILL_OK &&
        !(describe_files(earlier, folder->path, &listing, extension, written, &files) &&
          find_orphans(earlier, &files, written)))
        status = error_out_of_memory(error);
    free(files.items);
    folder_listing_free(&listing);
    return status;
}

rowmill_status earlier_tables_remove_orphans(const earlier_tables *earlier, rowmill_error *error)
{
    for (size_t i = 0; i < earlier->orphans.count; i++)
        if (unlink(earlier->orphans.items[i]) != 0)
            return error_from_system(error, errno, "remove", earlier->orphans.items[i]);
    return ROWMILL_OK;
}

void earlier_tables_free(earlier_tables *earlier)
{
    free((void *)earlier->orphans.items);
    arena_free(&earlier->memory);
}

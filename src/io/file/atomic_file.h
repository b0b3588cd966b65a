/* Output that appears whole or not at all.
 *
 * Bytes go to a temporary file in the output's folder, which takes the output's name on commit. A
 * symbolic link is followed. A file that is replaced must be writable, and passes on its
 * permissions and, where the system allows, its owner and group.
 *
 * Some outputs cannot be replaced, so they are written directly and nothing can be taken back: a
 * pipe, a device, and any name for one of the process's descriptors, such as /dev/stdout. */
#ifndef IO_FILE_ATOMIC_FILE_H
#define IO_FILE_ATOMIC_FILE_H

#include "rowmill/common.h"

typedef struct atomic_file atomic_file;

ROWMILL_MUST_CHECK rowmill_status atomic_file_open(const char *path, atomic_file **file,
                                                   rowmill_error *error);

/* Writes directly, through a duplicate of `descriptor`. `name` appears in messages. */
ROWMILL_MUST_CHECK rowmill_status atomic_file_open_descriptor(int descriptor, const char *name,
                                                              atomic_file **file,
                                                              rowmill_error *error);

/* Makes a temporary file in `folder`, which must be redirected before it is committed. `name`
 * appears in messages. */
ROWMILL_MUST_CHECK rowmill_status atomic_file_open_in(const char *folder, const char *name,
                                                      atomic_file **file, rowmill_error *error);

/* Makes a commit give such a file the name `path`, from which it is then moved to `replaced`. A
 * file that is there already is treated as in atomic_file_open. */
ROWMILL_MUST_CHECK rowmill_status atomic_file_redirect(atomic_file *file, const char *path,
                                                       const char *replaced, rowmill_error *error);

/* The absolute path that a commit gives the file, or NULL if the output is written directly. */
const char *atomic_file_final_path(const atomic_file *file);

/* A path that leads to the regular file which is replaced or written to. It is NULL for a pipe or
 * a device. */
const char *atomic_file_target(const atomic_file *file);

/* Whether `path` is that file under any name, though it may not exist yet. */
bool atomic_file_is_at(const atomic_file *file, const char *path);

/* Writes all the bytes. It waits for a slow reader, even on a non-blocking descriptor. */
ROWMILL_MUST_CHECK rowmill_status atomic_file_write(atomic_file *file, rowmill_text bytes,
                                                    rowmill_error *error);

/* One step of atomic_file_write, for a caller that must act on signals while it waits. It removes
 * from `bytes` what it has written, which may be nothing. */
ROWMILL_MUST_CHECK rowmill_status atomic_file_write_some(atomic_file *file, rowmill_text *bytes,
                                                         rowmill_error *error);

/* Waits until something can be written, or a signal comes, or the time is up. Returns whether to
 * write. */
bool atomic_file_await_room(const atomic_file *file, int timeout_ms);

/* The next three work only on a temporary file. They read what has been written, turn some of it
 * into zeros, and discard it all. */
ROWMILL_MUST_CHECK rowmill_status atomic_file_read_back(atomic_file *file, int64_t offset,
                                                        char *out, size_t size,
                                                        rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status atomic_file_erase(atomic_file *file, int64_t offset, size_t size,
                                                    rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status atomic_file_empty(atomic_file *file, rowmill_error *error);

/* Gives the file its name, after syncing it to disk if it replaces another. Frees `file`, on
 * failure too. */
ROWMILL_MUST_CHECK rowmill_status atomic_file_commit(atomic_file *file, rowmill_error *error);

/* Removes the temporary file and frees `file`, which may be NULL. */
void atomic_file_discard(atomic_file *file);

#endif

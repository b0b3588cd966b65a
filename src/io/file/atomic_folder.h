/* A folder of outputs that appear together or not at all.
 *
 * Its files are temporary ones without a name, as atomic_file.h makes them. At the end they are
 * *staged*: named inside a hidden folder. One rename then makes that the output. If the output
 * exists already, the staged files are moved into it instead, and what else it holds stays. */
#ifndef IO_FILE_ATOMIC_FOLDER_H
#define IO_FILE_ATOMIC_FOLDER_H

#include "base/buffer.h"
#include "io/file/atomic_file.h"

typedef struct {
    char *path; /* As the caller spelled it, without a slash at the end. */
    char *base; /* Where the temporary files are: the folder if it exists, or else its parent. */
    bool exists;
    byte_buffer hidden; /* The path of the hidden folder, while there is one. */
} atomic_folder;

/* Free it even if this fails. */
ROWMILL_MUST_CHECK rowmill_status atomic_folder_open(atomic_folder *folder, const char *path,
                                                     rowmill_error *error);

/* Appends `name` as the name of a file that is neither hidden nor outside the folder, and that no
 * other name gives. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool file_name_append(byte_buffer *out, rowmill_text name);

/* Makes the hidden folder, unless it exists. */
ROWMILL_MUST_CHECK rowmill_status atomic_folder_make_hidden(atomic_folder *folder,
                                                            rowmill_error *error);

/* Makes the file take this name in the hidden folder when it is committed. */
ROWMILL_MUST_CHECK rowmill_status atomic_folder_stage(atomic_folder *folder, atomic_file *file,
                                                      const char *name, rowmill_error *error);

/* Makes the staged files appear. */
ROWMILL_MUST_CHECK rowmill_status atomic_folder_commit(atomic_folder *folder, rowmill_error *error);

/* Removes any files that are still staged. */
void atomic_folder_free(atomic_folder *folder);

/* The names in a folder, apart from "." and "..". A zeroed struct is empty. */
typedef struct {
    ARRAY_OF(const char *) names;
    arena memory;
} folder_listing;

/* Free the listing even if this fails. */
ROWMILL_MUST_CHECK rowmill_status folder_list(const char *path, folder_listing *listing,
                                              rowmill_error *error);
void folder_listing_free(folder_listing *listing);

#endif

/* The directory of a zip file, for formats such as xlsx that read several of its members in an
 * order of their own. libarchive, which reads all other archives, can only go from front to back.
 */
#ifndef IO_ARCHIVE_ZIP_DIRECTORY_H
#define IO_ARCHIVE_ZIP_DIRECTORY_H

#include "base/name_table.h"
#include "io/file/stored_input.h"

/* Where one member is, and what its bytes must add up to. */
typedef struct {
    int64_t offset; /* Of its local header. */
    int64_t stored_size;
    int64_t size;
    uint32_t checksum;
    uint16_t method;
    bool is_encrypted;
    bool is_repeated; /* Another member has the same name. */
    bool is_counted;  /* The directory's owner has counted its size against a limit. */
} zip_member;

typedef ARRAY_OF(zip_member) zip_member_list;

/* A zeroed struct is empty. */
typedef struct {
    zip_member_list members;
    byte_buffer names; /* One line for each member, in lower case. */
    name_table by_name;
    int64_t file_size;
} zip_directory;

/* Reads the directory into a zeroed struct, which the caller frees even on failure. If the input is
 * no zip file, the directory stays empty. */
ROWMILL_MUST_CHECK rowmill_status zip_directory_read(zip_directory *directory, stored_input *stored,
                                                     const executor_hooks *hooks,
                                                     rowmill_error *error);
void zip_directory_free(zip_directory *directory);

/* Finds a member by its name, in any case. Returns NULL if there is none. */
zip_member *zip_directory_find(const zip_directory *directory, const char *name);

#endif

/* One table as many files: "day=2024-03-01/part-0.parquet" and so on.
 *
 * Until the commit, a part is a file in a hidden folder, with a number for its name, so that no
 * reader's pattern matches it. It is opened for each write, so parts hold no descriptors.
 *
 * The parts of earlier writes are the files that are named as these are, at the top or in folders
 * with "=" in their names. No other file is ever replaced or removed. */
#ifndef IO_FILE_PART_FOLDER_H
#define IO_FILE_PART_FOLDER_H

#include <pthread.h>

#include "base/name_table.h"
#include "io/file/atomic_folder.h"

/* What becomes of earlier parts. The order is that of the words of the option `if_exists`. */
typedef enum {
    EARLIER_PARTS_FAIL,
    EARLIER_PARTS_STAY,
    EARLIER_PARTS_GO,
    EARLIER_PARTS_ARE_REWRITTEN /* They go, but each must be in a partition that has new parts. */
} earlier_parts_rule;

typedef struct {
    const char *partition; /* Its folders, each with a slash after it. It may be empty. */
    int64_t number;        /* Within the partition. */
} folder_part;

typedef struct {
    atomic_folder place;
    const char *extension;
    earlier_parts_rule rule;

    pthread_mutex_t lock; /* It guards `parts` and `memory` while threads write. */
    ARRAY_OF(folder_part) parts;
    arena memory;

    /* part_folder_plan sets these. */
    ARRAY_OF(const char *) outdated; /* The paths of the earlier parts that go. */
    const char *other;               /* The path of one more file with the extension, or NULL. */
} part_folder;

/* Borrows the extension. Free the folder even if this fails. */
ROWMILL_MUST_CHECK rowmill_status part_folder_open(part_folder *folder, const char *path,
                                                   const char *extension, earlier_parts_rule rule,
                                                   rowmill_error *error);

/* Any thread may call the next two. The first starts an empty part, and gives its index. */
ROWMILL_MUST_CHECK rowmill_status part_folder_add(part_folder *folder, folder_part part,
                                                  size_t *index, rowmill_error *error);
ROWMILL_MUST_CHECK rowmill_status part_folder_append(const part_folder *folder, size_t index,
                                                     rowmill_text bytes, rowmill_error *error);

/* Discards all the new parts. */
ROWMILL_MUST_CHECK rowmill_status part_folder_empty(part_folder *folder, rowmill_error *error);

/* Applies the rule to what the folder holds, but changes nothing yet. Call it once, when all parts
 * have been added. */
ROWMILL_MUST_CHECK rowmill_status part_folder_plan(part_folder *folder, rowmill_error *error);

/* Gives the parts their names, and removes the outdated ones. */
ROWMILL_MUST_CHECK rowmill_status part_folder_commit(part_folder *folder, rowmill_error *error);

/* Removes any parts that have not been committed. */
void part_folder_free(part_folder *folder);

#endif

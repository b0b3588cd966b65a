/* Finding the partition of each row, and the name of its folder, such as
 * "day=2024-03-01/city=New%20York/". Partitions are numbered in the order of their first rows. */
#ifndef WRITE_SPLIT_PARTITION_KEYS_H
#define WRITE_SPLIT_PARTITION_KEYS_H

#include "base/name_table.h"
#include "base/warnings.h"
#include "write/split/packed_rows.h"
#include "write/text/schema.h"

enum { MAX_PARTITIONS = 100000 };

typedef struct {
    size_t index; /* Among all the columns. */
    rowmill_text name;
    /* The rest is what readers would make of the text values so far. */
    bool has_word;
    bool has_null_name;
    const char *changed_number; /* It is one like 007, or NULL. */
} key_column;

/* A zeroed struct can be freed. */
typedef struct {
    key_column *columns;
    size_t column_count;
    text_schema cells; /* Of those columns alone. */
    size_t *others;    /* The indices of the columns that go into the files. */
    size_t other_count;

    ARRAY_OF(const char *) folders; /* For each partition. A name does not move. */
    name_table numbers;
    arena memory;

    /* These are for the latest batch. */
    byte_buffer key;
    ARRAY_OF(row_run) runs; /* The `source` of each is its partition. */
    arena scratch;
} partition_keys;

/* `rest` gets the schema of the files, which lasts as long as `arrow` and `keys` do. */
ROWMILL_MUST_CHECK rowmill_status partition_keys_init(partition_keys *keys,
                                                      const struct ArrowSchema *arrow,
                                                      const char *const *names, size_t name_count,
                                                      struct ArrowSchema *rest,
                                                      rowmill_error *error);
void partition_keys_free(partition_keys *keys);

/* Fills `runs`, and gives `rest` the columns of the files. Both last until the next call. */
ROWMILL_MUST_CHECK rowmill_status partition_keys_split(partition_keys *keys,
                                                       const struct ArrowArray *array,
                                                       struct ArrowArray *rest,
                                                       rowmill_error *error);

/* Warns of the names that common readers do not read back as they are. Returns false if memory
 * runs out. */
ROWMILL_MUST_CHECK bool partition_keys_review(const partition_keys *keys, warning_list *warnings);

#endif

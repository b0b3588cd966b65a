/* Chooses one row path for all the XML or JSON files of a scan, from the heads of some of them.
 *
 * If each file chose its own, then of two files with one order each, the one with two lines would
 * give lines and the one with a single line would give an order. So the engine first opens some
 * files with `opening->row_sample` set, and their row detectors add their counts to it. It then
 * calls row_sample_choose, and opens the first file again. That file's detector takes the chosen
 * path, and hands it on to the detectors of the later files.
 *
 * Only the thread that opens the first file uses the sample. */
#ifndef ADAPTER_ROW_DETECTION_ROW_SAMPLE_H
#define ADAPTER_ROW_DETECTION_ROW_SAMPLE_H

#include "adapter/row_detection/path_tree.h"

/* A zeroed struct is an empty sample. */
typedef struct row_sample {
    path_tree tree;    /* The sum of the files' trees, in which all roots are one node. */
    size_t file_count; /* It stays 0 if `rows` is set, or if the format has no row paths. */
    size_t bytes;      /* The total size of the heads. */
    int64_t file_size; /* The engine sets it to the size of each file, before it opens that file. */
    byte_buffer path;  /* The choice. It is empty until row_sample_choose. */
} row_sample;

void row_sample_free(row_sample *sample);

/* Adds the tree of a head of this size. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool row_sample_add(row_sample *sample, const path_tree *head, size_t head_size);

/* Whether further files cannot change the choice. */
bool row_sample_has_seen_enough(const row_sample *sample);

/* Sets sample->path, once a file has been added. `roots_fit` is false if some file is too large to
 * be one row. Returns false if memory runs out. */
ROWMILL_MUST_CHECK bool row_sample_choose(row_sample *sample, bool roots_fit);

#endif

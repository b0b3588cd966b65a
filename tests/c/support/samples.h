/* Sample inputs in every kind of container, and helpers that read them through a decoded_input. */
#ifndef TESTS_SAMPLES_H
#define TESTS_SAMPLES_H

#include "exec/input/decoded_input.h"
#include "support.h"

/* Returns exactly `size` bytes of lines of uneven length, which compress about threefold. */
byte_buffer sample_text(size_t size, uint32_t seed);

bool can_pack(container_kind kind);

/* Appends one stream, or an archive whose only member is "a.csv". */
void pack(container_kind kind, rowmill_text text, byte_buffer *out);

typedef struct {
    const char *name; /* A name that ends in a slash is a directory. */
    rowmill_text text;
} sample_member;

void pack_members(container_kind kind, const sample_member *members, size_t count,
                  byte_buffer *out);

rowmill_source *source_of_path(const char *path);

/* Both borrow `bytes`. The second makes an input that can be read only once, `step` bytes at a
 * time. */
rowmill_source *source_of_bytes(const char *name, rowmill_text bytes);
rowmill_source *source_of_trickle(const char *name, rowmill_text bytes, size_t step);

decoded_input *open_decoded_input(rowmill_source *source, size_t index,
                                  decoded_input_settings settings);

/* Replaces `text` with all that an input gives before it ends or fails. */
rowmill_status drain(rowmill_source *source, size_t index, decoded_input_settings settings,
                     byte_buffer *text, rowmill_error *error);

void check_input(rowmill_source *source, size_t index, decoded_input_settings settings,
                 rowmill_text expected);
void check_input_fails(rowmill_source *source, size_t index, decoded_input_settings settings,
                       rowmill_status status, const char *part_of_message);

void assert_contains(const char *text, const char *part);

/* These are the setup and the teardown for a test that runs in an empty directory of its own. */
int enter_scratch_directory(void **state);
int leave_scratch_directory(void **state);

#define scratch_test(test) \
    cmocka_unit_test_setup_teardown(test, enter_scratch_directory, leave_scratch_directory)

void write_file(const char *path, rowmill_text bytes);

#endif

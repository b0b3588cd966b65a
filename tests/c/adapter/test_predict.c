#include "support.h"

#include <stdio.h>
#include <stdlib.h>

#include "adapter/predict_match.h"

/* Does what a format does at a miss, and returns whether the gap was recorded. */
static bool record_gap(gap_predictor *predictor, gap_state *state, const char *gap)
{
    predictor_begin_gap(predictor, state, gap);
    bool is_recorded = predictor_is_recording(predictor);
    predictor_end_gap(predictor, gap + strlen(gap), NULL, 0, state);
    return is_recorded;
}

/* Returns the size of the gap that matches. The buffer has only the padding that a chunk
 * promises. */
static size_t match(gap_state *state, const char *bytes)
{
    size_t size = strlen(bytes);
    char *window = calloc(size + ROWMILL_PADDING, 1);
    assert_non_null(window);
    memcpy(window, bytes, size + 1);
    const gap_edge *edge = gap_match(state, window);
    free(window);
    return edge != NULL ? edge->size : 0;
}

static void equal_keys_give_one_state_that_outlives_its_edges(void **unused)
{
    (void)unused;
    gap_predictor predictor = {0};
    gap_state *state = predictor_state(&predictor, TEXT("row/a"));
    assert_ptr_not_equal(state, predictor_state(&predictor, TEXT("row/b")));
    assert_true(text_equals(state->key, TEXT("row/a")));
    assert_int_equal(match(state, ""), 0);
    record_gap(&predictor, state, "</a><b>");
    assert_int_equal(match(state, "</a><b>1"), 7);
    predictor_check_shape(&predictor, &(rowmill_builder){.shape_epoch = 1});
    assert_int_equal(match(state, "</a><b>1"), 0);
    assert_ptr_equal(state, predictor_state(&predictor, TEXT("row/a")));
    predictor_free(&predictor);
}

static void every_byte_of_a_gap_counts(void **unused)
{
    (void)unused;
    static const size_t SIZES[] = {1, 31, 32, 33, 96, 97, 300, GAP_MAX_SIZE};
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        gap_predictor predictor = {0};
        gap_state *state = predictor_state(&predictor, TEXT(""));
        char gap[GAP_MAX_SIZE + 1] = {0};
        memset(gap, 'x', SIZES[i]);
        record_gap(&predictor, state, gap);
        assert_int_equal(match(state, gap), SIZES[i]);
        for (size_t at = 0; at < SIZES[i]; at++) {
            gap[at] = 'y';
            assert_int_equal(match(state, gap), 0);
            gap[at] = '\0';
            assert_int_equal(match(state, gap), 0);
            gap[at] = 'x';
        }
        predictor_free(&predictor);
    }
}

static void the_likeliest_gap_comes_first_but_never_hides_a_longer_one(void **unused)
{
    (void)unused;
    gap_predictor predictor = {0};
    gap_state *state = predictor_state(&predictor, TEXT(""));
    record_gap(&predictor, state, "rare");
    record_gap(&predictor, state, "ab");
    record_gap(&predictor, state, "abc");
    record_gap(&predictor, state, "often");
    for (int i = 0; i < 100; i++)
        assert_int_equal(match(state, "abx"), 2);
    assert_int_equal(match(state, "abc"), 3);
    for (int i = 0; i < 2000; i++)
        assert_int_equal(match(state, "often"), 5);
    assert_int_equal(state->first.size, 5);
    assert_int_equal(match(state, "rare"), 4);
    predictor_free(&predictor);
}

static void an_unpredictable_state_backs_off_and_later_records_again(void **unused)
{
    (void)unused;
    gap_predictor predictor = {0};
    gap_state *state = predictor_state(&predictor, TEXT(""));
    int recorded = 0;
    for (int i = 0; i < 100000; i++) {
        char gap[16];
        (void)snprintf(gap, sizeof gap, "k%d=", i);
        recorded += record_gap(&predictor, state, gap);
    }
    assert_in_range(recorded, 1, 100);
    for (int i = 0; i < 20000 && match(state, "steady") == 0; i++)
        record_gap(&predictor, state, "steady");
    assert_int_equal(match(state, "steady"), 6);
    predictor_free(&predictor);
}

static void states_are_bounded(void **unused)
{
    (void)unused;
    gap_predictor predictor = {0};
    uint64_t key = 0;
    while (key < 100000 &&
           predictor_state(&predictor, (rowmill_text){(char *)&key, sizeof key}) != NULL)
        key++;
    assert_in_range(key, 1000, 20000);
    predictor_free(&predictor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_keys_give_one_state_that_outlives_its_edges),
        cmocka_unit_test(every_byte_of_a_gap_counts),
        cmocka_unit_test(the_likeliest_gap_comes_first_but_never_hides_a_longer_one),
        cmocka_unit_test(an_unpredictable_state_backs_off_and_later_records_again),
        cmocka_unit_test(states_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

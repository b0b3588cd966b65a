#include <stdio.h>

#include "base/name_table.h"
#include "support.h"

enum { NAMES = 200000 };

/* The names differ only in the middle. If their hashes collided, this many would take minutes. */
static void names_that_are_nearly_alike_are_found_and_removed(void **state)
{
    (void)state;
    static char names[NAMES][32];
    name_table table = {0};
    for (uint32_t i = 0; i < NAMES; i++) {
        (void)snprintf(names[i], sizeof names[i], "customer.%06u.address", i);
        assert_true(name_table_set(&table, 0, text_of(names[i]), i));
    }
    for (uint32_t i = 0; i < NAMES; i += 3)
        name_table_remove(&table, 0, text_of(names[i]));
    for (uint32_t i = 0; i < NAMES; i++) {
        assert_int_equal(name_table_find(&table, 0, text_of(names[i])),
                         i % 3 == 0 ? NAME_NOT_FOUND : i);
        assert_int_equal(name_table_find(&table, 1, text_of(names[i])), NAME_NOT_FOUND);
    }
    name_table_free(&table);
}

static void each_table_has_its_own_seed_so_no_input_can_choose_collisions(void **state)
{
    (void)state;
    name_table tables[2] = {{0}};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        assert_true(name_table_set(&tables[i], 0, TEXT("a"), 0));
    assert_int_not_equal(tables[0].seed, tables[1].seed);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        name_table_free(&tables[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_that_are_nearly_alike_are_found_and_removed),
        cmocka_unit_test(each_table_has_its_own_seed_so_no_input_can_choose_collisions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

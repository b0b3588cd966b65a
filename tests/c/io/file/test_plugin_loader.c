#include "rowmill/adapter.h"
#include "support/samples.h"

static void a_file_that_is_not_a_plugin_is_refused(void **state)
{
    (void)state;
    const rowmill_adapter *adapter;
    rowmill_error error;
    assert_int_equal(rowmill_adapter_load("a.so", &adapter, &error), ROWMILL_IO_ERROR);
    write_file("a.so", TEXT("text"));
    assert_int_equal(rowmill_adapter_load("a.so", &adapter, &error), ROWMILL_PLAN_ERROR);
    assert_contains(error.message, "a.so");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_file_that_is_not_a_plugin_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

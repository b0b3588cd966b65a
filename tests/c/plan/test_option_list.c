#include "formats/formats.h"
#include "plan/option_list.h"
#include "support.h"

static const rowmill_adapter *const ADAPTERS[] = {&XML_ADAPTER, &CRYSTAL_ADAPTER, &JSON_ADAPTER,
                                                  &CSV_ADAPTER, &LOGFMT_ADAPTER,  &REGEX_ADAPTER,
                                                  &XLSX_ADAPTER};

static void every_option_of_a_built_in_adapter_is_listed(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(ADAPTERS); i++)
        for (const char *const *name = ADAPTERS[i]->options; name != NULL && *name != NULL; name++)
            if (!option_list_has(SCOPE_FORMAT, NULL, *name))
                fail_msg("%s is not in the option list", *name);
}

static void every_option_of_a_format_is_taken_by_an_adapter(void **state)
{
    (void)state;
    const option_spec *spec = NULL;
    for (size_t at = 0; (spec = option_list_at(at)) != NULL; at++) {
        bool is_taken = false;
        for (size_t i = 0; i < COUNT_OF(ADAPTERS); i++)
            is_taken = is_taken || option_list_has(0, ADAPTERS[i]->options, spec->name);
        if (is_taken != (spec->scope == SCOPE_FORMAT))
            fail_msg("%s has the wrong scope", spec->name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_option_of_a_built_in_adapter_is_listed),
        cmocka_unit_test(every_option_of_a_format_is_taken_by_an_adapter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

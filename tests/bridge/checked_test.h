/* A test with a last step that may fail it. Criterion prints an assertion that fails in `.fini`, but counts
 * the test as passed. */
#pragma once

#include <criterion/criterion.h>

#define TestThen(last_step, suite, name)     \
    static void suite##_##name##_body(void); \
    Test(suite, name)                        \
    {                                        \
        suite##_##name##_body();             \
        last_step();                         \
    }                                        \
    static void suite##_##name##_body(void)

/* Lets the fuzzer use the helpers of tests/support without Criterion, which has a main() of its own. */
#pragma once

#include <stdlib.h>

#include "tests/fuzz/fuzz.h"

#define cr_assert(condition, ...) FUZZ_CHECK(condition)
#define cr_assert_fail(...) FUZZ_CHECK(false)
#define cr_assert_eq(a, b, ...) FUZZ_CHECK((a) == (b))
#define cr_assert_null(pointer, ...) FUZZ_CHECK(!(pointer))
#define cr_assert_not_null(pointer, ...) FUZZ_CHECK(pointer)
#define cr_skip_test(...) FUZZ_CHECK(false)
#define criterion_current_test (&(const fuzz_target){.name = "fuzzer"})
#define criterion_current_suite criterion_current_test

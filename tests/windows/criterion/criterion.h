/* Criterion does not build for Windows. This is as much of it as the stand-in game uses. */
#pragma once

#include "tests/windows/player.h"

#define cr_assert(condition, ...) CHECK(condition)
#define cr_assert_fail(...) CHECK(false)
#define cr_assert_eq(a, b, ...) CHECK((a) == (b))
#define cr_assert_lt(a, b, ...) CHECK((a) < (b))

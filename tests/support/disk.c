#include "tests/support/disk.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/process.h"

void test_disk_set(test_disk_state state)
{
    static const char *control;
    if (!control) {
        control = test_path("disk");
        setenv("TEST_DISK_CONTROL", control, true);
        setenv("TEST_DISK_PREFIX", test_path("data-"), true);
        setenv("LD_PRELOAD", TEST_FAULTY_DISK, true);
        setenv("ASAN_OPTIONS", "verify_asan_link_order=0", true);
    }
    cr_assert_eq(rename(test_write("disk.next", (char[]){(char)state, '\0'}), control), 0);
}

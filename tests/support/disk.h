/* A disk that fails on demand, for the programs that a test starts. */
#pragma once

typedef enum {
    TEST_DISK_WELL = '.',
    TEST_DISK_FULL = 'f',
    TEST_DISK_READ_ONLY = 'r',
    TEST_DISK_SLOW = 's', /* Each write or sync takes 5 s, or until the disk is put in another state. */
} test_disk_state;

/* Call it once before starting the programs, and then whenever the state is to change. It governs what they
 * do to files and folders under the data folders of test_server_start(). */
void test_disk_set(test_disk_state state);

/* A first start on a disk that has no room for the token. */
#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#include "tests/support/disk.h"
#include "tests/support/process.h"

Test(full_disk, locks_the_api_until_a_reload_can_write_the_token)
{
    test_disk_set(TEST_DISK_FULL);
    test_server server = test_server_start(NULL);
    test_server_await_log(&server, "admin_token_failed", 1);
    const char *address = test_format("127.0.0.1:%d", test_server_port(&server, "admin"));
    const char *guess = test_write("guess", "0123456789abcdef0123456789abcdef");
    test_outcome locked = test_run(ARGS("ctl", "status", "--server", address, "--token-file", guess));
    cr_expect(locked.status == 1 && strstr(locked.err, "could not write its token"), "%s", locked.err);

    test_disk_set(TEST_DISK_WELL);
    kill(server.process.pid, SIGHUP);
    test_server_await_log(&server, "admin_token_changed", 1);
    const char *token = test_format("%s/admin.token", server.data_dir);
    cr_expect_eq(test_run(ARGS("ctl", "status", "--server", address, "--token-file", token)).status, 0);
    test_server_stop(&server);
}

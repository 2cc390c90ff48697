#include <criterion/criterion.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/process.h"
#include "tests/support/support.h"

static void play_between_reference_peers(const char *recording, const char *scenario)
{
    const char *reference = test_format("%s", test_shared_path("tools/dplay.py"));
    const char *capture = test_shared_path(recording);
    const char *script = TEST_SOURCE_DIR "/tests/relay/reference_peers.py";
    pid_t child;
    int status;
    cr_assert_eq(
        posix_spawnp(&child, "python3", NULL, NULL,
                     (char *const *)ARGS("python3", script, TEST_BINARY, reference, capture, scenario),
                     environ),
        0);
    cr_assert(waitpid(child, &status, 0) == child && status == 0, "see the traceback above");
}

Test(recorded_skirmish, is_played_by_two_guests_and_an_altered_checksum_is_reported)
{
    play_between_reference_peers("captures/skirmish.pcapng", "posing");
}

Test(recorded_skirmish, is_played_by_a_host_and_a_guest)
{
    play_between_reference_peers("captures/skirmish.pcapng", "passing");
}

Test(recorded_campaign_lobby, passes_through)
{
    play_between_reference_peers("captures/chat.pcapng", "campaign");
}

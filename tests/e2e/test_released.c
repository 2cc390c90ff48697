/* Files that a release wrote must open in every later one, and give the same battle. */
#include <criterion/criterion.h>
#include <glob.h>

#include "tests/e2e/remote.h"

Test(released, every_replay_shows_and_verifies)
{
    glob_t files;
    cr_assert_eq(glob(TEST_SOURCE_DIR "/tests/e2e/released/*.tyr", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        test_outcome verified = test_run(ARGS("replay", "verify", files.gl_pathv[i]));
        cr_expect_eq(verified.status, 0, "%s", verified.err);
        const json_t *shown = test_run(ARGS("replay", "show", files.gl_pathv[i], "--json")).json;
        cr_expect(*json_text(shown, "room"), "%s", files.gl_pathv[i]);
    }
    globfree(&files);
}

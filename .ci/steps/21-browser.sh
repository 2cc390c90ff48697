#!/usr/bin/env bash
# The longer tests of the page, and its main flows in Firefox, on the build of tests/run.sh.
set -euo pipefail
# shellcheck source=tests/browser/tools.sh
source tests/browser/tools.sh
need_browser
tests/browser/run.sh long
need_firefox
tests/browser/run.sh firefox

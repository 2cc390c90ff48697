#!/usr/bin/env bash
# Chromium, Node.js and the npm packages, for the tests of the page.
set -euo pipefail
# shellcheck source=tests/browser/tools.sh
source tests/browser/tools.sh
need_browser

#!/usr/bin/env bash
# The page in headless Chromium, against the real server. TILTYARD_CHROMIUM names another browser program.
# It runs *.test.js; with the argument "long", *.long.js instead, for which tests/run.sh has no time.
# With "firefox" it runs *.firefox.js in Debian's Firefox.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=tests/support/skips.sh
source ../support/skips.sh

lacking() {
    skip "$suite" "$1; .ci/steps/$installer installs what it needs"
    exit 0
}
if [ "${1:-}" = firefox ]; then
    suite=firefox installer=21-browser.sh program=firefox-esr
    export TILTYARD_BROWSER=firefox
else
    suite=browser installer=15-browser.sh program=${TILTYARD_CHROMIUM:-chromium}
fi
command -v "$program" >/dev/null || lacking "$program is not installed"
command -v node >/dev/null || lacking "Node.js is not installed"
[ -d node_modules/playwright-core ] || lacking "its npm packages are not installed"

log=$(mktemp)
trap 'rm -f "$log"' EXIT
status=0
node --test --test-concurrency=1 --test-reporter=spec --test-reporter-destination=stdout \
    --test-reporter=tap --test-reporter-destination="$log" ./*."${1:-test}".js | grep -v '^ℹ' || status=$?
print_node_skips "$log"
awk '/^# pass / { passed = $3 } /^# (fail|cancelled) / { failed += $3 } END { print passed + 0 " passed, " failed + 0 " failed" }' "$log"
exit "$status"

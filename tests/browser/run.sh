#!/usr/bin/env bash
# The page in headless Chromium, against the real server. TILTYARD_CHROMIUM names another browser program.
set -euo pipefail
cd "$(dirname "$0")"

skip() {
    echo "[SKIP] The browser tests are skipped: $1. .ci/steps/15-browser.sh installs what they need."
    echo "0 passed, 0 failed"
    exit 0
}
command -v "${TILTYARD_CHROMIUM:-chromium}" >/dev/null || skip "Chromium is not installed"
command -v node >/dev/null || skip "Node.js is not installed"
[ -d node_modules/playwright-core ] || skip "their npm packages are not installed"

log=$(mktemp)
trap 'rm -f "$log"' EXIT
status=0
node --test --test-concurrency=1 --test-reporter=spec --test-reporter-destination=stdout \
    --test-reporter=tap --test-reporter-destination="$log" ./*.test.js | grep -v '^ℹ' || status=$?
awk '/^# pass / { passed = $3 } /^# (fail|cancelled) / { failed += $3 } END { print passed + 0 " passed, " failed + 0 " failed" }' "$log"
exit "$status"

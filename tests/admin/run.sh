#!/usr/bin/env bash
# The log's taps and a full disk are tested in C. The rest runs the real program, with the clients of tests/web.
set -euo pipefail
cd "$(dirname "$0")"
"$TILTYARD_BUILD_DIR/test_admin"

# They mostly wait, so the files run side by side.
run_file() {
    local report status=0
    report=$(PYTHONPATH=../web python3 -B -m unittest --verbose "$1" 2>&1) || status=$?
    grep -v ' \.\.\. ok$' <<<"$report"
    return "$status"
}
jobs=()
for file in test_*.py; do
    run_file "$file" &
    jobs+=($!)
done
status=0
for job in "${jobs[@]}"; do
    wait "$job" || status=1
done
exit "$status"

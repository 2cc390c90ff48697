#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests.
#
#   tests/run.sh [SUITE]...   a suite is a folder of tests/; the default is all of them
#
# TILTYARD_BUILD_DIR names the build folder, and TILTYARD_CMAKE_OPTIONS holds further options for CMake.
set -euo pipefail
# shellcheck source=deploy/prepare.sh
source "$(dirname "$0")/../deploy/prepare.sh"

export TILTYARD_BUILD_DIR=${TILTYARD_BUILD_DIR:-$TILTYARD_ROOT/build}
read -r -a options <<<"${TILTYARD_CMAKE_OPTIONS:-}"
need_packages libcriterion-dev clang python3
build_in "$TILTYARD_BUILD_DIR" -DTILTYARD_TESTS=ON "${options[@]}"
TILTYARD_BUILD_DIR=$(cd "$TILTYARD_BUILD_DIR" && pwd)

TMPDIR=$(mktemp -d)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT

cd "$TILTYARD_ROOT/tests"
suites=("$@")
if [ $# -eq 0 ]; then
    for folder in */; do
        if [ -x "$folder/run.sh" ] || compgen -G "$folder/test_*.c" >/dev/null; then
            suites+=("${folder%/}")
        fi
    done
fi

# A suite is a Criterion program made of its test_*.c files, unless it brings a run.sh of its own.
failed=()
for suite in "${suites[@]}"; do
    echo "== $suite"
    runner=$TILTYARD_BUILD_DIR/test_$suite
    [ ! -x "$suite/run.sh" ] || runner=$suite/run.sh
    "$runner" 2>&1 || failed+=("$suite")
done
if [ ${#failed[@]} -gt 0 ]; then
    echo "Failed suites: ${failed[*]}"
    exit 1
fi
echo "All suites passed."

#!/usr/bin/env bash
# The Criterion suites again, and the program that they start, under ASan and UBSan.
set -euo pipefail
mapfile -t suites < <(find tests -maxdepth 2 -name 'test_*.c' | cut -d/ -f2 | sort -u)
TILTYARD_BUILD_DIR=build-sanitize TILTYARD_CMAKE_OPTIONS="-DTILTYARD_SANITIZE=ON -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS=-O1" \
    tests/run.sh "${suites[@]}"

#!/usr/bin/env bash
# The log's taps are tested in C. The rest runs the real program, with the clients of tests/web.
set -euo pipefail
cd "$(dirname "$0")"
"$TILTYARD_BUILD_DIR/test_admin"
PYTHONPATH=../web python3 -B -m unittest discover --pattern 'test_*.py' --verbose 2>&1 | grep -v ' \.\.\. ok$'

#!/usr/bin/env bash
# The viewer's clock is tested in C. The rest runs the real server against a client that shares no code with it.
set -euo pipefail
cd "$(dirname "$0")"
"$TILTYARD_BUILD_DIR/test_web"
python3 -B -m unittest discover --pattern 'test_*.py' --verbose 2>&1 | grep -v ' \.\.\. ok$'

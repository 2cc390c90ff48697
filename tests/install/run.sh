#!/usr/bin/env bash
# `cmake --install` into a temporary prefix, and what a user then finds there.
set -euo pipefail
cd "$(dirname "$0")"
python3 -B -m unittest --verbose test_install 2>&1 | grep -v ' \.\.\. ok$'

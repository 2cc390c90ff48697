#!/usr/bin/env bash
# Every fuzz target, briefly and from a fixed seed, under ASan and UBSan.
set -euo pipefail
tests/fuzz/fuzz.sh brief

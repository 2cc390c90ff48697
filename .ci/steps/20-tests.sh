#!/usr/bin/env bash
# The README's test command. Earlier steps install the optional tools, so that no test is skipped for them.
set -euo pipefail
tests/run.sh

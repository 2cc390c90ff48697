#!/usr/bin/env bash
# Runs `tiltyard bench sim` with the untuned simulation as its baseline.
#
#   tests/bench/sim.sh [--json] [--battles RUNS]
set -euo pipefail
# shellcheck source=tests/bench/sim_untuned.sh
source "$(dirname "$0")/sim_untuned.sh"
need_packages valgrind
exec "$tuned/tiltyard" bench sim --baseline "$untuned/tiltyard" "$@"

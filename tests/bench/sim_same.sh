#!/usr/bin/env bash
# Fights the battles of tests/sim/corpus.h with this simulation and with the untuned one, and compares their state
# hashes, stock sums and deltas.
#
#   tests/bench/sim_same.sh [BATTLES [FIRST]]
set -euo pipefail
# shellcheck source=tests/bench/sim_untuned.sh
source "$(dirname "$0")/sim_untuned.sh"
need_packages libcriterion-dev
battles=${1:-1000} first=${2:-0} most_ticks=20000
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# fight NAME SOURCE_DIR BUILD_DIR: the corpus is this tree's, and all that it calls is the other's.
fight() {
    cc -O2 -D_GNU_SOURCE -DTEST_SOURCE_DIR='"."' -I"$2" -I"$TILTYARD_ROOT" -o "$work/$1" \
        "$TILTYARD_ROOT"/tests/{bench/sim_corpus,sim/corpus}.c "$2"/tests/support/{battles,support}.c \
        "$2"/protocol/{stream,events,field}.c "$3/sim/libtiltyard_sim.a" -lxxhash -lcriterion
    "$work/$1" "$first" "$battles" "$most_ticks" >"$work/$1.out"
}

fight untuned "$untuned_source" "$untuned" &
reference=$!
fight tuned "$TILTYARD_ROOT" "$tuned"
wait "$reference"
diff "$work/untuned.out" "$work/tuned.out"
awk '{ticks += $3} END {printf "The same in %d battles of %d ticks in all.\n", NR, ticks}' "$work/tuned.out"

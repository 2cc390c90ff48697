#!/usr/bin/env bash
# Sourced by sim.sh and sim_same.sh. Builds this tree in $tuned, and the last commit before the simulation was
# tuned in $untuned, which it takes from git.
# shellcheck source=deploy/prepare.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../deploy/prepare.sh"

untuned_commit=e3c0e94
tuned=${TILTYARD_BUILD_DIR:-$TILTYARD_ROOT/build}
untuned_source=$tuned/untuned
untuned=$untuned_source/build

build_in "$tuned"
if [ ! -f "$untuned_source/CMakeLists.txt" ]; then
    mkdir -p "$untuned_source"
    git -C "$TILTYARD_ROOT" archive "$untuned_commit" | tar -x -C "$untuned_source"
fi
TILTYARD_ROOT=$untuned_source build_in "$untuned"

#!/usr/bin/env bash
# Installs what is missing, builds, and serves. Arguments go to `tiltyard serve`, but for one:
#
#   --kit   also build the players' Windows files, which the web page then offers
set -euo pipefail
# shellcheck source=deploy/prepare.sh
source "$(dirname "$0")/prepare.sh"

build=${TILTYARD_BUILD_DIR:-$TILTYARD_ROOT/build}
options=()
arguments=()
for argument in "$@"; do
    if [ "$argument" = --kit ]; then
        need_packages "${KIT_PACKAGES[@]}"
        options=(-DTILTYARD_KIT=ON)
    else
        arguments+=("$argument")
    fi
done
build_in "$build" "${options[@]}"
exec "$build/tiltyard" serve "${arguments[@]}"

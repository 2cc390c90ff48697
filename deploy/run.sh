#!/usr/bin/env bash
# Installs what is missing, builds, and serves. Arguments go to `tiltyard serve`.
set -euo pipefail
# shellcheck source=deploy/prepare.sh
source "$(dirname "$0")/prepare.sh"

build=${TILTYARD_BUILD_DIR:-$TILTYARD_ROOT/build}
build_in "$build"
exec "$build/tiltyard" serve "$@"

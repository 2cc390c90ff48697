#!/usr/bin/env bash
# Two Windows programs find the server through Wine's own DirectPlay, and go through the lobby into a battle.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/wine/wine.sh
source "$here/wine.sh"

skip() {
    echo "SKIPPED wine: $1"
    exit 0
}
if [ ! -e "$WINE_INSTALLED" ] || ! command -v i686-w64-mingw32-gcc >/dev/null; then
    skip "Wine 10 or MinGW is not installed; .ci/steps/10-wine.sh installs both"
fi
if [ "$(id -u)" -ne 0 ] || ! unshare --net --mount --pid --fork true 2>/dev/null; then
    skip "it takes root, and the right to make a network namespace"
fi
with_wine "$here/join.sh" "$here/guest.c" "${TILTYARD_BUILD_DIR:-$here/../../build}/tiltyard"

#!/usr/bin/env bash
# Wine 10 and MinGW, for the tests that run Windows programs. Needs root, about 2 minutes and 2 GB.
# TILTYARD_WINE_ROOT names the folder that Wine goes in.
set -euo pipefail
# shellcheck source=deploy/prepare.sh
source deploy/prepare.sh
# shellcheck source=tests/wine/wine.sh
source tests/wine/wine.sh

if [ "$(id -u)" -ne 0 ] || [ "$(uname -m)" != x86_64 ]; then
    echo "Wine is not installed, because that takes root on an x86-64 machine. Its tests will be skipped."
    exit 0
fi
need_packages gcc-mingw-w64-i686-win32 debootstrap debian-archive-keyring iproute2
[ ! -e "$WINE_INSTALLED" ] || exit 0

# The Debian mirror that apt already uses.
apt-get update -qq
# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
mkdir -p "$WINE_ROOT"
echo "Installing Wine in $WINE_ROOT"
{
    debootstrap --arch=i386 --variant=minbase trixie "$WINE_ROOT" "$mirror" &&
        chroot "$WINE_ROOT" apt-get update &&
        DEBIAN_FRONTEND=noninteractive chroot "$WINE_ROOT" apt-get install -y --no-install-recommends wine wine32 &&
        chroot "$WINE_ROOT" apt-get clean &&
        with_wine /dev/stdin <<<'in_wine wine wineboot -i && in_wine wineserver -w'
} >"$WINE_ROOT.log" 2>&1 || {
    tail -n 30 "$WINE_ROOT.log"
    exit 1
}
touch "$WINE_INSTALLED"

#!/usr/bin/env bash
# promtool, with which the admin suite checks /metrics and the example alerts. Debian's package is unpacked and not
# installed, because installing it starts a public Prometheus server.
set -euo pipefail
if command -v promtool >/dev/null || [ -x build-promtool/usr/bin/promtool ]; then
    exit 0
fi
if ! command -v apt-get >/dev/null; then
    echo "[SKIP] promtool is not installed, and this is not a Debian system."
    exit 0
fi
mkdir -p build-promtool
cd build-promtool
apt-get download -qq prometheus || { apt-get update -qq && apt-get download -qq prometheus; }
dpkg-deb --fsys-tarfile prometheus_*.deb | tar -x ./usr/bin/promtool
rm prometheus_*.deb

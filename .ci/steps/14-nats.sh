#!/usr/bin/env bash
# nats-server, for the cluster suite, which starts its own on loopback.
set -euo pipefail
# shellcheck source=deploy/prepare.sh
source deploy/prepare.sh
[ ! -x /usr/sbin/nats-server ] || exit 0

# The package would start a service that anyone can reach, so that is masked before it exists.
mask=/etc/systemd/system/nats-server.service
if [ -d /run/systemd/system ] && [ ! -e "$mask" ]; then
    as_root=()
    [ "$(id -u)" -eq 0 ] || as_root=(sudo)
    "${as_root[@]}" systemctl mask nats-server.service
fi
need_packages nats-server

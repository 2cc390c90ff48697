#!/usr/bin/env bash
# nftables and ps, for the homes in tests/windows, and ip, for the networks of tests/discover.
set -euo pipefail
# shellcheck source=deploy/prepare.sh
source deploy/prepare.sh
need_packages procps nftables iproute2

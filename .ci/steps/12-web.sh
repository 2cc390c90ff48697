#!/usr/bin/env bash
# What the web suite needs for its tests of TLS, of a real reverse proxy, and of the manual's bot.
set -euo pipefail
# shellcheck source=deploy/prepare.sh
source deploy/prepare.sh
# nginx is left out, because installing it starts a public web server.
need_packages openssl python3-websockets haproxy

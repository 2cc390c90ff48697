#!/usr/bin/env bash
# Makes docs/battle.png from a real siege between two bots.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tests/browser/tools.sh
source tests/browser/tools.sh
need_browser
need_packages pngquant
build_in "${TILTYARD_BUILD_DIR:-build}"

node tests/browser/screenshots.js --battle docs/battle.png
pngquant --force --strip --speed 1 --output docs/battle.png docs/battle.png

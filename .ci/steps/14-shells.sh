#!/usr/bin/env bash
# The shells whose completion the install suite tries, and what it renders the man page with.
set -euo pipefail
# shellcheck source=deploy/prepare.sh
source deploy/prepare.sh
need_packages zsh fish groff-base

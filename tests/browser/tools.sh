# shellcheck shell=bash
# Installs the tools of the page's checks. Source this file from the top folder.

# shellcheck source=deploy/prepare.sh
source deploy/prepare.sh

# Node.js, unless there is one, and the locked npm packages, unless they are up to date.
need_node_tools() {
    command -v npm >/dev/null || need_packages nodejs npm
    [ tests/browser/node_modules/.package-lock.json -nt tests/browser/package-lock.json ] ||
        (cd tests/browser && npm ci --no-audit --no-fund --ignore-scripts)
}

need_browser() {
    [ -n "${TILTYARD_CHROMIUM:-}" ] || need_packages chromium fonts-dejavu-core
    need_node_tools
}

need_firefox() {
    need_packages firefox-esr fonts-dejavu-core
    need_node_tools
}

#!/usr/bin/env bash
# ESLint on all JavaScript, Prettier on the pages and their tests, and the pages' JSDoc types.
set -euo pipefail
# shellcheck source=tests/browser/tools.sh
source tests/browser/tools.sh
need_packages git
need_node_tools

PATH=$PWD/tests/browser/node_modules/.bin:$PATH
git ls-files -z '*.js' '*.mjs' | xargs -0 eslint --config tests/browser/eslint.config.js --max-warnings 0
prettier --config tests/browser/.prettierrc.json --log-level warn --check server/{web,admin}/page/*.{js,css} tests/browser/*.js
tsc --project tests/browser --checkJs

#!/usr/bin/env bash
# Installs what is missing, builds, and runs the gate. Arguments go to CMake. CUGATE_BUILD_DIR replaces ./build.
set -euo pipefail
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

is_strict() {
  local asked=${CUGATE_STRICT:-${CI:-0}}
  [[ ! ${asked,,} =~ ^(0|false|off|no)$ ]]
}

draw_report() {
  command -v cugate-report >/dev/null || pip_install --editable tools/report || return
  cugate-report "$build/cugate-summary/verdicts.json" -o "$build/cugate-summary/report.html" >/dev/null
}

configure "$@"
need_binary_tools || echo "They could not be installed, so the kernel checks will skip."
cmake --build "$build" --target cugate_gate
is_strict || "$build/bin/cugate" record --test-dir "$build" --local

status=0
ci/gate.sh "$build" || status=$?

echo
if draw_report &>"$build/cugate-report.log"; then
  echo "Report: $build/cugate-summary/report.html"
else
  echo "No report was drawn, which does not affect the gate; $build/cugate-report.log says why."
fi
exit "$status"

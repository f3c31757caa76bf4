#!/usr/bin/env bash
# Adds the gate's last results to a folder of earlier nights, and shows the steps in all of them. It needs no GPU.
set -euo pipefail
usage="usage: keep.sh <cugate> <build> <folder of nights> [history options]"
tool=${1:?$usage} build=${2:?$usage} nights=${3:?$usage}
summary=$build/cugate-summary
mkdir -p "$summary"

# A history keeps one value for each measurement, and none of its samples.
"$tool" history "$summary/verdicts.json" --json "$nights/$(date --utc +%FT%H%M%S.%N).json" >/dev/null ||
  echo "This night has no results to keep."
"$tool" history "$nights" --json "$summary/history.json" "${@:4}" | tee "$summary/history.txt"

if [[ -n ${GITHUB_STEP_SUMMARY:-} ]]; then
  printf '\n## Steps in the nightly results\n\n' >>"$GITHUB_STEP_SUMMARY"
  tail --lines 200 "$summary/history.txt" | sed 's/^/    /' >>"$GITHUB_STEP_SUMMARY"
fi

#!/usr/bin/env bash
# Judges the results of all shards as one run, which fails if a baseline has no result. It needs no GPU.
set -euo pipefail
usage="usage: merge.sh <cugate> <baselines> <folder for the summary> <results>..."
tool=${1:?$usage} baselines=${2:?$usage} summary=${3:?$usage}

rm -f "$summary"/{verdicts.json,summary.md,junit.xml}
status=0
"$tool" check "${@:4}" --baselines "$baselines" --complete --json "$summary/verdicts.json" \
  --markdown "$summary/summary.md" --junit "$summary/junit.xml" || status=$?

if [[ -n ${GITHUB_STEP_SUMMARY:-} && -f $summary/summary.md ]]; then
  cat "$summary/summary.md" >>"$GITHUB_STEP_SUMMARY"
fi
exit "$status"

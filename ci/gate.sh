#!/usr/bin/env bash
# Runs the gate of any build tree that uses cugate, and shows its summary. Exits with 0 or 1.
set -euo pipefail
build=${1:?usage: gate.sh <build> [ctest options]}
summary=$build/cugate-summary

rm -rf "$summary"
status=0
ctest --test-dir "$build" --label-regex perf --no-tests=error --output-on-failure "${@:2}" || status=1

if [[ ! -f $summary/summary.txt ]]; then
  echo "The gate fails: it did not get as far as a summary."
  exit 1
fi
echo
cat "$summary/summary.txt"
if [[ -n ${GITHUB_STEP_SUMMARY:-} ]]; then
  cat "$summary/summary.md" >>"$GITHUB_STEP_SUMMARY"
  cat "$summary/annotations.txt"
fi
exit "$status"

#!/usr/bin/env bash
# Records baselines, and leaves what changed in <build>/baselines.patch for a person to `git apply`.
# Run it inside the repository.
set -euo pipefail
usage="usage: refresh.sh <cugate> <build> <baselines> [record options]"
tool=${1:?$usage} build=${2:?$usage} baselines=${3:?$usage}
patch=$build/baselines.patch

rm -f "$patch"
status=0
"$tool" record --test-dir "$build" "${@:4}" || status=$?

# An index of its own, which takes in new files and leaves the user's as it was.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export GIT_INDEX_FILE=$scratch/index GIT_LITERAL_PATHSPECS=1
git read-tree HEAD
git add --all -- "$baselines"
git diff-index --cached --patch HEAD >"$patch"
git diff-index --cached --stat HEAD
exit "$status"

#!/usr/bin/env bash
# Prints true if a GPU should time this checkout against <revision>, and false if nothing that runs has changed. The
# reason goes to the standard error. Run it inside the repository, after the kernel checks.
set -euo pipefail
usage="usage: needs_gpu.sh <build> <revision>"
verdicts=${1:?$usage}/cugate-summary/verdicts.json
revision=$(git rev-parse --verify --end-of-options "${2:?$usage}^{commit}")

answer() {
  echo "$2" >&2
  echo "$1"
  exit
}

without_comments() { "${CXX:-c++}" -x c++ -fpreprocessed -dD -E -P -w -; }

same_but_for_comments() {
  local before now
  [[ -f $1 ]] && before=$(git show "$revision:$1" 2>/dev/null | without_comments) && now=$(without_comments <"$1") &&
    [[ $before == "$now" ]]
}

grep -qs '"machine_code_changed": *false' "$verdicts" || answer true "Machine code changed, or was not compared."

cd "$(git rev-parse --show-toplevel)"
# Any other file may be host code, a flag or a baseline. A .cu file holds launches as well as kernels.
git diff --name-only --no-renames -z "$revision" -- | {
  while IFS= read -r -d '' file; do
    case $file in
      *.md | *.rst) continue ;;
      *.c | *.cc | *.cpp | *.cxx | *.cu | *.h | *.hpp | *.cuh | *.inl) same_but_for_comments "$file" && continue ;;
    esac
    cat >/dev/null # lets git finish
    answer true "Host code may have changed in ${file@Q}."
  done
  answer false "No machine code and no host code changed."
}

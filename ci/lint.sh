#!/usr/bin/env bash
# Runs every linter, or those named: format, python, shell, workflows, warnings, tidy. CUGATE_BUILD_DIR replaces ./build.
set -euo pipefail
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

# each <pathspec>... -- <command>... runs the command on the repository's files that match.
each() {
  local patterns=()
  while [[ $1 != -- ]]; do
    patterns+=("$1")
    shift
  done
  git ls-files -z --cached --others --exclude-standard "${patterns[@]}" | xargs -0 "${@:2}"
}

lint_format() {
  need clang-format-14
  each '*.cpp' '*.hpp' '*.cu' '*.cuh' -- clang-format-14 --dry-run --Werror
}

lint_python() {
  pip_install --requirement ci/requirements.txt --requirement ci/lint-requirements.txt
  ruff check
  ruff format --check
  each 'python/*.py' 'python/*.pyi' 'tools/*.py' 'perf_tests/*.py' ':!tools/*/tests/*' ':!tools/benchmarks/pytest_gate/*layers.py' \
    ':!tools/*/test_*.py' -- mypy --strict --follow-imports=silent --cache-dir "$build/mypy"
}

lint_shell() {
  need shellcheck=shellcheck
  each '*.sh' .ci/run -- shellcheck --external-sources
}

lint_workflows() {
  need shellcheck=shellcheck
  PATH=$PATH:$build/actionlint/bin
  # Debian has no package of it.
  command -v actionlint >/dev/null || micromamba create --quiet --yes --prefix "$build/actionlint" -c conda-forge actionlint
  actionlint -config-file ci/actionlint.yaml ci/github/*.yml
}

lint_warnings() {
  configure -DCUGATE_WERROR=ON >/dev/null
  cmake --build "$build"
}

lint_tidy() {
  need clang-tidy-14
  pip_install nanobind
  need_python_headers
  configure "${with_python[@]}" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON >/dev/null
  # A .cxx file includes a folder's sources. Other files that CMake generates have a hyphen in their names.
  run-clang-tidy-14 -quiet -p "$build" '^(?!.*/nanobind/).*/\w+\.c(pp|xx)$' 2>&1 | sed -E '/^clang-tidy|warnings? generated\.$/d'
}

linters=("$@")
((${#linters[@]} > 0)) || linters=(format python shell workflows warnings tidy)
for linter in "${linters[@]}"; do
  echo "lint: $linter"
  "lint_$linter"
done

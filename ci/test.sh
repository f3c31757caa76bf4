#!/usr/bin/env bash
# Installs what is missing, builds, and runs cugate's own tests. Those that need a GPU skip where there is none.
# Arguments go to CMake. CUGATE_BUILD_DIR replaces ./build.
set -euo pipefail
# shellcheck source=ci/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

need ccache=ccache googletest libbenchmark-dev locales
# Ubuntu has Chromium only as a snap. Without a browser the report's browser tests skip, unless CI is set.
if grep -qs '^ID=debian' /etc/os-release; then need chromedriver=chromium-driver; fi
# The packaging tests compile cugate again. As variables, these leave the settings of an existing tree alone.
export CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER:-ccache}
export CMAKE_CUDA_COMPILER_LAUNCHER=${CMAKE_CUDA_COMPILER_LAUNCHER:-ccache}
pip_install --requirement ci/requirements.txt
need_python_headers
set -- "${with_python[@]}" "$@"
if nvidia-smi -L &>/dev/null; then
  configure "$@"
else # the GPU's tests will skip, so compiling them for one architecture is enough
  CUDAARCHS=${CUDAARCHS:-75} configure "$@"
fi
need_binary_tools
cmake --build "$build"
ctest --test-dir "$build" --label-exclude perf --parallel "$(nproc)" --no-tests=error --output-on-failure

#!/usr/bin/env bash
# Builds, measures, and rewrites the baselines that changed. CUGATE_BUILD_DIR replaces ./build.
# Arguments go to cugate record:
#
#     tools/update_baselines.sh -R Sort --reason "onesweep for small keys"
set -euo pipefail
# shellcheck source=ci/common.sh
source "$(dirname "$0")/../ci/common.sh"

# shellcheck disable=SC2119  # the arguments are not for CMake
configure
need_binary_tools || echo "They could not be installed, so no kernel is recorded."
cmake --build "$build" --target cugate_gate
exec "$build/bin/cugate" record --test-dir "$build" "$@"

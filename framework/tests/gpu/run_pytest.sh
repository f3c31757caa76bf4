#!/usr/bin/env bash
# usage: run_pytest.sh SUBJECT TOOL [pytest arguments]. Exits 77 where there is no GPU.
set -euo pipefail
export CUGATE_SUBJECT=$1 CUGATE_TOOL=$2
shift 2
"$(dirname "$CUGATE_SUBJECT")/gpu_tests" --gtest_filter=Buffers.AreConstant
exec python3 -B -m pytest -q -p no:cacheprovider "$(dirname "$0")/test_gate_on_gpu.py" "$@"

#!/usr/bin/env bash
# Runs one of <count> shares of the perf tests, which cost about the same. merge.sh judges the shards together.
set -euo pipefail
usage="usage: shard.sh <build> <number, from 1> <count> [ctest options]"
build=${1:?$usage} number=${2:?$usage} count=${3:?$usage}

CUGATE_SHARD=$number/$count exec "$(dirname "$0")/gate.sh" "$build" "${@:4}"

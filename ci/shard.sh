#!/usr/bin/env bash
# Runs every <count>th perf test, from the <number>th on. merge.sh judges the shards together.
set -euo pipefail
usage="usage: shard.sh <build> <number, from 1> <count> [ctest options]"
build=${1:?$usage} number=${2:?$usage} count=${3:?$usage}

exec "$(dirname "$0")/gate.sh" "$build" -I "$number,,$count" "${@:4}"

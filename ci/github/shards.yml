# The gate, split over several runners. Make the job "merge" the required check.
# Copy it to .github/workflows/, and ci/gate.sh, shard.sh and merge.sh to ci/. Set runs-on to your GPU runner.
name: perf gate in shards

on:
  pull_request:
  merge_group:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  # With FetchContent: build/_deps/cugate-build/bin/cugate. With an installed package: <prefix>/bin/cugate.
  TOOL: build/bin/cugate

jobs:
  shard:
    runs-on: [self-hosted, gpu]
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        number: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build
        run: |
          cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DCUGATE_CUDA=ON
          cmake --build build --parallel "$(nproc)"
      - name: Gate
        run: ci/shard.sh build "$NUMBER" "$COUNT"
        env:
          NUMBER: ${{ matrix.number }}
          COUNT: ${{ strategy.job-total }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.number }}
          path: build/cugate-results
          overwrite: true
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && matrix.number == 1 }}
        with:
          name: tool
          path: ${{ env.TOOL }}
          overwrite: true

  merge:
    needs: shard
    if: ${{ always() }}  # a required check that is skipped counts as passed
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 2
      - uses: actions/download-artifact@v4
        with:
          path: downloads
      - name: Judge all results
        run: |
          chmod +x downloads/tool/cugate
          ci/merge.sh downloads/tool/cugate baselines summary downloads/results-*
        env:
          CUGATE_AGAINST: HEAD^1
      - name: Every shard passed
        run: test "$SHARDS" = success
        env:
          SHARDS: ${{ needs.shard.result }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: summary
          path: summary
          overwrite: true

# Fails a pull request that makes the code slower. It needs no secret and writes nothing, so it works for forks.
# Copy it to .github/workflows/, and ci/gate.sh to ci/. Set runs-on to your GPU runner.
name: perf gate

on:
  pull_request:
  merge_group:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: [self-hosted, gpu]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 2
      - name: Build
        run: |
          cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DCUGATE_CUDA=ON
          cmake --build build --parallel "$(nproc)"
      - name: Gate
        run: ci/gate.sh build
        env:
          CUGATE_AGAINST: HEAD^1  # the target branch, since a pull request is checked out as a merge into it
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: cugate
          path: |
            build/cugate-results
            build/cugate-summary
          overwrite: true

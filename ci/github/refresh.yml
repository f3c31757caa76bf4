# Records baselines on request, and offers the change as a patch. A person applies it: CI pushes nothing.
# Copy it to .github/workflows/, and ci/refresh.sh to ci/. Set runs-on to your GPU runner.
name: perf baselines

on:
  workflow_dispatch:
    inputs:
      reason:
        description: Why the baselines move
        required: true
      tests:
        description: A regular expression for the tests; empty for all
        required: false

permissions:
  contents: read

env:
  # With FetchContent: build/_deps/cugate-build/bin/cugate. With an installed package: <prefix>/bin/cugate.
  TOOL: build/bin/cugate

jobs:
  refresh:
    runs-on: [self-hosted, gpu]
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build
        run: |
          cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DCUGATE_CUDA=ON
          cmake --build build --parallel "$(nproc)"
      - name: Record
        run: ci/refresh.sh "$TOOL" build baselines --reason "$REASON" -R "$TESTS"
        env:
          REASON: ${{ inputs.reason }}
          TESTS: ${{ inputs.tests }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: cugate-baselines
          path: build/baselines.patch
          overwrite: true

# Gates the default branch each night, which catches a new driver or a tired runner, and audits the baselines.
# Copy it to .github/workflows/, and ci/gate.sh to ci/. Set runs-on to your GPU runner.
name: perf nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  # With FetchContent: build/_deps/cugate-build/bin/cugate. With an installed package: <prefix>/bin/cugate.
  TOOL: build/bin/cugate

jobs:
  nightly:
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
      - name: Gate
        run: ci/gate.sh build
      - name: Audit
        if: ${{ !cancelled() }}
        run: '"$TOOL" audit --test-dir build'
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: cugate
          path: |
            build/cugate-results
            build/cugate-summary
          retention-days: 90
          overwrite: true

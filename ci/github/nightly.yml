# Gates the default branch each night, audits the baselines, and looks for steps in the results of all nights.
# Copy it to .github/workflows/, and ci/gate.sh and keep.sh to ci/. Set env, and runs-on to your GPU runner.
name: perf nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read
  actions: read  # to download the earlier nights

concurrency: perf-nightly  # each run carries on from the one before

env:
  # SET THESE TWO to where you get cugate: a git URL, and a tag or a whole commit hash.
  # If your build brings cugate along, with FetchContent or add_subdirectory, set both to "".
  TOOL_REPOSITORY: SET-ME
  TOOL_REVISION: SET-ME
  # With FetchContent: build/_deps/cugate-build/bin/cugate. With add_subdirectory(<dir>): build/<dir>/bin/cugate.
  TOOL: build/cugate-prefix/bin/cugate

jobs:
  nightly:
    runs-on: [self-hosted, gpu]
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          submodules: recursive
          fetch-depth: 0  # git orders the nights
      - name: Install the packages that cugate is built with  # on Debian or Ubuntu, if any is missing
        run: |
          set -- libgtest-dev libboost-dev nlohmann-json3-dev libcli11-dev libfmt-dev
          dpkg --status "$@" >/dev/null 2>&1 || { sudo apt-get update && sudo apt-get install --yes "$@"; }
      - name: Install cugate
        if: ${{ env.TOOL_REPOSITORY != '' }}
        run: |
          git init --quiet "$RUNNER_TEMP/cugate"
          cd "$RUNNER_TEMP/cugate"
          git fetch --depth 1 "$TOOL_REPOSITORY" "$TOOL_REVISION"
          git checkout --quiet FETCH_HEAD
          cmake -S . -B build -DCUGATE_CUDA=ON -DCUGATE_BUILD_TESTS=OFF
          cmake --build build --parallel "$(nproc)"
          cmake --install build --prefix "$GITHUB_WORKSPACE/build/cugate-prefix"
      - name: Build
        run: |
          export CMAKE_PREFIX_PATH="$PWD/build/cugate-prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
          cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DCUGATE_CUDA=ON
          cmake --build build --parallel "$(nproc)"
      - name: Gate
        run: ci/gate.sh build
      - name: Audit
        if: ${{ !cancelled() }}
        run: '"$TOOL" audit --test-dir build'
      - name: Find the earlier nights
        id: earlier
        if: ${{ !cancelled() }}
        uses: actions/github-script@v8
        with:
          result-encoding: string
          # A fork's pull request can upload an artifact of any name.
          script: |
            const all = await github.paginate(github.rest.actions.listArtifactsForRepo, {...context.repo, name: "cugate-nights"});
            const ours = all.filter(({expired, workflow_run: run}) =>
              !expired && run.head_repository_id === run.repository_id && run.head_branch === process.env.GITHUB_REF_NAME);
            ours.sort((a, b) => b.created_at.localeCompare(a.created_at));
            return ours[0]?.workflow_run.id ?? "";
      - name: Download them
        id: download
        if: ${{ !cancelled() && steps.earlier.outputs.result != '' }}
        uses: actions/download-artifact@v7
        with:
          name: cugate-nights
          path: build/cugate-nights
          run-id: ${{ steps.earlier.outputs.result }}
          github-token: ${{ github.token }}
      - name: Look for steps
        id: history
        # Without the earlier nights, this one would take their place.
        if: ${{ !cancelled() && steps.earlier.outcome == 'success' && steps.download.outcome != 'failure' }}
        run: ci/keep.sh "$TOOL" build build/cugate-nights
      - name: Keep all nights
        if: ${{ !cancelled() && steps.history.outcome != 'skipped' }}
        uses: actions/upload-artifact@v6
        with:
          name: cugate-nights
          path: build/cugate-nights
          retention-days: 90
          overwrite: true
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: cugate
          path: |
            build/cugate-results
            build/cugate-summary
          retention-days: 90
          overwrite: true

<?xml version="1.0" encoding="utf-8"?>
<testsuites>
  <testsuite name="cugate" tests="9" failures="1" errors="1" skipped="5">
    <testcase classname="Copy" name="Copy.Pinned/cold">
      <skipped message="regressed: 30% slower, against a tolerance of 2%">Copy.Pinned/cold regressed on NVIDIA H100 80GB HBM3
  baseline  100.0 us   10 runs on 1 GPU
  now       130.0 us   10 runs, +30.0% [+29.9%, +30.1%], tolerance 2%
  advisory  hosts differ
  accept    cugate accept results.json --baselines baselines --only &apos;^Copy\.Pinned/cold$&apos; --id 1a1a5917 --reason &quot;...&quot;</skipped>
    </testcase>
    <testcase classname="Scan" name="Scan.Close/cold">
      <skipped message="inconclusive: too noisy to tell: the change lies between +1.9% and +2.1%, and the tolerance is 2%">Scan.Close/cold is inconclusive on NVIDIA H100 80GB HBM3
  baseline  100.0 us   10 runs on 1 GPU
  now       102.0 us   10 runs, +2.0% [+1.9%, +2.1%], tolerance 2%
  why       too noisy to tell: the change lies between +1.9% and +2.1%, and the tolerance is 2%</skipped>
    </testcase>
    <testcase classname="Scan" name="Scan.Crash/cold">
      <error message="illegal address">Scan.Crash/cold has an error on NVIDIA H100 80GB HBM3
  why       illegal address</error>
    </testcase>
    <testcase classname="Scan" name="Scan.Faster/cold">
      <system-out>improved        Scan.Faster/cold  80.00 us  -20.0% [-20.1%, -19.9%]  20% faster</system-out>
    </testcase>
    <testcase classname="Scan" name="Scan.Huge/cold">
      <skipped message="skipped: needs 100 GB">Scan.Huge/cold was skipped on NVIDIA H100 80GB HBM3
  why       needs 100 GB</skipped>
    </testcase>
    <testcase classname="Scan" name="Scan.New/cold">
      <skipped message="no_baseline: no baseline for NVIDIA H100 80GB HBM3">Scan.New/cold has no baseline on NVIDIA H100 80GB HBM3
  now       7.000 us   10 runs
  rate      1.000 TB/s (50% of peak)
  accept    cugate accept results.json --baselines baselines --only &apos;^Scan\.New/cold$&apos; --id 16fe56c5 --reason &quot;...&quot;</skipped>
    </testcase>
    <testcase classname="Scan" name="Scan.Same/cold">
      <system-out>pass            Scan.Same/cold  100.5 us  +0.50% [+0.42%, +0.58%]  within 2%; a slowdown of 2.2% would have been caught</system-out>
    </testcase>
    <testcase classname="Scan" name="Scan.Timer/cold">
      <skipped message="not_comparable: differs from its baseline: method events -&gt; cupti">Scan.Timer/cold is not comparable on NVIDIA H100 80GB HBM3
  now       100.0 us   10 runs
  why       differs from its baseline: method events -&gt; cupti
  accept    cugate accept results.json --baselines baselines --only &apos;^Scan\.Timer/cold$&apos; --id afda6ff8 --reason &quot;...&quot;</skipped>
    </testcase>
    <testcase classname="Sort" name="Sort.Keys/cold">
      <failure message="8.5% slower, against a tolerance of 2%">perf/sort.cu:12: Sort.Keys/cold regressed on NVIDIA H100 80GB HBM3
  baseline  158.0 us   10 runs on 1 GPU, recorded at 3f2a91c
  now       171.4 us   10 runs, +8.5% [+8.4%, +8.6%], tolerance 2%
  where     idle gaps: 78.00 us -&gt; 91.40 us, all of the change
  why       cause not found; there are no hardware counts to tell more
  changed   onesweep: registers 40 -&gt; 64, local memory 0 -&gt; 96 B
  changed   driver 570 -&gt; 580
  rerun     ctest -R Sort
  accept    cugate accept results.json --baselines baselines --only &apos;^Sort\.Keys/cold$&apos; --id 8489aa80 --reason &quot;...&quot;</failure>
    </testcase>
  </testsuite>
</testsuites>

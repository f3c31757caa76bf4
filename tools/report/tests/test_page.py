import pytest

from .conftest import Render
from .documents import (
    Json,
    every_feature,
    history,
    kernel,
    measurement,
    result_file,
    run,
    series,
    step,
    unmeasured,
    verdicts,
)
from .markup import Page


@pytest.mark.parametrize(
    ("document", "answer"),
    [
        (verdicts(measurement("A")), "The gate holds 1 pass"),
        (verdicts(measurement("A"), measurement("B", "regressed", 9)), "The gate fails 1 regressed 1 pass"),
        (verdicts(unmeasured("A", "skipped", "no GPU")), "Nothing was compared 1 skipped"),
        (verdicts(), "Nothing was compared"),
        (verdicts(holds=False, strict=True, problems=["none ran"]), "strict mode Problems that fail the gate none ran"),
        (verdicts(measurement("A", "regressed", 9, gating=False, fails=False)), "The gate holds 1 advisory"),
        (verdicts(measurement("A"), baseline_changes=["2% -> 9%"]), "Differs from the target branch 2% -> 9%"),
        # The numbers say "regressed", and the engine says otherwise.
        (verdicts(measurement("A", "pass", 80)), "The gate holds 1 pass"),
    ],
)
def test_the_answer_is_the_engines(document: Json, answer: str, render: Render) -> None:
    assert answer in Page(render(document)).text.partition("Every change")[0]


def test_single_results_do_not_claim_that_the_gate_holds(render: Render) -> None:
    page = Page(render(result_file(measurement("A"))))
    assert "No measurement fails" in page.text
    assert "The gate holds" not in page.text


def test_a_test_is_one_culprit_led_by_its_worst_measurement(render: Render) -> None:
    results = [
        measurement("Fine", rank=3),
        measurement("Faster", "improved", -30, rank=2),
        measurement("Sort", "regressed", 6, rank=1),
        measurement("Sort", "regressed", 20, rank=0, series="merge", differences=["merge_kernel: registers 40 -> 64"]),
    ]
    answer = Page(render(verdicts(*results))).text.partition("Every change")[0]
    assert "Sort/cold/merge moved by 20% regressed fails the gate 100.0 us → 120.0 us" in answer
    assert "Changed merge_kernel: registers 40 -> 64 Also cold +6.0%" in answer
    assert answer.index("Sort/cold/merge") < answer.index("Faster/cold")
    assert "Fine" not in answer


@pytest.mark.parametrize(("ranks", "first"), [((1, 0), "Calm"), ((0, 1), "Noisy"), ((None, None), "Noisy")])
def test_rows_follow_the_engines_rank_or_else_the_input(ranks: tuple[int, int], first: str, render: Render) -> None:
    noisy = measurement("Noisy", "inconclusive", 45, gating=False, rank=ranks[0])
    text = Page(render(verdicts(noisy, measurement("Calm", rank=ranks[1])))).text
    assert min(["Calm", "Noisy"], key=text.index) == first


def test_tests_beyond_the_cards_are_named_on_the_first_screen(render: Render) -> None:
    results = [measurement(f"T{index}", "regressed", 9) for index in range(17)]
    answer = Page(render(verdicts(*results), None, "--charts", 0)).text.partition("Every change")[0]
    assert "Also failed or moved: T3, T4," in answer
    assert "T14, and 2 more tests." in answer


def test_charts_go_to_failures_first_and_the_page_says_how_to_get_the_rest(render: Render) -> None:
    results = [measurement(test, axes={"n": n}) for test in ("A", "B") for n in (1, 2)]
    document = verdicts(*results, measurement("B", "regressed", 9, axes={"n": 3}))
    text = Page(render(document, None, "--charts", 1)).text
    assert "The 1 most important of 5 measurements have charts. To draw all, run cugate-report with --charts 5" in text
    assert "Sweeps These are the first 1 of 2. To draw all, run cugate-report with --charts 5. B Time by n" in text
    assert text.rindex("Its charts are left out") < text.rindex("B/n=3/cold") < text.index("Samples in order")
    whole = Page(render(document, None, "--charts", 5)).text
    assert (whole.count("Samples in order"), whole.count("Time by n"), "--charts" in whole) == (5, 2, False)


def test_causes_and_further_quantities_are_on_the_card_and_in_the_evidence(render: Render) -> None:
    memory = {"reference": 1 << 20, "now": 3 << 20, "change_percent": 200, "tolerance_percent": 5}
    kernel_time = {"reference": 40, "now": 41, "change_percent": 2.5, "low_percent": 1, "high_percent": 4}
    result = measurement(
        "Sort",
        "regressed",
        where=["merge: all of the change"],
        causes=[
            {"kind": "banks", "kernel": "merge", "text": "bank conflicts", "file": "sort.cu", "line": 31},
            *({"kind": "other", "text": text} for text in ("more registers", "one more copy")),
        ],
        quantities=[
            {"kind": "peak_memory", "unit": "B", "verdict": "regressed", "gating": True, "comparison": memory},
            {"kind": "kernel_time", "name": "merge", "unit": "us", "verdict": "pass", "gating": False}
            | {"comparison": kernel_time},
            {"kind": "new_kind", "unit": "", "verdict": "inconclusive", "gating": True}
            | {"comparison": {"reference": 0, "now": 7}},
        ],
    )
    answer, _, evidence = Page(render(verdicts(result))).text.partition("Every change")
    why = "Where merge: all of the change Cause bank conflicts merge, sort.cu:31 Cause more registers"
    assert f"{why} Moved peak memory: 1.000 MiB → 3.000 MiB" in answer
    assert f"{why} Cause one more copy" in evidence
    assert "peak memory 1.000 MiB 3.000 MiB +200.0% 5% regressed" in evidence
    assert "kernel time merge 40.00 us 41.00 us +2.5% [+1.0%, +4.0%] pass advisory" in evidence
    assert "new kind 0 7 inconclusive" in evidence


def test_kernels_that_share_a_name_each_get_a_row(render: Render) -> None:
    result = measurement("Sort", profile={"kernels": [kernel("pass", code="ab"), kernel("pass", registers=72)]})
    result["baseline"]["profile"] = {"kernels": [kernel("pass"), kernel("pass", registers=64)]}
    text = Page(render(verdicts(result))).text
    assert "256x1x1 40 0 0 pass 50.00 us → 50.00 us 1 128x1x1 256x1x1 64 → 72 0 0" in text


def test_a_measurement_shows_all_its_evidence(render: Render) -> None:
    before = {
        "commit": "3f2a91c" + "0" * 33,
        "reason": "first recording",
        "software": {"driver": "575", "toolkit": "13.0"},
        "profile": {"kernels": [kernel("sweep"), kernel("gone")], "calls": {"launches": 2}},
        "cards": [{"card": "card-b", "times_us": [99, 100, 101], "host_us": 3}],
    }
    slower = measurement(
        "Sort",
        "regressed",
        8.5,
        baseline=before,
        software={"driver": "580", "toolkit": "13.0"},
        profile={"kernels": [kernel("sweep", registers=64, time_us=58), kernel("added")], "calls": {"launches": 2}},
        counters={"dram_bytes": 4096},
        warnings=["the clock dropped"],
        throughput={"bytes_per_s": 1.5e12, "elements_per_s": 2e9, "peak_percent": 50},
        peak_bytes_per_s=3e12,
        rerun="ctest -R '^Sort$'",
        accept='cugate accept results --reason "..."',
        runs=[run(108.5, host_us=4, clocks_mhz=[1980] * 5), run(140, "r2", busy=True)],
    )
    text = Page(render(verdicts(slower))).text
    for expected in [
        "+8.5% [+7.5%, +9.5%]",
        "Tolerance 2% (default)",
        "Baseline 3 runs, recorded at 3f2a91c: first recording",
        "baseline, card card-b 3 runs now, card card-a 2 runs",
        "device busy",
        "Distribution of 10 samples",
        "Samples in order",
        "SM clock at each sample",
        "1.500 TB/s, 2.000 Gelem/s 50% of the device's peak of 3.000 TB/s",
        "Host time 3.000 us → 4.000 us",
        "sweep 50.00 us → 58.00 us 1 128x1x1 256x1x1 40 → 64 0 0",
        "no longer launched gone",
        "new added",
        "Environment driver 575 → 580 launches 2 toolkit 13.0",
        "Counters dram_bytes 4096",
        "Warning the clock dropped",
        "Rerun ctest -R '^Sort$'",
        'Accept cugate accept results --reason "..."',
    ]:
        assert expected in text


@pytest.mark.parametrize("profiled", ["baseline", "now"])
def test_a_profile_on_one_side_only_is_no_difference(profiled: str, render: Render) -> None:
    result = measurement("Sort")
    side = result["baseline"] if profiled == "baseline" else result
    side["profile"] = {"kernels": [kernel("sweep")], "calls": {"launches": 1}}
    page = Page(render(verdicts(result)))
    assert page.all("mark") == []
    assert ("sweep" in page.text) == (profiled == "now")


def test_a_limit_is_not_called_a_baseline(render: Render) -> None:
    text = Page(render(verdicts(measurement("A", change=-50, series="<", limit="under 100 us", baseline=None)))).text
    assert "limit 100.0 us → 50.00 us" in text
    assert "Limit under 100 us" in text
    assert "baseline" not in text.lower()


def test_history_lists_each_step_with_its_reason_and_the_largest_drift_first(render: Render) -> None:
    steps = [step(1, 100, reason="first"), step(2, 110, change_percent=10, reason="bounds checks"), step(3, 50)]
    past = history(series("Calm", steps[:1], drift_percent=0), series("Sort", steps, drift_percent=10), since="v1.0")
    text = Page(render(verdicts(), past)).text
    assert "2. 2026-03-02, 0202020, 110.0 us (+10.0%): bounds checks" in text
    assert "3. 2026-03-03, 0303030, 50.00 us (another setup)" in text
    assert text.index("Drift +10.0% since v1.0") < text.index("Calm/cold")


def test_the_page_refers_to_nothing_outside_itself(render: Render) -> None:
    report = render(*every_feature())
    page = Page(report)
    names = [attributes["id"] for _, attributes in page.tags if "id" in attributes]
    links = {attributes.get(key) for _, attributes in page.tags for key in ("href", "src")} - {None}
    assert len(names) == len(set(names))
    assert links and links <= {f"#{name}" for name in names}
    assert "//" not in report.read_text(encoding="utf-8").partition("<script>")[0]


@pytest.mark.parametrize("word", ["</script></style></svg><b onclick='x'>", '"><i>&amp;', "{{ 7 * 7 }} {% raw %}"])
def test_a_users_text_never_becomes_markup(word: str, render: Render) -> None:
    plain = Page(render(*every_feature("word")))
    marked = Page(render(*every_feature(word)))
    assert marked.skeleton() == plain.skeleton()
    assert f"Why {word} Changed {word} Warning {word}" in marked.text


def test_characters_that_no_file_can_hold_are_replaced(render: Render) -> None:
    assert "a\ufffdb\ufffdc/cold" in Page(render(verdicts(measurement("a\ud800b\x00c")))).text


def test_a_measurement_costs_under_25_kb_however_many_samples_it_has(render: Render) -> None:
    samples = [100 + (index * 7919) % 101 / 10 for index in range(50_000)]
    long = measurement("A", runs=[run(105, samples_us=samples, clocks_mhz=[15 * each for each in samples])])
    empty_bytes = render(verdicts()).stat().st_size
    assert 0 < render(verdicts(long)).stat().st_size - empty_bytes < 25_000

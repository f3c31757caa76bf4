import csv
import io

import pytest
from tool_inputs import GPU, plain, result, verdict_file

MIB = 1 << 20


def point(level, series="", **axes):
    measured = result(0, "Matmul.Phases", axes=axes, series=series, peak_bytes_per_s=2e12, counters={"hits": level})
    size = axes.get("bytes", 1)
    return measured | {
        "work": {"bytes_read": size / 2, "bytes_written": size / 2, "elements": size / 4, "flops": size * 2},
        "runs": [{"id": "a", "samples_us": [level * 0.99, level]}, {"id": "b", "samples_us": [level * 1.01]}],
    }


SWEEP = verdict_file(
    point(2000, "kernel", bytes=16 * MIB, strategy="pinned"),
    point(100, "kernel", bytes=2 * MIB, strategy="pinned"),
    point(200, "kernel", bytes=2 * MIB, strategy="managed"),
    point(50, "transfer", bytes=2 * MIB, strategy="pinned"),
)


def show(tool, *arguments, status=0):
    done = tool("show", *map(tool.file, arguments), status=status)
    return done.stdout + done.stderr


def rows(tool, *arguments):
    return list(csv.DictReader(io.StringIO(show(tool, *arguments, "--format", "csv")), strict=True))


def test_sizes_go_down_and_strategies_across_in_a_table_for_each_phase(tool):
    assert show(tool, SWEEP) == (
        f"Matmul.Phases/cold/kernel (perf) on {GPU}: time by strategy\n"
        "  bytes         managed          pinned\n"
        "  2MiB   200.0 us ±1.0%  100.0 us ±1.0%\n"
        "  16MiB               -  2.000 ms ±1.0%\n"
        "\n"
        f"Matmul.Phases/cold/transfer (perf) on {GPU}: time by strategy\n"
        "  bytes          pinned\n"
        "  2MiB   50.00 us ±1.0%\n"
    )


@pytest.mark.parametrize("options", [["--down", "strategy"], ["--across", "bytes"]])
def test_axes_can_be_chosen(tool, options):
    assert show(tool, SWEEP, "--only", "kernel", "--format", "markdown", *options) == (
        f"### Matmul.Phases/cold/kernel (perf) on {GPU}\\: time by bytes\n"
        "\n"
        "| strategy | 2MiB | 16MiB |\n"
        "| --- | --: | --: |\n"
        "| managed | 200.0 us ±1.0% | - |\n"
        "| pinned | 100.0 us ±1.0% | 2.000 ms ±1.0% |\n"
    )


def test_csv_has_one_header_and_plain_numbers(tool):
    assert show(tool, SWEEP, "--format", "csv") == (
        "device,target,test,label,series,unit,bytes,"
        "strategy=managed,strategy=managed deviation_percent,strategy=pinned,strategy=pinned deviation_percent\n"
        f"{GPU},perf,Matmul.Phases,cold,kernel,us,2097152,200,1.000,100,1.000\n"
        f"{GPU},perf,Matmul.Phases,cold,kernel,us,16777216,,,2000,1.000\n"
        f"{GPU},perf,Matmul.Phases,cold,transfer,us,2097152,,,50,1.000\n"
    )


@pytest.mark.parametrize(
    ("quantity", "value", "text"),
    [
        ("GB/s", 256 * MIB / 200e-6 / 1e9, "1342 ±1.0%"),
        ("GiB/s", 1250, "1250 ±1.0%"),
        ("elements/s", 64 * MIB / 200e-6, "335.5 Gelem/s ±1.0%"),
        ("FLOP/s", 512 * MIB / 200e-6, "2.684 TFLOP/s ±1.0%"),
        ("peak", 256 * MIB / 200e-6 / 2e12 * 100, "67.1% ±1.0%"),
        ("counters", 200, "200"),
    ],
)
def test_quantities(tool, quantity, value, text):
    measured = point(200, bytes=256 * MIB)
    assert show(tool, measured, plain(5), "--as", quantity).endswith(f"  {text}\n")
    (found,) = rows(tool, measured, plain(5), "--as", quantity)
    assert float(found["value"]) == pytest.approx(value)


def test_speedups_over_one_value_of_an_axis(tool):
    assert show(tool, SWEEP, "--only", "kernel", "--relative-to", "strategy=managed") == (
        f"Matmul.Phases/cold/kernel (perf) on {GPU}: time by strategy, and speed-up over strategy=managed\n"
        "  bytes                managed                 pinned\n"
        "  2MiB   200.0 us ±1.0%  1.00x  100.0 us ±1.0%  2.00x\n"
        "  16MiB                      -         2.000 ms ±1.0%\n"
    )


def test_a_speedup_stays_within_its_device_and_phase(tool):
    elsewhere = point(1, "kernel", bytes=16 * MIB, strategy="pinned") | {"device": "Other"}
    found = rows(tool, SWEEP, elsewhere, "--relative-to", "bytes=16MiB", "--as", "GB/s")
    assert [row["strategy=pinned speedup"] for row in found] == ["20", "1", "", "1"]


def test_every_sample(tool):
    found = rows(tool, SWEEP, "--only", "2097152.*kernel", "--samples")
    assert [(row["run"], row["sample"], row["strategy=managed"], row["strategy=pinned"]) for row in found] == [
        ("1", "1", "198", "99"),
        ("1", "2", "200", "100"),
        ("2", "1", "202", "101"),
    ]


def test_further_axes_go_down_and_numbers_sort_by_size(tool):
    points = [point(1, scale=scale, type="f32", strategy=way) for scale in (10, 0.5, 2) for way in "ab"]
    lines = [line.split()[:2] for line in show(tool, *points).splitlines()[1:]]
    assert lines == [["type", "scale"], ["f32", "0.5"], ["f32", "2"], ["f32", "10"]]


def test_results_without_axes_or_runs_make_a_list(tool):
    skipped = result(0, "Big.Sweep", runs=0, skipped="too big", axes={"n": 1})
    assert show(tool, plain(100, runs=1, samples=[100]), plain(0, "Bad.Test/hot"), skipped) == (
        f"Measurements on {GPU}: time\n"
        "  measurement             time\n"
        "  Bad.Test/hot           error\n"
        "  Big.Sweep/n_1/cold   skipped\n"
        "  Sort.Keys/cold      100.0 us\n"
    )


def test_a_list_tells_programs_apart_where_their_names_clash(tool):
    found = rows(tool, result(1, target="old", runs=1), result(2, target="new", runs=1))
    assert [(row["program"], row["value"]) for row in found] == [("new", "2"), ("old", "1")]


@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-A1", "@SUM(A1,A2)", ' ="a"', "\t=1", "\r=1"])
def test_no_csv_cell_is_a_formula(tool, formula):
    measured = result(1, formula, formula, axes={formula: formula, "n": -1}, device=formula)
    (found,) = rows(tool, measured, "--across", "n")
    shown = "'" + formula.replace("\t", " ").replace("\r", " ")
    assert found["device"] == found["test"] == found["label"] == found[shown] == shown
    assert rows(tool, measured)[0]["n"] == "-1"


def test_names_stay_text(tool):
    measured = result(1, "::error::T", axes={"n": 1, "s": "<b>|\n\x1b[2J"}, runs=1)
    assert show(tool, measured).splitlines()[:2] == [
        f"\\::error::T/cold (perf) on {GPU}: time by s",
        "  n       <b>|  [2J",
    ]
    assert "| n | \\<b\\>\\|  \\[2J |" in show(tool, measured, "--format", "markdown")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([SWEEP, "--down", "size"], "the axes are bytes, strategy"),
        ([SWEEP, "--down", "bytes", "--across", "bytes"], "the same axis"),
        ([SWEEP, "--relative-to", "size=1"], "the axes are bytes, strategy"),
        ([SWEEP, "--relative-to", "strategy=naive"], "its values are managed, pinned"),
        ([SWEEP, "--relative-to", "strategy"], "name=value"),
        ([SWEEP, "--relative-to", "strategy=managed,pinned"], "one value"),
        ([SWEEP, "--relative-to", "bytes=2MiB:16MiB:x8"], "more than one value"),
        ([SWEEP, "--relative-to", "strategy=pinned", "--samples"], "compares times"),
        ([SWEEP, "--as", "MB/s"], "GiB/s"),
        ([SWEEP, "--as", "counters", "--samples"], "no samples"),
        ([plain(1), "--as", "GB/s"], "no result declares the work"),
        ([plain(1), "--as", "counters"], "no result has counters"),
        (["baselines"], "no results"),
    ],
)
def test_wrong_usage(tool, arguments, cause):
    assert cause in show(tool, *arguments, status=2)

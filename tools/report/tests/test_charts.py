import pytest

from cugate_report import text
from cugate_report.charts.changes import change_axis, change_marks
from cugate_report.charts.chart import Chart, Point
from cugate_report.charts.devices import device_panels
from cugate_report.charts.history import history_panels
from cugate_report.charts.measurement import envelope, measurement_panel
from cugate_report.charts.phases import phase_panels
from cugate_report.charts.styles import SERIES_COUNT, series_style, verdict_style
from cugate_report.charts.sweeps import sweep_panels
from cugate_report.model import History, Measurement
from cugate_report.reading.validation import validated

from .documents import H100, H200, Json, history, measurement, run, series, step


def read(*results: Json) -> list[Measurement]:
    return [validated(Measurement, each, "test") for each in results]


def labelled(chart: Chart) -> dict[str, list[Point]]:
    return {mark.label: list(mark.points) for mark in chart.legend}


def spans(chart: Chart) -> dict[str, list[float]]:
    return {label: [x for x, _ in points] for label, points in labelled(chart).items()}


def test_a_change_is_drawn_with_its_interval_and_tolerance() -> None:
    slower, limited = read(measurement("A", "regressed", 8), measurement("B", change=-40, limit="under 1 ms"))
    axis = change_axis([slower, limited])
    assert [[x for x, _ in mark.points] for mark in change_marks(slower, axis)] == [[-2, 2], [0, 0], [7, 9], [8]]
    assert [x for x, _ in change_marks(limited, axis)[0].points] == [axis.low, 0]


def test_a_huge_change_leaves_a_small_one_visible() -> None:
    axis = change_axis(read(measurement("A", "regressed", 900)))
    assert axis.position(901) < 1
    assert axis.position(2) - axis.position(-2) > 0.1


def test_the_histogram_holds_every_sample_but_the_outliers_that_it_names() -> None:
    samples = [100 + index % 10 for index in range(200)] + [5000]
    chart = measurement_panel(read(measurement("A", runs=[run(105, samples_us=samples)]))[0]).charts[1]
    outline = chart.marks[0].points
    area = sum((end[0] - start[0]) * start[1] for start, end in zip(outline[1::2], outline[2::2], strict=False))
    assert area / ((chart.x.high - chart.x.low) / 40) == pytest.approx(200)
    assert chart.note == "Not shown: 1 outlier."


def test_runs_of_one_sample_get_no_charts_of_samples() -> None:
    (means,) = read(measurement("A", runs=[run(100, name, samples_us=[100]) for name in ("r1", "r2")]))
    assert [chart.title for chart in measurement_panel(means).charts] == ["Runs: one mark for each process"]


def test_thinning_samples_keeps_spikes_where_they_were() -> None:
    samples = [10.0] * 100_000
    samples[4321], samples[77_777] = 99, 1
    points = envelope(samples)
    assert len(points) <= 202
    assert {(1, 10), (4322, 99), (77_778, 1), (100_000, 10)} <= set(points)
    assert envelope([3, 1, 2]) == [(1, 3), (2, 1), (3, 2)]


def test_the_clock_lines_up_with_the_samples_of_its_run() -> None:
    runs = [run(100, "r1"), run(100, "r2", clocks_mhz=[1980, 1980, 1980, 1755, 1980])]
    *_, samples, clock = measurement_panel(read(measurement("A", runs=runs))[0]).charts
    assert clock.x == samples.x
    assert clock.marks[1].points == [(6, 1980), (8, 1980), (9, 1755), (10, 1980)]


def test_a_sweep_has_a_curve_for_each_label_in_the_order_of_its_axis() -> None:
    rates = {"throughput": {"bytes_per_s": 2e12}, "peak_bytes_per_s": 3e12}
    results = [
        measurement("Copy", "regressed", 10, 64, axes={"bytes": 64 << 20}, **rates),
        measurement("Copy", before_us=4, axes={"bytes": 1 << 20}, **rates),
        measurement("Copy", before_us=2, axes={"bytes": 1 << 20}, label="hot"),
        measurement("Copy", before_us=32, axes={"bytes": 64 << 20}, label="hot"),
        measurement("Single", axes={"bytes": 1}),
    ]
    (panel,) = sweep_panels(read(*results))
    times, throughput = panel.charts
    assert labelled(times) == {
        "cold": [(1 << 20, 4), (64 << 20, 70.4)],
        "hot": [(1 << 20, 2), (64 << 20, 32)],
        "regressed": [(64 << 20, 70.4)],
    }
    assert times.marks[0].points == [(1 << 20, 4), (64 << 20, 64)]  # the baseline
    assert [name for _, name in times.x.ticks] == ["1MiB", "64MiB"]
    assert times.x.position(8 << 20) == pytest.approx(0.5)
    assert labelled(throughput)["device peak"] == [(1 << 20, 3e12), (64 << 20, 3e12)]


def test_a_sweep_leaves_out_phases_and_names_a_peak_that_is_far_away() -> None:
    rates = {"throughput": {"bytes_per_s": 2e10}, "peak_bytes_per_s": 3e12}
    results = [measurement("T", axes={"n": n}, series=phase, **rates) for n in (1, 2) for phase in (None, "copy")]
    (panel,) = sweep_panels(read(*results))
    assert [list(labelled(chart)) for chart in panel.charts] == [["cold"], ["cold"]]
    assert panel.charts[1].note == "The device's peak is 3.000 TB/s."


def test_each_numeric_axis_gets_curves_and_none_is_dropped_for_lack_of_styles() -> None:
    grid = [measurement("T", axes={"n": n, "block": block}) for n in range(1, 9) for block in (128, 256)]
    charts = [panel.charts[0] for panel in sweep_panels(read(*grid))]
    assert [(chart.title, len(chart.legend)) for chart in charts] == [
        ("Time by block", SERIES_COUNT),
        ("Time by block", 8 - SERIES_COUNT),
        ("Time by n", 2),
    ]
    assert list(labelled(charts[2])) == ["block=128, cold", "block=256, cold"]


def test_an_axis_of_names_becomes_rows() -> None:
    (panel,) = sweep_panels(
        read(measurement("T", before_us=9, axes={"type": "int"}), measurement("T", before_us=5, axes={"type": "char"}))
    )
    assert [row.label for row in panel.charts[0].rows] == ["char", "int"]
    assert spans(panel.charts[0]) == {"cold": [5, 9]}


def test_phases_stack_without_percentiles_or_limits() -> None:
    results = [
        measurement("Pipe", "regressed", 15),
        measurement("Pipe", before_us=30, series="copy"),
        measurement("Pipe", "regressed", 25, 60, series="sort"),
        measurement("Pipe", series="p99", setup={"percentile": "99"}),
        measurement("Pipe", series="limit", limit="under 1 ms"),
    ]
    (panel,) = phase_panels(read(*results))
    assert panel.title == "Pipe/cold"
    assert spans(panel.charts[0]) == {
        "copy: 30.00 us, +0.00%": [0, 30, 0, 30],
        "sort: 75.00 us, +25.0%, regressed": [30, 90, 30, 105],
        "outside these phases": [90, 100, 105, 115],
    }


def test_devices_stand_side_by_side_only_for_what_both_measured() -> None:
    results = [measurement("A", before_us=150), measurement("A", device=H200), measurement("B", device=H200)]
    (panel,) = device_panels(read(*results))
    assert panel.charts[0].rows == [(f"cold: {H100}", "150.0 us, 1.50x"), (f"cold: {H200}", "100.0 us, 1.00x")]
    assert spans(panel.charts[0]) == {H100: [0, 1.5], H200: [0, 1]}


def test_history_puts_results_between_steps_and_breaks_at_another_setup() -> None:
    steps = [step(1, 100), step(5, 110, change_percent=10), step(9, 50)]
    kept = [{"source": "b", "time_us": 51}, {"source": "a", "time_us": 101, "date": "2026-03-02"}]
    (chart,) = history_panels(validated(History, history(series("A", steps, results=kept)), "test"))[0].charts
    assert chart.callouts == [((0, 100), "1"), ((2, 110), "2"), ((3, 50), "3")]
    assert labelled(chart) == {
        "kept result": [(1, 101), (4, 51)],
        "accepted step": [(0, 100), (2, 110)],
        "accepted with another setup": [(3, 50)],
    }
    lines = [mark.points for mark in chart.marks if mark.kind == "line"]
    assert lines == [[(0, 100), (2, 100), (2, 110), (3, 110)], [(3, 50), (4.5, 50)]]


def test_nothing_differs_by_colour_alone() -> None:
    styles = [series_style(index) for index in range(SERIES_COUNT)]
    assert len({each.shape for each in styles}) == len({each.hatch for each in styles}) == SERIES_COUNT
    assert len({verdict_style(each).shape for each in ("regressed", "improved", "pass", "inconclusive")}) == 4


def test_numbers_read_as_in_the_engines_messages() -> None:
    assert [text.duration(us) for us in (0.25, 158, 1689.4, 2e6)] == ["250.0 ns", "158.0 us", "1.689 ms", "2.000 s"]
    assert [text.change(each) for each in (8.54, -0.333)] == ["+8.5%", "-0.33%"]
    assert [text.axis_value("in_bytes", each) for each in (0, 1000, 16 << 20, 0.5)] == ["0", "1000", "16MiB", "0.5"]
    assert text.axis_value("keys", 1 << 20) == "1048576"

import re
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
from matplotlib.image import imread

from .conftest import Render
from .documents import every_feature, measurement, verdicts


def texts(figure: Path) -> list[str]:
    return ["".join(each.itertext()) for each in ElementTree.parse(figure).findall(".//{*}text")]


def test_every_kind_of_chart_becomes_a_file_and_a_users_text_stays_text(render: Render, tmp_path: Path) -> None:
    word = r"_../$\x^$<a>&試"
    folder = tmp_path / "out" / "figures"
    with matplotlib.rc_context({"text.usetex": True}):
        render(*every_feature(word), "--figures", folder, "--format", "svg")
    figures = sorted(folder.iterdir())
    assert list(folder.parent.iterdir()) == [folder]
    kinds = [each.name.partition("-")[0] for each in figures]
    assert kinds == ["changes", "devices", "history", "measurement", "phases", "sweep", "sweep"]
    for figure in figures:
        assert re.fullmatch(r"[\w-]+\.svg", figure.name, re.ASCII)
        assert any(word in each for each in texts(figure)), figure.name
    assert f"2. 2026-03-02, 0202020, 110.0 us (+10.0%): {word}" in texts(figures[2])
    assert f"{word}: 40.00 us, +0.00%" in texts(figures[4])


def test_png_is_the_default_and_similar_names_get_files_of_their_own(render: Render, tmp_path: Path) -> None:
    names = ["a/" + "b" * 300, "a:" + "b" * 300, "A/" + "B" * 300]
    results = [measurement(name, "regressed", 9) for name in names]
    render(verdicts(*results, measurement("Unmoved")), None, "--figures", tmp_path / "figures")
    assert len({each.name.lower() for each in (tmp_path / "figures").glob("measurement-*.png")}) == 3
    pixels = imread(tmp_path / "figures" / "changes-1.png")
    assert ((pixels[..., 0] > 0.7) & (pixels[..., 1] < 0.2)).any()  # the red of a regression


def test_the_changes_of_a_large_suite_continue_over_several_figures(render: Render, tmp_path: Path) -> None:
    results = [measurement(f"T{index}", change=index / 100, rank=25 - index) for index in range(26)]
    render(verdicts(*results), None, "--figures", tmp_path, "--format", "svg")
    assert "T25/cold" in texts(tmp_path / "changes-1.svg")
    assert [each for each in texts(tmp_path / "changes-2.svg") if each.endswith("/cold")] == ["T0/cold"]

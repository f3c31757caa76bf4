import json
import shutil
import sys

from cugate_build import SOURCE, run


def test_the_report_installs_and_runs_outside_the_checkout(prefix, tmp_path):
    ignored = shutil.ignore_patterns("*.egg-info", "build")
    source = shutil.copytree(SOURCE / "tools/report", tmp_path / "source", ignore=ignored)
    site = tmp_path / "site"
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, source)
    shutil.rmtree(source)

    samples = {"name": "Onesweep", "run": "a", "device": "card", "unit": "us", "samples": [157.9, 158.2]}
    (tmp_path / "samples.jsonl").write_text(json.dumps(samples) + "\n")
    (tmp_path / "baselines").mkdir()
    tool = prefix / "bin/cugate"
    run(tool, "check", "samples.jsonl", "--baselines", "baselines", "--json", "verdicts.json", cwd=tmp_path)

    outside = {"cwd": tmp_path, "PYTHONPATH": site}
    where = run(sys.executable, "-c", "import cugate_report; print(cugate_report.__file__)", **outside).stdout
    assert where.startswith(str(site))
    run(site / "bin/cugate-report", "verdicts.json", "-o", "report.html", **outside)
    assert "Onesweep" in (tmp_path / "report.html").read_text()

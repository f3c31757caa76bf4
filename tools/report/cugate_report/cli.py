"""The command line."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from . import __version__
from .contents import Contents
from .drawing.figures import write_figures
from .drawing.page import write_page
from .reading.inputs import read_gate, read_history
from .reading.json_file import InputError


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="cugate-report",
        description="Draw cugate's verdicts as one self-contained HTML file.",
        epilog="Example: cugate-report build/cugate-summary/verdicts.json -o report.html\n\n"
        "Exit status: 0 if the report was written, whether or not the gate holds;\n"
        "2 for wrong usage, or a file that cannot be read or written.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("results", nargs="*", type=Path, help="verdict JSON (cugate check --json), or a results folder")
    add("-o", "--output", required=True, type=Path, metavar="FILE", help="the HTML file to write")
    add("--history", type=Path, metavar="FILE", help="also plot this history (cugate history --json)")
    add("--charts", type=int, default=20, metavar="N", help="chart N measurements, sweeps and so on (default: 20)")
    add("--figures", type=Path, metavar="DIR", help="also write the charts into this folder")
    add("--format", choices=["png", "svg"], help="of the figures (default: png)")
    add("--version", action="version", version=f"%(prog)s {__version__}")
    options = parser.parse_intermixed_args(arguments)
    if not options.results and not options.history:
        parser.error("give verdict JSON, a results folder, or --history")
    if options.format and not options.figures:
        parser.error("--format needs --figures DIR")
    if options.charts < 0:
        parser.error("--charts needs a count of 0 or more")
    if options.output.suffix.lower() == ".json":
        parser.error(f"{options.output} would be overwritten with HTML; give -o a name such as report.html")
    return options


def _report(options: argparse.Namespace) -> None:
    contents = Contents(read_gate(options.results), read_history(options.history) if options.history else None)
    write_page(contents, options.output, options.charts)
    if options.figures:
        write_figures(contents.figures(), options.figures, options.format or "png")


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parse(arguments)
    try:
        _report(options)
    except (InputError, OSError) as failure:
        print(f"cugate-report: {failure}", file=sys.stderr)
        return 2
    print(options.output)
    return 0

"""Finds the line of the user's that does most for a call's peak memory. A pool hides that from the driver."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable
from types import FrameType
from typing import Any

from cugate._frameworks import LIBRARIES

Line = tuple[str, str, int]  # a function, its file and a line of that


def _line_in(frame: FrameType | None) -> Line | None:
    """The user's innermost, up to the frame of ours that called the body."""
    while frame and (package := frame.f_globals.get("__name__", "").partition(".")[0]) != "cugate":
        code = frame.f_code
        if package not in LIBRARIES and not code.co_filename.startswith("<"):
            return code.co_name, code.co_filename, frame.f_lineno or 0
        frame = frame.f_back
    return None


def line_that_raises_most(body: Callable[[], object], peak: Callable[[], int]) -> Line | None:
    """Calls the body once, and asks for the peak so far after each of its lines."""
    raised: Counter[Line] = Counter()
    running: Line | None = None
    before = peak()

    def step(frame: FrameType, event: str, _: object) -> Any:
        nonlocal running, before
        line = _line_in(frame)
        if event == "call" and line == _line_in(frame.f_back):
            return None  # a library's function
        now = peak()
        if running:
            raised[running] += now - before
        running, before = _line_in(frame.f_back) if event == "return" else line, now
        return step

    earlier = sys.gettrace()
    sys.settrace(step)
    try:
        body()
    finally:
        sys.settrace(earlier)
    return next((line for line, _ in (+raised).most_common(1)), None)

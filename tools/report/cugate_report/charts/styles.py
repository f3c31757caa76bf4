"""How marks are told apart. Every colour comes with a shape, a dash or a hatch of its own."""

from typing import NamedTuple

from ..model import Verdict

# Each tone on a light and on a dark background. The series follow Okabe and Ito's palette for colour-blind readers.
TONES = {
    "ink": ("#1b1f24", "#e6eaef"),
    "grey": ("#636c76", "#9aa4af"),
    "band": ("#dce9df", "#25392c"),
    "bad": ("#c02717", "#ff8272"),
    "good": ("#17753a", "#5fcb84"),
    "doubt": ("#8f6100", "#e3b341"),
    "s0": ("#0072b2", "#56b4e9"),
    "s1": ("#d98c00", "#e69f00"),
    "s2": ("#009e73", "#2fc79c"),
    "s3": ("#b85c93", "#dc8fbb"),
    "s4": ("#3f9fd8", "#a5d8f5"),
    "s5": ("#7a5c3e", "#c9a888"),
}

# Outlines around the origin, in pixels with y downwards; none for a circle.
SHAPES: dict[str, tuple[tuple[float, float], ...]] = {
    "circle": (),
    "square": ((-3.5, -3.5), (3.5, -3.5), (3.5, 3.5), (-3.5, 3.5)),
    "diamond": ((0, -5), (5, 0), (0, 5), (-5, 0)),
    "up": ((0, -5.5), (5, 4), (-5, 4)),
    "down": ((0, 5.5), (5, -4), (-5, -4)),
    "left": ((-5.5, 0), (4, 5), (4, -5)),
    "right": ((5.5, 0), (-4, 5), (-4, -5)),
    "bow": ((-4, -4), (4, 4), (4, -4), (-4, 4)),
    "ring": ((-8, -8), (8, -8), (8, 8), (-8, 8)),
}

# matplotlib's name for each hatch, and its 8 x 8 SVG tile.
HATCHES = {
    "//": "M0 8L8 0M-1 1L1-1M7 9L9 7",
    "\\\\": "M0 0L8 8M-1 7L1 9M7-1L9 1",
    "--": "M0 4H8",
    "xx": "M0 8L8 0M0 0L8 8",
    "||": "M4 0V8",
    "++": "M0 4H8M4 0V8",
}


class Style(NamedTuple):
    tone: str
    shape: str = "circle"
    hollow: bool = False
    dashed: bool = False
    hatch: str = ""


NOW = Style("s0")
BASELINE = Style("grey", "square", hollow=True, dashed=True)
BUSY = Style("doubt", "diamond", hollow=True)
FLAGGED = Style("bad", "ring", hollow=True)
BAND = Style("band")
GUIDE = Style("grey")
ESTIMATE = Style("ink")

SERIES_COUNT = 6


def series_style(index: int) -> Style:
    """Beyond SERIES_COUNT the tones and shapes repeat, and only the hatches go on differing."""
    turn, place = divmod(index, SERIES_COUNT)
    shape = ("circle", "square", "diamond", "left", "right", "bow")[place]
    return Style(f"s{place}", shape, hatch=("", *HATCHES)[(place + 2 * turn) % (len(HATCHES) + 1)])


def verdict_style(verdict: Verdict) -> Style:
    moved = {"regressed": Style("bad", "up"), "improved": Style("good", "down"), "pass": Style("grey")}
    return moved.get(verdict, Style("doubt", "diamond", hollow=True))

"""How marks are told apart. Every colour comes with a shape, a dash or a hatch of its own."""

from typing import NamedTuple

from ..model import Verdict

# Each tone on a light and on a dark background. The series follow Okabe and Ito's palette for colour-blind readers.
TONES = {
    "paper": ("#ffffff", "#14171c"),
    "shade": ("#f5f6f8", "#1d2229"),
    "rule": ("#dde1e6", "#333a44"),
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

_HATCHES = ("", "//", "\\\\", "--", "xx", "||", "++")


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
    shape = ("circle", "square", "diamond", "left", "right", "cross")[place]
    return Style(f"s{place}", shape, hatch=_HATCHES[(place + 2 * turn) % len(_HATCHES)])


def verdict_style(verdict: Verdict) -> Style:
    moved = {"regressed": Style("bad", "up"), "improved": Style("good", "down"), "pass": Style("grey")}
    return moved.get(verdict, Style("doubt", "diamond", hollow=True))

"""Progress on standard error: one line that rewrites itself in a terminal, and ten lines in a log."""

import sys
from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


def tracked(items: Sequence[T], activity: str, quiet_below: int = 200) -> Iterator[T]:
    total = len(items)
    live = sys.stderr.isatty()
    steps = 100 if live else 10
    for done, item in enumerate(items, start=1):
        yield item
        if total >= quiet_below and done * steps // total > (done - 1) * steps // total:
            print(f"{activity}: {done} of {total}", end="\r" if live and done < total else "\n", file=sys.stderr)

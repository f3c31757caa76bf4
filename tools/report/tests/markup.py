"""Reads a report back without a browser."""

from collections import Counter
from html.parser import HTMLParser
from pathlib import Path


class Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.tags: list[tuple[str, dict[str, str | None]]] = []
        self._words: list[str] = []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append((tag, dict(attrs)))
        if tag not in ("a", "b", "code", "mark", "small", "wbr"):
            self._words.append(" ")

    def handle_data(self, data: str) -> None:
        if not self.tags or self.tags[-1][0] not in ("style", "script"):
            self._words.append(data)

    def skeleton(self) -> Counter[tuple[str, ...]]:
        """How often each tag occurs with each set of attributes."""
        return Counter((tag, *attributes) for tag, attributes in self.tags if tag != "wbr")

    def all(self, wanted: str) -> list[dict[str, str | None]]:
        return [attributes for tag, attributes in self.tags if tag == wanted]

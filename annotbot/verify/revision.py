"""A file's edited text, and the way between its positions and the original's."""

from __future__ import annotations

import difflib
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate

from annotbot.codemods.project.source import line_starts
from annotbot.codemods.proposal import Splice, spliced

_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
#: Aligning more tokens than this at once takes too long to be worth it.
_MOST_TOKENS = 4000


class Revision:
    def __init__(self, before: str, splices: Iterable[Splice] = ()) -> None:
        self.before = before
        self.splices = sorted(splices, key=lambda splice: (splice.start, splice.end))
        self.text = spliced(before, self.splices)
        growth = accumulate((len(s.text) - (s.end - s.start) for s in self.splices), initial=0)
        self._starts = [splice.start + shift for splice, shift in zip(self.splices, growth, strict=False)]

    @staticmethod
    def between(before: str, after: str) -> Revision:
        """For edits that are known only by their result."""
        return Revision(before, _splices(_lines(before), _lines(after), 0, refine=True))

    @cached_property
    def _line_starts(self) -> list[int]:
        return line_starts(self.text)

    def line(self, index: int) -> str:
        start, end, *_ = (*self._line_starts[index : index + 2], len(self.text), len(self.text))
        return self.text[start:end]

    def offset(self, position: tuple[int, int]) -> int:
        """In the edited text, of a position as pyright counts it."""
        index, column = position
        if index >= len(self._line_starts):
            return len(self.text)
        head = self.line(index)[:column]
        if not head.isascii():
            head = head.encode("utf-16-le", "surrogatepass")[: 2 * column].decode("utf-16-le", "surrogatepass")
        return self._line_starts[index] + len(head)

    def back(self, offset: int) -> int:
        """Where a character of the edited text was. New text counts as the place where it went in."""
        index = bisect_right(self._starts, offset) - 1
        if index < 0:
            return offset
        splice = self.splices[index]
        beyond = offset - self._starts[index] - len(splice.text)
        return splice.start if beyond < 0 else splice.end + beyond

    def span_back(self, start: int, end: int) -> tuple[int, int]:
        """A range that ends in new text ends where the replaced text did."""
        first = self.back(start)
        index = bisect_right(self._starts, end - 1) - 1
        if index >= 0 and end <= self._starts[index] + len(self.splices[index].text):
            return first, max(self.splices[index].end, first)
        return first, max(self.back(end - 1) + 1, first) if end > start else first

    def forward(self, offset: int) -> int:
        """Where a character of the original is now. Replaced text counts as the start of its replacement."""
        index = bisect_right(self.splices, offset, key=lambda splice: splice.start) - 1
        if index < 0:
            return offset
        splice = self.splices[index]
        return self._starts[index] + (0 if offset < splice.end else len(splice.text) + offset - splice.end)

    def edited(self, start: int, end: int) -> str:
        """What a range of the original has become."""
        return self.text[self.forward(start) : self.forward(end)]

    def moved_lines(self) -> list[int]:
        """For each line of the original, its number in the edited text."""
        return [bisect_right(self._line_starts, self.forward(start)) for start in line_starts(self.before)]


def line_at(text: str, offset: int) -> int:
    return len(line_starts(text[:offset]))


def _lines(text: str) -> list[str]:
    starts = line_starts(text)
    return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]


def _splices(old: list[str], new: list[str], origin: int, refine: bool) -> Iterator[Splice]:
    offsets = list(accumulate(map(len, old), initial=origin))
    for kind, i, j, k, m in difflib.SequenceMatcher(None, old, new, autojunk=refine).get_opcodes():
        if kind != "equal":
            text = "".join(new[k:m])
            gone, come = _TOKEN.findall("".join(old[i:j])), _TOKEN.findall(text)
            if refine and gone and come and max(len(gone), len(come)) <= _MOST_TOKENS:
                yield from _splices(gone, come, offsets[i], refine=False)
            else:
                yield Splice(offsets[i], offsets[j], text)

"""Task ids, and the lists of them that people type."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field

# A comment can hold thousands of ranges, each as long as the table.
MAX_SPANS = 200


@dataclass(frozen=True, order=True)
class TaskId:
    """`C-50`, or `50` in a table without series. `B-03` and `B-3` are the same id."""

    series: str
    number: int
    width: int = field(default=1, compare=False)

    def __str__(self) -> str:
        digits = f"{self.number:0{self.width}}"
        return f"{self.series}-{digits}" if self.series else digits


@dataclass(frozen=True)
class Span:
    """The ids from `first` to `last` of one series, which is "" where none was typed."""

    series: str
    first: int
    last: int

    def __str__(self) -> str:
        start = str(TaskId(self.series, self.first))
        return start if self.first == self.last else f"{start}-{self.last}"


_ID = re.compile(r"(?:([A-Za-z]{1,12}) ?[-_]? ?)?([0-9]{1,9})")
_FILLER = re.compile(r"(?:[\s,、/\\;&\[\]【】`*]|(?:and|tasks?|no)(?![a-z])\.?|和|任务)*", re.I)
_SERIES = re.compile(r"([A-Za-z]{1,12}) ?[-+*_]? ?\[?(?=[0-9])")
_RANGE = re.compile(r" ?(?:[-~]|\.\.|to|到|至) ?(?:[Nn]o\. ?)?(?:([A-Za-z]{1,12}) ?-? ?)?([0-9]{1,9})(?![0-9])")
_NUMBER = re.compile(r"[0-9]{1,9}(?![0-9A-Za-z]|\.[0-9])")
# "C-3, 2 days at most" names one task.
_QUANTITY = re.compile(r" ?(?:(?:hour|day|week|month|file|api)s?\b|[个天周月日号点%])", re.I)
_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-") | {"〜": "~"})


def fold(text: str) -> str:
    """Turn full-width and typographic forms into the ASCII that they stand for."""
    return unicodedata.normalize("NFKC", text).translate(_DASHES)


def parse_id(text: str) -> TaskId | None:
    """The id that `text` is, as a table's first column spells it."""
    match = _ID.fullmatch(fold(text).strip())
    if match is None:
        return None
    digits = match[2]
    return TaskId((match[1] or "").upper(), int(digits), len(digits) if digits[0] == "0" else 1)


class Roster:
    """The ids of one task list. Only they tell `C 5`, a task, from `PR 5`."""

    def __init__(self, ids: Iterable[TaskId]) -> None:
        self._ids = sorted(ids)
        self.series = frozenset(task.series for task in self._ids)

    def read(self, text: str) -> tuple[list[Span], str]:
        """The list of ids that `text` starts with, and the text after it."""
        text = re.sub(r"\s+", " ", fold(text))
        spans: list[Span] = []
        series, position = "", 0
        while len(spans) < MAX_SPANS:
            filler = _FILLER.match(text, position)
            start = filler.end() if filler else position
            named = _SERIES.match(text, start)
            if named:
                series, start = named[1].upper(), named.end()
                if series not in self.series:
                    break
            number = _NUMBER.match(text, start)
            if number is None or (not named and _QUANTITY.match(text, number.end())):
                break
            first = last = int(number[0])
            position = number.end()
            until = _RANGE.match(text, position)
            if until and (until[1] or series).upper() == series and int(until[2]) >= first:
                last, position = int(until[2]), until.end()
            spans.append(Span(series, first, last))
        return spans, text[position:]

    def within(self, span: Span) -> list[TaskId]:
        """The ids that exist in `span`."""
        series = self._series_of(span)
        low = bisect_left(self._ids, TaskId(series, span.first))
        return self._ids[low : bisect_right(self._ids, TaskId(series, span.last))]

    def covers(self, span: Span, task: TaskId) -> bool:
        return task.series == self._series_of(span) and span.first <= task.number <= span.last

    def _series_of(self, span: Span) -> str:
        """A bare number belongs to the only series, if there is just one."""
        return next(iter(self.series)) if not span.series and len(self.series) == 1 else span.series

    def resolve(self, spans: Iterable[Span]) -> list[TaskId]:
        """Each id in `spans` once, in the order typed."""
        return list(dict.fromkeys(task for span in spans for task in self.within(span)))


def spell_ids(ids: Iterable[TaskId]) -> str:
    """`C-1,C-2,C-[5-9]`: what `Roster.read` reads, short enough for a title."""
    runs: list[list[TaskId]] = []
    for task in sorted(ids):
        if runs and runs[-1][-1] == TaskId(task.series, task.number - 1):
            runs[-1].append(task)
        else:
            runs.append([task])
    parts: list[str] = []
    for run in runs:
        if len(run) <= 3:
            parts.extend(map(str, run))
        else:
            first, last = (f"{task.number:0{task.width}}" for task in (run[0], run[-1]))
            series = run[0].series
            parts.append(f"{series}-[{first}-{last}]" if series else f"{first}-{last}")
    return ",".join(parts)

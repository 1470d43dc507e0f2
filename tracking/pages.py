"""One Markdown text, split into the bot's regions and everything that is not the bot's."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum

from annotbot.tracking.ids import TaskId, parse_id
from annotbot.tracking.markdown import split_row, with_fencing
from annotbot.tracking.rows import Look, read_look, read_row
from annotbot.tracking.tasks import Task, TaskListError

END = "<!-- annotbot:end -->"
_MARKER = re.compile(r"<!-- ?annotbot:(campaign|table|end)\b(.*)-->", re.I)
_TABLE_DETAILS = re.compile(r"([0-9]{1,6})(?: +last=(\S*))?")
_PADDLE_REGION = re.compile(r"<!-- ?(stats|contributors) (start|end) bot ?-->", re.I)
_PADDLE_TABLE = re.compile(r"<!-- ?table_start\b", re.I)
_CONFLICT = re.compile(r"<{7} |>{7} ")


class Kind(Enum):
    SUMMARY = "campaign"
    PADDLE_BOARD = "stats"
    PADDLE_CONTRIBUTORS = "contributors"


@dataclass
class Generated:
    """A region that is written anew each time."""

    kind: Kind
    lines: list[str]
    details: str = ""


@dataclass(frozen=True)
class Row:
    line: str
    task: Task | None


@dataclass
class Table:
    number: int
    """The parts of one table on several pages share it."""
    header: tuple[str, ...]
    look: Look
    rows: list[Row] = field(default_factory=list[Row])
    last: tuple[TaskId, ...] = ()
    """The highest id of each series ever seen here, so that a deleted row's id stays used."""

    def highest(self) -> list[TaskId]:
        ids = sorted([*self.last, *(row.task.id for row in self.rows if row.task)])
        return list({task.series: task for task in ids}.values())


@dataclass
class Page:
    parts: list[str | Table | Generated]
    """A string is the people's text, with its line ends."""
    newline: str = "\n"

    @property
    def tables(self) -> list[Table]:
        return [part for part in self.parts if isinstance(part, Table)]

    def region(self, kind: Kind) -> Generated | None:
        return next((p for p in self.parts if isinstance(p, Generated) and p.kind is kind), None)

    def append(self, part: Table | Generated) -> None:
        if self.parts:
            self.parts.append(self.newline * (1 if self.text().endswith("\n") else 2))
        self.parts.append(part)

    def text(self) -> str:
        return "".join(
            part if isinstance(part, str) else "".join(s + self.newline for s in _lines(part)) for part in self.parts
        )


def _lines(part: Table | Generated) -> list[str]:
    if isinstance(part, Table):
        last = ",".join(map(str, part.highest()))
        opening = f"<!-- annotbot:table {part.number} last={last} -->"
        return [opening, *part.header, *(row.line for row in part.rows), END]
    if part.kind is Kind.SUMMARY:
        return [f"<!-- annotbot:campaign {part.details} -->", *part.lines, END]
    return part.lines


def campaign_details(text: str) -> str | None:
    """What the campaign marker in `text` holds, without reading the rest."""
    for line, fenced in with_fencing(text.removeprefix("\ufeff").split("\n")):
        marker = None if fenced else _MARKER.fullmatch(line.strip())
        if marker and marker[1].lower() == Kind.SUMMARY.value:
            return marker[2].strip()
    return None


def read_page(text: str, first: bool) -> Page:
    """Parse a page. A first page's unmarked task tables are adopted, as table number 0."""
    page = Page([], "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n")
    if text.startswith("\ufeff"):
        page.parts.append(text[0])
    raw = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text.removeprefix("\ufeff"))
    lines = [line.rstrip("\r\n") for line in raw]
    # Markers and tables that a code block only shows are not looked at.
    *seen, closed = ["" if fenced else line.strip() for line, fenced in with_fencing([*lines, END])]
    if not closed:
        raise TaskListError("a code block is never closed, which would hide the table; add its closing ```")
    for number, line in enumerate(seen, 1):
        if _CONFLICT.match(line):
            raise TaskListError(f"line {number} is a merge conflict; resolve it first")
    adopt_any = first and not any(_MARKER.fullmatch(line) for line in seen)
    announced = False
    at = 0
    while at < len(lines):
        announced = announced or (first and bool(_PADDLE_TABLE.match(seen[at])))
        marker, paddle = _MARKER.fullmatch(seen[at]), _PADDLE_REGION.fullmatch(seen[at])
        if marker:
            end = _end_of_region(seen, at)
            page.parts.append(_read_region(marker, lines[at + 1 : end], at))
            at, announced = end + 1, False
        elif paddle and paddle[2].lower() == "start" and (end := _end_of_paddle_region(seen, at)):
            page.parts += [raw[at], Generated(Kind(paddle[1].lower()), lines[at + 1 : end])]
            at = end
        elif (adopt_any or announced) and (table := _unmarked_table(lines, seen, at)):
            page.parts.append(table)
            at, announced = at + len(table.header) + len(table.rows), False
        else:
            page.parts.append(raw[at])
            at += 1
    return page


def _markers_after(seen: Sequence[str], start: int) -> Iterator[tuple[int, str]]:
    for at in range(start + 1, len(seen)):
        if _MARKER.fullmatch(seen[at]) or _PADDLE_REGION.fullmatch(seen[at]):
            yield at, seen[at].lower()


def _end_of_region(seen: Sequence[str], start: int) -> int:
    if "annotbot:end" in seen[start].lower()[:20]:
        raise TaskListError(f"line {start + 1} ends a region whose opening marker is gone")
    at, marker = next(_markers_after(seen, start), (0, ""))
    if "annotbot:end" not in marker[:20]:
        raise TaskListError(f"the region that starts on line {start + 1} lacks its {END}")
    return at


def _end_of_paddle_region(seen: Sequence[str], start: int) -> int:
    at, marker = next(_markers_after(seen, start), (0, ""))
    return at if " end bot" in marker else 0


def _read_region(marker: re.Match[str], lines: list[str], at: int) -> Table | Generated:
    if marker[1].lower() == Kind.SUMMARY.value:
        return Generated(Kind.SUMMARY, lines, marker[2].strip())
    details = _TABLE_DETAILS.fullmatch(marker[2].strip())
    rule = next((i for i, line in enumerate(lines) if i and _is_rule(line)), 0)
    look = read_look(lines[rule - 1], lines[rule + 1 :]) if rule else Look(())
    if details is None or not look.holds_tasks:
        raise TaskListError(f"the table on line {at + 1} needs its marker and a header with Task and File columns")
    rows = [Row(line, read_row(line, look)) for line in lines[rule + 1 :]]
    last = tuple(filter(None, map(parse_id, (details[2] or "").split(","))))
    return Table(int(details[1]), tuple(lines[: rule + 1]), look, rows, last)


def _is_rule(line: str) -> bool:
    return "|" in line and all(re.fullmatch(":?-+:?", cell) for cell in split_row(line))


def _unmarked_table(lines: Sequence[str], seen: Sequence[str], at: int) -> Table | None:
    if "|" not in seen[at] or at + 1 == len(seen) or not _is_rule(seen[at + 1]):
        return None
    end = next((i for i in range(at + 2, len(seen)) if "|" not in seen[i]), len(seen))
    look = read_look(lines[at], lines[at + 2 : end])
    if not look.holds_tasks:
        return None
    rows = [Row(line, read_row(line, look)) for line in lines[at + 2 : end]]
    return Table(0, tuple(lines[at : at + 2]), look, rows)

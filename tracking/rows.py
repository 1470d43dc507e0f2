"""One row of the table, read and written in the look that its table has."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import Enum
from urllib.parse import unquote

from annotbot.tracking.ids import fold, parse_id
from annotbot.tracking.markdown import hidden_word, inert, join_row, name_span, split_row
from annotbot.tracking.tasks import Claimant, Coverage, Status, Task, TaskListError, marked_status


class Column(Enum):
    """A column that the bot fills, with the headers that it goes by."""

    ID = r"(task ?)?id|tasks?|#|no\.?|序号|(任务)?编号"
    FILE = r"(file|path|module)s?( ?(name|path))?|(所在)?文件(名|路径)?|路径"
    APIS = r"(number of |# ?)?apis?( ?(count|数量|数))?"
    COVERAGE = r"coverage|覆盖率"
    STATUS = r"status|state|(任务)?状态"
    CLAIMANTS = r"(claimant|assignee|owner)s?|claimed by|认领人.*"
    PULLS = r"(任务 ?)?(prs?|pull requests?)( ?(links?|链接))?"
    LEFT = r"left( for people)?|剩余.*"


HEADER = ("Task", "File", "APIs", "Coverage", "Status", "Claimant", "Pull requests", "Left")
_SECOND = "\u26a0\ufe0f"
_MARK = re.compile("[" + "".join(status.mark for status in Status) + _SECOND + "]")
_NOTE = re.compile(r" ?<!--annotbot ([^<>|]*)-->")
_BREAK = re.compile(r"<br ?/?>", re.I)
_DONE_ON = re.compile(r"✅\ufe0f?(?: ?\([0-9/.-]+\))?")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_LOGIN = re.compile(r"@[A-Za-z0-9][\w-]*(?:\[bot\])?")
_PULL = re.compile(r"\[[^\[\]]*\]\([^()\s]*\)|https?://[^\s<>,()]+|(?<![\w.-])(?:[\w.-]+/[\w.-]+)?#[0-9]+")
_NOBODY = frozenset({"", "-", "--", "/", "n/a", "none", "tbd", "无", "暂无"})


@dataclass(frozen=True)
class Look:
    """Which column is which, and where a table without a status column shows the status."""

    columns: tuple[Column | None, ...]
    marks_ids: bool = False
    """Paddle's typing table: `✅A-1`. Without it or a status column, `✅` follows the file."""

    @property
    def holds_tasks(self) -> bool:
        return Column.ID in self.columns and Column.FILE in self.columns


def read_look(header: str, rows: Sequence[str]) -> Look:
    columns: list[Column | None] = []
    for cell in split_row(header):
        title = " ".join(fold(cell).strip("*_` ").casefold().split())
        column = next((known for known in Column if re.fullmatch(known.value, title)), None)
        columns.append(None if column in columns else column)
    look = Look(tuple(columns))
    marks_ids = any(marked_status(_cells(row, look).get(Column.ID, "")) for row in rows)
    return replace(look, marks_ids=marks_ids)


def _cells(line: str, look: Look) -> dict[Column, str]:
    return {c: cell for c, cell in zip(look.columns, split_row(line), strict=False) if c}


def read_row(line: str, look: Look) -> Task | None:
    """The task in a row; None for a row without an id, such as a subheading."""
    found = _NOTE.search(line)
    words = (word.partition("=") for word in (found[1].split() if found else ()))
    note = {key: unquote(value, errors="surrogateescape") for key, _, value in words}
    cells = _cells(_NOTE.sub("", line), look)
    id_cell, file_cell = cells.get(Column.ID, ""), cells.get(Column.FILE, "")
    task_id = parse_id(re.sub(r"[~*`]|</?(?:del|s)>", "", _MARK.sub("", _LINK.sub(r"\1", id_cell))))
    if task_id is None:
        if found:
            raise TaskListError(f"{id_cell[:40]!r} is not an id, such as C-7; restore the one that this row had")
        return None
    path = _read_path(file_cell)
    if inert(note.get("path", "")) == path:
        path = note.get("path", "")
    status = _read_status(cells, look)
    # The visible mark wins where a person changed it.
    noted = next((s for s in Status if s.name.lower() == note.get("status")), status)
    if _shown_status(noted, look) is status:
        status = noted
    apis = re.search("[0-9]{1,9}", cells.get(Column.APIS, ""))
    left = re.findall("`([^`]+)`", cells.get(Column.LEFT, "")) or re.findall("[^ ]+", note.get("left", ""))
    return Task(
        id=task_id,
        path=path,
        apis=int(apis[0]) if apis else None,
        coverage=_read_coverage(cells.get(Column.COVERAGE) or note.get("slots", "")),
        status=status,
        claimants=_read_claimants(cells.get(Column.CLAIMANTS, ""), note, status),
        pulls=tuple(_PULL.findall(cells.get(Column.PULLS, ""))),
        shape=note.get("shape", ""),
        bot_finished="finished" in note,
        left=tuple(unquote(name) for name in left),
        dropped=any(re.search("~~|<del>|<s>", cell) for cell in (id_cell, file_cell)),
        missing="missing" in note,
    )


def _read_path(cell: str) -> str:
    spans = re.findall("`([^`]+)`", cell)
    if not spans:
        bare = _DONE_ON.sub("", _BREAK.sub("", _LINK.sub(r"\1", cell)))
        spans = [re.sub(r"~~|\*\*|</?(?:del|s)>|\\(?=_)", "", bare)]
    # A long path is split over several spans, each but the last ending a folder.
    path = spans[0].strip()
    for span in spans[1:]:
        if not path.endswith(".py"):
            path += span.strip()
    return path.replace("\\", "/").removeprefix("./")


def _read_status(cells: dict[Column, str], look: Look) -> Status:
    if Column.STATUS in look.columns:
        cell = cells.get(Column.STATUS, "")
        words = " ".join(re.findall("[a-z]+", cell.casefold()))
        return next((s for s in Status if s.value == words), marked_status(cell) or Status.FREE)
    if look.marks_ids:
        return marked_status(cells.get(Column.ID, "")) or Status.FREE
    return Status.DONE if "✅" in cells.get(Column.FILE, "").rpartition("`")[2] else Status.FREE


def _shown_status(status: Status, look: Look) -> Status:
    """The nearest status that the table's look can show."""
    if Column.STATUS in look.columns:
        return status
    if look.marks_ids:
        return Status.FREE if status is Status.DECLINED else status
    return status if status is Status.DONE else Status.FREE


def _read_coverage(text: str) -> Coverage | None:
    match = re.search(r"([0-9]{1,9}) ?/ ?([0-9]{1,9})(?:[ ,(+]+([0-9]{1,9}))?", text)
    return Coverage(int(match[1]), int(match[2]), int(match[3] or 0)) if match else None


def _read_claimants(cell: str, note: dict[str, str], status: Status) -> tuple[Claimant, ...]:
    derived = note.get("derived", "").split(",")
    claimants: list[Claimant] = []
    for part in re.split("[,，、]", _BREAK.sub(",", re.sub("~~.*?~~", "", cell))):
        typed = _MARK.sub("", part).strip()
        unmarked = status if status is Status.DONE else Status.CLAIMED
        for name in _LOGIN.findall(part) or ([] if fold(typed).casefold() in _NOBODY else [typed]):
            standing = marked_status(part) or unmarked
            claimants.append(Claimant(name, standing, _SECOND[0] in part, name[1:] in derived))
    return tuple(claimants)


def write_row(task: Task, look: Look, today: date, line: str = "") -> str:
    """The row for `task`. Cells of the old `line` that still hold stay as they were typed."""
    old = read_row(line, look) if line else None
    if old == task:
        return line
    cells = split_row(_NOTE.sub("", line)) if line else []
    cells += [""] * (len(look.columns) - len(cells))
    for position, column in enumerate(look.columns):
        if column is None:
            continue
        cell = _write_cell(task, column, look, today)
        if old is None or cell != _write_cell(old, column, look, today):
            cells[position] = cell
    if note := _write_note(task, look):
        cells[look.columns.index(Column.FILE)] += f" <!--annotbot {note}-->"
    return join_row(cells)


def _write_cell(task: Task, column: Column, look: Look, today: date) -> str:
    def struck(text: str) -> str:
        return f"~~{text}~~" if task.dropped and text else text

    shown = _shown_status(task.status, look)
    own_column = Column.STATUS in look.columns
    match column:
        case Column.ID:
            return struck(f"{shown.mark if look.marks_ids else ''}{task.id}")
        case Column.FILE:
            dated = shown is Status.DONE and not own_column and not look.marks_ids
            done_on = f"✅({today.year}/{today.month}/{today.day})" if dated else ""
            return struck(name_span(task.path)) + done_on
        case Column.APIS:
            return struck("" if task.apis is None else str(task.apis))
        case Column.COVERAGE:
            return spell_coverage(task.coverage)
        case Column.STATUS:
            return f"{shown.mark} {shown.value}"
        case Column.CLAIMANTS:
            marked = own_column or look.marks_ids
            names = [
                (c.status.mark if marked or c.derived else "") + c.name + _SECOND * c.second for c in task.claimants
            ]
            return _stacked(names, look)
        case Column.PULLS:
            return _stacked(task.pulls, look)
        case Column.LEFT:
            return _write_left(task)


def spell_coverage(coverage: Coverage | None) -> str:
    if coverage is None:
        return ""
    waived = f" ({coverage.waived} waived)" if coverage.waived else ""
    return f"{coverage.filled}/{coverage.total}{waived}"


def _stacked(entries: Sequence[str], look: Look) -> str:
    if look.marks_ids and len(entries) > 1:
        return "".join(f"{entry}<br/>" for entry in entries)
    return "<br/>".join(entries)


def _write_left(task: Task) -> str:
    if not task.left:
        return ""
    count = task.coverage.left if task.coverage else len(task.left)
    more = f" and {count - len(task.left)} more" if count > len(task.left) else ""
    names = ", ".join(map(name_span, task.left)) + more
    return names if count <= 2 else f"<details><summary>{count} left</summary>{names}</details>"


def _write_note(task: Task, look: Look) -> str:
    """What the row has to remember and has no column for."""
    coverage = task.coverage if Column.COVERAGE not in look.columns else None
    left = task.left if Column.LEFT not in look.columns else ()
    values = {
        "shape": task.shape,
        "path": task.path if inert(task.path) != task.path or task.path[:2] == "./" else "",
        "status": "" if _shown_status(task.status, look) is task.status else task.status.name.lower(),
        "slots": f"{coverage.filled}/{coverage.total},{coverage.waived}" if coverage else "",
        "derived": ",".join(claimant.name[1:] for claimant in task.claimants if claimant.derived),
        "left": " ".join(name.replace("%", "%25").replace(" ", "%20") for name in left),
    }
    words = [f"{key}={hidden_word(value)}" for key, value in values.items() if value]
    return " ".join(words + ["finished"] * task.bot_finished + ["missing"] * task.missing)

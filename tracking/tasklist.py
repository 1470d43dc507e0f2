"""The stored task list: one Markdown text, or several where one would be too long."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from datetime import date

from annotbot.tracking import board
from annotbot.tracking.campaign import Campaign, read_campaign, write_campaign
from annotbot.tracking.ids import TaskId
from annotbot.tracking.markdown import table
from annotbot.tracking.pages import Generated, Kind, Page, Row, Table, read_page
from annotbot.tracking.rows import HEADER, read_look, write_row
from annotbot.tracking.tasks import Task, TaskListError


@dataclass(frozen=True)
class PageWrite:
    index: int
    text: str


class TaskList:
    """The list as it was read. `texts` are its pages, and none for a list not yet made."""

    def __init__(self, texts: Sequence[str] = ()) -> None:
        self.texts = tuple(texts)
        self._pages = [read_page(text, first=not i) for i, text in enumerate(texts or [""])]
        tables = [found for page in self._pages for found in page.tables]
        for adopted in (found for found in tables if not found.number):
            adopted.number = max(found.number for found in tables) + 1
        summary = self._pages[0].region(Kind.SUMMARY)
        self.campaign = read_campaign(summary.details) if summary else None

        # A row is on two pages when a run died while moving it. The later page has the newer.
        self._home: dict[TaskId, int] = {}
        tasks: dict[TaskId, Task] = {}
        for index, page in enumerate(self._pages):
            for task in _tasks_on(page):
                if self._home.get(task.id) == index:
                    raise TaskListError(f"two rows have the id {task.id}; remove or renumber one")
                self._home[task.id], tasks[task.id] = index, task
        self.tasks = tuple(sorted(tasks.values(), key=lambda task: task.id))

    def next_id(self, series: str) -> TaskId:
        """The first id never used: in the last table's series, or in `series` for a new list."""
        tables = sorted((t for page in self._pages for t in page.tables), key=lambda t: t.number)
        used = [task for found in tables for task in found.highest()]
        if not used:
            return TaskId(series, 1)
        series = used[-1].series
        width = max((task.id.width for task in self.tasks if task.id.series == series), default=1)
        return TaskId(series, max(t.number for t in used if t.series == series) + 1, width)

    def writes(
        self, campaign: Campaign, tasks: Sequence[Task], today: date, limit: int | None = None
    ) -> list[PageWrite]:
        """The pages that change, in an order that loses no row if the writing stops halfway."""
        pages = [Page([copy(part) for part in page.parts], page.newline) for page in self._pages]
        _write_summary(pages[0], campaign.recording(board.Progress.of(tasks).on(today)), tasks)
        fresh = {task.id: task for task in tasks}
        for index, page in enumerate(pages):
            for found in page.tables:
                found.rows = list(self._updated_rows(found, index, fresh, today))
        if not any(page.tables for page in pages):
            header = table(HEADER, [])
            pages[0].append(Table(1, tuple(header), read_look(header[0], [])))
        last = max(reversed([t for page in pages for t in page.tables]), key=lambda t: t.number)
        last.rows[_end_of_tasks(last) : _end_of_tasks(last)] = [
            Row(write_row(task, last.look, today), task) for task in tasks if task.id not in self._home
        ]
        if limit is not None:
            _spill(pages, limit)
        return self._in_safe_order(pages)

    def _updated_rows(self, found: Table, index: int, fresh: dict[TaskId, Task], today: date) -> Iterator[Row]:
        for row in found.rows:
            if row.task is None:
                yield row
            elif self._home[row.task.id] == index:
                task = fresh.get(row.task.id, row.task)
                line = row.line if task == row.task else write_row(task, found.look, today, row.line)
                yield Row(line, task)

    def _in_safe_order(self, pages: Sequence[Page]) -> list[PageWrite]:
        """A page that gives rows away waits for the pages that take them."""
        ready = list(range(len(pages)))
        for index in reversed(range(len(pages))):
            for task in _tasks_on(pages[index]):
                giver = self._home.get(task.id, index)
                ready[giver] = max(ready[giver], ready[index])
        order = sorted(range(len(pages)), key=lambda index: (ready[index], -index))
        writes = [PageWrite(index, pages[index].text()) for index in order]
        return [
            write
            for write in writes
            if write.index >= len(self.texts) or write.text.strip() != self.texts[write.index].strip()
        ]


def _tasks_on(page: Page) -> Iterator[Task]:
    return (row.task for found in page.tables for row in found.rows if row.task)


def _end_of_tasks(found: Table) -> int:
    """Where new rows go: before any blank line or remark that follows the table."""
    rows = found.rows
    return next((at for at in range(len(rows), 0, -1) if "|" in rows[at - 1].line), 0)


def _write_summary(page: Page, campaign: Campaign, tasks: Sequence[Task]) -> None:
    paddle_board = page.region(Kind.PADDLE_BOARD)
    paddle_contributors = page.region(Kind.PADDLE_CONTRIBUTORS)
    if paddle_board:
        paddle_board.lines = board.paddle_board(tasks, paddle_board.lines)
    if paddle_contributors:
        paddle_contributors.lines = board.paddle_contributors(tasks)
    summary = page.region(Kind.SUMMARY)
    if summary is None:
        page.append(summary := Generated(Kind.SUMMARY, []))
    summary.details = write_campaign(campaign)
    summary.lines = board.summary(
        campaign, tasks, with_statuses=not paddle_board, with_contributors=not paddle_contributors
    )


def _length(text: str) -> int:
    """In UTF-16 units, the larger of the two ways in which a server may count."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _spill(pages: list[Page], limit: int) -> None:
    """Move rows off the end of each page that is too long. Rows never move back."""
    for index, page in enumerate(pages):
        excess = _length(page.text()) - limit
        for found in reversed(page.tables):
            keep = end = _end_of_tasks(found)
            while excess > 0 and keep:
                keep -= 1
                excess -= _length(found.rows[keep].line + page.newline)
            if keep == end:
                continue
            if index and not keep and len(page.tables) == 1:
                raise TaskListError(f"page {index + 1} has no room for a single row")
            if index + 1 == len(pages):
                pages.append(Page([]))
            _continuation(pages[index + 1], found).rows[:0] = found.rows[keep:end]
            del found.rows[keep:end]
        if excess > 0:
            raise TaskListError(f"page {index + 1} is over {limit:,} characters even without its rows; shorten it")


def _continuation(page: Page, source: Table) -> Table:
    for found in page.tables:
        if (found.number, found.look.columns) == (source.number, source.look.columns):
            return found
    found = replace(source, rows=[], last=())
    if page.tables:
        at = page.parts.index(page.tables[0])
        page.parts[at:at] = [found, page.newline]
    else:
        page.append(found)
    return found

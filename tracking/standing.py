"""Each task's status, claimants and pull requests, rebuilt from the code and the activity."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from annotbot.tracking.activity import Activity, Contribution, PullState
from annotbot.tracking.holders import Holders
from annotbot.tracking.ids import TaskId
from annotbot.tracking.planning import FileWork
from annotbot.tracking.tasks import Claimant, Status, Task

MAX_LEFT_LISTED = 40
_MAX_PER_CELL = 10
_MERGED = (Status.DONE, Status.PARTLY_DONE)
_OPEN = (Status.APPROVED, Status.IN_REVIEW)
_REFERENCE = re.compile(r"(?:([\w.-]+/[\w.-]+)(?:#|/pull/|/issues/)|#)([0-9]{1,9})")


def with_activity(tasks: Sequence[Task], activity: Activity, holders: Holders) -> list[Task]:
    """The tasks as the comments and pull requests have left them."""
    pulls: dict[TaskId, list[Contribution]] = defaultdict(list)
    for pull in sorted(activity.contributions, key=lambda pull: pull.number):
        for task in pull.tasks:
            pulls[task].append(pull)
    qualified = any(re.match(r"[\w.-]+/[\w.-]+#", pull) for task in tasks for pull in task.pulls)
    prefix = activity.repository if qualified else ""
    return [task if task.dropped else _rebuilt(task, pulls[task.id], holders, activity, prefix) for task in tasks]


def _rebuilt(task: Task, pulls: list[Contribution], holders: Holders, activity: Activity, prefix: str) -> Task:
    cell = {_number(written, activity.repository) or written: written for written in task.pulls}
    known = {pull.number for pull in pulls}
    # Pull requests from before the adoption, or in another repository, are known by the cell alone.
    merged_elsewhere = task.status in _MERGED and bool(cell.keys() - known)
    declined = _declined(task, pulls, holders)
    for pull in pulls:
        if pull.state is PullState.CLOSED and pull not in declined:
            cell.pop(pull.number, None)
        elif len(cell) < _MAX_PER_CELL:
            cell.setdefault(pull.number, f"{prefix}#{pull.number}")

    claimants = _claimants(task, pulls, holders)
    states = {pull.state for pull in pulls}
    status = _first_that_holds(
        {
            Status.APPROVED: PullState.APPROVED in states,
            Status.IN_REVIEW: PullState.OPEN in states,
            Status.CLAIMED: any(claimant.status not in _MERGED for claimant in claimants),
            Status.DECLINED: bool(declined),
            Status.PARTLY_DONE: PullState.MERGED in states or merged_elsewhere,
        }
    )
    if task.coverage is None and task.status is Status.DONE:
        status = Status.DONE
    finished = any(pull.state is PullState.MERGED and pull.shapes.get(task.id) == task.shape for pull in pulls)
    return replace(
        task,
        status=status,
        claimants=tuple(claimants[:_MAX_PER_CELL]),
        pulls=tuple(cell.values()),
        bot_finished=task.bot_finished or finished,
    )


def _first_that_holds(conditions: Mapping[Status, bool]) -> Status:
    return next((status for status, holds in conditions.items() if holds), Status.FREE)


def _number(written: str, repository: str) -> int | None:
    """The number of a pull request of this repository, however the cell spells it."""
    references = _REFERENCE.findall(written)
    if references and references[-1][0].casefold() in ("", repository.casefold()):
        return int(references[-1][1])
    return None


def _declined(task: Task, pulls: list[Contribution], holders: Holders) -> list[Contribution]:
    """The bot's last pull request, if it was closed unmerged and nobody has asked again."""
    last = [pull for pull in pulls if pull.by_bot][-1:]
    asked = holders.retried.get(task.id)
    return [
        pull for pull in last if pull.state is PullState.CLOSED and not (asked and pull.closed and asked >= pull.closed)
    ]


def _claimants(task: Task, pulls: list[Contribution], holders: Holders) -> list[Claimant]:
    theirs = [pull for pull in pulls if not pull.by_bot]
    accounted = holders.heard.get(task.id, set()) | {pull.author.casefold() for pull in theirs}
    found = {
        claimant.name.casefold(): claimant
        for claimant in task.claimants
        if not claimant.derived and (claimant.status in _MERGED or claimant.name[1:].casefold() not in accounted)
    }

    def add(login: str, status: Status, second: bool = False) -> None:
        found[f"@{login}".casefold()] = Claimant(f"@{login}", status, second, derived=True)

    for pull in theirs:
        if pull.state is PullState.MERGED and f"@{pull.author}".casefold() not in found:
            add(pull.author, Status.PARTLY_DONE)
    working = {pull.author.casefold() for pull in pulls if pull.is_open}
    taken = bool(working) or any(claimant.status not in _MERGED for claimant in found.values())
    for login in holders.of(task.id):
        if login.casefold() not in working:
            add(login, Status.CLAIMED, second=taken)
        taken = True
    for pull in theirs:
        if pull.is_open:
            add(pull.author, Status.APPROVED if pull.state is PullState.APPROVED else Status.IN_REVIEW)
    return list(found.values())


def without_activity(task: Task) -> Task:
    """With no GitHub to ask, the cells are the record: a typed name is a claim."""
    if task.dropped or task.status in (*_OPEN, Status.DECLINED):
        return task
    status = _first_that_holds(
        {
            Status.DONE: task.status is Status.DONE and task.coverage is None,
            Status.CLAIMED: any(claimant.status not in _MERGED for claimant in task.claimants),
            Status.PARTLY_DONE: task.status in _MERGED,
        }
    )
    return replace(task, status=status)


def with_code(task: Task, work: FileWork | None) -> Task:
    """The code has the last word on whether a task is done, and on what is left of it."""
    if task.dropped or work is None:
        return task
    done = not work.left
    credit = Status.DONE if done else Status.PARTLY_DONE
    claimants = tuple(
        replace(claimant, status=credit, second=False)
        if claimant.status in _MERGED or (done and not claimant.derived and not task.pulls)
        else claimant
        for claimant in task.claimants
    )
    if done:
        credited = tuple(claimant for claimant in claimants if claimant.status is Status.DONE)
        return replace(task, status=Status.DONE, claimants=credited, left=())
    left = work.left[:MAX_LEFT_LISTED] if task.bot_finished else ()
    return replace(task, claimants=claimants, left=left)

"""Bringing the tasks in line with the files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from annotbot.tracking.ids import TaskId
from annotbot.tracking.tasks import Coverage, Task, TaskListError, is_under


@dataclass(frozen=True)
class FileWork:
    """What there is to do in one file."""

    path: str
    apis: int
    coverage: Coverage
    shape: str
    left: tuple[str, ...]
    """Every slot that is neither filled nor waived."""


@dataclass(frozen=True)
class Inventory:
    """The files of one tree."""

    work: Mapping[str, FileWork]
    """Each file that could be read, with what others depend on first."""
    exists: Callable[[str], bool]
    renamed: Mapping[str, str]
    """Old path to new path, from version control."""


def refresh(tasks: Sequence[Task], inventory: Inventory, paths: Collection[str], next_id: TaskId) -> list[Task]:
    """Follow moved and deleted files, count again, and add a task for each new file in `paths`."""
    # A row that names a pattern stands for no single file, and is left as it is.
    gone = [
        task
        for task in tasks
        if (task.missing or not task.dropped)
        and not inventory.exists(task.path)
        and (task.shape or not set(task.path) & set("*{"))
    ]
    listed = {task.path for task in tasks}
    moved = _moves(gone, [path for path in inventory.work if path not in listed], inventory)
    lost = {task.id for task in gone} - moved.keys()
    if len(lost) == len(tasks) > 0 and not any(task.shape for task in tasks):
        raise TaskListError(f"none of its files is in this repository; the first is {tasks[0].path!r}")

    fresh = [
        replace(task, dropped=True, missing=True, left=())
        if task.id in lost
        else _counted(replace(task, path=moved.get(task.id, task.path)), inventory)
        for task in tasks
    ]
    listed.update(moved.values())
    for path, work in inventory.work.items():
        if path not in listed and work.coverage.total and any(is_under(path, p) for p in paths):
            fresh.append(_counted(Task(next_id, path), inventory))
            next_id = replace(next_id, number=next_id.number + 1)
    return fresh


def _counted(task: Task, inventory: Inventory) -> Task:
    work = inventory.work.get(task.path)
    if work is None or (task.dropped and not task.missing):
        return task
    return replace(
        task,
        apis=work.apis,
        coverage=work.coverage,
        shape=work.shape,
        bot_finished=task.bot_finished and task.shape == work.shape,
        dropped=False,
        missing=False,
    )


def _moves(gone: Sequence[Task], new: Sequence[str], inventory: Inventory) -> dict[TaskId, str]:
    """Where each missing file went, when exactly one new file can be it."""
    if not gone or not new:
        return {}
    renamed = inventory.renamed
    by_shape = _grouped((inventory.work[path].shape, path) for path in new)
    by_name = _grouped((path.rpartition("/")[2], path) for path in new)
    free = set(new)
    moved: dict[TaskId, str] = {}

    def by_history(task: Task) -> list[str]:
        return [renamed[task.path]] if task.path in renamed else []

    def by_content(task: Task) -> list[str]:
        same = [p for p in by_shape.get(task.shape, []) if inventory.work[p].coverage.total]
        return same if len(same) < 2 else [p for p in same if p in by_file_name(task)]

    def by_file_name(task: Task) -> list[str]:
        return by_name.get(task.path.rpartition("/")[2], [])

    def by_ending(task: Task) -> list[str]:
        # People's tables often leave out a leading `python/` or `src/`.
        return [] if task.shape else [p for p in by_file_name(task) if p.endswith("/" + task.path)]

    for finder in (by_history, by_content, by_ending):
        for task in gone:
            found = [] if task.id in moved else [path for path in finder(task) if path in free]
            if len(found) == 1:
                moved[task.id] = found[0]
                free.remove(found[0])
    return moved


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups

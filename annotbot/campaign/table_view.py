"""The progress table, as `status` prints it."""

from __future__ import annotations

import json
from collections.abc import Sequence

from annotbot.tracking.board import Progress
from annotbot.tracking.markdown import inert, name_span, one_line, table
from annotbot.tracking.rows import HEADER, spell_coverage
from annotbot.tracking.tasks import Status, Task


def progress_line(tasks: Sequence[Task]) -> str:
    return ". ".join(f"{name}: {share}" for name, share in Progress.of(tasks).shares().items()) + "."


def progress_table(tasks: Sequence[Task]) -> list[str]:
    shares = Progress.of(tasks).shares()
    return table(list(shares), [list(shares.values())])


def progress_data(tasks: Sequence[Task]) -> dict[str, object]:
    progress = Progress.of(tasks)
    return {
        "files": progress.files,
        "bot_finished": progress.bot_finished,
        "statuses": {status.value: progress.statuses[status] for status in Status},
        "slots": vars(progress.coverage),
    }


def _cells(task: Task, markdown: bool) -> list[str]:
    name = name_span if markdown else inert
    more = task.coverage.left - len(task.left) if task.left and task.coverage else 0
    return [
        str(task.id),
        name(task.path),
        "" if task.apis is None else str(task.apis),
        spell_coverage(task.coverage),
        f"{task.status.mark} {task.status.value}" if markdown else task.status.value,
        ", ".join(one_line(claimant.name) + " (second)" * claimant.second for claimant in task.claimants),
        ", ".join(map(one_line, task.pulls)),
        ", ".join(map(name, task.left)) + f" and {more} more" * (more > 0),
    ]


def as_text(tasks: Sequence[Task], with_left: bool) -> str:
    rows = [list(HEADER), *(_cells(task, markdown=False) for task in tasks)]
    widths = [max(len(row[column]) for row in rows) for column in range(len(HEADER) - 1)]
    lines: list[str] = []
    for row, task in zip(rows, [None, *tasks], strict=True):
        left = (
            row[-1] if task is None or not task.left else str(task.coverage.left if task.coverage else len(task.left))
        )
        lines.append("  ".join([*map(str.ljust, row, widths), left]).rstrip())
        if with_left and task and task.left:
            lines.append(f"    left: {row[-1]}")
    return "\n".join([*lines, "", progress_line(tasks)])


def as_markdown(tasks: Sequence[Task]) -> str:
    return "\n".join([*progress_table(tasks), "", *table(HEADER, (_cells(task, markdown=True) for task in tasks))])


def as_json(tasks: Sequence[Task]) -> str:
    listed = [
        {
            "id": str(task.id),
            "path": task.path,
            "apis": task.apis,
            "slots": task.coverage and vars(task.coverage),
            "status": task.status.value,
            "claimants": [claimant.name for claimant in task.claimants],
            "pull_requests": task.pulls,
            "bot_finished": task.bot_finished or task.status is Status.DONE,
            "left": task.left,
        }
        for task in tasks
    ]
    return json.dumps({"progress": progress_data(tasks), "tasks": listed})

"""What `submit` has learned and may not write to a list in the working tree. Losing it only costs a second look."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from annotbot.tracking.tasks import Status, Task
from annotbot.writing import write_atomically


class Memory(msgspec.Struct):
    #: Files that the bot has nothing more for, with the shape that they had then.
    finished: dict[str, str] = {}
    #: Files on a local branch, with their shape and the number of slots that were open before it.
    offered: dict[str, tuple[str, int]] = {}

    @staticmethod
    def read(path: Path | None) -> Memory:
        with suppress(OSError, ValueError):
            if path:
                return msgspec.convert(json.loads(path.read_bytes()), Memory)
        return Memory()

    def write(self, path: Path) -> None:
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, json.dumps(msgspec.to_builtins(self)).encode())

    def applied_to(self, task: Task) -> Task:
        shape, left = self.offered.get(task.path, (None, 0))
        if shape == task.shape and task.coverage and task.coverage.left < left:
            # Its branch has been merged, which without a pull request shows only in the code.
            status = Status.PARTLY_DONE if task.status is Status.FREE else task.status
            return replace(task, bot_finished=True, status=status)
        return replace(task, bot_finished=True) if self.finished.get(task.path) == task.shape else task

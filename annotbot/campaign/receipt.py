"""What a campaign command did, for a terminal, a script and the Actions runner."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING

from annotbot.campaign.table_view import progress_data, progress_line, progress_table
from annotbot.tracking.board import Progress
from annotbot.tracking.markdown import code, one_line
from annotbot.tracking.tasks import Status, Task

if TYPE_CHECKING:
    from annotbot.publish.outlets import Draft


class Action(Enum):
    """With its words for a real run and for a preview."""

    OPEN = ("Opened", "Would open")
    UPDATE = ("Updated", "Would update")
    CLOSE = ("Closed", "Would close")
    PREPARE = ("Prepared", "Prepared")


@dataclass(frozen=True)
class Step:
    action: Action
    #: A pull request's URL, or a branch.
    name: str
    draft: Draft | None = None
    detail: str = ""


@dataclass
class Receipt:
    #: The task list's path or URL.
    tracker: str
    tasks: Sequence[Task] = ()
    preview: bool = False
    steps: list[Step] = field(default_factory=list[Step])
    notes: list[str] = field(default_factory=list[str])
    #: Why nothing was opened.
    reason: str = ""

    def _verb(self, step: Step) -> str:
        return step.action.value[self.preview]

    def text(self) -> Iterator[str]:
        for step in self.steps:
            yield one_line(f"{self._verb(step)} {step.name}: {step.draft.title if step.draft else step.detail}")
            if self.preview and step.draft and step.action is not Action.PREPARE:
                yield from ("", *(f"  | {line}".rstrip() for line in step.draft.body.strip().splitlines()), "")
        yield from map(one_line, self.notes)
        if self.reason:
            yield f"Opened nothing: {self.reason}"
        if self.tasks:
            yield f"{one_line(self.tracker)}: {progress_line(self.tasks)}"

    def json(self) -> str:
        steps = [
            {"action": step.action.name.lower(), "name": step.name}
            | (
                {
                    "title": step.draft.title,
                    "body": step.draft.body,
                    "tasks": [file.id for file in step.draft.files],
                    "files": list(step.draft.contents),
                    "edits": step.draft.edits,
                }
                if step.draft
                else {"reason": step.detail}
            )
            for step in self.steps
        ]
        about = {"task_list": self.tracker, "preview": self.preview, "progress": progress_data(self.tasks)}
        return json.dumps({**about, "steps": steps, "notes": self.notes, "reason": self.reason or None}, indent=2)

    def tell_runner(self) -> None:
        """Write the step's outputs and its summary."""
        progress = Progress.of(self.tasks)
        opened = [step.name for step in self.steps if step.action is Action.OPEN and not self.preview]
        outputs = {
            "task-list": self.tracker,
            "files": progress.files,
            "files-done": progress.statuses[Status.DONE],
            "files-bot-finished": progress.bot_finished,
            "opened": len(opened),
            "pull-requests": json.dumps(opened),
            "reason": self.reason,
        }
        append_for_runner("GITHUB_OUTPUT", [f"{name}={one_line(str(value))}" for name, value in outputs.items()])
        linked = self.tracker if self.tracker.startswith("http") else code(self.tracker)
        lines = ["", f"### annotbot: {linked}", "", *progress_table(self.tasks), ""]
        for step in self.steps:
            name = step.name if step.name.startswith("http") else code(step.name)
            lines.append(f"- {self._verb(step)} {name}: {code(step.draft.title if step.draft else step.detail)}")
        lines += [f"- {code(note)}" for note in self.notes[:100]]
        append_for_runner("GITHUB_STEP_SUMMARY", lines + [f"- Opened nothing: {self.reason}"] * bool(self.reason))


def append_for_runner(variable: str, lines: Sequence[str]) -> None:
    if path := os.environ.get(variable):
        with open(path, "a", encoding="utf-8", errors="backslashreplace") as file:
            file.writelines(f"{line}\n" for line in lines)

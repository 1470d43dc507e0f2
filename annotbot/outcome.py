"""What a run of a codemod comes to. Plain data: it outlives the project index, and can be cached."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from annotbot.codemods.proposal import Left, Proposal


class Mode(StrEnum):
    #: Hold back each edit that brings a new pyright error.
    HOLD = "hold"
    #: Keep such edits, and list the errors.
    EXPOSE = "expose"
    UNVERIFIED = "unverified"


@dataclass(frozen=True)
class Change:
    path: Path
    #: None for a new file.
    before: bytes | None
    after: bytes
    #: For each line of `before`, its number in `after`.
    lines: tuple[int, ...] = ()

    def moved(self, line: int) -> int:
        return self.lines[line - 1] if 0 < line <= len(self.lines) else line


@dataclass(frozen=True)
class Edit:
    """A proposal, without what it takes to render it."""

    key: str
    path: Path
    line: int
    subject: str
    summary: str
    reason: str
    confidence: float

    @staticmethod
    def of(proposal: Proposal[Any]) -> Edit:
        p = proposal
        return Edit(p.key, p.path, p.line, p.subject, p.summary, p.reason, p.confidence)


@dataclass(frozen=True, order=True)
class Problem:
    """A pyright error that the edits bring."""

    path: Path
    line: int
    rule: str
    message: str

    @property
    def headline(self) -> str:
        first = self.message.partition("\n")[0]
        return f"{first} ({self.rule})" if self.rule else first


@dataclass(frozen=True)
class Held:
    edit: Edit
    reason: str
    #: The error that it would bring, where that is the reason.
    problem: Problem | None = None


@dataclass(frozen=True, order=True)
class Skipped:
    path: Path
    reason: str


@dataclass(frozen=True)
class Coverage:
    """Of the items that the codemod's survey counts in the file: all, and those done before and after the run."""

    path: Path
    total: int
    before: int
    after: int


@dataclass(frozen=True)
class Outcome:
    """Paths are absolute. Lines count in the files as they were before the changes."""

    root: Path
    changes: tuple[Change, ...] = ()
    written: tuple[Edit, ...] = ()
    held: tuple[Held, ...] = ()
    left: tuple[Left, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    #: One for each file that was read, in path order.
    coverage: tuple[Coverage, ...] = ()
    #: In `Mode.EXPOSE`, the errors that the changes bring.
    exposed: tuple[Problem, ...] = ()
    #: Modules that the changed files import and pyright cannot find. Behind them it proves nothing.
    unresolved: tuple[str, ...] = ()

    @property
    def contents(self) -> dict[Path, bytes]:
        return {change.path: change.after for change in self.changes}

    def renumbered(self, line_of: Callable[[Path, int], int]) -> Outcome:
        def moved(record: Any) -> Any:
            if record is None or (line := line_of(record.path, record.line)) == record.line:
                return record
            return replace(record, line=line)

        return replace(
            self,
            written=tuple(map(moved, self.written)),
            held=tuple(Held(moved(held.edit), held.reason, moved(held.problem)) for held in self.held),
            left=tuple(map(moved, self.left)),
            exposed=tuple(map(moved, self.exposed)),
        )

    def after_writing(self) -> Outcome:
        """With lines counted in the changed files."""
        changes = {change.path: change for change in self.changes}
        return self.renumbered(lambda path, line: changes[path].moved(line) if path in changes else line)

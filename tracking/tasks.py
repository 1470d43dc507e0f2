"""A task: one file, and where the work on it stands."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from annotbot.tracking.ids import TaskId


class TaskListError(Exception):
    """The task list cannot be read or written without losing something."""


class Status(Enum):
    FREE = "free"
    CLAIMED = "claimed"
    IN_REVIEW = "in review"
    APPROVED = "approved"
    PARTLY_DONE = "partly done"
    DONE = "done"
    DECLINED = "declined"

    @property
    def mark(self) -> str:
        return _MARKS[self]


_MARKS = {
    Status.FREE: "🔵",
    Status.CLAIMED: "🙋",
    Status.IN_REVIEW: "🚧",
    Status.APPROVED: "🟢",
    Status.PARTLY_DONE: "🟡",
    Status.DONE: "✅",
    Status.DECLINED: "⛔",
}


def marked_status(text: str) -> Status | None:
    """The status whose mark stands in `text`."""
    return next((status for status, mark in _MARKS.items() if mark in text), None)


@dataclass(frozen=True)
class Coverage:
    """Counts of the slots in scope."""

    filled: int = 0
    total: int = 0
    waived: int = 0

    @property
    def left(self) -> int:
        return self.total - self.filled - self.waived

    def __add__(self, other: Coverage) -> Coverage:
        return Coverage(self.filled + other.filled, self.total + other.total, self.waived + other.waived)


@dataclass(frozen=True)
class Claimant:
    name: str
    """`@login`, or whatever a person typed into the cell."""
    status: Status = Status.CLAIMED
    second: bool = False
    """The task was taken when this claim came."""
    derived: bool = False
    """From a comment or a pull request, so it goes when they do. Typed names stay."""


@dataclass(frozen=True)
class Task:
    id: TaskId
    path: str
    apis: int | None = None
    coverage: Coverage | None = None
    status: Status = Status.FREE
    claimants: tuple[Claimant, ...] = ()
    pulls: tuple[str, ...] = ()
    """As written: `#12`, `Owner/Repo#12` or a URL."""
    shape: str = ""
    """A digest of the file's slots, which filling them does not change."""
    bot_finished: bool = False
    """The bot has done what it can for this shape."""
    left: tuple[str, ...] = ()
    """The first of the slots that the bot left."""
    dropped: bool = False
    """Struck through. The row stays so that its id is never used again."""
    missing: bool = False
    """Dropped because the file is gone, so it comes back when the file does."""

    def is_under(self, path: str) -> bool:
        return is_under(self.path, path)


def is_under(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies in it. Both are relative, with forward slashes."""
    return folder in (".", path) or path.startswith(folder + "/")

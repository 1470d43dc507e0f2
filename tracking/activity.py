"""What people and the bot have done, as the task list needs to know it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum

from annotbot.tracking.ids import TaskId


@dataclass(frozen=True)
class Comment:
    id: int
    author: str
    text: str
    created: datetime
    edited: datetime
    by_maintainer: bool = False


class PullState(Enum):
    OPEN = "open"
    APPROVED = "approved"
    MERGED = "merged"
    CLOSED = "closed"


@dataclass(frozen=True)
class Contribution:
    """A pull request that works on tasks."""

    number: int
    author: str
    tasks: tuple[TaskId, ...]
    state: PullState
    opened: datetime
    closed: datetime | None = None
    by_bot: bool = False
    shapes: Mapping[TaskId, str] = field(default_factory=dict[TaskId, str])
    """For the bot's: the shape that each file had when the bot did what it could."""

    @property
    def is_open(self) -> bool:
        return self.state in (PullState.OPEN, PullState.APPROVED)


@dataclass(frozen=True)
class Activity:
    repository: str
    """`Owner/Repo`, to tell this repository's pull requests in a cell from another's."""
    comments: tuple[Comment, ...] = ()
    contributions: tuple[Contribution, ...] = ()

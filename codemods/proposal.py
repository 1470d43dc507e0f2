"""The shape that every codemod has. Diff, verification, writing, reports and batches are written against it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

if TYPE_CHECKING:
    from annotbot.codemods.project.index import Project

EditT = TypeVar("EditT")

#: Told the stage, the steps done and the steps in all.
Progress = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    """Report nothing."""


@dataclass(frozen=True, order=True)
class Splice:
    """Replaces `Source.text[start:end]`. Keep it minimal: diagnostics are matched through splices."""

    start: int
    end: int
    text: str


def spliced(text: str, splices: Iterable[Splice]) -> str:
    """Apply splices that do not overlap. Insertions at one offset keep their given order."""
    pieces: list[str] = []
    position = 0
    for splice in sorted(splices, key=lambda s: (s.start, s.end)):
        if splice.start < position:
            raise ValueError(f"splices overlap at offset {splice.start}")
        pieces += [text[position : splice.start], splice.text]
        position = splice.end
    return "".join([*pieces, text[position:]])


@dataclass(frozen=True)
class Proposal(Generic[EditT]):
    """The smallest edit that can be kept or held by itself."""

    #: Unique in the project, and unchanged when lines move.
    key: str
    path: Path
    line: int
    #: What is edited, such as `Server.run(port)`.
    subject: str
    #: What it becomes, such as `int | None`.
    summary: str
    reason: str
    #: What the codemod needs to render it.
    edit: EditT
    #: Tried in order when verification rejects this one. They have the same key.
    fallbacks: tuple[Proposal[EditT], ...] = ()
    #: Keys of proposals without which this one must not land.
    requires: frozenset[str] = frozenset()
    confidence: float = 1.0


class Why(StrEnum):
    #: There is too little evidence.
    BLANK = "blank"
    #: The edit could change what the program does.
    GUARDED = "guarded"
    #: It takes a person, as overloads or a new TypeVar do.
    MANUAL = "manual"


@dataclass(frozen=True)
class Left:
    """Something in scope that the codemod leaves alone."""

    key: str
    path: Path
    line: int
    subject: str
    why: Why
    reason: str
    #: A heading under which reports count it by subject, for what is of interest in bulk.
    tally: str = ""


@dataclass(frozen=True)
class Findings(Generic[EditT]):
    proposals: tuple[Proposal[EditT], ...] = ()
    left: tuple[Left, ...] = ()

    @classmethod
    def of(cls, outcomes: Sequence[Proposal[EditT] | Left]) -> Findings[EditT]:
        left = tuple(found for found in outcomes if isinstance(found, Left))
        return cls(tuple(found for found in outcomes if not isinstance(found, Left)), left)


@dataclass(frozen=True)
class Item:
    """One unit of a codemod's work in a file: a slot, an import, an example."""

    subject: str
    line: int
    done: bool
    #: The function or other API that it is part of.
    api: str


@dataclass(frozen=True)
class Fault:
    """A new checker error, placed in the text as it was before the edits."""

    path: Path
    start: int
    end: int
    rule: str
    message: str
    #: The edited text's line at the error. It tells apart errors within one insertion, which share their place.
    excerpt: str = ""


class Codemod(Protocol[EditT]):
    """Every `path` is absolute, and every Python file among them loads.

    A codemod may also have:
    - `generates`: it writes whole files of its own, from all of a file's proposals at once;
    - `reads_other_files`: its result depends on more than `suffixes` covers, so it is never cached;
    - `links_files`: its proposals can require ones in other files;
    - `footprint(project, proposals)`: the other files in which the edits can bring an error, or None if it cannot tell.
    """

    @property
    def name(self) -> str:
        """Its command."""
        ...

    @property
    def title(self) -> str:
        """What it does, to be followed by a path: "Add type annotations for"."""
        ...

    @property
    def suffixes(self) -> tuple[str, ...]:
        """The endings of the files that a directory argument stands for."""
        ...

    def survey(self, project: Project, path: Path) -> Sequence[Item]:
        """The file's work, done and open. Quick: it infers nothing."""
        ...

    def propose(self, project: Project, paths: Sequence[Path], progress: Progress) -> Findings[EditT]: ...

    def render(self, project: Project, path: Path, proposals: Sequence[Proposal[EditT]]) -> Sequence[Splice]:
        """The edits for any subset of the file's proposals, with the imports that the subset needs."""
        ...

    def difference(self, path: Path, before: str, after: str, proposals: Sequence[Proposal[EditT]]) -> str | None:
        """What changed that this codemod may not change, if anything."""
        ...

    def suspects(self, project: Project, fault: Fault, applied: Mapping[str, Proposal[EditT]]) -> Sequence[str]:
        """Keys of the applied proposals that may have caused the fault, likeliest first. May be empty."""
        ...


AnyCodemod = Codemod[Any]

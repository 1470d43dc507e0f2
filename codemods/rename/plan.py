"""What renaming one name comes to, in either language."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from annotbot.codemods.project.index import Project


@dataclass(frozen=True)
class Member:
    """A definition of an attribute, a method or a data member."""

    name: str
    owner: str
    path: Path
    line: int
    is_private: bool

    @property
    def subject(self) -> str:
        return f"{self.owner}.{self.name}"


@dataclass(frozen=True)
class Renaming:
    """The places of one name in one file."""

    old: str
    new: str
    offsets: tuple[int, ...]


class UnsafeError(Exception):
    """The name stays. The message gives the reason."""

    def __init__(self, project: Project, reason: str, path: Path | None = None, line: int | None = None) -> None:
        place = "" if path is None else project.relative(path) + (f":{line}" if line else "")
        super().__init__(f"{reason} ({place})" if place else reason)


def offsets_of(name: str, text: str) -> Iterator[int]:
    """Where the name stands as a whole word, also after an escape such as `\\n`."""
    for match in re.finditer(rf"{re.escape(name)}(?!\w)", text):
        if not re.search(r"(?<!\\)\w$", text[max(match.start() - 2, 0) : match.start()]):
            yield match.start()

"""An outcome with what every format needs to print it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from annotbot.outcome import Held, Mode, Outcome


def printable(text: str) -> str:
    """One line, which cannot move a terminal's cursor or start a workflow command."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text).replace("##[", "## [")


@dataclass(frozen=True)
class Report:
    command: str
    outcome: Outcome
    mode: Mode
    #: The changes are on disk.
    wrote: bool
    #: Paths are printed relative to it.
    directory: Path

    def name(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.directory)).as_posix()

    def place(self, path: Path, line: int | None = None) -> str:
        """Safe at the start of a line in a workflow's log."""
        name = printable(self.name(path))
        return f"{'./' if name.lstrip().startswith('::') else ''}{name}{f':{line}' if line else ''}"

    def repository_name(self, path: Path) -> str:
        """The path as git and GitHub know it. Outside a repository, as a patch applied here needs it."""
        top = next((folder for folder in (self.directory, *self.directory.parents) if (folder / ".git").exists()), None)
        base = top or self.directory
        return path.relative_to(base if path.is_relative_to(base) else self.outcome.root).as_posix()

    def why_held(self, held: Held) -> str:
        if held.problem is None:
            return held.reason
        return f"{self.name(held.problem.path)}:{held.problem.line}: {held.problem.headline}"

    @property
    def coverage(self) -> tuple[int, int, int]:
        """Items in all, done before, and done after."""
        files = self.outcome.coverage
        return sum(f.total for f in files), sum(f.before for f in files), sum(f.after for f in files)

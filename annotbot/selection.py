"""From the paths that a user gives to the project's root and the files to edit."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from annotbot.codemods.errors import AnnotbotError, SourceError
from annotbot.codemods.project import discovery
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import PYTHON_SUFFIXES
from annotbot.outcome import Skipped


def locate(given: Sequence[Path]) -> tuple[Path, list[Path]]:
    """The project's root, and the paths as absolute ones."""
    for path in given:
        if not path.exists():
            raise AnnotbotError(f"{path}: no such file or directory")
    # A link to a file keeps its own name, so that its target is not taken for a file that was asked for.
    paths = [path.resolve() if path.is_dir() else path.parent.resolve() / path.name for path in given]
    root = discovery.find_root(paths, Path.cwd().resolve())
    if root == Path(root.anchor) and root not in paths:
        raise AnnotbotError("the paths are not in one project; give each project its own run")
    return root, list(dict.fromkeys(paths))


@dataclass(frozen=True)
class Selection:
    files: tuple[Path, ...]
    skipped: tuple[Skipped, ...]


def adopt(project: Project, paths: Sequence[Path]) -> None:
    """Count as the project's what was asked for by name, though hidden or ignored. Call it before any analysis."""
    known = set(project.all_files)
    folders = {folder for parent in {path.parent for path in known} for folder in (parent, *parent.parents)}
    for path in paths:
        if path.is_dir() and path not in folders:
            known.update(discovery.walk(path))
        elif path.is_file() and not path.is_symlink():
            known.add(path)
    if len(known) > len(project.all_files):
        project.all_files = sorted(known)


def select(project: Project, paths: Sequence[Path], suffixes: tuple[str, ...]) -> Selection:
    folders = tuple(os.path.join(path, "") for path in paths if path.is_dir())
    found = {path for path in project.all_files if str(path).startswith(folders) and path.name.endswith(suffixes)}
    found.update(path for path in paths if not path.is_dir())
    reasons = {path: _obstacle(project, path, suffixes) for path in sorted(found)}
    return Selection(
        tuple(path for path, reason in reasons.items() if reason is None),
        tuple(Skipped(path, reason) for path, reason in reasons.items() if reason is not None),
    )


def _obstacle(project: Project, path: Path, suffixes: tuple[str, ...]) -> str | None:
    if path.is_symlink():
        return "a symbolic link; give the file that it points to"
    if not path.name.endswith(suffixes):
        return f"not a {' or '.join(suffixes)} file"
    if path.exists() and not path.is_file():
        return "not a regular file"
    if reason := project.off_limits(path):
        return reason
    try:
        source = project.load(path).source if path.suffix in PYTHON_SUFFIXES else project.source(path)
        if source.encode(source.text) != source.data:
            return f"its bytes would not survive an edit in {source.encoding}"
    except SourceError as error:
        return str(error)
    return None

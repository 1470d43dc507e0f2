"""Import roots, and the way between a file and its module name."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

from annotbot.codemods.project.discovery import PROJECT_MARKERS
from annotbot.codemods.project.environment import Environment
from annotbot.codemods.project.source import PYTHON_SUFFIXES

_SOURCE_DIRECTORIES = ("src", "python", "lib")


class Layout:
    def __init__(
        self,
        root: Path,
        files: Sequence[Path],
        source_roots: Iterable[str],
        environment: Environment,
        read: Callable[[Path], bytes],
    ) -> None:
        self._root = root
        self._environment = environment
        self._listing = cache(_listing)
        self._script_roots = cache(self._plain_parents)
        python = [file for file in files if file.suffix in PYTHON_SUFFIXES]
        self._packages = {file.parent for file in python if file.stem == "__init__"}
        configured = [Path(os.path.normpath(root / name)) for name in source_roots]
        #: The project's import roots, in the order that they are searched.
        self.roots: tuple[Path, ...] = tuple(dict.fromkeys([*configured, *self._detect_roots(files, python, read)]))
        self._root_set = set(self.roots)

    def _detect_roots(self, files: Sequence[Path], python: list[Path], read: Callable[[Path], bytes]) -> list[Path]:
        marked = [file.parent for file in files if file.name in PROJECT_MARKERS]
        roots = [self._root.parent] if self._root in self._packages else []
        for base in [self._root, *(directory for directory in marked if not self.top_package(directory))]:
            inner = [base / name for name in _SOURCE_DIRECTORIES if name in self._listing(base)]
            roots += [directory for directory in inner if directory.is_dir() and not self.top_package(directory)]
            if base not in self._packages:
                roots.append(base)
        members: dict[Path, list[Path]] = defaultdict(list)
        for file in python:
            if top := self.top_package(file.parent):
                members[top].append(file)
        # Below a plain directory, a package is part of a namespace package unless it calls itself by its bare name.
        for top, inside in members.items():
            if top.parent not in roots:
                own_import = re.compile(rb"^\s*(from|import) +%s\b" % re.escape(os.fsencode(top.name)), re.MULTILINE)
                if not top.parent.name.isidentifier() or any(own_import.search(read(file)) for file in inside):
                    roots.append(top.parent)
        return roots

    def top_package(self, directory: Path) -> Path | None:
        top = None
        for ancestor in (directory, *directory.parents):
            if ancestor in self._packages:
                top = ancestor
            if ancestor == self._root:
                break
        return top

    def in_package(self, path: Path) -> bool:
        return self.top_package(path.parent) is not None

    def name_of(self, path: Path) -> str:
        """A project file's module name. Where two roots would give one name, the later is named from the top."""
        name = _dotted(path, next((parent for parent in path.parents if parent in self._root_set), self._root))
        found = self.find_own(name)
        return name if found is None or found.with_suffix("") == path.with_suffix("") else _dotted(path, self._root)

    def find_own(self, name: str) -> Path | None:
        return self._find(self.roots, name.split("."))

    def find_beside(self, name: str, importer: Path) -> Path | None:
        """What a script imports from its own directory, or from one above it."""
        return self._find(self._script_roots(importer), name.split("."))

    def _plain_parents(self, path: Path) -> list[Path]:
        return [parent for parent in path.parents if parent.is_relative_to(self._root) and parent not in self._packages]

    def find_standard(self, name: str) -> Path | None:
        return self._find([self._environment.typeshed / "stdlib"], name.split("."))

    def find_installed(self, name: str) -> Path | None:
        top, *rest = name.split(".")
        own = self.find_own(top)
        if own is not None and own.suffix in PYTHON_SUFFIXES:
            return None  # An installed copy or stubs of the project itself are never read.
        paths = self._environment.search_paths
        stub = self._find(paths, [f"{top}-stubs", *rest])
        return stub if stub is not None and stub.suffix == ".pyi" else self._find(paths, [top, *rest])

    def find_running(self, name: str) -> Path | None:
        """The source that the interpreter runs, whatever stubs there are. None for a compiled or standard module."""
        found = self.find_own(name)
        if found is None or found.suffix not in PYTHON_SUFFIXES:
            found = (
                None
                if self.find_standard(name)
                else self._find(self._environment.search_paths, name.split(".")) or found
            )
        if found is not None and found.suffix == ".pyi":
            return found.with_suffix(".py") if f"{found.stem}.py" in self._listing(found.parent) else None
        return found

    def _find(self, roots: Iterable[Path], parts: list[str]) -> Path | None:
        """The file of a module, a stub before its source; or else the directory of a namespace package."""
        namespace = None
        *packages, last = parts
        for root in roots:
            listed = self._listing(root)
            if parts[0] not in listed and (packages or (f"{last}.py" not in listed and f"{last}.pyi" not in listed)):
                continue
            directory = root.joinpath(*packages)
            names = self._listing(directory)
            if last in names and (inside := self._listing(directory / last)):
                for init in ("__init__.pyi", "__init__.py"):
                    if init in inside:
                        return directory / last / init
                namespace = namespace or directory / last
            for file in (f"{last}.pyi", f"{last}.py"):
                if file in names:
                    return directory / file
        return namespace


def _listing(directory: Path) -> frozenset[str]:
    try:
        return frozenset(os.listdir(directory))
    except OSError:
        return frozenset()


def _dotted(path: Path, root: Path) -> str:
    parts = path.relative_to(root).with_suffix("").parts
    return ".".join(parts[:-1] if parts[-1] == "__init__" and len(parts) > 1 else parts)

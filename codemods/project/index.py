"""The project as a whole. Files are parsed when first needed, and never imported or run."""

from __future__ import annotations

import ast
import gc
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from pathspec import GitIgnoreSpec

from annotbot.codemods.errors import SourceError
from annotbot.codemods.options import Options
from annotbot.codemods.project import discovery
from annotbot.codemods.project.environment import Environment
from annotbot.codemods.project.facts import EXTRACTORS, Extractor, FactStore, FactT, MemoryStore, Shelf
from annotbot.codemods.project.hierarchy import Hierarchy
from annotbot.codemods.project.layout import Layout
from annotbot.codemods.project.names import Names
from annotbot.codemods.project.source import PYTHON_SUFFIXES, Source, read_bytes
from annotbot.codemods.project.symbols import Module, Origin

ViewT = TypeVar("ViewT")

#: The syntax trees of this much source take about 2 GB.
HUGE_BYTES = 30_000_000


class Project:
    """A snapshot: each file is read once. `root` and all paths are absolute."""

    def __init__(
        self,
        root: Path,
        options: Options | None = None,
        environment: Environment | None = None,
        store: FactStore | None = None,
    ) -> None:
        self.root = root
        self.options = options or Options()
        self.environment = environment or Environment()
        self.store = store or MemoryStore()
        self.names = Names(self)
        self.hierarchy = Hierarchy(self)
        #: The files whose contents are given by `with_changes`, and not by the disk.
        self.overlaid: frozenset[Path] = frozenset()
        self._sources: dict[Path, Source] = {}
        self._modules: dict[Path, Module | SourceError] = {}
        self._found: dict[str, Module | None] = {}
        self._facts: dict[str, dict[Path, Any]] = {}
        self._views: dict[object, Any] = {}

    def with_changes(self, changes: Mapping[Path, bytes]) -> Project:
        """The project as it would be with these contents. Unchanged files keep their syntax trees."""
        changed = Project(self.root, self.options, self.environment, self.store)
        changed._sources = self._sources | {path: Source(path, data) for path, data in changes.items()}
        changed.all_files = sorted({*self.all_files, *changes})
        changed.overlaid = self.overlaid.union(changes)
        return changed

    def view(self, build: Callable[[Project], ViewT]) -> ViewT:
        """One shared instance of something derived from the project, such as its public paths."""
        if build not in self._views:
            self._views[build] = build(self)
        return self._views[build]

    @cached_property
    def all_files(self) -> list[Path]:
        return discovery.walk(self.root)

    @cached_property
    def files(self) -> list[Path]:
        """The Python sources and stubs, with those that are not to be edited."""
        return [path for path in self.all_files if path.suffix in PYTHON_SUFFIXES]

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.root, self.all_files, self.options.source_roots, self.environment, self.data)

    @cached_property
    def _excluded(self) -> GitIgnoreSpec:
        return GitIgnoreSpec.from_lines(self.options.exclude)

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else path.as_posix()

    def off_limits(self, path: Path) -> str | None:
        """Why the file is never edited, if so."""
        if self._excluded.match_file(self.relative(path)):
            return "excluded by the settings"
        return "generated" if discovery.is_generated(self.data(path)) else None

    def source(self, path: Path) -> Source:
        """Any file. One that does not exist is empty. Raises `SourceError`."""
        if path not in self._sources:
            self._sources[path] = Source(path, read_bytes(path) if path.is_file() else b"")
        return self._sources[path]

    def data(self, path: Path) -> bytes:
        """The file's bytes, for a quick search; empty if it cannot be read."""
        try:
            return self.source(path).data
        except SourceError:
            return b""

    def digest(self, path: Path) -> str:
        """Of the file's bytes; empty if it cannot be read."""
        try:
            return self.source(path).digest
        except SourceError:
            return ""

    def load(self, path: Path) -> Module:
        """A file of the project, checked against the limits. Raises `SourceError`."""
        module = self._module(path, None, Origin.PROJECT)
        if isinstance(module, SourceError):
            raise module
        module.source.nodes(ast.Module)
        return module

    def module_at(self, path: Path) -> Module | None:
        try:
            return self.load(path)
        except SourceError:
            return None

    def find(self, name: str, importer: Module | None = None) -> Module | None:
        """The module that an absolute import gives a type checker: a stub before its source."""
        if name not in self._found:
            self._found[name] = self._find(name)
        found = self._found[name]
        if found is None and importer is not None and importer.origin is Origin.PROJECT:
            return self._usable(self.layout.find_beside(name, importer.path), None, Origin.PROJECT)
        return found

    def running(self, name: str) -> Module | None:
        """The module's source as the interpreter finds it, where `find` would give its stub."""
        found = self.find(name)
        if found is None or not found.is_stub:
            return found
        is_own = found.origin is Origin.PROJECT
        return self._usable(self.layout.find_running(name), None if is_own else name, found.origin)

    def _find(self, name: str) -> Module | None:
        own = self.layout.find_own(name)
        if own is None or own.suffix not in PYTHON_SUFFIXES or name == "builtins":
            # A plain directory of the project does not hide a real module of the same name.
            if path := self.layout.find_standard(name):
                return self._usable(path, name, Origin.STANDARD)
            if (path := self.layout.find_installed(name)) and (own is None or path.suffix in PYTHON_SUFFIXES):
                return self._usable(path, name, Origin.INSTALLED)
        return self._usable(own, None, Origin.PROJECT)

    def _usable(self, path: Path | None, name: str | None, origin: Origin) -> Module | None:
        module = None if path is None else self._module(path, name, origin)
        return module if isinstance(module, Module) else None

    def _module(self, path: Path, name: str | None, origin: Origin) -> Module | SourceError:
        if path not in self._modules:
            try:
                name = name or self.layout.name_of(path)
                self._modules[path] = Module(name, self.source(path), origin, self.options.python_version)
            except SourceError as error:
                self._modules[path] = error
        return self._modules[path]

    def facts(self, extractor: Extractor[FactT]) -> dict[Path, FactT]:
        """The extractor's summary of every Python file that loads, in path order."""
        if extractor.name not in self._facts:
            self._extract(extractor)
        return self._facts[extractor.name]

    @cached_property
    def _fact_keys(self) -> dict[Path, str]:
        keys: dict[Path, str] = {}
        for path in self.files:
            with suppress(SourceError):
                place = f"{self.layout.name_of(path)} {path.name} {self.options.python_version}"
                keys[path] = f"{self.source(path).digest} {place!a}"
        return keys

    def _extract(self, extractor: Extractor[Any]) -> None:
        """In a huge project a file's tree goes once it has been read, so every extractor reads it then."""
        is_huge = sum(len(self.data(path)) for path in self._fact_keys) > HUGE_BYTES
        shelves = {e.name: Shelf(self.store, e) for e in (EXTRACTORS.values() if is_huge else [extractor])}
        for path, key in self._fact_keys.items():
            if lacking := [shelf for shelf in shelves.values() if shelf.lacks(key)]:
                is_passing = is_huge and path not in self._modules
                module = self._passing(path) if is_passing else self.module_at(path)
                for shelf in lacking:
                    shelf.add(key, module)
                if is_passing:
                    del module
                    gc.collect(0)  # Scopes refer to one another, and a command runs with the collector off.
        self._facts |= {name: shelf.close(self._fact_keys) for name, shelf in shelves.items()}

    def _passing(self, path: Path) -> Module | None:
        """A module that shares nothing with the project."""
        try:
            source = Source(path, self.data(path))
            source.nodes(ast.Module)
            return Module(self.layout.name_of(path), source, Origin.PROJECT, self.options.python_version)
        except SourceError:
            return None

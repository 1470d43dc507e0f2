"""One project with its settings, interpreter, cache and checker."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Self

from annotbot.cache import DiskStore, digest, stamps
from annotbot.codemods.project.environment import Environment
from annotbot.codemods.project.facts import FactStore, MemoryStore
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import PYTHON_SUFFIXES
from annotbot.config import load_config
from annotbot.interpreter import find_interpreter
from annotbot.verify.checker import Checker
from annotbot.verify.settings import PyrightSettings, find_settings


class Workspace:
    """Use it in a `with` block: pyright starts when it is first needed, and runs until the block ends.

    It sees the files on disk as they were when first read. For other contents, pass on `project.with_changes(...)`.
    """

    def __init__(
        self,
        root: Path,
        *,
        python: str | None = None,
        jobs: int | None = None,
        cache: bool = True,
        cache_root: Path | None = None,
        overrides: Mapping[str, object] | None = None,
    ) -> None:
        self.root = root
        self.jobs = jobs or os.cpu_count() or 1
        self.config = load_config(root, overrides)
        self.interpreter = find_interpreter(root, python)
        self.store: FactStore = DiskStore(cache_root or root) if cache else MemoryStore()
        self.project = Project(root, self.config.options, Environment(self.interpreter.search_paths), self.store)

    @cached_property
    def pyright_settings(self) -> PyrightSettings:
        return find_settings(self.root, self.interpreter.executable, self.config.options.source_roots)

    @cached_property
    def checker(self) -> Checker:
        return Checker(self.pyright_settings, self.jobs, self.fingerprint)

    @cached_property
    def _surroundings(self) -> str:
        """Changes with whatever a run reads besides the project's own files: dependencies, ignored files, stubs."""
        own = {str(path) for path in self.project.files}
        found: list[object] = [stamp for stamp in stamps(str(self.root), PYTHON_SUFFIXES) if stamp[0] not in own]
        for path in (*self.interpreter.search_paths, *self.pyright_settings.search_paths):
            if path.name.endswith("-packages"):
                # An installer replaces a package's folder, so there is no need to look inside each.
                found += sorted(
                    (entry.path, entry.stat(follow_symlinks=False).st_mtime_ns) for entry in os.scandir(path)
                )
            elif not path.is_relative_to(self.root):
                found += stamps(str(path), PYTHON_SUFFIXES)
        return digest(self.interpreter, self.pyright_settings, found)

    def fingerprint(self, project: Project, suffixes: tuple[str, ...] = ()) -> str:
        """Equal for two projects only if their Python files, files with these suffixes and surroundings are."""
        read = (*PYTHON_SUFFIXES, *suffixes, "py.typed")
        files = [(str(path), project.digest(path)) for path in project.all_files if path.name.endswith(read)]
        return digest(str(self.root), self._surroundings, project.layout.roots, files)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "checker" in vars(self):
            self.checker.close()

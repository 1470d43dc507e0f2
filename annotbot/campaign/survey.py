"""Counting each file's work, without inference."""

from __future__ import annotations

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from annotbot.campaign.session import Session
from annotbot.codemods.errors import AnnotbotError
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import PYTHON_SUFFIXES
from annotbot.codemods.project.symbols import Import, Module, Origin
from annotbot.codemods.proposal import AnyCodemod, Item
from annotbot.config import load_config
from annotbot.interpreter import find_interpreter
from annotbot.selection import Selection, select
from annotbot.tracking.planning import FileWork
from annotbot.tracking.tasks import Coverage
from annotbot.workspace import Workspace

_CODEMODS = {
    "annotate": "annotate.codemod:Annotate",
    "imports": "public_imports.codemod:PublicImports",
    "stubs": "stubs.codemod:Stubs",
    "doctests": "doctests.codemod:Doctests",
    "rename": "rename.codemod:Rename",
    "typetests": "typetests.codemod:Typetests",
}


class Waivers:
    """`path` or `path::slot`. Only `*` is special, since slots have brackets in their names."""

    def __init__(self, patterns: Iterable[str]) -> None:
        def expression(pattern: str) -> str:
            path, _, slot = pattern.partition("::")
            path, slot = (".*".join(map(re.escape, part.split("*"))) for part in (path.rstrip("/"), slot or "*"))
            # A function's or class's name stands for all the slots in it.
            return f"{path}(?:/.*)?::{slot}(?:[.(].*)?"

        self._pattern = re.compile("|".join(map(expression, patterns)) or "(?!)", re.S)

    def cover(self, path: str, slot: str) -> bool:
        return self._pattern.fullmatch(f"{path}::{slot}") is not None


@dataclass(frozen=True)
class Tree:
    """One version of the repository's files, as a codemod sees it. Names are relative to `top`."""

    top: Path
    project: Project
    codemod: AnyCodemod
    waivers: Waivers

    def name(self, path: Path) -> str:
        return path.relative_to(self.top).as_posix()

    def has(self, name: str) -> bool:
        return os.path.lexists(self.top / name)

    def select(self, names: Iterable[str]) -> Selection:
        """The files that the codemod can work on. Links and ignored files are none of the project's."""
        known = set(self.project.all_files)
        paths = [self.top / name for name in names]
        return select(self.project, [path for path in paths if path in known or path.is_dir()], self.codemod.suffixes)

    def open_items(self, path: Path, items: Sequence[Item]) -> list[Item]:
        name = self.name(path)
        return [item for item in items if not item.done and not self.waivers.cover(name, item.subject)]

    def work(self, path: Path) -> FileWork:
        items = self.codemod.survey(self.project, path)
        filled = sum(item.done for item in items)
        left = tuple(item.subject for item in self.open_items(path, items))
        subjects = "\n".join(sorted(item.subject for item in items))
        return FileWork(
            path=self.name(path),
            apis=len({item.api for item in items}),
            coverage=Coverage(filled, len(items), len(items) - filled - len(left)),
            shape=hashlib.sha256(subjects.encode("utf-8", "surrogatepass")).hexdigest()[:8],
            left=left,
        )

    def in_dependency_order(self, paths: Sequence[Path]) -> list[Path]:
        chosen = set(paths)
        return dependencies_first({path: self._imported(path) & chosen - {path} for path in paths})

    def _imported(self, path: Path) -> set[Path]:
        """The files that define what this one imports. Packages that only pass a name on do not count."""
        module = self.project.module_at(path) if path.suffix in PYTHON_SUFFIXES else None
        bindings = [binding for bound in module.bindings.values() for binding in bound] if module else []
        symbols = filter(None, (self.project.names.follow(b) for b in bindings if isinstance(b, Import)))
        modules = (symbol if isinstance(symbol, Module) else symbol.module for symbol in symbols)
        return {found.path for found in modules if found.origin is Origin.PROJECT}


def open_tree(session: Session, commit: str | None, public_only: bool) -> tuple[Tree, Workspace]:
    """A scratch copy of the commit, or the working tree. It lasts as long as the session.

    annotbot's settings are the working tree's in either case, so that they can be tried before they are committed.
    """
    settings, access = session.settings, session.access
    codemod = load_codemod(settings.codemod)
    top = session.enter_context(session.export(commit)) if commit else session.top
    root = top / session.root.relative_to(session.top)
    if not root.is_dir():
        raise AnnotbotError(f"{session.root} is not in the commit {str(commit)[:10]}; commit and push it first")
    workspace = Workspace(
        root,
        python=str(find_interpreter(session.root, access.python).executable) if commit else access.python,
        jobs=access.jobs,
        cache=not access.no_cache,
        cache_root=session.private_folder if commit else None,
        overrides=vars(load_config(session.root, {"public_only": public_only}).options),
    )
    session.enter_context(workspace)
    return Tree(top, workspace.project, codemod, Waivers(settings.waive)), workspace


def load_codemod(name: str) -> AnyCodemod:
    if name not in _CODEMODS:
        raise AnnotbotError(f"there is no codemod {name!r}, only {', '.join(_CODEMODS)}")
    module, attribute = _CODEMODS[name].split(":")
    return getattr(import_module(f"annotbot.codemods.{module}"), attribute)()


def dependencies_first(needs: Mapping[Path, set[Path]]) -> list[Path]:
    """Each file after those that it needs, as far as cycles allow, and the most needed first."""
    dependents = Counter(needed for found in needs.values() for needed in found)
    order: dict[Path, None] = {}
    entered: set[Path] = set()

    def ranked(paths: Iterable[Path]) -> list[Path]:
        return sorted(paths, key=lambda path: (-dependents[path], path), reverse=True)

    stack = [(path, False) for path in ranked(needs)]
    while stack:
        path, ready = stack.pop()
        if ready:
            order[path] = None
        elif path not in entered:
            entered.add(path)
            stack += [(path, True), *((needed, False) for needed in ranked(needs[path]))]
    return list(order)

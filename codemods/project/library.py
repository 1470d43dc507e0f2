"""A quick text index of one top-level package: which of its modules might export a name."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from annotbot.codemods.project.source import PYTHON_SUFFIXES
from annotbot.codemods.project.symbols import Module, Origin

if TYPE_CHECKING:
    from annotbot.codemods.project.index import Project

_INTERNAL_PARTS = {"internal", "internals", "impl", "tests", "conftest", "vendor", "vendored", "externals"}
_ALL = re.compile(rb"__all__(?:\s*:[^=\n]+)?\s*\+?=(\s*(?:\[\s*\]|\(\s*\)))?")
_QUOTED_WORD = re.compile(rb"['\"](\w+)['\"]")
_WORD = re.compile(rb"\w+")
_ALIAS = re.compile(rb"^ *(\w+) = (?:\w+\.)*(\w+)\s*(?:#|$)", re.MULTILINE)
_DEFINITION = re.compile(rb"^(def|class|async) ", re.MULTILINE)
_PRIVATE_IMPORT = re.compile(r"(?:from|import) (_\w+)")
_STAR_SOURCE = re.compile(rb"from (\w[\w.]*) import \*")
_RENAMING = re.compile(rb" as (\w+)")


def is_public_name(dotted: str) -> bool:
    """Whether nothing in a module's name marks it as internal."""
    top, *rest = dotted.split(".")
    return not top.startswith("_") and not any(part.startswith("_") or part in _INTERNAL_PARTS for part in rest)


class Library:
    """Searches bytes and parses nothing, so it serves installed packages of any size. Callers check its hints."""

    def __init__(self, project: Project, top: Module) -> None:
        self._hints: dict[bytes, list[tuple[str, bytes]]] = defaultdict(list)
        #: Modules whose exports cannot be told from their own text, with the absolute sources of their stars.
        self._open_ended: dict[str, set[str]] = {}
        empty = filled = total = 0
        for name, path in _modules(project, top):
            data = project.data(path)
            assignments = _ALL.findall(data)
            lists = b"" in assignments or b"__all__." in data
            total += 1
            filled += lists
            empty += bool(assignments) and not lists
            self._read(name, data, lists, path.stem == "__init__")
        #: Its implementation modules set `__all__ = []`, so only what some `__all__` lists is public.
        self.lists_its_api = empty >= max(filled, total / 5, 3) and filled > 0
        #: Checkers then refuse names that a module merely imports.
        self.is_typed = top.origin is not Origin.PROJECT and top.path.with_name("py.typed").exists()

    def _read(self, module: str, data: bytes, lists: bool, is_package: bool) -> None:
        gathers = is_package or not _DEFINITION.search(data)
        words = set(_WORD.findall(data) if gathers else _QUOTED_WORD.findall(data) if lists else ())
        pairs = {(word, word) for word in words}
        for match in _RENAMING.finditer(data):
            original = data[max(match.start() - 100, 0) : match.start()].rpartition(b" ")[2].lstrip(b"(\t")
            if original == match[1] or match[1] in words:
                pairs.add((original, match[1]))
        pairs.update((original, alias) for alias, original in _ALIAS.findall(data if words else b"") if alias in words)
        for original, exported in pairs:
            self._hints[original].append((module, exported))
        if b"import *" in data or b".__all__" in data:
            self._open_ended[module] = {source.decode() for source in _STAR_SOURCE.findall(data)}

    def hints(self, home: str, name: str) -> set[tuple[str, str]]:
        """Modules, each with the name under which it may offer what `home` defines as `name`."""
        found = {(module, exported.decode()) for module, exported in self._hints.get(name.encode(), ())}
        # Star imports are looked into above and beside the definition, above a hint, and where they name one.
        near = {home, *(module for module, _ in found)}
        above = {module.rsplit(".", depth)[0] for module in near for depth in range(module.count(".") + 1)}
        beside = {home.rsplit(".", depth)[0] for depth in range(1, home.count(".") + 1)}
        starred = [m for m in self._open_ended if m in above or "." not in m or m.rpartition(".")[0] in beside]
        starred += [module for module, sources in self._open_ended.items() if not sources.isdisjoint(near)]
        twin = home.replace("._", ".").lstrip("_")
        return found | {(module, name) for module in (*starred, twin)}


@cache
def standard_fronts(typeshed: Path, private: str) -> list[str]:
    """The public packages of the standard library that import one of its private modules."""
    return sorted({top for top, imported in _standard_imports(typeshed) if private in imported})


@cache
def _standard_imports(typeshed: Path) -> list[tuple[str, set[str]]]:
    root = typeshed / "stdlib"
    paths = [*root.glob("[!_]*.pyi"), *root.glob("[!_]*/*.pyi")]
    return [
        (p.relative_to(root).parts[0].removesuffix(".pyi"), set(_PRIVATE_IMPORT.findall(p.read_text("utf-8"))))
        for p in paths
    ]


def _modules(project: Project, top: Module) -> Iterator[tuple[str, Path]]:
    """The modules with a public name."""
    if not top.is_package:
        yield top.name, top.path
        return
    root = top.path.parent if top.path.suffix in PYTHON_SUFFIXES else top.path
    for directory, folders, files in os.walk(root):
        package = ".".join([top.name, *Path(directory).relative_to(root).parts])
        folders[:] = sorted(name for name in folders if name.isidentifier() and is_public_name(f"x.{name}"))
        for file in sorted(files):
            stem, suffix = os.path.splitext(file)
            if suffix not in PYTHON_SUFFIXES or (suffix == ".py" and f"{file}i" in files):
                continue
            if stem == "__init__":
                yield package, Path(directory, file)
            elif stem.isidentifier() and is_public_name(f"x.{stem}"):
                yield f"{package}.{stem}", Path(directory, file)

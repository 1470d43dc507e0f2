"""Which files can name the definitions of another, so that a search by name need not read unrelated packages."""

from __future__ import annotations

import ast
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from annotbot.codemods.project.facts import Extractor
from annotbot.codemods.project.symbols import Module

if TYPE_CHECKING:
    from annotbot.codemods.project.index import Project


def _imported_words(module: Module) -> list[str]:
    nodes = module.source.nodes
    dotted = [*(alias.name for alias in nodes(ast.alias)), *(node.module or "" for node in nodes(ast.ImportFrom))]
    # `import_module` can go by any name.
    given = [call.args[0].value for call in nodes(ast.Call) if call.args and isinstance(call.args[0], ast.Constant)]
    dotted += [text.partition(".")[0] for text in given if isinstance(text, str)]
    return sorted({word for name in dotted for word in name.split(".") if word.isidentifier()})


_IMPORTED_WORDS = Extractor("imported-words", list[str], _imported_words)


class Dependents:
    """Use it through `project.view`. A unit is a top-level package, or a file outside any.

    Any word of any import counts as an import of the unit of that name, which can only add dependents.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._unit = cache(self._unit_of)
        self._dependents = cache(self._dependents_of)

    def can_name(self, user: Path, home: Path) -> bool:
        """What is not the project's, such as an installed class, can be named anywhere."""
        if self._unit(user) == self._unit(home) or home not in self._project.facts(_IMPORTED_WORDS):
            return True
        return self._unit(user) in self._dependents(self._unit(home))

    def _unit_of(self, path: Path) -> str:
        top = self._project.layout.top_package(path.parent)
        return top.name.removesuffix("-stubs") if top else path.stem

    @cached_property
    def _importers(self) -> dict[str, set[str]]:
        importers: dict[str, set[str]] = defaultdict(set)
        for path, words in self._project.facts(_IMPORTED_WORDS).items():
            # A namespace package passes on all that is in it.
            importers[self._unit(path)].add(self._project.layout.name_of(path).partition(".")[0])
            for word in words:
                importers[word].add(self._unit(path))
        return importers

    def _dependents_of(self, unit: str) -> set[str]:
        found, pending = {unit}, [unit]
        while pending:
            fresh = self._importers.get(pending.pop(), set()) - found
            found |= fresh
            pending += fresh
        return found

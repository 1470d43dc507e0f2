"""Why an import that runs must keep its path."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from functools import cache, cached_property

from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Module
from annotbot.codemods.public_imports.fallbacks import fallback_lines
from annotbot.codemods.public_imports.loading import Loading, imported_names


class Safety:
    """For one file, or one docstring example."""

    def __init__(self, project: Project, module: Module, is_example: bool) -> None:
        self._module = module
        self._is_example = is_example
        self._loading = project.view(Loading)
        self._is_quiet = cache(self._adds_nothing)

    @cached_property
    def _fallbacks(self) -> list[tuple[int, int]]:
        return fallback_lines(self._module)

    def fallback(self, line: int) -> str | None:
        if any(start <= line <= end for start, end in self._fallbacks):
            return "it is part of a fallback for another version"
        return None

    def cycle(self, new: str) -> str | None:
        # An example runs when its module has long been imported.
        if not self._is_example and self._loading.may_reach(new, self._module):
            return f"importing {new} can run this file, before the name is bound there"
        return None

    def loaded(self, dotted: Iterable[str]) -> set[str]:
        """The modules that have surely run once these names are imported."""
        names = self._loading.modules(dotted, self._module.path)
        return {module for name in set(names) for module in self._loading.surely_loads(name)}

    def _loaded_before(self, line: int, library: str) -> set[str]:
        """By the statements above. Each of them that is rewritten too still loads all that it did."""
        above = [n for n in self._module.body if isinstance(n, ast.Import | ast.ImportFrom) and n.lineno < line]
        names = [name for node in above for name in imported_names(self._module, node)]
        return self.loaded(name for name in names if name.partition(".")[0].lstrip("_") == library.lstrip("_"))

    def change_of_module(self, old: str, new: str, line: int) -> str | None:
        """Why an import statement cannot run `new` in place of `old`."""
        if reason := self.cycle(new):
            return reason
        after = self._loading.surely_loads(new)
        before = self._loading.surely_loads(old)
        if old not in after:
            return f"importing {new} does not run {old}, whose side effects would be lost"
        extra = after - before
        extra = extra and extra - self._loaded_before(line, new.partition(".")[0])
        if active := sorted(name for name in extra if not self._loading.is_inert(name)):
            return f"importing {new} would also run {active[0]}"
        # Two such rewrites, each harmless by itself, could together close a cycle.
        name = self._module.name
        is_passage = self._loading.is_own(name) and self._loading.is_inert(name) and not self._is_example
        if extra and is_passage and self._loading.is_own(new) and self._loading.is_imported(self._module):
            return f"importing {new} from a file that others import could close a cycle"
        return None

    def is_quiet(self, dotted: Iterable[str]) -> bool:
        """Whether importing these names does nothing more than importing their top-level package does."""
        return self._is_quiet(tuple(dotted))

    def _adds_nothing(self, names: tuple[str, ...]) -> bool:
        extra = self.loaded(names) - self.loaded(name.partition(".")[0] for name in names)
        return all(map(self._loading.is_inert, extra))

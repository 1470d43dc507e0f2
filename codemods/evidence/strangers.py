"""Classes that a module has nothing to do with, so that a like name is no reason to import them."""

from __future__ import annotations

from annotbot.codemods.project.catalogue import Catalogue
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.public import PublicPaths
from annotbot.codemods.project.symbols import Class, Module, Origin


class Strangers:
    """Use it through `project.view`."""

    def __init__(self, project: Project) -> None:
        self._outlines = project.view(Catalogue).outlines
        self._public = project.view(PublicPaths)
        self._known: dict[Module, set[str]] = {}
        self._is_internal: dict[Class, bool] = {}

    def is_stranger(self, symbol: object, module: Module) -> bool:
        """It is internal to a subpackage that the module neither belongs to nor imports from."""
        if not isinstance(symbol, Class) or symbol.module.origin is not Origin.PROJECT:
            return False
        if symbol not in self._is_internal:
            self._is_internal[symbol] = symbol.module.name.count(".") > 1 and not self._public.is_public(symbol)
        if module not in self._known:
            imports = self._outlines[module.path].imports if module.path in self._outlines else ()
            self._known[module] = set(map(_subpackage, (module.name, *imports)))
        return self._is_internal[symbol] and _subpackage(symbol.module.name) not in self._known[module]


def _subpackage(dotted: str) -> str:
    return ".".join(dotted.split(".")[:2])

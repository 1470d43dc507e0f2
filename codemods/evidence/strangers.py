"""Classes and aliases that a module has nothing to do with, so that a like name is no reason to import them."""

from __future__ import annotations

from annotbot.codemods.project.catalogue import Catalogue
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.public import PublicPaths
from annotbot.codemods.project.symbols import Class, Module, Origin, Variable
from annotbot.codemods.types.model import Type, walk
from annotbot.codemods.types.reading import TypeReader


class Strangers:
    """Use it through `project.view`."""

    def __init__(self, project: Project) -> None:
        self._catalogue = project.view(Catalogue)
        self._outlines = self._catalogue.outlines
        self._reader = project.view(TypeReader)
        self._public = project.view(PublicPaths)
        self._known: dict[Module, set[str]] = {}
        self._is_internal: dict[Class, bool] = {}

    def is_stranger(self, symbol: object, module: Module) -> bool:
        """It is in a package that the module's own does not import, or internal to a subpackage of no concern to it."""
        if not isinstance(symbol, Class) or symbol.module.origin is not Origin.PROJECT:
            return False
        if not self._is_seen(symbol, module):
            return True
        if symbol not in self._is_internal:
            self._is_internal[symbol] = symbol.module.name.count(".") > 1 and not self._public.is_public(symbol)
        if module not in self._known:
            imports = self._outlines[module.path].imports if module.path in self._outlines else ()
            self._known[module] = set(map(_subpackage, (module.name, *imports)))
        return self._is_internal[symbol] and _subpackage(symbol.module.name) not in self._known[module]

    def localized(self, type_: Type, module: Module) -> Type:
        """With the aliases spelled out that are in packages which the module's does not import."""
        symbols = map(self._reader.symbol, walk(type_))
        is_foreign = any(isinstance(symbol, Variable) and not self._is_seen(symbol, module) for symbol in symbols)
        return self._reader.expand(type_) if is_foreign else type_

    def _is_seen(self, symbol: Class | Variable, module: Module) -> bool:
        return self._catalogue.sees(self._catalogue.package(module.path), symbol.module.path)


def _subpackage(dotted: str) -> str:
    return ".".join(dotted.split(".")[:2])

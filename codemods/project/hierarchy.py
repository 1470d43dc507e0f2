"""Bases, subclasses and overrides."""

from __future__ import annotations

import ast
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.dependents import Dependents
from annotbot.codemods.project.facts import Extractor
from annotbot.codemods.project.symbols import Class, Function, Import, Module, Variable

if TYPE_CHECKING:
    from annotbot.codemods.project.index import Project

_MARKER_BASES = {"Generic", "Protocol", "object"}


def _base_names(module: Module) -> tuple[list[str], dict[str, str]]:
    """The names that the module derives classes from, and the names that it gives to other names."""
    bases = {last_name(base) for node in module.source.nodes(ast.ClassDef) for base in node.bases}
    renamed = {a.asname: a.name for a in module.source.nodes(ast.alias) if a.asname and a.asname != a.name}
    for name, group in module.bindings.items():
        for binding in group:
            if isinstance(binding, Variable) and isinstance(binding.value, ast.Name | ast.Attribute):
                renamed[name] = last_name(binding.value)
    return sorted(bases), renamed


_BASE_NAMES = Extractor("base-names", tuple[list[str], dict[str, str]], _base_names)


class Hierarchy:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._bases: dict[Class, list[Class | None]] = {}
        self._mro: dict[Class, list[Class]] = {}
        self._direct: dict[Class, list[Class]] = {}

    def bases(self, cls: Class) -> list[Class | None]:
        """Without `Generic`, `Protocol` and `object`. None stands for a base that cannot be resolved."""
        if cls not in self._bases:
            self._bases[cls] = []
            self._bases[cls] = [self.base(cls, node) for node in cls.node.bases if last_name(node) not in _MARKER_BASES]
        return self._bases[cls]

    def base(self, cls: Class, node: ast.expr) -> Class | None:
        names = self._project.names
        node = node.value if isinstance(node, ast.Subscript) else node
        found = names.resolve(cls.scope, node)
        if found is cls:  # class A(A) extends an imported A.
            earlier = [b for b in cls.scope.bindings[cls.name] if isinstance(b, Import)]
            found = names.follow(earlier[0]) if earlier else None
        if isinstance(found, Variable) and found.module.name == "typing" and found.name.istitle():
            found = names.absolute(f"builtins.{found.name.lower()}")
        return found if isinstance(found, Class) and found is not cls else None

    def mro(self, cls: Class) -> list[Class]:
        """The class and its known ancestors, each before its own bases, without `object`."""
        if cls not in self._mro:
            self._mro[cls] = [cls]
            chain = [cls, *(ancestor for base in self.bases(cls) if base for ancestor in self.mro(base))]
            self._mro[cls] = [*reversed(dict.fromkeys(reversed(chain)))]
        return self._mro[cls]

    def has_unknown_base(self, cls: Class) -> bool:
        return any(None in self.bases(ancestor) for ancestor in self.mro(cls))

    def subclasses(self, cls: Class) -> list[Class]:
        """Every class of the project that derives from it, however indirectly."""
        found = [cls]
        seen = {cls}
        for current in found:
            fresh = [child for child in self.direct_subclasses(current) if child not in seen]
            seen.update(fresh)
            found += fresh
        return found[1:]

    def direct_subclasses(self, cls: Class) -> list[Class]:
        if cls not in self._direct:
            derivers, aliases = self._mentions
            names = [cls.name]
            for name in names:
                names += [alias for alias in aliases.get(name, ()) if alias not in names]
            paths = sorted({path for name in names for path in derivers.get(name, ())})
            can_name = self._project.view(Dependents).can_name
            modules = filter(None, (self._project.module_at(p) for p in paths if can_name(p, cls.module.path)))
            self._direct[cls] = [child for module in modules for child in module.classes if cls in self.bases(child)]
        return self._direct[cls]

    @cached_property
    def _mentions(self) -> tuple[dict[str, list[Path]], dict[str, list[str]]]:
        derivers: dict[str, list[Path]] = defaultdict(list)
        aliases: dict[str, list[str]] = defaultdict(list)
        for path, (bases, renamed) in self._project.facts(_BASE_NAMES).items():
            for base in bases:
                derivers[base].append(path)
            for alias, name in renamed.items():
                aliases[name].append(alias)
        return derivers, aliases

    def overridden(self, method: Function) -> list[Function]:
        """The methods that it overrides, nearest first."""
        return self._namesakes(method, self.mro(method.owner)[1:]) if method.owner else []

    def overrides(self, method: Function) -> list[Function]:
        """The methods of the project that override it."""
        return self._namesakes(method, self.subclasses(method.owner)) if method.owner else []

    def _namesakes(self, method: Function, classes: list[Class]) -> list[Function]:
        role = method.decorators & {"setter", "deleter"}
        return [
            other
            for cls in classes
            for other in cls.bindings.get(method.name, ())
            if isinstance(other, Function) and other.decorators & {"setter", "deleter"} == role
        ]

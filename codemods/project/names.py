"""What a name refers to, through imports, re-exports and aliases."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from typing import TYPE_CHECKING

from annotbot.codemods.project.branches import name_parts
from annotbot.codemods.project.symbols import Binding, Class, Import, Module, Scope, Symbol, Variable

if TYPE_CHECKING:
    from annotbot.codemods.project.index import Project

#: The bindings being followed. Meeting one again is a cycle.
_Trail = tuple[object, ...]


class Names:
    """Resolves as a type checker does. `A = B`, where B is a module, class or function, resolves to B."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._members: dict[tuple[Scope, str], Symbol | None] = {}
        self._visible: dict[tuple[Scope, str], Symbol | None] = {}
        self._exports: dict[Module, tuple[str, ...] | None] = {}

    def resolve(self, scope: Scope, node: ast.expr) -> Symbol | None:
        """The definition that a dotted name in this scope refers to."""
        parts = name_parts(node)
        return None if parts is None else self.descend(self.lookup(scope, parts[0]), parts[1:])

    def lookup(self, scope: Scope, name: str) -> Symbol | None:
        if (scope, name) not in self._visible:
            self._visible[scope, name] = self._lookup(scope, name, ())
        return self._visible[scope, name]

    def member(self, owner: Module | Class, name: str) -> Symbol | None:
        """A module's attribute or submodule, or a member of a class or its bases."""
        if (owner, name) not in self._members:
            self._members[owner, name] = self._member(owner, name, ())
        return self._members[owner, name]

    def descend(self, symbol: Symbol | None, parts: Iterable[str]) -> Symbol | None:
        for part in parts:
            if not isinstance(symbol, Module | Class):
                return None
            symbol = self.member(symbol, part)
        return symbol

    def absolute(self, dotted: str) -> Symbol | None:
        """The definition behind a name such as `collections.abc.Sequence`."""
        parts = dotted.split(".")
        for split in range(max(len(parts) - 1, 1), 0, -1):
            if found := self.descend(self._project.find(".".join(parts[:split])), parts[split:]):
                return found
        return None

    def binding(self, scope: Scope, name: str) -> Binding | None:
        """The binding in this file that the name refers to. Star imports and builtins are not searched."""
        current: Scope | None = scope
        while current is not None:
            if (current is scope or not isinstance(current, Class)) and (found := current.binding(name)):
                return found
            current = current.parent
        return None

    def dotted(self, scope: Scope, node: ast.expr) -> str | None:
        """A dotted name with its import spelled out, such as `torch.jit.script`. Needs nothing installed."""
        parts = name_parts(node)
        if parts is None:
            return None
        binding = self.binding(scope, parts[0])
        if binding is None:
            head = symbol.fullname if (symbol := self.lookup(scope, parts[0])) else parts[0]
        else:
            head = binding.dotted if isinstance(binding, Import) else binding.fullname
        return ".".join([head, *parts[1:]])

    def follow(self, binding: Binding) -> Symbol | None:
        return self._follow(binding, ())

    def exports(self, module: Module) -> tuple[str, ...] | None:
        """`__all__`, as far as it can be read without running it; None where there is none."""
        if module not in self._exports:
            self._exports[module] = self._read_exports(module, ())
        return self._exports[module]

    def star_names(self, module: Module, trail: _Trail = ()) -> list[str]:
        """The names that `from module import *` binds."""
        if (exports := self.exports(module)) is not None:
            return list(exports)
        names = [name for name in module.bindings if name != "*" and not name.startswith("_")]
        for source in self.star_sources(module):
            if source not in trail:
                names += self.star_names(source, (*trail, module))
        return list(dict.fromkeys(names))

    def star_sources(self, module: Module) -> list[Module]:
        stars = [star for star in module.bindings.get("*", ()) if isinstance(star, Import)]
        return [source for star in stars if (source := self._project.find(star.source, module))]

    def _read_exports(self, module: Module, trail: _Trail) -> tuple[str, ...] | None:
        if module.export_parts is None or module in trail:
            return None
        names: list[str] = []
        for part in module.export_parts:
            if isinstance(part, str):
                names.append(part)
            elif (dotted := self._imported_name(module, part)) and dotted.endswith(".__all__"):
                other = self._project.find(dotted.removesuffix(".__all__"), module)
                names += (self._read_exports(other, (*trail, module)) or ()) if other else ()
        return tuple(dict.fromkeys(names))

    def _imported_name(self, module: Module, node: ast.expr) -> str | None:
        parts = name_parts(node)
        if parts is None:
            return None
        imported = next((b for b in module.bindings.get(parts[0], ()) if isinstance(b, Import)), None)
        return ".".join([imported.dotted, *parts[1:]] if imported else [module.name, *parts])

    def _lookup(self, scope: Scope, name: str, trail: _Trail) -> Symbol | None:
        if binding := self.binding(scope, name):
            return self._follow(binding, trail)
        if found := self._starred(scope.module, name, trail):
            return found
        builtins = self._project.find("builtins")
        binding = builtins and builtins.binding(name)
        hidden = isinstance(binding, Import) or (name.startswith("_") and not name.startswith("__"))
        return self._follow(binding, trail) if binding and not hidden else None

    def _starred(self, module: Module, name: str, trail: _Trail) -> Symbol | None:
        if "*" not in module.bindings or (module, name) in trail:
            return None
        for source in reversed(self.star_sources(module)):
            exports = self.exports(source)
            exported = not name.startswith("_") if exports is None else name in exports
            if exported and (found := self._member(source, name, (*trail, (module, name)))):
                return found
        return None

    def _member(self, owner: Module | Class, name: str, trail: _Trail) -> Symbol | None:
        if isinstance(owner, Class):
            bindings = (base.binding(name) for base in self._project.hierarchy.mro(owner))
            binding = next(filter(None, bindings), None)
            return binding and self._follow(binding, trail)
        binding = owner.binding(name)
        found = self._follow(binding, trail) if binding else self._starred(owner, name, trail)
        if found is None and owner.is_package:
            return self._project.find(f"{owner.name}.{name}", owner)
        return found

    def _follow(self, binding: Binding, trail: _Trail) -> Symbol | None:
        if binding in trail:
            return None
        if isinstance(binding, Import):
            source = self._project.find(binding.source, binding.scope.module)
            if source is None or binding.attribute is None:
                return source
            return self._member(source, binding.attribute, (*trail, binding))
        if isinstance(binding, Variable) and binding.value is not None and (parts := name_parts(binding.value)):
            trail = (*trail, binding)
            target = self._lookup(binding.scope, parts[0], trail)
            if target is None and binding.scope.parent is not None:
                target = self._lookup(binding.scope.parent, parts[0], trail)
            for part in parts[1:]:
                target = self._member(target, part, trail) if isinstance(target, Module | Class) else None
            sole = len(binding.scope.bindings[binding.name]) == 1 or binding.scope.parent is None
            plain = binding.annotation is None or "TypeAlias" in ast.unparse(binding.annotation)
            if target is not None and not isinstance(target, Variable) and sole and plain:
                return target
        return binding

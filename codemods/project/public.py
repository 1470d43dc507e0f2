"""Which names are public, and the path by which each should be imported."""

from __future__ import annotations

import ast
import keyword
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING

from annotbot.codemods.errors import AnnotbotError
from annotbot.codemods.project.habits import Habits
from annotbot.codemods.project.library import Library, is_public_name, standard_fronts
from annotbot.codemods.project.symbols import Branch, Class, Function, Import, Module, Origin, Symbol, Variable

if TYPE_CHECKING:
    from annotbot.codemods.project.index import Project

Definition = Class | Function | Variable


@dataclass(frozen=True, order=True)
class ImportPath:
    """`from module import name`. The module is absolute."""

    module: str
    name: str

    def __str__(self) -> str:
        return f"{self.module}.{self.name}"


class Standing(IntEnum):
    """How plainly a module offers a name."""

    PRIVATE = 0
    #: Nothing hides it: the module defines it, or is a package that gathers it from below.
    OPEN = 1
    #: Listed in `__all__`, imported as `name as name`, taken by a package from another's `__all__` with `*`,
    #: or defined at the very top of its library.
    DECLARED = 2


class PublicPaths:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._libraries: dict[Module, Library] = {}
        self._offers: dict[Definition, dict[ImportPath, Standing]] = {}
        self._preferred: dict[Definition, list[ImportPath]] = {}

    def is_public(self, definition: Class | Function) -> bool:
        """Whether it is part of the API: it has a public path, or is a public member of a class that users reach."""
        if definition.is_local:
            return False
        if isinstance(definition.scope, Class):
            hidden = definition.name.startswith("_") and not definition.name.endswith("__")
            return not hidden and (
                self.is_public(definition.scope) or self._inherited(definition.scope, definition.name)
            )
        return bool(self.paths(self._as_checked(definition)))

    def _inherited(self, base: Class, name: str) -> bool:
        for heir in self._project.hierarchy.subclasses(base):
            owner = next((cls for cls in self._project.hierarchy.mro(heir) if name in cls.bindings), None)
            if owner is base and isinstance(heir.scope, Module) and self.is_public(heir):
                return True
        return False

    def _as_checked(self, definition: Definition) -> Definition:
        """Imports lead to a module's stub where it has one, and to one of several definitions of a name."""
        module = self._project.find(definition.module.name)
        same = module is not None and module.path.with_suffix("") == definition.module.path.with_suffix("")
        found = (module if module and same else definition.module).binding(definition.name)
        return found if isinstance(found, Definition) else definition

    def import_path(self, definition: Definition, importer: Module) -> ImportPath | None:
        """How `importer` should import a module-level definition of another file; None if it cannot."""
        home = definition.module
        for path in self.paths(self._as_checked(definition)):
            if path.module not in (importer.name, home.name):
                return path
            if path.module == home.name:
                break
        module = self.module_name(home, importer)
        return None if module is None or module == importer.name else ImportPath(module, definition.name)

    def module_name(self, module: Module, importer: Module) -> str | None:
        """The name under which `importer` reaches the module. Scripts reach their neighbours by a shorter one."""
        parts = module.name.split(".")
        names = [".".join(parts[start:]) for start in range(len(parts))]
        written = {b.source for group in importer.bindings.values() for b in group if isinstance(b, Import)}
        is_script = module.origin is Origin.PROJECT and not self._project.layout.in_package(importer.path)
        for name in sorted(names[::-1] if is_script else names, key=lambda name: name not in written):
            found = self._project.find(name, importer) if _is_dotted_name(name) else None
            if found is not None and found.path.with_suffix("") == module.path.with_suffix(""):
                return name
        return None

    def paths(self, definition: Definition) -> list[ImportPath]:
        """The public paths of a module-level definition, the preferred one first."""
        if definition not in self._preferred:
            self._preferred[definition] = self._ranked(definition)
        return self._preferred[definition]

    def override(self, symbol: Symbol) -> ImportPath | None:
        """The path that the settings give it."""
        return self._overrides.get(symbol)

    def lists_its_api(self, module: Module) -> bool:
        """Whether its library calls public only what an `__all__` lists."""
        library = self._library(module.name)
        return library is not None and library.lists_its_api

    def _ranked(self, definition: Definition) -> list[ImportPath]:
        if definition in self._overrides:
            return [self._overrides[definition]]
        offers = self._all_offers(definition)
        offers = {path: rank for path, rank in offers.items() if not self.is_bypassed(path, definition)}
        if len(offers) < 2:
            return list(offers)
        uses = self._project.view(Habits).uses
        home = definition.module.name

        def order(path: ImportPath) -> tuple[object, ...]:
            is_above = home.startswith(f"{path.module}.")
            is_deep_home = path.module == home and "." in home
            place = not is_above and path.module != home.partition(".")[0], path.module.count("."), is_deep_home
            is_aside = self._is_in_bare_package(path.module), path.name != definition.name
            return -offers[path], is_aside, -uses[path.module, path.name], place, path

        return sorted(offers, key=order)

    def is_bypassed(self, path: ImportPath, definition: Definition) -> bool:
        """Whether the path only looks public, as `pandas.core.frame` does, whose contents are exported elsewhere."""
        if not self._has_front(path, definition):
            return False
        # One name that is passed on for convenience does not make its module internal.
        module = self._project.find(path.module) or definition.module
        names = self._project.names.exports(module) or [child.name for child in module.children]
        members = {name: self._project.names.member(module, name) for name in (*names, path.name) if name[:1] != "_"}
        kin = [(ImportPath(path.module, n), m) for n, m in members.items() if isinstance(m, type(definition))]
        return 2 * sum(self._has_front(other, member) for other, member in kin) >= len(kin)

    def _has_front(self, path: ImportPath, definition: Definition) -> bool:
        offers = self._all_offers(definition)
        fronts = [other for other, rank in offers.items() if rank is Standing.DECLARED and other != path]
        if self._is_in_bare_package(path.module):
            return any(not self._is_in_bare_package(front.module) for front in fronts)
        package = path.module.rpartition(".")[0]
        is_skipped = bool(package) and all(other.module != package for other in offers)
        is_outranked = any(not front.module.startswith(f"{path.module}.") for front in fronts)
        return offers.get(path) is Standing.OPEN and is_skipped and is_outranked

    def _is_in_bare_package(self, module: str) -> bool:
        """Whether it lies below a subpackage that exports nothing, and so is just a folder."""
        parts = module.split(".")
        packages = (self._project.find(".".join(parts[:depth])) for depth in range(2, len(parts)))
        return any(package is not None and not package.bindings for package in packages)

    def _all_offers(self, definition: Definition) -> dict[ImportPath, Standing]:
        if definition not in self._offers:
            home = definition.module.name
            hints = {(home, definition.name)}
            for library in self._libraries_of(definition.module):
                hints |= library.hints(home, definition.name)
            paths = sorted(ImportPath(module, name) for module, name in hints)
            self._offers[definition] = {path: rank for path in paths if (rank := self.standing(path, definition))}
        return self._offers[definition]

    def standing(self, path: ImportPath, definition: Symbol) -> Standing:
        if not is_public_name(path.module) or self.is_forbidden(path):
            return Standing.PRIVATE
        is_home = not isinstance(definition, Module) and definition.module.name == path.module
        module = definition.module if is_home else self._project.find(path.module)
        if module is None or not self._stands_for(self._project.names.member(module, path.name), definition):
            return Standing.PRIVATE
        binding = module.binding(path.name)
        exports = self._project.names.exports(module)
        if exports is not None and path.name in exports:
            return Standing.DECLARED
        if path.name.startswith("_") and not path.name.endswith("__"):
            return Standing.PRIVATE
        if isinstance(binding, Import) and binding.alias.asname == binding.alias.name:
            return Standing.DECLARED
        library = self._library(path.module)
        if binding is None and module.is_package and not self.lists_its_api(module):
            sources = self._project.names.star_sources(module)
            if any(path.name in (self._project.names.exports(source) or ()) for source in sources):
                return Standing.DECLARED
        # A stub, or an `__all__` that is partly computed, says nothing by leaving a name out.
        closed = (
            exports is not None and not module.is_stub and all(isinstance(p, str) for p in module.export_parts or ())
        )
        if closed or (library is not None and library.lists_its_api):
            return Standing.PRIVATE
        if is_home and "." not in path.module:
            return Standing.DECLARED
        if not isinstance(binding, Import):
            gathers = binding is not None or module.is_package or not is_public_name(definition.module.name)
            return Standing.OPEN if gathers else Standing.PRIVATE
        strict = module.is_stub or (library is not None and library.is_typed)
        from_below = module.is_package and binding.source.startswith(f"{module.name}.")
        gathers = not strict and (from_below or _is_front(module, binding.source))
        return Standing.OPEN if gathers and Branch.GUARDED not in binding.branch else Standing.PRIVATE

    def _stands_for(self, member: Symbol | None, definition: Symbol) -> bool:
        """A function may also be passed on as `name: Signature = function`."""
        if isinstance(member, Variable) and member.value is not None and isinstance(definition, Function):
            member = self._project.names.resolve(member.scope, member.value)
        return member is definition

    def _library(self, module: str) -> Library | None:
        top = self._project.find(module.partition(".")[0])
        if top is not None and top not in self._libraries:
            self._libraries[top] = Library(self._project, top)
        return top and self._libraries[top]

    def _libraries_of(self, home: Module) -> Iterator[Library]:
        """Its own package and, for `_io` or `_pytest`, the public packages in front of it."""
        top = home.name.partition(".")[0]
        names, typeshed = [top], self._project.environment.typeshed
        if top.startswith("_"):
            names = [top.lstrip("_"), *(standard_fronts(typeshed, top) if home.origin is Origin.STANDARD else ())]
        return filter(None, map(self._library, filter(None, names)))

    def is_forbidden(self, path: ImportPath) -> bool:
        return any(f"{path}.".startswith(f"{prefix}.") for prefix in self._project.options.private_paths)

    @cached_property
    def _overrides(self) -> dict[Symbol, ImportPath]:
        overrides: dict[Symbol, ImportPath] = {}
        for written, wanted in self._project.options.public_paths.items():
            symbol = self._project.names.absolute(written)
            if symbol is None:
                continue  # Its package may not be installed here.
            module, _, name = wanted.rpartition(".")
            if not module or ((found := self._project.names.absolute(wanted)) and not self._stands_for(found, symbol)):
                raise AnnotbotError(f"public-paths: {wanted} is not the same definition as {written}")
            overrides[symbol] = ImportPath(module, name)
        return overrides


def _is_front(module: Module, source: str) -> bool:
    """Whether the module is there to pass on what a private one defines, as `io` is for `_io`."""
    if is_public_name(source) or source.partition(".")[0].lstrip("_") != module.name.partition(".")[0]:
        return False
    is_twin = source.replace("._", ".").lstrip("_") == module.name
    return is_twin or all(isinstance(node, ast.Import | ast.ImportFrom | ast.Expr) for node in module.body)


def _is_dotted_name(name: str) -> bool:
    return all(part.isidentifier() and not keyword.iskeyword(part) for part in name.split("."))

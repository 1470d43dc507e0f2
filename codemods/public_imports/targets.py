"""Whether a path is private, and which public one replaces it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from annotbot.codemods.project.index import Project
from annotbot.codemods.project.library import is_public_name
from annotbot.codemods.project.public import Definition, ImportPath, PublicPaths, Standing
from annotbot.codemods.project.symbols import Import, Module, Origin, Symbol


@dataclass(frozen=True)
class Target:
    """A path as the code has it, with the modules' full names."""

    old: ImportPath
    is_private: bool
    #: None where the path is public, or no path is.
    new: ImportPath | None = None


class Targets:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._public = project.view(PublicPaths)
        self._judged: dict[tuple[Module | str, str], Target | None] = {}

    def split(self, importer: Module, parts: Sequence[str], known: int) -> int:
        """How many leading parts of a dotted name are a module. The first `known` are."""
        module = self._project.find(".".join(parts[:known]), importer)
        while module is not None and module.is_package and known < len(parts):
            member = self._project.names.member(module, parts[known])
            if not isinstance(member, Module) or member.name != f"{module.name}.{parts[known]}":
                break
            module, known = member, known + 1
        return known

    def judge(self, importer: Module, source: str, name: str) -> Target | None:
        """None where it is not this command's business: a submodule, or a package that is missing or left out."""
        module = self._project.find(source, importer)
        key = module or source, name
        if key not in self._judged:
            path = ImportPath(module.name if module else source, name)
            self._judged[key] = self._judge(module, path) if self._counts(path) else None
        return self._judged[key]

    def _counts(self, path: ImportPath) -> bool:
        options = self._project.options

        def within(prefixes: Sequence[str]) -> bool:
            return any(f"{path}.".startswith(f"{prefix}.") for prefix in prefixes)

        if path.module.partition(".")[0] in ("__future__", "__main__", "_typeshed") or path.name.endswith("__"):
            return False
        return (not options.import_packages or within(options.import_packages)) and not within(options.keep_imports)

    def _judge(self, module: Module | None, path: ImportPath) -> Target | None:
        symbol = module and self._project.names.member(module, path.name)
        marked = not is_public_name(str(path)) or self._public.is_forbidden(path)
        if isinstance(symbol, Module):
            return None
        if module is None or symbol is None:
            return Target(path, True) if marked else None
        if override := self._public.override(symbol):
            return Target(path, override != path, None if override == path else override)
        if self._public.standing(path, symbol) is Standing.DECLARED and not self._public.is_bypassed(path, symbol):
            return Target(path, False)
        # A name passed on from another library is a deliberate indirection, as in a `_compat` module.
        if _library(symbol.module) != _library(module) and symbol.module.origin is not Origin.STANDARD:
            return Target(path, marked)
        if symbol.module.origin is Origin.STANDARD and (module.origin is not Origin.STANDARD or not marked):
            return Target(path, marked)
        return self._among(module, path, symbol, marked)

    def _among(self, module: Module, path: ImportPath, symbol: Definition, marked: bool) -> Target:
        paths = self._public.paths(symbol)
        if path in paths:
            return Target(path, False)
        if not paths:
            return Target(path, marked or self._public.lists_its_api(module))
        if marked:
            return Target(path, True, paths[0])
        # With no underscore against it, a path gives way only to a declared one, and never to one that it is built on.
        is_declared = self._public.standing(paths[0], symbol) is Standing.DECLARED
        is_beneath = paths[0].module.startswith(f"{path.module}.") or (
            module.is_package and not self._public.lists_its_api(module) and self.passes_through(path, paths[0].module)
        )
        gives_way = is_declared and not is_beneath
        return Target(path, gives_way, paths[0] if gives_way else None)

    def passes_through(self, path: ImportPath, giver: str) -> bool:
        """Whether the path gets its name from that module."""
        module, name = self._project.find(path.module), path.name
        seen: set[tuple[Module, str]] = set()
        while module is not None and (module, name) not in seen:
            if module.name == giver:
                return True
            seen.add((module, name))
            binding = module.binding(name)
            if binding is None:
                wanted: Symbol | None = self._project.names.member(module, name)
                sources = self._project.names.star_sources(module)
                module = next((s for s in reversed(sources) if self._project.names.member(s, name) is wanted), None)
            elif isinstance(binding, Import) and binding.attribute:
                module, name = self._project.find(binding.source, module), binding.attribute
            else:
                break
        return False


def _library(module: Module) -> str:
    return module.name.partition(".")[0].lstrip("_")

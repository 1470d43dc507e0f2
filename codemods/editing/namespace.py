"""Which names a file has in use, so that a new import captures none and is captured by none."""

from __future__ import annotations

import ast
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from annotbot.codemods.project.dependents import Dependents
from annotbot.codemods.project.facts import Extractor
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Class, Import, Module, Scope, Symbol


def _star_sources(module: Module) -> list[str]:
    return [star.source for star in module.bindings.get("*", ()) if isinstance(star, Import)]


_STAR_SOURCES = Extractor("star-sources", list[str], _star_sources)


def _star_importers(project: Project) -> dict[str, list[Path]]:
    """By the last part of the imported module's name, since scripts call one module by several names."""
    importers: dict[str, list[Path]] = defaultdict(list)
    for path, sources in project.facts(_STAR_SOURCES).items():
        for source in sources:
            importers[source.rpartition(".")[2]].append(path)
    return importers


class Namespace:
    def __init__(self, project: Project, module: Module) -> None:
        self._project = project
        self.module = module

    def is_free(self, scope: Scope, name: str, meaning: Symbol | None = None) -> bool:
        """Whether a new module-level import of `name` would be seen from the scope, and change nothing else."""
        names = self._project.names
        if names.binding(scope, name) or names.lookup(scope, name) or names.member(self.module, name):
            return False
        if self.is_unsettled(scope, name):
            return False
        if any(names.binding(self.module.scope_at(use), name) is None for use in self._uses.get(name, ())):
            return False  # It comes from somewhere unseen, such as a star import of a missing package.
        return name.startswith("_") or not any(self._means_other(heir, name, meaning) for heir in self.heirs)

    def _means_other(self, heir: Module, name: str, meaning: Symbol | None) -> bool:
        found = self._project.names.lookup(heir, name)
        return found is not meaning if found is not None else name in heir.bindings

    def is_unsettled(self, scope: Scope, name: str) -> bool:
        """Whether something that the index does not follow binds or deletes the name: `del`, `global`, `[T]`."""
        return any(
            owner is self.module or owner is scope or (owner in _ancestors(scope) and not isinstance(owner, Class))
            for owner in self._unsettled.get(name, ())
        )

    @cached_property
    def can_bind_guard(self) -> bool:
        """Whether `TYPE_CHECKING` can become a run-time name of the module."""
        if "TYPE_CHECKING" in self.module.bindings:
            return False
        meaning = self._project.names.absolute("typing.TYPE_CHECKING")
        return not any(self._means_other(m, "TYPE_CHECKING", meaning) for m in (self.module, *self.heirs))

    @cached_property
    def heirs(self) -> list[Module]:
        """The modules that receive every new name of this one through star imports."""
        found = [self.module]
        for giver in found:
            if giver.export_parts is None:
                paths = self._project.view(_star_importers).get(giver.name.rpartition(".")[2], ())
                paths = [path for path in paths if self._project.view(Dependents).can_name(path, giver.path)]
                takers = [taker for taker in map(self._project.module_at, paths) if taker and taker not in found]
                found += [taker for taker in takers if giver in self._project.names.star_sources(taker)]
        return found[1:]

    @cached_property
    def _uses(self) -> dict[str, list[ast.Name]]:
        uses: dict[str, list[ast.Name]] = defaultdict(list)
        for node in self.module.source.nodes(ast.Name):
            uses[node.id].append(node)
        return uses

    @cached_property
    def _unsettled(self) -> dict[str, list[Scope]]:
        source, scope_at = self.module.source, self.module.scope_at
        owners: dict[str, list[Scope]] = defaultdict(list)
        targets = [target for node in source.nodes(ast.Delete) for target in node.targets]
        for target in [*targets, *(node.target for node in source.nodes(ast.NamedExpr))]:
            for node in target.elts if isinstance(target, ast.Tuple | ast.List) else [target]:
                if isinstance(node, ast.Name):
                    owners[node.id].append(scope_at(node))
        for definition in (
            *source.nodes(ast.ClassDef),
            *source.nodes(ast.FunctionDef),
            *source.nodes(ast.AsyncFunctionDef),
        ):
            for parameter in getattr(definition, "type_params", ()):
                owners[parameter.name].append(self.module)
        for statement in source.nodes(ast.Global):
            for name in statement.names:
                owners[name].append(self.module)
        for match in source.nodes(ast.Match):
            for node in (node for case in match.cases for node in ast.walk(case.pattern)):
                if isinstance(node, ast.MatchAs | ast.MatchStar) and node.name:
                    owners[node.name].append(scope_at(match))
        return owners


def _ancestors(scope: Scope) -> list[Scope]:
    return [] if scope.parent is None else [scope.parent, *_ancestors(scope.parent)]

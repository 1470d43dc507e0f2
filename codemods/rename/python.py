"""Python attributes and methods."""

from __future__ import annotations

import ast
import re
import sysconfig
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from annotbot.codemods.errors import SourceError
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import PYTHON_SUFFIXES
from annotbot.codemods.project.symbols import Class, Function, Module, Origin, Variable
from annotbot.codemods.rename.built_names import BUILT_NAMES, BuiltName
from annotbot.codemods.rename.plan import Member, UnsafeError, offsets_of
from annotbot.codemods.rename.python_uses import Uses, uses_in
from annotbot.codemods.rename.receivers import Receivers
from annotbot.codemods.rename.state import SavedState
from annotbot.codemods.rename.words import Words

#: Class decorators and foreign bases that give no meaning to the names in a class body.
_NEUTRAL = {"final", "total_ordering", "runtime_checkable"}
_FIELD_BASES = {"Enum", "NamedTuple", "TypedDict", "Structure", "Union"}


class PythonMembers:
    """A view of the project."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._receivers = project.view(Receivers)

    def members(self, path: Path) -> Iterator[Member]:
        for cls in self._project.load(path).classes:
            lines = {node.attr: node.lineno for _, node, _ in reversed(self._receivers.stores(cls))}
            lines |= {
                n: found[0].node.lineno
                for n, found in cls.bindings.items()
                if isinstance(found[0], Function | Variable)
            }
            for name, line in sorted(lines.items(), key=lambda pair: pair[1]):
                yield Member(name, cls.qualname, path, line, name.startswith("_") and not name.endswith("__"))

    def places(self, name: str) -> dict[Path, list[int]]:
        """Raises `UnsafeError`."""
        project = self._project
        found: dict[Module, Uses] = {}
        for path in project.view(Words).code_files(name, PYTHON_SUFFIXES):
            try:
                module = project.load(path)
            except SourceError as error:
                raise UnsafeError(project, f"appears in a file that {error}", path) from error
            found[module] = uses_in(project, module, name)
        definers = {cls: None for uses in found.values() for cls in uses.definers}
        family = dict.fromkeys(relative for cls in definers for relative in self._receivers.family(cls))
        for module, uses in found.items():
            for node, classes in uses.receivers:
                for relatives in map(self._receivers.family, classes):
                    if definers.keys().isdisjoint(relatives):
                        raise UnsafeError(project, "has a use that cannot be resolved", module.path, node.lineno)
                    family |= dict.fromkeys(relatives)
        edited = [module for module, uses in found.items() if uses.offsets]
        self._check_foreign(name, list(family))
        self._check_collision(name, [*edited, *(cls.module for cls in family)])
        self._check_built(name, [*edited, *(cls.module for cls in family)])
        self._check_fields(name, list(definers))
        if any(uses.holds_data for uses in found.values()) and (saved := project.view(SavedState).reason(list(family))):
            raise UnsafeError(project, saved[0], *saved[1])
        return {module.path: found[module].offsets for module in edited}

    def _check_foreign(self, name: str, family: list[Class]) -> None:
        project = self._project
        for cls in family:
            if cls.module.origin is Origin.PROJECT:
                if None in project.hierarchy.bases(cls):
                    reason = f"may override a name of a base of {cls.name}, which cannot be found"
                    raise UnsafeError(project, reason, cls.module.path, cls.node.lineno)
            elif (code := self._implementation(cls.module)) is None:
                raise UnsafeError(project, f"may override a name of {cls.fullname}, whose source cannot be read")
            elif any(True for _ in offsets_of(name, code)):
                raise UnsafeError(project, f"overrides a name of {cls.fullname}")

    def _implementation(self, module: Module) -> str | None:
        """Stubs leave private names out, so a foreign class is judged by its source."""
        path = module.path.with_suffix(".py")
        if module.origin is Origin.STANDARD:
            relative = path.relative_to(self._project.environment.typeshed / "stdlib")
            path = Path(sysconfig.get_path("stdlib"), relative)
        elif module.origin is Origin.PROJECT:
            path = module.path
        elif not path.is_file():
            return None
        return self._project.data(path).decode("latin-1")

    def _check_collision(self, name: str, modules: list[Module]) -> None:
        for module in dict.fromkeys(modules):
            for rival in self._project.view(Words).rivals(name):
                code = self._implementation(module) or ""
                if (offset := next(offsets_of(rival, code), None)) is not None:
                    line = code.count("\n", 0, offset) + 1 if module.origin is Origin.PROJECT else None
                    raise UnsafeError(self._project, f"collides with {rival}", module.path, line)

    @cached_property
    def _far_names(self) -> list[tuple[Path, BuiltName]]:
        facts = self._project.facts(BUILT_NAMES)
        return [(path, built) for path, found in facts.items() for built in found if built.reaches_far]

    def _check_built(self, name: str, modules: list[Module]) -> None:
        facts = self._project.facts(BUILT_NAMES)
        near = [
            (module.path, built)
            for module in dict.fromkeys(modules)
            if not module.is_stub
            for built in (facts[module.path] if module.path in facts else BUILT_NAMES.extract(module))
        ]
        spellings = (name, self._project.view(Words).rivals(name)[0])
        for path, built in (*near, *self._far_names):
            if any(re.fullmatch(built.pattern, spelling) for spelling in spellings):
                raise UnsafeError(self._project, "may be built from strings", path, built.line)

    def _check_fields(self, name: str, definers: list[Class]) -> None:
        """A dataclass, an enum or a model makes the names in its body into arguments, keys or columns."""
        for cls in definers:
            binding = cls.binding(name)
            ancestors = self._project.hierarchy.mro(cls)
            makes_fields = any(
                ancestor.name in _FIELD_BASES
                or (
                    ancestor.module.origin is not Origin.STANDARD
                    and (ancestor.decorators - _NEUTRAL or _has_metaclass(ancestor))
                )
                for ancestor in ancestors
            )
            if isinstance(binding, Variable) and makes_fields:
                reason = f"may be a field of {cls.name}, whose name is an argument or a saved key"
                raise UnsafeError(self._project, reason, cls.module.path, binding.node.lineno)


def _has_metaclass(cls: Class) -> bool:
    return any(k.arg == "metaclass" and not ast.unparse(k.value).endswith("ABCMeta") for k in cls.node.keywords)

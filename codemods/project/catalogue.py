"""The project's classes and aliases by name, and the files that mention a name."""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.facts import Extractor
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Branch, Class, Import, Module, Variable
from annotbot.codemods.types.reading import is_alias, new_type_base
from annotbot.codemods.types.tidy import is_test


@dataclass(frozen=True)
class Outline:
    #: The top-level package; empty for a module that is in none.
    package: str
    classes: list[str]
    aliases: list[str]
    #: The dotted names that it imports at run time.
    imports: list[str]
    called: list[str]
    parameters: list[str]
    lines: int


def _outline(module: Module) -> Outline:
    bindings = [binding for group in module.bindings.values() for binding in group]
    shown = not is_test(module)
    return Outline(
        package=module.name.partition(".")[0] if "." in module.name or module.is_package else "",
        classes=[cls.qualname for cls in module.classes if shown and not cls.is_local],
        aliases=sorted(
            {b.name for b in bindings if shown and isinstance(b, Variable) and (is_alias(b) or new_type_base(b))}
        ),
        imports=sorted({b.dotted for b in bindings if isinstance(b, Import) and Branch.GUARDED not in b.branch}),
        called=sorted({last_name(call.func) for call in module.source.nodes(ast.Call)}),
        parameters=sorted({parameter.arg for parameter in module.source.nodes(ast.arg)}),
        lines=module.source.data.count(b"\n"),
    )


_OUTLINE = Extractor("outline", Outline, _outline)


def shared_depth(a: tuple[str, ...], b: tuple[str, ...]) -> int:
    """How many leading parts two paths have in common."""
    return next(
        (index for index, pair in enumerate(zip(a, b, strict=False)) if pair[0] != pair[1]), min(len(a), len(b))
    )


def is_at_hand(project: Project, module: Module, symbol: Class | Variable) -> bool:
    """Whether the module binds it at run time. An import for annotations may be a guess's, so it is no evidence."""
    binding = module.binding(symbol.name)
    return binding is not None and Branch.GUARDED not in binding.branch and project.names.follow(binding) is symbol


class Catalogue:
    """Use it through `project.view`."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.outlines = project.facts(_OUTLINE)
        self._places: dict[str, list[tuple[Path, str]]] = defaultdict(list)
        self._imported: Counter[str] = Counter()
        self._named: dict[tuple[str, str], list[Class | Variable]] = {}
        self._usual: dict[str, dict[str, str]] = {}
        self._dependencies: dict[str, set[str]] = defaultdict(set)
        for path, outline in self.outlines.items():
            for qualname in (*outline.classes, *outline.aliases):
                self._places[qualname.rpartition(".")[2].lower().replace("_", "")].append((path, qualname))
            self._imported.update(outline.imports)
            self._dependencies[outline.package].update(dotted.partition(".")[0] for dotted in outline.imports)

    def package(self, path: Path) -> str:
        return self.outlines[path].package if path in self.outlines else ""

    def sees(self, package: str, path: Path) -> bool:
        """Whether naming something of that file gives the top-level package no new dependency."""
        other = self.package(path)
        return not package or other in ("", package) or other in self._dependencies[package]

    def named(self, name: str, near: Module) -> list[Class | Variable]:
        """The classes and aliases of this name, whatever its case, that the module sees, the likeliest first."""
        word = name.lower().replace("_", "")
        if word not in self._places:
            return []
        key = word, self.package(near.path)
        if key not in self._named:
            found = [self._load(path, qualname) for path, qualname in self._places[word] if self.sees(key[1], path)]
            self._named[key] = list(dict.fromkeys(symbol for symbol in found if symbol is not None))
        if len(self._named[key]) == 1:
            return self._named[key]

        top = self._project.find(near.name.partition(".")[0])

        def unlikeliness(symbol: Class | Variable) -> tuple[bool, bool, bool, float]:
            visible = is_at_hand(self._project, near, symbol)
            exported = top is not None and self._project.names.member(top, symbol.name) is symbol
            shared = shared_depth(symbol.module.path.parts, near.path.parts)
            return (
                not visible,
                symbol.name != name,
                not exported,
                -shared - min(self._imported[symbol.fullname], 20) / 8,
            )

        return sorted(self._named[key], key=unlikeliness)

    def _load(self, path: Path, qualname: str) -> Class | Variable | None:
        module = self._project.module_at(path)
        checked = module and (self._project.find(module.name) or module)
        symbol = self._project.names.descend(checked, qualname.split("."))
        return symbol if isinstance(symbol, Class | Variable) else None

    @cached_property
    def aliases(self) -> list[Variable]:
        found = (self._load(path, name) for path, outline in self.outlines.items() for name in outline.aliases)
        return list(dict.fromkeys(symbol for symbol in found if isinstance(symbol, Variable)))

    @cached_property
    def parameters(self) -> frozenset[str]:
        return frozenset(name for outline in self.outlines.values() for name in outline.parameters)

    @cached_property
    def libraries(self) -> frozenset[str]:
        """The top-level packages that the project imports."""
        return frozenset(dotted.partition(".")[0] for dotted in self._imported)

    def usual_import(self, name: str, near: Module) -> str | None:
        """What most files that import this name mean by it, among what the module sees."""
        package = self.package(near.path)
        if package not in self._usual:
            unseen = {self.package(path) for path in self.outlines if not self.sees(package, path)}
            imports = (dotted for dotted, _ in reversed(self._imported.most_common()))
            self._usual[package] = {d.rpartition(".")[2]: d for d in imports if d.partition(".")[0] not in unseen}
        return self._usual[package].get(name)

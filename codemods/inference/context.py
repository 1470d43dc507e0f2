"""Which modules are solved along with the ones that a run is about."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from annotbot.codemods.project.catalogue import Catalogue, shared_depth
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Import, Module

#: The lines of other modules that are solved too. A project of this size is always solved whole.
SOLVED_LINES = 20_000
#: The lines of further modules whose annotations and docstrings are read for the names in question.
CONSULTED_LINES = 100_000


@dataclass(frozen=True)
class Context:
    solved: Sequence[Module]
    consulted: Sequence[Module] = ()
    #: The parameter and function names that the consulted modules are asked about.
    names: frozenset[str] = frozenset()


def context_of(project: Project, targets: Sequence[Module]) -> Context:
    catalogue = project.view(Catalogue)
    outlines = catalogue.outlines
    own = {module.path for module in targets}
    functions = [function for module in targets for function in module.functions]
    callables = {f.owner.name if f.owner and f.name == "__init__" else f.name for f in functions}
    parameters = {p.arg for function in functions for p in function.parameters if p is not function.receiver}
    packages = {catalogue.package(path): path for path in own}

    def is_related(path: Path) -> bool:
        sees = catalogue.sees
        return any(sees(package, path) or sees(catalogue.package(path), one) for package, one in packages.items())

    others = [path for path in outlines if path not in own and path.suffix == ".py" and is_related(path)]
    calls = {path: callables.intersection(outlines[path].called) for path in others}
    shares = {path: parameters.intersection(outlines[path].parameters) for path in others}
    # A name that few files use says more about the files that do.
    spread = Counter(name for found in (*calls.values(), *shares.values()) for name in found)
    imported = _imported(project, targets) if others else set[Path]()
    directories = {path.parent.parts for path in own}

    def relevance(path: Path) -> float:
        nearness = max(shared_depth(path.parent.parts, parts) for parts in directories) - len(path.parent.parts)
        links = sum(3 / spread[name] for name in sorted(calls[path])) + sum(
            1 / spread[name] for name in sorted(shares[path])
        )
        return (links + (path in imported) + 0.3 * (path.parent.parts in directories) + 0.01) * 0.8**-nearness

    solved: list[Path] = []
    consulted: list[Path] = []
    room = {"solved": SOLVED_LINES, "consulted": CONSULTED_LINES}
    for path in sorted(others, key=lambda path: -relevance(path) / (200 + outlines[path].lines) ** 0.5):
        lines = outlines[path].lines
        if lines <= room["solved"]:
            room["solved"] -= lines
            solved.append(path)
        elif lines <= room["consulted"] and shares[path]:
            room["consulted"] -= lines
            consulted.append(path)
    return Context(
        sorted([*targets, *map(project.load, solved)], key=lambda module: module.path),
        list(map(project.load, sorted(consulted))),
        frozenset(parameters | callables),
    )


def _imported(project: Project, targets: Sequence[Module]) -> set[Path]:
    """The modules that define what the targets import."""
    imports = [b for module in targets for group in module.bindings.values() for b in group if isinstance(b, Import)]
    return {symbol.module.path for binding in imports if (symbol := project.names.follow(binding))}

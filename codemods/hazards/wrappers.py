"""Under a decorator that reads annotations, another may put its own wrapper in the function's place."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from annotbot.codemods.hazards.decorators import reads_by
from annotbot.codemods.hazards.handling import Read
from annotbot.codemods.hazards.kinds import Instance
from annotbot.codemods.hazards.values import Values
from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.dependents import Dependents
from annotbot.codemods.project.facts import Extractor
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Class, Function, Module, Scope


def _inner_decorators(module: Module) -> list[str]:
    nodes = module.source.nodes
    functions = (*nodes(ast.FunctionDef), *nodes(ast.AsyncFunctionDef))
    names = {last_name(decorator) for function in functions for decorator in function.decorator_list[1:]}
    return sorted(names | {alias.name for alias in nodes(ast.alias) if alias.asname in names})


_INNER_DECORATORS = Extractor("inner-decorators", list[str], _inner_decorators)


class Wrappers:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._users: dict[str, list[Path]] = defaultdict(list)
        for path, names in project.facts(_INNER_DECORATORS).items():
            for name in names:
                self._users[name].append(path)

    def reads(self, wrapper: Function) -> Iterator[Read]:
        if "wraps" in wrapper.decorators or not (isinstance(wrapper.scope, Function) or wrapper.name == "__call__"):
            return  # `wraps` replaces the wrapper's own annotations.
        makers: list[str] = []
        scope: Scope = wrapper.scope
        while scope.parent is not None:
            makers.append(scope.name)
            scope = scope.parent
        home, can_name = wrapper.module.path, self._project.view(Dependents).can_name
        paths = sorted({path for name in makers for path in self._users.get(name, ()) if can_name(path, home)})
        for module in filter(None, map(self._project.module_at, paths)):
            for function in module.functions:
                decorators = function.node.decorator_list
                for index, decorator in enumerate(decorators):
                    if index and wrapper in self._made_by(function.scope, decorator):
                        yield from reads_by(self._project, function.scope, decorators[:index])

    def _made_by(self, scope: Scope, decorator: ast.expr) -> Iterator[object]:
        values = self._project.view(Values)
        for callee in values.of(scope, decorator):
            if isinstance(callee, Class):
                yield from values.member(Instance(callee), "__call__")
                continue
            for function in values.member(callee, "__call__") if isinstance(callee, Instance) else [callee]:
                yield from values.returned(function) if isinstance(function, Function) else ()

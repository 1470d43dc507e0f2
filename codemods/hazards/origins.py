"""Values, followed back across files: from a parameter to its callers, and from a registry to its entries."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from annotbot.codemods.hazards.handling import Handling
from annotbot.codemods.hazards.kinds import Instance, Value
from annotbot.codemods.hazards.syntax import arguments_of, puts, receiving
from annotbot.codemods.hazards.values import Evaluation, Values
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Function, Import, Module, Origin, Scope

# Decorators, and arguments that name a definition, are also followed forward without these limits. Going back any
# further, a framework's helpers would be found to receive nearly everything.
#: A name that more files have, such as `get`, is followed in its own file only.
MAX_FILES = 20
#: Steps from a parameter to a caller.
MAX_HOPS = 2

_Mention = tuple[Scope, ast.Name | ast.Attribute]


class Origins(Evaluation):
    def __init__(self, values: Values) -> None:
        super().__init__(values)
        self._hops = 0

    def parameter(self, function: Function, parameter: ast.arg) -> Iterator[Value]:
        for value in super().parameter(function, parameter):
            yield value
            if parameter is function.receiver and function.owner and function.module.origin is Origin.PROJECT:
                subclasses = self.project.hierarchy.subclasses(function.owner)
                yield from map(Instance, subclasses) if isinstance(value, Instance) else subclasses
        if parameter is not function.receiver and function.module.origin is Origin.PROJECT and self._hops < MAX_HOPS:
            self._hops += 1
            yield from self._arguments(function, parameter)
            self._hops -= 1

    def _arguments(self, function: Function, parameter: ast.arg) -> Iterator[Value]:
        handling = self.project.view(Handling)
        for scope, node in self._uses(function):
            # In `@route("/")`, the function may be `route` or the decorator that it returns.
            callee: ast.expr = node
            while isinstance(outer := self.syntax.parent(scope, callee), ast.Call) and outer.func is callee:
                for bound in self._entered(handling, scope, callee, outer, function):
                    given = [a for a in arguments_of(outer) if parameter in receiving(function, outer, a, bound)]
                    yield from self.each(scope, given)
                callee = outer
            decorated = [
                child for child in scope.children if child.node is outer and callee in child.node.decorator_list
            ]
            for bound in self._entered(handling, scope, callee, None, function) if decorated else ():
                yield from decorated if parameter in receiving(function, None, None, bound) else ()

    def _entered(
        self, handling: Handling, scope: Scope, callee: ast.expr, call: ast.Call | None, function: Function
    ) -> set[bool]:
        values = self.values.of(scope, callee)
        if not values and function.owner and isinstance(callee, ast.Attribute) and callee.attr == function.name:
            return {True}  # A method of this name, on an object that could be anything.
        return {bound for value in values for entry, bound in handling.entries(scope, value, call) if entry is function}

    def _uses(self, function: Function) -> Iterator[_Mention]:
        """The names through which the function may be called."""
        if function.owner and function.name in ("__init__", "__new__", "__call__"):
            for cls in (function.owner, *self.project.hierarchy.subclasses(function.owner)):
                yield from self._mentions(cls.scope, cls.name)
                yield from ((cls.module.scope_at(n), n) for n in self.syntax.mentions(cls, f".{function.name}"))
            return
        yield from self._mentions(function.scope, function.name)
        if isinstance(function.scope, Function) and function in self.values.returned(function.scope):
            yield from self._uses(function.scope)

    def _mentions(self, home: Scope, name: str) -> Iterator[_Mention]:
        """Everywhere that a name of this scope may be read."""
        for region in (
            [home] if isinstance(home, Function) else self.project.view(_Words).modules_with(name) or [home.module]
        ):
            imports = (b for group in region.bindings.values() for b in group if isinstance(b, Import))
            spellings = dict.fromkeys([name, f".{name}", *(b.name for b in imports if b.attribute == name)])
            for spelling in spellings:
                yield from ((region.module.scope_at(node), node) for node in self.syntax.mentions(region, spelling))

    def _bound(self, scope: Scope, name: str) -> Iterator[Value]:
        yield from super()._bound(scope, name)
        if not any(_is_container(getattr(binding, "value", None)) for binding in scope.bindings.get(name, ())):
            return
        for user, node in self._mentions(scope, name):
            outer: ast.AST | None = node
            while isinstance(outer, ast.expr):
                outer = self.syntax.parent(user, outer)
                yield from self.each(
                    user, [value for holder, value in (puts(outer) if outer else ()) if holder is node]
                )


def _is_container(value: ast.expr | None) -> bool:
    if isinstance(value, ast.Call):
        return re.search(r"(?i)(dict|list|set|deque|dictionary)$", ast.unparse(value.func)) is not None
    return isinstance(value, ast.Dict | ast.List | ast.Set)


class _Words:
    """Finds the files that have a word, without parsing the others."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._modules: dict[str, list[Module]] = {}

    def modules_with(self, name: str) -> list[Module]:
        if name not in self._modules:
            word = name.encode()
            whole = re.compile(rb"\b%s\b" % re.escape(word) if name.isascii() else b"")
            data = self._project.data
            paths = [path for path in self._project.files if word in data(path) and whole.search(data(path))]
            self._modules[name] = (
                list(filter(None, map(self._project.module_at, paths))) if len(paths) <= MAX_FILES else []
            )
        return self._modules[name]

"""A function or class that is handed over, followed forward through variables, attributes and calls."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from annotbot.codemods.hazards import readers
from annotbot.codemods.hazards.conduits import (
    MEMBER_GETTERS,
    MEMBER_LISTERS,
    SIGNATURE_MAKERS,
    TRANSPARENT,
    holds_arguments,
)
from annotbot.codemods.hazards.kinds import Foreign, Instance, Value
from annotbot.codemods.hazards.readers import CALLED, EVERY_MEMBER, ITSELF, Reader
from annotbot.codemods.hazards.syntax import arguments_of, holders, puts, receiving
from annotbot.codemods.hazards.values import Values
from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Class, Function, FunctionNode, Module, Scope

MAX_PLACES = 300

SIGNATURE_FIELDS = {"annotation", "return_annotation", "annotations"}
ANNOTATION_FIELDS = {"__annotations__", "__annotate__"}
_CONSTRUCTORS = ("__init__", "__new__", "__call__")
_CARRIERS = (
    *(ast.List, ast.Tuple, ast.Set, ast.Dict, ast.Starred, ast.BoolOp, ast.BinOp, ast.IfExp, ast.keyword),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
)
_RUNS_TEXT = re.compile(rb"ast\.parse\(|(?<![\w.])(exec|eval|compile)\(")
_PLAIN_FIELDS = {"__name__", "__qualname__", "__doc__", "__module__", "__code__", "__defaults__", "__globals__"}


@dataclass(frozen=True)
class Read:
    """A reader gets at a part of the value."""

    name: str
    reader: Reader
    part: str

    @property
    def reason(self) -> str:
        return f"{self.name} {self.reader.does}"

    @property
    def of_function(self) -> bool:
        """Whether it matters if the value is a function."""
        return self.part in (ITSELF, CALLED, EVERY_MEMBER, "__call__", self.reader.part)

    def of_method(self, name: str) -> bool:
        """Whether it matters to this method, if the value is its class."""
        return self.part in (EVERY_MEMBER, name) or (self.part == CALLED and name in _CONSTRUCTORS)


@dataclass(frozen=True)
class Place:
    """A variable of the scope, or (as `.name`) an attribute that is read in it, which holds a part of the value."""

    scope: Scope
    name: str
    part: str = ITSELF


Step = Read | Place


class Handling:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._values = project.view(Values)
        self._syntax = self._values.syntax
        self._steps: dict[Place, list[Step]] = {}
        self._reads: dict[tuple[Step, ...], list[Read]] = {}

    def reads(self, start: Iterable[Step]) -> list[Read]:
        """Every read that the steps lead to, nearest first."""
        first = tuple(dict.fromkeys(start))
        if first not in self._reads:
            found = list(first)
            seen = set(first)
            for index, step in enumerate(found):
                if isinstance(step, Place) and index < MAX_PLACES:
                    fresh = [following for following in self._after(step) if following not in seen]
                    seen.update(fresh)
                    found += fresh
            self._reads[first] = [step for step in found if isinstance(step, Read)]
        return self._reads[first]

    def _after(self, place: Place) -> list[Step]:
        if place not in self._steps:
            module = place.scope.module
            nodes = self._syntax.mentions(place.scope, place.name)
            steps = (step for node in nodes for step in self.use(module.scope_at(node), node, place.part))
            self._steps[place] = list(dict.fromkeys(steps))
        return self._steps[place]

    def use(self, scope: Scope, node: ast.expr | ast.keyword, part: str) -> Iterator[Step]:
        """Where the value of this expression goes."""
        outer = self._syntax.parent(scope, node)
        if outer is None:
            return
        for holder, value in puts(outer):
            if value is node or (isinstance(node, ast.keyword) and value is node.value):
                yield self._place(scope, holder, part)
        if isinstance(outer, ast.Attribute):
            yield from self._attribute(scope, outer, outer.attr, part)
        elif isinstance(outer, ast.Call) and outer.func is not node:
            yield from self._argument(scope, outer, node.value if isinstance(node, ast.keyword) else node, part)
        elif isinstance(outer, ast.Call):
            # Calling the value gives something else, unless this is `table.get(key)` or `wraps(f)(wrapper)`.
            if isinstance(node, ast.Call):
                yield from (self._place(scope, holder, part) for given in outer.args for holder in holders(given))
            if isinstance(node, ast.Call) or (isinstance(node, ast.Attribute) and node.attr in TRANSPARENT):
                yield from self.use(scope, outer, part)
        elif isinstance(outer, _CARRIERS) or (isinstance(outer, ast.Subscript) and outer.value is node):
            yield from self.use(scope, outer, part)
        elif isinstance(outer, FunctionNode) and node in outer.decorator_list:
            # `@wraps(f)` gives the wrapper the annotations of `f`.
            yield Place(scope, outer.name, part)
            for decorator in outer.decorator_list[: outer.decorator_list.index(node)]:
                yield from self.given(scope, self._values.of(scope, decorator), None, None, part)
        elif part == CALLED and (
            _compares_signature(node, outer) or (isinstance(outer, ast.FormattedValue) and runs_text(scope.module))
        ):
            yield Read(scope.fullname, readers.SIGNATURE, part)

    def _place(self, scope: Scope, holder: ast.expr, part: str) -> Place:
        if isinstance(holder, ast.Name):
            binding = self._project.names.binding(scope, holder.id)
            return Place(binding.scope if binding else scope, holder.id, part)
        owner = scope
        while owner.parent is not None and not isinstance(owner, Class):
            owner = owner.parent
        return Place(owner, f".{last_name(holder)}", part)

    def _attribute(self, scope: Scope, node: ast.expr, name: str, part: str) -> Iterator[Step]:
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            return
        if name in ANNOTATION_FIELDS or (name in SIGNATURE_FIELDS and part != ITSELF):
            if not is_copied(self._syntax.parent(scope, node)):
                yield Read(scope.fullname, readers.HINTS, part)
        elif name in TRANSPARENT or name == "__class__":
            yield from self.use(scope, node, part)
        elif part == ITSELF and name not in _PLAIN_FIELDS:
            yield from self.use(scope, node, EVERY_MEMBER if name == "__dict__" else name)

    def _argument(self, scope: Scope, call: ast.Call, argument: ast.expr, part: str) -> Iterator[Step]:
        callees = self._values.of(scope, call.func)
        yield from self.given(scope, callees, call, argument, part)
        is_first = argument in call.args[:1]
        for dotted in (callee.dotted for callee in callees if isinstance(callee, Foreign)):
            if dotted in SIGNATURE_MAKERS:
                yield from self.use(scope, call, part or CALLED)
            elif dotted in MEMBER_GETTERS and is_first and len(call.args) > 1:
                name = call.args[1]
                known = isinstance(name, ast.Constant) and isinstance(name.value, str)
                yield from self._attribute(scope, call, ast.literal_eval(name) if known else "__dict__", part)
            elif dotted in MEMBER_LISTERS and is_first:
                yield from self._attribute(scope, call, "__dict__", part)
            elif dotted == "functools.update_wrapper" and not is_first:
                yield from (self._place(scope, holder, part) for given in call.args[:1] for holder in holders(given))
                yield from self.use(scope, call, part)
            elif dotted == "builtins.str" and part == CALLED and runs_text(scope.module):
                yield Read(scope.fullname, readers.SIGNATURE, part)
            elif holds_arguments(dotted) or (dotted == "builtins.type" and part == ITSELF):
                yield from self.use(scope, call, part)
        if any(isinstance(callee, Function) for callee in callees):
            yield from self.use(scope, call, part)

    def given(
        self, scope: Scope, callees: list[Value], call: ast.Call | None, argument: ast.expr | None, part: str
    ) -> Iterator[Step]:
        """What the callees do with an argument. Without a call, they are applied to it as decorators."""
        names = [callee.dotted if isinstance(callee, Foreign) else _name_of(callee) for callee in callees]
        for callee, name in zip(callees, names, strict=True):
            if readers.is_declared_safe(name, self._project.options):
                continue
            if isinstance(callee, Foreign):
                if reader := self.reader(scope, name, call):
                    yield Read(name, reader, part or reader.part)
                continue
            for function, bound in self.entries(scope, callee, call):
                yield from (
                    Place(function, parameter.arg, part) for parameter in receiving(function, call, argument, bound)
                )

    def entries(self, scope: Scope, callee: Value, call: ast.Call | None) -> list[tuple[Function, bool]]:
        """The functions that a call runs, each with whether its receiver is supplied."""
        if isinstance(callee, Function):
            base = call.func.value if call and isinstance(call.func, ast.Attribute) else None
            on_class = base is not None and any(isinstance(value, Class) for value in self._values.of(scope, base))
            return [(callee, not on_class or "classmethod" in callee.decorators)]
        names = _CONSTRUCTORS[:2] if isinstance(callee, Class) else ["__call__"] if isinstance(callee, Instance) else []
        found = (value for name in names for value in self._values.member(callee, name))
        return [(function, True) for function in found if isinstance(function, Function)]

    def reader(self, scope: Scope, dotted: str, call: ast.Call | None) -> Reader | None:
        """How a foreign callable reads its arguments, when it is called here."""
        if not readers.is_listed(dotted):
            return readers.UNREADABLE
        reader = readers.listed_reader(dotted)
        data = scope.module.source.data
        if reader is readers.ARGSPEC and (b"getfullargspec" in data or b"signature(" in data):
            return None  # A fallback for Python 2.
        if reader is readers.SOURCE and not runs_text(scope.module):
            return None
        if dotted.startswith("functools.singledispatch") and call and len(arguments_of(call)) > 1:
            return None  # `register(int, f)` states its type.
        return reader


def _name_of(value: Value) -> str:
    target = value.cls if isinstance(value, Instance) else value
    return target.fullname if isinstance(target, Module | Class | Function) else ""


def is_copied(outer: ast.AST | None) -> bool:
    """Whether annotations are only passed on to a wrapper: `wrapper.__annotations__ = f.__annotations__`."""
    return isinstance(outer, ast.Assign) and all(last_name(target) in ANNOTATION_FIELDS for target in outer.targets)


def runs_text(module: Module) -> bool:
    """Whether source or a signature that the module gets as text may end up as code."""
    return _RUNS_TEXT.search(module.source.data) is not None


def _compares_signature(node: ast.AST, outer: ast.AST) -> bool:
    is_signature = isinstance(node, ast.Call) and last_name(node) == "signature"
    return is_signature and isinstance(outer, ast.Compare)

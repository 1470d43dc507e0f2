"""The slots that an expression's type can come from."""

from __future__ import annotations

import ast
import heapq
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from itertools import count

from annotbot.codemods.evaluation.evaluator import Evaluator
from annotbot.codemods.evaluation.operators import METHODS
from annotbot.codemods.project import flow_values as values
from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.flow import flow_of
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Class, Function, Origin, Scope, Variable
from annotbot.codemods.proposal import Proposal
from annotbot.codemods.slots import Annotation, Kind
from annotbot.codemods.types.model import TYPE, members

#: A slot, by its node: a parameter, a function for its return, or an attribute's assignment.
Place = ast.AST
#: An expression or a value of a scope; with None, what that function returns.
Step = tuple[Scope, ast.expr | values.Value | None]
_Onward = Iterator[tuple[Step | Place, float]]

_FAINTEST = 0.04
_MOST_STEPS = 600
#: More methods of one name than this say nothing about a call on an unknown receiver.
_MOST_NAMESAKES = 6


class Slicer:
    """Use it through `project.view`. Receivers are typed as they are with the proposals that it has been shown."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._evaluator = Evaluator(project)
        self.keys: dict[Place, str] = {}
        self._methods: dict[str, dict[Function, None]] = defaultdict(dict)
        self._attributes: dict[tuple[Class | None, str], Place] = {}
        self._shown: deque[object] = deque(maxlen=2)

    def show(self, applied: Mapping[str, Proposal[Annotation]]) -> None:
        if any(applied is shown for shown in self._shown):
            return
        self._shown.append(applied)
        fresh = [proposal for proposal in applied.values() if proposal.edit.slot.node not in self.keys]
        for proposal in fresh:
            slot = proposal.edit.slot
            self.keys[slot.node] = proposal.key
            if slot.kind is Kind.ATTRIBUTE:
                self._attributes[slot.function.owner, slot.name] = slot.node
            elif slot.function.owner is not None:
                self._methods[slot.function.name][slot.function] = None
        self._evaluator.decide((p.edit.slot.node, p.edit.type) for p in fresh if p.edit.slot.kind is not Kind.ATTRIBUTE)

    def sources(self, start: Step, is_applied: Callable[[Place], bool]) -> dict[Place, float]:
        """Each slot behind the start, with a weight up to 1 that falls with each doubtful link."""
        found: dict[Place, float] = {}
        order = count()
        pending: list[tuple[float, int, Step]] = [(-1.0, next(order), start)]
        seen: set[Step] = set()
        while pending and len(seen) < _MOST_STEPS:
            negated, _, step = heapq.heappop(pending)
            if step in seen:
                continue
            seen.add(step)
            for onward, factor in self._onward(step, is_applied):
                weight = -negated * factor
                if isinstance(onward, ast.AST):
                    found[onward] = max(found.get(onward, 0), weight)
                elif weight >= _FAINTEST:
                    heapq.heappush(pending, (-weight, next(order), onward))
        return found

    def classes(self, scope: Scope, node: ast.expr) -> list[Class]:
        """The classes that the expression is, or is an instance of."""
        if isinstance(node, ast.Call) and last_name(node) == "super":
            frame = self._evaluator.frame(scope)
            own = self._evaluator.reader.class_of(frame.receiver)
            return [base for base in self._project.hierarchy.bases(own) if base] if own else []
        types = members(self._evaluator.frame(scope).type_of(node))
        instances = [type_.args[0] if type_.name == TYPE and type_.args else type_ for type_ in types]
        return [cls for type_ in instances if (cls := self._evaluator.reader.class_of(type_))]

    def callees(self, scope: Scope, callee: ast.expr) -> list[tuple[Function, float]]:
        targets = self._evaluator.calls.targets(self._evaluator.frame(scope).type_of(callee))
        if not targets and isinstance(symbol := self._project.names.resolve(scope, callee), Function):
            return [(symbol, 1.0)]
        if targets or not isinstance(callee, ast.Attribute):
            return [(function, 1.0) for function, _ in targets]
        return self.namesakes(callee.attr)

    def is_value(self, scope: Scope, callee: ast.expr) -> bool:
        """Whether what is called is computed, and not named by its definition."""
        if isinstance(self._project.names.resolve(scope, callee), Function | Class):
            return False
        return not (isinstance(callee, ast.Attribute) and self.special(scope, callee.value, callee.attr))

    def namesakes(self, name: str) -> list[tuple[Function, float]]:
        found = self.methods(name)
        return [(method, 0.6 / len(found) ** 0.5) for method in found] if len(found) <= _MOST_NAMESAKES else []

    def methods(self, name: str) -> list[Function]:
        """All of this name that have a proposal."""
        return list(self._methods.get(name, {}))

    def special(self, scope: Scope, node: ast.expr, *names: str) -> list[Function]:
        found = [self._project.names.member(cls, name) for cls in self.classes(scope, node) for name in names]
        return [method for method in found if isinstance(method, Function)]

    def declarations(self, cls: Class, name: str) -> list[Place]:
        """The attribute's slots in the class and its bases."""
        return [place for base in self._project.hierarchy.mro(cls) if (place := self._attributes.get((base, name)))]

    def _onward(self, step: Step, is_applied: Callable[[Place], bool]) -> _Onward:
        scope, at = step
        if at is None:
            assert isinstance(scope, Function)
            yield from self._result(scope, is_applied(scope.node))
        elif isinstance(at, ast.expr):
            yield from self._expression(scope, at, is_applied)
        elif isinstance(at, values.Argument):
            yield from self._argument(scope, at.name, is_applied)
        else:
            yield from self._value(scope, at)

    def _result(self, function: Function, declared: bool) -> _Onward:
        if function.node.returns is not None or function.module.origin is not Origin.PROJECT:
            return
        yield function.node, 1.0
        if not declared:  # pyright reads a long function's body only once one of its parameters is annotated.
            yield from ((parameter, 0.05) for parameter in function.parameters)
        # Behind a return annotation lies the type that a checker infers once that annotation is gone.
        flow = flow_of(function)
        for statement in (*flow.returns, *flow.yields):
            if statement.value is not None:
                yield (function, statement.value), 0.3 if declared else 0.9

    def _argument(self, function: Scope, name: str, is_applied: Callable[[Place], bool]) -> _Onward:
        assert isinstance(function, Function)
        # A bare parameter takes its type from the method that it overrides, or from its default.
        factor = 1.0
        for method in (function, *self._project.hierarchy.overridden(function)):
            for parameter in method.parameters:
                if parameter.arg == name:
                    yield parameter, factor
                    factor *= 0.4 if is_applied(parameter) else 1.0
        if function.owner and function.receiver and function.receiver.arg == name:
            yield from self._ancestry(function.owner, 0.2)
        if (default := function.defaults.get(name)) is not None:
            yield (function.scope, default), 0.5 * factor

    def _value(self, scope: Scope, value: values.Value) -> _Onward:
        match value:
            case values.Assigned(node, None) | values.Stored(node):
                yield (scope, node), 1.0
            case values.Assigned(node, _):
                yield (scope, node), 0.3
            case values.Merged(options):
                yield from (((scope, option), 1.0) for option in options)
            case values.Narrowed(before) | values.Part(before):
                yield (scope, before), 1.0
            case values.Augmented(before, node):
                yield (scope, before), 1.0
                yield (scope, node.value), 0.8
            case values.Element(node) | values.Entered(node):
                yield (scope, node), 0.95
                names = ("__iter__", "__next__", "__getitem__") if isinstance(value, values.Element) else ("__enter__",)
                yield from (((method, None), 0.9) for method in self.special(scope, node, *names))
            case _:
                pass

    def _expression(self, scope: Scope, node: ast.expr, is_applied: Callable[[Place], bool]) -> _Onward:
        value = flow_of(scope).reaching.get(node)
        if value is not None:
            yield (scope, value), 1.0
        if isinstance(node, ast.Name):
            yield from self._name(scope, node.id, value is not None)
        elif isinstance(node, ast.Attribute):
            yield (scope, node.value), 0.8
            yield from self._attribute(scope, node, is_applied)
        elif isinstance(node, ast.Call):
            yield from self._call(scope, node)
        elif isinstance(node, ast.Subscript):
            yield (scope, node.value), 0.95
            yield (scope, node.slice), 0.4
            yield from (((method, None), 0.9) for method in self.special(scope, node.value, "__getitem__"))
        elif isinstance(node, ast.IfExp):
            yield from (((scope, branch), 0.95) for branch in (node.body, node.orelse))
        elif isinstance(node, ast.ListComp | ast.SetComp | ast.GeneratorExp):
            yield (scope, node.elt), 0.9
        elif not isinstance(node, ast.JoinedStr):
            parts = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
            yield from (((scope, part), 0.9) for part in parts[:40])
            if isinstance(node, ast.BinOp):
                name = f"__{METHODS[type(node.op)]}__"
                yield from (((method, None), 0.9) for method in self.special(scope, node.left, name))

    def _name(self, scope: Scope, name: str, bound_here: bool) -> _Onward:
        symbol = self._project.names.lookup(scope, name)
        if any(name in statement.names for statement in scope.module.source.nodes(ast.Global)):
            yield from self._symbol(self._project.names.lookup(scope.module, name))
        if bound_here and isinstance(symbol, Variable) and isinstance(symbol.node, ast.arg):
            yield symbol.node, 0.5  # Its annotation also shapes whatever is assigned to it later.
        elif not bound_here:
            yield from self._symbol(symbol)

    def _symbol(self, symbol: object) -> _Onward:
        if isinstance(symbol, Variable) and symbol.module.origin is Origin.PROJECT:
            yield from (((symbol.scope, value), 0.9) for value in flow_of(symbol.scope).assigned.get(symbol.name, ()))
            for statement in symbol.module.source.nodes(ast.Global) if symbol.scope is symbol.module else ():
                if symbol.name in statement.names:
                    setter = symbol.module.scope_at(statement)
                    yield from (((setter, value), 0.9) for value in flow_of(setter).assigned.get(symbol.name, ()))
        elif isinstance(symbol, Function):
            yield (symbol, None), 1.0 if symbol.is_property else 0.7
            yield from ((parameter, 0.6) for parameter in symbol.parameters)
            yield from _decorators(symbol, 0.5)
        elif isinstance(symbol, Class):
            yield from self._ancestry(symbol, 0.7)
            for name in ("__new__", "__init__"):
                if isinstance(constructor := self._project.names.member(symbol, name), Function):
                    yield from _decorators(constructor, 0.5)
            if isinstance(getter := self._project.names.member(symbol, "__get__"), Function):
                yield (getter, None), 1.0
                yield from ((parameter, 0.8) for parameter in getter.parameters)

    def _ancestry(self, cls: Class, factor: float) -> _Onward:
        """A class is what its decorators say that they return, and so is each of its bases."""
        for base in self._project.hierarchy.mro(cls):
            yield from _decorators(base, factor)

    def _attribute(self, scope: Scope, node: ast.Attribute, is_applied: Callable[[Place], bool]) -> _Onward:
        classes = self.classes(scope, node.value)
        for cls in classes:
            yield from self.member(cls, node.attr, is_applied)
        yield from self._symbol(self._project.names.resolve(scope, node))
        if not classes:
            yield from (((m, None), factor) for m, factor in self.namesakes(node.attr) if m.is_property)

    def member(self, cls: Class, name: str, is_applied: Callable[[Place], bool]) -> _Onward:
        declarations = self.declarations(cls, name)
        yield from ((place, 1.0) for place in declarations)
        yield from self._symbol(self._project.names.member(cls, name))
        factor = 0.5 if any(map(is_applied, declarations)) else 0.9
        for base in self._project.hierarchy.mro(cls):
            if base.module.origin is Origin.PROJECT:
                yield from ((stored, factor) for stored in self._evaluator.members.stores(base).get(name, ()))

    def _call(self, scope: Scope, call: ast.Call) -> _Onward:
        callees = self.callees(scope, call.func)
        own = [(function, factor) for function, factor in callees if function.module.origin is Origin.PROJECT]
        for function, factor in own:
            if function.name != "__init__":
                yield (function, None), factor
                yield from _decorators(function, 0.4)
        for base in self.classes(scope, call) if last_name(call) == "super" else ():
            yield from self._ancestry(base, 1.0)
        if isinstance(call.func, ast.Attribute):
            yield (scope, call.func.value), 0.7 if own else 0.95
        if not callees or self.is_value(scope, call.func) or callees[0][0].name == "__init__":
            yield (scope, call.func), 0.8
        # A library's result often follows its arguments, and so does that of a short function without annotations.
        for argument in (*call.args, *(keyword.value for keyword in call.keywords)):
            yield (scope, argument), 0.25 if own else 0.7


def _decorators(definition: Function | Class, factor: float) -> _Onward:
    if definition.module.origin is Origin.PROJECT:
        yield from (((definition.scope, decorator), factor) for decorator in definition.node.decorator_list)

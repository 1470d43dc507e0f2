"""One pass over a body: which assignments reach each reference, under which tests."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from annotbot.codemods.project.branches import last_name, static_truth
from annotbot.codemods.project.flow_values import (
    Argument,
    Assigned,
    Augmented,
    Caught,
    Element,
    Entered,
    Merged,
    Narrowed,
    Opaque,
    Part,
    Stored,
    Value,
)
from annotbot.codemods.project.source import Source
from annotbot.codemods.project.symbols import Function, Scope

#: By reference: `x` or `x.y`. None where the code cannot be reached.
_State = dict[str, Value]


@dataclass
class Flow:
    """Nested functions and classes have flows of their own. Lambdas and comprehensions are part of this one."""

    #: For each name or `name.attribute` that is read after the body bound or tested it.
    reaching: dict[ast.expr, Value] = field(default_factory=dict[ast.expr, Value])
    #: Every value that a name is given anywhere in the body.
    assigned: dict[str, list[Value]] = field(default_factory=dict[str, list[Value]])
    #: Each read of a name or `name.attribute`, with the node around it.
    reads: dict[str, list[tuple[ast.expr, ast.AST]]] = field(default_factory=dict[str, list[tuple[ast.expr, ast.AST]]])
    #: By the expression that is called.
    calls: dict[ast.expr, ast.Call] = field(default_factory=dict[ast.expr, ast.Call])
    #: For a call that is an argument of another, that other call.
    passed: dict[ast.Call, ast.Call] = field(default_factory=dict[ast.Call, ast.Call])
    #: Assignments to attributes and items.
    stores: dict[ast.Attribute | ast.Subscript, Value] = field(default_factory=dict[Any, Value])
    returns: list[ast.Return] = field(default_factory=list[ast.Return])
    yields: list[ast.Yield | ast.YieldFrom] = field(default_factory=list[ast.Yield | ast.YieldFrom])
    #: Whether the end of the body can be reached.
    falls_off: bool = False


_FLOWS: WeakKeyDictionary[Source, dict[int, Flow]] = WeakKeyDictionary()


def flow_of(scope: Scope) -> Flow:
    """Kept with the source, so that it outlives changes to other files."""
    flows = _FLOWS.setdefault(scope.module.source, {})
    if id(scope.body) not in flows:
        flows[id(scope.body)] = _Walker(scope).flow
    return flows[id(scope.body)]


def reference(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return f"{node.value.id}.{node.attr}"
    return None


def subject_of(test: ast.expr) -> ast.expr:
    """What a simple test is about: `x` in `x is None`, `isinstance(x, A)` and `type(x) == A`."""
    if isinstance(test, ast.Compare):
        test = test.left
        if isinstance(test, ast.Call) and last_name(test) != "type":
            return test
    if isinstance(test, ast.Call) and test.args and last_name(test) in ("isinstance", "callable", "type", "issubclass"):
        test = test.args[0]
    return test.target if isinstance(test, ast.NamedExpr) else test


def _merge(states: list[_State | None]) -> _State | None:
    live = [state for state in states if state is not None]
    if len(live) < 2:
        return live[0] if live else None
    merged = dict(live[0])
    for state in live[1:]:
        for key in [key for key in merged if "." in key and key not in state]:
            del merged[key]
        for key, value in state.items():
            other = merged.get(key)
            if other is None:
                if "." not in key:
                    merged[key] = value
            elif other is not value:
                merged[key] = _either(other, value)
    return merged


def _either(a: Value, b: Value) -> Value:
    both_ways = isinstance(a, Narrowed) and isinstance(b, Narrowed) and a.test is b.test and a.outcome != b.outcome
    return a.before if isinstance(a, Narrowed) and both_ways else Merged([a, b])


def _rebound(body: list[ast.stmt]) -> Iterator[str]:
    for node in body:
        targets: list[Any] = [*getattr(node, "targets", ()), getattr(node, "target", None)]
        for target in targets:
            targets += getattr(target, "elts", ())
            if key := reference(target):
                yield key
        for name in ("body", "orelse", "handlers", "finalbody", "cases"):
            yield from _rebound(getattr(node, name, []))


class _Walker:
    def __init__(self, scope: Scope) -> None:
        self.flow = Flow()
        self._version = scope.module.version
        self._loops: list[tuple[list[_State | None], list[_State | None]]] = []
        state: _State = {}
        for parameter in scope.parameters if isinstance(scope, Function) else ():
            self._set(parameter.arg, Argument(parameter.arg), state)
        self.flow.falls_off = self._block(scope.body, state) is not None

    def _block(self, body: list[ast.stmt], state: _State | None) -> _State | None:
        for node in body:
            if state is None:
                # Even an unreachable `yield` makes a generator.
                if isinstance(node, ast.Expr) and isinstance(node.value, ast.Yield | ast.YieldFrom):
                    self.flow.yields.append(node.value)
            else:
                state = self._statement(node, state)
        return state

    def _statement(self, node: ast.stmt, state: _State) -> _State | None:
        match node:
            case ast.Assign(targets, value):
                self._read(value, node, state)
                for target in targets:
                    self._bind(target, Assigned(value), state)
            case ast.Expr(value):
                self._read(value, node, state)
                if isinstance(value, ast.Call) and reference(value.func) in ("sys.exit", "os._exit", "exit"):
                    return None
            case ast.If(test, body, orelse):
                yes, no = self._test(test, node, state)
                return _merge([self._block(body, yes), self._block(orelse, no)])
            case ast.Return() | ast.Raise():
                self._children(node, state)
                if isinstance(node, ast.Return):
                    self.flow.returns.append(node)
                return None
            case ast.Assert(test, message):
                yes, no = self._test(test, node, state)
                if message is not None and no is not None:
                    self._read(message, node, no)
                return yes
            case ast.AugAssign(target, _, value):
                self._read(target, node, state)
                self._read(value, node, state)
                self._bind(target, Augmented(self.flow.reaching.get(target) or Stored(target), node), state)
            case ast.AnnAssign(target, annotation, value):
                if value is not None:
                    self._read(value, node, state)
                    self._bind(target, Assigned(value, annotation), state)
            case ast.For() | ast.AsyncFor() | ast.While():
                return self._loop(node, state)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for item in items:
                    self._read(item.context_expr, item, state)
                    if item.optional_vars is not None:
                        value = Entered(item.context_expr) if isinstance(node, ast.With) else Opaque()
                        self._bind(item.optional_vars, value, state)
                swallows = any(last_name(item.context_expr) == "suppress" for item in items)
                return _merge([dict(state) if swallows else None, self._block(body, state)])
            case ast.Try() | ast.TryStar():
                return self._try(node, state)
            case ast.Match():
                return self._match(node, state)
            case ast.Break() | ast.Continue():
                if self._loops:
                    self._loops[-1][isinstance(node, ast.Break)].append(state)
                return None
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                state.pop(node.name, None)  # Definitions and imports are resolved by the index.
                for decorator in node.decorator_list:
                    self._read(decorator, node, state)
            case ast.Import(names) | ast.ImportFrom(_, names):
                for alias in names:
                    state.pop(alias.asname or alias.name, None)
            case _:
                self._children(node, state)
        return state

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While, state: _State) -> _State | None:
        if not isinstance(node, ast.While):
            self._read(node.iter, node, state)
        carried = {
            key: Merged([state[key]] if key in state else [])
            for key in _rebound(node.body)
            if "." not in key or key in state
        }
        state.update(carried)
        if isinstance(node, ast.While):
            inside, done = self._test(node.test, node, state)
        else:
            inside, done = dict(state), state
            self._bind(node.target, Element(node.iter) if isinstance(node, ast.For) else Opaque(), inside)
        self._loops.append(([], []))
        end = self._block(node.body, inside)
        continued, broken = self._loops.pop()
        for key, value in (_merge([end, *continued]) or {}).items():
            if key in carried and value is not carried[key]:
                carried[key].options.append(value)
        return _merge([self._block(node.orelse, done), *broken])

    def _try(self, node: ast.Try | ast.TryStar, state: _State) -> _State | None:
        after = self._block(node.body, dict(state))
        interrupted = _merge([state, after]) or state
        ends: list[_State | None] = []
        for handler in node.handlers:
            inside = dict(interrupted)
            if handler.name and handler.type:
                self._set(handler.name, Caught(handler.type), inside)
            ends.append(self._block(handler.body, inside))
        end = _merge([self._block(node.orelse, after and dict(after)), *ends])
        final = self._block(node.finalbody, dict(interrupted) if end is None else end)
        return None if end is None else final

    def _match(self, node: ast.Match, state: _State) -> _State | None:
        self._read(node.subject, node, state)
        ends: list[_State | None] = []
        for case in node.cases:
            inside = dict(state)
            captures = [getattr(part, "name", None) or getattr(part, "rest", None) for part in ast.walk(case.pattern)]
            for name in filter(None, [reference(node.subject), *captures]):
                inside[name] = Opaque()
            ends.append(self._block(case.body, self._test(case.guard, case, inside)[0] if case.guard else inside))
        last = node.cases[-1]
        exhaustive = isinstance(last.pattern, ast.MatchAs) and last.pattern.pattern is None and last.guard is None
        return _merge([*ends, None if exhaustive else state])

    def _set(self, name: str, value: Value, state: _State) -> None:
        if name in state:
            for key in [key for key in state if key.startswith(f"{name}.")]:
                del state[key]
        state[name] = value
        self.flow.assigned.setdefault(name, []).append(value)

    def _bind(self, target: ast.expr, value: Value, state: _State) -> None:
        if isinstance(target, ast.Name):
            self._set(target.id, value, state)
        elif isinstance(target, ast.Tuple | ast.List):
            count = len(target.elts)
            star = next((i for i, part in enumerate(target.elts) if isinstance(part, ast.Starred)), count)
            for index, part in enumerate(target.elts):
                if isinstance(part, ast.Starred):
                    self._bind(part.value, Part(value, None), state)
                elif (
                    isinstance(value, Assigned) and isinstance(value.node, ast.Tuple) and len(value.node.elts) == count
                ):
                    self._bind(part, Assigned(value.node.elts[index]), state)
                else:
                    self._bind(part, Part(value, index if index < star else index - count), state)
        elif isinstance(target, ast.Attribute | ast.Subscript):
            self._children(target, state)
            self.flow.stores[target] = value
            if key := reference(target):
                state[key] = value

    def _test(self, test: ast.expr, parent: ast.AST, state: _State) -> tuple[_State | None, _State | None]:
        """The states in which it holds and fails, as copies."""
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            yes, no = self._test(test.operand, test, state)
            return no, yes
        if isinstance(test, ast.BoolOp):
            conjunction = isinstance(test.op, ast.And)
            onward: _State | None = state
            decided: list[_State | None] = []
            for operand in test.values:
                if onward is not None:
                    yes, no = self._test(operand, test, onward)
                    onward = yes if conjunction else no
                    decided.append(no if conjunction else yes)
            return (onward, _merge(decided)) if conjunction else (_merge(decided), onward)
        self._read(test, parent, state)
        truth = bool(test.value) if isinstance(test, ast.Constant) else static_truth(test, self._version)
        yes, no = dict(state), dict(state)
        subject = subject_of(test)
        if key := reference(subject):
            before = state.get(key) or Stored(subject)
            yes[key], no[key] = Narrowed(before, test, True), Narrowed(before, test, False)
        return None if truth is False else yes, None if truth is True else no

    def _children(self, node: ast.AST, state: _State) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self._read(child, node, state)

    def _read(self, node: ast.expr, parent: ast.AST, state: _State) -> None:
        if isinstance(node, ast.Name):
            self._note(node.id, node, parent, state)
        elif isinstance(node, ast.Constant):
            pass
        elif isinstance(node, ast.Attribute):
            self._read(node.value, node, state)
            if isinstance(node.value, ast.Name):
                self._note(f"{node.value.id}.{node.attr}", node, parent, state)
        elif isinstance(node, ast.Call):
            self.flow.calls[node.func] = node
            if isinstance(parent, ast.Call) and parent.func is not node:
                self.flow.passed[node] = parent
            for part in (node.func, *node.args, *(keyword.value for keyword in node.keywords)):
                self._read(part, node, state)
        else:
            self._read_compound(node, parent, state)

    def _note(self, key: str, node: ast.expr, parent: ast.AST, state: _State) -> None:
        self.flow.reads.setdefault(key, []).append((node, parent))
        if value := state.get(key):
            self.flow.reaching[node] = value

    def _read_compound(self, node: ast.expr, parent: ast.AST, state: _State) -> None:
        match node:
            case ast.BoolOp():
                self._test(node, parent, state)
            case ast.IfExp(test, body, orelse):
                for branch, inside in zip((body, orelse), self._test(test, node, state), strict=True):
                    self._read(branch, node, inside or state)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                inside = dict(state)
                for loop in node.generators:
                    self._read(loop.iter, loop, inside)
                    self._bind(loop.target, Opaque() if loop.is_async else Element(loop.iter), inside)
                    for condition in loop.ifs:
                        inside = self._test(condition, loop, inside)[0] or inside
                self._children(node, inside)
            case ast.Lambda(arguments, body):
                names = [part.arg for part in ast.iter_child_nodes(arguments) if isinstance(part, ast.arg)]
                self._read(body, node, state | {name: Opaque() for name in names})
            case ast.NamedExpr(target, value):
                self._read(value, node, state)
                self._bind(target, Assigned(value), state)
            case _:
                if isinstance(node, ast.Yield | ast.YieldFrom):
                    self.flow.yields.append(node)
                self._children(node, state)

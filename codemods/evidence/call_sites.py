"""Evidence from calls: in the project, its tests and its docstring examples."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence

from annotbot.codemods.evaluation.binding import bind, call_arguments
from annotbot.codemods.evaluation.evaluator import Evaluator
from annotbot.codemods.evaluation.frame import Frame
from annotbot.codemods.evidence.clue import Clue, Source
from annotbot.codemods.evidence.families import CONSTRUCTORS, Families
from annotbot.codemods.evidence.forwarding import expectations
from annotbot.codemods.evidence.uses import Use
from annotbot.codemods.project.symbols import Function, Module, Origin, Scope
from annotbot.codemods.types.model import ANY, Type, members, walk
from annotbot.codemods.types.tidy import is_test

_MAX_NAMESAKES = 4
_MAX_CLUES = 40


def is_stand_in(evaluator: Evaluator, scope: Scope, type_: Type) -> bool:
    """A mock, or a class that a test defines, says nothing about what real callers pass."""
    symbols = map(evaluator.reader.symbol, walk(type_)) if is_test(scope.module) else ()
    return any(symbol and (is_test(symbol.module) or "mock" in symbol.module.name) for symbol in symbols)


class CallSites:
    """Clues by the parameter's or the function's node. A scope is scanned again when its types change."""

    def __init__(self, evaluator: Evaluator, modules: Sequence[Module]) -> None:
        self._evaluator = evaluator
        self._families = evaluator.project.view(Families)
        self._clues: dict[ast.AST, dict[Scope, list[Clue]]] = defaultdict(dict)
        self._scanned: dict[Scope, dict[ast.AST, list[Clue]]] = {}
        self._order: dict[Scope, int] = {}
        self._methods: dict[str, list[Function]] = defaultdict(list)
        for module in modules:
            for function in module.functions:
                if function.receiver is not None and not function.name.startswith("__") and not is_test(module):
                    self._methods[function.name].append(function)
        # Where the receiver is unknown, these names are more likely a builtin's than the project's.
        for name in ("str", "list", "dict", "set"):
            cls = evaluator.reader.class_of(Type(f"builtins:{name}"))
            for method in evaluator.relations.attributes(cls) if cls else ():
                self._methods.pop(method, None)

    def clues(self, node: ast.AST) -> list[Clue]:
        by_scope = self._clues.get(node, {})
        found = [clue for scope in sorted(by_scope, key=self._order.__getitem__) for clue in by_scope[scope]]
        return found[:: len(found) // _MAX_CLUES + 1]

    def scan(self, scope: Scope) -> set[ast.AST]:
        """Returns the nodes whose clues changed."""
        self._order.setdefault(scope, len(self._order))
        found: dict[ast.AST, list[Clue]] = defaultdict(list)
        frame = self._evaluator.frame(scope)
        for call in frame.flow.calls.values():
            for node, source, type_ in self._observe(frame, call):
                found[node].append(Clue(source, type_, scope.module.path, call.lineno))
        before = self._scanned.get(scope, {})
        changed = {node for node in (*before, *found) if before.get(node) != found.get(node)}
        for node in changed:
            self._clues[node][scope] = found.get(node, [])
        self._scanned[scope] = found
        return changed

    def _targets(self, frame: Frame, call: ast.Call) -> list[tuple[Function, bool, Source]]:
        callee = frame.type_of(call.func)
        targets = [(function, bound, Source.CALLER) for function, bound in self._evaluator.calls.targets(callee)]
        if ANY in members(callee) and isinstance(call.func, ast.Attribute) and not targets:
            namesakes = self._methods.get(call.func.attr, [])
            if len(namesakes) <= _MAX_NAMESAKES and ANY in members(frame.type_of(call.func.value)):
                return [(function, True, Source.POSSIBLE_CALLER) for function in namesakes]
        return [target for target in targets if target[0].module.origin is Origin.PROJECT]

    def _observe(self, frame: Frame, call: ast.Call) -> Iterator[tuple[ast.AST, Source, Type]]:
        for function, bound, source in self._targets(frame, call):
            arguments = call_arguments(call)
            overrides = self._families.overrides(function) if source is Source.CALLER else []
            for target in (function, *(overrides if len(overrides) < 40 else ())):
                for parameter, argument in bind(target, bound, *arguments) or ():
                    if parameter.annotation is None:
                        yield parameter, source, self._passed(frame, argument)
            if function.node.returns is None and function.name not in CONSTRUCTORS:
                yield from ((function.node, Source.RETURNED, wanted) for wanted in self._wanted(frame, call))

    def _passed(self, frame: Frame, argument: ast.expr) -> Type:
        found = self._evaluator.calls.exported(frame.type_of(argument))
        return ANY if is_stand_in(self._evaluator, frame.scope, found) else found

    def _wanted(self, frame: Frame, call: ast.Call) -> Iterator[Type]:
        """What the caller needs the result to be, where it returns it or passes it on."""
        caller = frame.scope
        if not isinstance(caller, Function):
            return
        if any(statement.value is call for statement in frame.flow.returns):
            documented = self._evaluator.declared(caller, None)
            yield from filter(None, [documented])
        outer = frame.flow.passed.get(call)
        if outer is not None:
            yield from (type_ for _, type_ in expectations(self._evaluator, Use(caller, call, outer, False), outer))

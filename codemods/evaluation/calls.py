"""What a call reaches and what it returns."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from annotbot.codemods.evaluation.binding import bind, call_arguments
from annotbot.codemods.evaluation.results import body_result, is_placeholder
from annotbot.codemods.project.symbols import Function, Origin
from annotbot.codemods.types.aliases import Aliases
from annotbot.codemods.types.model import (
    ANY,
    CALLABLE,
    DICT,
    ELLIPSIS,
    ITERABLE,
    NEVER,
    NONE,
    PARAMETERS,
    SELF,
    STR,
    TUPLE,
    TYPE,
    Type,
    generic,
    members,
    union,
    walk,
)
from annotbot.codemods.types.reading import substitute
from annotbot.codemods.types.relations import Solution, widened

if TYPE_CHECKING:
    from annotbot.codemods.evaluation.evaluator import Evaluator
    from annotbot.codemods.evaluation.frame import Frame

_Arguments = tuple[tuple[Type, ...], tuple[tuple[str, Type], ...], bool]
_MAX_OVERLOADS = 40


class Calls:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._reader = evaluator.reader
        self._relations = evaluator.relations
        self._members = evaluator.members
        self._overloads: dict[Function, list[Function]] = {}
        self._generic: dict[Function, bool] = {}
        self._library_results: dict[tuple[Type, _Arguments], Type] = {}

    def targets(self, callee: Type) -> list[tuple[Function, bool]]:
        """The functions that calling it runs, each with whether its first parameter is already filled."""
        found: list[tuple[Function, bool]] = []
        for member in members(callee):
            if member.name == TYPE and member.args:
                handle = self._constructor(member.args[0])
            elif member.is_named and member != ANY:
                handle = self._members.lookup(member, "__call__")
            else:
                handle = member
            if handle and isinstance(function := self._members.held(handle), Function):
                found.append((function, bool(handle.args)))
        return found

    def _constructor(self, instance: Type) -> Type | None:
        cls = self._reader.class_of(instance)
        for base in self._evaluator.project.hierarchy.mro(cls) if cls else ():
            for name in ("__init__", "__new__"):
                if isinstance(function := base.binding(name), Function):
                    return self._members.handle(function, instance)
        return None

    def overloads(self, function: Function) -> list[Function]:
        if function not in self._overloads:
            namesakes = [b for b in function.scope.bindings[function.name] if isinstance(b, Function)]
            found = [other for other in namesakes if "overload" in other.decorators]
            self._overloads[function] = found[:_MAX_OVERLOADS] or [function]
        return self._overloads[function]

    def result(self, frame: Frame, call: ast.Call) -> Type:
        callee = frame.type_of(call.func)
        held = self._members.held(callee)
        if isinstance(held, Function) and held.name == "cast" and held.module.name == "typing" and call.args:
            return self._reader.expand(self._reader.read(frame.scope, call.args[0]))
        if callee == generic(TYPE, Type(TYPE)) and len(call.args) == 1:
            return generic(TYPE, widened(frame.type_of(call.args[0])))
        if callee == generic(TYPE, Type(DICT)) and not call.args:
            return generic(DICT, STR, ANY) if call.keywords else generic(DICT, NEVER, NEVER)
        arguments: _Arguments = ((), (), True)
        if any(map(self._depends_on_arguments, members(callee))):
            positional, keywords, unpacked = call_arguments(call)
            arguments = (
                tuple(self._passed(frame.type_of(node)) for node in positional),
                tuple((name, self._passed(frame.type_of(node))) for name, node in keywords),
                unpacked,
            )
        return union(self._call(member, arguments) for member in members(callee) if member != NONE)

    def _passed(self, type_: Type) -> Type:
        return self.as_callable(type_) if type_.name[0] == "@" else type_

    def _depends_on_arguments(self, callee: Type) -> bool:
        if callee.name == TYPE:
            cls = self._reader.class_of(callee.args[0]) if callee.args else None
            return cls is not None and bool(self._relations.parameters(cls))
        function = self._members.held(callee)
        if not isinstance(function, Function):
            return False
        if function not in self._generic:
            returns = function.node.returns
            declared = ANY if returns is None else self._reader.expand(self._reader.read(function.scope, returns))
            self._generic[function] = len(self.overloads(function)) > 1 or bool(self._reader.variables(declared))
        return self._generic[function]

    def method(self, owner: Type, name: str, *arguments: Type) -> Type:
        return self.invoke(self._members.attribute(owner, name), arguments)

    def invoke(self, callee: Type, arguments: Sequence[Type]) -> Type:
        return union(self._call(member, (tuple(arguments), (), False)) for member in members(callee))

    def _call(self, callee: Type, arguments: _Arguments) -> Type:
        if callee.name == TYPE:
            return self._construct(callee.args[0] if callee.args else ANY, arguments)
        if callee.name == CALLABLE:
            return callee.args[-1] if callee.args else ANY
        function = self._members.held(callee)
        if not isinstance(function, Function):
            method = self._members.lookup(callee, "__call__") if callee.is_named and callee != ANY else None
            return self._call(method, ((), (), True)) if method and self._members.held(method) else ANY
        if function.module.origin is Origin.PROJECT:
            return self._resolve(function, callee, arguments)
        key = callee, arguments
        if key not in self._library_results:
            self._library_results[key] = self._resolve(function, callee, arguments)
        return self._library_results[key]

    def _construct(self, instance: Type, arguments: _Arguments) -> Type:
        cls = self._reader.class_of(instance)
        variables = self._relations.parameters(cls) if cls and not instance.args else []
        if not variables:
            return instance
        if arguments == ((), (), False) and cls and cls.module.origin is Origin.STANDARD:
            return Type(instance.name, (NEVER, ELLIPSIS) if instance.name == TUPLE else (NEVER,) * len(variables))
        open_instance = Type(instance.name, (variables[0], ELLIPSIS) if instance.name == TUPLE else tuple(variables))
        handle = self._constructor(open_instance)
        found = self._call(handle, arguments) if handle else ANY
        return found if found.name == instance.name else instance

    def _resolve(self, function: Function, callee: Type, arguments: _Arguments) -> Type:
        receiver = callee.args[0] if callee.args else None
        overloads = self.overloads(function)
        given = [*arguments[0], *(type_ for _, type_ in arguments[1])]
        vague = arguments[2] or any(ANY in members(type_) for type_ in given)
        results: list[Type] = []
        for overload in overloads:
            solution = self._match(overload, receiver, arguments)
            if solution is not None or len(overloads) == 1:
                results.append(self._returned(overload, receiver, solution or {}))
                if not vague:
                    break
        if len(set(results)) == 1:
            return results[0]
        # With unknown arguments, most of the overloads may still agree on the class.
        votes = Counter(result.name for result in results if result.is_named).most_common(1)
        return Type(votes[0][0]) if votes and votes[0][1] > len(results) * 0.6 else ANY

    def _match(self, function: Function, receiver: Type | None, arguments: _Arguments) -> Solution | None:
        pairs = bind(function, receiver is not None, *arguments)
        if pairs is None:
            return None
        constructing = function.name in ("__init__", "__new__")
        if receiver is not None and function.receiver is not None and not constructing:
            pairs.append(
                (function.receiver, generic(TYPE, receiver) if "classmethod" in function.decorators else receiver)
            )
        solution: Solution = {}
        fixed = {} if constructing else self.class_arguments(function, receiver)
        for parameter, given in pairs:
            if parameter.annotation is not None:
                wanted = substitute(self._reader.expand(self._reader.read(function.scope, parameter.annotation)), fixed)
                if not self._relations.match(wanted, given, solution):
                    return None
        return solution

    def class_arguments(self, function: Function, receiver: Type | None) -> Solution:
        if function.owner is None:
            return {}
        owner = self._members.instance(function.owner)
        seen_as = self._relations.ancestors(receiver or owner).get(owner.name, owner)
        return self._relations.solution(seen_as) | {SELF.name: receiver or owner}

    def _returned(self, function: Function, receiver: Type | None, solution: Solution) -> Type:
        result = receiver if function.name == "__init__" and receiver and receiver.args else self.returns(function)
        if result.args or result == SELF or self._reader.is_variable(result):
            result = substitute(substitute(result, self.class_arguments(function, receiver)), solution)
            result = substitute(result, {variable.name: ANY for variable in self._reader.variables(result)})
        if "contextmanager" in function.decorators:
            iterable = self._relations.ancestors(result).get(ITERABLE)
            return generic("contextlib:AbstractContextManager", iterable.args[0] if iterable and iterable.args else ANY)
        if isinstance(function.node, ast.AsyncFunctionDef) and not result.qualname.startswith("Async"):
            return generic("typing:Coroutine", ANY, ANY, result)
        return result

    def returns(self, function: Function) -> Type:
        """As declared or decided; else as the body shows."""
        return self._evaluator.shared((function.node, "result"), lambda: self._returns(function))

    def _returns(self, function: Function) -> Type:
        if (declared := self._evaluator.declared(function, None)) is not None:
            return self._reader.expand(declared)
        if function.module.is_stub or function.module.origin is not Origin.PROJECT or is_placeholder(function):
            return ANY
        return body_result(self._evaluator.frame(function), function)

    def as_callable(self, handle: Type) -> Type:
        function = self._members.held(handle)
        if not isinstance(function, Function):
            return ANY
        signature = function.node.args
        declared = [self._evaluator.declared(function, p) or ANY for p in function.parameters[bool(handle.args) :]]
        plain = not (signature.vararg or signature.kwarg or signature.kwonlyargs or signature.defaults)
        result = (
            ANY if len(self.overloads(function)) > 1 else self._returned(function, next(iter(handle.args), None), {})
        )
        return generic(CALLABLE, Type(PARAMETERS, tuple(declared)) if plain else ELLIPSIS, result)

    def exported(self, type_: Type, room: int = 3) -> Type:
        """Without handles and literals: fit to leave the evaluator."""
        if not any(part.name[0] in "@=" for part in walk(type_)):
            return type_
        type_ = self._evaluator.project.view(Aliases).fold(type_)
        if type_.name[0] == "@":
            return self.exported(self.as_callable(type_), room - 1) if room else ANY
        arguments = tuple(self.exported(argument, room) for argument in type_.args)
        return union(arguments) if len(members(type_)) > 1 else widened(Type(type_.name, arguments))

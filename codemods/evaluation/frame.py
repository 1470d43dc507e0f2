"""The types of the expressions and variables of one body."""

from __future__ import annotations

import ast
from functools import cached_property
from typing import TYPE_CHECKING

from annotbot.codemods.evaluation import operators
from annotbot.codemods.evaluation.containers import filled
from annotbot.codemods.evaluation.narrowing import narrow, tested_classes
from annotbot.codemods.project import flow_values as values
from annotbot.codemods.project.flow import flow_of
from annotbot.codemods.project.symbols import Function, Scope
from annotbot.codemods.types.model import (
    ANY,
    BOOL,
    BYTES,
    CALLABLE,
    DICT,
    ELLIPSIS,
    GENERATOR,
    INT,
    ITERABLE,
    LIST,
    MAPPING,
    NEVER,
    NONE,
    PARAMETERS,
    SELF,
    SET,
    STR,
    TUPLE,
    TYPE,
    Type,
    depth,
    generic,
    literal,
    members,
    union,
    without,
)
from annotbot.codemods.types.reading import substitute
from annotbot.codemods.types.relations import widened

if TYPE_CHECKING:
    from annotbot.codemods.evaluation.evaluator import Evaluator

#: Beyond these a type is unknown, which bounds the work on generated or tangled code.
_MAX_NESTING = 120
_MAX_MEMBERS = 12
_MAX_TYPE_DEPTH = 5
_MAX_RETRIES = 200
_SAMPLE = 24
_AWAITABLE = "typing:Awaitable"


class Frame:
    """Short strings and booleans evaluate to literals, which choose between overloads. `NEVER` marks a cycle."""

    def __init__(self, evaluator: Evaluator, scope: Scope) -> None:
        self.evaluator = evaluator
        self.scope = scope
        self.flow = flow_of(scope)
        self._memo: dict[object, Type] = {}
        self._retries = _MAX_RETRIES

    def type_of(self, node: ast.expr) -> Type:
        return self._memo.get(node) or self._compute(node)

    def value(self, value: values.Value) -> Type:
        return self._memo.get(value) or self._compute(value)

    def _compute(self, key: ast.expr | values.Value) -> Type:
        evaluator = self.evaluator
        if evaluator.depth > _MAX_NESTING:
            return ANY
        self._memo[key] = NEVER
        outer, evaluator.active = evaluator.active, self.scope
        evaluator.depth += 1
        found = self._expression(key) if isinstance(key, ast.expr) else self._value(key)
        evaluator.depth -= 1
        evaluator.active = outer
        if found.args and (len(members(found)) > _MAX_MEMBERS or depth(found) > _MAX_TYPE_DEPTH):
            found = widened(found)
            found = ANY if len(members(found)) > _MAX_MEMBERS or depth(found) > _MAX_TYPE_DEPTH else found
        self._memo[key] = found
        if found == NEVER and evaluator.depth and self._retries:
            self._retries -= 1
            del self._memo[key]  # It is part of a cycle that is still open, and has a type once that closes.
        return found

    @cached_property
    def receiver(self) -> Type:
        """The instance that a method, or a function nested in it, belongs to."""
        scope: Scope | None = self.scope
        while isinstance(scope, Function):
            if scope.owner is not None:
                return self.evaluator.members.instance(scope.owner)
            scope = scope.parent
        return ANY

    def _expression(self, node: ast.expr) -> Type:
        if isinstance(node, ast.Name | ast.Attribute):
            value = self.flow.reaching.get(node)
            if value is None:
                return self._stored(node)
            found = self.value(value)
            return filled(found, [(self, node.id)]) if found.args and isinstance(node, ast.Name) else found
        if isinstance(node, ast.Call):
            return self.evaluator.calls.result(self, node)
        if isinstance(node, ast.Constant):
            return constant_type(node.value)
        match node:
            case ast.Subscript(container, index):
                return operators.item(self, self.type_of(container), index)
            case ast.BinOp(left, op, right):
                return operators.binary(self, self.type_of(left), op, self.type_of(right))
            case ast.Compare():
                return operators.comparison(self, node)
            case ast.JoinedStr():
                return STR
            case ast.UnaryOp(op, operand):
                found = BOOL if isinstance(op, ast.Not) else widened(self.type_of(operand))
                return INT if found == BOOL and not isinstance(op, ast.Not) else found
            case ast.BoolOp(op, [*early, last]):
                found = [self.type_of(operand) for operand in early]
                if isinstance(op, ast.Or):
                    found = [without(type_, NONE) for type_ in found]
                return union([*found, self.type_of(last)])
            case ast.IfExp(_, body, orelse):
                return union((self.type_of(body), self.type_of(orelse)))
            case ast.NamedExpr(_, value):
                return self.type_of(value)
            case ast.Await(value):
                return self.argument_as(self.type_of(value), _AWAITABLE)
            case ast.Lambda(arguments, body):
                parameters = Type(PARAMETERS, (ANY,) * len(arguments.args))
                return generic(CALLABLE, parameters, widened(self.type_of(body)))
            case _:
                return self._display(node)

    def _display(self, node: ast.expr) -> Type:
        match node:
            case ast.List(items) | ast.Set(items):
                return generic(LIST if isinstance(node, ast.List) else SET, self._joined(items))
            case ast.Tuple(items):
                if not items or len(items) > _SAMPLE or any(isinstance(item, ast.Starred) for item in items):
                    return generic(TUPLE, self._joined(items), ELLIPSIS)
                return Type(TUPLE, tuple(widened(self.type_of(item)) for item in items))
            case ast.Dict(keys, items):
                if None in keys:
                    spread = [self.type_of(item) for key, item in zip(keys, items, strict=True) if key is None]
                    named = self._joined([key for key in keys if key is not None])
                    return generic(DICT, named if named != NEVER else self.argument_as(spread[0], MAPPING), ANY)
                return generic(DICT, self._joined([key for key in keys if key]), self._joined(items))
            case ast.ListComp(item) | ast.SetComp(item):
                return generic(LIST if isinstance(node, ast.ListComp) else SET, self._joined([item]))
            case ast.GeneratorExp(item):
                return generic(GENERATOR, self._joined([item]), NONE, NONE)
            case ast.DictComp(key, item):
                return generic(DICT, self._joined([key]), self._joined([item]))
            case ast.Starred(value):
                return self.element(self.type_of(value))
            case _:
                return ANY

    def _joined(self, items: list[ast.expr]) -> Type:
        sample = items if len(items) <= _SAMPLE else items[:: len(items) // _SAMPLE]
        return union(widened(self.type_of(item)) for item in sample)

    def _stored(self, node: ast.expr) -> Type:
        evaluator = self.evaluator
        if isinstance(node, ast.Name):
            symbol = evaluator.project.names.lookup(self.scope, node.id)
            return STR if node.id in ("__name__", "__file__") else evaluator.members.of_symbol(symbol)
        if isinstance(node, ast.Attribute):
            match node.value:
                case ast.Call(ast.Name(id="super")):
                    cls = evaluator.reader.class_of(self.receiver)
                    return evaluator.members.lookup(self.receiver, node.attr, cls) or ANY
                case owner:
                    return evaluator.members.attribute(self.type_of(owner), node.attr)
        return self.type_of(node)

    def _value(self, value: values.Value) -> Type:
        reader = self.evaluator.reader
        match value:
            case values.Argument(name):
                return self._argument(name)
            case values.Assigned(node, annotation):
                declared = ANY if annotation is None else reader.expand(reader.read(self.scope, annotation))
                if declared == ANY:
                    return self.type_of(node)
                actual = self.type_of(node) if len(members(declared)) > 1 else ANY
                return actual if actual in members(declared) else declared
            case values.Merged(options):
                found: list[Type] = []
                for option in options:
                    found.append(self.value(option))
                    self._memo[value] = union(found)  # What a later option, coming round a loop, starts from.
                return self._memo[value]
            case values.Narrowed(before, test, outcome):
                return narrow(self, self.value(before), test, outcome)
            case values.Stored(node):
                return self._stored(node)
            case values.Element(iterable):
                return self.element(self.type_of(iterable))
            case values.Part(whole, index):
                return union(self._part(member, index) for member in members(without(self.value(whole), NONE)))
            case values.Augmented(before, node):
                return operators.binary(self, self.value(before), node.op, self.type_of(node.value))
            case values.Entered(manager):
                return self.evaluator.calls.method(self.type_of(manager), "__enter__")
            case values.Caught(classes):
                return tested_classes(self.type_of(classes))
            case values.Opaque():
                return ANY

    def _part(self, whole: Type, index: int | None) -> Type:
        if index is None:
            return generic(LIST, self.element(whole))
        row = self.evaluator.relations.ancestors(whole).get(TUPLE)
        return operators.part(row, index) if row else self.element(whole)

    def _argument(self, name: str) -> Type:
        function = self.scope
        assert isinstance(function, Function)
        node = next(parameter for parameter in function.parameters if parameter.arg == name)
        if node is function.receiver:
            on_class = "classmethod" in function.decorators or function.name in ("__new__", "__init_subclass__")
            return generic(TYPE, self.receiver) if on_class else self.receiver
        declared = self.evaluator.declared(function, node)
        if declared is not None:
            found = substitute(self.evaluator.reader.expand(declared), {SELF.name: self.receiver})
        else:
            default = function.defaults.get(name)
            found = union((ANY, NONE)) if isinstance(default, ast.Constant) and default.value is None else ANY
        if node is function.node.args.vararg:
            return generic(TUPLE, found, ELLIPSIS)
        return generic(DICT, STR, found) if node is function.node.args.kwarg else found

    def argument_as(self, type_: Type, base: str) -> Type:
        """The first type argument of the type seen as one of its bases."""
        views = [self.evaluator.relations.ancestors(member).get(base) for member in members(type_) if member != NONE]
        return union(view.args[0] if view and view.args else ANY for view in views)

    def element(self, iterable: Type) -> Type:
        """What iterating gives."""
        found: list[Type] = []
        for member in members(widened(without(iterable, NONE))):
            element = self.argument_as(member, ITERABLE)
            if element == ANY and member.module not in ("typing", "builtins"):
                element = self.argument_as(self.evaluator.calls.method(member, "__iter__"), ITERABLE)
            found.append(element)
        return union(found)


def constant_type(value: object) -> Type:
    if value is None:
        return NONE
    if isinstance(value, bool) or (isinstance(value, str) and len(value) < 24):
        return literal(value)
    return ANY if value is ... else BYTES if isinstance(value, bytes) else Type(f"builtins:{type(value).__name__}")

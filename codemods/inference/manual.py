"""Signatures that a plain type would describe badly: they need overloads or a type variable."""

from __future__ import annotations

import ast

from annotbot.codemods.evidence.clue import Source
from annotbot.codemods.evidence.uses import is_argument
from annotbot.codemods.inference.case import NUMBER_OF, Case
from annotbot.codemods.project.flow import flow_of
from annotbot.codemods.project.symbols import Function
from annotbot.codemods.slots import Kind
from annotbot.codemods.types.model import ANY, CALLABLE, NONE, TYPE, Type, is_literal, members


def manual_reason(case: Case, best: Type) -> str | None:
    function = case.slot.function
    if case.slot.kind is not Kind.RETURN or not flow_of(function).returns:
        return None
    if _is_decorator(function):
        return "a decorator needs a TypeVar or ParamSpec to keep the signature that it wraps"
    several = len([member for member in members(best) if member != NONE and not is_literal(member)]) > 1
    is_guess = NUMBER_OF[Source.BODY] not in case.totals and NUMBER_OF[Source.DOCSTRING] not in case.totals
    if (several or is_guess or best.name in (ANY.name, TYPE, CALLABLE)) and (name := _passed_through(function)):
        return f"it returns its argument {name}, which takes a TypeVar"
    if several and (name := _switch(function)):
        return f"the result depends on {name}, which takes overloads"
    return None


def _is_decorator(function: Function) -> bool:
    """It returns a function of its own that wraps a parameter, or another decorator."""
    names = {parameter.arg for parameter in function.parameters if parameter is not function.receiver}
    for statement in flow_of(function).returns:
        inner = function.binding(statement.value.id) if isinstance(statement.value, ast.Name) else None
        if isinstance(inner, Function):
            called = {callee.id for callee in flow_of(inner).calls if isinstance(callee, ast.Name)}
            wraps = "wraps" in inner.decorators or (called & names and inner.node.args.vararg is not None)
            if wraps or _is_decorator(inner) or (len(inner.parameters) == 1 and _passed_through(inner)):
                return True
    return False


def _passed_through(function: Function) -> str | None:
    values = [statement.value for statement in flow_of(function).returns]
    names = {value.id if isinstance(value, ast.Name) and is_argument(function, value) else None for value in values}
    name = names.pop() if len(names) == 1 else None
    return None if function.receiver and name == function.receiver.arg else name


def _switch(function: Function) -> str | None:
    """A flag that a `return` stands directly under."""
    flags = [n for n, d in function.defaults.items() if isinstance(d, ast.Constant) and isinstance(d.value, bool)]
    for name in flags:
        for _, parent in flow_of(function).reads.get(name, ()):
            if isinstance(parent, ast.If) and isinstance(parent.body[-1], ast.Return):
                return name
    return None

"""What a function's body gives back."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.symbols import Function
from annotbot.codemods.types.model import ANY, GENERATOR, NEVER, NONE, SELF, Type, generic, union
from annotbot.codemods.types.relations import widened

if TYPE_CHECKING:
    from annotbot.codemods.evaluation.frame import Frame

ASYNC_GENERATOR = "typing:AsyncGenerator"


def is_placeholder(function: Function) -> bool:
    """Whether the body describes no result: `pass`, `...`, a docstring or `raise NotImplementedError`."""
    for statement in function.body:
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.Raise(ast.expr() as error) if last_name(error).startswith("NotImplemented"):
                pass
            case _:
                return False
    return True


def returned(frame: Frame, function: Function) -> list[Type]:
    """The type at each way out, but for `NotImplemented`."""
    found = [NONE] if frame.flow.falls_off else []
    for statement in frame.flow.returns:
        match statement.value:
            case None:
                found.append(NONE)
            case ast.Name(id="NotImplemented"):
                pass
            case ast.Name(id=name) if function.receiver and name == function.receiver.arg:
                found.append(SELF if frame.type_of(statement.value) == frame.receiver else ANY)
            case value:
                found.append(frame.type_of(value))
    return found


def body_result(frame: Frame, function: Function) -> Type:
    """For a coroutine, what awaiting it gives."""
    result = union(returned(frame, function))
    if not frame.flow.yields:
        return ANY if result == NEVER and frame.flow.returns else result
    yielded: list[Type] = []
    for node in frame.flow.yields:
        value = NONE if node.value is None else frame.type_of(node.value)
        yielded.append(frame.element(value) if isinstance(node, ast.YieldFrom) else value)
    element = widened(union(yielded))
    statements = {node.value for node in function.module.source.nodes(ast.Expr)}
    sent = NONE if all(node in statements for node in frame.flow.yields) else ANY
    if isinstance(function.node, ast.AsyncFunctionDef):
        return generic(ASYNC_GENERATOR, element, sent)
    return generic(GENERATOR, element, sent, NONE if result == NEVER else result)
